#!/usr/bin/env python3
"""Measures what checkpoints cost: flat out, with much state, when quiet, and over time."""

import argparse
import json
import os
import signal
import statistics
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from runs import ROOT, Figures, run_chain, run_query
from sql import in_turn, median_ratio

METRICS = "127.0.0.1:19473"


def keyed_sum(load: Figures, key: str) -> Figures:
    """A sum for each key, which keeps every key until the input ends."""
    return {
        "sources": {"load": {"type": "generate", "tuple_bytes": 24, **load}},
        "operators": {
            "sums": {
                "type": "aggregate",
                "input": "load",
                "group_by": f"{key} AS k",
                "select": ["sum(value) AS total"],
            }
        },
        "sinks": {"out": {"type": "discard", "input": "sums"}},
        "runtime": {"state_limit": "4GiB"},
    }


def write(folder: Path, name: str, query: Figures | str) -> Path:
    (folder / name).write_text(query if isinstance(query, str) else json.dumps(query))
    return folder / name


def seconds_until(condition: Callable[[], object]) -> float:
    start = time.monotonic()
    while not condition():
        if time.monotonic() > start + 600:
            raise TimeoutError
        time.sleep(0.005)
    return time.monotonic() - start


def metric(name: str) -> float:
    try:
        lines = urllib.request.urlopen(f"http://{METRICS}/metrics").read().decode().splitlines()
    except OSError:
        return 0
    return sum(float(line.split()[-1]) for line in lines if line.startswith(f"swell_{name}{{"))


def children(process: subprocess.Popen[bytes]) -> list[int]:
    path = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    return [int(pid) for pid in path.read_text().split()]


@contextmanager
def running(
    swell: Path, query: Path, folder: Path, *keys: str
) -> Iterator[subprocess.Popen[bytes]]:
    words = ["run", str(query), "--log-level=error", f"--state={folder}/state"]
    words += [f"--stats={folder}/stats.json", *(f"--set={key}" for key in keys)]
    process = subprocess.Popen([swell, *words], stdout=subprocess.PIPE)
    try:
        yield process
    finally:
        process.terminate()
        process.communicate()


def cost(args: argparse.Namespace, folder: Path) -> None:
    def rate(run: Callable[[list[str]], Figures], saves: bool) -> float:
        with tempfile.TemporaryDirectory(dir=folder) as state:
            figures = run([f"runtime.checkpoint.path={state}"] if saves else [])
        return float(figures["tuples_per_cpu_s"])

    sums = write(folder, "sums.json", keyed_sum({"tuples": 300_000_000}, "seq * 7919 % 1000000"))
    changes = write(
        folder,
        "changes.sql",
        "CREATE TABLE load WITH (type = 'generate', tuple_bytes = 24, tuples = 40000000);"
        "CREATE TABLE out WITH (type = 'discard'); INSERT INTO out "
        "SELECT seq * 7919 % 1000000 AS k, sum(value) FROM load GROUP BY k EMIT CHANGES",
    )
    runs: dict[str, Callable[[list[str]], Figures]] = {
        "The chain": partial(run_chain, args.swell, 60_000_000),
        "A sum over a million keys": partial(run_query, args.swell, sums),
        "The same, as changes": partial(run_query, args.swell, changes),
    }
    print("| | Million tuples per CPU-second | With a checkpoint each second, as a ratio |")
    print("|---|---|---|")
    for name, run in runs.items():
        plain, saving = in_turn(args.repeats, partial(rate, run, False), partial(rate, run, True))
        print(
            f"| {name} | {statistics.median(plain) / 1e6:.1f} | {median_ratio(saving, plain):.2f} |"
        )


def large(args: argparse.Namespace, folder: Path) -> None:
    """One run fills the state. In the next three, a hundredth of the keys change each second."""
    keys, watched = args.keys, f"runtime.metrics={METRICS}"
    key = f"seq * 7919 % {keys}"
    filling = keyed_sum({"rate": [{"rate": keys / 8, "for": "8s"}, {"rate": 0}]}, key)
    with running(args.swell, write(folder, "fill.json", filling), folder, watched):
        seconds_until(lambda: metric("operator_rows_in_total") >= keys)
    state = json.loads((folder / "stats.json").read_text())["operators"]["sums"]["peak_state_bytes"]

    # The probe's rows share the aggregate's thread, so they wait whenever it does.
    changing = keyed_sum({"rate": keys / 100}, key)
    changing["sources"]["probe"] = {"type": "generate", "rate": 1000}
    changing["operators"]["past"] = {"type": "map", "input": "probe", "select": ["created"]}
    changing["sinks"]["probed"] = {"type": "stdout", "input": "past"}
    query = write(folder, "change.json", changing)
    print(f"With {state / 2**30:.2f} GiB of state:\n")
    print("| Run | Restored in, s | A checkpoint writes at most | Rows wait, ms: usual, worst |")
    print("|---|---|---|---|")
    for run in range(1, 4):
        start = time.monotonic()
        with running(args.swell, query, folder, watched, "runtime.latency_budget=0ms") as process:
            assert process.stdout
            process.stdout.readline()
            restore_s = time.monotonic() - start
            waits, written = [], []
            for _ in range(40):
                lines = (process.stdout.readline() for _ in range(1000))
                waits.append(
                    max(-json.loads(line)["created"] + time.time_ns() for line in lines) / 1e6
                )
                written.append(metric("checkpoint_last_bytes"))
        # The first rows have piled up during the restore.
        waits, written = waits[8:], written[8:]
        waited = f"{statistics.median(waits):.0f}, {max(waits):.0f}"
        print(f"| {run} | {restore_s:.1f} | {max(written) / state:.2%} | {waited} |")


def quiet(args: argparse.Namespace, folder: Path) -> None:
    def cpu_ns(pid: int) -> int:
        return sum(
            int(t.read_text().split()[0]) for t in Path(f"/proc/{pid}/task").glob("*/schedstat")
        )

    def written() -> list[tuple[str, int]]:
        return sorted((each.name, each.stat().st_mtime_ns) for each in (folder / "state").iterdir())

    load = ("sources.load.tuples=null", 'sources.load.rate=[{"for":"500ms"},{"rate":0}]')
    with running(args.swell, ROOT / "examples/chain.json", folder, *load) as process:
        time.sleep(4)
        files, before = written(), {pid: cpu_ns(pid) for pid in children(process)}
        time.sleep(10)
        most = max(cpu_ns(pid) - used for pid, used in before.items()) / 1e10
        print(f"The busiest node uses {most:.3%} of a core; files written: {written() != files}")


def long(args: argparse.Namespace, folder: Path) -> None:
    query = keyed_sum({"rate": 20_000}, "seq * 7919 % 10000")
    query["operators"]["sums"]["node"] = ["a", "b"]
    keys = (f"runtime.metrics={METRICS}", "runtime.checkpoint.every=1ms")
    print("| Checkpoints | Memory of the nodes, MiB | Files | KiB in them |\n|---|---|---|---|")
    with running(args.swell, write(folder, "long.json", query), folder, *keys) as process:
        for count in (1000, 5000, 10_000):
            while metric("checkpoints_completed_total") < count:
                time.sleep(0.2)
            pages = sum(
                int(Path(f"/proc/{pid}/statm").read_text().split()[1]) for pid in children(process)
            )
            listed = subprocess.run(
                ["find", folder / "state", "-type", "f", "-printf", "%s\n"],
                capture_output=True,
                check=False,
            )
            sizes = [int(size) for size in listed.stdout.split()]
            print(f"| {count:,} | {pages / 256:.1f} | {len(sizes)} | {sum(sizes) / 1024:.0f} |")


def restart(args: argparse.Namespace, folder: Path) -> None:
    """Until a file has more rows, which takes a checkpoint after the restart."""
    out = folder / "out.csv"
    query = {
        "sources": {"load": {"type": "generate", "rate": 1000, "node": "a"}},
        "sinks": {"out": {"type": "file", "input": "load", "path": str(out), "node": "b"}},
    }

    def seconds_until_rows(size: int) -> float:
        return seconds_until(lambda: out.exists() and out.stat().st_size > size)

    waits = []
    with running(args.swell, write(folder, "restart.json", query), folder) as process:
        seconds_until_rows(1000)
        for turn in range(args.repeats):
            time.sleep(0.3)
            os.kill(children(process)[turn % 2], signal.SIGKILL)
            waits.append(seconds_until_rows(out.stat().st_size))
    print(f"Rows show again after at most {max(waits):.2f} s")


def main() -> None:
    jobs = {job.__name__: job for job in (cost, large, quiet, long, restart)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("--swell", type=Path, default=ROOT / "build/swell")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--keys", type=int, default=20_000_000, help="for `large`")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        jobs[args.job](args, Path(folder))


if __name__ == "__main__":
    main()
