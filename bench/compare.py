#!/usr/bin/env python3
"""Runs Swell and its peers on the filter chain, in turn, and prints medians and ratios.

    bench/compare.py relay 'swell transport=tcp wait=interrupt'
    bench/compare.py --rate 100000 timely swell 'swell latency_budget=0ms stages=inline'

A contender is a peer's name, or `swell` and some keys of `runtime`. Ratios are to the first.
"""

import argparse
import json
import statistics
import subprocess
import sys

from runs import ROOT, Figures, run_chain


def run_peer(name: str, args: argparse.Namespace) -> Figures:
    load = (
        {"--rate": args.rate, "--seconds": args.seconds} if args.rate else {"--tuples": args.tuples}
    )
    words = [str(word) for option in load.items() for word in option]
    printed = subprocess.check_output(
        [sys.executable, str(ROOT / "bench/peers/run.py"), name, *words]
    )
    return dict(json.loads(printed))


def run_swell(runtime: list[str], args: argparse.Namespace) -> Figures:
    changes = [f"runtime.{key}" for key in runtime]
    if args.rate:
        changes.append(f"sources.load.rate={args.rate}")
    return run_chain(args.swell, args.tuples, changes)


def print_table(results: dict[str, list[Figures]], key: str) -> None:
    first = next(iter(results.values()))
    print(f"| Contender | {key} | Ratio (least, most) | tuples_per_s | p50_ms | p99_ms |")
    print("|---|---|---|---|---|---|")
    for name, runs in results.items():
        ratios = [run[key] / base[key] for run, base in zip(runs, first, strict=True)]
        cells = [
            f"{statistics.median(run[column] for run in runs):.3g}"
            for column in (key, "tuples_per_s", "p50_ms", "p99_ms")
        ]
        ratio = f"{statistics.median(ratios):.2f} ({min(ratios):.2f}, {max(ratios):.2f})"
        print("| " + " | ".join([name, cells[0], ratio, *cells[1:]]) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("contenders", nargs="+")
    load = parser.add_mutually_exclusive_group()
    load.add_argument("--tuples", type=int, default=20_000_000, help="sent flat out")
    load.add_argument("--rate", type=int, help="tuples a second")
    parser.add_argument("--seconds", type=float, help="of a paced run (10)")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--swell", default=ROOT / "build/swell", help="the program")
    args = parser.parse_args()
    if args.rate is None and args.seconds is not None:
        parser.error("--seconds needs --rate")
    if args.rate is not None:
        args.seconds = 10 if args.seconds is None else args.seconds
        args.tuples = round(args.rate * args.seconds)
    if min(args.tuples, args.repeats) < 1:
        parser.error("it needs at least one tuple and one repeat")

    results: dict[str, list[Figures]] = {contender: [] for contender in args.contenders}
    for _ in range(args.repeats):
        for contender, runs in results.items():
            name, *runtime = contender.split() or [""]
            if runtime and name != "swell":
                parser.error(f"only swell takes keys, and {name} does not")
            runs.append(run_swell(runtime, args) if name == "swell" else run_peer(name, args))
    print_table(results, "cores" if args.rate else "tuples_per_cpu_s")


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"compare.py: {error}")
