#!/usr/bin/env python3
"""Prints the CPU time of each family of functions, beside DuckDB's on one thread.

Both count the results of the same expressions, several times over the same rows. From each time is
taken that of only counting the columns, which in Swell includes reading them from a file. Run it
with the Python of .venv, which has DuckDB.
"""

import argparse
import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb
from runs import ROOT

# Each column's type, and its value in the row numbered i.
COLUMNS = {
    "price": ("DECIMAL(12,2)", "hash(i) % 1000000 / 100"),
    "rate": ("DECIMAL(5,4)", "hash(i + 1) % 2500 / 10000"),
    "total": ("DECIMAL(30,4)", "hash(i + 2) % 10000000000 / 100 + 1"),
    "n": ("BIGINT", "1 + hash(i) % 9"),
    "url": (
        "VARCHAR",
        "'/shop/' || ['tea', 'café'][1 + i % 2] || '/' || hash(i) % 99999 || '?q=a%20b'",
    ),
    "who": ("VARCHAR", "['Ada Byron', '  Kurt Gödel ', 'Li', 'Grace B. Hopper'][1 + i % 4]"),
    "seen": ("TIMESTAMP", "make_timestamp(1700000000000000 + i * 77000123)"),
    "logged": ("VARCHAR", "strftime(seen, '%d/%b/%Y:%H:%M:%S')"),
    "sizes": ("BIGINT[]", "[(hash(i + k) % 100)::BIGINT FOR k IN range(i % 8)]"),
    "tags": ("VARCHAR[]", "['new', 'sale', 'größe', 'gift'][1 + i % 3 : 2 + i % 4]"),
    "doc": ("JSON", "{'id': i, 'user': {'name': who, 'vip': i % 2 = 0}, 'sizes': sizes}"),
}
FAMILIES = {
    "decimal": [
        "price * n",
        "price * (1 + rate)",
        "price + total",
        "total * rate",
        "round(price * rate, 2)",
        "price / n",
        "price > 99.95",
        "price::DOUBLE",
        "rate::DECIMAL(9,2)",
        "price::VARCHAR",
    ],
    "text": [
        "concat(who, ':', url)",
        "concat_ws('-', who, n)",
        "left(url, 8)",
        "right(who, 3)",
        "lpad(who, 20, '.')",
        "rtrim(who)",
        "upper(who)",
        "strpos(url, '?')",
        "ends_with(url, '0b')",
        "reverse(who)",
        "printf('%s has %d', who, n)",
        "string_split(url, '/')",
        "regexp_replace(url, '[0-9]+', 'N')",
        "regexp_extract_all(url, '[a-z]+')",
        "regexp_extract(url, '/(\\w+)/([^/]+)', ['a', 'b'])",
        "url_decode(url)",
        "md5(url)",
        "sha256(url)",
        "base64(encode(who))",
    ],
    "time": [
        "strptime(logged, '%d/%b/%Y:%H:%M:%S')",
        "strftime(seen, '%Y-%m-%d %H:%M')",
        "epoch(seen)",
        "year(seen)",
        "hour(seen)",
        "dayname(seen)",
        "date_trunc('month', seen)",
        "date_diff('day', TIMESTAMP '2020-01-01', seen)",
        "time_bucket(INTERVAL '15' MINUTE, seen)",
        "seen + INTERVAL '1' MONTH",
        "seen - TIMESTAMP '2020-01-01'",
        "make_date(2024, n, n)",
    ],
    "list": [
        "len(sizes)",
        "sizes[2]",
        "tags[-1]",
        "list_contains(sizes, 7)",
        "list_contains(tags, 'sale')",
        "list_sum(sizes)",
        "list_sort(sizes)",
        "array_to_string(tags, ',')",
        "[n, n + 1]",
    ],
    "json": [
        "doc ->> '$.user.name'",
        "doc -> 'sizes'",
        "(doc ->> 'id')::BIGINT",
        "json_array_length(doc, '$.sizes')",
        "json_keys(doc)",
        "json_type(doc, '$.user')",
        "json_object('who', who, 'n', n)",
        "to_json(sizes)",
    ],
}
Run = tuple[float, list[int]]  # CPU-seconds, and the counts.


class Engines:
    """The columns that some expressions name, in a file for Swell and in DuckDB's memory."""

    def __init__(self, args: argparse.Namespace, folder: Path, expressions: list[str]):
        self.program, self.folder = args.swell, folder
        self.names = [name for name in COLUMNS if any(name in each for each in expressions)]
        self.database = duckdb.connect(config={"threads": 1})
        values = ", ".join(f"({sql})::{kind} AS {name}" for name, (kind, sql) in COLUMNS.items())
        self.database.execute(
            f"""CREATE TABLE input AS SELECT {", ".join(self.names)}
                FROM (SELECT {values} FROM range({args.rows}) AS rows(i));
            COPY input TO '{folder}/in.jsonl';
            -- This one would see that a result is never null, and not compute it.
            SET disabled_optimizers = 'statistics_propagation'"""
        )

    def in_swell(self, expressions: list[str], times: int) -> Run:
        types = {name: COLUMNS[name][0] for name in self.names}
        counts = [f"count({each}) AS c{n}" for n, each in enumerate(self.names + expressions)]
        # An operator computes equal aggregates once, so each time has an operator of its own.
        names = [f"counts{n}" for n in range(times)]
        parts = {
            "sources": {
                "in": {"type": "file", "path": "in.jsonl", "columns": types, "infer": False}
            },
            "operators": {
                name: {"type": "aggregate", "input": "in", "select": counts} for name in names
            },
            "sinks": {f"{name}_out": {"type": "stdout", "input": name} for name in names},
        }
        (self.folder / "query.json").write_text(json.dumps(parts))
        before = children_cpu_s()
        out = subprocess.check_output([self.program, "run", "--quiet", self.folder / "query.json"])
        return children_cpu_s() - before, list(json.loads(out.splitlines()[0]).values())

    def in_duckdb(self, expressions: list[str], times: int) -> Run:
        query = (
            f"SELECT {', '.join(f'count({each})' for each in self.names + expressions)} FROM input"
        )
        before = time.process_time()
        counts = [self.database.execute(query).fetchall()[0] for _ in range(times)]
        return time.process_time() - before, list(counts[0])


def children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(args: argparse.Namespace, engines: Engines, expressions: list[str]) -> str:
    rounds = []
    for _ in range(args.repeats):
        costs, answers = [], []
        for run in (engines.in_swell, engines.in_duckdb):
            cpu_s, counts = run(expressions, args.times)
            costs.append((cpu_s - run([], args.times)[0]) * 1e9 / args.rows / args.times)
            answers.append(counts)
        if answers[0] != answers[1]:
            sys.exit(f"they disagree: {answers}")
        rounds.append((*costs, costs[0] / costs[1]))
    return "{:.0f} | {:.0f} | {:.2f}".format(*map(statistics.median, zip(*rounds, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=500_000)
    parser.add_argument("--times", type=int, default=8, help="that each expression is computed")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--family", choices=FAMILIES, action="append", help="by default, all")
    parser.add_argument("--each", action="store_true", help="time each expression alone")
    parser.add_argument("--swell", default=ROOT / "build/swell", help="the program")
    args = parser.parse_args()
    if min(args.rows, args.times, args.repeats) < 1:
        parser.error("it needs at least one row, one time and one repeat")
    print("| Functions | Swell, CPU-ns a row | DuckDB | Ratio |\n|---|---|---|---|")
    for family in args.family or FAMILIES:
        expressions = FAMILIES[family]
        sets = {f"`{each}`": [each] for each in expressions} if args.each else {family: expressions}
        for name, chosen in sets.items():
            with tempfile.TemporaryDirectory() as folder:
                figures = measure(args, Engines(args, Path(folder), chosen), chosen)
            print(f"| {name} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
