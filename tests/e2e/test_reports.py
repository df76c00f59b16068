"""What a run tells its user: the plan, the progress line, the summary and the stats."""

import os
import pty
import select
import signal

import pytest
from harness import PATIENCE_S, ROOT, file, generate, pipeline, settings, spread, where

MEASURED = spread(pipeline(generate(tuples=5000), where("seq < 1234"), sink={"type": "measure"}))


def test_check_prints_the_plan_and_writes_nothing(swell):
    swell.write("in.csv", "day,n\n2024-01-02,1\n")
    result = swell.check(spread(pipeline(file("in.csv"), where("n > 0"), sink=file("out.csv"))))
    assert result.status == 0, result.err
    for line in [
        "node op0",
        "receive, process, prepare, send, read",
        "in -> op0",
        "date       day",
    ]:
        assert line in result.out
    assert not list(swell.folder.glob("out.*"))


def test_check_finds_a_wrong_column_and_never_waits_for_stdin(swell):
    swell.check(pipeline(generate(), where("sq > 1"))).assert_failed(2, "sq", "seq")
    query = swell.write("query.json", pipeline({"type": "stdin"}, where("anything > 1")))
    assert "columns unknown" in swell.command("check", query).wait().out


def test_check_takes_the_example_cluster(swell):
    query, cluster = (
        str(ROOT / "examples" / name) for name in ("hot-readings.json", "cluster.json")
    )
    assert "127.0.0.1:7401" in swell.command("check", query, "--cluster", cluster).finish().out


def test_stats(swell):
    result = swell.run(
        MEASURED, *settings("runtime.stages=threads", "runtime.nodes.out.stages=inline")
    )
    assert result.out == ""
    assert "5,000 rows in, 1,234 out" in result.err
    stats = swell.stats
    assert (stats["status"], stats["tuples"]) == ("ok", 5000)
    assert stats["operators"] == {"op0": {"rows_in": 5000, "rows_out": 1234}}
    assert 0 < stats["p50_ms"] <= stats["p99_ms"] <= stats["seconds"] * 1010
    assert stats["tuples_per_cpu_s"] == 5000 / stats["cpu_s"]
    assert stats["tuples_per_s"] == 5000 / stats["seconds"]
    assert all(link["credit_messages"] > 0 for link in stats["links"])
    assert stats["cpu_s"] == pytest.approx(sum(node["cpu_s"] for node in stats["nodes"].values()))
    assert len({node["pid"] for node in stats["nodes"].values()}) == 3
    assert [(link["from"], link["to"]) for link in stats["links"]] == [
        ("in", "op0"),
        ("op0", "out"),
    ]
    threads = {
        name: [thread["name"] for thread in node["threads"] if thread["name"] != "manager"]
        for name, node in stats["nodes"].items()
    }
    assert threads["op0"] == ["receive", "process", "prepare", "send", "control"]
    assert threads["out"] == ["inline", "control"]
    assert [queue["mode"] for queue in stats["nodes"]["op0"]["queues"]] == ["blocking"] * 3


def test_a_query_that_names_no_node_is_one_process(swell):
    result = swell.run(pipeline(generate(tuples=1)), "--quiet")
    assert result.err == ""
    assert [node["pid"] for node in swell.stats["nodes"].values()] == [result.pid]


def test_without_coalescing_each_batch_is_a_frame(swell):
    swell.run(MEASURED, *settings("runtime.batch=10", "runtime.coalesce=false"))
    assert swell.stats["links"][0]["frames"] == 500 + 1  # With the end.
    swell.run(MEASURED, *settings("runtime.batch=10"))
    assert swell.stats["links"][0]["frames"] < 250


def test_progress_shows_on_a_terminal(swell):
    screen, terminal = pty.openpty()
    run = swell.start(MEASURED, *settings("sources.in.tuples=null"), stderr=terminal)
    shown = b""
    while b"1,234 out" not in shown:
        assert select.select([screen], [], [], PATIENCE_S)[0]
        shown += os.read(screen, 4096)
    assert b"\n" not in shown
    run.signal(signal.SIGTERM)
    assert run.finish().status == 0
    os.close(screen)
    os.close(terminal)
