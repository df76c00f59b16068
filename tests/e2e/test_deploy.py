"""`swell deploy`, with stand-ins for ssh and Slurm that run everything on this machine."""

import csv
import io
import json
import os
import signal
from pathlib import Path

import pytest
from harness import (
    assert_exact,
    columns,
    file,
    generate,
    is_alive,
    pipeline,
    spread,
    wait_for,
    where,
)
from nodes import LIVE

AWKWARD = """a b'c"d$(touch pwned)`touch pwned`;\\!*"""
CHAIN = spread(pipeline(generate(tuples=100_000), where("true"), sink={"type": "measure"}))

STAND_INS = {
    "ssh": """
        printf '%s\\n' "$@" >> "$HOME/commands"
        while [ "$1" != -- ]; do shift; done
        [ "$2" = down ] && echo "ssh: connect to host down: No route to host" >&2 && exit 255
        printf 'Welcome!'
        sh -c "$3"
    """,
    "srun": """
        printf '%s\\n' "$@" >> "$HOME/commands"
        while [ "$1" != sh ]; do shift; done
        "$@"
    """,
    "sinfo": "printf 'first 127.0.0.1\\nfirst 127.0.0.1\\nsecond 127.0.0.2\\n'",
}


@pytest.fixture(autouse=True)
def stand_ins(swell, monkeypatch):
    for name, script in STAND_INS.items():
        (swell.folder / swell.write(f"bin/{name}", "#!/bin/sh\n" + script)).chmod(0o755)
    monkeypatch.setenv("PATH", f"{swell.folder}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("HOME", str(swell.folder))


@pytest.fixture
def deploy(swell, free_port):
    def start(query, *words, node_keys=(), via="ssh", **options):
        parts = (
            part
            for section in ("sources", "operators", "sinks")
            for part in query[section].values()
        )
        nodes = {
            part["node"]: {"address": f"127.0.0.1:{free_port()}", **dict(node_keys)}
            for part in parts
            if "node" in part
        }
        cluster = swell.write(
            "cluster.json", {"nodes": nodes, "secret_file": swell.write("secret", "s3cret")}
        )
        words = "--cluster", cluster, "--via", via, "--stats", "stats.json", *words
        return swell.command("deploy", swell.write("query.json", query), *words, **options)

    return start


def descendants(pid):
    children = [int(each) for each in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
    return children + [each for child in children for each in descendants(child)]


def running_live(deploy):
    run = deploy(LIVE)
    run.write('{"a":1}\n')
    assert run.read_row() == {"a": 1}
    return run


def test_it_gathers_the_stats_and_keeps_the_secret(swell, deploy):
    run = deploy(CHAIN, "--log-level=debug").finish()
    assert (run.status, run.out) == (0, "")
    assert_exact(swell.stats)
    assert set(swell.stats["nodes"]) == {"in", "op0", "out"}
    assert "clock_offset_ms" in swell.stats
    assert "[op0] swell: debug: node 'op0' runs" in run.err
    assert (
        "s3cret" not in run.err + json.dumps(swell.stats) + (swell.folder / "commands").read_text()
    )


def test_it_takes_a_script(swell, free_port):
    swell.write("in.csv", "k\na\nb\na\n")
    script = """SET runtime.parallel = ['a', 'b'];
    SELECT k, count(*) n FROM 'in.csv' GROUP BY k ORDER BY k"""
    nodes = {name: {"address": f"127.0.0.1:{free_port()}"} for name in "ab"}
    cluster = swell.write("cluster.json", {"nodes": nodes})
    words = "--cluster", cluster, "--via=ssh", "--format=csv"
    done = swell.command("deploy", swell.write("query.sql", script), *words).finish()
    assert (done.status, done.out) == (0, "k,n\na,2\nb,1\n"), done.err


def test_names_and_paths_stay_text(swell, deploy):
    source = file(swell.write(f"{AWKWARD}/{AWKWARD}.csv", "a\n1\n2\n"), node=AWKWARD)
    run = deploy(pipeline(source, sink=file(f"{AWKWARD}/out.jsonl", node="-" + AWKWARD))).finish()
    assert run.status == 0, run.err
    assert (swell.folder / AWKWARD / "out.jsonl").read_text() == '{"a":1}\n{"a":2}\n'
    assert not list(swell.folder.rglob("pwned"))


def test_standard_input_and_output_are_relayed_whole(deploy):
    text = "".join(f'{{"a":{number}}}\n' for number in range(400_000))
    run = deploy(LIVE).finish(text.encode())
    assert (run.status, run.out == text) == (0, True)


def test_rows_of_several_nodes_never_mix(swell, deploy):
    query = spread(pipeline(generate(tuples=20_000), columns("seq", "'x\ny' || payload AS text")))
    query["sinks"] = {
        name: {"type": "stdout", "format": "csv", "input": "op0", "node": name} for name in "ab"
    }
    rows = list(csv.reader(io.StringIO(deploy(query).finish().out)))
    assert len(rows) == 2 * 20_001
    assert {row[1] for row in rows} == {"text", "x\ny" + "Z" * 104}


def test_ctrl_c_drains_what_was_typed(swell, deploy):
    run = running_live(deploy)
    run.write('{"a":2}\n' * 1000)
    run.signal(signal.SIGINT)  # Not its group, which with these stand-ins holds the nodes too.
    assert (run.wait().status, len(run.rows)) == (0, 1000)


def test_a_bad_row_delivers_all_before_it(swell, deploy):
    rows = "".join(f'{{"a":{number}}}\n' for number in range(50_000))
    run = deploy(spread(pipeline(file(swell.write("in.jsonl", rows + "oops\n"))))).finish()
    run.assert_failed(1, "line 50001")
    assert run.out == rows


def test_a_column_error_on_a_host(deploy):
    deploy(spread(pipeline(generate(), where("valeu > 1")))).finish().assert_failed(2, "valeu")


def test_a_host_that_cannot_be_reached(deploy):
    deploy(CHAIN, node_keys={"ssh": "down"}).finish().assert_failed(
        1, "on down", "No route to host"
    )


def test_a_reader_that_leaves_ends_it_quietly(deploy):
    run = deploy(spread(pipeline(generate())))
    run.read_row()
    run.popen.stdout.close()
    assert run.popen.wait(120) == 0


@pytest.mark.parametrize("victim", ["deployer", "session", "node"])
def test_nothing_outlives_a_kill(deploy, victim):
    run = running_live(deploy)
    processes = descendants(run.pid)
    session = run.children()[1]
    os.kill(
        {"deployer": run.pid, "session": descendants(session)[0], "node": descendants(session)[-1]}[
            victim
        ],
        signal.SIGKILL,
    )
    run.wait()
    if victim != "deployer":
        run.assert_failed(1, "lost node 'op0'")
    wait_for(lambda: not any(map(is_alive, processes)))


def test_slurm_supplies_the_hosts(swell, deploy, monkeypatch):
    words = (
        "deploy",
        swell.write("query.json", CHAIN),
        "--via=slurm",
        "--stats=stats.json",
        "--cluster",
        swell.write("cluster.json", {}),
    )
    monkeypatch.delenv("SLURM_JOB_ID", raising=False)
    swell.command(*words).finish().assert_failed(2, "salloc")
    monkeypatch.setenv("SLURM_JOB_ID", str(os.getpid()))
    monkeypatch.setenv("SLURM_JOB_NODELIST", "first,second")
    assert swell.command(*words).finish().status == 0
    assert_exact(swell.stats)
    hosts = [
        line
        for line in (swell.folder / "commands").read_text().splitlines()
        if line.startswith("--nodelist=")
    ]
    assert sorted(hosts[-3:]) == ["--nodelist=first", "--nodelist=first", "--nodelist=second"]


def test_slurm_takes_another_network_where_ssh_names_the_host(swell, deploy, monkeypatch):
    monkeypatch.setenv("SLURM_JOB_ID", str(os.getpid()))
    monkeypatch.setenv("SLURM_JOB_NODELIST", "first,second")

    def attempt(node, *words):
        cluster = {"nodes": {"local": node}, "secret_file": swell.write("secret", "s3cret")}
        query = swell.write("query.json", pipeline(generate(tuples=1)))
        words = "--via=slurm", "--cluster", swell.write("cluster.json", cluster), *words
        done = swell.command("deploy", query, *words).finish()
        log = swell.folder / "commands"
        return done, log.read_text() if log.exists() else ""

    attempt({"address": "192.0.2.1:7400"})[0].assert_failed(2, '"ssh"')
    node = {"address": f"127.0.0.9:{20000 + os.getpid() % 10000}"}
    done, commands = attempt(node | {"ssh": "me@second"})
    assert done.status == 0 and "--nodelist=second" in commands and "vni" not in commands
    slingshot = "--set=runtime.transport=libfabric", "--set=runtime.provider=cxi"
    assert "--network=single_node_vni,job_vni" in attempt(node | {"ssh": "second"}, *slingshot)[1]


def test_an_experiment_runs_on_a_cluster(swell):
    # Each on an address of its own, since an instance needs the port after the one that is given.
    nodes = {
        name: {"address": f"127.{os.getpid() % 250 + 1}.7.{host}:7400"}
        for host, name in enumerate(("in", "op0", "out"), 1)
    }
    experiment = {
        "query": swell.write("query.json", CHAIN),
        "instances": 2,
        "repeats": 1,
        "warm_up": "200ms",
    }
    words = (
        "bench",
        swell.write("experiment.json", experiment),
        "--out=out",
        "--via=ssh",
        "--cluster=cluster.json",
    )
    swell.write("cluster.json", {"nodes": nodes})
    run = swell.command(*words).finish()
    assert run.status == 0, run.err
    [row] = csv.DictReader((swell.folder / "out/results.csv").open())
    assert (row["tuples"], "clock_offset_ms" in row) == ("200000", True)
    swell.write(
        "cluster.json", {"nodes": nodes | {"out": {"address": nodes["in"]["address"][:-1] + "1"}}}
    )
    swell.command(*words).finish().assert_failed(2, "further apart")


@pytest.mark.parametrize(
    "words",
    [
        [],
        ["--via=ssh", "--render=systemd", "--out=x"],
        ["--render=systemd"],
        ["--via=ssh", "--out=x"],
        ["--render=systemd", "--out=x", "--image=y"],
    ],
)
def test_options_that_do_not_go_together(swell, words):
    swell.command(
        "deploy", swell.write("query.json", CHAIN), "--cluster=none.json", *words
    ).finish().assert_failed(2, "--")


def test_a_lost_node_is_started_again(swell, deploy):
    load = generate(rate=1000, tuples=3000)
    query = pipeline(load, {"type": "map", "select": ["seq"]}, sink=file("out.csv"))
    run = deploy(spread(query), "--state=state", "--set=runtime.checkpoint.every=20ms")
    partial = swell.folder / "out.csv.partial"
    wait_for(lambda: partial.exists() and partial.stat().st_size > 100)
    os.kill(descendants(run.children()[1])[-1], signal.SIGKILL)
    assert run.finish().status == 0, run.err
    assert (swell.folder / "out.csv").read_text().split() == ["seq", *map(str, range(3000))]
    assert swell.stats["checkpoints"]["restarts"] == 1
