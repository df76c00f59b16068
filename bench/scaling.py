#!/usr/bin/env python3
"""Prints the chain's memory at ten times the tuples, and the cost of a hop in 3 and in 16."""

import argparse
import json
import statistics

from runs import ROOT, run_chain


def chain_of(hops: int) -> list[str]:
    names = ["load", *(f"f{i}" for i in range(1, hops))]
    filters = {
        name: {"type": "filter", "input": before, "where": "value < 1000", "node": name}
        for before, name in zip(names, names[1:], strict=False)
    }
    return [f"operators={json.dumps(filters)}", f"sinks.out.input={names[-1]}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--transport", default="tcp")
    parser.add_argument("--tuples", type=int, default=3_000_000, help="of the smaller run")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--swell", default=ROOT / "build/swell", help="the program")
    args = parser.parse_args()
    if min(args.tuples, args.repeats) < 1:
        parser.error("it needs at least one tuple and one repeat")

    cells = [(3, args.tuples), (3, 10 * args.tuples), (16, args.tuples)]
    transport = f"runtime.transport={args.transport}"
    rounds = [
        [run_chain(args.swell, tuples, [*chain_of(hops), transport]) for hops, tuples in cells]
        for _ in range(args.repeats)
    ]
    print("| Hops | Tuples | Memory, MiB | CPU a tuple and hop, ns |\n|---|---|---|---|")
    for (hops, tuples), runs in zip(cells, zip(*rounds, strict=True), strict=True):
        memory, cpu_s = (statistics.median(run[key] for run in runs) for key in ("rss_mb", "cpu_s"))
        print(f"| {hops} | {tuples:,} | {memory:.0f} | {1e9 * cpu_s / tuples / hops:.0f} |")


if __name__ == "__main__":
    main()
