"""An operator's "on_error": "skip", and its stream of errors."""

import json

import pytest
from harness import columns, file, pipeline, settings, where

NUMBER = "CAST(t AS BIGINT)"
TIME = {"column": "n", "unit": "s"}
ROWS = [{"n": n, "t": "x" if n in (2, 3, 7) else str(n)} for n in range(9)]
GOOD = [0, 1, 4, 5, 6, 8]
PAIR = {"left": "in", "right": "other", "within": "1ms", "on": "left.n = right.n"}
LEFT = "CAST(left.t AS BIGINT)"


def run(swell, operator, *words):
    source = file(swell.write_rows("in.jsonl", ROWS), time=TIME)
    query = pipeline(source, operator | {"on_error": "skip"})
    if "left" in operator:
        query["sources"]["other"] = source
        del query["operators"]["op0"]["input"]
    query["sinks"]["errors"] = file("errors.jsonl", input="op0.errors")
    done = swell.run(query, *words)
    assert done.status == 0, done.err
    errors = [json.loads(line) for line in (swell.folder / "errors.jsonl").read_text().splitlines()]
    assert len(errors) == swell.stats["operators"]["op0"]["bad"] == 3
    assert all("'x'" in row["error"] for row in errors)
    assert "3 bad" in done.err and "the row is skipped" in done.err
    return done.rows, errors


@pytest.mark.parametrize(
    "runtime", [[], ["runtime.workers=3"], ['operators.op0.node=["a","b"]']], ids=str
)
@pytest.mark.parametrize(
    "operator",
    [
        where(f"{NUMBER} >= 0"),
        columns(f"{NUMBER} AS n"),
        {"type": "aggregate", "group_by": f"{NUMBER} AS n"},
        {"type": "aggregate", "group_by": "t", "select": [f"sum({NUMBER}) AS n"]},
        {"type": "top", "group_by": "t", "by": NUMBER, "limit": 1},
    ],
    ids=lambda operator: operator["type"],
)
def test_a_bad_row_is_given_whole(swell, operator, runtime):
    rows, errors = run(swell, operator, *settings(*runtime))
    assert sorted(int(row.get("t", row["n"])) for row in rows) == GOOD
    assert sorted(json.loads(row["text"])["n"][17:19] for row in errors) == ["02", "03", "07"]


@pytest.mark.parametrize(
    "operator",
    [
        {"type": "sort", "by": NUMBER},
        {"type": "aggregate", "group_by": "n", "select": ["CAST(min(t) AS BIGINT) AS t"]},
        {"type": "join", **PAIR, "select": [f"{LEFT} AS t"]},
        {
            "type": "join",
            **PAIR,
            "on": f"left.n = right.n AND {LEFT} < 9 + length(right.t)",
            "select": ["left.t AS t"],
        },
        {"type": "nearby", **PAIR, "select": [f"sum({LEFT}) AS total"]},
    ],
    ids=lambda operator: operator["type"],
)
def test_a_result_or_a_pair_is_skipped_too(swell, operator):
    rows, _ = run(swell, operator)
    values = [row.get("total", row["t"]) for row in rows]
    assert sorted(int(value) for value in values if value is not None) == GOOD


def test_without_the_key_there_is_no_such_stream(swell):
    query = pipeline(file(swell.write_rows("in.jsonl", ROWS)), columns(f"{NUMBER} AS n"))
    done = swell.run(query)
    done.assert_failed(1, "'x'")
    assert done.rows == [{"n": 0}, {"n": 1}]
    swell.run(query, *settings("sinks.out.input=op0.errors")).assert_failed(2, "on_error")
