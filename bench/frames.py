#!/usr/bin/env python3
"""Prints the CPU time for each row of `over` and `asof`, with frames of several sizes."""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

from runs import ROOT, run_query

Part = dict[str, object]


def over(call: str) -> Part:
    return {"type": "over", "input": "load", "group_by": "value % 10", "select": [f"{call} AS x"]}


OPERATORS: dict[str, Part] = {
    "A running total": over("sum(value)"),
    "`lag`, by 1 row": over("lag(value)"),
    "`lag`, by 10,000": over("lag(value, 10000)"),
    "`max`, of 10 rows": over("max(value) OVER (ROWS 9 PRECEDING)"),
    "`max`, of 10,000": over("max(value) OVER (ROWS 9999 PRECEDING)"),
    "`avg`, of 100 ms": over("avg(value) OVER (RANGE INTERVAL '100 ms' PRECEDING)"),
    "`avg`, of 100 s": over("avg(value) OVER (RANGE INTERVAL '100 s' PRECEDING)"),
    "`asof`, with 1,000 keys": {
        "type": "asof",
        "left": "load",
        "right": "load",
        "on": "left.value = right.value",
        "select": ["right.seq AS x"],
    },
}


def nanoseconds_a_row(args: argparse.Namespace, operator: Part, folder: str) -> float:
    time = {"expression": "seq", "unit": "ms", "delay": "0s"}
    load = {"type": "generate", "tuples": args.tuples, "tuple_bytes": 24, "time": time}
    query = Path(folder, "query.json")
    sink = {"type": "discard", "input": "op"}
    query.write_text(
        json.dumps(
            {"sources": {"load": load}, "operators": {"op": operator}, "sinks": {"out": sink}}
        )
    )
    figures = run_query(args.swell, query, [])
    if figures["sinks"]["out"]["rows"] != args.tuples:
        sys.exit(f"a wrong result: {figures['sinks']}")
    return 1e9 / float(figures["tuples_per_cpu_s"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuples", type=int, default=3_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--swell", default=ROOT / "build/swell", help="the program")
    args = parser.parse_args()
    if min(args.tuples, args.repeats) < 1:
        parser.error("it needs at least one tuple and one repeat")

    with tempfile.TemporaryDirectory() as folder:
        rounds = [
            [nanoseconds_a_row(args, operator, folder) for operator in OPERATORS.values()]
            for _ in range(args.repeats)
        ]
    print("| | CPU for a row, ns | Ratio |\n|---|---|---|")
    for index, name in enumerate(OPERATORS):
        cost = statistics.median(each[index] for each in rounds)
        ratio = statistics.median(each[index] / each[0] for each in rounds)
        print(f"| {name} | {cost:.0f} | {ratio:.2f} |")


if __name__ == "__main__":
    main()
