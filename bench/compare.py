#!/usr/bin/env python3
"""Runs Swell and its peers on the filter chain, in turn, and prints medians and ratios.

    bench/compare.py relay 'swell transport=tcp wait=interrupt'
    bench/compare.py --rate 100000 timely 'swell transport=tcp latency_budget=0ms'

A contender is a peer's name; or `swell`, or `swell-single` for one process, and some keys of
`runtime`. Ratios are to the first. The peers use TCP, and Swell by default shared memory.
"""

import argparse
import json
import statistics
import subprocess
import sys

from peers.run import PEERS
from runs import ROOT, Figures, run_chain

SWELLS = ("swell", "swell-single")


def run_peer(name: str, args: argparse.Namespace) -> Figures:
    keys = ["rate", "seconds"] if args.rate else ["tuples"]
    keys += ["tuple_bytes", "threshold"] + (["batch"] if args.batch else [])
    words = [f"--{key.replace('_', '-')}={vars(args)[key]}" for key in keys]
    driver = str(ROOT / "bench/peers/run.py")
    return dict(json.loads(subprocess.check_output([sys.executable, driver, name, *words])))


def run_swell(name: str, runtime: list[str], args: argparse.Namespace) -> Figures:
    changes = [f"runtime.{key}" for key in runtime]
    changes += [
        *([f"sources.load.rate={args.rate}"] if args.rate else []),
        f"sources.load.tuple_bytes={args.tuple_bytes}",
        *(f"operators.{op}.where=value < {args.threshold}" for op in ("first", "second")),
    ]
    if args.batch:
        changes.append(f"runtime.batch={args.batch}")
    if name == "swell-single":
        parts = ("sources.load", "operators.first", "operators.second", "sinks.out")
        changes += [f"{part}.node=null" for part in parts]
    return run_chain(args.swell, args.tuples, changes, args.threshold)


def print_table(results: list[tuple[str, list[Figures]]], key: str) -> None:
    first = results[0][1]
    print(f"| Contender | {key} | Ratio (least, most) | tuples_per_s | p50_ms | p99_ms |")
    print("|---|---|---|---|---|---|")
    for name, runs in results:
        ratios = [run[key] / base[key] for run, base in zip(runs, first, strict=True)]
        cells = [
            f"{statistics.median(run[column] for run in runs):.3g}"
            for column in (key, "tuples_per_s", "p50_ms", "p99_ms")
        ]
        transports = {link["transport"] for link in runs[0].get("links", [])}
        if transports and "transport=" not in name:
            name += f" (on {', '.join(transports)})"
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
    parser.add_argument("--tuple-bytes", type=int, default=128)
    parser.add_argument("--threshold", type=int, default=1000, help="500 passes half")
    parser.add_argument("--batch", type=int, help="the most tuples in one")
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

    contenders = [contender.split() or [""] for contender in args.contenders]
    for name, *runtime in contenders:
        if name not in SWELLS and (runtime or name not in PEERS):
            parser.error(
                f"expected one of {', '.join([*PEERS, *SWELLS])}; only the last two take keys"
            )
    results: list[tuple[str, list[Figures]]] = [(name, []) for name in args.contenders]
    for repeat in range(args.repeats):
        print(f"round {repeat + 1} of {args.repeats}", file=sys.stderr)
        for (name, *runtime), (_, runs) in zip(contenders, results, strict=True):
            runs.append(run_swell(name, runtime, args) if name in SWELLS else run_peer(name, args))
    print_table(results, "cores" if args.rate else "tuples_per_cpu_s")


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"compare.py: {error}")
