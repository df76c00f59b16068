#!/usr/bin/env python3
"""Compares SQL with JSON: the CPU time of each example, start-up, and the time to plan."""

import argparse
import hashlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from runs import ROOT

Words = list[str | Path]

# The examples that read a file are given a longer one: the same rows, so many times.
FILES = {
    "filter": ("in", "readings", "readings.csv", 100_000),
    "hot-readings": ("readings", "readings", "readings.csv", 100_000),
    "orders": ("orders", "orders", "orders.jsonl", 100_000),
}
# Its one step that runs flat out lasts a fixed time, so CPU time is compared for each tuple.
TIMED = "steps"


class Cost(NamedTuple):
    seconds: float
    cpu_s: float


def cost_of(words: Words) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        sys.exit(f"it failed: {words}")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime)


def in_turn(repeats: int, *measures: Callable[[], float]) -> list[list[float]]:
    """A list for each measure. They take turns at going first."""
    results: list[list[float]] = [[] for _ in measures]
    for repeat in range(repeats):
        order = list(enumerate(measures))
        for index, measure in order[:: 1 if repeat % 2 else -1]:
            results[index].append(measure())
    return results


def median_ratio(of: list[float], to: list[float]) -> float:
    return statistics.median(a / b for a, b in zip(of, to, strict=True))


def lengthened(name: str, times: int, folder: Path) -> Path:
    lines = (ROOT / "examples" / name).read_text().splitlines(keepends=True)
    header = lines.pop(0) if name.endswith(".csv") else ""
    (folder / name).write_text(header + "".join(lines) * times)
    return folder / name


def compare_example(args: argparse.Namespace, script: Path, folder: Path) -> str:
    stats = folder / "stats.json"
    forms: list[Words] = [
        [args.swell, "run", query, "--quiet", "--stats", stats]
        for query in (script.with_suffix(".json"), script)
    ]
    if script.stem in FILES:
        source, table, name, times = FILES[script.stem]
        path = lengthened(name, times, folder)
        forms[0].append(f"--set=sources.{source}.path={path}")
        forms[1].append(f"--set=tables.{table}.path={path}")

    def result_of(words: Words) -> object:
        rows = sorted(subprocess.check_output(words).splitlines())
        sinks = json.loads(stats.read_text())["sinks"].values()
        totals = [(sink["rows"], sink.get("sum")) for sink in sinks]
        return hashlib.sha256(b"\n".join(rows)).digest(), totals

    def cpu_of(words: Words) -> float:
        cpu_s = cost_of(words).cpu_s
        tuples = int(json.loads(stats.read_text())["tuples"])
        return cpu_s * 1e7 / tuples if script.stem == TIMED else cpu_s

    if result_of(forms[0]) != result_of(forms[1]):
        sys.exit(f"the two forms of {script} give different results")
    of_json, of_sql = in_turn(args.repeats, lambda: cpu_of(forms[0]), lambda: cpu_of(forms[1]))
    name = str(script.relative_to(ROOT / "examples").with_suffix(""))
    return f"| {name} | {statistics.median(of_json):.3f} | {median_ratio(of_sql, of_json):.2f} |"


def examples(args: argparse.Namespace, folder: Path) -> None:
    print("| Example | CPU-seconds of JSON | SQL, as a ratio |\n|---|---|---|")
    for script in sorted((ROOT / "examples").rglob("*.sql")):
        if script.with_suffix(".json").exists() and args.only in str(script.relative_to(ROOT)):
            print(compare_example(args, script, folder), flush=True)


def start(args: argparse.Namespace, folder: Path) -> None:
    (folder / "one.sql").write_text("SELECT 1 + 2 AS three")
    query = {
        "sources": {"one": {"type": "generate", "tuples": 1}},
        "operators": {"sum": {"type": "map", "input": "one", "select": "1 + 2 AS three"}},
        "sinks": {"out": {"type": "stdout", "input": "sum"}},
    }
    (folder / "one.json").write_text(json.dumps(query))

    def timer(name: str) -> Callable[[], float]:
        return lambda: 1e3 * cost_of([args.swell, "run", folder / name, "--quiet"]).seconds

    of_json, of_sql = in_turn(40 * args.repeats, timer("one.json"), timer("one.sql"))
    print(
        f"One row: JSON {statistics.median(of_json):.2f} ms, SQL {statistics.median(of_sql):.2f} "
        f"ms, a ratio of {median_ratio(of_sql, of_json):.2f}"
    )


def chain_of_views(count: int) -> str:
    views = [
        f"CREATE VIEW v{i + 1} AS SELECT k, v + 1 AS v FROM v{i} WHERE {'kv'[i % 2]} <> {i};"
        for i in range(count)
    ]
    return "\n".join(["CREATE VIEW v0 AS FROM 't0.csv';", *views, f"FROM v{count};"])


def union_of_views(count: int) -> str:
    views = [
        f"CREATE VIEW v{i} AS SELECT k, sum(v) AS v FROM 't0.csv' WHERE v > {i} GROUP BY k;"
        for i in range(count)
    ]
    return "\n".join([*views, " UNION ALL ".join(f"FROM v{i}" for i in range(count))])


def join_of_tables(count: int) -> str:
    """Written so that each table is next to none that it meets."""
    order = [*range(0, count, 2), *range(1, count, 2)]
    tables = ", ".join(f"'t{i}.csv' t{i}" for i in order)
    conditions = " AND ".join(f"t{i}.v = t{i + 1}.k" for i in range(count - 1))
    return f"SELECT count(*) FROM {tables} WHERE {conditions}"


def planning(args: argparse.Namespace, folder: Path) -> None:
    for i in range(20):
        (folder / f"t{i}.csv").write_text("k,v\n1,1\n")

    def timer(name: str, text: str) -> Callable[[], float]:
        (folder / name).write_text(text)
        return lambda: 1e3 * cost_of([args.swell, "check", folder / name]).cpu_s

    print("| Script | Size | CPU of `swell check`, ms | Less an empty one, for each |")
    print("|---|---|---|---|")
    for shape, sizes in (
        (chain_of_views, (100, 300, 1000)),
        (union_of_views, (100, 300, 1000)),
        (join_of_tables, (5, 10, 20)),
    ):
        timers = [timer(f"{size}.sql", shape(size)) for size in sizes]
        empty, *costs = in_turn(3 * args.repeats, timer("empty.sql", "SELECT 1"), *timers)
        for size, cost in zip(sizes, map(statistics.median, costs), strict=True):
            each = (cost - statistics.median(empty)) / size
            print(f"| {shape.__name__.replace('_', ' ')} | {size} | {cost:.1f} | {each:.3f} |")


def main() -> None:
    parts = {part.__name__: part for part in (examples, start, planning)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--only", default="", help="the examples whose paths hold this")
    parser.add_argument("--swell", default=ROOT / "build/swell", help="the program")
    args = parser.parse_args()
    if args.repeats < 1:
        parser.error("it needs at least one repeat")
    with tempfile.TemporaryDirectory() as folder:
        parts[args.part](args, Path(folder))


if __name__ == "__main__":
    main()
