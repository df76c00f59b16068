"""Windows under a stepping load and connection resets. SWELL_SOAK_S sets how long."""

import json
import os
import signal
import statistics
import time
from pathlib import Path

from harness import columns, generate, pipeline, settings, spread
from nodes import Relay, start_node

SECONDS = float(os.environ.get("SWELL_SOAK_S", "5"))
STEPS = [{"rate": 1000}, {"rate": 200_000}, {"rate": 0}, {}, {"rate": 20_000}]
STEP_S = min(3, SECONDS / 10)
KEYS = 16
# A row's time is its number, in microseconds.
WINDOW = {"type": "sliding", "size": "200ms", "every": "100ms"}
SIZE, EVERY = 200_000, 100_000


def expected_windows(tuples):
    for start in range(EVERY - SIZE, tuples, EVERY):
        for key in range(KEYS):
            rows = range(max(start, 0) + key, min(start + SIZE, tuples), KEYS)
            if rows:
                yield start, key, len(rows), len(rows) * (rows[0] + rows[-1]) // 2


def usage_of(nodes):
    """MiB, and descriptors."""
    folders = [Path(f"/proc/{node.pid}") for node in nodes]
    pages = sum(int((folder / "statm").read_text().split()[1]) for folder in folders)
    descriptors = sum(len(os.listdir(folder / "fd")) for folder in folders)
    return pages * os.sysconf("SC_PAGESIZE") / 2**20, descriptors


def test_results_are_exact_and_usage_is_flat(swell, free_port):
    steps = [step | {"for": f"{STEP_S}s"} for step in STEPS] * int(SECONDS / STEP_S) + [{"rate": 0}]
    clock = {"expression": "seq", "unit": "us", "delay": "0s"}
    select = ["count(*) AS n", "sum(seq) AS total"]
    query = spread(
        pipeline(
            generate(rate=steps, time=clock, tuple_bytes=24),
            columns("seq", f"seq % {KEYS} AS key"),
            {"type": "aggregate", "window": WINDOW, "group_by": "key", "select": select},
            columns("epoch_ms(window_start) * 1000 AS start", "key", "n", "total"),
            sink={"type": "file", "path": "out.jsonl"},
        )
    )
    ports = {name: free_port() for name in ("in", "op0", "op1", "op2", "out")}
    relays = {name: Relay(port) for name, port in ports.items()}
    relayed = {name: relay.port for name, relay in relays.items()}
    words = settings("runtime.transport=tcp", "runtime.nodes.op1.workers=2")
    nodes = [
        start_node(
            swell, query, name, relayed | {name: port}, *words, f"--stats={name}.stats", log=name
        )
        for name, port in ports.items()
    ]

    samples = []
    end = time.monotonic() + SECONDS
    while time.monotonic() < end or len(samples) < 10 or not (swell.folder / "out.jsonl").exists():
        time.sleep(STEP_S / 3)
        assert all(node.popen.poll() is None for node in nodes)
        samples.append(usage_of(nodes))
        list(relays.values())[len(samples) % len(relays)].reset()
    nodes[0].signal(signal.SIGTERM)
    assert [node.finish().status for node in nodes] == [0] * len(nodes)

    stats = [json.loads((swell.folder / f"{name}.stats").read_text()) for name in ports]
    with (swell.folder / "out.jsonl").open() as lines:
        found = sorted(tuple(json.loads(line).values()) for line in lines)
    assert found == list(expected_windows(stats[0]["tuples"]))
    reconnects = sum(link["reconnects"] for each in stats for link in each["links"])
    assert reconnects > 0

    print(f"{stats[0]['tuples']} rows, {len(found)} results, {reconnects} reconnects")
    fifth = len(samples) // 5
    fifths = [samples[i * fifth : (i + 1) * fifth] for i in range(5)]
    memory, descriptors = (
        [statistics.median(sample[i] for sample in each) for each in fifths] for i in (0, 1)
    )
    print(f"MiB: {[round(each) for each in memory]}; descriptors: {descriptors}")
    # The pools are still filling in a short run.
    if SECONDS >= 120:
        assert memory[-1] <= 1.1 * memory[1]
        assert descriptors[-1] <= descriptors[1]
