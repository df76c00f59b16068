#!/usr/bin/env python3
"""Measures updating steps: the cost of a change as the keys grow, and what a hot key gives."""

import argparse
import statistics
import tempfile
from functools import partial
from pathlib import Path

from runs import ROOT, Figures, run_query
from sql import in_turn, median_ratio

# Each row of `load` replaces its key's row of `latest`, so the steps after it get two changes.
TABLES = """CREATE TABLE load WITH (type = 'generate', tuple_bytes = 24);
CREATE TABLE result WITH (type = 'discard');
CREATE VIEW keyed AS SELECT seq * 7919 % {keys} AS k, seq, value FROM load;
CREATE VIEW latest AS SELECT k, max(seq) AS seq FROM keyed GROUP BY k;
INSERT INTO result {query} EMIT CHANGES"""
QUERIES = {
    "A count and a sum": "SELECT k, count(*), sum(value) FROM keyed GROUP BY k",
    "The last row": "FROM keyed QUALIFY row_number() OVER (PARTITION BY k ORDER BY seq DESC) = 1",
    "`min`, `max` and `median` of changes": "SELECT k // 10, min(seq), max(seq), median(seq) "
    "FROM latest GROUP BY 1",
    "A count of distinct changes": "SELECT count(DISTINCT seq) FROM latest",
    "A top ten of changes": "FROM latest ORDER BY seq DESC LIMIT 10",
    "A moving mean of changes": "SELECT avg(seq) OVER (ORDER BY k ROWS 2 PRECEDING) FROM latest",
    "A full join of changes": "FROM latest a FULL JOIN latest b ON a.k = b.k + 1",
}
BUDGET_S = 0.02


def run(args: argparse.Namespace, query: str, keys: int, *changes: str) -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "query.sql")
        script.write_text(TABLES.format(keys=keys, query=query))
        return run_query(args.swell, script, list(changes))


def ns_for_a_row(args: argparse.Namespace, query: str, keys: int) -> float:
    """With no budget, small batches and more keys than a batch has rows, nothing is merged."""
    changes = ("runtime.latency_budget=0ms", "runtime.batch=4", "runtime.stages=inline")
    figures = run(args, query, keys, f"tables.load.tuples={args.tuples}", *changes)
    return float(figures["cpu_s"]) * 1e9 / int(figures["tuples"])


def keys(args: argparse.Namespace) -> None:
    print(f"| | CPU for a row with {args.keys:,} keys, ns | With ten times the keys, as a ratio |")
    print("|---|---|---|")
    for name, query in QUERIES.items():
        measures = [partial(ns_for_a_row, args, query, args.keys * times) for times in (1, 10)]
        few, many = in_turn(args.repeats, *measures)
        print(f"| {name} | {statistics.median(few):.0f} | {median_ratio(many, few):.2f} |")


def hot(args: argparse.Namespace) -> None:
    print("| One key, 100,000 times a second | Changes for each latency budget | Cores |")
    print("|---|---|---|")
    for name in ("A count and a sum", "The last row"):
        figures = run(
            args, QUERIES[name], 1, "tables.load.tuples=500000", "tables.load.rate=100000"
        )
        each = figures["sinks"]["result"]["rows"] / (figures["seconds"] / BUDGET_S)
        print(f"| {name} | {each:.2f} | {figures['cpu_s'] / figures['seconds']:.3f} |")


def main() -> None:
    parts = {part.__name__: part for part in (keys, hot)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--keys", type=int, default=10_000)
    parser.add_argument("--tuples", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--swell", default=ROOT / "build/swell", help="the program")
    args = parser.parse_args()
    if min(args.keys, args.tuples, args.repeats) < 1:
        parser.error("each number must be at least 1")
    parts[args.part](args)


if __name__ == "__main__":
    main()
