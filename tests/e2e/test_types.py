"""Every type is read, written, sent, grouped, joined and sorted."""

import decimal
import json
import random

import duckdb
import pytest
from harness import SANITIZED, columns, file, pipeline, settings, spread, where
from sql_values import COLUMNS, SQL_TYPES, create_table, random_row, write_source

ROWS = [random_row(rng) for rng in [random.Random(1)] for _ in range(150)]
AS_TEXT = [f"{name}::VARCHAR AS {name}" for name in ("id", *COLUMNS)]


@pytest.fixture
def source(swell):
    return write_source(swell, "in.jsonl", ROWS)


@pytest.fixture(scope="module")
def database():
    connection = duckdb.connect(config={"threads": 1})
    create_table(connection, "input", ROWS)
    return connection


def values(done):
    assert done.status == 0, done.err
    return [tuple(row.values()) for row in done.rows]


@pytest.mark.parametrize("transport", ["tcp", "shm", "libfabric", "ucx"])
def test_every_type_crosses_a_link(swell, source, database, transport):
    query = spread(pipeline(source, where("id % 5 > 0"), columns(*AS_TEXT)))
    done = swell.run(query, *settings(f"runtime.transport={transport}", "runtime.frame_bytes=4000"))
    expected = database.execute(f"SELECT {', '.join(AS_TEXT)} FROM input WHERE input.id % 5 > 0")
    assert values(done) == expected.fetchall()
    assert {link["transport"] for link in swell.stats["links"]} == {transport}


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl"])
def test_what_is_written_is_read_back(swell, source, name):
    assert swell.run(pipeline(source, sink=file(name))).status == 0
    again = swell.run(pipeline(source | {"path": name}))
    assert (again.status, again.out) == (0, swell.run(pipeline(source)).out)


def test_how_the_types_are_written(swell):
    select = [
        "1.5::decimal(4,2) AS d",
        "TIME '05:07:09.5' AS t",
        "INTERVAL '1 month -2 days 90 minutes' AS i",
        "from_base64('AGEs') AS b",
        "TIMESTAMP '9999-12-31' AS far",
        "[{'s': 'a,\"', 'at': DATE '2024-03-10'}, NULL] AS l",
    ]
    query = pipeline(file(swell.write("in.csv", "a\n1")), columns(*select))
    assert swell.run(query).out == (
        r'{"d":1.50,"t":"05:07:09.5","i":"1 month -2 days 01:30:00","b":"\\x00a,",'
        r'"far":"9999-12-31T00:00:00Z","l":[{"s":"a,\"","at":"2024-03-10"},null]}'
        "\n"
    )
    assert swell.run(query, *settings("sinks.out.format=csv")).out.splitlines()[1] == (
        r'1.50,05:07:09.5,1 month -2 days 01:30:00,"\x00a,",9999-12-31T00:00:00Z,'
        r'"[{""s"":""a,\"""",""at"":""2024-03-10""},null]"'
    )


def on_three_nodes(query, operator):
    return settings(
        *(f"sources.{name}.node=x" for name in query["sources"]),
        f'operators.{operator}.node=["x","y","z"]',
    )


@pytest.mark.parametrize("kind", SQL_TYPES)
def test_every_type_is_a_key(swell, source, database, kind):
    one, two = f"{kind}_1", f"{kind}_2"
    groups = {"type": "aggregate", "group_by": [one], "select": ["min(id) AS id", "count(*) AS n"]}
    query = pipeline(source, groups, columns("id", "n"))
    expected = database.execute(f"SELECT min(id), count(*) FROM input GROUP BY {one} ORDER BY 1")
    assert sorted(values(swell.run(query, *on_three_nodes(query, "op0")))) == expected.fetchall()

    timed = source | {"time": {"expression": "id", "unit": "ms"}}
    select = ["left.id AS a", "right.id AS b", f"right.{two}::VARCHAR AS key"]
    join = {
        "type": "join",
        "left": "a",
        "right": "b",
        "within": "1s",
        "on": f"left.{one} = right.{two}",
        "select": select,
    }
    query = {
        "sources": {"a": timed, "b": timed},
        "operators": {"j": join},
        "sinks": {"out": {"type": "stdout", "input": "j"}},
    }
    pairs = f"""SELECT a.id, b.id, b.{two}::VARCHAR
        FROM input a JOIN input b ON a.{one} = b.{two} ORDER BY 1, 2"""
    expected = database.execute(pairs).fetchall()
    assert expected
    assert sorted(values(swell.run(query, *on_three_nodes(query, "j")))) == expected


@pytest.mark.parametrize("kind", [kind for kind in SQL_TYPES if kind != "json"])
def test_every_type_is_sorted_and_ranked(swell, source, database, kind):
    rng = random.Random(kind)
    by = [
        f"{name} {rng.choice(['ASC', 'DESC'])} {rng.choice(['', 'NULLS FIRST'])}"
        for name in (f"{kind}_1", "length(string_1)")
    ]
    done = swell.run(pipeline(source, {"type": "sort", "by": by}, columns("id")))
    assert (
        values(done)
        == database.execute(f"SELECT id FROM input ORDER BY {', '.join(by)}, id").fetchall()
    )
    top = {"type": "top", "by": by, "limit": 20, "group_by": "id % 2"}
    ranked = f"""SELECT id FROM input
        QUALIFY rank() OVER (PARTITION BY id % 2 ORDER BY {", ".join(by)}) <= 20 ORDER BY id"""
    assert (
        sorted(values(swell.run(pipeline(source, top, columns("id")))))
        == database.execute(ranked).fetchall()
    )


def test_json_numbers_are_ordered_as_numbers(swell):
    source = file(swell.write_rows("in.jsonl", [{"j": j} for j in (10, "9", [1], 9.5, -2, True)]))
    assert values(swell.run(pipeline(source, {"type": "sort", "by": "j"}))) == [
        (True,),
        (-2,),
        (9.5,),
        (10,),
        ("9",),
        ([1],),
    ]


def test_a_whole_sort_needs_an_input_that_ends(swell):
    ordered = {"type": "sort", "by": "n DESC"}
    assert values(swell.run(pipeline({"type": "stdin"}, ordered), stdin=b"n\n1\n3\n2\n")) == [
        (3,),
        (2,),
        (1,),
    ]
    live = {"type": "socket", "listen": "127.0.0.1:1", "columns": {"n": "int64"}, "infer": False}
    swell.check(pipeline(live, where("n > 0"), ordered)).assert_failed(
        2, "'in', which is live", "slack"
    )


def test_a_key_is_a_column_before_it_is_an_expression(swell):
    source = file(swell.write("in.csv", "a,b,a-b,b DESC\n5,1,x,2\n6,2,y,1\n"))
    count = {"type": "aggregate", "select": ["count(*) AS n"]}
    assert swell.run(pipeline(source, count | {"group_by": "a - b"})).rows == [{"a - b": 4, "n": 2}]
    assert values(swell.run(pipeline(source, count | {"group_by": "a-b"}))) == [("x", 1), ("y", 1)]
    assert [
        row["a"] for row in swell.run(pipeline(source, {"type": "sort", "by": "b DESC"})).rows
    ] == [6, 5]
    swell.check(pipeline(source, count | {"group_by": "1"})).assert_failed(2, "unknown column '1'")
    swell.check(pipeline(source, count | {"group_by": "abs(a"})).assert_failed(2, "')'")


OBJECTS = [
    {"id": 1, "a": {"b": 1, "c": {"d": "x"}}},
    {"id": 2, "a": None},
    {"id": 3, "a": {"b": None, "c": None}},
]


@pytest.mark.parametrize(
    "keys", [{}, {"columns": {"id": "int64", "a.b": "int64", "a.c.d": "string"}, "infer": False}]
)
def test_a_nested_object_has_a_name_and_stays_null(swell, keys):
    source = file(swell.write_rows("in.jsonl", OBJECTS), **keys)
    assert swell.run(spread(pipeline(source, columns("*")))).rows == OBJECTS
    assert swell.run(pipeline(source, columns("id", "a"))).rows == OBJECTS
    assert values(swell.run(pipeline(source, columns("a IS NULL", "a.c IS NULL")))) == [
        (False, False),
        (True, True),
        (False, True),
    ]
    assert values(swell.run(pipeline(source, columns("a AS o"), columns("o.c.d")))) == [
        ("x",),
        (None,),
        (None,),
    ]
    assert (
        swell.run(pipeline(source, sink={"type": "stdout", "format": "csv"})).out
        == "id,a.b,a.c.d\n1,1,x\n2,,\n3,,\n"
    )
    lookup = {
        "type": "lookup",
        "table": {"path": "in.jsonl"},
        "on": "left.id = right.id + 1",
        "select": ["right.a AS a"],
    }
    assert values(swell.run(pipeline(source, lookup))) == [(OBJECTS[0]["a"],), (None,)]


def test_an_object_is_whole_after_a_join_or_has_no_name(swell):
    left, right = {"id": 7, "name": "a"}, {"id": 8, "tier": "gold"}
    source = file(swell.write_rows("in.jsonl", [{"k": 1, "user": left}]))
    table = {"path": swell.write_rows("table.jsonl", [{"k": 1, "user": right}])}
    lookup = {"type": "lookup", "table": table, "on": "left.k = right.k"}
    named = lookup | {"select": ["left.user AS l", "right.user AS r"]}
    assert values(swell.run(pipeline(source, named))) == [(left, right)]
    swell.check(pipeline(source, lookup, columns("left.user"))).assert_failed(2, "unknown column")


def test_a_union_keeps_an_object_that_one_input_lacks(swell):
    sources = {
        name: file(swell.write_rows(f"{name}.jsonl", [{"u": u}]))
        for name, u in {"a": {"n": 1}, "b": None}.items()
    }
    operators = {
        "all": {"type": "union", "inputs": ["b", "a"]},
        "n": {"type": "aggregate", "input": "all", "select": ["count(u)", "count(*)"]},
    }
    query = {
        "sources": sources,
        "operators": operators,
        "sinks": {"out": {"type": "stdout", "input": "n"}},
    }
    assert values(swell.run(query)) == [(1, 2)]
    listed = settings('sources.b.columns={"u": "struct(n int64)"}')
    swell.check(query, *listed).assert_failed(2, "'u' is a struct in 'b'")


def test_a_key_may_be_written_again_in_select(swell):
    source = file(swell.write("in.csv", "h,k\nA,1\na,1\n"))
    select = ["k", "lower(h)", "LOWER(h) || count(*) AS tag"]
    done = swell.run(
        pipeline(source, {"type": "aggregate", "group_by": ["k", "lower(h)"], "select": select})
    )
    assert done.rows == [{"k": 1, "lower(h)": "a", "tag": "a2"}]


def test_inferred_decimals_work_where_floats_and_codes_did(swell):
    source = file(
        swell.write(
            "in.jsonl", '{"x": 250, "id": 18446744073709551615}\n{"x": 0.333333333333333333}\n'
        )
    )
    done = swell.run(pipeline(source, columns("x * x", "id LIKE '1844%'")))
    assert values(done) == [(62500, True), (pytest.approx(1 / 9), None)]


def test_a_choice_among_local_times_is_a_local_time(swell):
    source = file(
        swell.write("in.csv", "s,d\n2024-03-10 05:00,2024-01-31\n"), columns={"s": "string"}
    )
    either = "coalesce(try_strptime(s, '%Y'), try_strptime(s, '%Y-%m-%d %H:%M'))"
    done = swell.run(
        pipeline(source, columns(*(f"{each} AT TIME ZONE 'Europe/Oslo'" for each in (either, "d"))))
    )
    assert values(done) == [("2024-03-10T04:00:00Z", "2024-01-30T23:00:00Z")]


@pytest.mark.parametrize(
    ("arrays", "expected"),
    [
        ([[1, None], []], "int64[]"),
        ([[1], None, [2.5]], "float64[]"),
        ([[["2024-03-10"]], [[]]], "date[][]"),
        ([[{"a": 1}, {"b": [True], "a": "x"}]], "struct(a json, b bool[])[]"),
        ([[], []], "null[]"),
        ([[1, "a"]], "json"),
        ([[1], 2], "json"),
    ],
)
def test_arrays_are_lists_on_request(swell, arrays, expected):
    path = swell.write_rows("in.jsonl", [{"v": array} for array in arrays])
    for keys, wanted in (({}, "json"), ({"arrays": "list"}, expected)):
        plan = json.loads(swell.check(pipeline(file(path, **keys)), "--json").out)["plan"]
        assert plan[0]["outputs"][0]["columns"][0]["type"] == wanted


@pytest.mark.parametrize(
    ("kind", "value", "words"),
    [
        ("decimal(4,2)", "100", ["'100' does not fit the type decimal(4,2)", '"decimal(38,2)"']),
        ("int64[]", '[1,"x"]', ["does not fit the type int64[]", "since '\"x\"' is no int64"]),
        ("struct(a int64)", "[1]", ["'[1]' does not fit the type struct(a int64)"]),
        ("time", '"25:00"', ["'25:00' does not fit the type time"]),
        ("interval", '"soon"', ["'soon' does not fit the type interval"]),
        ("timestamp", '"9999-12-31 00:00"', ['"timestamp_us"']),
    ],
)
def test_a_value_that_does_not_fit_is_a_bad_row(swell, kind, value, words):
    path = swell.write("in.jsonl", f'{{"v": null}}\n{{"v": {value}}}\n')
    done = swell.run(pipeline(file(path, columns={"v": kind}, infer=False)))
    done.assert_failed(1, "column 'v'", *words)
    assert done.rows == [{"v": None}]


def test_a_key_that_a_struct_lacks_is_named_once(swell):
    path = swell.write_rows("in.jsonl", [{"v": [{"a": 1, "b": 2}]}] * 3)
    done = swell.run(pipeline(file(path, columns={"v": "struct(a int64)[]"})))
    assert done.rows == [{"v": [{"a": 1}]}] * 3
    assert done.err.count("the key 'b' is not in the type of 'v'") == 1


def unnest(column, **keys):
    return {"type": "unnest", "column": column, **keys}


def test_unnest(swell):
    rows = [
        {"id": 1, "v": [5, None], "s": "a b"},
        {"id": 2, "v": [], "s": "c"},
        {"id": 3, "v": None, "s": None},
    ]
    source = file(swell.write_rows("in.jsonl", rows))
    assert values(swell.run(pipeline(source, unnest("v")))) == [(1, 5, "a b"), (1, None, "a b")]
    kept = pipeline(source, unnest("v", index="i", keep_empty=True), columns("id", "v", "i"))
    assert values(swell.run(kept)) == [(1, 5, 1), (1, None, 2), (2, None, None), (3, None, None)]
    words = pipeline(
        source, unnest("string_split(s, ' ')", **{"as": "word"}), columns("id", "word")
    )
    assert values(swell.run(words)) == [(1, "a"), (1, "b"), (2, "c")]
    swell.check(pipeline(source, unnest("s"))).assert_failed(2, "'s' is string", "string_split")
    swell.check(pipeline(source, unnest("v", index="id"))).assert_failed(
        2, "a second column named 'id'"
    )
    stray = swell.run(
        pipeline(file(swell.write_rows("stray.jsonl", [{"v": [1]}, {"v": 7}])), unnest("v"))
    )
    stray.assert_failed(1, "'v'", "'7'")
    assert stray.rows == [{"v": 1}]


def test_unnest_gives_a_long_list_in_pieces_and_keeps_the_time(swell):
    rows = [{"t": t, "pad": "x" * 5000, "v": list(range(10_000))} for t in (0, 1, 2)]
    source = file(
        swell.write_rows("in.jsonl", rows),
        arrays="list",
        time={"column": "t", "unit": "s", "delay": "0s"},
    )
    total = {
        "type": "aggregate",
        "window": {"type": "tumbling", "size": "2s"},
        "select": ["sum(v) AS n", "min(length(pad)) AS pad"],
    }
    done = swell.run(pipeline(source, unnest("v"), total, columns("n", "pad")))
    assert values(done) == [(2 * sum(range(10_000)), 5000), (sum(range(10_000)), 5000)]


ITEM = "STRUCT(sku VARCHAR, quantity BIGINT, price DECIMAL(9,2))"


@pytest.mark.parametrize(
    ("keys", "amount"),
    [
        ({"columns": {"items": ITEM + "[]"}}, "item.price * item.quantity"),
        ({"arrays": "list"}, "item.price::decimal(9,2) * item.quantity"),
        ({}, "(item->>'price')::decimal(9,2) * item.quantity::bigint"),
    ],
    ids=["listed", "inferred", "json"],
)
def test_the_line_items_of_nested_orders_sum_to_duckdbs_cents(swell, keys, amount):
    rng = random.Random(7)

    def order(number):
        items = [
            {
                "sku": f"é{rng.randrange(50)}",
                "quantity": rng.randint(1, 9),
                "price": rng.randrange(10**6) / 100,
            }
            for _ in range(rng.randint(0, 6))
        ]
        return {
            "id": number,
            "customer": {"country": rng.choice(["NO", "DE", None])},
            "items": items,
        }

    path = swell.write_rows("orders.jsonl", map(order, range(500 if SANITIZED else 20_000)))
    total = {
        "type": "aggregate",
        "group_by": "customer.country AS country",
        "select": [f"sum({amount}) AS total"],
    }
    query = pipeline(file(path, **keys), unnest("items", **{"as": "item"}), total)
    done = swell.run(query, *on_three_nodes(query, "op0"))
    assert done.status == 0, done.err
    found = [json.loads(line, parse_float=decimal.Decimal) for line in done.out.splitlines()]
    expected = duckdb.connect().execute(
        f"""SELECT customer.country, sum(item.price * item.quantity)
        FROM read_json(?, columns = {{customer: 'STRUCT(country VARCHAR)', items: '{ITEM}[]'}}),
            unnest(items) AS lines(item) GROUP BY 1""",
        [str(swell.folder / path)],
    )
    assert {row["country"]: str(row["total"]) for row in found} == {
        key: str(total) for key, total in expected.fetchall()
    }


@pytest.mark.parametrize(
    ("time", "kind", "text"),
    [
        ({"unit": "s"}, "decimal(20,9)", "1710046800.000000001"),
        ({}, "timestamp_us", "2024-03-10 05:00:00.000001"),
    ],
)
def test_the_new_types_give_event_times(swell, time, kind, text):
    source = file(
        swell.write("in.csv", f"t\n{text}\n"), columns={"t": kind}, time={"column": "t", **time}
    )
    count = {"type": "aggregate", "window": {"type": "tumbling", "size": "1ns"}}
    start = swell.run(pipeline(source, count)).rows[0]["window_start"]
    assert start == f"2024-03-10T05:00:00.{text.split('.')[1]}Z"
