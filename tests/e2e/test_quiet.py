"""How many threads a node takes, and how seldom they wake."""

import os
import time
from pathlib import Path

import pytest
from harness import generate, pipeline, settings, spread, wait_for, where

MEASURED = pipeline(generate(tuples=1000), where("true"), sink={"type": "measure"})
ARRIVALS = {"type": "stdin", "columns": {"n": "int64"}, "time": {"arrival": True}}


def threads_on_one_core(swell, query, *keys):
    def one_core():
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

    assert swell.run(query, *settings(*keys), preexec_fn=one_core).status == 0
    return {tuple(t["name"] for t in node["threads"]) for node in swell.stats["nodes"].values()}


def test_a_node_that_is_short_of_cores_shares_a_thread(swell):
    assert threads_on_one_core(swell, spread(MEASURED)) == {("inline", "control")}
    keys = "runtime.wait=poll", "runtime.stages=auto"
    assert threads_on_one_core(swell, MEASURED, *keys) == {("inline", "control")}


@pytest.mark.parametrize("key", ["stages=threads", "wait=interrupt", "queues=blocking"])
def test_a_query_that_names_a_mode_gets_four_threads(swell, key):
    four = ("receive", "process", "prepare", "send", "control")
    assert threads_on_one_core(swell, MEASURED, f"runtime.{key}") == {four}


def falls_silent(run):
    """No thread wakes in longer than the longest step of time."""

    def switches():
        tasks = Path(f"/proc/{run.pid}/task").iterdir()
        lines = [
            line
            for task in tasks
            if (task / "comm").read_text().strip() in ("read", "receive", "process", "inline")
            for line in (task / "status").read_text().splitlines()
        ]
        return [line for line in lines if line.startswith("voluntary")]

    before = switches()
    time.sleep(1.3)
    return before and switches() == before


def count(**window):
    return {"type": "aggregate", "window": window, "select": ["count(*) AS n"]}


@pytest.mark.parametrize(
    "operators",
    [
        [where("true")],
        [count(type="tumbling", size="1s")],
        [count(type="session", gap="200ms"), count(type="tumbling", size="300ms")],
        [{"type": "over", "select": ["count(*) OVER (ROWS CURRENT ROW) AS n"]}],
    ],
)
def test_times_of_arrival_stand_still_once_nothing_waits_for_them(swell, operators):
    run = swell.start(pipeline(ARRIVALS, *operators))
    for _ in range(2):
        run.write('{"n":1}\n')
        assert run.read_row()["n"] == 1
        wait_for(lambda: falls_silent(run))
    assert run.finish().status == 0


@pytest.mark.parametrize(
    "query",
    [
        "SELECT count(*) AS n FROM s GROUP BY date_trunc('second', t)",
        "SELECT count(*) AS n FROM s GROUP BY time_bucket(INTERVAL 2 SECOND, t + INTERVAL '0.7s')",
        "SELECT count(*) AS n FROM TUMBLE(later, t, INTERVAL 2 SECOND) GROUP BY window_end",
        "SELECT n FROM s ORDER BY time_bucket(INTERVAL 2 SECOND, t)",
        "SELECT sum(n) OVER (PARTITION BY window_end) AS n FROM TUMBLE(s, t, INTERVAL 2 SECOND)",
        """SELECT sum(n) AS n FROM (SELECT window_end, count(*) AS n
           FROM TUMBLE(s, t, INTERVAL '1s') GROUP BY ALL)
           GROUP BY time_bucket(INTERVAL 2 SECOND, window_end)""",
    ],
)
def test_times_of_arrival_go_on_for_a_time_that_is_made_from_them(swell, query):
    tables = """CREATE TABLE s (n BIGINT, t AS arrival_time(), WATERMARK FOR t AS t)
      WITH (type = 'stdin');"""
    if "later" in query:
        tables += "CREATE VIEW later AS SELECT n, t + INTERVAL '1.5s' AS t FROM s;"
    run = swell.start_sql(tables + query)
    run.write('{"n":1}\n')
    assert run.read_row() == {"n": 1}
    wait_for(lambda: falls_silent(run))
    assert run.finish().status == 0


def test_a_long_window_of_arrivals_is_not_polled(swell):
    query = pipeline(ARRIVALS, count(type="tumbling", size="1d"))
    query["sinks"]["seen"] = {"type": "stdout", "input": "in"}
    run = swell.start(query)
    run.write('{"n":1}\n')
    run.read_row()
    wait_for(lambda: falls_silent(run))
    assert len(run.finish().rows) == 1


def test_a_key_expires_during_a_silence_of_arrivals(swell):
    dedup = {"type": "dedup", "within": "200ms"}
    run = swell.start(pipeline(ARRIVALS, dedup))
    for _ in range(2):
        run.write('{"n":1}\n')
        assert run.read_row() == {"n": 1}
        wait_for(lambda: falls_silent(run))
    assert run.finish().status == 0
