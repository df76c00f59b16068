#!/usr/bin/env python3
"""Sends one stream to 1, 2, 4 and 8 nodes, in turn, and prints the sender's CPU time a tuple."""

import argparse
import json
import statistics

from runs import ROOT, run_chain

RECEIVERS = (1, 2, 4, 8)
TRANSPORTS = ("shm", "tcp")


def sender_ns(transport: str, receivers: int, args: argparse.Namespace) -> float:
    sinks = {
        f"r{i}": {"type": "measure", "input": "load", "node": f"r{i}"} for i in range(receivers)
    }
    changes = ["operators=null", f"sinks={json.dumps(sinks)}", f"runtime.transport={transport}"]
    figures = run_chain(args.swell, args.tuples, changes)
    return float(1e9 * figures["nodes"]["generator"]["cpu_s"] / args.tuples)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuples", type=int, default=10_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--swell", default=ROOT / "build/swell", help="the program")
    args = parser.parse_args()
    if min(args.tuples, args.repeats) < 1:
        parser.error("it needs at least one tuple and one repeat")

    cells = [(transport, receivers) for transport in TRANSPORTS for receivers in RECEIVERS]
    rounds = [{cell: sender_ns(*cell, args) for cell in cells} for _ in range(args.repeats)]
    print("| Sender's ns a tuple (ratio to 1 node) | " + " | ".join(map(str, RECEIVERS)) + " |")
    print("|---" * (1 + len(RECEIVERS)) + "|")
    for transport in TRANSPORTS:
        medians = [statistics.median(each[transport, n] for each in rounds) for n in RECEIVERS]
        row = " | ".join(f"{ns:.0f} ({ns / medians[0]:.2f})" for ns in medians)
        print(f"| `{transport}` | {row} |")


if __name__ == "__main__":
    main()
