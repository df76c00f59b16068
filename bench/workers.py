#!/usr/bin/env python3
"""Prints how many times as fast as under `chained` some queries run on a pool of workers."""

import argparse
import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

from runs import ROOT, run_query

WORKERS = (1, 2, 8)
WORDS = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda " * 2
PATTERN = r"(\w+ )*(\w+)ta (\w+ )*(\d+)"


def write_query(folder: Path, name: str, expression: str) -> Path:
    """Its sink keeps its output, to be compared."""
    select = ["seq", f"length({expression}) AS found"]
    query = {
        "sources": {"load": {"type": "generate", "tuple_bytes": 24}},
        "operators": {
            "lines": {
                "type": "map",
                "input": "load",
                "select": ["seq", f"'{WORDS}' || seq AS line"],
            },
            "found": {"type": "map", "input": "lines", "select": select},
        },
        "sinks": {"out": {"type": "file", "input": "found", "path": "out.csv"}},
    }
    (folder / name).write_text(json.dumps(query))
    return folder / name


def measure(args: argparse.Namespace, query: Path, tuples: int, output: Path) -> str:
    rounds, results = [], set()
    for _ in range(args.repeats):
        seconds = []
        for pool in [[], *([f"runtime.workers={count}"] for count in WORKERS)]:
            rules = [f"runtime.rules.{rule}=false" for rule in args.without if pool]
            output.write_bytes(b"")
            start = time.perf_counter()
            stats = run_query(args.swell, query, [f"sources.load.tuples={tuples}", *pool, *rules])
            seconds.append(time.perf_counter() - start)
            results.add((output.read_bytes(), stats["sinks"]["out"].get("sum")))
        rounds.append([seconds[0], *(seconds[0] / each for each in seconds[1:])])
    if len(results) > 1:
        sys.exit(f"the results of {query.name} differ")
    return " | ".join(f"{statistics.median(each):.2f}" for each in zip(*rounds, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    rules = ["queue_events", "speculation", "random"]
    parser.add_argument(
        "--without", nargs="+", default=[], choices=rules, help="rules to leave out"
    )
    parser.add_argument("--swell", default=ROOT / "build/swell", help="the program")
    args = parser.parse_args()
    if args.repeats < 1:
        parser.error("it needs at least one repeat")
    print("| Query | `chained`, s | 1 worker | 2 | 8 |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        heavy = write_query(folder, "heavy.json", f"regexp_extract(line, '{PATTERN}', 4)")
        for title, query, tuples in [
            ("A regular expression", heavy, 400_000),
            ("The same rows without it", write_query(folder, "light.json", "line"), 400_000),
            ("The keyed sum", ROOT / "examples/keyed-sum.json", 100_000_000),
        ]:
            print(f"| {title} | {measure(args, query, tuples, folder / 'out.csv')} |", flush=True)


if __name__ == "__main__":
    main()
