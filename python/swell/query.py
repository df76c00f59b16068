"""Starts a query."""

import json
import os
import threading
from collections.abc import Mapping
from typing import Any, TypedDict, Unpack

from swell import _engine
from swell.errors import QueryError
from swell.functions import Declared, add_function
from swell.nodes import NodesRun
from swell.parameters import setting_for
from swell.program import MODULES
from swell.result import Result
from swell.tables import GivenTable, Table, refuse_shared_streams


class Options(TypedDict, total=False):
    tables: Mapping[str, Table] | None
    params: Mapping[str, object] | None
    functions: Mapping[str, Declared] | None
    state: str | os.PathLike[str] | None
    settings: Mapping[str, object] | None
    wait: bool


def sql(text: str, **options: Unpack[Options]) -> Result:
    """Starts a script of SQL.

    tables: by name, anything with __arrow_c_stream__, or a list of those. Any other iterable of
        them is a live table.
    params: the value of each $name.
    functions: by name, each a Function.
    state: a folder for checkpoints, as --state takes.
    settings: keys of the query, as --set takes: {"runtime.latency_budget": "0ms"}.
    wait: unless it is False, a query with no rows to read has ended when this returns.
    """
    if not isinstance(text, str):
        raise TypeError(f"expected the text of a script, and found {type(text).__name__}")
    return start(_engine.Query.sql(text), "sql", text, **options)


def run(query: str | os.PathLike[str] | Mapping[str, Any], **options: Unpack[Options]) -> Result:
    """Starts a file of SQL or JSON, or a JSON query as a dict. The options are those of sql()."""
    if not isinstance(query, Mapping):
        return start(_engine.Query.file(os.fspath(query)), "run", os.fspath(query), **options)
    text = json.dumps(dict(query), default=os.fspath)
    return start(_engine.Query.json(text), "json", text, **options)


def start(
    query: _engine.Query,
    form: str,
    source: str,
    /,
    tables: Mapping[str, Table] | None = None,
    params: Mapping[str, object] | None = None,
    functions: Mapping[str, Declared] | None = None,
    state: str | os.PathLike[str] | None = None,
    settings: Mapping[str, object] | None = None,
    wait: bool = True,
) -> Result:
    maps = {"tables": tables, "params": params, "functions": functions, "settings": settings}
    for option, found in maps.items():
        if found is not None and not isinstance(found, Mapping):
            raise TypeError(f"{option}: found {type(found).__name__}, expected a dict by name")
    if state == "":
        raise ValueError("state: found an empty path, expected a folder or None")
    refuse_shared_streams(tables or {})
    keys = dict(setting_for(name, value) for name, value in (params or {}).items())
    folder = {} if state is None else {"runtime.checkpoint.path": os.path.abspath(state)}
    for path, value in {**keys, **(settings or {}), **folder}.items():
        query.set(path, json.dumps(value, default=os.fspath))
    given = [GivenTable(query, name, table) for name, table in (tables or {}).items()]
    raised: list[BaseException] = []
    for name, function in (functions or {}).items():
        add_function(query, name, function, raised)

    started = query.start(MODULES)
    if isinstance(started, _engine.SeveralNodes) and (tables or functions):
        raise QueryError(f"{started.message}, since it is given Python's own tables or functions")
    own = started if isinstance(started, _engine.Run) else NodesRun(form, source, started)
    stopped = threading.Event()
    result = Result(own, raised, stopped)
    try:
        for table in given:
            table.start(raised, stopped)
    except BaseException:
        result._close_quietly()
        raise
    if wait and not own.has_rows:
        return result.wait()
    if not own.awaits_columns:  # So a wrong column is found here, and not at the first read.
        result._await_start()
    return result
