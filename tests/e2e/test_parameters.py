"""--param, which gives a value to each $name."""

import pytest
from harness import file, pipeline, spread, where


@pytest.mark.parametrize(
    ("argument", "value"),
    [
        ("x=5", 5),
        ("x=-2.50", -2.5),
        ("x=true", True),
        ("x=01234", "01234"),
        ("x=null", "null"),
        ("x=", ""),
        ("x=a=b:c", "a=b:c"),
        ("x='); SELECT 1; -- ${HOME} $x", "'); SELECT 1; -- ${HOME} $x"),
        ("x:string=5", "5"),
        ("x:date=2024-03-10", "2024-03-10"),
        ("x:int64[]=[1, 2]", [1, 2]),
    ],
)
def test_a_value(swell, argument, value):
    assert swell.sql("SELECT $x AS x", "--param", argument).rows == [{"x": value}]


def test_a_parameter_stands_where_a_value_does(swell):
    swell.write("${a}.csv", "x;day\n1;2024-01-01\n2;2024-01-02\n3;2024-01-03\n")
    given = ["path=${a}.csv", "mark=;", "day=2024-01-02", "n=1", "by=1 day"]
    script = """SELECT x, (day + INTERVAL $by + INTERVAL $n HOUR)::DATE AS next
        FROM read_csv($path, delimiter = $mark)
        WHERE day >= $day ORDER BY $n, x DESC LIMIT $n"""
    words = [f"--param={each}" for each in given]
    for nodes in "null", '["a", "b"]':
        done = swell.sql(script, *words, f"--set=runtime.parallel={nodes}")
        assert done.rows == [{"x": 3, "next": "2024-01-04"}]


def test_a_null_may_be_compared(swell):
    done = swell.sql("SELECT $x IS NULL OR 1 = $x AS any_", '--set=params.x="NULL"')
    assert done.rows == [{"any_": True}]


def test_a_column_may_still_start_with_a_dollar(swell):
    rows = swell.write_rows("in.jsonl", [{"$id": 1, "a": {"$id": 2}}, {"$id": 0, "a": {"$id": 2}}])
    assert len(swell.run(pipeline(file(rows), where("$id = 1"))).rows) == 1
    query = spread(pipeline(file(rows), where('"$id" + a.$id = $id')))
    assert len(swell.run(query, "--param=id=3").rows) == 1


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("--param=y=1", "the parameter $x has no value"),
        ("--param=x", "expected NAME=VALUE"),
        ("--param=$x=1", "only letters, digits and _"),
        ("--param=x:int65=1", "int65"),
        ("--param=x:date=soon", "cannot read 'soon' as date"),
        ("--param=x=\udcff", "not UTF-8"),
        ("--set=params.x=now()", "expected a literal"),
        ("--set=params.x=1; SELECT 2", "bad value of $x"),
    ],
)
def test_a_wrong_one(swell, word, message):
    swell.sql("SELECT $x", word).assert_failed(2, message)


def test_one_that_is_not_used(swell):
    done = swell.sql("SELECT $xy", "--param=xy=1", "--param=x=1")
    done.assert_failed(2, "$x is given, and the query does not use it")


def test_only_a_caller_has_tables_and_takes_rows(swell):
    swell.run(pipeline({"type": "caller"})).assert_failed(2, "Python or the C++ library")
    swell.sql("SELECT 1", "--set=result.type=caller").assert_failed(2, "use stdout")
