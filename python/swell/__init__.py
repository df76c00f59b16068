"""Swell in your own process, with Arrow in and out.

import swell

swell.sql("SELECT shop, sum(total) FROM sales GROUP BY shop", tables={"sales": frame})
"""

from swell._engine import version as __version__
from swell.batch import Batch
from swell.errors import Error, QueryError
from swell.functions import Function
from swell.query import run, sql
from swell.result import Result

__all__ = ["Batch", "Error", "Function", "QueryError", "Result", "__version__", "run", "sql"]
