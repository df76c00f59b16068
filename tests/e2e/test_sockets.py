"""The socket source and sink."""

import json
import signal
import socket
import struct

import pytest
from harness import PATIENCE_S, call, file, generate, pipeline, wait_for


@pytest.fixture
def listen(swell, free_port):
    def start(**keys):
        port = free_port()
        query = pipeline({"type": "socket", "listen": f"127.0.0.1:{port}", **keys})
        if keys.get("on_error") != "fail":
            query["sinks"]["errors"] = file("errors.jsonl", input="in.errors")
        return swell.start(query), port

    return start


def errors(swell):
    path = swell.folder / "errors.jsonl"
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def send(port, data):
    with call(port) as client:
        client.sendall(data)


def stopped(run):
    run.signal(signal.SIGTERM)
    assert run.finish().status == 0, run.err
    return run


def test_the_rows_of_many_clients_never_mix(swell, listen):
    run, port = listen(columns={"client": "int64", "n": "int64"}, infer=False)
    clients = [call(port) for _ in range(50)]
    texts = [
        "".join(f'{{"client":{client},"n":{n}}}\r\n' for n in range(40)).encode()
        for client in range(50)
    ]
    for at in range(0, 1000, 7):
        for client, text in zip(clients, texts, strict=True):
            client.sendall(text[at : at + 7])
    rows = [run.read_row() for _ in range(50 * 40)]
    for client in range(50):
        assert [row["n"] for row in rows if row["client"] == client] == list(range(40))
    assert (stopped(run).rows, errors(swell)) == ([], [])


def test_a_later_client_may_repeat_the_header_in_any_order(listen):
    run, port = listen()
    for data, row in [
        (b"a,b\n1,x\n", {"a": 1, "b": "x"}),
        (b'\xef\xbb\xbfb,a\r\n"y\ny",2', {"a": 2, "b": "y\ny"}),
        (b"3,z\n", {"a": 3, "b": "z"}),
        (b"4,a\n", {"a": 4, "b": "a"}),
        (b"B,A\nw,5\n", {"a": 5, "b": "w"}),
        (b"junk\nb,a\nv,6\n", {"a": 6, "b": "v"}),
    ]:
        send(port, data)
        assert run.read_row() == row


@pytest.mark.parametrize("good", [b'{"a":1,"b":2}\n', b"a,b\n1,2\n"])
def test_a_health_check_does_not_set_the_format(swell, listen, good):
    run, port = listen()
    with call(port) as probe:
        probe.sendall(b"PING\r\n")
        probe.shutdown(socket.SHUT_WR)
        probe.recv(1)
    send(port, good)
    assert run.read_row() == {"a": 1, "b": 2}
    stopped(run)
    assert [row["text"].strip() for row in errors(swell)] == ["PING"]


def test_a_row_does_not_take_the_place_of_a_refused_header(swell, listen):
    run, port = listen()
    send(port, b"\xe4,name,city\nr0,ann,oslo\nr1,bob,rome\n")
    run.await_log("is not UTF-8")
    send(port, b"a,b\n1,2\n")
    assert run.read_row() == {"a": 1, "b": 2}
    assert (stopped(run).rows, len(errors(swell))) == ([], 3)


@pytest.mark.parametrize("last", ["4,z\n", '4,"z"\r\n'])
def test_a_stray_quote_costs_only_its_line(swell, last):
    query = pipeline(
        file(swell.write("in.csv", f'a,b\n1,x\n2,"oops\n3,y\n{last}5\n'), on_error="skip")
    )
    query["sinks"]["errors"] = file("errors.jsonl", input="in.errors")
    assert [row["a"] for row in swell.run(query).rows] == [1, 3, 4]
    assert [(row["line"], row["text"]) for row in errors(swell)] == [(3, '2,"oops'), (6, "5")]


def test_bad_rows_are_counted_and_sent_aside(swell, listen):
    run, port = listen(format="jsonl")
    send(port, b'\xff junk\n{"a":1}\n')
    assert run.read_row() == {"a": 1}
    send(port, b'\n{"a":"two"}\n' + b"x" * (17 << 20) + b'\n{"a":3}\n')
    assert run.read_row() == {"a": 3}
    with call(port) as broken:
        broken.sendall(b'{"a":4}\n{"a":5')
        assert run.read_row() == {"a": 4}
        broken.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    wait_for(lambda: len(errors(swell)) == 4)
    with call(port) as unfinished:
        unfinished.sendall(b'{"a":6}\n{"a":7')
        assert stopped(run).rows == [{"a": 6}]
    found = errors(swell)
    assert [(row["line"], row["text"][:11]) for row in found] == [
        (1, "\ufffd junk"),
        (2, '{"a":"two"}'),
        (3, "x" * 11),
        (2, '{"a":5'),
        (2, '{"a":7'),
    ]
    for row, words in zip(found, ["UTF-8", "float64", "16 MiB", "broke", "stopped"], strict=True):
        assert words in row["error"]
    assert swell.stats["sources"]["in"]["bad"] == 5
    # Only the first is warned of. A slow machine also warns that it is waiting for the sink.
    assert [words in run.err for words in ("UTF-8", "float64", "16 MiB")] == [True, False, False]


def test_a_bad_row_may_fail_the_run(listen):
    run, port = listen(on_error="fail")
    send(port, b'{"a":1}\noops\n')
    run.finish().assert_failed(1, "client 1", "line 2")
    assert run.rows == [{"a": 1}]


def test_a_source_that_nobody_called_stops(listen):
    run, port = listen()
    call(port).close()
    assert stopped(run).rows == []


def test_a_file_may_skip_its_bad_rows_too(swell):
    query = pipeline(file(swell.write("in.csv", "a,b\n1\n2,x\n3,y,z\n4,w\n"), on_error="skip"))
    query["sinks"]["errors"] = file("errors.jsonl", input="in.errors")
    assert swell.run(query).rows == [{"a": 2, "b": "x"}, {"a": 4, "b": "w"}]
    assert [(row["line"], row["text"]) for row in errors(swell)] == [(2, "1"), (4, "3,y,z")]
    swell.run(query, "--set=sources.in.on_error=fail").assert_failed(2, "in.errors", "skip")


def to_server(swell, port, serve):
    query = pipeline(
        generate(tuples=100_000),
        sink={"type": "socket", "connect": f"127.0.0.1:{port}", "format": "csv"},
    )
    run = swell.start(query)
    with socket.create_server(("127.0.0.1", port)) as server:
        server.settimeout(PATIENCE_S)
        with server.accept()[0] as connection:
            serve(connection)
    return run.finish()


def test_the_sink_writes_to_a_server_that_talks_back(swell, free_port):
    received = bytearray()

    def echo(connection):
        while chunk := connection.recv(65536):
            received.extend(chunk)
            connection.sendall(chunk)

    assert to_server(swell, free_port(), echo).status == 0
    lines = received.decode().splitlines()
    assert (lines[0], len(lines), lines[-1][:6]) == ("seq,created,value,payload", 100_001, "99999,")


def test_a_server_that_leaves_or_never_comes_fails_the_run(swell, free_port):
    port = free_port()
    to_server(swell, port, lambda connection: connection.recv(100)).assert_failed(
        1, f"127.0.0.1:{port}"
    )
    swell.run(
        pipeline(generate(), sink={"type": "socket", "connect": f"127.0.0.1:{port}"})
    ).assert_failed(1, "refused")
