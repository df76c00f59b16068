"""Open inputs, slow readers and signals."""

import os
import signal
from pathlib import Path

import pytest
from harness import (
    SANITIZED,
    columns,
    file,
    generate,
    is_alive,
    pipeline,
    settings,
    spread,
    wait_for,
    wait_until_still,
    where,
)

STDIN = pipeline({"type": "stdin"}, where("a > 0"))
placements = pytest.mark.parametrize("place", [dict, spread], ids=["one process", "spread"])


@placements
@pytest.mark.parametrize("wait", ["auto", "poll", "interrupt", "wave"])
def test_rows_come_out_while_stdin_stays_open_and_sigterm_loses_none(swell, place, wait):
    run = swell.start(place(STDIN), *settings(f"runtime.wait={wait}"))
    run.write('{"a":1}\n{"a":2}\n{"a":3}\n')
    assert [run.read_row()["a"] for _ in range(3)] == [1, 2, 3]
    run.write('{"a":4}\n{"a":5}\n')
    run.signal(signal.SIGTERM)
    run.wait()
    assert (run.status, run.rows) == (0, [{"a": 4}, {"a": 5}])
    assert swell.stats["status"] == "ok"


@placements
def test_ctrl_c_reaches_every_process_and_still_drains(swell, place):
    run = swell.start(place(pipeline(generate(rate=20_000), columns("seq"))))
    run.read_row()
    os.killpg(run.pid, signal.SIGINT)
    run.finish()
    assert run.status == 0, run.err
    assert [row["seq"] for row in run.rows] == [*range(1, swell.stats["tuples"])]


def test_a_silent_stdin_holds_back_no_other_stream_and_stops_cleanly(swell):
    query = pipeline(generate(tuples=1), columns("seq"))
    query["sources"]["typed"] = {"type": "stdin"}
    query["operators"]["some"] = {"input": "typed", **where("a > 0")}
    query["sinks"]["echo"] = {"type": "stdout", "input": "some"}
    run = swell.start(spread(query))
    assert run.read_row() == {"seq": 0}
    run.signal(signal.SIGTERM)
    assert (run.wait().status, run.rows) == (0, [])


@placements
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_bounded_query_leaves_only_a_partial_file(swell, place, number):
    source = generate(rate=1000, duration="1h")
    run = swell.start(place(pipeline(source, sink=file("out.jsonl"))))
    partial = swell.folder / "out.jsonl.partial"
    wait_for(lambda: partial.exists() and partial.stat().st_size)
    run.signal(number)
    assert run.finish().status == 128 + number
    assert swell.stats["status"] == "interrupted"
    assert len(partial.read_text().splitlines()) == swell.stats["tuples"]
    assert not (swell.folder / "out.jsonl").exists()


@placements
def test_a_second_signal_aborts_a_run_that_cannot_drain(swell, place):
    run = swell.start(place(pipeline(generate())))
    run.read_row()
    processes = [run.pid, *run.children()]
    wait_until_still(processes)
    run.signal(signal.SIGINT)
    run.signal(signal.SIGTERM)
    run.popen.wait()
    assert run.popen.returncode == 128 + signal.SIGTERM
    assert swell.stats["status"] == "interrupted"
    assert not any(map(is_alive, processes))


@pytest.mark.parametrize("source", ["generate", "file"])
def test_a_stopped_reader_bounds_memory_and_misses_nothing(swell, source):
    rows, width = (20_000 if SANITIZED else 150_000), 1000
    swell.write("in.csv", "seq,text\n" + "".join(f"{n},{'x' * width}\n" for n in range(rows)))
    sources = {"generate": generate(tuples=rows, tuple_bytes=width), "file": file("in.csv")}
    run = swell.start(spread(pipeline(sources[source], where("seq >= 0"), where("seq % 9 > 0"))))
    first = run.read_row()
    wait_until_still(run.children())
    assert [row["seq"] for row in [first, *run.finish().rows]] == [n for n in range(rows) if n % 9]
    if not SANITIZED:
        assert swell.stats["links"][0]["credit_stall_s"] > 0
        assert max(node["rss_mb"] for node in swell.stats["nodes"].values()) < 64


@placements
@pytest.mark.parametrize("sink", [{"type": "stdout"}, file("/dev/stdout")])
def test_a_closed_standard_output_ends_the_run_quietly(swell, place, sink):
    run = swell.start(place(pipeline(generate(), sink=sink)))
    run.read_row()
    run.popen.stdout.close()
    assert (run.wait().status, run.err) == (0, "")


def test_a_closed_standard_output_does_not_hide_an_unfinished_file(swell):
    query = pipeline(generate(tuples=10**12))
    query["sinks"]["copy"] = {"input": "in", **file("out.jsonl")}
    run = swell.start(query)
    run.read_row()
    run.popen.stdout.close()
    run.wait().assert_failed(128 + signal.SIGPIPE, "unfinished")
    assert not (swell.folder / "out.jsonl").exists()


def test_no_node_outlives_a_killed_command(swell):
    run = swell.start(spread(STDIN))
    run.write('{"a":1}\n')
    run.read_row()
    nodes = run.children()
    assert len(nodes) == 3
    run.signal(signal.SIGKILL)
    wait_for(lambda: not any(map(is_alive, nodes)))


@pytest.mark.parametrize(("stages", "threads"), [("threads", 12), ("inline", 3)])
def test_a_quiet_stream_wakes_no_stage(swell, stages, threads):
    run = swell.start(spread(STDIN), f"--set=runtime.stages={stages}")
    run.write('{"a":1}\n')
    run.read_row()
    wait_until_still(run.children())

    def switches():
        return {
            task: (task / "status").read_text().split("voluntary_ctxt_switches:")[1].split()[0]
            for node in run.children()
            for task in Path(f"/proc/{node}/task").iterdir()
            if (task / "comm").read_text().strip()
            in ("receive", "process", "prepare", "send", "inline")
        }

    before = switches()
    wait_until_still(run.children())
    assert len(before) == threads
    assert switches() == before
