"""Observes what a release promises: rows, exit statuses, flags, stats keys and metric names.

test_release.py observes today's program with these functions. To record a new release, copy its
examples to tests/release/VERSION, and run this with SWELL naming its program, beside which are
my_swell, moving_average and channel_example: released.py tests/release/VERSION
"""

import csv
import hashlib
import json
import os
import re
import shlex
import shutil
import signal
import socket
import sys
import tempfile
import urllib.request
from pathlib import Path

from harness import BUILD, PATIENCE_S, PROGRAM, Swell, call, wait_for

TO_STDOUT = "--set sinks.out.type=stdout"
SHED = """--set 'operators.second={"type":"shed","input":"first","fraction":0.25,"seed":1}'"""
# Whether the order of the rows is promised, and the command.
RUNS = {
    "filter": (True, "run examples/filter.json"),
    "filter_set": (True, "run examples/filter.json --set 'operators.keep.where=celsius > 80'"),
    "filter_csv": (True, "run examples/filter.json --set sinks.out.format=csv --quiet"),
    "hot_readings": (True, "run examples/hot-readings.json --log-level warn"),
    "chain": (True, "run examples/chain.json --set sources.load.tuples=20000"),
    "chain_shed": (True, f"run examples/chain.json --set sources.load.tuples=20000 {SHED}"),
    "chain_rows": (True, f"run examples/chain.json --set sources.load.tuples=2000 {TO_STDOUT}"),
    "keyed_sum": (
        False,
        "run examples/keyed-sum.json --set sources.load.tuples=60000 "
        f"--set 'sources.load.time.expression=seq * 3000' {TO_STDOUT}",
    ),
    "steps": (True, "run examples/steps.json --set sources.load.tuples=50"),
    "yahoo": (
        False,
        "run examples/yahoo/query.json --set sources.load.tuples=30000 "
        "--set sources.load.time.unit=ms",
    ),
    "nexmark_q0": (True, "run examples/nexmark/q0.json --set sources.bid.events=5000"),
    "nexmark_q1": (True, "run examples/nexmark/q1.json --set sources.bid.events=5000"),
    "nexmark_q2": (True, "run examples/nexmark/q2.json --set sources.bid.events=50000"),
    "nexmark_q5": (False, "run examples/nexmark/q5.json --set sources.bid.events=220000"),
    "nexmark_q7": (False, "run examples/nexmark/q7.json --set sources.bid.events=220000"),
    "nexmark_q8": (
        False,
        "run examples/nexmark/q8.json --set sources.person.events=220000 "
        "--set sources.auction.events=220000",
    ),
    "a_bad_row": (
        True,
        "run examples/filter.json --set 'operators.keep.where=CAST(site AS BIGINT) > 0'",
    ),
    "a_wrong_column": (True, "run examples/filter.json --set operators.keep.where=nothing"),
    "a_missing_input": (True, "run examples/filter.json --set sources.in.path=nothing.csv"),
}
# Only their statuses are promised, and not their text.
COMMANDS = [
    "--version",
    "nothing",
    "run",
    "run nothing.json",
    "run examples/filter.json --nothing",
    "check examples/hot-readings.json --cluster examples/cluster.json",
    "check examples/chain.json --cluster examples/cluster.json",
    "check examples/filter.json --set operators.keep.where=nothing",
    "check examples/library/words.json",
]
# Each is started, scraped for its metrics, and stopped with SIGTERM.
SLOWLY = "--set sources.load.rate=1000"
WATCHED = {
    "bounded": f"run examples/chain.json {SLOWLY}",
    "shedding": f"run examples/chain.json {SLOWLY} {SHED}",
    "live": f"run examples/keyed-sum.json {SLOWLY} --set sources.load.tuples=null",
}
EXPERIMENT = "bench bench/experiments/yahoo.json --out out --set sources.load.tuples=3000"


def furnish(swell, release):
    """Copies the release's files to the scratch folder, and gives the machine a power meter."""
    shutil.copytree(release, swell.folder, dirs_exist_ok=True)
    for name, text in {"name": "package-0", "max_energy_range_uj": "9", "energy_uj": "1"}.items():
        swell.write(f"powercap/intel-rapl:0/{name}", text)


def keys_of(value, path=""):
    if isinstance(value, list):
        return {key for item in value for key in keys_of(item, f"{path}[]")}
    if isinstance(value, dict):
        paths = {f"{path}.{name}".removeprefix("."): item for name, item in value.items()}
        return set(paths) | {key for path, item in paths.items() for key in keys_of(item, path)}
    return set()


def rows_of(text, ordered):
    lines = re.sub(r'"created":\d+', '"created":0', text).splitlines()
    lines = lines if ordered else sorted(lines)
    digest = hashlib.sha256("\n".join(lines).encode()).hexdigest()
    return {"count": len(lines), "first": lines[:3], "sha256": digest}


# Each of these gives what must stay the `same`, and `names` to which a later version may add.


def observe_run(swell, command, ordered):
    done = swell.command(*shlex.split(command), "--stats", "stats.json").finish()
    stats = swell.stats
    same = {"status": [done.status, stats["status"]], "rows": rows_of(done.out, ordered)}
    if done.status != 0:
        return {"same": same, "names": sorted(stats)}
    counts = {key: stats["sinks"]["out"].get(key) for key in ("rows", "sum", "out_of_order")}
    same |= {"tuples": stats["tuples"], "out": counts}
    return {"same": same, "names": sorted(keys_of(stats))}


def observe_status(swell, command):
    return {"same": swell.command(*shlex.split(command)).finish().status}


def observe_help(swell, command):
    done = swell.command(*command.split(), "--help").finish()
    names = set(re.findall(r"^  ([a-z]+)  ", done.out, re.MULTILINE))
    for flags, choices in re.findall(r"^ +(-\S+)(?: \w+:{(.*?)})?", done.out, re.MULTILINE):
        names |= set(flags.split(","))
        names |= {f"{flags}={choice}" for choice in choices.split(",") if choice}
    return {"same": done.status, "names": sorted(names)}


def observe_metrics(swell, command, free_port):
    port = free_port()
    run = swell.command(*shlex.split(command), "--set", f"runtime.metrics=127.0.0.1:{port}")
    call(port).close()
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def scrape():
        with direct.open(f"http://127.0.0.1:{port}/metrics", timeout=PATIENCE_S) as reply:
            text = reply.read().decode()
        # Every node has reported once rows have passed through the whole query.
        arrived = re.findall(r"^swell_operator_rows_in_total.* [1-9]\d*$", text, re.MULTILINE)
        return len(arrived) == 2 and "swell_sink_rows_total" in text and text

    text = wait_for(scrape)
    names = {" ".join(each) for each in re.findall(r"^# TYPE (\w+) (\w+)", text, re.MULTILINE)}
    for name, labels in re.findall(r"^(\w+){(.*)}", text, re.MULTILINE):
        names |= {f"{name}{{{label}}}" for label in re.findall(r'(\w+)="', labels)}
    run.signal(signal.SIGTERM)
    return {"same": run.finish().status, "names": sorted(names)}


def observe_cluster(swell, free_port):
    """Starts each node of the cluster file by hand, on ports that are free."""
    text = (swell.folder / "examples/cluster.json").read_text()
    swell.write("cluster.json", re.sub(r":740\d", lambda _: f":{free_port()}", text))
    words = ["node", "examples/hot-readings.json", "--cluster", "cluster.json", "--name"]
    nodes = [swell.command(*words, name) for name in ("ingest", "work", "collect")]
    statuses = [node.finish().status for node in nodes]
    return {"same": {"statuses": statuses, "rows": rows_of(nodes[-1].out, ordered=True)}}


def observe_experiment(swell, command):
    done = swell.command(*shlex.split(command)).finish()
    with (swell.folder / "out/results.csv").open(newline="") as file:
        table = list(csv.DictReader(file))
    results = json.loads((swell.folder / "out/results.json").read_text())
    names = [path.name for path in (swell.folder / "out").glob("re*")]
    names += [f"results.csv: {name}" for name in table[0]]
    names += [f"results.json: {name}" for name in results]
    names += [f"results.json: runs[].{name}" for name in results["runs"][0]]
    columns = ("operators.result.node", "runtime.stages", "repeat", "status", "tuples")
    runs = [" ".join(row[column] for column in columns) for row in table]
    return {"same": {"status": done.status, "runs": runs}, "names": sorted(names)}


def observe_library(swell, folder):
    means = swell.command(program=[folder / "moving_average"]).finish()
    same = {"moving_average": [means.status, means.out]}
    for transport in ("shm", "tcp", "libfabric", "ucx"):
        words = ["run", "examples/library/words.json", f"--set=runtime.transport={transport}"]
        done = swell.command(*words, "--stats", "stats.json", program=[folder / "my_swell"])
        done.finish(b'{"line": "to be or"}\n{"line": "to be"}\n')
        used = [link["transport"] for link in swell.stats["links"]]
        same[transport] = [done.status, used, sorted(done.out.splitlines())]
    return {"same": same}


def observe_channel(swell, program):
    done = swell.command(program=[program]).finish()
    return {"same": [done.status, done.out]}


def record(swell):
    def free_port():
        with socket.create_server(("127.0.0.1", 0)) as holder:
            return holder.getsockname()[1]

    commands = [name for name in observe_help(swell, "")["names"] if name[0] != "-"]
    return {
        "runs": {
            name: {"command": command, "ordered": ordered} | observe_run(swell, command, ordered)
            for name, (ordered, command) in RUNS.items()
        },
        "statuses": {command: observe_status(swell, command) for command in COMMANDS},
        "help": {command: observe_help(swell, command) for command in ["", *commands]},
        "metrics": {
            name: {"command": command} | observe_metrics(swell, command, free_port)
            for name, command in WATCHED.items()
        },
        "cluster": observe_cluster(swell, free_port),
        "experiment": {"command": EXPERIMENT} | observe_experiment(swell, EXPERIMENT),
        "library": observe_library(swell, BUILD),
        "channel": observe_channel(swell, BUILD / "channel_example"),
    }


def checksums(release):
    """In the form that sha256sum prints."""
    paths = sorted(path for path in release.rglob("*") if path.is_file())
    return "".join(
        f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.relative_to(release)}\n"
        for path in paths
    )


if __name__ == "__main__":
    release = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= dict.fromkeys(("XDG_CACHE_HOME", "SWELL_POWERCAP", "SWELL_SYSFS"), scratch)
        runner = Swell(Path(scratch))
        furnish(runner, release)
        try:
            promises = record(runner)
        finally:
            runner.end_all()
    with (release / "promises.json").open("x") as file:
        print(json.dumps(promises, indent=1), file=file)
    Path(f"{release}.sha256").write_text(checksums(release))
    print(f"Recorded {PROGRAM}")
