"""The Kafka sink's messages, and exactly once from Kafka to Kafka, against a real broker."""

import collections
import json
import os
import random
import shutil
import signal
import time

import pytest
from confluent_kafka import Producer
from harness import SANITIZED, file, generate, pipeline, settings, wait_for
from servers import Broker
from stateful_queries import saved_state

KILLS = int(os.environ.get("SWELL_KILLS", "3" if SANITIZED else "12"))
OFTEN = ("--state", "state", *settings("runtime.checkpoint.every=20ms"))
STATES = pytest.mark.parametrize("state", [(), OFTEN], ids=["direct", "transactions"])


def pairs(topic):
    return [(message.key(), message.value()) for message in topic.messages()]


@STATES
@pytest.mark.parametrize(
    ("keys", "messages"),
    [
        ({}, [(None, b'{"n":1,"s":"a\\n"}'), (None, b'{"n":2,"s":null}')]),
        ({"format": "csv", "key": "s"}, [(b"a\n", b'1,"a\n"'), (None, b"2,")]),
        (
            {"format": "csv", "key": ["s", "n"]},
            [(b'{"s":"a\\n","n":1}', b'1,"a\n"'), (b'{"s":null,"n":2}', b"2,")],
        ),
    ],
)
def test_keys_and_values(swell, broker, state, keys, messages):
    topic = broker.topic()
    rows = swell.write_rows("in.jsonl", [{"n": 1, "s": "a\n"}, {"n": 2}])
    done = swell.run(pipeline(file(rows), sink=topic.part(**keys)), *state)
    assert (done.status, pairs(topic)) == (0, messages), done.err


@STATES
def test_an_empty_line_is_no_tombstone(swell, broker, state):
    topic = broker.topic()
    rows = swell.write_rows("in.jsonl", [{"s": ""}, {"s": "a"}])
    swell.run(pipeline(file(rows), sink=topic.part(format="lines", key="s")), *state)
    assert pairs(topic) == [(b"", b""), (b"a", b"a")]


def test_a_key_goes_to_the_partition_that_java_would_choose(swell, broker):
    ours, theirs = broker.topic(5), broker.topic(5)
    theirs.producer = Producer(broker.settings(partitioner="murmur2"))
    for n in range(50):
        theirs.send("", key=str(n), partition=-1)
    swell.run(pipeline(generate(tuples=50), sink=ours.part(key="seq")))
    places = [{(m.key(), m.partition()) for m in each.messages()} for each in (ours, theirs)]
    assert places[0] == places[1]


@STATES
@pytest.mark.parametrize(
    ("keys", "last"),
    [
        ({"primary_key": "id"}, [(b"1", b'{"id":1,"n":5}'), (b"1", None)]),
        (
            {"primary_key": "id", "changes": "swell"},
            [(b"1", b'{"_op":"upsert","id":1,"n":5}'), (b"1", b'{"_op":"delete","id":1,"n":5}')],
        ),
        (
            {"primary_key": "id", "changes": "debezium"},
            [
                (b'{"id":1}', b'{"before":{"id":1,"n":5},"after":null,"op":"d"}'),
                (b'{"id":1}', None),
            ],
        ),
        ({}, [(None, b'{"_op":"insert","id":1,"n":5}'), (None, b'{"_op":"delete","id":1,"n":5}')]),
    ],
)
def test_changes(swell, broker, state, keys, last):
    topic = broker.topic(3)
    source = {"type": "stdin", "changes": "swell"}
    process = swell.start(pipeline(source, sink=topic.part(**keys)), *state)
    process.write('{"_op":"insert","id":1,"n":5}\n')
    wait_for(topic.messages)
    assert process.finish(b'{"_op":"delete","id":1,"n":5}\n').status == 0, process.err
    assert pairs(topic)[-2:] == last
    assert len({message.partition() for message in topic.messages()}) == 1


def test_a_message_past_the_limit_is_refused_before_it_is_staged(swell, broker):
    topic = broker.topic(max_message_bytes="3000000")
    rows = swell.write_rows("in.jsonl", [{"s": "x" * 2_000_000}])
    swell.run(pipeline(file(rows), sink=topic.part()), *OFTEN).assert_failed(1, "message.max.bytes")
    sink = topic.part(properties={"message.max.bytes": 3_000_000})
    assert swell.run(pipeline(file(rows), sink=sink), *OFTEN).status == 0
    assert len(topic.rows()) == 1


@STATES
def test_a_topics_settings_are_heeded_before_a_message_is_staged(swell, broker, state):
    topic = broker.topic(cleanup_policy="compact", max_message_bytes="2000")
    rows = file(swell.write_rows("in.jsonl", [{"s": str(n)} for n in range(1000)]))
    swell.run(pipeline(rows, sink=topic.part()), *state).assert_failed(1, "needs a `key`")
    done = swell.run(pipeline(rows, sink=topic.part(key="s")), *state)
    assert (done.status, len(topic.messages())) == (0, 1000), done.err
    large = file(swell.write_rows("large.jsonl", [{"s": "x" * 1000}]))
    swell.run(pipeline(large, sink=topic.part(key="s"))).assert_failed(1, "past the limit")


def incompressible(swell):
    """Only a broker can tell that a compressed message is too large."""
    return file(swell.write_rows("in.jsonl", [{"s": random.Random(1).randbytes(2000).hex()}]))


def test_a_message_that_the_broker_refuses_fails_the_run(swell, broker):
    topic = broker.topic(max_message_bytes="200")
    sink = topic.part(properties={"compression.type": "gzip"})
    swell.run(pipeline(incompressible(swell), sink=sink)).assert_failed(1, "too large")


def test_rows_wait_for_their_checkpoint_unless_they_are_delivered_at_least_once(swell, broker):
    once, at_once = broker.topic(), broker.topic()
    query = pipeline({"type": "stdin"}, sink=once.part())
    query["sinks"]["early"] = at_once.part(input="in", delivery="at_least_once")
    process = swell.start(query, "--state", "state", *settings("runtime.checkpoint.every=1h"))
    process.write('{"n":1}\n')
    wait_for(at_once.rows)
    assert once.rows() == []
    assert (process.finish().status, once.rows()) == (0, [{"n": 1}])


def test_rows_that_may_be_out_are_not_sent_again_without_their_marker(swell, broker):
    topic = broker.topic(max_message_bytes="1000")
    sink = topic.part(properties={"transactional.id": topic.name, "compression.type": "gzip"})
    query = pipeline(incompressible(swell), sink=sink)
    assert swell.run(query, *OFTEN).status == 1
    broker.admin(lambda admin: admin.delete_consumer_groups([topic.name]))
    swell.run(query, *OFTEN).assert_failed(2, "marker", "is gone", "--drop-state")
    query["sinks"]["out"]["delivery"] = "at_least_once"
    swell.run(query, *OFTEN).assert_failed(2, "may not have been published")


class Shop:
    """Orders and payments in two topics, which a join and a window take to two more."""

    def __init__(self, swell, broker, orders):
        self.swell, self.total, self.sent = swell, orders, 0
        self.orders, self.payments = broker.topic(3), broker.topic(2)
        self.paid, self.sums = broker.topic(2), broker.topic()

    def feed(self, share, wait=True):
        """An order each 100 ms, of which two in three are paid. The last closes every window."""
        for n in range(self.sent, int(share * self.total)):
            self.send(n, n % 3, n % 2 if n % 3 else None)
            self.sent = n + 1
        for partition in range(3 if share == 1 else 0):
            self.send(10 * self.total + partition, partition, None)
        for partition in range(2 if share == 1 else 0):
            self.payments.send({"id": -1, "ms": 1000 * self.total}, partition=partition)
        self.orders.send(wait=wait)
        self.payments.send(wait=wait)

    def send(self, n, partition, paying):
        self.orders.send({"id": n, "shop": n % 5, "ms": 100 * n}, partition=partition, wait=False)
        if paying is not None:
            self.payments.send({"id": n, "ms": 100 * n + 50}, partition=paying, wait=False)

    def start(self, *words, sources="'a'", swell=None):
        timed = "ms BIGINT, t AS epoch_ms(ms), WATERMARK FOR t AS t"
        script = f"""
            CREATE TABLE orders (id BIGINT, shop BIGINT, {timed})
              WITH ({self.orders.options()}, node = {sources});
            CREATE TABLE payments (id BIGINT, {timed})
              WITH ({self.payments.options()}, node = {sources});
            CREATE TABLE paid WITH ({self.paid.options()}, key = 'id');
            CREATE TABLE sums WITH ({self.sums.options()});
            CREATE VIEW joined AS SELECT o.id, shop, o.t FROM orders o JOIN payments p
              ON o.id = p.id AND p.t BETWEEN o.t AND o.t + INTERVAL 1 SECOND;
            INSERT INTO paid SELECT id, shop FROM joined;
            INSERT INTO sums SELECT epoch_ms(window_start) AS ms, shop, sum(id) AS ids
              FROM TUMBLE(TABLE joined, DESCRIPTOR(t), INTERVAL 2 SECOND)
              GROUP BY window_start, shop;"""
        return (swell or self.swell).start_sql(script, *OFTEN, *words)

    def await_checkpoint(self, process):
        before = (saved_state(self.swell) or {"checkpoint": 0})["checkpoint"]

        def has_moved():
            assert process.popen.poll() is None, process.finish().err
            return (saved_state(self.swell) or {"checkpoint": 0})["checkpoint"] > before

        wait_for(has_moved)

    def assert_exact(self, process):
        self.feed(1)
        paid = [{"id": n, "shop": n % 5} for n in range(self.total) if n % 3]
        sums = collections.Counter()
        for row in paid:
            sums[row["id"] // 20 * 2000, row["shop"]] += row["id"]

        def is_all_out():
            assert process.popen.poll() is None, process.finish().err
            return len(self.sums.rows()) >= len(sums) and len(self.paid.rows()) >= len(paid)

        wait_for(is_all_out)
        process.signal(signal.SIGTERM)
        assert process.finish().status == 0, process.err
        assert sorted(self.paid.rows(), key=lambda row: row["id"]) == paid
        found = [((row["ms"], row["shop"]), row["ids"]) for row in self.sums.rows()]
        assert sorted(found) == sorted(sums.items())


@pytest.mark.parametrize("seed", [1, 2])
def test_kills_change_nothing(swell, broker, seed):
    dice, shop = random.Random(seed), Shop(swell, broker, 500 * KILLS)

    def start(*words):
        nodes = dice.choice(["null", '["a"]', '["a","b"]', '["c","a","b"]'])
        sources = dice.choice(["'a'", "['a', 'b']", "['b', 'c', 'a']"])
        return shop.start(*settings(f"runtime.parallel={nodes}"), *words, sources=sources)

    for kill in range(KILLS):
        process = start(*settings("runtime.checkpoint.restarts=0"))
        # Most die while they publish, and some while they start or recover.
        if dice.random() < 0.8:
            shop.await_checkpoint(process)
        for step in range(10):
            time.sleep(dice.random() * 0.08)
            shop.feed((10 * kill + step + 1) / (10 * KILLS + 1))
        time.sleep(dice.random() * 0.05)
        assert process.popen.poll() is None, process.finish().err
        os.kill(dice.choice([process.pid, *process.children()]), signal.SIGKILL)
        process.finish()
    assert shop.paid.rows(), "the runs that were killed published nothing, so this shows little"
    shop.assert_exact(start())


def test_an_old_run_that_wakes_beside_its_successor_is_fenced(swell, broker):
    """The successor has a copy of the folder, as when a volume moves to another host."""
    shop = Shop(swell, broker, 3000)
    old = shop.start(*settings("runtime.checkpoint.restarts=0"))
    shop.feed(0.2)
    wait_for(shop.sums.rows)
    shop.feed(0.4)
    old.signal(signal.SIGSTOP)
    shutil.copytree(swell.folder / "state", swell.folder / "moved/state")
    new = shop.start(swell=swell.within("moved"))
    shop.feed(0.7)
    wait_for(lambda: len(shop.paid.rows()) > 1300)
    old.signal(signal.SIGCONT)
    old.wait().assert_failed(1, "fenced")
    shop.start().finish().assert_failed(2, "another run has gone on")
    shop.assert_exact(new)


@pytest.fixture
def own_broker(tmp_path):
    broker = Broker(tmp_path / "broker")
    yield broker
    if broker.process.poll() is None:
        broker.kill()


def test_a_broker_that_is_restarted_changes_nothing(swell, own_broker):
    shop, copies = Shop(swell, own_broker, 4000), own_broker.topic()
    process = shop.start(sources="['a', 'b']")
    load = generate(tuples=3000, rate=300)
    direct = swell.within("direct").start(pipeline(load, sink=copies.part()))
    impatient = swell.within("impatient").start(pipeline(shop.orders.part(retry_for="1s")))
    shop.feed(0.01)
    impatient.read_row()
    wait_for(lambda: shop.paid.rows() and copies.rows())
    for step in range(2, 40):
        shop.feed(step / 100)
        time.sleep(0.01)
    own_broker.kill()
    shop.feed(0.6, wait=False)
    impatient.finish().assert_failed(1, "gave up on the brokers", "retry_for")
    process.await_log("trying again")
    own_broker.start()
    shop.assert_exact(process)
    assert process.err.count("warning: tables.orders: the brokers") == 2, process.err
    assert direct.finish().status == 0, direct.err
    assert [json.loads(m.value())["seq"] for m in copies.messages()] == list(range(3000))
