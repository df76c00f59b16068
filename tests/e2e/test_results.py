"""The rows of a result do not depend on where or how a query runs."""

import csv

import pytest
from harness import ROOT, columns, file, generate, pipeline, settings, spread, where

RUNTIMES = [
    [],
    ["runtime.wait=poll"],
    ["runtime.wait=wave", "runtime.wave.sleep=1ms"],
    ["runtime.stages=inline"],
    ["runtime.stages=inline", "runtime.wait=wave"],
    ["runtime.queues=nonblocking"],
    ["runtime.queues=backoff"],
    ["runtime.latency_budget=0ms"],
    ["runtime.schedule=pipelined"],
    ["runtime.schedule=dynamic"],
    ["runtime.workers=1"],
    ["runtime.workers=8", "runtime.batch=7", "runtime.queues=backoff"],
    ["runtime.schedule=pipelined", "runtime.stages=inline"],
    ["runtime.batch=1"],
    ["runtime.batch=7", "runtime.coalesce=false"],
    ["runtime.frame_bytes=128", "runtime.credits.buffers=3"],
    ["runtime.credits.buffers=1", "runtime.credits.send_buffers=1"],
    ["runtime.frame_bytes=1MiB"],
]
RUNTIMES = [[f"runtime.transport={name}", *each] for name in ("tcp", "shm") for each in RUNTIMES]
every_runtime = pytest.mark.parametrize("runtime", RUNTIMES, ids=" ".join)


def value_of(seq):
    multiplier, mask = 0x9E3779B97F4A7C15, (1 << 64) - 1
    mixed = (seq % (1 << 18)) * multiplier & mask
    mixed = (mixed ^ (mixed >> 32)) * multiplier & mask
    return (mixed >> 32) * 1000 >> 32


def row_of_every_type(n):
    row = {
        "flag": n % 2 == 0,
        "ratio": n / 8 + 0.0625,
        "text": "é" * (n % 40),
        "day": f"2024-02-{n % 28 + 1:02}",
        "at": f"2024-03-10T05:00:{n % 60:02}.25Z",
        "list": [n, "x"],
        "never": None,
    }
    row = {key: None if (n + len(key)) % 7 == 0 else value for key, value in row.items()}
    return {"n": n, **row, "outer": {"inner": n}}


@every_runtime
def test_every_type_crosses_nodes_unchanged(swell, runtime):
    rows = [row_of_every_type(n) for n in range(1500)]
    swell.write_rows("in.jsonl", rows)
    query = spread(pipeline(file("in.jsonl"), where("n % 3 > 0"), columns("*")))
    result = swell.run(query, *settings(*runtime))
    assert result.status == 0, result.err
    assert result.rows == [row for row in rows if row["n"] % 3 > 0]


@every_runtime
def test_the_chain_keeps_its_count_sum_and_order(swell, runtime):
    tuples = 30_000
    chain = (ROOT / "examples" / "chain.json").read_text()
    changes = [f"sources.load.tuples={tuples}", "operators.second.where=value < 500", *runtime]
    assert swell.run(chain, *settings(*changes)).status == 0
    kept = [value for value in map(value_of, range(tuples)) if value < 500]
    assert swell.stats["sinks"]["out"] == {"rows": len(kept), "sum": sum(kept), "out_of_order": 0}
    for link, rows in zip(swell.stats["links"], [tuples, tuples, len(kept)], strict=True):
        assert link["bytes"] >= rows * 128


def test_a_row_longer_than_all_the_credits(swell):
    rows = [{"text": "ab" * 4_000_000}, {"text": "short"}]
    swell.write_rows("in.jsonl", rows)
    assert swell.run(spread(pipeline(file("in.jsonl"), where("true")))).rows == rows


def test_routes_fan_out_to_nodes_and_a_union_brings_them_back(swell):
    routes = [{"name": "low", "where": "value < 100"}, {"name": "mid", "where": "value < 900"}]
    query = {
        "sources": {"in": generate(tuples=20_000, tuple_bytes=24)},
        "operators": {
            "split": {"type": "route", "input": "in", "routes": routes},
            "low": {"input": "split.low", **columns("seq", "'low' AS band")},
            "high": {"input": "split.else", **columns("'high' AS band", "seq")},
            "both": {"type": "union", "inputs": ["low", "high"]},
        },
        "sinks": {
            "out": {"input": "both", **file("out.csv")},
            "mid": {"type": "measure", "input": "split.mid"},
        },
    }
    assert swell.run(spread(query)).status == 0
    with open(swell.folder / "out.csv") as written:
        got = list(csv.DictReader(written))
    values = list(map(value_of, range(20_000)))
    for band, belongs in (("low", lambda v: v < 100), ("high", lambda v: v >= 900)):
        expected = [seq for seq, value in enumerate(values) if belongs(value)]
        assert [int(row["seq"]) for row in got if row["band"] == band] == expected
    assert swell.stats["sinks"]["mid"]["rows"] == 20_000 - len(got)
    assert not (swell.folder / "out.csv.partial").exists()


def test_sinks_that_share_standard_output_write_whole_rows(swell):
    query = {
        "sources": {name: generate(tuples=3000, tuple_bytes=1000) for name in "ab"},
        "sinks": {f"print_{name}": {"type": "stdout", "input": name} for name in "ab"},
    }
    rows = swell.run(spread(query)).rows
    assert sorted(row["seq"] for row in rows) == sorted([*range(3000)] * 2)


def test_a_paced_generator_stamps_each_tuple_with_its_tick(swell):
    rows = swell.run(pipeline(generate(rate=2500, duration="40ms"))).rows
    assert [row["created"] - rows[0]["created"] for row in rows] == [
        seq * 1000 // 2500 * 1_000_000 for seq in range(100)
    ]
    assert {len(row["payload"]) for row in rows} == {128 - 24}


def test_paths_are_relative_to_the_query_unless_they_come_from_set(swell):
    swell.write("deep/in.csv", "a\n1\n")
    swell.write("in.csv", "a\n2\n")
    query = swell.write("deep/query.json", pipeline(file("in.csv")))
    assert swell.command("run", query).finish().rows == [{"a": 1}]
    moved = swell.command("run", *settings("sources.in.path=in.csv"), query)
    assert moved.finish().rows == [{"a": 2}]


def test_set_reaches_into_lists_and_removes_keys(swell):
    query = pipeline(generate(tuples=1, colour="red"), columns("seq", "value"))
    changes = settings("sources.in.colour=null", "operators.op0.select.1=seq + 1 AS next")
    assert swell.run(query, *changes).rows == [{"seq": 0, "next": 1}]
