#!/usr/bin/env python3
"""Prints the CPU time and memory of one filter over a CSV and a JSON Lines file, beside DuckDB's on
one thread and jq's. Each writes the same rows as JSON Lines.

Run it with the Python of .venv, which has DuckDB.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb
from runs import ROOT

ROW = """SELECT i AS id,
  strftime(make_timestamp(1700000000000000 + i * 1000000), '%Y-%m-%dT%H:%M:%SZ') AS seen,
  'sensor-' || hash(i) % 5000 AS sensor, (hash(i + 1) % 1000)::INT AS level,
  (hash(i + 2) % 100000) / 100 AS reading, hash(i + 3) % 2 = 0 AS ok,
  CASE WHEN i % 10 > 0 THEN md5(i::VARCHAR)[:8 + i % 17] END AS note,
  ['Oslo', 'Paris, TX', 'Köln', 'Lima'][1 + i % 4] AS town FROM range({}) AS rows(i)"""
BYTES_OF_A_ROW = {"csv": 81, "jsonl": 155}
JQ = {
    "csv": ["-R", 'split(",") | select(.[3] != "level" and (.[3] | tonumber) < 10)'],
    "jsonl": ["select(.level < 10)"],
}


def run(words: list[str], output: Path) -> tuple[float, float]:
    """CPU-seconds, and MiB."""
    with output.open("wb") as out:
        process = subprocess.Popen(["time", "-f", "%M", "-o", f"{output}.kib", *words], stdout=out)
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{words[0]} failed")
    return usage.ru_utime + usage.ru_stime, int(Path(f"{output}.kib").read_text()) / 1024


def run_duckdb(path: Path, output: Path) -> float:
    database = duckdb.connect(config={"threads": 1})
    start = time.process_time()
    database.execute(f"COPY (FROM '{path}' WHERE level < 10) TO '{output}' (FORMAT json)")
    return time.process_time() - start


def count_lines(path: Path) -> int:
    return path.read_bytes().count(b"\n")


def measure(args: argparse.Namespace, folder: Path, kind: str) -> str:
    path, query, output = folder / f"in.{kind}", folder / "query.json", folder / "out"
    rows = ROW.format(args.megabytes * 1_000_000 // BYTES_OF_A_ROW[kind])
    duckdb.execute(f"COPY ({rows}) TO '{path}' (FORMAT {'csv' if kind == 'csv' else 'json'})")
    parts = {
        "sources": {"in": {"type": "file", "path": path.name}},
        "operators": {"low": {"type": "filter", "input": "in", "where": "level < 10"}},
        "sinks": {"out": {"type": "stdout", "input": "low"}},
    }
    query.write_text(json.dumps(parts))
    rounds, counts = [], set()
    for _ in range(args.repeats):
        ours, memory = run([str(args.swell), "run", "--quiet", str(query)], output)
        counts.add(count_lines(output))
        theirs = run_duckdb(path, output)
        counts.add(count_lines(output))
        rounds.append((ours, memory, theirs, ours / theirs))
    ours, memory, theirs, ratio = map(statistics.median, zip(*rounds, strict=True))
    jq = "not run"
    if not args.no_jq:
        jq_s, _ = run(["jq", "-c", *JQ[kind], str(path)], output)
        counts.add(count_lines(output))
        jq = f"{jq_s:.1f} ({ours / jq_s:.3f})"
    if len(counts) > 1:
        sys.exit(f"they disagree on the number of rows: {counts}")
    size = path.stat().st_size / 1e6
    path.unlink()
    return (
        f"| {kind} | {size:.0f} | {ours:.2f} | {memory:.0f} | {theirs:.2f} ({ratio:.2f}) | {jq} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=500)
    parser.add_argument("--repeats", type=int, default=5, help="jq runs once")
    parser.add_argument("--no-jq", action="store_true")
    parser.add_argument("--swell", default=ROOT / "build/swell", help="the program")
    args = parser.parse_args()
    if min(args.megabytes, args.repeats) < 1:
        parser.error("it needs at least one megabyte and one repeat")
    print("| Format | MB | Swell, CPU-s | MiB | DuckDB, CPU-s (ratio) | jq, CPU-s (ratio) |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for kind in BYTES_OF_A_ROW:
            print(measure(args, Path(folder), kind), flush=True)


if __name__ == "__main__":
    main()
