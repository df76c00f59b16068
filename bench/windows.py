#!/usr/bin/env python3
"""Prints the speed of examples/keyed-sum.json beside DuckDB's, and its memory.

DuckDB has one thread, and its rows are in a table beforehand; Swell's time includes making them.
Run it with the Python of .venv, which has DuckDB.
"""

import argparse
import statistics
import sys
import time

import duckdb
from peers.run import VALUE_PERIOD, expected_totals, value_of
from runs import ROOT, Figures, run_query

SLIDING = 'operators.totals.window={"type":"sliding","size":"1m","every":"1s"}'
SECONDS = "operators.totals.window.size=1s"
DENSE = "sources.load.time.expression=seq"


def run_swell(args: argparse.Namespace, tuples: int, *changes: str) -> Figures:
    query = ROOT / "examples/keyed-sum.json"
    figures = run_query(args.swell, query, [f"sources.load.tuples={tuples}", *changes])
    windows_over_a_row = 60 if SLIDING in changes else 1
    if figures["sinks"]["out"]["sum"] != expected_totals(tuples, 1000)[1] * windows_over_a_row:
        sys.exit(f"a wrong result: {figures['sinks']}")
    return figures


def load_duckdb(tuples: int) -> duckdb.DuckDBPyConnection:
    database = duckdb.connect(config={"threads": 1})
    values = ",".join(str(value_of(seq)) for seq in range(VALUE_PERIOD))
    database.execute(
        "CREATE TABLE period AS SELECT unnest(range(?)) AS place, unnest(?::BIGINT[]) AS value",
        [VALUE_PERIOD, f"[{values}]"],
    )
    database.execute(
        "CREATE TABLE input AS SELECT seq * 10 AS us, seq * 7919 % 10000 AS key, value "
        f"FROM range({tuples}) AS rows(seq) JOIN period ON place = seq % {VALUE_PERIOD}"
    )
    return database


def run_duckdb(database: duckdb.DuckDBPyConnection, tuples: int) -> Figures:
    start = time.process_time()
    totals = database.execute(
        "SELECT sum(n), sum(value) FROM "
        "(SELECT count(*) AS n, sum(value) AS value FROM input GROUP BY us // 60000000, key)"
    ).fetchone()
    cpu_s = time.process_time() - start
    if totals != expected_totals(tuples, 1000):
        sys.exit(f"a wrong result: {totals}")
    return {"tuples_per_cpu_s": tuples / cpu_s}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuples", type=int, default=30_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--swell", default=ROOT / "build/swell", help="the program")
    args = parser.parse_args()
    if min(args.tuples, args.repeats) < 1:
        parser.error("it needs at least one tuple and one repeat")

    database = load_duckdb(args.tuples)
    rounds = [
        {
            "Tumbling": run_swell(args, args.tuples),
            "DuckDB": run_duckdb(database, args.tuples),
            "Sliding in 60 steps": run_swell(args, args.tuples, SLIDING),
            "Tumbling by the second": run_swell(args, args.tuples, SECONDS),
            "Sliding, ten times the rows a step": run_swell(args, 10 * args.tuples, SLIDING, DENSE),
            "Tumbling, ten times the rows": run_swell(args, 10 * args.tuples),
        }
        for _ in range(args.repeats)
    ]
    print("| | Million rows per CPU-second | Ratio | Memory, MiB |\n|---|---|---|---|")
    for name in rounds[0]:
        speeds = [each[name]["tuples_per_cpu_s"] for each in rounds]
        ratio = statistics.median(
            speed / each["Tumbling"]["tuples_per_cpu_s"]
            for speed, each in zip(speeds, rounds, strict=True)
        )
        memory = [each[name]["rss_mb"] for each in rounds if "rss_mb" in each[name]]
        cells = [
            name,
            f"{statistics.median(speeds) / 1e6:.1f}",
            f"{ratio:.2f}",
            f"{statistics.median(memory):.0f}" if memory else "",
        ]
        print("| " + " | ".join(cells) + " |")


if __name__ == "__main__":
    main()
