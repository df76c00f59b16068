"""The filter chain on four hosts, deployed through real ssh, on a network that breaks."""

import os
import signal
import time

import pytest
from harness import (
    ROOT,
    SANITIZED,
    Swell,
    assert_exact,
    file,
    generate,
    make_certificates,
    pipeline,
    settings,
    spread,
    wait_for,
    where,
)
from hosts import NODES, PORT, Hosts

CHAIN = str(ROOT / "examples/chain.json")
ENDLESS = settings("sources.load.tuples=null", "sources.load.rate=50000")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    hosts = Hosts(tmp_path_factory.mktemp("hosts"))
    try:
        hosts.build()
        yield hosts
    finally:
        hosts.destroy()


class Desk(Swell):
    def __init__(self, hosts):
        super().__init__(hosts.desk)
        self.hosts = hosts

    def command(self, *words):
        program = *self.hosts.inside("desk"), self.folder / "bin/swell"
        return super().command(
            *words,
            program=program,
            env=os.environ | {"PATH": f"{self.folder}/bin:{os.environ['PATH']}"},
        )

    def deploy(self, query, *words, **keys):
        nodes = {
            name: {"address": f"{address}:{PORT}", "ssh": f"host-{name}"}
            for name, address in self.hosts.addresses.items()
        }
        cluster = self.write(
            "cluster.json", {"nodes": nodes, "secret_file": self.write("secret", "s3cret"), **keys}
        )
        return self.command(
            "deploy", query, "--cluster", cluster, "--via=ssh", "--stats=stats.json", *words
        )

    def start_chain(self, **keys):
        run = self.deploy(CHAIN, *ENDLESS, **keys)
        wait_for(lambda: run.popen.poll() is not None or "4 of 4 nodes running" in self.top())
        return run

    def top(self):
        return self.command("top", "--cluster=cluster.json", "--once").finish().out

    def stop_exactly(self, run):
        os.killpg(run.pid, signal.SIGINT)
        assert run.finish().status == 0, run.err
        assert_exact(self.stats)


@pytest.fixture
def desk(built):
    desk = Desk(built)
    yield desk
    desk.end_all()
    built.tidy()


@pytest.mark.parametrize("transport", ["tcp", "libfabric", "ucx", "auto"])
def test_the_chain_is_exact(desk, transport):
    run = desk.deploy(
        CHAIN, *settings(f"runtime.transport={transport}", "sources.load.tuples=500000")
    ).finish()
    assert run.status == 0, run.err
    assert desk.stats["tuples"] == 500_000
    assert_exact(desk.stats)
    assert {link["transport"] for link in desk.stats["links"]} == {transport.replace("auto", "tcp")}


def test_files_are_copied_when_they_are_needed(desk):
    name = """in 'a' "b" $(touch pwned).csv"""
    query = desk.write(
        "job/query.json", pipeline(file(name, node="a"), sink=file("results/out.csv", node="b"))
    )
    name = "job/" + name
    (desk.folder / "job/results").mkdir()
    for text, copied in [("a\n1\n", True), (None, False), ("a\n2\n", True)]:
        if text:
            desk.write(name, text)
        run = desk.deploy(query).finish()
        assert (run.status, name in run.err) == (0, copied), run.err
        assert (desk.hosts.home("b") / "results/out.csv").read_text() == (
            desk.folder / name
        ).read_text()
    assert "bin/swell" not in run.err
    assert not list(desk.hosts.folder.rglob("pwned"))


@pytest.mark.parametrize("encrypted", [False, True])
def test_a_hundred_resets(desk, encrypted):
    run = desk.start_chain(**({"tls": make_certificates(desk.folder)} if encrypted else {}))
    reset = "limit rate 8/second burst 1 packets counter reject with tcp reset"
    # Frames, and every third heartbeat.
    heartbeat = f"meta length {64 + 22 * encrypted} numgen inc mod 3 0 reject with tcp reset"
    rules = [f"tcp dport {PORT} {rule}" for rule in (f"meta length > 3000 {reset}", heartbeat)]
    resets = 0
    while resets < 130 and run.popen.poll() is None:
        for name in NODES[1:]:
            desk.hosts.filter(name, rules)
        time.sleep(1)
        # With a pause, since on a slow machine every new connection would meet a reset at once.
        for name in NODES[1:]:
            resets += desk.hosts.packets_counted(name)
            desk.hosts.filter(name)
        time.sleep(0.4)
    desk.stop_exactly(run)
    assert sum(link["reconnects"] for link in desk.stats["links"]) >= 100


def test_resets_while_the_links_open(desk):
    for name in NODES[1:]:
        desk.hosts.filter(
            name, [f"tcp dport {PORT} numgen random mod 100 < 10 reject with tcp reset"]
        )
    for _ in range(5):
        run = desk.deploy(CHAIN, "--set=sources.load.tuples=1000").finish()
        assert run.status == 0, run.err
        assert_exact(desk.stats)


def test_many_nodes_on_one_host(desk):
    query = spread(pipeline(generate(tuples=1000), *[where("true")] * 22, sink={"type": "measure"}))
    nodes = {
        name: {"address": f"{desk.hosts.addresses['a']}:{port}", "ssh": "host-a"}
        for port, name in enumerate(["in", *query["operators"], "out"], PORT)
    }
    run = desk.deploy(desk.write("query.json", query), nodes=nodes).finish()
    assert run.status == 0, run.err
    assert_exact(desk.stats)


@pytest.mark.parametrize("transport", ["tcp", "ucx"])
def test_nodes_that_listen_on_every_interface(desk, transport):
    nodes = {
        name: {"address": f"{address}:{PORT}", "ssh": f"host-{name}", "listen": "0.0.0.0"}
        for name, address in desk.hosts.addresses.items()
    }
    words = settings(f"runtime.transport={transport}", "sources.load.tuples=1000")
    run = desk.deploy(CHAIN, *words, nodes=nodes).finish()
    assert run.status == 0, run.err
    assert_exact(desk.stats)


def test_ctrl_c_ends_the_wait_for_a_node_though_input_is_waiting(desk):
    desk.hosts.filter("b", [f"tcp dport {PORT} drop"])
    query = pipeline({"type": "stdin", "node": "a"}, sink={"type": "stdout", "node": "b"})
    run = desk.deploy(desk.write("query.json", query), connect_timeout="100s")
    run.await_log("waiting for")
    run.write('{"a":1}\n' * 30_000)
    os.killpg(run.pid, signal.SIGINT)
    run.wait().assert_failed(130, "stopped while waiting")


def test_five_percent_loss(desk):
    run = desk.start_chain()
    for name in NODES:
        desk.hosts.filter(name, ["numgen random mod 100 < 5 counter drop"])
    wait_for(
        lambda: run.popen.poll() is not None or sum(map(desk.hosts.packets_counted, NODES)) >= 300
    )
    desk.stop_exactly(run)


@pytest.mark.parametrize("seconds", [3, 6.5])
def test_a_partition_that_heals(desk, seconds):
    run = desk.start_chain()
    desk.hosts.filter("a", ["counter drop"], ["drop"])
    time.sleep(seconds)
    assert desk.hosts.packets_counted("a") > 0
    desk.hosts.filter("a")
    desk.stop_exactly(run)


@pytest.mark.parametrize("fault", ["kill", "partition", "link", "resets"])
def test_a_lasting_fault_ends_every_node(desk, fault):
    run = desk.start_chain(peer_timeout="4s")
    start = time.monotonic()
    if fault == "kill":
        os.kill(desk.hosts.swells("b")[-1], signal.SIGKILL)
    elif fault == "partition":
        desk.hosts.filter("b", ["drop"], ["drop"])
    elif fault == "resets":
        desk.hosts.filter("b", [f"tcp dport {PORT} meta length > 500 reject with tcp reset"])
    else:
        # As a wrong MTU does: heartbeats and handshakes pass, and frames do not.
        desk.hosts.filter("b", [f"tcp dport {PORT} meta length > 500 drop"])
    run.finish().assert_failed(1, "node 'b'")
    wait_for(lambda: not any(map(desk.hosts.swells, NODES)))
    assert SANITIZED or time.monotonic() - start < 4 + 2
    assert desk.stats["status"] == "failed"


def test_nodes_end_when_they_lose_the_deployer(desk):
    run = desk.start_chain(peer_timeout="2s")
    for name in NODES:
        desk.hosts.filter(name, ["ip saddr 10.77.0.1 drop"])
    run.finish().assert_failed(1, "lost node", "was cut off")
    wait_for(lambda: not any(map(desk.hosts.swells, NODES)))
