"""Waves, adaptive queues, power and calibration, in the real program."""

import json
import os
import signal
from pathlib import Path

import pytest
from harness import columns, generate, pipeline, settings, spread, wait_for, where

MEASURE = {"type": "measure"}


def sleeps(pid):
    """How often each of the threads that rows pass through has gone to sleep."""
    counts = {}
    for task in Path(f"/proc/{pid}/task").iterdir():
        status = (task / "status").read_text()
        name = status.split()[1]
        if name in ("receive", "process", "prepare", "send", "read", "manager"):
            counts[name, task.name] = status.split("\nvoluntary_ctxt_switches:")[1].split()[0]
    assert "process" in {name for name, _ in counts}
    return counts


def feed_until_held(run):
    """Writes a row at a time for as long as each comes out at once. Gives how many it wrote."""
    for count in range(1, 100):
        run.write(f'{{"a":{count}}}\n')
        if not run.has_output(within_s=1):
            return count
        assert run.read_row() == {"a": count}
    pytest.fail("no row was ever held")


def test_rate_steps_give_every_tuple(swell):
    steps = [
        {"rate": 1000, "for": "50ms"},
        {"rate": 0, "for": "50ms"},
        {"rate": 2e5, "for": "0.1s"},
    ]
    assert swell.run(spread(pipeline(generate(rate=steps), sink=MEASURE))).status == 0
    assert swell.stats["sinks"]["out"]["rows"] == 20_050
    assert swell.stats["sinks"]["out"]["out_of_order"] == 0


def test_a_wave_does_not_sleep_through_a_step(swell):
    steps = [{"rate": 1000, "for": "1s"}, {"for": "1s"}]
    query = pipeline(generate(rate=steps, tuples=5000), sink=MEASURE)
    swell.run(query, *settings("runtime.latency_budget=1h"))
    assert swell.stats["tuples"] == 5000


@pytest.mark.parametrize("transport", ["tcp", "libfabric", "ucx", "shm"])
def test_a_steady_stream_crosses_in_waves(swell, transport):
    query = spread(pipeline(generate(rate=1000, tuples=1000), columns("seq"), sink=MEASURE))
    swell.run(query, *settings("runtime.latency_budget=400ms", f"runtime.transport={transport}"))
    assert swell.stats["sinks"]["out"]["rows"] == 1000
    assert [link["frames"] < 100 for link in swell.stats["links"]] == [True, True]


@pytest.mark.parametrize("holder", ["in", "op0"], ids=["at the source", "by the receiver"])
def test_a_trickle_on_stdin_is_gathered_and_a_signal_lets_it_go(swell, holder):
    changes = settings("runtime.latency_budget=0ms", f"runtime.nodes.{holder}.latency_budget=1h")
    source = {"type": "stdin", "columns": {"a": "int64"}, "infer": False}
    run = swell.start(spread(pipeline(source, where("true"))), *changes)
    run.write('{"a":0}\n')
    assert run.read_row() == {"a": 0}
    last = feed_until_held(run)
    run.signal(signal.SIGTERM)
    assert (run.wait().status, run.rows) == (0, [{"a": last}])


def test_after_a_busy_spell_no_timer_runs(swell):
    steps = [{"for": "200ms"}, {"rate": 5000, "for": "200ms"}, {"rate": 0}]
    query = pipeline(generate(rate=steps), where("seq = 0"), columns("seq"))
    run = swell.start(query, *settings("runtime.power.interval=20ms", "runtime.batch=1"))
    run.read_row()

    def still():
        before = sleeps(run.pid)
        return not run.has_output(within_s=1) and sleeps(run.pid) == before

    wait_for(still)
    run.signal(signal.SIGTERM)
    assert run.wait().status == 0


def test_a_pipelined_schedule_has_a_thread_for_each_operator(swell):
    query = pipeline(generate(tuples=10), where("true"), where("true"), where("true"), sink=MEASURE)
    changes = settings("runtime.schedule=pipelined")
    swell.run(query, *changes)
    threads = [thread["name"] for thread in swell.stats["nodes"]["local"]["threads"]]
    assert threads.count("process") == 3
    assert "process (op0), process (op1), process (op2)" in swell.check(query, *changes).out


def test_on_one_core_no_queue_spins(swell):
    def one_core():
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    query = pipeline(generate(tuples=1), sink=MEASURE)
    result = swell.run(query, "--log-level", "debug", preexec_fn=one_core)
    assert "spinning needs 2 cores, and it has 1" in result.err
    assert "manager" not in json.dumps(swell.stats)


def test_joules_are_reported_only_with_rapl(swell):
    query = pipeline({"type": "stdin"})
    cap = settings("runtime.power.cap_watts=50")
    warnings = swell.run(query, *cap, "--log-level", "debug").err
    assert "cannot measure watts" in warnings or "spinning needs 2 cores" in warnings
    assert swell.stats["nodes"]["local"]["power_source"] == "cpu-time"
    assert "joules" not in swell.stats["nodes"]["local"]

    swell.write("powercap/intel-rapl:0/name", "package-0")
    swell.write("powercap/intel-rapl:0/max_energy_range_uj", "9000000")
    swell.write("powercap/intel-rapl:0/energy_uj", "8000000")
    run = swell.start(query, *cap)
    run.write('{"a":1}\n')
    run.read_row()
    swell.write("powercap/intel-rapl:0/energy_uj", "1500000")
    assert "watts" not in run.finish().err
    node = swell.stats["nodes"]["local"]
    assert (node["power_source"], node["joules"]) == ("rapl", 2.5)
    assert "rapl" in swell.command("info").finish().out


def test_calibration_is_saved_and_a_broken_file_is_survived(swell):
    def costs(*words):
        result = swell.command("info", *words).finish()
        assert result.status == 0, result.err
        return result.out.split("queue costs")[1].split("transports")[0], result.err

    assert "typical" in costs()[0]
    measured = costs("--calibrate")
    assert "as measured" in measured[0]
    assert costs() == measured

    (saved,) = (swell.folder / "cache" / "swell").iterdir()
    keys = ("blocking_push", "nonblocking_push", "blocking_pop", "nonblocking_pop", "wake")
    saved.write_text(json.dumps({"version": 1} | {f"{key}_ns": 1250 for key in keys}))
    assert costs()[0].count("1.25 us") == 5
    saved.write_text("{")
    text, warning = costs()
    assert "typical" in text and "--calibrate" in warning


def test_a_calibration_that_cannot_be_saved_says_so(swell):
    swell.write("cache", "not a folder")
    swell.command("info", "--calibrate").finish().assert_failed(1, "cannot save", "cache")
