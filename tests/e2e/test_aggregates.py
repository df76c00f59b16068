"""Aggregates of every type give DuckDB's answers: whole, merged in windows, and across nodes."""

import json
import math
import os
import random

import duckdb
import pytest
from harness import SANITIZED, columns, file, generate, pipeline, settings, where
from sql_values import SQL_TYPES, create_table, random_row, write_source

SEEDS = int(os.environ.get("SWELL_SEEDS", "1" if SANITIZED else "3"))
ROWS = 200
# JSON is ordered in a way of its own, and equal intervals may be spelt in several.
ORDERED = [kind for kind in SQL_TYPES if kind not in ("json", "interval")]
NUMBERS = ["int64_1 % 1000", "float64_1 % 1000", "money_1", "wide_1 % 1000"]


def in_order(call):
    """Ours goes by time where DuckDB's needs to be told."""
    return call, f"{call[:-1]} ORDER BY id)"


def calls():
    """Each is ours and DuckDB's, or one text for both."""
    for kind in SQL_TYPES:
        x = f"{kind}_1"
        yield from (
            f"count({x})",
            f"count(DISTINCT {x})",
            f"arg_min({x}, -id)",
            f"arg_max({x}, id % 7 * 999 - id)",
        )
        yield f"approx_count_distinct({x})", f"count(DISTINCT {x})"
        yield from (
            in_order(f"list({x})"),
            in_order(f"any_value({x})"),
            f"list({x} ORDER BY string_1 DESC NULLS FIRST, id)",
        )
        yield f"last({x})", f"any_value({x} ORDER BY id DESC)"
        yield (
            f"last({x} ORDER BY date_1, id)",
            f"last({x} ORDER BY date_1, id) FILTER ({x} IS NOT NULL)",
        )
    for x in (f"{kind}_1" for kind in ORDERED):
        yield from (
            f"min({x})",
            f"max({x})",
            f"quantile_disc({x}, 0.3)",
            f"list(DISTINCT {x} ORDER BY {x} DESC)",
        )
        yield from (in_order(f"arg_min(id, {x})"), in_order(f"mode({x})"))
    for x in NUMBERS:
        yield from (
            f"{name}({x})"
            for name in ("sum", "avg", "variance", "var_pop", "stddev_samp", "stddev_pop", "median")
        )
        yield from (
            f"sum(DISTINCT {x})",
            f"avg({x}) FILTER (WHERE bool_1)",
            f"quantile_cont({x}, 0.75)",
            f"quantile_disc({x}, [0.07, 1, 0])",
        )
        yield f"corr({x}, id)", f"nullif(corr({x}, id), 'nan'::DOUBLE)"
    for x in ("int64_1", "money_1", "far_1", "date_1"):
        yield f"approx_quantile({x}, 0.9)", f"quantile_disc({x}, 0.9)"
    yield from (
        "count_if(bool_1)",
        "bool_and(bool_1)",
        "bool_or(int64_1 > 15)",
        "count(*) FILTER (WHERE id % 3 = 0)",
    )
    yield from (
        "sum(wide_1)",
        "sum(money_1 * 1.19)",
        "epoch(avg(interval_1))",
        "epoch(min(interval_1))",
        "epoch(median(interval_1))",
    )
    yield from (
        "median(date_1)",
        "median(string_1)",
        "epoch(median(time_1))",
        "epoch(median(far_1))",
        "epoch(avg(far_1))",
    )
    yield from (
        in_order("string_agg(string_1)"),
        "string_agg(DISTINCT string_1, ' | ' ORDER BY string_1)",
    )
    yield "string_agg(int64_1, '' ORDER BY id DESC) FILTER (WHERE int64_1 > 0)"


CALLS = [(call, call) if isinstance(call, str) else call for call in calls()]
WINDOWS = {
    "whole": ({}, "(SELECT *, 0 AS start FROM input)"),
    "sliding": (
        {"window": {"type": "sliding", "size": "70ms", "every": "20ms"}},
        "(FROM input JOIN range(-60, 999, 20) AS starts(start) ON id >= start AND id < start + 70)",
    ),
}


def is_same(ours, theirs, is_float):
    if is_float and None not in (ours, theirs):
        return math.isclose(float(ours), float(theirs), rel_tol=1e-9, abs_tol=1e-4)
    return ours == theirs


@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize("seed", range(SEEDS))
def test_every_aggregate_agrees_with_duckdb(swell, seed, window):
    rng = random.Random(seed)
    rows = [random_row(rng) for _ in range(ROWS)]
    database = duckdb.connect(config={"threads": 1})
    create_table(database, "input", rows)
    keys, table = WINDOWS[window]
    theirs = ", ".join(f"({call})::VARCHAR, typeof({call}) = 'DOUBLE'" for _, call in CALLS)
    found = database.execute(f"SELECT start, id % 3 AS k, {theirs} FROM {table} GROUP BY start, k")
    expected = {row[:2]: row[2:] for row in found.fetchall()}

    select = [f"({call})::VARCHAR AS c{number}" for number, (call, _) in enumerate(CALLS)]
    select.append("epoch_ms(window_start) AS start" if keys else "0 * count(*) AS start")
    source = write_source(swell, "in.jsonl", rows) | {"time": {"expression": "id", "unit": "ms"}}
    aggregate = {"type": "aggregate", "group_by": "id % 3 AS k", "select": select, **keys}
    query = pipeline(source, where("id >= 0"), aggregate) | {"runtime": {"batch": 16}}
    dealt = settings(
        'operators.op0.node=["x","y","z"]', 'operators.op1.node=["y","z"]', "sources.in.node=x"
    )
    for words in ([], settings("runtime.workers=3"), dealt):
        done = swell.run(query, *words)
        assert done.status == 0, done.err
        results = {(row["start"], row["k"]): row for row in done.rows}
        assert results.keys() == expected.keys()
        wrong = {
            call: (row[f"c{number}"], expected[group][2 * number])
            for group, row in results.items()
            for number, (call, _) in enumerate(CALLS)
            if not is_same(row[f"c{number}"], *expected[group][2 * number : 2 * number + 2])
        }
        assert wrong == {}, json.dumps(wrong, indent=1)


def summed(swell, values, kind, *select):
    source = file(swell.write("in.csv", "v\n" + "\n".join(values)), columns={"v": kind})
    return swell.run(pipeline(source, {"type": "aggregate", "select": list(select)}))


def test_a_thousand_dimes_are_a_hundred(swell):
    done = summed(
        swell, ["0.10"] * 1000, "decimal(12,2)", "sum(v) AS sum", "max(v) * 1000 AS product"
    )
    assert done.out == '{"sum":100.00,"product":100.00}\n'


def test_a_sum_of_decimals_may_leave_its_range_on_the_way_but_not_at_the_end(swell):
    most = "9" * 38
    assert summed(swell, [most] * 4 + ["-" + most] * 3, "decimal(38,0)", "sum(v) AS n").rows == [
        {"n": int(most)}
    ]
    summed(swell, [most] * 4, "decimal(38,0)", "sum(v)").assert_failed(
        1, "overflow", "'sum(v)'", "4e+38"
    )


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("quantile_cont(v, 95)", ["found 95.0", "from 0 to 1"]),
        ("approx_quantile(v, [0.5, NULL])", ["found NULL"]),
        ("quantile_disc(v, v)", ["must be a constant"]),
        ("string_agg(v, v::varchar)", ["the separator must be a string in quotes"]),
        ("list(DISTINCT v ORDER BY -v)", ["'-v' is not an argument"]),
        ("sum(v) FILTER (WHERE v)", ["bool"]),
        ("sum(max(v))", ["max"]),
        ("sum(abs(v ORDER BY v))", ["ORDER BY"]),
        ("sum()", ["sum cannot take ()"]),
    ],
)
def test_a_wrong_call_is_refused(swell, call, words):
    summed(swell, ["1"], "int64", call).assert_failed(2, *words)


# Each is a function of a number that runs evenly from 0 to 1, so its quantiles are known.
SHAPES = {
    "even": ("u * 1000", lambda u: u * 1000),
    "long_tailed": ("pow(10, u * 9)", lambda u: 10 ** (u * 9)),
    "signed": ("tan((u - 0.3) * 2)", lambda u: math.tan((u - 0.3) * 2)),
    "whole": ("(1 / (1.0000001 - u))::bigint * 7", lambda u: round(1 / (1.0000001 - u)) * 7),
}
FRACTIONS = [0.01, 0.25, 0.5, 0.95, 0.99, 0.999]


@pytest.mark.skipif(SANITIZED, reason="it is about size")
@pytest.mark.parametrize("nodes", ["x", '["x","y"]'])
def test_the_approximate_aggregates_are_close_and_small_on_ten_million_values(swell, nodes):
    count = 10_000_000
    sizes = [3_000, 5_000, 70_000, 200_000, 1_000_000, count]
    select = [
        f"approx_quantile({text}, {FRACTIONS}) AS {name}" for name, (text, _) in SHAPES.items()
    ]
    select += [f"approx_count_distinct(seq % {size}) AS n{size}" for size in sizes]
    select += ["approx_count_distinct('user ' || seq) AS texts"]
    shuffled = columns("seq", f"seq * 7_654_321 % {count} / {count} AS u")
    query = pipeline(generate(tuples=count), shuffled, {"type": "aggregate", "select": select})
    done = swell.run(
        query,
        *settings("sources.in.node=x", f"operators.op0.node={nodes}", "runtime.state_limit=4MiB"),
    )
    assert done.status == 0, done.err
    (row,) = done.rows
    for name, (_, exact) in SHAPES.items():
        assert row[name] == pytest.approx([exact(fraction) for fraction in FRACTIONS], rel=0.02)
    assert [row[f"n{size}"] for size in sizes] == pytest.approx(sizes, rel=0.02)
    assert row["texts"] == pytest.approx(count, rel=0.02)
