#!/usr/bin/env python3
"""Reads Parquet and an nginx log beside DuckDB on one thread, and then on two workers.

Run it with the Python of .venv, which has DuckDB. Each figure is the median of runs taken in turn.
"""

import argparse
import json
import math
import statistics
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import duckdb
from files import ROW, run
from runs import ROOT

LINE = """SELECT printf('10.%d.%d.7 - - [%s +0000] "GET /item/%d?from=%s HTTP/1.1" %d %d "%s" "%s"',
  hash(i) % 256, hash(i + 1) % 256,
  strftime(make_timestamp(1700000000000000 + i * 5000), '%d/%b/%Y:%H:%M:%S'), hash(i + 2) % 9999,
  md5(i::VARCHAR)[:8], if(i % 50 = 0, 503, 200), hash(i + 3) % 50000, 'https://example.org/list',
  'Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0')
FROM range({}) AS rows(i)"""
PATTERN = r'^(\S+) \S+ (\S+) \[([^\]]+)\] "(\S+) (\S+) ([^"]*)" (\d+) (\d+) "([^"]*)" "([^"]*)"'
NAMES = ["addr", "user", "time", "method", "path", "version", "status", "bytes", "from", "agent"]
CODECS = ("snappy", "zstd", "uncompressed")
SUM = "SELECT sum(reading) AS total FROM '{}' WHERE level < 100"
LOG_SUM = "SELECT sum(bytes::BIGINT) AS total FROM {} WHERE status::INT >= 500"
EXTRACTED = f"""(SELECT unnest(regexp_extract(line, '{PATTERN}', {NAMES})) FROM read_csv('{{}}',
  columns = {{{{line: 'VARCHAR'}}}}, delim = '\1', quote = '', header = 0, auto_detect = 0))"""


@dataclass
class Result:
    cpu_seconds: float
    seconds: float
    total: float
    mib: float = 0


def swell(program: Path, folder: Path, query: str, workers: int | None = 1) -> Result:
    began = time.monotonic()
    pool = [f"--set=runtime.workers={workers}"] if workers else []
    words = [str(program), "sql", "--quiet", *pool, query]
    cpu_seconds, mib = run(words, folder / "out")
    total = json.loads((folder / "out").read_text().splitlines()[-1])["total"]
    return Result(cpu_seconds, time.monotonic() - began, total, mib)


def duck(query: str) -> Result:
    database = duckdb.connect(config={"threads": 1})
    began, cpu = time.monotonic(), time.process_time()
    total = database.execute(query).fetchall()[0][0]
    return Result(time.process_time() - cpu, time.monotonic() - began, total)


def compare(args: argparse.Namespace, folder: Path, name: str, ours: str, theirs: str) -> None:
    rounds = []
    for _ in range(args.repeats):
        one, two = (swell(args.swell, folder, ours, workers) for workers in (1, 2))
        other = duck(theirs)
        if not all(math.isclose(each.total, other.total) for each in (one, two)):
            sys.exit(f"{name}: the totals differ")
        share, gain = one.cpu_seconds / other.cpu_seconds, one.seconds / two.seconds
        rounds.append((one.cpu_seconds, other.cpu_seconds, share, gain, one.mib))
    figures = map(statistics.median, zip(*rounds, strict=True))
    print("| {} | {:.2f} | {:.2f} ({:.2f}) | {:.2f} | {:.0f} |".format(name, *figures), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--rows", type=int, default=40_000_000, help="of Parquet; a log has a tenth"
    )
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--swell", default=ROOT / "build/swell", help="the program")
    parser.add_argument("--keep", type=Path, help="a folder for the inputs, to use again")
    args = parser.parse_args()
    print("| Input | Swell, CPU-seconds | DuckDB, CPU-seconds | Two workers | Swell, MiB |")
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep or Path(scratch)
        for rows, codec in [(args.rows // 10, "snappy"), *((args.rows, each) for each in CODECS)]:
            path = folder / f"{rows}-{codec}.parquet"
            if not path.exists():
                duckdb.execute(f"COPY ({ROW.format(rows)}) TO '{path}' (COMPRESSION {codec})")
            name = f"Parquet, {codec}, {rows:,} rows"
            compare(args, folder, name, SUM.format(path), SUM.format(path))
        logs = [folder / f"access-{number}.log" for number in range(4)]
        for path in logs:
            if not path.exists():
                lines = LINE.format(args.rows // 40)
                duckdb.execute(f"COPY ({lines}) TO '{path}' (HEADER false, QUOTE '')")
        glob = folder / "*.log"
        ours, theirs = f"read_nginx('{glob}')", EXTRACTED.format(glob)
        name = f"Four logs, {args.rows // 10:,} lines"
        compare(args, folder, name, LOG_SUM.format(ours), LOG_SUM.format(theirs))


if __name__ == "__main__":
    main()
