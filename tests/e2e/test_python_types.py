"""Arrow's arrays and Python's values, into the engine and out again."""

from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from package import swell

MOMENT = datetime(2024, 3, 10, 5, 0, 1, 2)
ITEM = pa.field("element", pa.int64())
# Each of Swell's types, with whether its layout is Arrow's.
OWN_TYPES = {
    "bool": (pa.bool_(), [True, False], False),
    "int64": (pa.int64(), [-(2**63), 2**63 - 1], True),
    "float64": (pa.float64(), [0.1, -1e300], True),
    "decimal(12,2)": (pa.decimal128(12, 2), [Decimal("-0.01"), Decimal("9999999999.99")], False),
    "decimal(38,3)": (pa.decimal128(38, 3), [Decimal("9" * 35 + ".999"), Decimal("-1.000")], True),
    "string": (pa.string(), ["Tromsø\0'", ""], True),
    "blob": (pa.binary(), [b"\xff\0", b""], True),
    "json": (pa.json_(), ['{"a":[1]}', "2"], False),
    "date": (pa.date32(), [date(1, 1, 1), date(9999, 12, 31)], False),
    "timestamp": (pa.timestamp("ns"), [MOMENT, datetime(1700, 1, 1)], True),
    "timestamp_us": (pa.timestamp("us"), [MOMENT, datetime(9999, 1, 1)], True),
    "time": (pa.time64("ns"), [time(23, 59, 59, 999999), time()], True),
    "interval": (pa.month_day_nano_interval(), [(14, -3, 5000), (0, 0, 0)], True),
    "int64[]": (pa.list_(ITEM), [[1, None], []], False),
    "struct(sku string, n int64[])": (
        pa.struct({"sku": pa.string(), "n": pa.list_(ITEM)}),
        [{"sku": "a", "n": [1]}, {"sku": None, "n": None}],
        False,
    ),
}


def column_of(name, copies=1):
    kind, values, _ = OWN_TYPES[name]
    return pa.array([*values, None] * copies, kind)


def through(array, query="SELECT * FROM t", **options):
    table = swell.sql(query, tables={"t": pa.table({"x": array})}, **options).to_arrow()
    table.validate(full=True)
    return table["x"]


@pytest.mark.parametrize("name", OWN_TYPES)
@pytest.mark.parametrize("start", [0, 1, 8, 70_001])
def test_a_type_makes_the_round_trip(name, start):
    given = column_of(name, 25_000)[start:]
    assert through(given).combine_chunks().equals(given)


@pytest.mark.parametrize("name", OWN_TYPES)
def test_some_rows_of_a_type(name):
    given = column_of(name, 10)
    table = pa.table({"x": given, "n": range(30)})
    chosen = swell.sql("SELECT x FROM t WHERE n % 2 = 1", tables={"t": table}).to_arrow()
    assert chosen["x"].combine_chunks().equals(given.take(list(range(1, 30, 2))))
    assert through(given, "FROM t LIMIT 7 OFFSET 4").combine_chunks().equals(given[4:11])
    assert through(given[:0]).type == given.type


@pytest.mark.parametrize("name", [name for name, entry in OWN_TYPES.items() if entry[2]])
def test_a_layout_that_agrees_is_not_copied(name):
    given = column_of(name, 1000)
    [taken] = through(given).chunks
    assert [each.address for each in taken.buffers()] == [each.address for each in given.buffers()]


@pytest.mark.parametrize("name", OWN_TYPES)
def test_a_type_passes_through_a_function(name):
    given = column_of(name, 5)
    same = {"same": swell.Function(lambda values: values, [name], name)}
    assert (
        through(given, "SELECT same(x) AS x FROM t", functions=same).combine_chunks().equals(given)
    )


@pytest.mark.parametrize("name", OWN_TYPES)
def test_rows_have_pythons_own_values(name):
    rows = swell.sql("FROM t", tables={"t": pa.table({"x": column_of(name)})}).rows()
    spans = [timedelta(days=14 * 30 - 3, microseconds=5), timedelta()]
    assert list(rows) == [
        (each,) for each in [*(spans if name == "interval" else OWN_TYPES[name][1]), None]
    ]


@pytest.mark.parametrize("name", OWN_TYPES)
def test_pandas_and_polars_take_every_type(name):
    result = swell.sql("FROM t", tables={"t": pa.table({"x": column_of(name)})})
    assert list(result.to_pandas()["x"].isna()) == [False, False, True]
    assert result.to_polars()["x"].is_null().to_list() == [False, False, True]


@pytest.mark.parametrize(
    ("kind", "values", "becomes"),
    [
        (pa.int8(), [-128], pa.int64()),
        (pa.int32(), [-(2**31)], pa.int64()),
        (pa.uint64(), [2**64 - 1], pa.decimal128(20, 0)),
        (pa.float32(), [0.5], pa.float64()),
        (pa.large_string(), ["å", "b"], pa.string()),
        (pa.string_view(), ["short", "ø is longer than twelve bytes"], pa.string()),
        (pa.dictionary(pa.int8(), pa.string()), ["a", "b", "a"], pa.string()),
        (pa.timestamp("s"), [datetime(2024, 1, 1)], pa.timestamp("us")),
        (pa.time64("us"), [time(1, 2, 3, 4)], pa.time64("ns")),
        (pa.large_list(pa.int16()), [[1, 2]], pa.list_(ITEM)),
        (pa.null(), [None], pa.null()),
    ],
    ids=str,
)
def test_another_type_becomes_the_nearest(kind, values, becomes):
    taken = through(pa.array([None, *values, None] * 5, kind)[1:])
    assert (taken.type, taken.to_pylist()) == (becomes, ([None, *values, None] * 5)[1:])


def test_the_frames_of_other_libraries():
    rows = {"shop": ["a", "b", "a"], "total": [1, 2, 2**60 + 1]}
    relation = duckdb.sql(
        "SELECT unnest($1) AS shop, unnest($2) AS total", params=list(rows.values())
    )
    for frame in pd.DataFrame(rows), pl.DataFrame(rows), pa.record_batch(rows), relation:
        result = swell.sql(
            "SELECT shop, max(total) FROM sales GROUP BY shop ORDER BY 1", tables={"Sales": frame}
        )
        assert list(result.rows()) == [("a", 2**60 + 1), ("b", 2)]


def test_other_libraries_read_a_result_as_it_comes():
    def numbers():
        return swell.sql(
            "CREATE TABLE g WITH (type = 'generate', tuples = 100000); SELECT seq FROM g"
        )

    result = numbers()  # noqa: F841
    assert duckdb.sql("SELECT sum(seq) FROM result").fetchall() == [(4999950000,)]
    assert pl.DataFrame(numbers()).height == pa.table(numbers()).num_rows == 100000
    assert list(swell.sql("SELECT count(*) FROM t", tables={"t": numbers()}).rows()) == [(100000,)]
    batch = next(iter(numbers()))
    assert (
        pa.record_batch(batch).num_rows
        == len(batch.to_pandas())
        == batch.to_polars().height
        == len(batch)
    )


def test_pandas_keeps_integers_beside_nulls():
    frame = swell.sql("FROM t", tables={"t": pa.table({"x": [2**60 + 1, None]})}).to_pandas()
    assert frame["x"][0] == 2**60 + 1
    assert swell.sql("SELECT [(1 << 60) + 1, NULL] AS x").to_pandas()["x"][0][0] == 2**60 + 1


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (np.True_, "true"),
        (np.float32(0.5), "0.5"),
        (np.arange(2), "[0, 1]"),
        (np.timedelta64(5, "ns"), "00:00:00.000000005"),
        (pd.Timedelta(5, "ns"), "00:00:00.000000005"),
        (np.datetime64(5, "ns"), "1970-01-01 00:00:00.000000005"),
        (pd.NaT, None),
        (pd.NA, None),
    ],
    ids=repr,
)
def test_a_parameter_of_numpy_or_pandas(value, text):
    assert list(swell.sql("SELECT $x::VARCHAR", params={"x": value}).rows()) == [(text,)]


def test_a_time_with_a_zone_is_in_utc_and_nan_is_null():
    oslo = pa.array([datetime(2024, 1, 1, tzinfo=UTC)], pa.timestamp("us", "Europe/Oslo"))
    assert through(oslo).to_pylist() == [datetime(2024, 1, 1)]
    assert through(pa.array([1.5, float("nan"), float("inf")])).to_pylist() == [1.5, None, None]


def test_a_nested_object_of_json_is_a_struct(tmp_path):
    (tmp_path / "in.jsonl").write_text('{"a": {"b": 1, "c": {"d": "x"}}}\n{"a": null}\n')
    result = swell.sql("FROM $path", params={"path": str(tmp_path / "in.jsonl")})
    assert result.to_arrow().to_pylist() == [{"a": {"b": 1, "c": {"d": "x"}}}, {"a": None}]


def test_a_value_that_no_type_holds():
    broken = pa.array([b"ok", b"\xff"]).view(pa.string())
    with pytest.raises(swell.Error, match="tables.t.*column 'x'.*not UTF-8"):
        through(broken)
    union = pa.UnionArray.from_sparse(pa.array([0], pa.int8()), [pa.array([1])])
    with pytest.raises(swell.QueryError, match="the column 'x'.* has a union"):
        through(union)
    assert list(
        swell.sql("SELECT y FROM t", tables={"t": pa.table({"x": union, "y": [3]})}).rows()
    ) == [(3,)]


def test_large_texts_come_in_small_batches():
    given = pa.array(["x" * 2**20] * 40, pa.large_string())
    taken = through(given)
    assert (len(taken), max(chunk.nbytes for chunk in taken.chunks) < 17 * 2**20) == (40, True)


@pytest.mark.parametrize(
    "value",
    [
        None,
        True,
        -(2**63),
        0.1,
        1e-300,
        Decimal("-12.30"),
        Decimal("0.001"),
        Decimal(2**70),
        "",
        "it's -- $x ${HOME}\0",
        b"\0'\\\xff",
        date(2024, 2, 29),
        MOMENT,
        datetime(9999, 12, 31),
        time(5, 6, 7, 8),
        timedelta(days=2, microseconds=1),
        -timedelta(seconds=1.5),
        [1, None],
        [],
        [["a'"]],
        {"it's": [date(2024, 1, 1)], "b": {"c": 1.5}},
    ],
    ids=repr,
)
def test_a_parameter_is_the_value_that_it_was(value):
    [(taken,)] = swell.sql("SELECT $x", params={"x": value}).rows()
    assert (type(taken), taken) == (type(value), value)


def test_a_parameter_with_a_zone():
    given = datetime(2024, 1, 1, 1, tzinfo=timezone(timedelta(hours=1)))
    assert list(swell.sql("SELECT $t", params={"t": given}).rows()) == [(datetime(2024, 1, 1),)]


@pytest.mark.parametrize(
    ("params", "kind", "words"),
    [
        ({"x": object()}, TypeError, r"\$x: no type of Swell's holds this object"),
        ({"x": float("nan")}, ValueError, "holds nan"),
        ({"x": 10**40}, swell.QueryError, "38 digits"),
        ({"x": 1, "y": 2}, swell.QueryError, r"\$y is given, and the query does not use it"),
        ({"x=1": 1}, swell.QueryError, "only letters"),
        ({}, swell.QueryError, r"\$x has no value"),
    ],
)
def test_a_wrong_parameter(params, kind, words):
    with pytest.raises(kind, match=words):
        swell.sql("SELECT $x", params=params)
