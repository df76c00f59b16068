"""Nodes that are started one by one, with `swell node`, and who may talk to them."""

import contextlib
import signal
import socket
import struct
import threading

import pytest
from harness import (
    call,
    columns,
    file,
    generate,
    pipeline,
    settings,
    spread,
    tcp_sockets,
    where,
)
from nodes import LIVE, start_live, start_node

TWO = spread(pipeline(generate(tuples=100_000), sink=file("out.jsonl")))
DIALLER_HANDSHAKE_BYTES = 84 + 32
LISTENING = "0A"
STREAM_IN_HELLO = slice(16, 20)


@pytest.mark.parametrize(
    "order", [("in", "op0", "out"), ("out", "op0", "in"), ("in", "out", "op0")]
)
def test_nodes_start_in_any_order(swell, ports, order):
    query = spread(pipeline(generate(tuples=1000), columns("seq")))
    nodes = {}
    for name in order:
        nodes[name] = start_node(swell, query, name, ports)
        if name != order[-1]:
            call(ports[name]).close()
    assert [nodes[name].finish().status for name in ("out", "op0", "in")] == [0, 0, 0]
    assert nodes["out"].rows == [{"seq": seq} for seq in range(1000)]


@pytest.mark.parametrize("transport", ["tcp", "libfabric", "ucx"])
def test_every_transport_joins_in_the_same_way(swell, ports, transport):
    words = settings(f"runtime.transport={transport}")
    nodes = [start_node(swell, TWO, name, ports, *words) for name in ("out", "in")]
    assert [node.finish().status for node in nodes] == [0, 0]
    assert len((swell.folder / "out.jsonl").read_text().splitlines()) == 100_000


def test_a_column_error_on_one_node_is_told_by_all(swell, ports):
    query = spread(pipeline(generate(), where("valeu > 1")))
    for node in [start_node(swell, query, name, ports) for name in ports]:
        node.finish().assert_failed(2, "valeu")


def test_a_node_that_starts_just_after_a_failure_is_told_of_it(swell, ports):
    query = spread(pipeline(file("absent.csv"), where("true")))
    first, middle = (start_node(swell, query, name, ports) for name in ("in", "op0"))
    first.finish().assert_failed(2, "absent.csv")
    for node in (start_node(swell, query, "out", ports), middle):
        node.finish().assert_failed(2, "absent.csv")


def test_a_signal_to_any_node_drains_them_all(swell, ports):
    nodes = start_live(swell, ports)
    nodes[2].signal(signal.SIGTERM)
    assert [node.wait().status for node in nodes] == [0, 0, 0]


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_a_dead_or_silent_node_fails_the_others(swell, ports, number):
    first, middle, last = start_live(swell, ports, peer_timeout="3s")
    last.signal(number)
    first.wait().assert_failed(1, "node 'out'")
    middle.wait().assert_failed(1, "node 'out'")


def test_a_node_that_never_comes(swell, ports):
    node = start_node(swell, TWO, "in", ports, connect_timeout="100ms")
    node.finish().assert_failed(1, "node 'out'", "connect_timeout", "refused")


def test_a_node_that_is_still_waiting_can_be_stopped(swell, ports):
    node = start_node(swell, TWO, "out", ports)
    call(ports["out"]).close()
    node.signal(signal.SIGTERM)
    node.finish().assert_failed(128 + signal.SIGTERM, "waiting")


def test_another_secret_or_query_is_refused_and_the_right_node_may_still_join(swell, ports):
    listener = start_node(swell, TWO, "out", ports)
    wrong = start_node(swell, TWO, "in", ports, secret="guess")
    wrong.finish().assert_failed(2, "node 'out'", "different secrets")
    wrong = start_node(swell, TWO, "in", ports, *settings("runtime.batch=5"))
    wrong.finish().assert_failed(2, "different queries")
    assert start_node(swell, TWO, "in", ports).finish().status == 0
    assert listener.finish().status == 0


def test_a_run_listens_on_loopback_and_only_for_its_own_processes(swell, ports):
    run = swell.start(LIVE)
    run.write('{"a":1}\n')
    run.read_row()
    [(host, port, _)] = [each for each in tcp_sockets(run.children()[1]) if each[2] == LISTENING]
    assert host == "0100007F"
    ports["op0"] = int(port, 16)
    start_node(swell, LIVE, "in", ports).wait().assert_failed(2, "different secrets")
    with call(ports["op0"]), call(ports["op0"]) as chatty:
        chatty.sendall(b"GET / HTTP/1.1\r\n\r\n")
        assert run.finish(b'{"a":2}\n').rows == [{"a": 2}]
    assert run.status == 0


@contextlib.contextmanager
def damaging_relay(port, offset, replacement):
    """Passes connections on to `port`, and writes over a link's bytes at `offset`."""

    def copy(source, target, damage):
        with contextlib.suppress(OSError):
            seen = bytearray()
            while chunk := source.recv(65536):
                start = len(seen)
                seen += chunk
                if damage and seen[STREAM_IN_HELLO] != b"\xff" * 4:
                    at = DIALLER_HANDSHAKE_BYTES + offset
                    if len(seen) >= at + len(replacement):
                        seen[at : at + len(replacement)] = replacement
                target.sendall(seen[start:])
            target.shutdown(socket.SHUT_WR)

    def serve():
        for _ in range(2):
            near, far = server.accept()[0], call(port)
            for ends in ((near, far, True), (far, near, False)):
                threading.Thread(target=copy, args=ends, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, daemon=True).start()
        yield server.getsockname()[1]


@pytest.mark.parametrize(
    ("offset", "replacement", "words"),
    [
        (0, b"\x09", "version 9"),
        (1, b"\x05", "kind 5"),
        (12, struct.pack("<I", 1 << 30), "length"),
        (16, struct.pack("<Q", 7), "number 7"),
        (24, struct.pack("<I", 1 << 20), "rows in a batch"),
    ],
)
def test_a_malformed_frame(swell, ports, offset, replacement, words):
    tcp = settings("runtime.transport=tcp")
    receiver = start_node(swell, TWO, "out", ports, *tcp)
    with damaging_relay(ports["out"], offset, replacement) as relay:
        sender = start_node(swell, TWO, "in", ports | {"out": relay}, *tcp)
        for node in (receiver, sender):
            node.finish().assert_failed(1, "from node 'in'", "malformed frame", words)
    assert not (swell.folder / "out.jsonl").exists()


@pytest.mark.parametrize(
    ("cluster", "words"),
    [
        ({"nodes": {"in": {"address": "127.0.0.1:1"}}}, ["node 'out'", "not listed"]),
        ({"nodes": {"in": {"address": "127.0.0.1"}}}, ["nodes.in.address", "HOST:PORT"]),
        ({"nodes": {"in": {"address": "in.example:1"}}}, ["secret_file", "not loopback"]),
        ({"nodes": {"in": {"adress": "127.0.0.1:1"}}}, ["did you mean 'address'"]),
        ({"nodes": {"in": {"address": "-oProxyCommand=x:1"}}}, ["HOST:PORT"]),
        ({"nodes": {"in": {"address": "127.0.0.1:1", "ssh": "-oProxyCommand=x"}}}, ["USER@HOST"]),
        ({"nodes": {"in": {"address": "127.0.0.1:1", "metrics": 9400}}}, ["metrics", "HOST:PORT"]),
        ({"tls": {}}, ["tls.ca", "missing"]),
    ],
)
def test_a_wrong_cluster_file(swell, cluster, words):
    result = swell.check(TWO, "--cluster", swell.write("cluster.json", cluster))
    result.assert_failed(2, "cluster.json", *words)
