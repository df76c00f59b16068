"""TLS between nodes, and what strangers can and cannot do."""

import contextlib
import os
import socket

import pytest
from harness import PATIENCE_S, call, file, generate, make_certificates, pipeline, settings, spread
from nodes import Relay, start_live, start_node

TWO = spread(pipeline(generate(tuples=20_000), sink=file("out.jsonl")))
PAYLOAD = b"Z" * 32


@pytest.mark.parametrize("encrypted", [False, True])
def test_what_an_eavesdropper_sees(swell, ports, encrypted):
    keys = {"tls": make_certificates(swell.folder)} if encrypted else {}
    words = [*settings("runtime.transport=tcp"), "--log-level=debug"]
    relay = Relay(ports["out"])
    nodes = [
        start_node(swell, TWO, name, addresses, *words, f"--stats={name}.stats", **keys)
        for name, addresses in (("out", ports), ("in", ports | {"out": relay.port}))
    ]
    assert [node.finish().status for node in nodes] == [0, 0]
    assert len((swell.folder / "out.jsonl").read_text().splitlines()) == 20_000
    assert (PAYLOAD in relay.seen) != encrypted
    told = [node.err for node in nodes] + [
        path.read_text() for path in swell.folder.glob("*.stats")
    ]
    assert b"s3cret" not in relay.seen + "".join(told).encode()


@pytest.mark.parametrize("transport", ["auto", "libfabric", "ucx"])
def test_every_transport_opens_under_tls(swell, ports, transport):
    nodes = start_live(
        swell,
        ports,
        *settings(f"runtime.transport={transport}"),
        tls=make_certificates(swell.folder),
    )
    assert [node.finish().status for node in nodes] == [0, 0, 0]


def test_peers_are_verified_and_the_right_one_may_still_join(swell, ports):
    ours, theirs = make_certificates(swell.folder), make_certificates(swell.folder, "other-")
    both = swell.write(
        "both.pem", "".join((swell.folder / tls["ca"]).read_text() for tls in (ours, theirs))
    )
    listener = start_node(swell, TWO, "out", ports, tls=ours)
    for keys, words in [
        ({"tls": theirs}, "certificate is not trusted"),
        ({"tls": theirs | {"ca": both}}, "unknown ca"),
        ({}, "only one of the two cluster files has `tls`"),
        ({"tls": ours, "secret": "guess"}, "different secrets"),
    ]:
        start_node(swell, TWO, "in", ports, **keys).finish().assert_failed(2, "node 'out'", words)
    assert start_node(swell, TWO, "in", ports, tls=ours).finish().status == 0
    assert listener.finish().status == 0


@pytest.mark.parametrize(
    ("key", "path", "words"),
    [
        ("key", "other-node.key", "not the key of `certificate`"),
        ("ca", "other-ca.pem", "`ca` does not accept `certificate`"),
        ("certificate", "node.key", "no certificate"),
        ("key", "absent.key", "absent.key"),
    ],
)
def test_tls_files_that_cannot_work(swell, ports, key, path, words):
    make_certificates(swell.folder, "other-")
    tls = make_certificates(swell.folder) | {key: path}
    start_node(swell, TWO, "in", ports, tls=tls).finish().assert_failed(2, "tls", words)


def test_another_version_is_told_so(swell, ports):
    with socket.create_server(("127.0.0.1", ports["out"])) as server:
        server.settimeout(PATIENCE_S)
        node = start_node(swell, TWO, "in", ports)
        with server.accept()[0] as caller:
            caller.sendall(b"swell\r\n\x01" + bytes(16))
            node.finish().assert_failed(2, "protocol version 1")


def test_the_stats_never_take_the_place_of_the_secret(swell, ports):
    start_node(swell, TWO, "in", ports, "--stats=in.secret").finish().assert_failed(2, "write over")
    assert (swell.folder / "in.secret").read_text() == "s3cret"


@pytest.mark.parametrize("encrypted", [False, True])
def test_strangers_do_not_disturb_a_run(swell, ports, encrypted):
    keys = {"tls": make_certificates(swell.folder)} if encrypted else {}
    first, middle, last = start_live(swell, ports, **keys)
    with contextlib.ExitStack() as silent:
        for number in range(700):
            stranger = silent.enter_context(call(ports["op0"]))
            if number % 7 == 0:
                stranger.sendall(b"swell\r\n\x03"[: number % 9] + os.urandom(number))
                first.write(f'{{"a":{number}}}\n')
                assert last.read_row() == {"a": number}
        assert [node.finish().status for node in (first, middle, last)] == [0, 0, 0]
