"""What only the shm transport does, and how `auto` chooses."""

import os
import resource
import signal
from pathlib import Path

import pytest
from harness import columns, file, generate, is_alive, pipeline, settings, spread, wait_for, where

CHAIN = spread(pipeline(generate(tuples=100_000), where("true"), sink={"type": "measure"}))


def fan_out(receivers, **source):
    """The source feeds so many measure sinks, and shows its first row."""
    query = pipeline(generate(**source), where("seq = 0"), columns("seq"))
    for number in range(receivers):
        query["sinks"][f"r{number}"] = {"type": "measure", "input": "in", "node": f"r{number}"}
    query["sources"]["in"]["node"] = "in"
    return query


def channels(pid):
    """The access and identity of each mapping of shared memory that is large enough for frames."""
    found = set()
    for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
        span, access, _, _, inode, *name = line.split()
        start, end = (int(address, 16) for address in span.split("-"))
        if name[:1] == ["/memfd:swell"] and end - start > 1 << 20:
            found.add((access, inode))
    return found


def transports(swell):
    return {link["transport"] for link in swell.stats["links"]}


def test_auto_shares_memory_within_a_host(swell):
    assert swell.run(CHAIN).status == 0
    assert transports(swell) == {"shm"}


def test_where_memory_cannot_be_shared_auto_is_tcp_and_shm_is_an_error(swell):
    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    assert swell.run(CHAIN, preexec_fn=small_files).status == 0
    assert transports(swell) == {"tcp"}
    assert swell.stats["sinks"]["out"]["rows"] == 100_000
    refused = swell.run(CHAIN, *settings("runtime.transport=shm"), preexec_fn=small_files)
    refused.assert_failed(2, "cannot share memory", "ulimit -f", "auto or tcp")


def test_links_that_are_short_of_descriptors_use_tcp_beside_the_others(swell):
    def few_descriptors():
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))

    assert swell.run(fan_out(30, tuples=5000), preexec_fn=few_descriptors).status == 0
    assert transports(swell) == {"shm", "tcp"}
    assert [sink["rows"] for sink in swell.stats["sinks"].values()].count(5000) == 30


def test_auto_leaves_the_descriptors_that_the_query_needs(swell):
    def few_descriptors():
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))

    hops = [{**where("true"), "node": "ab"[n % 2]} for n in range(40)]
    query = pipeline(generate(tuples=1), *hops)
    query["sinks"] = {f"s{n}": {"input": "op39", **file(f"{n}.csv")} for n in range(80)}
    result = swell.run(query, preexec_fn=few_descriptors)
    assert result.status == 0, result.err


def test_a_stream_is_written_once_for_all_its_readers_and_nothing_outlives_sigkill(swell):
    named = set(os.listdir("/dev/shm"))
    run = swell.start(fan_out(4))
    run.read_row()
    sender, *receivers = nodes = run.children()
    ((access, inode),) = channels(sender)
    assert access == "rw-s"
    assert [channels(pid) for pid in receivers] == [{("r--s", inode)}] * 4
    run.signal(signal.SIGKILL)
    wait_for(lambda: not any(map(is_alive, nodes)))
    assert set(os.listdir("/dev/shm")) <= named


@pytest.mark.parametrize("runtime", [[], ["runtime.credits.buffers=1"], ["runtime.wait=wave"]])
def test_every_reader_gets_every_row(swell, runtime):
    assert swell.run(fan_out(5, tuples=200_000), *settings(*runtime)).status == 0
    first, *others = (sink for name, sink in swell.stats["sinks"].items() if name != "out")
    assert (first["rows"], first["out_of_order"]) == (200_000, 0)
    assert others == [first] * 4


def test_one_dead_reader_of_several_fails_the_query(swell):
    run = swell.start(fan_out(3))
    run.read_row()
    os.kill(run.children()[2], signal.SIGKILL)
    run.finish().assert_failed(1, "node 'r1'", "SIGKILL")
