"""The HTTP sink, and the socket sink that calls again, against servers that fail."""

import contextlib
import json
import socket
import ssl
import struct
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from harness import PATIENCE_S, file, generate, make_certificates, pipeline, wait_for

STDIN = {"type": "stdin", "columns": {"n": "int64"}, "infer": False}


class Hook:
    """Gives the answers in `script`, and then 204. None hangs up with no answer."""

    def __init__(self, port):
        self.port, self.script, self.requests, self.taken = port, [], [], []
        self.url = f"http://127.0.0.1:{port}/secret-path"

    def start(self, context=None):
        hook = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"])).decode()
                hook.requests.append((time.monotonic(), self.headers, body))
                answer = hook.script.pop(0) if hook.script else (204, {}, "")
                if answer:
                    status, headers, words = answer
                    hook.taken += [body] * (status < 300)
                    self.send_response(status)
                    for name, value in (headers | {"Content-Length": len(words)}).items():
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(words.encode())

            def log_message(self, *_):
                pass

        self.server = HTTPServer(("127.0.0.1", self.port), Handler)
        if context:
            self.server.socket = context.wrap_socket(self.server.socket, server_side=True)
        threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()

    def stop(self):
        self.server.shutdown()
        self.server.server_close()

    def sink(self, **keys):
        return {"type": "http", "url": self.url, **keys}


@pytest.fixture
def hook(free_port):
    server = Hook(free_port())
    server.start()
    yield server
    server.stop()


@pytest.mark.parametrize(
    ("keys", "kind", "bodies"),
    [
        ({}, "application/x-ndjson", ['{"n":0}\n{"n":1}\n{"n":2}\n']),
        ({"rows_per_request": 1}, "application/json", ['{"n":0}\n', '{"n":1}\n', '{"n":2}\n']),
        (
            {"format": "csv", "rows_per_request": 2},
            "text/csv; charset=utf-8",
            ["n\n0\n1\n", "n\n2\n"],
        ),
        ({"format": "lines", "headers": {"content-type": "text/x"}}, "text/x", ["0\n1\n2\n"]),
    ],
)
def test_bodies(swell, hook, keys, kind, bodies):
    rows = file(swell.write("in.csv", "n\n0\n1\n2\n"))
    assert swell.run(pipeline(rows, sink=hook.sink(**keys))).status == 0
    assert hook.taken == bodies
    assert hook.requests[0][1].get_all("Content-Type") == [kind]


def test_it_delivers_in_order_through_failures_and_a_restart(swell, hook):
    hook.script = [(500, {}, "oops"), (429, {"Retry-After": "1"}, ""), None, (408, {}, "")]
    process = swell.start(pipeline(STDIN, sink=hook.sink(rows_per_request=1)))
    process.write('{"n":0}\n{"n":1}\n')
    wait_for(lambda: len(hook.taken) == 2)
    assert hook.requests[2][0] - hook.requests[1][0] >= 1
    process.await_log("is back")
    assert process.logged.count(b"trying again") == 1

    hook.stop()
    process.write('{"n":2}\n')
    process.await_log("onnect")
    hook.start()
    assert process.finish(b'{"n":3}\n').status == 0
    assert [json.loads(body)["n"] for body in hook.taken] == [0, 1, 2, 3]
    assert "secret-path" not in process.err


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (
            (403, {}, "no\x1b such\nkey as t0ken-of-ours\n"),
            "answered 403: no␛ such␊key as ${TOKEN}",
        ),
        ((302, {"Location": "/"}, ""), "answered 302"),
        ((503, {}, "busy"), "after the 300ms of retry_for: the server answered 503: busy"),
    ],
)
def test_a_refusal_fails_the_run_with_the_servers_words(swell, hook, answer, words, monkeypatch):
    monkeypatch.setenv("TOKEN", "t0ken-of-ours")
    hook.script = [answer] * 100
    sink = hook.sink(headers={"Authorization": "Bearer ${TOKEN}"}, retry_for="300ms")
    swell.run(pipeline(generate(tuples=1), sink=sink)).assert_failed(1, words)
    assert hook.requests[0][1]["Authorization"] == "Bearer t0ken-of-ours"


def test_a_wrong_address_is_said_before_any_row_comes(swell, free_port):
    sink = {"type": "http", "url": f"http://127.0.0.1:{free_port()}/"}
    swell.run(pipeline(generate(rate=0), sink=sink)).assert_failed(1, "cannot reach http://127")


def test_https(swell, hook, monkeypatch):
    files = make_certificates(swell.folder)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(swell.folder / files["certificate"], swell.folder / files["key"])
    hook.stop()
    hook.start(context)
    query = pipeline(generate(tuples=1), sink=hook.sink(url=hook.url.replace("http", "https")))
    swell.run(query).assert_failed(2, "certificate")
    monkeypatch.setenv("SSL_CERT_FILE", str(swell.folder / files["ca"]))
    assert (swell.run(query).status, len(hook.taken)) == (0, 1)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"url": "file:///tmp/x"}, "http:// or https://"),
        ({"headers": {"A": "b\r\nC: d"}}, "no line ends"),
        ({"headers": {"A: b": "c"}}, "a header's name"),
        ({"format": "lines"}, "one value"),
    ],
)
def test_refusals(swell, keys, words):
    sink = {"type": "http", "url": "http://127.0.0.1:1", **keys}
    swell.check(pipeline(generate(tuples=1), sink=sink)).assert_failed(2, words)


@pytest.mark.parametrize("is_reset", [True, False])
def test_a_socket_sink_calls_again(swell, free_port, is_reset):
    """After a reset, nothing says what the server had read. After a close, it had read all."""
    port = free_port()
    sink = {"type": "socket", "connect": f"127.0.0.1:{port}", "format": "csv", "retry_for": "2m"}

    @contextlib.contextmanager
    def serve():
        with socket.create_server(("127.0.0.1", port)) as server:
            server.settimeout(PATIENCE_S)
            with server.accept()[0] as connection:
                yield connection

    process = swell.start(pipeline(STDIN, sink=sink))
    with serve() as first, first.makefile() as lines:
        process.write('{"n":1}\n')
        assert [lines.readline(), lines.readline()] == ["n\n", "1\n"]
        if is_reset:
            first.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    process.write('{"n":2}\n')
    process.await_log("trying again")
    process.write('{"n":3}\n')
    process.popen.stdin.close()
    process.popen.stdin = None
    with serve() as second, second.makefile() as lines:
        received = lines.read().split()
    assert process.finish().status == 0
    assert received == ["n", "1", "2", "3"] or (not is_reset and received == ["n", "2", "3"])
