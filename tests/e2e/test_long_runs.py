"""What befalls a query that is left running."""

import contextlib
import fcntl
import json
import os
import pty
import re
import resource
import signal
import termios
import threading
import time

import pytest
from harness import (
    SANITIZED,
    call,
    file,
    generate,
    pipeline,
    preloading,
    spread,
    wait_for,
    wait_until_still,
    where,
)

NUMBERS = {"type": "stdin", "columns": {"n": "int64"}, "infer": False}


def await_text(path, text):
    wait_for(lambda: path.exists() and path.read_text() == text)


@pytest.mark.parametrize("fate", ["renamed", "replaced", "deleted", "truncated"])
def test_a_live_file_follows_its_path(swell, fate):
    path = swell.folder / "out.csv"
    run = swell.start(pipeline(NUMBERS, sink=file("out.csv")))
    run.write('{"n":1}\n')
    await_text(path, "n\n1\n")
    if fate in ("renamed", "replaced"):
        path.rename(swell.folder / "old.csv")
    if fate == "deleted":
        path.unlink()
    if fate in ("replaced", "truncated"):
        path.write_text("")
    assert run.finish(b'{"n":2}\n').status == 0
    assert path.read_text() == "n\n2\n"


def test_it_stays_with_its_file_if_the_folder_is_moved(swell):
    (swell.folder / "here").mkdir()
    run = swell.start(pipeline(NUMBERS, sink=file("here/out.csv")))
    await_text(swell.folder / "here/out.csv", "n\n")
    (swell.folder / "here").rename(swell.folder / "there")
    assert run.finish(b'{"n":1}\n').status == 0
    assert (swell.folder / "there/out.csv").read_text() == "n\n1\n"


def test_it_does_so_with_no_rows_to_write_and_is_then_idle(swell):
    path = swell.folder / "out.csv"
    run = swell.start(pipeline(NUMBERS, sink=file("out.csv")))
    for _ in range(2):
        await_text(path, "n\n")
        path.unlink()
    await_text(path, "n\n")
    wait_until_still([run.pid])


@pytest.mark.parametrize("layout", [lambda query: query, spread], ids=["one", "many"])
def test_sighup_does_not_end_a_query(swell, layout):
    run = swell.start(layout(pipeline(NUMBERS, where("true"))))
    for number in range(3):
        run.write(f'{{"n":{number}}}\n')
        assert run.read_row() == {"n": number}
        os.killpg(run.pid, signal.SIGHUP)
    assert (run.finish(b'{"n":3}\n').status, run.rows) == (0, [{"n": 3}])


@pytest.mark.parametrize("layout", [lambda query: query, spread], ids=["one", "many"])
def test_a_query_whose_terminal_has_gone_drains(swell, layout):
    query = pipeline(NUMBERS, {"type": "aggregate", "select": ["count(*) AS rows"]})
    query["sinks"]["each"] = {"type": "stdout", "input": "in"}
    outer, inner = pty.openpty()

    def take_terminal():
        fcntl.ioctl(inner, termios.TIOCSCTTY, 0)
        signal.signal(signal.SIGHUP, signal.SIG_DFL)  # The tests may be running under nohup.

    run = swell.start(layout(query), pass_fds=[inner], preexec_fn=take_terminal)
    os.close(inner)
    run.write('{"n":7}\n')
    assert run.read_row() == {"n": 7}
    os.close(outer)
    assert (run.wait().status, run.rows) == (0, [{"rows": 1}])


def fill(client):
    """Writes whole rows until nothing more is taken, and counts them."""
    row = b'{"n":1234567}\n'
    client.settimeout(1)
    sent = 0
    with contextlib.suppress(TimeoutError):
        while True:
            sent += client.send((row * 1000)[sent % len(row) :])
    return (sent + 1) // len(row)  # A last row needs no line end.


def listen(swell, port):
    return swell.start(pipeline(NUMBERS | {"type": "socket", "listen": f"127.0.0.1:{port}"}))


def test_a_stop_reads_a_closed_client_to_its_end(swell, free_port):
    port = free_port()
    run = listen(swell, port)
    with call(port) as client:
        rows = fill(client)
    run.signal(signal.SIGTERM)
    run.await_log("stopping")
    assert (run.finish().status, run.out.count("\n")) == (0, rows)
    assert "left unread" not in run.err


def test_a_stop_says_what_it_leaves_of_an_open_client(swell, free_port):
    port = free_port()
    run = listen(swell, port)
    client = call(port)

    def flood():
        with client, contextlib.suppress(OSError):
            while True:
                client.sendall(b'{"n":1234567}\n' * 1000)

    threading.Thread(target=flood, daemon=True).start()
    run.has_output(within_s=60)
    wait_until_still([run.pid])
    run.signal(signal.SIGTERM)
    read = re.search(
        r"client 1 .* what follows its first (\d+) bytes is left unread", run.finish().err
    )
    assert run.out.count("\n") == int(read[1]) // 14


def timed(**time):
    source = NUMBERS | {"time": {"column": "n", "unit": "us", "delay": "1s"} | time}
    return pipeline(source)


def at(seconds_ahead):
    return json.dumps({"n": int((time.time() + seconds_ahead) * 1e6)}) + "\n"


def test_a_clock_that_is_fast_is_named(swell):
    rows = at(0) + at(1799) + at(0)
    done = swell.run(timed(), stdin=rows.encode())
    assert re.search(r"line 2 has the time .* (30|29|28)m past the clock; set time.ahead", done.err)
    assert "time.delay of 30m" in done.err
    cured = swell.run(timed(ahead="1m"), "--set=sources.in.on_error=skip", stdin=rows.encode())
    assert len(cured.rows) == 2


def test_a_step_of_the_clock_is_followed(swell):
    run = swell.start(timed(), env=preloading("faulty_system"))
    run.write(at(0))
    run.read_row()
    swell.write("stepped", "")
    assert (run.finish(at(7200).encode()).status, len(run.rows)) == (0, 1)


def test_a_clock_that_is_put_back_makes_no_arrival_late(swell):
    swell.write("stepped", "")
    query = pipeline(NUMBERS | {"time": {"arrival": True}})
    run = swell.start(query, env=preloading("faulty_system"))
    run.write('{"n":1}\n')
    run.read_row()
    (swell.folder / "stepped").unlink()
    assert run.finish(b'{"n":2}\n').rows == [{"n": 2}]


def test_a_followed_file_that_goes_stale_is_retired(swell):
    swell.write("log.csv", "n\n1\n")
    run = swell.start(pipeline(file("log.csv", follow=True)), env=preloading("faulty_system"))
    assert run.read_row() == {"n": 1}
    (swell.folder / "log.csv").unlink()
    run.await_log("has gone from its server")
    swell.write("log.csv", "n\n2\n")
    assert run.read_row() == {"n": 2}


def limited(which, most):
    return {"preexec_fn": lambda: resource.setrlimit(which, (most, most))}


@pytest.mark.skipif(SANITIZED, reason="a sanitizer needs more than any such limit")
@pytest.mark.parametrize("layout", [lambda query: query, spread], ids=["one", "many"])
def test_a_shortage_names_its_limit(swell, layout):
    operator = {"type": "aggregate", "group_by": "seq"}
    hungry = layout(pipeline(generate(tuples=10**9), operator, sink={"type": "measure"}))
    for mib in (60, 300):
        done = swell.run(hungry, **limited(resource.RLIMIT_AS, mib << 20))
        assert done.status == 1 and f"`ulimit -v` allows {mib} MiB" in done.err, done.err

    small = layout(pipeline(file(swell.write("in.csv", "a\n1\n")), sink=file("out.csv")))
    for files in range(5, 45):
        done = swell.run(small, **limited(resource.RLIMIT_NOFILE, files))
        assert done.status == 0 or ("ulimit -n" in done.err and ".hpp" not in done.err), files
