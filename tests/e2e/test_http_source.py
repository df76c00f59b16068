"""The HTTP source, with Python's client and with raw sockets."""

import contextlib
import gzip
import http.client
import itertools
import json
import os
import random
import signal
import ssl
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import PATIENCE_S, SANITIZED, call, make_certificates, pipeline, settings, wait_for

LISTED = {"columns": {"n": "int64", "s": "string"}, "infer": False}
MIB = 1 << 20


class Endpoint:
    def __init__(self, swell, port):
        self.swell, self.port = swell, port

    def start(self, *words, sink=None, **keys):
        source = {"type": "http", "listen": f"127.0.0.1:{self.port}", **keys}
        self.process = self.swell.start(pipeline(source, sink=sink), *words)
        call(self.port).close()
        return self.process

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)

    def post(self, body, headers=(), method="POST", client=None):
        with contextlib.ExitStack() as stack:
            client = client or stack.enter_context(contextlib.closing(self.connect()))
            client.request(
                method, "/", body.encode() if isinstance(body, str) else body, dict(headers)
            )
            answer = client.getresponse()
            return answer.status, json.load(answer)

    def rows(self):
        self.process.signal(signal.SIGTERM)
        assert self.process.finish().status == 0, self.process.err
        return self.process.rows


@pytest.fixture
def endpoint(swell, free_port):
    return Endpoint(swell, free_port())


BODIES = [
    '{"n":1,"s":"é"}',
    '{\r\n  "s": "é",\r\n  "n": 1\r\n}\r\n',
    '[{"n":1,"s":"é"}]',
    "n,s\n1,é\n",
    '\ufeffs;n\r\n"é";1',
    "n\ts\n1\té\n".encode("utf-16"),
    gzip.compress('{"n":1,"s":"é"}\n'.encode()),
]


@pytest.mark.parametrize("keys", [{}, LISTED], ids=["inferred", "listed"])
@pytest.mark.parametrize("first", [0, 3])
def test_each_body_has_its_own_format(endpoint, keys, first):
    endpoint.start(**keys)
    client = endpoint.connect()
    for body in BODIES[first:] + BODIES[:first]:
        assert endpoint.post(body, client=client) == (200, {"rows": 1})
    assert endpoint.post(iter([b'{"n":1,"s', '":"é"}'.encode()])) == (200, {"rows": 1})
    assert endpoint.post("") == endpoint.post("[]") == (200, {"rows": 0})
    assert endpoint.rows() == [{"n": 1, "s": "é"}] * (len(BODIES) + 1)


@pytest.mark.parametrize("keys", [{}, LISTED], ids=["inferred", "listed"])
def test_a_body_with_a_bad_row_is_refused_whole(endpoint, keys):
    endpoint.start(**keys)
    for _ in range(2):
        for body, status, words in [
            ('{"n":1}\n' * 70_000 + "{", 400, "line 70001"),
            ("hello", 400, ""),
            (gzip.compress(b'{"n":1}')[:-4], 400, "cut short"),
            (b"PK\3\4", 400, "zip"),
            (b" " * (16 * MIB + 1), 413, "16 MiB"),
            (gzip.compress(b" " * (16 * MIB + 1)), 413, "unpacked"),
        ]:
            found, answer = endpoint.post(body)
            assert found == status and words in answer["error"], answer
        assert endpoint.post('{"n":2,"s":"a"}')[0] == 200
    assert endpoint.rows() == [{"n": 2, "s": "a"}] * 2
    assert endpoint.process.err.count("is refused") == 1


def test_bad_rows_may_be_skipped(endpoint, swell):
    endpoint.start(on_error="skip", **LISTED)
    status, answer = endpoint.post('{"n":1}\n{"n":"x"}\n{"n":3}')
    assert (status, answer["rows"], answer["skipped"]) == (200, 2, 1)
    assert answer["error"].startswith("line 2: column 'n'")
    assert endpoint.post("{")[0] == 400
    assert [row["n"] for row in endpoint.rows()] == [1, 3]
    assert swell.stats["sources"]["in"]["bad"] == 2


def test_a_row_with_no_time_does_not_end_the_run(endpoint):
    endpoint.start(time={"column": "n", "unit": "s", "delay": "0s"}, **LISTED)
    assert endpoint.post('{"s":"a"}') == (
        400,
        {"rows": 0, "skipped": 1, "error": "line 1: its time 'n' is null"},
    )
    assert endpoint.post('{"n":1}\n{}')[1]["rows"] == 1
    assert len(endpoint.rows()) == 1


def test_who_may_post(endpoint, swell):
    source = {"type": "http", "listen": "0.0.0.0:1"}
    swell.check(pipeline(source)).assert_failed(2, "token", "required")
    endpoint.start(**LISTED)
    assert endpoint.post("{}", {"Origin": "http://127.0.0.1:1"})[0] == 403
    assert endpoint.post(None, method="GET")[0] == 405
    assert endpoint.post("{}", {"Content-Encoding": "br"})[0] == 415
    assert endpoint.rows() == []
    endpoint.start(token="open-sesame", **LISTED)
    for proof, status in [("", 401), ("Bearer open-sesamf", 401), ("bearer open-sesame", 200)]:
        assert endpoint.post("{}", {"Authorization": proof})[0] == status
    assert len(endpoint.rows()) == 1


def test_tls(endpoint, swell):
    files = make_certificates(swell.folder)
    wrong = {"type": "http", "listen": "127.0.0.1:1", "tls": files | {"key": "ca.key"}}
    swell.check(pipeline(wrong)).assert_failed(2, "tls.key")
    endpoint.start(tls=files, **LISTED)
    context = ssl.create_default_context(cafile=swell.folder / files["ca"])

    def post():
        client = http.client.HTTPSConnection("127.0.0.1", endpoint.port, context=context)
        return endpoint.post('{"n":1}\n' * 10_000, client=client)

    with pytest.raises(OSError):
        post()
    context.load_cert_chain(swell.folder / files["certificate"], swell.folder / files["key"])
    assert post() == (200, {"rows": 10_000})
    assert len(endpoint.rows()) == 10_000


def test_expect_and_pipelining(endpoint):
    endpoint.start(**LISTED)
    head = b"POST / HTTP/1.1\r\nContent-Length: 7\r\n"
    with call(endpoint.port) as client:
        client.sendall(head + b"Expect: 100-continue\r\n\r\n")
        assert client.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        client.sendall(b'{"n":1}' + head + b'\r\n{"n":2}junk\r\n\r\n')
        lines = client.makefile().read().splitlines()
    assert [line[9:12] for line in lines if line.startswith("HTTP/")] == ["200", "200", "400"]
    assert [row["n"] for row in endpoint.rows()] == [1, 2]


def test_a_query_that_is_held_back_answers_429_and_takes_none_of_those_rows(endpoint):
    endpoint.start(**LISTED)
    body = (json.dumps({"s": "x" * 1000}) + "\n") * 1000
    statuses = []

    def post_until_one_is_refused():
        while 429 not in statuses:
            statuses.append(endpoint.post(body)[0])

    # One of the two clients has a request taken, and then waits for the sink.
    with ThreadPoolExecutor(2) as pool:
        clients = [pool.submit(post_until_one_is_refused) for _ in range(2)]
        wait_for(lambda: 429 in statuses)
        rows = endpoint.rows()
    assert [each.result() for each in clients] == [None, None]
    assert len(rows) == 1000 * statuses.count(200) > 0


def peak_mib(process):
    return int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) >> 10


@pytest.mark.parametrize("kind", ["silent", "slow", "endless"])
def test_greedy_clients_cost_bounded_memory_and_starve_nobody(endpoint, kind):
    process = endpoint.start(**LISTED)
    count, head, piece, pieces = {
        "silent": (1100, b"POST / HT", b"", 0),
        "slow": (40, b"POST / HTTP/1.1\r\nContent-Length: 16000000\r\n\r\n", b" " * MIB, 15),
        "endless": (
            3,
            b"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n",
            b"100000\r\n" + b" " * MIB + b"\r\n",
            200,
        ),
    }[kind]
    with contextlib.ExitStack() as stack:
        for _ in range(count):
            client = stack.enter_context(call(endpoint.port))
            with contextlib.suppress(OSError):
                for each in [head] + [piece] * pieces:
                    client.sendall(each)
        good = '{"n":1}' + " " * (10 * MIB)
        wait_for(lambda: endpoint.post(good)[0] == 200)
        assert SANITIZED or peak_mib(process) < 300
    assert len(endpoint.rows()) == 1


def test_every_row_that_was_acknowledged_outlives_a_kill(endpoint, swell):
    dice, ids, acknowledged, over = random.Random(1), itertools.count(), [], threading.Event()

    def client():
        while not over.is_set():
            n = next(ids)
            try:
                if endpoint.post(json.dumps({"n": n}))[0] == 200:
                    acknowledged.append(n)
            except (OSError, http.client.HTTPException):
                time.sleep(0.01)

    words = ("--state", "state", *settings("runtime.checkpoint.every=30ms"))
    sink = {"type": "file", "path": "out.jsonl", "node": "b"}
    with ThreadPoolExecutor(4) as pool:
        try:
            clients = [pool.submit(client) for _ in range(4)]
            for _ in range(3 if SANITIZED else 10):
                process = endpoint.start(
                    *words, *settings("runtime.checkpoint.restarts=0"), sink=sink, node="a"
                )
                before = len(acknowledged)
                wait_for(lambda before=before: len(acknowledged) > before + 8)
                time.sleep(dice.random() * 0.05)
                os.killpg(process.pid, signal.SIGKILL)
                process.finish()
        finally:
            over.set()
    assert [each.result() for each in clients] == [None] * 4
    endpoint.start(*words, sink=sink, node="a")
    endpoint.rows()
    written = [
        json.loads(line)["n"] for line in (swell.folder / "out.jsonl").read_text().splitlines()
    ]
    assert len(written) == len(set(written))
    assert set(acknowledged) <= set(written)


def test_an_answer_waits_for_its_checkpoint_and_a_stop_takes_one(endpoint):
    process = endpoint.start("--state", "state", *settings("runtime.checkpoint.every=1h"), **LISTED)
    with ThreadPoolExecutor(1) as pool:
        answer = pool.submit(endpoint.post, '{"n":1}')
        assert process.read_row()["n"] == 1
        with pytest.raises(TimeoutError):
            answer.result(0.3)
        endpoint.rows()
        assert answer.result() == (200, {"rows": 1})
