"""The Kafka source, against a real broker."""

import json
import os
import signal
import subprocess
import time

import pytest
from confluent_kafka import Producer, TopicPartition
from confluent_kafka.admin import (
    NewPartitions,
    ScramCredentialInfo,
    ScramMechanism,
    UserScramCredentialUpsertion,
)
from harness import PATIENCE_S, PROGRAM, make_certificates, pipeline, settings, wait_for
from servers import ENVIRONMENT, PASSWORD, SCRIPTS, USER, free_ports
from stateful_queries import folded, saved_state

LISTED = {"columns": {"n": "int64"}, "infer": False}
OFTEN = ("--state", "state", *settings("runtime.checkpoint.every=20ms"))


def numbers(*values):
    return [{"n": n} for n in values]


def read(swell, topic, *words, **keys):
    return swell.run(pipeline(topic.part(until="latest", **keys)), *words)


def stop(process):
    process.signal(signal.SIGTERM)
    assert process.finish().status == 0, process.err
    return process


def test_every_partition_of_every_topic_is_read_in_its_order(swell, broker):
    topics = [broker.topic(3), broker.topic(2)]
    for topic in topics:
        for partition in range(1, topic.count):
            topic.send(*numbers(*range(5000)), partition=partition)
    source = topics[0].part(until="latest", metadata={"t": "topic", "p": "partition"})
    rows = swell.run(pipeline(source | {"topic": [each.name for each in topics]})).rows
    assert len(rows) == 15_000
    for topic, partition in [(0, 1), (0, 2), (1, 1)]:
        own = [row["n"] for row in rows if (row["t"], row["p"]) == (topics[topic].name, partition)]
        assert own == list(range(5000))


def test_an_empty_topic_ends_at_once(swell, broker):
    done = read(swell, broker.topic(2))
    assert (done.status, done.rows) == (0, [])


def test_metadata(swell, broker):
    topic = broker.topic()
    topic.send({"n": 1}, key="é", timestamp=1_700_000_000_123, headers=[("a", b'"'), ("b", None)])
    topic.send({"n": 2}, timestamp=1)
    done = swell.sql(f"""
        CREATE TABLE t (sent TIMESTAMP, n BIGINT, k VARCHAR, h JSON, o BIGINT)
        WITH ({topic.options()},
          until = 'latest', metadata = {{h: 'headers', k: 'key', sent: 'timestamp', o: 'offset'}});
        SELECT * FROM t""")
    assert done.out.splitlines() == [
        r'{"sent":"2023-11-14T22:13:20.123Z","n":1,"k":"é","h":{"a":"\"","b":null},"o":0}',
        '{"sent":"1970-01-01T00:00:00.001Z","n":2,"k":null,"h":{},"o":1}',
    ], done.err


@pytest.mark.parametrize(
    ("keys", "messages", "rows"),
    [
        (
            {},
            ['{\n  "n": 1\n}', '{"n":2}\n{"n":3}\n', '[{"n":4},\n{"n":5}]', "", '\ufeff{"n":6}'],
            numbers(1, 2, 3, 4, 5, 6),
        ),
        (
            {"format": "csv"},
            ['1,"a,\n""b"', "2,c\r\n3,\r\n"],
            [
                {"column1": 1, "column2": 'a,\n"b'},
                {"column1": 2, "column2": "c"},
                {"column1": 3, "column2": None},
            ],
        ),
        (
            {
                "delimiter": ";",
                "columns": {"n": "int64", "x": "float64"},
                "infer": False,
                "decimal": ",",
            },
            ["9;9;9", "1;2,5"],
            [{"n": 1, "x": 2.5}],
        ),
        ({"header": True}, ["n,s\n1,a\n", "s,n\nb,2"], [{"n": 1, "s": "a"}, {"n": 2, "s": "b"}]),
        (
            {"format": "lines"},
            ["one\n  two", b"caf\xe9"],
            [{"line": "one\n  two"}, {"line": "caf\ufffd"}],
        ),
        ({"encoding": "latin1"}, [b'{"s":"caf\xe9"}'], [{"s": "café"}]),
    ],
)
def test_formats(swell, broker, keys, messages, rows):
    topic = broker.topic()
    topic.send(*messages)
    done = read(swell, topic, **keys)
    assert done.rows == rows, done.err


@pytest.mark.parametrize("keys", [{}, LISTED])
def test_a_bad_message_is_a_bad_row_with_its_place(swell, broker, keys):
    topic = broker.topic(2)
    topic.send({"n": 1}, b"\xff junk", '{"n":', {"n": 2}, partition=1)
    query = pipeline(topic.part(until="latest", **keys))
    query["sinks"]["bad"] = {"type": "file", "path": "bad.jsonl", "input": "in.errors"}
    done = swell.run(query)
    assert (done.status, done.rows) == (0, numbers(1, 2))
    place = f"topic '{topic.name}', partition 1, offset "
    assert place + "1" in done.err
    bad = [json.loads(line) for line in (swell.folder / "bad.jsonl").read_text().splitlines()]
    assert [(row["error"].partition(":")[0], row["text"]) for row in bad] == [
        (place + "1", "\ufffd junk"),
        (place + "2", '{"n":'),
    ]

    failed = read(swell, topic, on_error="fail", **keys)
    failed.assert_failed(1, place + "1")
    assert failed.rows == numbers(1)


def test_a_topic_in_another_format_says_so(swell, broker):
    topic = broker.topic()
    topic.send("1,2", "3,4")
    read(swell, topic).assert_failed(2, "format", "offset 0")


def test_where_it_starts(swell, broker):
    topic = broker.topic(2)
    for n in range(4):
        topic.send({"n": n}, timestamp=1_700_000_000_000 + 1000 * n)
    assert read(swell, topic, start="2023-11-14T22:13:21.5Z").rows == numbers(2, 3)
    assert read(swell, topic, start="2030-01-01").rows == []
    assert read(swell, topic, start="latest").rows == []
    group = {"start": "committed", "group": topic.name}
    assert read(swell, topic, **group).rows == numbers(0, 1, 2, 3)
    assert broker.offsets_of(topic.name, topic) == [4, 0]
    topic.send({"n": 4})
    assert read(swell, topic, **group).rows == numbers(4)


def test_only_committed_messages_are_read_and_the_group_passes_the_markers(swell, broker):
    topic = broker.topic()
    topic.producer = Producer(broker.settings(transactional_id=topic.name))
    topic.producer.init_transactions(PATIENCE_S)

    def transaction(n, end):
        topic.producer.begin_transaction()
        topic.send({"n": n})
        end(PATIENCE_S)

    transaction(0, topic.producer.abort_transaction)
    transaction(1, topic.producer.commit_transaction)
    transaction(2, topic.producer.abort_transaction)
    process = swell.start(pipeline(topic.part(group=topic.name, **LISTED)), *OFTEN)
    assert process.read_row() == {"n": 1}
    wait_for(lambda: broker.offsets_of(topic.name, topic) == [6])
    transaction(3, lambda _: None)
    assert read(swell.within("bounded"), topic).rows == numbers(1)
    topic.producer.commit_transaction(PATIENCE_S)
    assert process.read_row() == {"n": 3}
    wait_for(lambda: broker.offsets_of(topic.name, topic) == [8])
    assert stop(process).rows == []
    assert f"{topic.name} at 0:8" in json.dumps(saved_state(swell))


def test_a_checkpoint_wins_over_start_and_keeps_the_inferred_columns(swell, broker):
    topic = broker.topic()
    topic.send({"n": 1, "s": "a"})
    process = swell.start(pipeline(topic.part()), *OFTEN)
    assert process.read_row() == {"n": 1, "s": "a"}
    stop(process)
    topic.send({"n": 2})
    process = swell.start(pipeline(topic.part(start="latest")), *OFTEN)
    assert process.read_row() == {"n": 2, "s": None}


def test_a_start_at_the_latest_is_saved_at_once(swell, broker):
    topic = broker.topic()
    topic.send({"n": 0})
    query = pipeline(topic.part(start="latest", **LISTED))
    process = swell.start(query, *OFTEN, *settings("runtime.checkpoint.every=1h"))
    wait_for(lambda: (saved_state(swell) or {}).get("checkpoint"))
    process.signal(signal.SIGKILL)
    process.finish()
    topic.send({"n": 1})
    assert swell.start(query, *OFTEN).read_row() == {"n": 1}


def test_offsets_that_retention_has_removed_are_an_error(swell, broker):
    topic = broker.topic()
    topic.send({"n": 0})
    query = pipeline(topic.part(**LISTED))
    process = swell.start(query, *OFTEN)
    process.read_row()
    stop(process)
    topic.send(*numbers(1, 2, 3))
    broker.admin(lambda admin: admin.delete_records([TopicPartition(topic.name, 0, 3)]))
    swell.run(query, *OFTEN).assert_failed(2, "retention has removed the offsets 1 to 2")
    assert swell.start(query, *OFTEN, "--drop-state", "in").read_row() == {"n": 3}


def test_a_compacted_topic_is_a_table(swell, broker):
    compact = {"cleanup_policy": "compact", "min_cleanable_dirty_ratio": "0", "segment_ms": "1"}
    topic = broker.topic(**compact)
    for n in range(6):
        topic.send({"id": n % 3, "n": n}, key=str(n % 3))
    topic.send(None, key="1")

    def is_compacted():
        topic.send({"id": 9, "n": 9}, key="9")
        return all(message.key() != b"1" or not message.value() for message in topic.messages())

    wait_for(is_compacted)
    topic.send(None, key='{"id":9}')
    done = swell.sql(f"""
        CREATE TABLE t (id BIGINT PRIMARY KEY, n BIGINT) WITH ({topic.options()}, until = 'latest');
        SELECT * FROM t ORDER BY id""")
    assert (done.rows, swell.stats["sources"]["t"]["bad"]) == (
        [{"id": 0, "n": 3}, {"id": 2, "n": 5}],
        0,
    )
    plain = read(swell, topic)
    assert [row["n"] for row in plain.rows if row["id"] < 9] == [3, 5]
    assert plain.err.count("tombstones are no rows") == 1


def test_a_table_whose_key_is_only_the_messages(swell, broker):
    topic = broker.topic()
    for key, value in [("a", {"v": 1}), ("b", {"v": 2}), ("a", None)]:
        topic.send(value, key=key)
    done = swell.sql(f"""
        CREATE TABLE t (k VARCHAR PRIMARY KEY, v BIGINT)
        WITH ({topic.options()}, until = 'latest', metadata = {{k: 'key'}});
        SELECT * FROM t ORDER BY k""")
    assert done.rows == [{"k": "b", "v": 2}], done.err


@pytest.mark.parametrize("kind", ["VARCHAR", "BLOB"])
def test_any_key_that_a_sink_deletes_is_deleted_for_a_source(swell, broker, kind):
    topic = broker.topic()
    gone, kept = ['"a"', '{"k":"z"}', r"\x00\xFF\x00\x00\x01", "b"], ["a", "z"]
    rows = [{"_op": "insert", "k": key} for key in gone + kept]
    swell.write_rows("in.jsonl", rows + [{"_op": "delete", "k": key} for key in gone])
    table = f"CREATE TABLE t (k {kind} PRIMARY KEY) WITH ({topic.options()}"
    source = {"type": "file", "path": "in.jsonl", "changes": "swell"}
    source |= {"columns": {"k": kind.replace("VARCHAR", "string").lower()}, "infer": False}
    done = swell.run(pipeline(source, sink=topic.part(primary_key="k")))
    assert done.status == 0, done.err
    done = swell.sql(f"{table}, until = 'latest'); SELECT * FROM t ORDER BY k")
    assert (done.rows, "warning" in done.err) == ([{"k": key} for key in kept], False), done.err


def test_a_bounded_run_tells_its_group_only_of_success(swell, broker):
    topic = broker.topic()
    topic.send(*numbers(1, 2))
    source = topic.part(until="latest", start="committed", group=topic.name)
    assert swell.run(pipeline(source, sink={"type": "file", "path": "/dev/full"})).status == 1
    assert swell.run(pipeline(source)).rows == numbers(1, 2)
    assert broker.offsets_of(topic.name, topic) == [2]


@pytest.mark.parametrize(("count", "words"), [(1, "it ends at offset 1"), (5, "made again")])
def test_a_topic_that_is_made_again_is_refused(swell, broker, count, words):
    topic = broker.topic()
    topic.send(*numbers(0, 1, 2), timestamp=1)
    query = pipeline(topic.part(**LISTED))
    process = swell.start(query, *OFTEN)
    assert [process.read_row() for _ in range(3)] == numbers(0, 1, 2)
    stop(process)
    broker.admin(lambda admin: admin.delete_topics([topic.name]))
    broker.topic(name=topic.name).send(*numbers(*range(count)))
    done = swell.run(query, *OFTEN)
    assert (done.status > 0, done.rows, words in done.err) == (True, [], True), done.err


def test_debezium(swell, broker):
    topic = broker.topic()
    old, new = {"id": 1, "n": 1}, {"id": 1, "n": 2}
    topic.send({"op": "c", "after": old}, {"op": "u", "before": old, "after": new})
    topic.send({"op": "c", "after": {"id": 2, "n": 5}}, {"op": "d", "before": {"id": 2}}, None)
    done = read(swell, topic, changes="debezium", primary_key="id")
    assert list(folded("", done.out.splitlines())) == [json.dumps(new)], done.err
    assert "warning" not in done.err


def per_second(topic, nodes, **time_keys):
    source = topic.part(columns={"t": "int64"}, infer=False, node=nodes)
    source["time"] = {"column": "t", "unit": "ms", "delay": "0s", **time_keys}
    window = {"type": "tumbling", "size": "1s"}
    count = {"type": "aggregate", "window": window, "select": ["count(*) AS n"], "node": "a"}
    return pipeline(source, count)


@pytest.mark.parametrize("nodes", ["a", ["a", "b"], ["a", "b", "c", "d"]])
def test_a_partition_that_is_behind_makes_no_row_late(swell, broker, nodes):
    """The dense one takes hundreds of fetches, and far longer than `idle`. The third is empty."""
    topic = broker.topic(3)
    topic.send(*({"t": t} for t in range(0, 20_001, 1000)), partition=0)
    for second in range(20):
        for start in range(0, 1000, 50):
            topic.send(*({"t": 1000 * second + start + t} for t in range(50)), partition=1)
    query = per_second(topic, nodes, idle="1ms")
    query["sources"]["in"]["properties"] = {"max.partition.fetch.bytes": 1}
    process = swell.start(query)
    assert [process.read_row()["n"] for _ in range(21)] == [1001] * 20 + [1]
    stop(process)
    assert swell.stats["sources"]["in"] == {"rows": 20_021, "bad": 0, "late": 0}
    assert swell.stats["operators"]["op0"]["late"] == 0


@pytest.mark.parametrize("nodes", ["a", ["a", "b"]])
def test_a_quiet_partition_holds_windows_open_only_until_it_is_idle(swell, broker, nodes):
    topic = broker.topic(2)
    topic.send({"t": 0}, partition=1)
    held = swell.start(per_second(topic, nodes))
    freed = swell.within("freed").start(per_second(topic, nodes, idle="2s"))
    for t in range(0, PATIENCE_S * 10_000, 1000):
        topic.send({"t": t})
        if freed.has_output(0.1):
            break
    assert freed.read_row()["n"] == 2
    assert not held.has_output(0)
    topic.send({"t": 1000}, partition=1)
    assert held.read_row()["n"] == 2


@pytest.mark.parametrize("nodes", ["a", ["a", "b"]])
def test_a_partition_that_is_added_is_read_from_its_start(swell, broker, nodes):
    topic = broker.topic()
    topic.send({"n": 0})
    query = pipeline(topic.part(node=nodes, **LISTED))
    process = swell.start(query, *OFTEN)
    assert process.read_row() == {"n": 0}

    def add_partition(n):
        broker.admin(lambda admin: admin.create_partitions([NewPartitions(topic.name, n + 1)]))
        topic.ready(n + 1).send({"n": n}, partition=n)

    add_partition(1)
    assert process.read_row() == {"n": 1}
    stop(process)
    add_partition(2)
    query["sources"]["in"]["start"] = "latest"
    assert swell.start(query, *OFTEN).read_row() == {"n": 2}


def secure(broker, port, **properties):
    names = {name.replace("_", "."): value for name, value in properties.items()}
    authority = {"ssl.ca.location": str(broker.folder / "ca.pem")}
    return {"brokers": f"127.0.0.1:{broker.port + port}", "properties": authority | names}


def sasl(broker, mechanism="PLAIN", password="${SECRET}"):
    keys = {"sasl_mechanism": mechanism, "sasl_username": USER, "sasl_password": password}
    return secure(broker, 3, security_protocol="SASL_SSL", **keys)


def mutual_tls(broker, **more):
    files = {"certificate": "node.pem", "key": "node.key"}
    own = {f"ssl_{key}_location": str(broker.folder / name) for key, name in files.items()}
    return secure(broker, 2, security_protocol="SSL", **own | more)


@pytest.mark.parametrize("way", ["certificate", "PLAIN", "SCRAM-SHA-512"])
def test_tls_and_sasl(swell, broker, way, monkeypatch):
    monkeypatch.setenv("SECRET", PASSWORD)
    if way.startswith("SCRAM"):
        info = ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096)
        user = UserScramCredentialUpsertion(USER, info, PASSWORD.encode())
        broker.admin(lambda admin: admin.alter_user_scram_credentials([user]))
    keys = mutual_tls(broker) if way == "certificate" else sasl(broker, way)
    first, second = broker.topic(), broker.topic()
    first.send({"n": 1})
    query = pipeline(first.part(until="latest", **keys), sink=second.part(**keys))
    done = swell.run(query, "--state", "state")
    version = subprocess.check_output(["pkg-config", "--modversion", "rdkafka"], text=True)
    if way.startswith("SCRAM") and [int(each) for each in version.split(".")] < [2, 6, 1]:
        return done.assert_failed(2, "librdkafka before 2.6.1")
    assert (done.status, second.rows()) == (0, numbers(1)), done.err


def test_a_password_shows_nowhere(swell, broker):
    topic = broker.topic()
    topic.send({"n": 1})
    query = pipeline(topic.part(until="latest", **sasl(broker, password=PASSWORD)))
    runs = [swell.check(query), swell.check(query, "--json")]
    runs.append(swell.run(query, "--state", "state", "--log-level", "debug"))
    assert [run.status for run in runs] == [0, 0, 0]
    files = [swell.folder / "stats.json", *(swell.folder / "state").iterdir()]
    shown = [run.out + run.err for run in runs] + [file.read_text("latin1") for file in files]
    assert not any(PASSWORD in text for text in shown)


@pytest.mark.parametrize("role", ["source", "sink"])
@pytest.mark.parametrize("fault", ["broker", "topic", "password", "authority", "protocol"])
def test_what_is_wrong_is_said_within_seconds(swell, broker, free_port, role, fault):
    topic = broker.topic()
    make_certificates(swell.folder)
    keys, status, words = {
        "broker": ({"brokers": f"127.0.0.1:{free_port()}"}, 1, "Connection refused"),
        "topic": ({"topic": "nowhere"}, 2, "there is no topic 'nowhere'"),
        "password": (sasl(broker, password="wrong-horse"), 2, "Invalid username or password"),
        "authority": (mutual_tls(broker, ssl_ca_location="ca.pem"), 2, "certificate verify failed"),
        "protocol": ({"brokers": sasl(broker)["brokers"]}, 1, "security.protocol"),
    }[fault]
    part = topic.part(**keys)
    rows = {"type": "generate", "rate": 0}
    began = time.monotonic()
    done = swell.run(pipeline(part) if role == "source" else pipeline(rows, sink=part))
    done.assert_failed(status, words)
    assert time.monotonic() - began < PATIENCE_S / 2


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"topic": "a,b"}, "the name of one topic"),
        ({"start": "yesterday"}, "earliest, latest, committed"),
        ({"start": "committed"}, "`group`"),
        ({"format": "avro"}, "schema registry"),
        ({"registry": "http://127.0.0.1:1"}, "it is for Avro"),
        ({"format": "avro", "registry": "http://127.0.0.1:1", "nulls": "-"}, "it is for text"),
        ({"properties": {"isolation.level": "read_uncommitted"}}, "only committed"),
        ({"properties": {"no.such": 1}}, "no.such"),
        ({"properties": {"linger.ms": 1}}, "producer property"),
        ({"metadata": {"n": "key"}, **LISTED}, "is listed as int64"),
        ({"node": ["a", "b"]}, '"infer": false'),
    ],
)
def test_refusals(swell, keys, words):
    source = {"type": "kafka", "brokers": "127.0.0.1:1", "topic": "t"}
    swell.check(pipeline(source | keys)).assert_failed(2, words)


def test_the_example():
    done = subprocess.run(
        [SCRIPTS / "run", str(free_ports(2))],
        env=os.environ | ENVIRONMENT | {"SWELL": PROGRAM},
        capture_output=True,
        text=True,
        timeout=3 * PATIENCE_S,
    )
    assert (done.returncode, done.stdout.count(" 9200 ")) == (0, 5), done.stderr + done.stdout
