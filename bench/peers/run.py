#!/usr/bin/env python3
"""Measures one peer on the filter-chain workload and prints one JSON line."""

import argparse
import contextlib
import ctypes
import fcntl
import hashlib
import itertools
import json
import math
import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple


class Peer(NamedTuple):
    folder: str
    build: list[str]
    program: str | None
    hops: int


MAVEN = ["mvn", "--batch-mode", "--quiet", "compile"]
PEERS = {
    "relay": Peer("cpp", ["make", "relay"], "relay", 3),
    "zeromq": Peer("cpp", ["make", "zeromq"], "zeromq", 3),
    "timely": Peer(
        "timely",
        ["cargo", "build", "--release", "--target-dir", "target"],
        "target/release/timely-peer",
        3,
    ),
    "flink": Peer("flink", MAVEN, None, 3),
    "flink-chained": Peer("flink", MAVEN, None, 0),
}
JVM_OPTIONS = [
    "-XX:+UseParallelGC",
    "-Xms256m",
    "-Xmx256m",
    "-XX:-UsePerfData",
    "-Djava.net.preferIPv4Stack=true",
]
BUILD_TIMEOUT_S = 900
LATENCY_SAMPLES = 20_000
VALUE_PERIOD = 1 << 18
PR_SET_PDEATHSIG = 1
LIBC = ctypes.CDLL(None)


class Round(NamedTuple):
    seconds: float
    cpu_s: float
    loopback_bytes: int
    rows: int
    sum: int
    p50_ns: int
    p99_ns: int


class Failure(Exception):
    pass


def value_of(seq: int) -> int:
    multiplier, mask = 0x9E3779B97F4A7C15, (1 << 64) - 1
    h = (seq % VALUE_PERIOD) * multiplier & mask
    h = (h ^ (h >> 32)) * multiplier & mask
    return (h >> 32) * 1000 >> 32


def expected_totals(tuples: int, threshold: int) -> tuple[int, int]:
    """The count and the sum that the sink must report."""
    values = [value_of(seq) for seq in range(min(tuples, VALUE_PERIOD))]
    periods, rest = divmod(tuples, VALUE_PERIOD)
    whole = [value for value in values if value < threshold]
    tail = [value for value in values[:rest] if value < threshold]
    return periods * len(whole) + len(tail), periods * sum(whole) + sum(tail)


def die_with_parent() -> None:
    LIBC.prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def build(peer: Peer) -> Path:
    """Builds a copy of the peer's sources in the cache and returns that folder."""
    source = Path(__file__).resolve().parent / peer.folder
    digest = hashlib.sha256(repr(peer.build).encode())
    files = sorted(path.relative_to(source) for path in source.rglob("*") if path.is_file())
    for name in files:
        digest.update(bytes(name) + b"\0" + (source / name).read_bytes())
    cache = os.environ.get("PEERS_BUILD_DIR") or Path(tempfile.gettempdir(), "peers-build")
    folder = Path(cache).resolve() / f"{peer.folder}-{digest.hexdigest()[:12]}"
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / ".lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / ".built").exists():
            for name in files:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source / name, folder / name)
            command = ["timeout", str(BUILD_TIMEOUT_S), "nice", "-n", "19", *peer.build]
            if (
                subprocess.run(
                    command, cwd=folder, stdin=subprocess.DEVNULL, stdout=sys.stderr
                ).returncode
                != 0
            ):
                raise Failure(f"`{' '.join(peer.build)}` failed in {folder}")
            (folder / ".built").touch()
    return folder


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        servers = [stack.enter_context(socket.socket()) for _ in range(count)]
        for server in servers:
            server.bind(("127.0.0.1", 0))
        return [server.getsockname()[1] for server in servers]


def commands(args: argparse.Namespace, folder: Path, scratch: str) -> list[list[object]]:
    """The command line of each process, from the generator to the sink."""
    peer = PEERS[args.peer]
    # A stride that shares no factor with the batch or tick size visits every position in them.
    sample_every = next(
        stride
        for stride in itertools.count(max(1, args.tuples // LATENCY_SAMPLES))
        if math.gcd(stride, args.batch * (args.rate or 1)) == 1
    )
    common = [args.tuple_bytes, args.batch, args.threshold, sample_every]
    if peer.program:
        ports = free_ports(4)
        return [[folder / peer.program, *common, stage, *ports] for stage in range(4)]
    class_path = f"{folder}/target/classes:{folder}/target/dependency/*"
    return [
        [
            "java",
            *JVM_OPTIONS,
            f"-Djava.io.tmpdir={scratch}",
            "-cp",
            class_path,
            "peers.FilterChain",
            *common,
            args.flush_ms,
            peer.hops == 0,
        ]
    ]


def loopback_bytes() -> int:
    for line in Path("/proc/net/dev").read_text().splitlines():
        name, _, counters = line.partition(":")
        if name.strip() == "lo":
            return int(counters.split()[0])
    raise Failure("there is no loopback interface")


class Chain:
    """The running processes of one peer."""

    def __init__(self, timeout_s: float) -> None:
        self.deadline = time.monotonic() + timeout_s
        self.processes: list[subprocess.Popen[bytes]] = []
        self.unread = b""

    def start(self, command_lines: list[list[object]], scratch: str) -> None:
        for command in command_lines:
            self.processes.append(
                subprocess.Popen(
                    [str(word) for word in command],
                    cwd=scratch,
                    bufsize=0,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    preexec_fn=die_with_parent,
                )
            )

    def close(self) -> None:
        # Stop them all first, so that none reports the death of its neighbour.
        for process in self.processes:
            process.send_signal(signal.SIGSTOP)
        for process in self.processes:
            process.kill()
        for process in self.processes:
            process.wait()

    def cpu_s(self) -> float:
        """User plus system time so far, over every thread of every process."""
        total = 0.0
        for process in self.processes:
            clock = ctypes.c_int()
            if LIBC.clock_getcpuclockid(process.pid, ctypes.byref(clock)) != 0:
                raise Failure("a stage has ended")
            total += time.clock_gettime(clock.value)
        return total

    def peak_rss_mb(self) -> float:
        lines = (
            line
            for process in self.processes
            for line in Path(f"/proc/{process.pid}/status").read_text().splitlines()
        )
        return sum(int(line.split()[1]) for line in lines if line.startswith("VmHWM:")) / 1024

    def await_report(self) -> list[int]:
        sink = self.processes[-1].stdout
        assert sink
        while True:
            while b"\n" in self.unread:
                line, self.unread = self.unread.split(b"\n", 1)
                if line.startswith(b"round "):
                    return [int(word) for word in line.split()[1:]]
            for process in self.processes:
                if process.poll() is not None:
                    raise Failure(f"a stage ended with status {process.returncode}")
            if time.monotonic() > self.deadline:
                raise Failure("timed out; see --timeout")
            if select.select([sink], [], [], 0.5)[0]:
                self.unread += sink.read(4096)

    def round(self, tuples: int, rate: int) -> Round:
        """Sends `tuples` through the idle chain and waits until it is idle again."""
        sent, cpu_s, start_ns = loopback_bytes(), self.cpu_s(), time.monotonic_ns()
        assert self.processes[0].stdin
        self.processes[0].stdin.write(f"{tuples} {rate}\n".encode())
        count, total, end_ns, p50_ns, p99_ns = self.await_report()
        cpu_s = self.cpu_s() - cpu_s
        return Round(
            (end_ns - start_ns) / 1e9, cpu_s, loopback_bytes() - sent, count, total, p50_ns, p99_ns
        )

    def warm_up(self, seconds: float, rate: int) -> None:
        """Runs rounds of about a quarter of a second each."""
        end = time.monotonic() + seconds
        tuples = max(1, rate // 4) if rate else 10_000
        while time.monotonic() < end:
            if self.round(tuples, rate).seconds < 0.2 and not rate:
                tuples *= 2


def measure(args: argparse.Namespace, folder: Path) -> dict[str, object]:
    peer = PEERS[args.peer]
    expected = expected_totals(args.tuples, args.threshold)
    with (
        tempfile.TemporaryDirectory(prefix="peers-") as scratch,
        contextlib.closing(Chain(args.timeout)) as chain,
    ):
        chain.start(commands(args, folder, scratch), scratch)
        chain.round(1, 0)  # Returns once every stage is connected.
        if peer.program is None and args.rate:
            chain.warm_up(args.warm_up, 0)  # A paced stream is too thin to warm up the JIT.
            chain.warm_up(args.warm_up / 4, args.rate)
        else:
            chain.warm_up(args.warm_up, args.rate)
        result = chain.round(args.tuples, args.rate)
        rss_mb = chain.peak_rss_mb()

    if (result.rows, result.sum) != expected:
        raise Failure(f"the sink's count and sum are {result.rows, result.sum}, not {expected}")
    if peer.hops:
        due_bytes = (args.tuples + (peer.hops - 1) * result.rows) * args.tuple_bytes
        if result.loopback_bytes < due_bytes:
            raise Failure(f"loopback carried {result.loopback_bytes} bytes, not {due_bytes}")
    return {
        "peer": args.peer,
        "tuples": args.tuples,
        "seconds": round(result.seconds, 4),
        "tuples_per_s": round(args.tuples / result.seconds),
        "cpu_s": round(result.cpu_s, 4),
        "tuples_per_cpu_s": round(args.tuples / result.cpu_s),
        "cores": round(result.cpu_s / result.seconds, 4),
        "p50_ms": round(result.p50_ns / 1e6, 4) if result.rows else None,
        "p99_ms": round(result.p99_ns / 1e6, 4) if result.rows else None,
        "rss_mb": round(rss_mb, 1),
    }


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("peer", choices=PEERS)
    regime = parser.add_mutually_exclusive_group()
    regime.add_argument(
        "--tuples", type=int, metavar="N", help="saturate with this many tuples (default 20000000)"
    )
    regime.add_argument("--rate", type=int, metavar="R", help="pace at this many tuples a second")
    add("--seconds", type=float, metavar="S", help="length of a paced run (default 10)")
    add("--tuple-bytes", type=int, default=128, metavar="B", help="default 128")
    add("--batch", type=int, default=512, metavar="K", help="most tuples a batch (default 512)")
    add("--threshold", type=int, default=1000, metavar="T", help="default 1000, which passes all")
    add(
        "--flush-ms",
        type=int,
        metavar="MS",
        help="Flink's buffer timeout (default 1 when paced, 10 when saturated)",
    )
    add("--warm-up", type=float, metavar="S", help="default 20 for Flink, 1 for the others")
    add(
        "--timeout",
        type=float,
        metavar="S",
        help="limit on the run, building aside (default 120 plus --seconds and --warm-up)",
    )
    add("--build-only", action="store_true", help="build the peer and stop")
    args = parser.parse_args()

    if args.rate is None:
        if args.seconds is not None:
            parser.error("--seconds needs --rate")
        args.rate, args.seconds = 0, 0
        args.tuples = 20_000_000 if args.tuples is None else args.tuples
    else:
        if args.rate < 1:
            parser.error("--rate must be at least 1")
        args.seconds = 10 if args.seconds is None else args.seconds
        args.tuples = round(args.rate * args.seconds)
    if args.flush_ms is None:
        args.flush_ms = 1 if args.rate else 10
    if args.warm_up is None:
        args.warm_up = 1 if PEERS[args.peer].program else 20
    if args.timeout is None:
        args.timeout = 120 + args.seconds + args.warm_up

    if args.tuples < 1:
        parser.error("a run needs at least one tuple")
    if args.tuple_bytes not in range(24, 4097, 8):
        parser.error("--tuple-bytes must be a multiple of 8 from 24 to 4096")
    if not 1 <= args.batch <= 65536:
        parser.error("--batch must be from 1 to 65536")
    if args.flush_ms < 0:
        parser.error("--flush-ms must not be negative")
    if not 0 <= args.threshold <= 1000:
        parser.error("--threshold must be from 0 to 1000")
    return args


def main() -> None:
    args = parse_arguments()
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        folder = build(PEERS[args.peer])
        if not args.build_only:
            print(json.dumps(measure(args, folder)))
    except (Failure, OSError) as error:
        sys.exit(f"run.py: {args.peer}: {error}")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


if __name__ == "__main__":
    main()
