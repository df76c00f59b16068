"""A limit ends the run, and `runtime.parallel` places what it can."""

import json

import pytest
from harness import columns, file, generate, pipeline, settings, spread, where


def limit(rows, **keys):
    return {"type": "limit", "rows": rows, **keys}


@pytest.mark.parametrize("place", [dict, spread])
@pytest.mark.parametrize("keys", [{}, {"tuples": 10**15}], ids=["live", "bounded"])
def test_it_ends_the_run(swell, keys, place):
    query = pipeline(generate(**keys), limit(3, offset=5000), columns("seq"), sink=file("o.csv"))
    done = swell.run(place(query))
    assert (done.status, "warning" in done.err) == (0, False), done.err
    assert (swell.folder / "o.csv").read_text() == "seq\n5000\n5001\n5002\n"


def test_it_does_not_wait_for_more_input(swell):
    run = swell.start(pipeline({"type": "stdin", "format": "jsonl"}, limit(2)))
    run.write('{"a": 1}\n{"a": 2}\n')
    assert (run.wait().status, run.rows) == (0, [{"a": 1}, {"a": 2}])


@pytest.mark.parametrize(
    ("rows", "offset", "given"), [(0, 0, 0), (20, 0, 10), (5, 8, 2), (1, 10, 0)]
)
def test_a_short_input(swell, rows, offset, given):
    done = swell.run(pipeline(generate(tuples=10), limit(rows, offset=offset)))
    assert (done.status, len(done.rows)) == (0, given)


def test_no_rows_need_no_input(swell):
    silent = {"type": "stdin", "format": "jsonl", "columns": {"a": "int64"}, "infer": False}
    run = swell.start(pipeline(silent, limit(0))).wait()
    assert (run.status, run.out) == (0, "")


def test_what_follows_sees_the_end_of_its_input(swell):
    last = {"type": "sort", "by": "seq DESC"}
    query = pipeline(generate(), limit(10**15), limit(100), last, limit(1), columns("seq"))
    assert swell.run(query).rows == [{"seq": 99}]


@pytest.mark.parametrize("other", ["in", "more"])
def test_another_sink_gets_all_its_rows(swell, other):
    query = pipeline(generate(tuples=300_000), limit(1))
    query["operators"]["more"] = limit(300_000, input="in")
    query["sinks"]["all"] = {"type": "discard", "input": other}
    done = swell.run(spread(query))
    assert (done.status, len(done.rows), swell.stats["sinks"]["all"]["rows"]) == (0, 1, 300_000)


def test_parallel_keeps_the_rows_and_their_sorted_order(swell):
    query = pipeline(
        generate(tuples=50_000),
        where("value < 50"),
        {"type": "aggregate", "group_by": "value", "select": ["sum(seq) AS s"]},
        {"type": "sort", "by": "s"},
        columns("value", "s + 1 AS t"),
    )
    alone = swell.run(query).rows
    parallel = settings('runtime.parallel=["a", "b"]')
    assert len(alone) == 50
    assert swell.run(query, *parallel).rows == alone
    plan = json.loads(swell.check(query, "--json", *parallel).out)["plan"]
    nodes = {part["id"]: "".join(part["nodes"]) for part in plan}
    assert [nodes[f"operators.op{n}"] for n in range(4)] == ["a", "ab", "a", "a"]
    query["sinks"]["out"]["input"] = "op0"
    del query["operators"]["op2"], query["operators"]["op3"]
    plan = json.loads(swell.check(query, "--json", *parallel).out)["plan"]
    assert {part["id"]: part["nodes"] for part in plan}["operators.op0"] == ["a", "b"]


def test_a_parallel_node_may_have_nothing_to_do(swell):
    done = swell.run(pipeline(generate(tuples=3)), *settings('runtime.parallel=["a", "b"]'))
    assert (done.status, len(done.rows)) == (0, 3)


def test_parallel_refuses_a_repeated_node(swell):
    words = settings('runtime.parallel=["a", "a"]')
    swell.check(pipeline(generate()), *words).assert_failed(2, "runtime.parallel[1]", "twice")
