#!/usr/bin/env python3
"""Runs queries that hold much state, beside DuckDB on one thread, and a sum on two workers.

Both engines make their rows from a sequence of numbers, in the same SQL, and must give the same
answer. Run it with the Python of .venv, which has DuckDB.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from lake import Result, duck, swell
from runs import ROOT

MILLION = 1_000_000
NUMBERS = """CREATE TABLE numbers (ts AS epoch_ms(seq){})
  WITH (type = 'generate', tuple_bytes = 24, tuples = {});"""
TIMED = ", WATERMARK FOR ts AS ts"
SUM = f"""SELECT sum(amount * (amount % 7)) AS total FROM (
  SELECT {{}} (seq * (seq + 7919) % 2147483647 % {MILLION}) AS key, sum(seq % 1000) AS amount
  FROM numbers GROUP BY key)"""
JOIN = f"""SELECT sum(a.amount * b.amount) AS total
  FROM (SELECT seq * 7919 % {MILLION} * 1009 AS key, seq % 1000 AS amount FROM numbers) a
  JOIN (SELECT seq * 104729 % {MILLION} * 1009 AS key, seq % 999 AS amount FROM numbers) b
  USING (key)"""
TIMED_JOIN = JOIN.replace("AS key,", "AS key, ts,").replace(
    "USING (key)",
    "ON a.key = b.key AND b.ts BETWEEN a.ts - INTERVAL 1 HOUR AND a.ts + INTERVAL 1 HOUR",
)
MEAN = """SELECT sum(floor(mean)) AS total FROM (
  SELECT avg(seq * 7919 % 1009) OVER (PARTITION BY seq % 10 ORDER BY seq ROWS 999 PRECEDING) AS mean
  FROM numbers)"""
# The rows, the options of their source, and the query.
BESIDE_DUCKDB = {
    "A sum over a million text keys": (10 * MILLION, "", SUM.format("'customer-' ||")),
    "A join of a million rows a side": (MILLION, "", JOIN),
    "The join, within an hour of event time": (MILLION, TIMED, TIMED_JOIN),
    "The join, giving its changes": (MILLION, "", JOIN + " EMIT CHANGES"),
    "A moving mean over 1,000 rows": (5 * MILLION, "", MEAN),
    "The mean, by event time": (5 * MILLION, TIMED, MEAN.replace("BY seq ROWS", "BY ts ROWS")),
}
ON_WORKERS = {
    "A sum over a million keys": (40 * MILLION, "", SUM.format("")),
    "The same, with text keys": (10 * MILLION, "", SUM.format("'customer-' ||")),
}


def duck_on_numbers(rows: int, query: str) -> Result:
    view = f"CREATE VIEW numbers AS SELECT range AS seq, epoch_ms(seq) AS ts FROM range({rows});"
    return duck(view + query.removesuffix(" EMIT CHANGES"))


def expect_alike(name: str, results: list[Result]) -> None:
    if len({result.total for result in results}) > 1:
        sys.exit(f"the answers to '{name}' differ: {results}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--swell", type=Path, default=ROOT / "build/swell", help="the program")
    args = parser.parse_args()
    if args.repeats < 1:
        parser.error("it needs at least one repeat")
    median = statistics.median
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        print("| | Swell, CPU-seconds | DuckDB | Ratio |\n|---|---|---|---|")
        for name, (rows, options, query) in BESIDE_DUCKDB.items():
            script = NUMBERS.format(options, rows) + query
            rounds = [
                (swell(args.swell, folder, script, workers=None), duck_on_numbers(rows, query))
                for _ in range(args.repeats)
            ]
            expect_alike(name, [result for pair in rounds for result in pair])
            costs = [median(r.cpu_seconds for r in engine) for engine in zip(*rounds, strict=True)]
            ratio = median(ours.cpu_seconds / theirs.cpu_seconds for ours, theirs in rounds)
            print(f"| {name} | {costs[0]:.2f} | {costs[1]:.2f} | {ratio:.2f} |", flush=True)
        print("\n| | One worker, s | Two | Speed-up |\n|---|---|---|---|")
        for name, (rows, options, query) in ON_WORKERS.items():
            script = NUMBERS.format(options, rows) + query
            rounds = [
                (swell(args.swell, folder, script, 1), swell(args.swell, folder, script, 2))
                for _ in range(args.repeats)
            ]
            expect_alike(name, [duck_on_numbers(rows, query), *(r for p in rounds for r in p)])
            times = [median(r.seconds for r in pool) for pool in zip(*rounds, strict=True)]
            ratio = median(one.seconds / two.seconds for one, two in rounds)
            print(f"| {name} | {times[0]:.2f} | {times[1]:.2f} | {ratio:.2f} |", flush=True)


if __name__ == "__main__":
    main()
