"""Queries over an Arrow table from Python, beside DuckDB on one thread: CPU time, in turn.

It needs the package that scripts/test builds, and the Python of .venv.
"""

import argparse
import importlib
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from runs import ROOT

QUERIES = {
    "filter and sum": "SELECT sum(total) FROM sales WHERE shop < 500",
    "the same, of floats": "SELECT round(sum(price)) FROM sales WHERE price < 0.5",
    "grouped sum": "SELECT shop, sum(total) FROM sales GROUP BY shop ORDER BY shop",
    "text filter": "SELECT count(*) FROM sales WHERE name = '7'",
}


def cpu_seconds(work: Callable[[], Any]) -> tuple[float, Any]:
    """Of all the threads."""
    began = time.process_time()
    answer = work()
    return time.process_time() - began, answer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000_000)
    parser.add_argument("--repeats", type=int, default=9)
    arguments = parser.parse_args()
    sys.path.insert(0, str(ROOT / "build/python"))
    swell, duckdb, pyarrow, numpy = map(
        importlib.import_module, ("swell", "duckdb", "pyarrow", "numpy")
    )

    random = numpy.random.default_rng(1)
    shops, totals = random.integers(1000, size=(2, arguments.rows))
    columns = {"shop": shops, "total": totals, "price": random.random(arguments.rows)}
    sales = pyarrow.table(columns | {"name": pyarrow.array(shops).cast("string")})
    pyarrow.set_cpu_count(1)
    duck = duckdb.connect(config={"threads": 1})
    duck.register("sales", sales)
    engines: list[Callable[[str], Any]] = [
        lambda text: list(swell.sql(text, tables={"sales": sales}).rows()),
        lambda text: duck.sql(text).fetchall(),
    ]
    print("| Query | Swell, ns a row | DuckDB | Ratio |\n|---|---|---|---|")
    for name, text in QUERIES.items():
        rounds = [
            [cpu_seconds(partial(run, text)) for run in engines] for _ in range(arguments.repeats)
        ]
        if any(answer != rounds[0][0][1] for each in rounds for _, answer in each):
            sys.exit(f"the answers to {text} differ")
        own, other = (
            statistics.median(seconds for seconds, _ in runs) / arguments.rows * 1e9
            for runs in zip(*rounds, strict=True)
        )
        print(f"| {name} | {own:.2f} | {other:.2f} | {own / other:.2f} |")


if __name__ == "__main__":
    main()
