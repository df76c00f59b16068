"""Avro agrees with fastavro in both directions, through a real broker and a real registry."""

import datetime as dt
import io
import json
import random
import uuid
from decimal import Decimal

import fastavro
import pytest
from harness import file, pipeline

UTC = dt.UTC


def record(fields, name="Row", **defaults):
    listed = [{"name": key, "type": kind} | defaults.get(key, {}) for key, kind in fields.items()]
    return {"type": "record", "name": name, "fields": listed}


def logical(kind, name, /, **more):
    return {"type": kind, "logicalType": name, **more}


def framed(schema_id, schema, value, named=None):
    out = io.BytesIO()
    fastavro.schemaless_writer(out, fastavro.parse_schema(schema, named or {}), value)
    return b"\0" + schema_id.to_bytes(4, "big") + out.getvalue()


def send(topic, registry, schema, *values, subject=None):
    schema_id = registry.add(subject or f"{topic.name}-value", schema)
    messages = [framed(schema_id, schema, value) for value in values]
    topic.send(*messages)
    return messages


def avro(topic, registry, **keys):
    return topic.part(format="avro", registry=registry.url, **keys)


def read(swell, topic, registry, **keys):
    return swell.run(pipeline(avro(topic, registry, until="latest", **keys)))


def unframed(registry, message):
    schema_id = int.from_bytes(message.value()[1:5], "big")
    schema = json.loads(registry.call(f"/schemas/ids/{schema_id}")["schema"])
    rest = io.BytesIO(message.value()[5:])
    value = fastavro.schemaless_reader(rest, fastavro.parse_schema(schema))
    assert not rest.read()
    return value


MOMENT = dt.datetime(1969, 12, 31, 23, 59, 58, 123000, UTC)
LINKED = record({"n": "int", "next": ["null", "Link"]}, "Link")
# A type, a value as fastavro has it, and the same as Swell writes it in JSON.
EVERY_TYPE = {
    "nothing": ("null", None, None),
    "truth": ("boolean", True, True),
    "small": ("int", -(2**31), -(2**31)),
    "large": ("long", 2**63 - 1, 2**63 - 1),
    "single": ("float", 1.5, 1.5),
    "double": ("double", -1e300, -1e300),
    "nan": ("double", float("nan"), None),
    "bytes": ("bytes", b"a\xff", "a\\xFF"),
    "text": ("string", "é\0\n", "é\0\n"),
    "fixed": ({"type": "fixed", "name": "Two", "size": 2}, b"ab", "ab"),
    "again": ("Two", b"cd", "cd"),
    "symbol": ({"type": "enum", "name": "Suit", "symbols": ["A", "B"]}, "B", "B"),
    "maybe": (["string", "null"], None, None),
    "either": (["null", "long", "string"], "x", "x"),
    "items": ({"type": "array", "items": ["null", "long"]}, [1, None], [1, None]),
    "pairs": ({"type": "map", "values": "double"}, {'"k': 0.5}, {'"k': 0.5}),
    "inner": (
        record({"a": {"type": "array", "items": "string"}}, "x.In"),
        {"a": ["\1"]},
        {"a": ["\1"]},
    ),
    "linked": (
        LINKED,
        {"n": 1, "next": {"n": 2, "next": None}},
        {"n": 1, "next": {"n": 2, "next": None}},
    ),
    "day": (logical("int", "date"), dt.date(1, 1, 1), "0001-01-01"),
    "clock_ms": (logical("int", "time-millis"), dt.time(1, 2, 3, 4000), "01:02:03.004"),
    "clock_us": (logical("long", "time-micros"), dt.time(23, 2, 3, 4), "23:02:03.000004"),
    "ms": (logical("long", "timestamp-millis"), MOMENT, "1969-12-31T23:59:58.123Z"),
    "us": (
        logical("long", "timestamp-micros"),
        MOMENT.replace(year=9999),
        "9999-12-31T23:59:58.123Z",
    ),
    "local": (
        logical("long", "local-timestamp-micros"),
        MOMENT.replace(tzinfo=None),
        "1969-12-31T23:59:58.123Z",
    ),
    "ns": (logical("long", "timestamp-nanos"), 1, "1970-01-01T00:00:00.000000001Z"),
    "price": (logical("bytes", "decimal", precision=6, scale=2), Decimal("-1.28"), -1.28),
    "wide": (logical("fixed", "decimal", name="W", size=16, precision=38), Decimal(10**27), 10**27),
    "id": (logical("string", "uuid"), uuid.UUID(int=1), str(uuid.UUID(int=1))),
    "span": (
        logical("fixed", "duration", name="D", size=12),
        bytes([1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0]),
        "1 month 2 days 00:00:00.003",
    ),
    "unknown": (logical("long", "furlongs"), 7, 7),
}


def test_every_type_is_read(swell, broker, registry):
    topic = broker.topic()
    kinds, values, expected = ({k: each[i] for k, each in EVERY_TYPE.items()} for i in range(3))
    send(topic, registry, record(kinds), values)
    done = read(swell, topic, registry)
    assert done.rows == [expected], done.err


def test_random_values_come_back_the_same(swell, broker, registry):
    dice = random.Random(1)

    def number(bits):
        return dice.randrange(-(2 ** dice.randrange(bits)), 2 ** dice.randrange(bits))

    def maybe(make):
        return make() if dice.random() < 0.8 else None

    def text():
        return "".join(dice.choices('a\0\1é😀"', k=dice.randrange(4)))

    inner = record({"s": ["null", "string"], "x": {"type": "array", "items": "double"}}, "Inner")
    makers = {
        "b": ("boolean", lambda: dice.random() < 0.5),
        "n": ("long", lambda: number(64)),
        "x": ("double", lambda: number(50) / 7),
        "s": ("string", text),
        "raw": ("bytes", lambda: dice.randbytes(dice.randrange(4))),
        "day": (logical("int", "date"), lambda: dt.date.fromordinal(dice.randrange(1, 3_000_000))),
        "clock": (logical("long", "time-micros"), lambda: dt.time(dice.randrange(24), 1, 2, 3)),
        "t": (logical("long", "timestamp-micros"), lambda: MOMENT + dt.timedelta(0, 0, number(55))),
        "narrow": (
            logical("bytes", "decimal", precision=18, scale=3),
            lambda: Decimal(number(59)) / 1000,
        ),
        "wide": (logical("bytes", "decimal", precision=38, scale=0), lambda: Decimal(number(90))),
        "all": (
            {"type": "array", "items": inner},
            lambda: [{"s": maybe(text), "x": [0.5] * n} for n in range(dice.randrange(3))],
        ),
    }
    rows = [{name: maybe(make) for name, (_, make) in makers.items()} for _ in range(1000)]
    first, second = broker.topic(), broker.topic()
    send(first, registry, record({k: ["null", kind] for k, (kind, _) in makers.items()}), *rows)
    query = pipeline(avro(first, registry, until="latest"), sink=avro(second, registry))
    done = swell.run(query, "--state", "state")
    assert done.status == 0, done.err
    assert [unframed(registry, message) for message in second.messages()] == rows


def test_the_other_types_are_written(swell, broker, registry):
    topic = broker.topic()
    done = swell.sql(f"""
        CREATE TABLE t WITH ({topic.options()}, format = 'avro', registry = '{registry.url}');
        INSERT INTO t SELECT NULL AS nothing, '[1]'::JSON AS j, INTERVAL '1 month 3 ms' AS span,
          TIMESTAMP '1970-01-01 00:00:00.000001999' AS t, {{a: {{a: INTERVAL 1 DAY}}}} AS s""")
    assert "written in microseconds" in done.err
    assert unframed(registry, topic.messages()[0]) == {
        "nothing": None,
        "j": "[1]",
        "span": dt.timedelta(30, milliseconds=3),
        "t": dt.datetime(1970, 1, 1, 0, 0, 0, 1, UTC),
        "s": {"a": {"a": dt.timedelta(1)}},
    }


def test_older_messages_are_read_as_the_latest_schema_says(swell, broker, registry):
    def suit(*symbols, **more):
        return {"type": "enum", "name": "Suit", "symbols": symbols, **more}

    old = record(
        {
            "gone": "string",
            "n": "int",
            "was": "bytes",
            "suit": suit("A", "Z"),
            "inner": record({"a": "int"}, "In"),
        }
    )
    inner = record({"b": ["string", "null"], "a": "double"}, "In", b={"default": "é"})
    new = record(
        {
            "inner": inner,
            "is": "string",
            "n": ["null", "long"],
            "suit": suit("B", "A", default="B"),
            "added": {"type": "array", "items": "int"},
        },
        **{"is": {"aliases": ["was"]}, "added": {"default": [1, 2]}},
    )
    topic = broker.topic()
    [first] = send(
        topic, registry, old, {"gone": "x", "n": 1, "was": b"w", "suit": "Z", "inner": {"a": 2}}
    )
    latest = {"inner": {"b": None, "a": 0.5}, "is": "i", "n": None, "suit": "A", "added": []}
    send(topic, registry, new, latest)
    resolved = fastavro.schemaless_reader(io.BytesIO(first[5:]), old, new)
    assert read(swell, topic, registry).rows == [resolved, latest]


def test_a_schema_may_change_while_the_query_runs(swell, broker, registry):
    topic = broker.topic()
    send(
        topic, registry, record({"n": "int", "s": "string"}, s={"default": "-"}), {"n": 1, "s": "a"}
    )
    process = swell.start(pipeline(avro(topic, registry)))
    assert process.read_row() == {"n": 1, "s": "a"}
    send(topic, registry, record({"new": "int", "n": "long"}), {"new": 0, "n": 2**40})
    assert process.read_row() == {"n": 2**40, "s": "-"}
    process.await_log("the field 'new' is left out")


def test_listed_columns_and_a_subject_of_another_name(swell, broker, registry):
    topic = broker.topic()
    schema = record({"N": "double", "t": logical("long", "timestamp-millis")})
    send(topic, registry, schema, {"N": 1.0, "t": 5}, {"N": 1.5, "t": 6}, subject=topic.name)
    assert read(swell, topic, registry).rows[0] == {"N": 1, "t": "1970-01-01T00:00:00.005Z"}
    done = read(
        swell, topic, registry, columns={"n": "int64", "t": "date", "x": "bool"}, infer=False
    )
    assert done.rows == [{"n": 1, "t": "1970-01-01", "x": None}]
    assert "offset 1, line 1: field 'N': 1.5 does not fit the type int64" in done.err


def test_damaged_messages_are_bad_rows(swell, broker, registry):
    topic = broker.topic()
    kinds, values, _ = ({k: each[i] for k, each in EVERY_TYPE.items()} for i in range(3))
    [whole] = send(topic, registry, record(kinds), values)
    endless = registry.add(topic.name, {"type": "array", "items": "null"}).to_bytes(4, "big")
    bad = [whole[:end] for end in range(len(whole))] + [whole + b"\0", b'{"n":1}']
    bad += [b"\0\x7f\0\0\0" + whole[5:], b"\0" + endless + b"\xfe" + b"\xff" * 8 + b"\1"]
    topic.send(*bad)
    done = read(swell, topic, registry)
    assert (len(done.rows), swell.stats["sources"]["in"]["bad"]) == (1, len(bad))

    dice = random.Random(2)
    for _ in range(2000):
        place = dice.randrange(5, len(whole))
        topic.send(whole[:place] + dice.randbytes(1) + whole[place + 1 :], wait=False)
    topic.send()
    done = read(swell, topic, registry)
    assert len(done.rows) + swell.stats["sources"]["in"]["bad"] == 2001 + len(bad)


@pytest.mark.parametrize("role", ["source", "sink"])
def test_a_wrong_registry_is_said(swell, broker, registry, free_port, role):
    topic = broker.topic()
    rows = file(swell.write_rows("in.jsonl", [{"n": 1}]))
    for url, status, words in [
        (f"http://ann:hidden@127.0.0.1:{free_port()}", 1, "cannot reach the schema registry"),
        (registry.url + "/nowhere", 2, "there is no schema registry at this URL"),
    ]:
        part = avro(topic, registry) | {"registry": url}
        done = swell.run(pipeline(part) if role == "source" else pipeline(rows, sink=part))
        done.assert_failed(status, words)
        assert "hidden" not in done.err


def test_what_a_sink_cannot_write_is_refused(swell, broker, registry):
    topic = broker.topic()
    registry.add(f"{topic.name}-value", record({"n": "string"}))
    registry.call(f"/config/{topic.name}-value", {"compatibility": "BACKWARD"}, "PUT")
    for row, words in [({"a b": 1}, "rename 'a b'"), ({"n": 1}, "not compatible")]:
        rows = file(swell.write_rows("in.jsonl", [row]))
        swell.run(pipeline(rows, sink=avro(topic, registry))).assert_failed(2, words)


def test_a_tombstones_key_may_be_one_value(swell, broker, registry):
    topic = broker.topic()
    send(topic, registry, record({"id": "long", "value": "long"}), {"id": 1, "value": 2})
    send(topic, registry, record({"id": "long", "value": "long"}), {"id": 2, "value": 1})
    topic.send(None, key=framed(registry.add(f"{topic.name}-key", "long"), "long", 1))
    done = swell.sql(f"""
        CREATE TABLE t (id BIGINT PRIMARY KEY, value BIGINT)
        WITH ({topic.options()}, until = 'latest', format = 'avro', registry = '{registry.url}');
        SELECT * FROM t ORDER BY id""")
    assert done.rows == [{"id": 2, "value": 1}], done.err


def test_how_columns_find_their_fields(swell, broker, registry):
    first, second = broker.topic(), broker.topic()
    send(first, registry, record({"id": "long", "ID": "long"}), {"id": 1, "ID": 2})
    done = read(swell, first, registry, columns={"id": "int64", "idd": "int64"}, infer=False)
    assert (done.rows, "no field 'idd'" in done.err) == ([{"id": 1, "idd": None}], True)
    send(second, registry, record({"s": "string"}), {"s": "a"})
    both = avro(first, registry, until="latest") | {"topic": [first.name, second.name]}
    assert {"id": None, "ID": None, "s": "a"} in swell.run(pipeline(both)).rows
