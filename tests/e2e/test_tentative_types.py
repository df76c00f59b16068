"""Types that a sample leaves in doubt, and that the query's use of them settles."""

import pytest
from harness import columns, file, pipeline, spread, wait_for, where

STDIN = {"type": "stdin"}
BIG = 2**53 + 1
each_layout = pytest.mark.parametrize("layout", [lambda query: query, spread], ids=["one", "many"])


def feed(swell, query, first, rest):
    """The sample is over before `rest` is written."""
    query["sinks"]["probe"] = file("probe.txt", input="probe")
    query["operators"]["probe"] = columns("1 AS one") | {"input": "in"}
    run = swell.start(query)
    run.write(first)
    wait_for(lambda: (swell.folder / "probe.txt").exists() or run.popen.poll() is not None)
    return run.finish(rest.encode() if run.popen.poll() is None else b"")


def aggregate(*select):
    return {"type": "aggregate", "select": list(select)}


@each_layout
@pytest.mark.parametrize(("header", "row"), [("v\n", "{}\n"), ("", '{{"v":{}}}\n')])
def test_a_number_that_is_passed_on_or_compared_may_be_whole_or_not(swell, layout, header, row):
    query = layout(pipeline(STDIN, where(f"v > 20 AND v <> {BIG - 1} OR v = 20")))
    done = feed(
        swell, query, header + row.format(20), "".join(map(row.format, [20.4, 19.6, BIG, BIG - 1]))
    )
    assert done.out.split() == ['{"v":20}', '{"v":20.4}', f'{{"v":{BIG}}}']
    assert "warning" not in done.err


def test_so_may_one_that_is_averaged(swell):
    done = feed(swell, pipeline(STDIN, aggregate("avg(v) AS a")), '{"v":20}\n', '{"v":20.5}\n')
    assert (done.rows, "warning" in done.err) == ([{"a": 20.25}], False)


def test_such_a_number_is_still_no_text(swell):
    sink = {"type": "stdout", "format": "csv", "spreadsheet": True}
    done = feed(swell, pipeline(STDIN, sink=sink), "v\n-1\n", "-1.5\nabc\n")
    done.assert_failed(1, "'abc' does not fit")
    assert done.out == "v\n-1\n-1.5\n"


def test_one_that_is_computed_with_stays_whole_and_is_warned_of(swell):
    done = feed(swell, pipeline(STDIN, aggregate("sum(v) AS s")), "v\n1\n", f"{BIG}\n")
    assert done.rows == [{"s": BIG + 1}]
    assert "only 1 row" in done.err and '"columns"' in done.err


@each_layout
@pytest.mark.parametrize(
    ("item", "cell", "value"),
    [
        ("v * 2", "1.5", 3),
        ("upper(v)", "a", "A"),
        ("year(v)", "2024-03-10", 2024),
        ("NOT v", "true", False),
    ],
)
def test_a_column_with_no_value_yet_takes_the_type_of_its_use(swell, layout, item, cell, value):
    done = feed(swell, layout(pipeline(STDIN, columns(f"{item} AS x"))), "k,v\na,\n", f"b,{cell}\n")
    assert done.rows == [{"x": None}, {"x": value}], done.err


@each_layout
def test_a_key_may_come_later(swell, layout):
    query = layout(pipeline(STDIN, where("error.code > 1"), columns("level", "took + 1 AS t")))
    later = '{"level":"b","error":{"code":5},"took":1.5}\n'
    done = feed(swell, query, '{"level":"a"}\n', later)
    assert done.rows == [{"level": "b", "t": 2.5}]
    assert "no row so far has the key 'took'" in done.err


@pytest.mark.parametrize(
    ("condition", "advice"), [("levl = 'a'", "'level'"), ('level = "b"', "single quotes")]
)
def test_a_likely_slip_is_still_refused(swell, condition, advice):
    feed(swell, pipeline(STDIN, where(condition)), '{"level":"a"}\n', "").assert_failed(2, advice)


@pytest.mark.parametrize(
    ("item", "value"),
    [
        ("c", None),
        ("c + 1", None),
        ("c IS NULL", True),
        ("lower(c)", "na"),
        ("c IN ('NA', 'US')", True),
    ],
)
def test_na_is_text_only_where_the_query_needs_text(swell, item, value):
    done = swell.run(pipeline(file(swell.write("in.csv", "n,c\n1,NA\n")), columns(f"{item} AS x")))
    assert done.rows == [{"x": value}]


@pytest.mark.parametrize(
    ("cells", "item", "values"),
    [
        ("NULL", "coalesce(c, 'none')", ["none"]),
        ("NULL", "c = 'NULL'", [True]),
        ("1 n/a", "c + 1", [2, None]),
        ("1 n/a", "CAST(nullif(c, 'n/a') AS BIGINT) + 1", [2, None]),
        ("+1.5 -2", "c LIKE '+%'", [True, False]),
    ],
)
def test_so_is_any_other_value_that_has_two_readings(swell, cells, item, values):
    path = swell.write("in.csv", "n,c\n" + "".join(f"1,{cell}\n" for cell in cells.split()))
    assert [
        row["x"] for row in swell.run(pipeline(file(path), columns(f"{item} AS x"))).rows
    ] == values


def test_a_number_of_any_size_is_compared(swell):
    done = feed(swell, pipeline(STDIN, where("v > 0")), "v\n20\n", "1e30\n1e-30\n0\n")
    assert done.rows == [{"v": 20}, {"v": 1e30}, {"v": 1e-30}]
