"""Lag, backlogs, time in each operator, and `swell top` on this host."""

import json
import os
import pty
import re
import select
import subprocess
import termios
import time

import pytest
from harness import (
    PATIENCE_S,
    ROOT,
    file,
    generate,
    need,
    pipeline,
    settings,
    spread,
    wait_for,
    where,
)
from watching import SLOW, get, metric

TIMED = {
    "type": "stdin",
    "columns": {"t": "int64"},
    "time": {"column": "t", "unit": "ms", "delay": "0s"},
}
HOURLY = {"type": "aggregate", "window": {"type": "tumbling", "size": "1d"}, "select": ["count(*)"]}


def watched(swell, query, port, *words):
    return swell.start(query, *settings(f"runtime.metrics=127.0.0.1:{port}"), *words)


def top(swell, run, *words):
    return swell.command("top", str(run.pid), "--once", *words).finish().out


def test_a_source_that_is_seven_seconds_behind(swell, free_port):
    query = pipeline(TIMED, HOURLY)
    query["sinks"]["seen"] = {"type": "stdout", "input": "in"}
    run = watched(swell, spread(query), port := free_port())
    sent = int(time.time() * 1000) - 7000
    run.write(f'{{"t":{sent}}}\n')
    run.read_row()
    assert wait_for(lambda: metric(port, "operator_watermark_seconds")) == pytest.approx(
        sent / 1000, abs=0.001
    )
    least = time.time() - sent / 1000
    assert (
        7 <= least <= metric(port, "source_lag_seconds") + 0.01 <= time.time() - sent / 1000 + 0.02
    )
    assert metric(port, "operator_state_bytes") > 0
    assert metric(port, 'sink_latency_seconds_bucket.*sink="seen",le="5"') == 0
    assert metric(port, 'sink_latency_seconds_bucket.*sink="seen",le="300"') == 1


def test_quiet_times_of_arrival_do_not_lag(swell, free_port):
    source = {"type": "stdin", "columns": {"n": "int64"}, "time": {"arrival": True}}
    run = watched(swell, pipeline(source), port := free_port())
    run.write('{"n":1}\n')
    run.read_row()
    wait_for(lambda: metric(port, "source_lag_seconds") == 0)


@pytest.mark.parametrize(
    "keys", [{}, {"follow": True}, {"path": "*.csv"}, {"path": "*.csv", "follow": True}]
)
def test_the_backlog_of_files_that_are_held_back(swell, free_port, keys):
    text = "line\n" + ("x" * 999 + "\n") * 40_000
    swell.write("in.csv", text)
    watched(swell, pipeline(file("in.csv") | keys), port := free_port())
    wait_for(lambda: metric(port, "source_rows_total"))
    assert len(text) / 2 < metric(port, "source_backlog_bytes") < len(text)


def test_a_paced_generator_that_is_held_back_falls_behind(swell, free_port):
    watched(swell, pipeline(generate(rate=1_000_000)), port := free_port())
    wait_for(lambda: (metric(port, "source_lag_seconds") or 0) > 1)
    assert metric(port, "source_backlog_rows") > 1_000_000


@pytest.mark.parametrize("keys", [[], ["runtime.workers=2"], None])
def test_top_names_the_slow_operator_of_a_local_run(swell, keys):
    query = pipeline(generate(), where("true"), SLOW, where("true"), sink={"type": "discard"})
    run = swell.start(spread(query) if keys is None else query, *settings(*keys or []))
    wait_for(lambda: "The bottleneck is operator 'op1'" in top(swell, run))
    view = json.loads(top(swell, run, "--json"))
    assert max(view["parts"], key=lambda part: part["busy"])["name"] == "op1"


def test_top_fits_80_columns(swell):
    query = pipeline(generate(), SLOW, sink={"type": "discard"})
    query["sinks"]["é" * 90] = query["sinks"].pop("out")
    query["sinks"]["é" * 90]["node"] = "n" * 60
    query["sources"]["in"]["node"] = "first"
    run = swell.start(query | {"name": "q" * 100})
    text = wait_for(lambda: re.search("(?s).*2 of 2 nodes.*LINK.*", top(swell, run)))[0]
    assert max(map(len, text.splitlines())) <= 80


def test_top_quits_on_q_and_puts_the_terminal_back(swell):
    run = swell.start(pipeline(generate(rate=10), sink={"type": "discard"}))
    wait_for(lambda: top(swell, run))
    near, far = pty.openpty()
    before = termios.tcgetattr(far)
    program = ("setsid", "--ctty", "--wait", run.popen.args[0])
    watcher = swell.command("top", str(run.pid), program=program, stdin=far, stdout=far)
    assert select.select([near], [], [], PATIENCE_S)[0]
    os.write(near, b"xq")
    assert watcher.wait().status == 0, watcher.err
    assert termios.tcgetattr(far) == before
    os.close(near)
    os.close(far)


def test_top_ends_with_its_run(swell):
    run = swell.start(pipeline(TIMED))
    wait_for(lambda: top(swell, run))
    watcher = swell.command("top", str(run.pid), "--json")
    assert watcher.read_row()["nodes"][0]["state"] == "running"
    assert run.finish().status == 0 and watcher.finish().status == 0
    swell.command("top", str(run.pid)).finish().assert_failed(1, "it has ended")


def test_the_example_alerts_are_valid_and_name_real_metrics(swell, free_port):
    need("promtool")
    rules = ROOT / "examples/alerts.yml"
    subprocess.run(["promtool", "check", "rules", rules], check=True, capture_output=True)
    source = generate(rate=100, time={"expression": "created", "unit": "ns", "delay": "0s"})
    query = pipeline(source, where("true"), sink={"type": "measure"})
    watched(swell, query, port := free_port(), "--state=state")
    wait_for(lambda: metric(port, "checkpoint_age_seconds"))
    text = get(port, "/metrics")[1]
    assert set(re.findall(r"swell_\w+", rules.read_text())) <= set(re.findall(r"swell_\w+", text))
    subprocess.run(["promtool", "check", "metrics"], input=text, text=True, check=True)
