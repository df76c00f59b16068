"""What an operator really takes when it is stopped at `state_limit`."""

import os

import pytest
from harness import SANITIZED, columns, file, generate, pipeline

pytestmark = pytest.mark.skipif(SANITIZED, reason="a sanitizer has an allocator of its own")

# A limit between two others meets the doublings of a table at other points.
LIMITS_MIB = [int(limit) for limit in os.environ.get("SWELL_STATE_LIMITS", "100").split()]
TIME = {"expression": "seq + 0", "unit": "ms"}
KEYS = {
    "number": ["seq AS k"],
    "short text": ["'k' || seq AS k"],
    "long text": ["repeat('k', 300) || seq AS k"],
    "four columns": ["seq AS k", "seq + 1 AS k2", "'k' || seq AS k3", "seq / 2 AS k4"],
}


def aggregate(*select, **keys):
    return {"type": "aggregate", "select": list(select), **keys}


def stateful(names):
    """Each operator, holding a key of these columns for every row."""
    grouped = {"group_by": names}
    few = {"group_by": "value"}
    on = " AND ".join(f"left.{name} = right.{name}" for name in names)
    pair = {"left": "op0", "right": "op0", "on": on, "within": "1s"}
    return {
        "sum": aggregate("sum(value)", **grouped),
        "texts": aggregate("min(k)", "arg_max(k, value)", **grouped),
        "distinct": aggregate("count(DISTINCT k)", **grouped),
        "distinct alone": aggregate("count(DISTINCT k)"),
        "mode": aggregate("mode(k)", **few),
        "median": aggregate("median(k)", **grouped),
        "median alone": aggregate("median(k)"),
        "list": aggregate("list(DISTINCT k)", **few),
        "sketches": aggregate("approx_count_distinct(k)", "approx_quantile(value, 0.5)", **grouped),
        "tumbling": aggregate(
            "min(k)", "count(*)", window={"type": "tumbling", "size": "1ms"}, **grouped
        ),
        "sliding": aggregate(
            "count(*)", window={"type": "sliding", "size": "40m", "every": "5m"}, **grouped
        ),
        "session": aggregate("count(*)", window={"type": "session", "gap": "1s"}, **grouped),
        "count": aggregate("count(*)", window={"type": "count", "size": 9}, **grouped),
        "top": {"type": "top", "by": "value", "limit": 2, **grouped},
        "top alone": {"type": "top", "by": "k", "limit": 10**9},
        "sort": {"type": "sort", "by": names},
        "sort with slack": {"type": "sort", "by": names, "slack": 10**9},
        "join": {"type": "join", **pair, "kind": "left", "select": ["left.value AS v"]},
        "asof": {
            "type": "asof",
            "left": "op0",
            "right": "op0",
            "on": on,
            "select": ["left.k AS k"],
        },
        "dedup": {"type": "dedup", **grouped},
        "over": {"type": "over", "select": ["lag(k) AS a", "sum(value) AS b"], **grouped},
        "over by key": {"type": "over", "by": "k", "select": ["median(value) AS a"], **few},
        "nearby": {"type": "nearby", **pair, "select": ["count(*) AS n"]},
    }


def peak_mib(swell, query, limit):
    query["runtime"] = {"state_limit": f"{limit}MiB"}
    done = swell.run(query)
    return done, swell.stats["rss_mb"]


def over(source, shape, operator):
    query = pipeline(source, columns(*KEYS[shape], "value"), operator, sink={"type": "measure"})
    if "left" in operator:
        del query["operators"]["op1"]["input"]
    return query


@pytest.mark.parametrize("limit", LIMITS_MIB)
@pytest.mark.parametrize("shape", KEYS)
@pytest.mark.parametrize("name", stateful([]))
def test_the_peak_is_near_the_limit(swell, name, shape, limit):
    operator = stateful([item.split(" AS ")[1] for item in KEYS[shape]])[name]
    source = generate(tuples=10**9, tuple_bytes=24, time=TIME)
    done, peak = peak_mib(swell, over(source, shape, operator), limit)
    done.assert_failed(1, "state_limit")
    assert peak < 1.25 * limit + 30


@pytest.mark.parametrize(
    "name", ["sum", "distinct", "median alone", "sliding", "top", "top alone", "sort"]
)
@pytest.mark.parametrize("shape", ["number", "long text"])
def test_so_it_is_while_results_are_given(swell, name, shape):
    limit = LIMITS_MIB[0]
    query = over(generate(tuples=20_000, tuple_bytes=24, time=TIME), shape, stateful(["k"])[name])
    for _ in range(2):
        peak_mib(swell, query, 100 * limit)
        held = swell.stats["operators"]["op1"]["peak_state_bytes"]
        rows = query["sources"]["in"]["tuples"]
        query["sources"]["in"]["tuples"] = int(rows * 0.9 * limit * 2**20 / held)
    done, peak = peak_mib(swell, query, limit)
    assert done.status == 0 or "state_limit" in done.err
    assert peak < 1.25 * limit + 30


@pytest.mark.parametrize("key", ["{}", "k" * 100 + "{}"], ids=["number", "text"])
def test_a_lookup(swell, key):
    limit = LIMITS_MIB[0]
    rows = limit * 2**20 // (40 + 2 * len(key))
    swell.write("table.csv", "k\n" + "\n".join(map(key.format, range(rows))))
    lookup = {"type": "lookup", "table": {"path": "table.csv"}, "on": "left.k = right.k"}
    source = file(swell.write("in.csv", "k\n" + key.format(1)))
    done, peak = peak_mib(swell, pipeline(source, lookup), limit)
    done.assert_failed(1, "state_limit")
    assert peak < 1.25 * limit + 30


def test_a_distinct_value_in_each_of_many_groups(swell):
    operator = aggregate("count(DISTINCT k)", group_by="k")
    query = over(generate(tuples=900_000, tuple_bytes=24), "short text", operator)
    done, _ = peak_mib(swell, query, 128)
    assert (done.status, swell.stats["sinks"]["out"]["rows"]) == (0, 900_000)


def test_a_join_forgets_beside_a_row_that_is_far_ahead(swell):
    time = {"expression": "seq", "unit": "ms", "delay": "0s"}
    stream = generate(tuples=1_000_000, tuple_bytes=24, time=time)
    far = file(swell.write("far.csv", "seq,value\n999999999,1\n"), time=time)
    join = {"left": "both", "right": "b", "on": "left.seq = right.seq", "within": "10ms"}
    query = {
        "sources": {"a": stream, "b": stream, "far": far},
        "operators": {
            "both": {"type": "union", "inputs": ["a", "far"]},
            "join": {"type": "join", **join, "select": ["left.value AS value"]},
        },
        "sinks": {"out": {"type": "measure", "input": "join"}},
    }
    done, _ = peak_mib(swell, query, 48)
    assert (done.status, swell.stats["sinks"]["out"]["rows"]) == (0, 1_000_000)
