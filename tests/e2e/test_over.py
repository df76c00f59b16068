"""The operators that follow the watermark row by row: over, asof and dedup."""

import json

import pytest
from harness import SANITIZED, columns, file, generate, pipeline

TYPES = {"t": "int64", "k": "string", "v": "int64"}
TIME = {"column": "t", "unit": "s", "delay": "0s"}
LIVE = {"type": "stdin", "format": "jsonl", "columns": TYPES, "infer": False, "time": TIME}


def over(*select, **keys):
    return {"type": "over", "select": list(select), **keys}


def lines(*rows):
    return "".join(json.dumps(dict(zip(TYPES, row, strict=True))) + "\n" for row in rows)


def ticks(swell, *rows):
    return file(swell.write("ticks.jsonl", lines(*rows)), time=TIME)


def test_a_row_leaves_once_the_watermark_has_passed_it(swell):
    run = swell.start(pipeline(LIVE, over("sum(v) AS total", "lag(v) AS before", group_by="k")))
    run.write(lines((1, "a", 10), (2, "b", 5)))
    assert run.read_row() == {"total": 10, "before": None}
    run.write(lines((3, "a", 7)))
    assert run.read_row() == {"total": 5, "before": None}
    assert not run.has_output(0.2)
    run.write(lines((3, "a", 1), (4, "b", 0)))
    assert [run.read_row(), run.read_row()] == [
        {"total": 18, "before": 10},
        {"total": 18, "before": 7},
    ]
    assert run.finish().rows == [{"total": 5, "before": 5}]


def test_a_lead_holds_back_only_its_own_key(swell):
    run = swell.start(pipeline(LIVE, over("v", "lead(v) AS next", group_by="k")))
    run.write(lines((1, "a", 1), (2, "b", 2), (3, "b", 3), (4, "c", 4)))
    assert run.read_row() == {"v": 2, "next": 3}
    assert sorted(row["v"] for row in run.finish().rows) == [1, 3, 4]


@pytest.mark.parametrize(
    "call", ["lead(v)", "sum(v) OVER (RANGE BETWEEN CURRENT ROW AND INTERVAL 30 SECOND FOLLOWING)"]
)
def test_a_row_that_waits_is_not_late_downstream(swell, call):
    source = ticks(swell, (0, "rare", 1), *((t, "common", 1) for t in range(1, 100)))
    count = {"type": "aggregate", "window": {"type": "tumbling", "size": "10s"}}
    query = pipeline(source, over(call, group_by="k"), count | {"select": ["count(*) AS n"]})
    assert [row["n"] for row in swell.run(query, "--set", "runtime.batch=1").rows] == [10] * 10


def as_of_itself(source, sink=None):
    pairs = {"type": "asof", "left": "in", "right": "in", "strict": True, "kind": "left"}
    query = pipeline(source, sink=sink)
    query["operators"]["op0"] = pairs
    query["sinks"]["out"]["input"] = "op0"
    return query, pairs


def test_so_does_a_row_of_an_as_of_join(swell):
    query, pairs = as_of_itself(LIVE)
    pairs |= {"on": "left.k = right.k", "select": ["left.v AS v", "right.v AS was"]}
    run = swell.start(query)
    run.write(lines((1, "a", 10), (2, "a", 20)))
    assert run.read_row() == {"v": 10, "was": None}
    assert not run.has_output(0.2)
    run.write(lines((3, "b", 30)))
    assert run.read_row() == {"v": 20, "was": 10}
    assert run.finish().rows == [{"v": 30, "was": None}]


STREAMING = {
    "running total": over("sum(value) AS a", "first_value(seq) AS b", group_by="value"),
    "lag": over("lag(seq, 2) AS a", "rank() AS b", group_by="value"),
    "sliding": over("max(seq) OVER (RANGE INTERVAL 5 SECOND PRECEDING) AS a", group_by="value"),
    "dedup": {"type": "dedup", "group_by": "seq", "within": "5s"},
    "asof": None,
}


@pytest.mark.skipif(SANITIZED, reason="it is about size")
@pytest.mark.parametrize("name", STREAMING)
def test_state_is_flat_over_ten_times_the_input(swell, name):
    def peak(tuples):
        time = {"expression": "seq", "unit": "ms", "delay": "0s"}
        source, sink = generate(tuples=tuples, tuple_bytes=24, time=time), {"type": "discard"}
        query, pairs = as_of_itself(source, sink)
        pairs["on"] = "left.value = right.value"
        if STREAMING[name]:
            query = pipeline(source, STREAMING[name], sink=sink)
        done = swell.run(query, "--set", "runtime.batch=256")
        assert (done.status, swell.stats["sinks"]["out"]["rows"]) == (0, tuples)
        return swell.stats["operators"]["op0"]["peak_state_bytes"]

    # An as-of join also holds whatever one input is ahead of the other by.
    assert peak(400_000) < 2 * peak(40_000) + (0 if STREAMING[name] else 8 << 20)


def test_a_sliding_sum_forgets_a_large_float_exactly(swell):
    source = ticks(swell, (1, "a", 10**18), (2, "a", 1), (3, "a", 1))
    done = swell.run(pipeline(source, over("sum(v * 1e3) OVER (ROWS 1 PRECEDING) AS s")))
    assert done.rows[-1] == {"s": 2000.0}


@pytest.mark.parametrize("call", ["sum(v)", "sum(DISTINCT v)"])
def test_the_rows_before_an_overflow_are_delivered(swell, call):
    source = ticks(swell, (1, "a", 1), (2, "a", 2**62), (3, "a", 2**62 + 1), (4, "a", 0))
    done = swell.run(pipeline(source, over(f"{call} AS s")), "--set", "sources.in.time.delay=1h")
    done.assert_failed(1, call)
    assert done.rows == [{"s": 1}, {"s": 2**62 + 1}]


def test_an_empty_input_gives_no_row(swell):
    source = file(swell.write("empty.csv", ""))
    for operator in (over("*", "lag(v) AS a", "sum(v) AS b", by="t"), {"type": "dedup"}):
        done = swell.run(pipeline(source, operator))
        assert (done.status, done.out) == (0, ""), done.err


@pytest.mark.parametrize(
    ("operator", "words"),
    [
        (over("v + 1"), "no window function"),
        (over("sum(v) OVER ()"), "the whole partition"),
        (over("lag(lag(v))"), "the over operator"),
        (over("lag(v, v)"), "a whole number"),
        (over("rank(v)"), "rank()"),
        (over("lag(v IGNORE NULLS)"), "IGNORE NULLS"),
        (over("sum(v) OVER (PARTITION BY k)"), "`group_by`"),
        (over("sum(v) OVER (GROUPS 1 PRECEDING)"), "only ROWS and RANGE"),
        (over("sum(v) OVER (ROWS 1 FOLLOWING)"), "ends before it starts"),
        (over("sum(v) OVER (ROWS -1 PRECEDING)"), "0 or more"),
        (over("sum(v) OVER (RANGE 5 PRECEDING)"), "INTERVAL '5' SECOND"),
        (over("sum(v) OVER (RANGE INTERVAL 1 MONTH PRECEDING)"), "in days"),
        (over("sum(v) OVER (RANGE 5 PRECEDING)", by=["v", "k"]), "one key"),
        (over("sum(v)", by="v", then_by="k"), "with `by`"),
        (over("abs(v) OVER (ROWS 1 PRECEDING) + sum(v)"), "misplaced OVER"),
        (columns("lag(v)"), "the over operator"),
        ({"type": "aggregate", "select": ["sum(v) OVER (ROWS 1 PRECEDING)"]}, "misplaced OVER"),
    ],
)
def test_refusals(swell, operator, words):
    swell.check(pipeline(ticks(swell, (1, "a", 1)), operator)).assert_failed(2, words)


def test_no_result_is_offered_as_a_column(swell):
    done = swell.check(pipeline(ticks(swell, (1, "a", 1)), over("nothing", "sum(v)")))
    done.assert_failed(2, "'k', 'v'")
    assert "''" not in done.err


def test_a_live_stream_cannot_wait_for_its_end(swell):
    source = generate(time={"expression": "seq", "unit": "ms", "delay": "0s"})
    whole = over("sum(value) OVER (ROWS BETWEEN 1 PRECEDING AND UNBOUNDED FOLLOWING)")
    swell.check(pipeline(source, whole)).assert_failed(2, "is live", "UNBOUNDED FOLLOWING")
    swell.check(pipeline(source, over("rank()", by="value"))).assert_failed(2, "leave out `by`")


def test_dedup_lets_a_key_pass_again_after_within(swell):
    source = ticks(swell, *((t, k, t) for t in range(25) for k in ("a", None)))
    done = swell.run(pipeline(source, {"type": "dedup", "group_by": "k", "within": "10s"}))
    assert [row["v"] for row in done.rows] == [0, 0, 10, 10, 20, 20]


def test_dedup_goes_by_whole_rows_unless_it_has_keys(swell):
    rows = [{"o": {"x": 1}, "l": [1]}, {"o": None, "l": [1]}, {"o": {"x": None}, "l": [1]}]
    source = file(swell.write_rows("in.jsonl", rows * 3))
    assert swell.run(pipeline(source, {"type": "dedup"})).rows == rows


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"type": "asof", "on": "left.v < right.v"}, "only equalities"),
        ({"kind": "semi", "select": ["right.v"]}, "no column of the right"),
        ({"within": {"from": "2s", "to": "1s"}}, "less than `from`"),
        ({"within": "1s", "window": {"type": "tumbling", "size": "1s"}}, "leave one out"),
        ({"window": {"type": "session", "gap": "1s"}}, "only 'tumbling'"),
    ],
)
def test_refusals_of_joins(swell, keys, words):
    query = pipeline(ticks(swell, (1, "a", 1)), sink={"type": "discard", "input": "j"})
    query["operators"]["j"] = {"type": "join", "left": "in", "right": "in", "on": "true"} | keys
    swell.check(query).assert_failed(2, words)
