"""Results that change: how they are read, merged, written, shown and forgotten."""

import fcntl
import json
import os
import pty
import re
import select
import struct
import termios
import time
from collections import Counter

import duckdb
import pytest
from harness import PATIENCE_S, file, pipeline, settings, wait_until_still, where

FEED = """CREATE TABLE t (id BIGINT, k VARCHAR, v DOUBLE)
  WITH (type = 'stdin', format = 'jsonl', changes = 'swell');"""
ROWS = "CREATE TABLE t (k VARCHAR, v BIGINT) WITH (type = 'stdin', format = 'jsonl');"
COUNTS = "SELECT k, count(*) AS n FROM t GROUP BY k"


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def change(op, id, k="a", v=1):
    return {"_op": op, "id": id, "k": k, "v": v}


def read_values(process, count):
    return [tuple(process.read_row().values()) for _ in range(count)]


def added_up(rows):
    table = Counter()
    for op, *values in (row.values() for row in rows):
        table[tuple(values)] += {"insert": 1, "delete": -1}[op]
        assert table[tuple(values)] >= 0
    return +table


def test_an_update_is_a_delete_and_then_an_insert(swell):
    process = swell.start_sql(ROWS + COUNTS)
    process.write(lines({"k": "a"}))
    assert process.read_row() == {"_op": "insert", "k": "a", "n": 1}
    process.write(lines({"k": "a"}))
    assert read_values(process, 2) == [("delete", "a", 1), ("insert", "a", 2)]
    assert (process.finish().status, process.rows) == (0, [])


def test_an_aggregate_with_no_keys_has_a_row_before_any_input(swell):
    process = swell.start_sql(ROWS + "SELECT count(*), max(v) FROM t")
    assert read_values(process, 1) == [("insert", 0, None)]


def test_rows_that_never_change_have_no_op_unless_it_is_asked_for(swell):
    query = ROWS + "SELECT a.k FROM t a JOIN t b USING (k)"
    assert swell.sql(query, stdin=b'{"k": "a"}').rows == [{"k": "a"}]
    asked = swell.sql(query + " EMIT CHANGES", stdin=b'{"k": "a"}')
    assert asked.rows == [{"_op": "insert", "k": "a"}]


def test_a_change_that_leaves_the_written_columns_alone_is_not_written(swell):
    process = swell.start_sql(ROWS + "SELECT k FROM t GROUP BY k HAVING count(*) > 0")
    for key in "aab":
        process.write(lines({"k": key}))
        wait_until_still([process.pid])
    assert [row["k"] for row in process.finish().rows] == ["a", "b"]


def test_a_bounded_query_does_not_wait_for_its_end(swell):
    process = swell.start_sql(
        """CREATE TABLE t WITH (type = 'generate', rate = 100, tuples = 1000000);
        SELECT count(*) > 3 AS some FROM t EMIT CHANGES"""
    )
    assert read_values(process, 3) == [("insert", False), ("delete", False), ("insert", True)]


HOT = {
    "an aggregate": "SELECT count(*) FROM load GROUP BY value < 0",
    "a top": "SELECT seq FROM load ORDER BY seq DESC LIMIT 1",
    "a join": """FROM (SELECT max(seq) AS seq, 1 AS k FROM load)
        FULL JOIN (SELECT DISTINCT value * 0 + 1 AS k FROM load) USING (k)""",
}


@pytest.mark.parametrize("name", HOT)
def test_a_hot_key_gives_two_changes_for_each_latency_budget(swell, name):
    began = time.monotonic()
    done = swell.sql(
        "CREATE TABLE load WITH (type = 'generate', rate = 100000, tuples = 60000);"
        f"{HOT[name]} EMIT CHANGES",
        "--set=runtime.latency_budget=50ms",
    )
    assert 1 < len(done.rows) <= 2 * ((time.monotonic() - began) / 0.05 + 2)


def test_changes_that_only_pass_through_are_merged_too(swell):
    updates = [c for v in range(2000) for c in (change("insert", 1, v=v), change("delete", 1, v=v))]
    done = swell.sql(
        FEED + "SELECT v FROM t",
        *settings("runtime.latency_budget=1h", "runtime.batch=7"),
        stdin=lines(*updates[:-1]).encode(),
    )
    assert len(done.rows) <= 3 and added_up(done.rows) == {(1999,): 1}


def test_held_changes_leave_before_a_bad_row_ends_the_query(swell):
    process = swell.start_sql(FEED + COUNTS, "--set=runtime.latency_budget=1h")
    process.write(lines(change("insert", 1)))
    assert read_values(process, 1) == [("insert", "a", 1)]
    process.finish(lines(change("insert", 2), change("delete", 3)).encode())
    process.assert_failed(1, "line 3", "deletes a row that is not there")
    assert process.rows[-1] == {"_op": "insert", "k": "a", "n": 2}


def test_a_quiet_query_sleeps(swell):
    process = swell.start_sql(ROWS + COUNTS)
    process.write(lines({"k": "a"}))
    process.read_row()
    process.write(lines({"k": "a"}))
    wait_until_still([process.pid])
    time.sleep(0.5)
    assert process.finish().status == 0
    (node,) = swell.stats["nodes"].values()
    assert sum(thread["sleeps"] for thread in node["threads"] if thread["name"] == "process") < 20


AGGREGATES = """sum(v), avg(v), min(v), max(k), count(DISTINCT v), sum(DISTINCT v), median(v),
  quantile_cont(v, 0.25), quantile_disc(k, 0.5), arg_max(id, id % 7 * 1000 + id),
  first(id ORDER BY id DESC), list(id ORDER BY id), string_agg(DISTINCT k, '' ORDER BY k),
  round(var_pop(v), 9), round(corr(v, id), 9), count(*) FILTER (v > 1), bool_and(v > 0)"""


@pytest.mark.parametrize("deletes", [True, False])
def test_aggregates_follow_their_rows(swell, deletes):
    kept = [(i, "abc"[i % 3], i % 5 / 4) for i in range(40)]
    # Values that would swamp the others in any rounded sum.
    passing = [(100 + i, "z", (-3) ** i * 1e150) for i in range(9)] * deletes
    rows = [change("insert", *row) for row in kept[:20] + passing + kept[20:]]
    rows += [change("delete", *row) for row in passing]
    script = FEED if deletes else FEED.replace(", changes = 'swell'", "")
    process = swell.start_sql(
        f"{script} SELECT {AGGREGATES} FROM t", *settings("runtime.latency_budget=0ms")
    )
    for row in rows:
        process.write(lines(row))
    *_, last = process.finish().rows

    duck = duckdb.connect()
    duck.execute("CREATE TABLE t (id BIGINT, k VARCHAR, v DOUBLE)")
    duck.executemany("INSERT INTO t VALUES (?, ?, ?)", kept)
    assert list(last.values()) == [
        "insert",
        *duck.execute(f"SELECT {AGGREGATES} FROM t").fetchone(),
    ]


@pytest.mark.parametrize(
    "frame",
    [
        "ROWS BETWEEN 3 PRECEDING AND 2 FOLLOWING",
        "ROWS BETWEEN 5 PRECEDING AND 2 PRECEDING",
        "ROWS BETWEEN 1 FOLLOWING AND 4 FOLLOWING",
        "RANGE BETWEEN 4 PRECEDING AND CURRENT ROW",
    ],
)
def test_a_change_reaches_every_row_whose_frame_holds_it(swell, frame):
    query = f"SELECT id, sum(v) OVER (ORDER BY id {frame}), lag(id) OVER (ORDER BY id) FROM t"
    inserted = [i * 37 % 200 for i in range(200)]
    deleted = inserted[::3]
    rows = [change("insert", i, v=i) for i in inserted] + [
        change("delete", i, v=i) for i in deleted
    ]
    process = swell.start_sql(FEED + query, *settings("runtime.latency_budget=0ms"))
    process.write(lines(*rows[:150]))
    for first in range(150, len(rows), 3):
        process.write(lines(*rows[first : first + 3]))
        time.sleep(0.002)
    t = f"SELECT id, id AS v FROM range(200) r(id) WHERE id NOT IN {tuple(deleted)}"
    answer = Counter(duckdb.sql(f"WITH t AS ({t}) {query}").fetchall())
    assert added_up(process.finish().rows) == answer


def test_first_and_last_go_by_arrival(swell):
    rows = [change("insert", id) for id in (7, 5, 9, 1, 6, 3)]
    rows += [change("delete", 7), change("delete", 3)]
    done = swell.sql(FEED + "SELECT first(id), last(id) FROM t", stdin=lines(*rows).encode())
    assert added_up(done.rows) == {(5, 6): 1}


TWO_COUNTS = f"({COUNTS}) JOIN (SELECT k, count(k) AS m FROM t GROUP BY k) USING (k)"
ONLY_BAD_IN_BETWEEN = [
    "SELECT (SELECT v FROM t WHERE v >= (SELECT max(v) FROM t))",
    f"SELECT CAST(if(n = m, n::TEXT, k) AS INT) FROM {TWO_COUNTS}",
    f"SELECT n FROM {TWO_COUNTS} WHERE CAST(if(n = m, '1', k) AS INT) = 1",
    f"""SELECT n FROM ({COUNTS}) JOIN (SELECT count(k) AS m FROM t)
    ON CAST(if(n = m, '1', k) AS INT) = 1""",
]


@pytest.mark.parametrize("query", ONLY_BAD_IN_BETWEEN)
def test_a_bad_row_that_is_in_no_answer_does_no_harm(swell, query):
    process = swell.start_sql(ROWS + query, "--set=runtime.latency_budget=0ms")
    for v in (1, 2, 3):
        process.write(lines({"k": "a", "v": v}))
        while tuple(process.read_row().values()) != ("insert", v):
            pass
    assert process.finish().status == 0, process.err


@pytest.mark.parametrize("ends", [True, False])
def test_a_bad_row_that_stays_ends_the_query(swell, ends):
    process = swell.start_sql(f"{ROWS} SELECT CAST(k AS INT) + n FROM ({COUNTS})")
    process.write(lines({"k": "a"}))
    (process.finish() if ends else process.wait()).assert_failed(1, "'a'")


# Sinks.


def test_a_table_with_a_key_gets_upserts_and_deletes(swell):
    process = swell.start_sql(
        f"{FEED} CREATE TABLE o (PRIMARY KEY (K)) WITH (type = 'stdout'); INSERT INTO o {COUNTS}"
    )
    for step, given in [
        (change("insert", 1), ("upsert", "a", 1)),
        (change("insert", 2), ("upsert", "a", 2)),
        (change("delete", 1), ("upsert", "a", 1)),
        (change("delete", 2), ("delete", "a", 1)),
    ]:
        process.write(lines(step))
        assert read_values(process, 1) == [given]
    assert process.finish().rows == []


def test_of_the_rows_with_one_key_the_latest_counts(swell):
    process = swell.start_sql(
        f"""{FEED} CREATE TABLE o (k VARCHAR PRIMARY KEY, id BIGINT) WITH (type = 'stdout');
        INSERT INTO o SELECT k, id FROM t"""
    )
    for step, id in [(change("insert", 1), 1), (change("insert", 2), 2), (change("delete", 2), 1)]:
        process.write(lines(step))
        assert read_values(process, 1) == [("upsert", "a", id)]


@pytest.mark.parametrize("key", ["", "(PRIMARY KEY (k))"])
def test_debezium_is_written(swell, key):
    process = swell.start_sql(
        f"{FEED} CREATE TABLE o {key} WITH (type = 'stdout', changes = 'debezium');"
        f"INSERT INTO o {COUNTS}"
    )
    one, two = {"k": "a", "n": 1}, {"k": "a", "n": 2}
    process.write(lines(change("insert", 1)))
    assert process.read_row() == {"before": None, "after": one, "op": "c"}
    process.write(lines(change("insert", 2)))
    update = [(one, two, "u")] if key else [(one, None, "d"), (None, two, "c")]
    assert read_values(process, len(update)) == update


@pytest.mark.parametrize("key", ["", ", PRIMARY KEY (k)"])
@pytest.mark.parametrize(
    "options", ["'o.csv', changes = swell", "'o.jsonl', changes = swell", "'o', changes = debezium"]
)
def test_what_a_sink_writes_a_source_reads(swell, options, key):
    table = f"CREATE TABLE o (k BIGINT, n BIGINT{key}) WITH (path = {options});"
    swell.sql(
        f"""CREATE TABLE load WITH (type = 'generate', tuples = 3000); {table}
        INSERT INTO o SELECT seq % 3, count(*) FROM load GROUP BY 1
        HAVING count(*) < 999 OR min(seq) > 0""",
        *settings("runtime.batch=10", "runtime.latency_budget=0ms"),
    )
    done = swell.sql(f"{table} FROM o ORDER BY k")
    assert done.rows == [{"k": 1, "n": 1000}, {"k": 2, "n": 1000}], done.err


@pytest.mark.parametrize("ending", ["", "EMIT CHANGES"])
def test_a_sink_that_cannot_take_changes_is_refused(swell, ending):
    script = f"{ROWS} CREATE TABLE o WITH (type = 'measure'); INSERT INTO o {COUNTS} {ending}"
    done = swell.command("check", swell.write("query.sql", script)).finish()
    done.assert_failed(2, "tables.o", "cannot take", "a file, a socket or stdout")


def test_a_column_may_not_hide_the_change(swell):
    swell.sql("SELECT 1 AS _op EMIT CHANGES").assert_failed(2, "'_op'", "rename")


# Sources.


def envelope(op, before=None, after=None):
    return {"before": before, "after": after, "source": {"table": "t"}, "op": op, "ts_ms": 1}


def test_debezium_is_read_as_its_connectors_write_it(swell):
    one, two = {"id": 1, "o": {"x": "a\n"}}, {"id": 2, "o": None}
    wrapped = {"schema": {"fields": [{"field": "op"}]}, "payload": envelope("c", None, two)}
    rows = [envelope("r", None, one), wrapped, envelope("u", one, one | {"id": 3})]
    rows += [envelope("d", two), None, {"schema": None, "payload": None}, envelope("m")]
    swell.write_rows("log", rows)
    done = swell.sql("CREATE TABLE t WITH (path = 'log', changes = 'debezium'); FROM t", "--quiet")
    assert (done.rows, done.err) == ([one | {"id": 3}], "")


def test_a_key_finds_a_row_of_which_the_change_says_little(swell):
    rows = [envelope("c", None, {"id": id, "v": id}) for id in (1, 2, 3, 3)]
    rows += [envelope("u", None, {"id": 1, "v": 9}), envelope("d", {"id": 2})]
    swell.write_rows("log", rows)
    script = "CREATE TABLE t {} WITH (path = 'log', changes = 'debezium'); SELECT sum(v) s FROM t"
    assert swell.sql(script.format("(PRIMARY KEY (id) NOT ENFORCED)")).rows == [{"s": 12}]
    swell.sql(script.format("")).assert_failed(1, "line 5", "primary key")


def test_what_postgresql_leaves_out_of_a_change_is_not_read(swell):
    row = {"id": 1, "at": "2024-03-10", "note": "long"}
    rows = [envelope("c", None, row), envelope("c", None, row | {"id": 2})]
    rows += [envelope("u", None, row | {"at": None, "note": "__debezium_unavailable_value"})]
    swell.write_rows("log", [*rows, envelope("d", {"id": 2, "at": "?", "note": ""})])
    script = "CREATE TABLE t (PRIMARY KEY (id)) WITH (path = 'log', changes = 'debezium');"
    done = swell.sql(script + 'SELECT *, typeof("at") AS type FROM t')
    assert done.rows == [row | {"at": None, "type": "DATE"}], done.err

    swell.write_rows("log", [*rows, envelope("c", None, {"note": "no key"})])
    swell.sql(script + "FROM t").assert_failed(1, "line 4", "'id'")


BAD_CHANGES = [
    ("swell", change("delete", 1, v=2), "deletes a row that is not there"),
    ("swell", change("upsert", 1), "primary key"),
    ("swell", change("+I", 1), "'+I', expected insert"),
    ("swell", {"id": 1}, "_op is missing"),
    ("debezium", envelope("u", {"id": 7}, {"id": 8}), "updates a row that is not there"),
    ("debezium", envelope("u", {"id": 1, "k": "a", "v": 1}, {"id": "x"}), "'x'"),
    ("debezium", envelope("d"), "no row in 'before'"),
    ("debezium", envelope("c", None, "{}"), "expected an object"),
    ("debezium", envelope("t"), "truncated"),
    ("debezium", {"id": 1}, "envelope"),
]


@pytest.mark.parametrize(("style", "bad", "words"), BAD_CHANGES)
def test_a_bad_change_is_a_bad_row_and_changes_nothing(swell, style, bad, words):
    good = [{"id": id, "k": "a", "v": 1} for id in (1, 2)]
    first, last = (
        {"_op": "insert", **r} if style == "swell" else envelope("c", None, r) for r in good
    )
    text = lines(first, bad, last).encode()
    script = FEED.replace("'swell'", style)
    done = swell.sql(script + "SELECT id FROM t", stdin=text)
    done.assert_failed(1, "line 2", words)
    assert added_up(done.rows) == {(1,): 1}

    done = swell.sql(
        script + "CREATE TABLE e WITH (path = 'e.jsonl') AS FROM t.errors; SELECT id FROM t",
        "--set=tables.t.on_error=skip",
        stdin=text,
    )
    assert added_up(done.rows) == {(1,): 1, (2,): 1}
    error = json.loads((swell.folder / "e.jsonl").read_text())
    assert (error["line"], json.loads(error["text"])) == (2, bad)
    assert swell.stats["sources"]["t"]["bad"] == 1


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("(id INT PRIMARY KEY) WITH (path = 'c.csv')", "`changes`"),
        ("(PRIMARY KEY (di)) WITH (path = 'c.csv', changes = swell)", "'id'"),
        ("(_op TEXT, id INT) WITH (path = 'c.csv', changes = swell)", "leave it out"),
        ("(t TIMESTAMP, WATERMARK FOR t AS t) WITH (path = 'c.csv', changes = swell)", "watermark"),
        ("(t AS arrival_time()) WITH (path = 'c.csv', changes = swell)", "time.arrival"),
        ("WITH (path = 'c.csv', format = csv, changes = debezium)", "JSON"),
    ],
)
def test_a_source_that_cannot_be_is_refused(swell, table, words):
    swell.write("c.csv", "_op,id\ninsert,1\n")
    swell.sql(f"CREATE TABLE c {table}; FROM c").assert_failed(2, words)


def test_a_json_query_passes_changes_on_or_refuses_them(swell):
    swell.write("c.csv", "id,_op\n1,insert\n2,INSERT\n3, insert \n2,Delete\n")
    source = file("c.csv", changes="swell")
    assert added_up(swell.run(pipeline(source, where("id > 1"))).rows) == {(3,): 1}
    count = {"type": "aggregate", "select": "count(*)"}
    swell.run(pipeline(source, count)).assert_failed(2, "operators.op0", "SQL")
    swell.run(pipeline(source), "--set=runtime.state_ttl=1h").assert_failed(2, "SQL")


# State.

LOAD = """CREATE TABLE load (t AS epoch_ms(seq), WATERMARK FOR t AS t)
  WITH (type = 'generate', tuple_bytes = 24, tuples = 1);
CREATE TABLE o {} WITH (type = 'discard');"""
GROWING = {
    "aggregate": "SELECT seq // 2, max(value), count(DISTINCT value) FROM load GROUP BY 1",
    "two aggregates": """SELECT k // 2, median(n) FROM (
        SELECT seq // 2 AS k, count(*) AS n FROM load GROUP BY k) GROUP BY 1""",
    "leader board": "SELECT seq // 2, max(value) AS v FROM load GROUP BY 1 ORDER BY v DESC LIMIT 3",
    "dedup": "SELECT DISTINCT seq // 2 FROM load",
    "top": "FROM load QUALIFY row_number() OVER (PARTITION BY seq // 4 ORDER BY value) <= 2",
    "over": "SELECT sum(value) OVER (PARTITION BY seq // 4) FROM load",
    "join": "SELECT a.value, b.value FROM load a LEFT JOIN load b ON a.seq = b.seq + 1",
    "upsert": "SELECT seq // 2 AS k, count(*) FROM load GROUP BY k",
}


def run_growing(swell, name, tuples, *keys):
    table = LOAD.format("(PRIMARY KEY (k))" * (name == "upsert"))
    keys = (f"tables.load.tuples={tuples}", "runtime.batch=256", *keys)
    return swell.sql(f"{table} INSERT INTO o {GROWING[name]} EMIT CHANGES", *settings(*keys))


@pytest.mark.parametrize("name", GROWING)
def test_state_is_flat_with_a_ttl(swell, name):
    def peak(tuples):
        done = run_growing(
            swell, name, tuples, "runtime.state_ttl=1s", "runtime.latency_budget=0ms"
        )
        assert done.status == 0 and "keys expired" in done.err, done.err
        expiring = [op for op in swell.stats["operators"].values() if "expired" in op]
        assert all(op["expired"] > tuples / 10 for op in expiring)
        return sum(op["peak_state_bytes"] for op in expiring)

    # A join also holds whatever one input is ahead of the other by.
    assert peak(400_000) < 2 * peak(40_000) + (16 << 20 if name == "join" else 0)


@pytest.mark.parametrize("name", GROWING)
def test_state_is_limited_without_one(swell, name):
    run_growing(swell, name, 10**8, "runtime.state_limit=4MiB").assert_failed(1, "state_limit")


def test_what_a_source_remembers_is_limited_too(swell):
    rows = lines(*(change("insert", id) for id in range(20_000)))
    done = swell.sql(
        FEED + "FROM t WHERE v < 0", "--set=runtime.state_limit=100KiB", stdin=rows.encode()
    )
    done.assert_failed(1, "tables.t", "state_limit")


def test_a_key_starts_afresh_once_it_has_expired(swell):
    process = swell.start_sql(
        """SET runtime.state_ttl = '10s';
        CREATE TABLE t (s BIGINT, k VARCHAR, t AS epoch_ms(s * 1000), WATERMARK FOR t AS t)
        WITH (type = 'stdin', format = 'jsonl');
        CREATE TABLE o (PRIMARY KEY (k)) WITH (type = 'stdout');"""
        f"INSERT INTO o {COUNTS}"
    )
    steps = [(0, "a", 1), (8, "a", 2), (16, "b", 1), (17, "a", 3), (26, "b", 2), (30, "b", 3)]
    for second, key, count in [*steps, (31, "a", 1)]:
        process.write(lines({"s": second, "k": key}))
        assert read_values(process, 1) == [("upsert", key, count)]
    assert "can only grow" not in process.finish().err
    assert swell.stats["operators"]["o_aggregate"]["expired"] == 1


def test_the_delete_of_a_row_that_has_expired_is_passed_over(swell):
    process = swell.start_sql(
        FEED + "SELECT k, count(*), sum(v) FROM t GROUP BY k",
        *settings("runtime.state_ttl=200ms", "tables.t.time.arrival=true"),
    )
    process.write(lines(change("insert", 1, v=100)))
    process.read_row()
    time.sleep(0.3)
    process.write(lines(change("insert", 2, k="b")))
    process.read_row()
    process.finish(lines(change("insert", 3, v=1), change("delete", 1, v=100)).encode())
    assert added_up(process.rows) == {("a", 1, 1): 1}


def test_a_ttl_needs_times_and_something_to_drop(swell):
    ttl = "--set=runtime.state_ttl=1h"
    swell.sql(ROWS + COUNTS, ttl).assert_failed(2, "WATERMARK", "time.arrival")
    assert swell.sql(FEED + COUNTS, ttl, "--set=tables.t.time.arrival=true").status == 0
    assert "no effect" in swell.sql(ROWS + "FROM t", ttl).err


# On a terminal.


class Terminal:
    """Knows only what a changing table sends: a move up, an erase, and whether lines wrap."""

    def __init__(self, lines):
        self.ours, self.theirs = pty.openpty()
        fcntl.ioctl(self.theirs, termios.TIOCSWINSZ, struct.pack("4H", lines, 80, 0, 0))
        self.received = b""

    def screen(self):
        shown = []
        text = re.sub(r"\x1b\[\?7[lh]|\r", "", self.received.decode(errors="ignore"))
        for place, part in enumerate(re.split(r"\x1b\[(\d+)A\x1b\[J", text)):
            shown = shown[: -int(part)] if place % 2 else shown + part.splitlines()
        return shown

    def await_rows(self, *rows, more=()):
        def words():
            return [line.replace("│", "").split() for line in self.screen()[3:] if "─" not in line]

        while words() != [*map(list, rows), *more]:
            self.read()

    def read(self):
        assert select.select([self.ours], [], [], PATIENCE_S)[0], self.screen()
        self.received += os.read(self.ours, 65536)


def test_a_terminal_shows_the_table_in_place(swell):
    terminal = Terminal(lines=8)
    query = f"{ROWS} {COUNTS} ORDER BY n DESC, k LIMIT 3"
    process = swell.command("sql", query, stdout=terminal.theirs)
    process.write(lines({"k": "a"}, {"k": "b"}))
    terminal.await_rows("a1", "b1")
    process.write(lines({"k": "b"}))
    terminal.await_rows("b2", "a1")
    process.write(lines({"k": "c"}, {"k": "d"}))
    terminal.await_rows("b2", "a1", more=[["and", "1", "more"]])
    assert process.finish().status == 0
    terminal.await_rows("b2", "a1", "c1")
    assert terminal.screen()[1].split() == ["│", "k", "│", "n", "│"]


def test_a_terminal_goes_by_an_order_that_it_does_not_show_and_keeps_warnings(swell):
    terminal = Terminal(lines=24)
    query = f"{ROWS} SELECT k FROM t GROUP BY k ORDER BY -sum(v) LIMIT 3"
    keys = settings("tables.t.on_error=skip", "tables.t.time.arrival=true", "runtime.state_ttl=1d")
    process = swell.command("sql", query, *keys, stdout=terminal.theirs, stderr=terminal.theirs)
    process.write(lines({"k": "a", "v": 1}, {"k": "b", "v": 5}))
    terminal.await_rows("b", "a")
    process.write("oops\n" + lines({"k": "c", "v": 3}))
    while ["│", "c", "│"] not in map(str.split, terminal.screen()):
        terminal.read()
    assert any("oops" in line for line in terminal.screen())


def test_a_pipe_gets_a_table_of_the_changes(swell):
    done = swell.sql("SELECT 1 AS a EMIT CHANGES", "--format=table")
    assert "│ insert │ 1 │" in done.out and "\x1b" not in done.out
