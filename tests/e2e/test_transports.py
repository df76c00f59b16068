"""The other transports behave as TCP does, and keep to themselves."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from harness import (
    PROGRAM,
    SANITIZED,
    file,
    generate,
    lacking,
    pipeline,
    preloading,
    settings,
    spread,
    tcp_sockets,
    wait_until_still,
    where,
)

TRANSPORTS = {
    "libfabric": ["runtime.transport=libfabric"],
    "rxm": ["runtime.transport=libfabric", "runtime.provider=tcp;ofi_rxm"],
    "ucx": ["runtime.transport=ucx"],
    "shm": ["runtime.transport=shm"],
}
each_transport = pytest.mark.parametrize("transport", TRANSPORTS.values(), ids=TRANSPORTS)
LIVE = spread(pipeline({"type": "stdin"}, where("true")))
CHAIN = spread(pipeline(generate(tuples=100_000), where("value < 500"), sink={"type": "measure"}))


def start_live(swell, *changes):
    run = swell.start(LIVE, *settings(*changes))
    run.write('{"a":1}\n')
    assert run.read_row() == {"a": 1}
    return run


@each_transport
@pytest.mark.parametrize(
    "runtime",
    [
        ["runtime.wait=poll"],
        ["runtime.wait=interrupt"],
        ["runtime.wait=wave"],
        ["runtime.stages=inline", "runtime.credits.buffers=1"],
        ["runtime.credits.buffers=1000", "runtime.frame_bytes=1000"],
        ["runtime.frame_bytes=1MiB", "runtime.credits.buffers=5"],
    ],
    ids=" ".join,
)
def test_the_chain_gives_what_it_gives_on_tcp(swell, transport, runtime):
    swell.run(CHAIN, *settings("runtime.transport=tcp"))
    expected = swell.stats["sinks"]
    result = swell.run(CHAIN, "--quiet", *settings(*transport, *runtime))
    assert (result.status, result.out, result.err) == (0, "", "")
    assert swell.stats["sinks"] == expected
    assert {f"runtime.transport={link['transport']}" for link in swell.stats["links"]} == {
        transport[0]
    }


@each_transport
def test_a_row_longer_than_all_the_credits(swell, transport):
    rows = [{"text": "ab" * 4_000_000}, {"text": "short"}]
    swell.write_rows("in.jsonl", rows)
    assert swell.run(spread(pipeline(file("in.jsonl"))), *settings(*transport)).rows == rows


@each_transport
def test_after_a_burst_it_is_idle_and_sigterm_drains(swell, transport):
    run = start_live(swell, *transport)
    for _ in range(20):
        run.write('{"a":2}\n' * 500)
        assert [run.read_row() for _ in range(500)] == [{"a": 2}] * 500
    wait_until_still(run.children())
    run.write('{"a":3}\n')
    os.killpg(run.pid, signal.SIGTERM)
    assert (run.wait().status, run.rows) == (0, [{"a": 3}])


@each_transport
def test_a_killed_node(swell, transport):
    run = swell.start(spread(pipeline(generate(), where("true"))), *settings(*transport))
    run.read_row()
    os.kill(run.children()[1], signal.SIGKILL)
    run.finish().assert_failed(1, "node 'op0'", "SIGKILL")


@each_transport
def test_it_takes_no_signal_and_uses_only_loopback(swell, transport):
    def caught(pid):
        return int(Path(f"/proc/{pid}/status").read_text().split("SigCgt:")[1].split()[0], 16)

    plain = start_live(swell)
    run = start_live(swell, *transport)
    assert caught(run.pid) & ~caught(plain.pid) & (2**31 - 1) == 0
    for node, twin in zip(run.children(), plain.children(), strict=True):
        assert caught(node) == caught(twin)
        assert {host for host, _, _ in tcp_sockets(node)} == {"0100007F"}


@pytest.mark.parametrize("provider", ["shm", "net", "net;ofi_rxm"])
def test_a_provider_that_cannot_block_says_so(swell, provider):
    if f"\n    {provider.partition(';')[0]} " not in swell.command("info").finish().out:
        lacking("this libfabric does not have it")
    changes = settings("runtime.transport=libfabric", f"runtime.provider={provider}")
    refused = swell.run(CHAIN, *changes, *settings("runtime.wait=interrupt"))
    refused.assert_failed(2, provider, "cannot block", "wave")
    polled = swell.run(CHAIN, *changes)
    assert (polled.status, polled.err.count("cannot block")) == (0, 1)


@pytest.mark.parametrize("query", [CHAIN, pipeline(generate(tuples=1))], ids=["links", "no links"])
@pytest.mark.parametrize(
    ("provider", "words"),
    [
        ("tpc", ["no provider 'tpc'", "tcp, tcp;ofi_rxm"]),
        ("TCP", ["no provider 'TCP'"]),
        ("verbs", ["'verbs'", "device"]),
        ("sockets", ["deprecated", "tcp"]),
    ],
)
def test_a_provider_that_is_not_here_is_never_replaced(swell, query, provider, words):
    changes = settings("runtime.transport=libfabric", f"runtime.provider={provider}")
    swell.run(query, *changes).assert_failed(2, *words)
    swell.check(query, *changes).assert_failed(2, *words)


@pytest.mark.parametrize(
    ("name", "library", "package"),
    [("libfabric", "libfabric.so.1", "libfabric1"), ("ucx", "libucp.so.0", "libucx0")],
)
def test_without_its_library_only_that_transport_is_lost(swell, name, library, package):
    swell.write(f"broken/{library}", "")
    env = os.environ | {"LD_LIBRARY_PATH": str(swell.folder / "broken")}
    result = swell.run(CHAIN, *settings(f"runtime.transport={name}"), env=env)
    result.assert_failed(2, library, f"install the package {package}")
    assert swell.run(CHAIN, env=env).status == 0
    assert f"install the package {package}" in swell.command("info", env=env).finish().out


def test_more_credits_than_a_provider_can_post(swell):
    changes = settings("runtime.transport=libfabric", "runtime.credits.buffers=2000")
    swell.run(CHAIN, *changes).assert_failed(2, "credits.buffers", "at most 1024")


@pytest.mark.parametrize(("address", "verdict"), [("127.0.0.2", "works"), ("::1", "IPv6")])
def test_ucx_on_other_loopback_addresses(swell, address, verdict):
    lines = swell.command("info", "--address", address).finish().out.splitlines()
    assert verdict in next(line for line in lines if line.startswith("  ucx"))


def test_the_program_runs_without_its_modules(swell):
    alone = shutil.copy(PROGRAM, swell.folder)
    info = subprocess.run([alone, "info"], capture_output=True, text=True, check=True).stdout
    assert "swell-ucx.so is missing" in info and "swell-libfabric.so is missing" in info


def test_info_says_what_works_and_why_the_rest_does_not(swell):
    result = swell.command("info").finish()
    lines = [" ".join(line.split()) for line in result.out.splitlines()]
    assert (result.status, result.err) == (0, "")
    for start in (
        "tcp works: the",
        "tcp works: libfabric",
        "tcp;ofi_rxm works",
        "ucx works",
        "shm works",
        "verbs unavailable: ",
    ):
        assert any(line.startswith(start) for line in lines), result.out


def test_libfabric_is_given_what_verbs_needs(swell):
    done = swell.run(CHAIN, *settings(*TRANSPORTS["libfabric"]), env=preloading("watch_fabric"))
    assert done.err.count("caller: destination set, queue ample") == 2, done.err


@pytest.mark.parametrize(("provider", "early"), [("tcp", True), ("verbs", False), ("efa", False)])
def test_only_a_provider_with_no_device_starts_before_the_fork(swell, provider, early):
    changes = settings("runtime.transport=libfabric", f"runtime.provider={provider}")
    done = swell.run(CHAIN, *changes, env=preloading("watch_fabric"))
    assert "providers start" in done.err
    assert (f"providers start in process {done.pid}\n" in done.err) == early


def test_the_shm_provider_leaves_no_file_after_a_kill(swell):
    run = start_live(swell, "runtime.transport=libfabric", "runtime.provider=shm")
    nodes = run.children()
    os.killpg(run.pid, signal.SIGKILL)
    assert [path for node in nodes for path in Path("/dev/shm").glob(f"{node}:*")] == []


@pytest.mark.skipif(SANITIZED, reason="it is about memory")
def test_many_ucx_links_between_two_nodes(swell):
    names = [f"s{number}" for number in range(200)]
    query = {
        "sources": {name: generate(tuples=1000, node="a") for name in names},
        "operators": {"all": {"type": "union", "inputs": names, "node": "b"}},
        "sinks": {"out": {"type": "measure", "input": "all"}},
    }
    done = swell.run(query, *settings(*TRANSPORTS["ucx"]))
    assert (done.status, swell.stats["sinks"]["out"]["rows"]) == (0, 200_000), done.err
    assert swell.stats["rss_mb"] < 500
