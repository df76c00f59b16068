"""Connections that break under a running query, and nodes that a supervisor starts again."""

import itertools
import json
import signal
import sys

import pytest
from harness import (
    PROGRAM,
    SANITIZED,
    assert_exact,
    generate,
    make_certificates,
    pipeline,
    settings,
    spread,
    wait_for,
    where,
)
from nodes import LIVE, Relay, start_live, start_node

TCP = settings("runtime.transport=tcp")


@pytest.mark.parametrize("encrypted", [False, True])
def test_resets_lose_and_repeat_nothing(swell, ports, encrypted):
    keys = {"tls": make_certificates(swell.folder)} if encrypted else {}
    query = spread(pipeline(generate(), where("true"), sink={"type": "measure"}))
    relays = {name: Relay(ports[name]) for name in ("op0", "out")}
    relayed = {name: relay.port for name, relay in relays.items()}
    nodes = {
        name: start_node(
            swell,
            query,
            name,
            ports | relayed | {name: ports[name]},
            *TCP,
            f"--stats={name}.stats",
            **keys,
        )
        for name in ports
    }
    for _ in range(10):
        for relay in relays.values():
            relay.seen.clear()
            wait_for(lambda relay=relay: len(relay.seen) >= 1 << 20)
            relay.reset()
    nodes["in"].signal(signal.SIGTERM)
    assert [node.finish().status for node in nodes.values()] == [0, 0, 0]
    stats = {name: json.loads((swell.folder / f"{name}.stats").read_text()) for name in ports}
    assert_exact(stats["in"] | {"sinks": stats["out"]["sinks"]})
    assert stats["in"]["links"][0]["reconnects"] >= 5
    assert "was made again" in nodes["in"].err


def test_a_node_that_pauses_for_less_than_the_timeout_is_not_lost(swell, ports):
    first, middle, last = start_live(swell, ports, *TCP, peer_timeout="10s")
    last.signal(signal.SIGSTOP)
    first.write('{"a":2}\n')
    assert not last.has_output(within_s=6.5)
    last.signal(signal.SIGCONT)
    assert last.read_row() == {"a": 2}
    assert [node.finish().status for node in (first, middle, last)] == [0, 0, 0]


@pytest.mark.parametrize("victim", ["in", "op0", "out"])
def test_nodes_that_are_started_again_form_the_query_again(swell, ports, victim):
    old = dict(zip(ports, start_live(swell, ports, *TCP), strict=True))
    old.pop(victim).popen.kill()
    wait_for(lambda: sum(each.popen.poll() is not None for each in swell.processes) > 0)
    # At once, so that it meets the others before they have noticed.
    new = {victim: start_node(swell, LIVE, victim, ports, *TCP)}
    for node in old.values():
        node.wait().assert_failed(1, f"node '{victim}'")
    new |= {name: start_node(swell, LIVE, name, ports, *TCP) for name in old}
    new["in"].write('{"a":2}\n')
    assert new["out"].read_row() == {"a": 2}
    assert [new[name].finish().status for name in ports] == [0, 0, 0]


@pytest.mark.parametrize(
    ("transport", "encrypted"),
    [
        ("tcp", False),
        ("tcp", True),
        ("auto", False),
        ("auto with no memory", False),
        ("shm", False),
        ("libfabric", False),
        ("ucx", False),
    ],
)
def test_a_reset_at_each_message_of_the_start(swell, free_port, transport, encrypted):
    keys = {"tls": make_certificates(swell.folder)} if encrypted else {}
    query = spread(pipeline(generate(tuples=100), sink={"type": "measure"}))
    words = settings(f"runtime.transport={transport.split()[0]}")
    # With so few descriptors, `auto` declines shared memory.
    program = ("prlimit", "--nofile=44", PROGRAM) if " " in transport else (PROGRAM,)
    for lost in itertools.count(0, 4 if SANITIZED else 1):
        ports = {"in": free_port(), "out": free_port()}
        chunks = itertools.count()
        relay = Relay(ports["out"], lambda chunks=chunks, lost=lost: next(chunks) != lost)
        out = start_node(swell, query, "out", ports, *words, "--stats=stats.json", **keys)
        relayed = ports | {"out": relay.port}
        first = start_node(
            swell, query, "in", relayed, *words, "--stats=in.stats", program=program, **keys
        )
        assert (first.finish().status, out.finish().status) == (0, 0), (lost, first.err, out.err)
        assert_exact(swell.stats | {"tuples": 100})
        if next(chunks) <= lost:
            break
    assert lost >= 8
    [link] = json.loads((swell.folder / "in.stats").read_text())["links"]
    assert link["transport"] == {"auto": "shm", "auto with no memory": "tcp"}.get(
        transport, transport
    )


@pytest.mark.skipif(SANITIZED, reason="so many sanitized processes do not fit")
def test_many_nodes_start_on_a_busy_machine(swell):
    nodes = [f"n{number}" for number in range(64)]
    shuffle = {
        "type": "aggregate",
        "group_by": "value",
        "select": ["count(*) AS n"],
        "node": nodes[4:],
    }
    query = pipeline(
        generate(tuples=100_000, node="n0"),
        where("true") | {"node": nodes[:4]},
        shuffle,
        sink={"type": "stdout", "node": "n0"},
    )
    for _ in range(4):
        swell.command("-c", "while True: pass", program=(sys.executable,))
    done = swell.run(query)
    assert done.status == 0, done.err
    assert sum(row["n"] for row in done.rows) == 100_000
