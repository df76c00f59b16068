"""Counters, `swell predict` and the governor, on a folder that stands in for /sys."""

import json
import os
import shutil
import signal
import threading
import time
from pathlib import Path

import pytest
from harness import generate, pipeline, settings, spread, wait_for, where
from watching import get

PROFILE = {
    "clocks": [{"ghz": 1, "volts": 0.8, "idle_watts": 5}, {"ghz": 2, "volts": 1, "idle_watts": 10}]
}
MEASURED = pipeline(generate(tuples=200_000), where("true"), sink={"type": "measure"})
LIVE = pipeline({"type": "stdin", "columns": {"n": "int64"}})
GOVERNED = settings("runtime.power.governor=keep_up", "runtime.power.interval=20ms")
POLICY = "sys/devices/system/cpu/cpufreq/policy0"
OLD = (1_000_000, 2_000_000)


def furnish(swell, folder, files):
    for name, text in files.items():
        swell.write(f"{folder}/{name}", f"{text}\n")


@pytest.fixture
def counters(swell):
    """The kernel's software events stand in: nanoseconds on a core for cycles, page faults for
    stalls."""
    events = {"events/cpu-cycles": "event=0x1", "events/stalled-cycles-backend": "umask=0x1"}
    formats = {"format/event": "config:0,8-15", "format/umask": "config:1-7"}
    furnish(swell, "sys/bus/event_source/devices/cpu", {"type": 1, **events, **formats})
    if "perf_event_open" in swell.command("info").finish().out:
        pytest.skip("this kernel does not allow perf_event_open")


@pytest.fixture
def limits(swell):
    """Gives the policy's two limits, in kHz."""
    files = {
        "affected_cpus": " ".join(map(str, os.sched_getaffinity(0))),
        "cpuinfo_min_freq": 800_000,
        "scaling_min_freq": OLD[0],
        "scaling_max_freq": OLD[1],
        "scaling_available_frequencies": "3000000 2000000 1000000 800000",
    }
    furnish(swell, POLICY, files)
    names = "scaling_min_freq", "scaling_max_freq"
    return lambda: tuple(int((swell.folder / POLICY / name).read_text() or 0) for name in names)


def predict(swell, *words):
    done = swell.command("predict", *map(str, words), "--json").finish()
    assert done.status == 0, done.err
    return json.loads(done.out)


def test_figures_give_time_energy_and_the_best_clocks(swell):
    swell.write("cpu.json", PROFILE)
    words = "--seconds", 10, "--ghz", 2, "--stalled", 0.5, "--joules", 400, "--profile", "cpu.json"
    result = predict(swell, *words)
    assert [(c["seconds"], c["joules"]) for c in result["clocks"]] == [
        pytest.approx((15, 219)),
        pytest.approx((10, 400)),
    ]
    assert result["best"] == {"energy": 1, "edp": 1, "ed2p": 2, "keep_up": 2}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--seconds 1 --ghz 2 --stalled 1.2", "--stalled is 1.2, expected a share from 0 to 1"),
        ("--seconds 1 --ghz 2 --stalled=-0.1", "expected a share"),
        ("--seconds 1 --ghz 2 --stalled nan", "expected a share"),
        ("--seconds 1 --ghz 2 --at 0", "--at is 0"),
        ("--seconds 1 --ghz 2 --at 1.5 --profile cpu.json", "no clock of 1.5 GHz; it has 1, 2"),
        ("--seconds 1 --ghz 1.5 --profile cpu.json", "no clock of 1.5 GHz"),
        ("--seconds 1 --ghz 2 --joules 9", "needs a --profile"),
        ("--seconds 1 --ghz 2 --joules 9 --profile cpu.json", "an idle machine uses 10"),
        ("--seconds 1", "--ghz"),
        ("cpu.json", "expected the --stats of a run"),
        ("cpu.json --stalled 0.1", "one or the other"),
        ("--seconds 1 --ghz 2 --profile twice.json", "listed twice"),
    ],
)
def test_wrong_figures_are_refused(swell, words, message):
    swell.write("cpu.json", PROFILE)
    swell.write("twice.json", {"clocks": PROFILE["clocks"] * 2})
    swell.command("predict", *words.split()).finish().assert_failed(2, message)


def test_without_counters_they_are_missing_and_a_prediction_has_bounds(swell):
    assert swell.run(MEASURED).status == 0
    node = swell.stats["nodes"]["local"]
    assert node["stall_event"] is None
    assert {(t["cycles"], t["stalled_cycles"], t["ghz"]) for t in node["threads"][:-1]} == {
        (None,) * 3
    }
    (slower,) = predict(swell, "stats.json", "--ghz", 2, "--at", 1)["clocks"]
    none, every = slower["bounds"]
    assert slower["seconds"] is None
    assert none["seconds"] == pytest.approx(2 * every["seconds"]) and every["seconds"] > 0
    assert "no count of stalls" in swell.command("predict", "stats.json", "--ghz=2").finish().out
    info = swell.command("info").finish().out
    assert all(words in info for words in ("virtual PMU", "no cpufreq driver", "intel_rapl_msr"))


def test_each_threads_counts_reach_stats_and_predictions(swell, counters):
    assert swell.run(spread(MEASURED)).status == 0
    for node in swell.stats["nodes"].values():
        assert node["stall_event"] == "stalled-cycles-backend"
        assert all(0 <= t["stalled_cycles"] < t["cycles"] for t in node["threads"][:-1])
    result = predict(swell, "stats.json", "--ghz", 2, "--at", "1,2")
    assert len(result["clocks"]) == 6 and all(clock["seconds"] > 0 for clock in result["clocks"])
    assert all(0 < node["stalled"] < 0.01 for node in result["nodes"].values())


def test_metrics_have_the_counts_and_the_governors_clock(swell, counters, limits, free_port):
    port = free_port()
    run = swell.start(LIVE, *GOVERNED, *settings(f"runtime.metrics=127.0.0.1:{port}"))
    run.write('{"n":1}\n')
    run.read_row()
    text = get(port, "/metrics")[1]
    for name in ("thread_cycles_total", "thread_stalled_cycles_total", "governed_clock_hertz"):
        assert f"\nswell_{name}{{" in text


def test_a_report_plots_predictions_where_there_are_counters(swell, counters):
    swell.write("query.json", MEASURED)
    swell.write("plan.json", {"query": "query.json", "grid": {"runtime.batch": [64]}, "repeats": 1})
    assert swell.command("bench", "plan.json", "--out", "out").finish().status == 0
    assert "Predicted time at work" in (swell.folder / "out/report.html").read_text()


def test_the_clock_is_left_alone_unless_asked_for(swell, limits):
    before = (swell.folder / POLICY / "scaling_max_freq").stat().st_mtime_ns
    assert swell.run(MEASURED).status == 0
    assert (swell.folder / POLICY / "scaling_max_freq").stat().st_mtime_ns == before


def slowed_down(swell, limits):
    run = swell.start(LIVE, *GOVERNED)
    wait_for(lambda: limits() == (OLD[0], OLD[0]))
    return run


@pytest.mark.parametrize("ending", ["end", "stop", "failure", "kill"])
def test_the_old_limits_come_back(swell, limits, ending):
    run = slowed_down(swell, limits)
    if ending in ("stop", "kill"):
        os.killpg(run.pid, signal.SIGTERM if ending == "stop" else signal.SIGKILL)
    run.finish(b'{"n":"text"}\n' if ending == "failure" else b"")
    assert run.status == {"failure": 1, "kill": -signal.SIGKILL}.get(ending, 0), run.err
    if ending == "kill":
        wait_for(lambda: limits() == OLD)
    assert limits() == OLD


def test_limits_that_nobody_put_back_are_mended_by_the_next_run(swell, limits):
    run = slowed_down(swell, limits)
    (note,) = (swell.folder / "cache/swell").glob("limits-*")
    kept = note.read_text()
    assert run.finish().status == 0 and not note.exists()
    note.write_text(kept)
    furnish(swell, POLICY, {"scaling_max_freq": OLD[0]})
    assert swell.run(MEASURED, *GOVERNED).status == 0
    assert limits() == OLD


def test_an_idle_governor_wakes_for_a_flood(swell, limits):
    flood = generate(rate=[{"rate": 0, "for": "500ms"}, {}])
    query = pipeline(flood, where("md5(payload) <> ''"), sink={"type": "discard"})
    run = swell.start(query, *GOVERNED, "--log-level=debug")
    run.await_log("sets 1 GHz")
    run.logged = run.logged.partition(b"sets 1 GHz")[2]
    run.await_log("sets 2 GHz")


def test_a_governor_is_refused_where_it_cannot_work(swell, limits):
    def refused(words, *keys, query=MEASURED):
        swell.run(query, *GOVERNED, *settings(*keys)).assert_failed(2, words)

    swell.write("cpu.json", PROFILE)
    refused("shares its cores", query=spread(MEASURED))
    refused("busy at any clock", "runtime.wait=poll")
    refused("latency_budget of 0", "runtime.latency_budget=0ms")
    refused("needs a processor profile", "runtime.power.governor=edp")
    refused("stalled cycles", "runtime.power.governor=edp", "runtime.power.profile=cpu.json")
    assert limits() == OLD
    first = slowed_down(swell, limits)
    refused("another process")
    assert first.finish().status == 0
    shutil.rmtree(swell.folder / POLICY)
    refused("no cpufreq driver")


def test_calibration_fits_a_profile(swell, limits):
    furnish(swell, "powercap/intel-rapl:0", {"max_energy_range_uj": 10**15, "energy_uj": 0})
    energy = swell.folder / "powercap/intel-rapl:0/energy_uj"
    run = swell.command("info", "--calibrate")

    def draw_power():
        while run.popen.returncode is None:
            try:
                cpu_ns = int(Path(f"/proc/{run.pid}/schedstat").read_text().split()[0])
            except OSError:
                return
            energy.with_name("new").write_text(str(cpu_ns))
            energy.with_name("new").replace(energy)
            time.sleep(0.002)

    meter = threading.Thread(target=draw_power)
    meter.start()
    assert run.finish().status == 0, run.err
    meter.join()
    (saved,) = (swell.folder / "cache/swell").glob("processor-*")
    assert str(saved) in run.out and limits() == OLD
    result = predict(swell, "--seconds", 1, "--ghz", 2, "--stalled", 0, "--profile", saved)
    assert [(c["ghz"], c["joules"] > 0) for c in result["clocks"]] == [(1, True), (2, True)]


def test_a_governed_run_gives_the_clock_that_it_worked_at(swell, limits):
    query = pipeline(generate(rate=[{"for": "500ms"}, {"rate": 1000}]), sink={"type": "measure"})
    run = swell.start(query, *GOVERNED)
    wait_for(lambda: limits() == (2_000_000, 2_000_000))
    wait_for(lambda: limits() == (1_000_000, 1_000_000))
    run.signal(signal.SIGTERM)
    assert run.finish().status == 0
    (node,) = swell.stats["nodes"].values()
    assert node["ghz_source"] == "governor" and 1 < node["ghz"] <= 2


def test_predict_says_what_it_doubts(swell):
    node = {"ghz": 2, "ghz_source": "cpufreq", "threads": [{"name": "inline", "cpu_s": 1}]}
    stats = {"status": "failed", "seconds": 2, "nodes": {"a": node}}
    swell.write("old.json", stats)
    doubts = swell.command("predict", "old.json").finish().err
    assert "the run failed" in doubts and "read once" in doubts
    swell.write("old.json", stats | {"seconds": 0})
    swell.command("predict", "old.json").finish().assert_failed(2, "moved no rows")


def test_info_says_that_a_saved_profile_is_wrong(swell):
    swell.write(f"cache/swell/processor-{os.uname().nodename}.json", "{")
    assert "processor profile  unavailable: " in swell.command("info").finish().out
