"""SQL scripts: their statements, their options, and the commands that take them."""

import json
import os
import pty
import re
from datetime import datetime

import duckdb
import pytest
from harness import ROOT, settings

TICKS = """t,k,v
2024-03-10 05:00:01,a,5
2024-03-10 05:00:02,b,7
2024-03-10 05:00:04,a,
2024-03-10 05:00:03,a,9
2024-03-10 05:00:21,b,7
"""
NESTED = '{"id":1,"a":{"b":1,"c":{"d":"x"}},"l":[3,4]}\n{"id":2,"a":null,"l":[]}\n'


@pytest.fixture(autouse=True)
def files(swell):
    swell.write("t.csv", TICKS)
    swell.write("n.jsonl", NESTED)
    swell.write("empty.csv", "")


def values(done):
    assert done.status == 0, done.err
    return [tuple(row.values()) for row in done.rows]


# The spellings and features that the random scripts lack. Each has an order.
AS_IN_DUCKDB = """
select K, Sum(V) from 't.csv' group by k order by 1
FROM 't.csv' SELECT k, v WHERE v > 5 ORDER BY ALL DESC
SELECT * EXCLUDE (t) REPLACE (v * 2 AS v) FROM 't.csv' ORDER BY t
SELECT t.k, "t"."v" FROM 't.csv' ORDER BY t.t DESC LIMIT 1 + 1 OFFSET 1
SELECT v + 1 AS w, w * 2 AS x FROM 't.csv' WHERE w > 6 ORDER BY x
SELECT DISTINCT ON (k) k, v FROM 't.csv' ORDER BY k, v DESC
SELECT k FROM 't.csv' GROUP BY k HAVING count(*) > 2
SELECT count(*) FROM 't.csv' HAVING count(*) > 9
SELECT sum(sum(v)) OVER (ORDER BY k), k FROM 't.csv' GROUP BY k ORDER BY k
SELECT sum(v) OVER w, lag(v, 1, -1) OVER (w ORDER BY t) FROM 't.csv' \
  WINDOW w AS (PARTITION BY k) ORDER BY t
SELECT sum(v) OVER (ORDER BY v RANGE BETWEEN 2 PRECEDING AND 1 FOLLOWING) FROM 't.csv' ORDER BY t
SELECT string_agg(DISTINCT k, ',' ORDER BY k DESC), list(v ORDER BY t) FROM 't.csv'
SELECT * FROM (VALUES (1, 'a'), (2, NULL)) v(n, s) \
  NATURAL LEFT JOIN (SELECT 1 AS n, 2.5e0 AS f) ORDER BY n
SELECT * FROM (SELECT 1 AS a UNION ALL BY NAME SELECT 2 AS b, 3 AS a) ORDER BY a
SELECT * FROM unnest([1, 2]) u(n) ORDER BY n
SELECT k, v, count(*) FROM 't.csv' GROUP BY (k, v), (v + 1) * 2, () ORDER BY ALL
SELECT /* a /* b */ c */ (v > 5) IS UNKNOWN, 1::UINTEGER, t::TIMESTAMP(3) FROM 't.csv' ORDER BY t
SELECT TIMESTAMP WITHOUT TIME ZONE '2020-01-01'
SELECT 1 UNION SELECT 2 INTERSECT SELECT 3 ORDER BY 1
SELECT a.v, b.v FROM 't.csv' a ASOF JOIN 't.csv' b ON a.v > b.v ORDER BY ALL
SELECT a.t, b.v FROM 't.csv' a ASOF LEFT JOIN (FROM 't.csv' WHERE v > 5) b USING (k, t) ORDER BY 1
SELECT count(*) FROM 't.csv' a CROSS JOIN 't.csv' b, ('t.csv' c JOIN 't.csv' d USING (t))
SELECT k, (SELECT v FROM 't.csv' b WHERE b.t = a.t) FROM 't.csv' a ORDER BY t
SELECT k FROM 't.csv' GROUP BY k HAVING sum(v) >= (SELECT max(v) FROM 't.csv') ORDER BY k
SELECT NULL IN (SELECT v FROM 't.csv' WHERE v > 99), 1 NOT IN (SELECT v FROM 't.csv')
WITH a AS (SELECT 1 AS n), b(m) AS (SELECT n + 1 FROM a) SELECT * FROM a, b, a AS again
SELECT id, a, a.b, a.c.d FROM 'n.jsonl' ORDER BY id
SELECT x.a, y.a.c FROM 'n.jsonl' x JOIN 'n.jsonl' y USING (id) ORDER BY id
SELECT DISTINCT a FROM 'n.jsonl' ORDER BY a
SELECT id, unnest(l), unnest(['x']) FROM 'n.jsonl' ORDER BY ALL
SELECT id, u, n FROM 'n.jsonl', unnest(l) WITH ORDINALITY z(u, n) ORDER BY n
SELECT id, u FROM 'n.jsonl' LEFT JOIN unnest(l) z(u) ON true ORDER BY ALL
SELECT s::BIGINT FROM (VALUES ('1', 1), ('x', 2)) a(s, k) WHERE k = 1 AND s::BIGINT > 0
SELECT - - 1, +(+(2)), ((((3)))) /* a comment */ ; -- and another
SELECT count(ALL -v), count(DISTINCT -v) FROM 't.csv'
""".strip().splitlines()


@pytest.mark.parametrize("query", AS_IN_DUCKDB)
def test_it_gives_the_answer_of_duckdb(swell, query, monkeypatch):
    monkeypatch.chdir(swell.folder)
    answer = duckdb.connect().execute(query).fetchall()
    as_json = json.dumps(answer, default=lambda time: datetime.isoformat(time) + "Z")
    assert [list(row) for row in values(swell.sql(query))] == json.loads(as_json)


def test_columns_are_named_by_their_text_and_never_twice(swell):
    [row] = swell.sql("SELECT k, K, v  +  1, 1 AS \"it's\", t.k FROM 't.csv' LIMIT 1").rows
    assert list(row) == ["k", "k_2", "v  +  1", "it's", "k_3"]


def test_an_empty_input_has_any_column(swell):
    assert values(swell.sql("SELECT count(*), sum(x) FROM 'empty.csv' WHERE y > 1")) == [(0, None)]
    assert values(swell.sql("FROM 'empty.csv' JOIN 't.csv' USING (k)")) == []


def test_a_subquery_of_several_rows_fails_only_for_a_row_that_meets_them(swell):
    query = "SELECT (SELECT v FROM 't.csv' WHERE k = x) FROM (SELECT '{}' AS x)"
    assert values(swell.sql(query.format("c"))) == [(None,)]
    swell.sql(query.format("a")).assert_failed(1, "line 1", "several rows")


@pytest.mark.parametrize("value", ["error('no rate')", "error('no rate') + 1"])
def test_error_fails_wherever_it_is_computed(swell, value):
    swell.sql(f"SELECT {value}").assert_failed(1, "no rate")


def test_windows_take_an_offset_and_a_time_zone(swell):
    done = swell.sql(
        "SELECT DISTINCT window_start FROM TUMBLE('t.csv', t, INTERVAL 1 DAY,"
        " timezone => 'America/New_York', offset => INTERVAL 1 HOUR)"
    )
    assert values(done) == [("2024-03-09T06:00:00Z",)]


def test_inserts_share_one_reading_of_a_table(swell):
    done = swell.sql(
        """CREATE TABLE ticks WITH (type = 'stdin');
        CREATE TABLE typed (k VARCHAR, v DECIMAL(4, 1)) WITH (path = 'typed.csv');
        CREATE TABLE nowhere WITH (type = 'discard');
        CREATE VIEW high AS SELECT * FROM ticks WHERE v > 8;
        INSERT INTO typed SELECT k, v FROM high;
        INSERT INTO typed (v) SELECT v * 2 FROM high;
        INSERT INTO nowhere FROM ticks;
        SELECT k FROM high""",
        stdin=TICKS.encode(),
    )
    assert values(done) == [("a",)]
    lines = (swell.folder / "typed.csv").read_text().splitlines()
    assert (lines[0], sorted(lines[1:])) == ("k,v", [",18.0", "a,9.0"])
    assert swell.stats["sinks"]["nowhere"]["rows"] == swell.stats["tuples"] == 5


def test_listed_columns_are_complete_unless_it_infers(swell):
    script = "CREATE TABLE t (v DOUBLE, w AS v * 2) WITH (path = 't.csv'{}); FROM t LIMIT 1"
    assert swell.sql(script.format("")).rows == [{"v": 5, "w": 10}]
    assert list(swell.sql(script.format(", infer = true")).rows[0]) == ["v", "w", "t", "k"]


def test_a_watermark_may_be_for_a_column_that_is_computed_from_others(swell):
    swell.write("ms.csv", "s\n1\n5\n2\n")
    done = swell.sql(
        """CREATE TABLE t (ms AS s * 1000, t AS epoch_ms(ms), WATERMARK FOR t AS t)
        WITH (path = 'ms.csv');
        SELECT s, 'late' FROM t.late"""
    )
    assert values(done) == [(2, "late")]


def test_bad_rows_are_a_table(swell):
    done = swell.sql(
        """CREATE TABLE t (t TIMESTAMP, k BIGINT, v BIGINT)
        WITH (path = 't.csv', on_error = 'skip');
        SELECT min(line), count(*) FROM t.errors"""
    )
    assert values(done) == [(2, 5)]
    assert "tables.t: " in done.err and "t.errors" in done.err


def test_set_reaches_tables_views_and_the_runtime(swell):
    swell.write("other.csv", "a;b\n1;2\n")
    script = """SET runtime.wait = 'poll'; SET runtime.wait = interrupt;
        CREATE TABLE t WITH ('path' = 't.csv'); CREATE VIEW v AS FROM t; FROM v"""
    changes = settings("tables.t.path=other.csv", "views.v.node=far", "result.node=near")
    assert swell.sql(script, *changes, "--set=runtime.batch=1").rows == [{"a": 1, "b": 2}]
    assert set(swell.stats["nodes"]) == {"far", "near"}
    swell.sql(script, "--set=tables.tt.path=x").assert_failed(2, "no such table", "'t'")


def test_paths_start_at_the_script_or_else_here(swell):
    swell.write("inner/t.csv", "a\n1\n")
    script = swell.write("inner/Query.SQL", "SELECT count(*) FROM 't.csv'")
    assert values(swell.command("run", script).finish()) == [(1,)]
    assert values(swell.command("sql", "SELECT count(*) FROM 't.csv'").finish()) == [(5,)]


@pytest.mark.parametrize("command", ["run", "check"])
@pytest.mark.parametrize("secret", ["t", "hunter2-" + "long" * 40])
def test_the_environment_is_read_and_never_shown(swell, command, secret):
    script = swell.write("q.sql", "CREATE TABLE x WITH (path = 'in/${WHERE}.csv'); FROM x")
    words = [command, script] + (["--stats=stats.json"] if command == "run" else [])
    environment = os.environ | {"WHERE": secret}
    done = swell.command(*words, env=environment).finish()
    done.assert_failed(2, "in/${WHERE}.csv")
    assert "hunter2" not in done.err + (json.dumps(swell.stats) if command == "run" else "")
    swell.write(f"in/{secret}.csv", TICKS)
    done = swell.command(*words, env=environment).finish()
    assert done.status == 0 and "hunter2" not in done.out + done.err
    swell.command(*words).finish().assert_failed(2, "'WHERE' is not set")


def test_formats(swell):
    query = "SELECT k, v, '漢\x1b[2J' AS wide FROM 't.csv' WHERE k = 'a' AND v IS DISTINCT FROM 9"
    assert swell.sql(query, "--format=csv").out.splitlines()[:2] == ["k,v,wide", "a,5,漢\x1b[2J"]
    assert swell.sql(query, "--format=table").out.splitlines() == [
        "┌───┬──────┬────────┐",
        "│ k │    v │ wide   │",
        "├───┼──────┼────────┤",
        "│ a │    5 │ 漢␛[2J │",
        "│ a │ NULL │ 漢␛[2J │",
        "└───┴──────┴────────┘",
    ]
    inserts = "CREATE TABLE o WITH (type = 'stdout'); INSERT INTO o SELECT 1"
    swell.sql(inserts, "--format=csv").assert_failed(2, "bare SELECT")
    swell.command("run", ROOT / "examples/filter.json", "--format=csv").finish().assert_failed(2)


@pytest.mark.parametrize(("words", "start"), [([], "┌"), (["--format=jsonl"], "{")])
def test_a_terminal_gets_a_table(swell, words, start):
    ours, theirs = pty.openpty()
    assert swell.command("sql", "SELECT 1", *words, stdout=theirs).finish().status == 0
    assert os.read(ours, 4096).decode().startswith(start)
    os.close(ours)
    os.close(theirs)


def test_explain_prints_what_check_does_and_writes_nothing(swell):
    script = "CREATE TABLE o WITH (path = 'o.csv'); {} INSERT INTO o SELECT DISTINCT k FROM 't.csv'"
    explained = swell.command("run", swell.write("q.sql", script.format("EXPLAIN"))).finish()
    checked = swell.command("check", swell.write("q.sql", script.format(""))).finish()
    assert explained.out == checked.out and "keeps every group" in checked.out
    assert not list(swell.folder.glob("o.csv*"))
    plan = json.loads(swell.command("check", "q.sql", "--json").finish().out)["plan"]
    assert [(node["id"], node.get("keeps")) for node in plan] == [
        ("tables.t", None),
        ("operators.o_aggregate", "every group"),
        ("tables.o", None),
    ]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeffSELECT 'é' AS a\r\nFROM 't.csv' -- note\r\nLIMIT 1;\r\n\r\n",
        "-- note\rSELECT\t'é'\u00a0AS a;;",
    ],
)
def test_a_script_as_people_save_it(swell, saved):
    assert swell.sql(saved).rows == [{"a": "é"}]


@pytest.mark.parametrize("encoding", ["utf-16", "latin-1"])
def test_another_encoding_is_named(swell, encoding):
    swell.sql("SELECT 'é'".encode(encoding)).assert_failed(2, "UTF-8")


TWINS = [p for p in sorted((ROOT / "examples").rglob("*.sql")) if p.with_suffix(".json").exists()]


@pytest.mark.parametrize("script", TWINS, ids=lambda path: path.stem)
def test_an_example_gives_the_rows_of_its_json_form(swell, script):
    def result(query, section):
        sources = json.loads(swell.command("check", query, "--json").finish().out)["plan"]
        shorter = {"generate": ["tuples=30000", "rate=null"], "nexmark": ["events=200000"]}
        changes = [
            f"{section}.{node['name']}.{change}"
            for node in sources
            for change in shorter.get(node["type"], [])
        ]
        done = swell.command("run", query, "--stats=stats.json", *settings(*changes)).finish()
        sinks = [(sink["rows"], sink.get("sum")) for sink in swell.stats["sinks"].values()]
        assert done.status == 0 and sinks[0][0] > 0, done.err
        return sorted(done.out.splitlines()), sinks

    assert result(script, "tables") == result(script.with_suffix(".json"), "sources")


SPREAD = """CREATE TABLE ticks WITH (path = 't.csv', node = 'a');
CREATE TABLE totals WITH (path = 'totals.csv', node = 'b');
CREATE VIEW summed WITH (node = ['b', 'c']) AS SELECT k, sum(v) AS v FROM ticks GROUP BY k;
INSERT INTO totals FROM summed ORDER BY k"""


@pytest.fixture
def cluster(swell, free_port):
    nodes = {name: {"address": f"127.0.0.1:{free_port()}"} for name in "abc"}
    secret = swell.write("secret", "s3cret")
    return "--cluster", swell.write("cluster.json", {"nodes": nodes, "secret_file": secret})


@pytest.mark.parametrize("is_rendered", [False, True])
def test_nodes_that_are_started_apart_make_one_plan(swell, cluster, is_rendered):
    query = swell.write("q.sql", SPREAD)
    if is_rendered:
        words = "--render=systemd", "--out=units"
        assert swell.command("deploy", query, *cluster, *words).finish().status == 0
        query = "units/query.json"
    nodes = [swell.command("node", query, *cluster, "--name", name) for name in "cba"]
    assert [node.finish().status for node in nodes] == [0, 0, 0]
    assert (swell.folder / "totals.csv").read_text() == "k,v\na,14\nb,14\n"


def test_an_experiment_runs_and_checks_a_script(swell):
    grid = {"tables.load.tuples": [1000], "runtime.batch": [8, 64]}
    experiment = {"query": str(ROOT / "examples/chain.sql"), "grid": grid, "repeats": 1}
    done = swell.command("bench", swell.write("e.json", experiment), "--out=out").finish()
    assert done.status == 0, done.err
    runs = json.loads((swell.folder / "out/results.json").read_text())["runs"]
    assert [(run["status"], run["tuples"]) for run in runs] == [("ok", 1000)] * 2


def test_a_key_that_a_message_suggests_can_be_pasted(swell):
    swell.write("in.jsonl", '{"n": 1}\n{"n": "two"}\n')
    refused = swell.sql("FROM read_json('in.jsonl', columns.n = 'int64')")
    suggested = re.search(r'set ("columns": {.*?})', refused.err)[1]
    assert swell.sql(f"FROM read_json('in.jsonl', {suggested})").rows[1] == {"n": "two"}
