"""Connections that break under a running query, and nodes that a supervisor starts again."""

import json
import signal

import pytest
from harness import (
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
