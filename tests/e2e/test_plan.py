"""The plan: what `check` says of a query is what `run` does with it."""

import json
import os

import pytest
from harness import SANITIZED, call, columns, file, pipeline, spread, where
from nodes import start_node
from random_queries import FILES, RandomQuery

PLACEMENTS = pytest.mark.parametrize(
    "placed",
    [lambda query: query, spread, lambda query: query | {"runtime": {"workers": 2}}],
    ids=["together", "spread", "workers"],
)


def errors_of(done):
    return [line for line in done.err.splitlines() if line.startswith("swell: error: ")]


def plan_of(swell, query, *words):
    done = swell.check(query, "--json", *words)
    assert done.status == 0, done.err
    return json.loads(done.out)


def by_id(plan):
    return {node["id"]: node for node in plan["plan"]}


@pytest.mark.parametrize("first", range(0, 20 if SANITIZED else 200, 20))
def test_check_and_run_agree(swell, first):
    for name, text in FILES.items():
        swell.write(name, text)
    statuses = set()
    for seed in range(first, first + 20):
        query = RandomQuery(seed).query
        checked, ran = swell.check(query, "--json"), swell.run(query)
        statuses.add(ran.status)
        assert checked.status == ran.status, (seed, checked.err, ran.err)
        # Of two missing files, a run names the one that it finds first.
        if json.dumps(query).count("absent.csv") < 2:
            assert errors_of(checked) == errors_of(ran), seed
        if ran.status == 0:
            nodes = by_id(json.loads(checked.out))
            told = nodes[nodes["sinks.out"]["inputs"][0]["id"]]["outputs"][0]["columns"]
            names = [column["name"] for column in told]
            assert all(list(row) == names for row in ran.rows), seed
    assert {0, 2} <= statuses


@PLACEMENTS
def test_a_unions_column_of_two_types_matters_only_if_it_is_read(swell, placed):
    swell.write("a.csv", "n,x\n1,5\n")
    swell.write("b.csv", "n,x\n2,five\n")
    query = pipeline(file("a.csv"), {"type": "union", "inputs": ["in", "b"]}, columns("n"))
    del query["operators"]["op0"]["input"]
    query["sources"]["b"] = file("b.csv")
    assert swell.check(placed(query)).status == 0
    assert sorted(row["n"] for row in swell.run(placed(query)).rows) == [1, 2]

    query["operators"]["op1"]["select"] = ["n", "x IS NULL"]
    for done in swell.check(placed(query)), swell.run(placed(query)):
        done.assert_failed(2, "operators.op0.inputs: column 'x' is int64 in 'in' but string in 'b'")


def test_an_unwritable_output_has_one_status(swell):
    swell.write("a.csv", "n\n1\n")
    query = pipeline(file("a.csv"), sink=file("absent/out.csv"))
    for done in swell.check(query), swell.run(query):
        done.assert_failed(1, "sinks.out: cannot write absent/out.csv")


def timed_rows(swell, rows):
    swell.write_rows("in.jsonl", [{"t": t, "k": k, "g": 1} for t, k in rows])
    return file("in.jsonl", time={"column": "t", "unit": "s"})


def count_by(window):
    return {
        "type": "aggregate",
        "window": window,
        "group_by": ["g", "k"],
        "select": "count(*) AS n",
    }


TOP = {"type": "top", "by": "n", "limit": 1, "group_by": "g"}
BETWEEN = {
    "renamed": [columns("g", "k", "n", "window_start AS began")],
    "dropped": [columns("g", "k", "n")],
    "replaced": [columns("g", "k", "n", "0 AS window_start")],
    "ranked": [TOP | {"limit": 5}],
    "looked_up": [
        columns("g", "k", "n"),
        {"type": "lookup", "table": {"path": "one.csv"}, "on": "g = one"},
    ],
}


@PLACEMENTS
@pytest.mark.parametrize("between", BETWEEN)
def test_top_tells_apart_sessions_that_end_together(swell, placed, between):
    swell.write("one.csv", "one\n1\n")
    source = timed_rows(swell, [(1, "long"), (2, "long"), (3, "long"), (3, "short")])
    sessions = count_by({"type": "session", "gap": "5s"})
    done = swell.run(placed(pipeline(source, sessions, *BETWEEN[between], TOP)))
    assert sorted((row["k"], row["n"]) for row in done.rows) == [("long", 3), ("short", 1)]


@PLACEMENTS
def test_top_tells_apart_windows_of_two_sizes(swell, placed):
    source = timed_rows(swell, [(1, "a"), (2, "a"), (3, "a"), (11, "a"), (12, "b"), (13, "b")])
    query = pipeline(source, count_by({"type": "tumbling", "size": "10s"}), {}, TOP)
    query["operators"]["op1"] = {"type": "union", "inputs": ["op0", "long"]}
    query["operators"]["long"] = count_by({"type": "tumbling", "size": "20s"}) | {"input": "in"}
    found = [
        (row["window_start"][17:19], row["window_end"][17:19], row["k"], row["n"])
        for row in swell.run(placed(query)).rows
    ]
    assert sorted(found) == [("00", "10", "a", 3), ("00", "20", "a", 4), ("10", "20", "b", 2)]


def test_only_the_aggregates_first_and_last_keep_workers_off_their_input(swell):
    source = timed_rows(swell, [(1, "a")])

    def exchanges(item):
        query = pipeline(source, count_by(None), {"type": "aggregate", "select": item})
        del query["operators"]["op0"]["window"]
        plan = plan_of(swell, query, "--set", "runtime.workers=2")
        return [(each["to"], each["among"]) for each in plan["exchanges"]]

    assert exchanges('max(n) AS "last"') == [("operators.op0", "workers")]
    assert exchanges("last(n) AS most") == []


def test_check_prints_the_plan_as_json(swell):
    swell.write("in.csv", "t,k,n,note\n2024-01-01T00:00:00Z,a,1,x\n")
    total = {"type": "aggregate", "group_by": "k", "select": "sum(n) AS n", "node": ["b", "c"]}
    total["window"] = {"type": "tumbling", "size": "1m"}
    query = pipeline(file("in.csv", node="a", time={"column": "t"}), total)
    plan = plan_of(swell, query, "--set", "runtime.nodes.c.workers=3")

    assert (plan["version"], plan["query"], plan["live"]) == (1, "query", False)
    assert plan["nodes"] == [
        {"name": name, "workers": workers} for name, workers in [("a", 1), ("b", 1), ("c", 3)]
    ]
    assert [(n["id"], n["kind"], n["type"], n.get("phase"), n["nodes"]) for n in plan["plan"]] == [
        ("sources.in", "source", "file", None, ["a"]),
        ("operators.op0.partial", "operator", "aggregate", "partial", ["a"]),
        ("operators.op0", "operator", "aggregate", "final", ["b", "c"]),
        ("sinks.out", "sink", "stdout", None, ["b"]),
    ]
    assert plan["plan"][0]["outputs"][0] == {
        "stream": "in",
        "columns": [
            {"name": "t", "type": "timestamp", "pruned": False},
            {"name": "k", "type": "string", "pruned": False},
            {"name": "n", "type": "int64", "pruned": False},
            {"name": "note", "type": "string", "pruned": True},
        ],
        "hidden": ["event_time"],
    }
    assert plan["plan"][3]["inputs"] == [{"id": "operators.op0", "stream": "op0"}]
    shown = ("to", "partitioning", "keys", "among", "partitions", "from_nodes", "to_nodes")
    assert [tuple(each[key] for key in shown) for each in plan["exchanges"]] == [
        ("operators.op0", "hash", ["k"], "nodes", 2, ["a"], ["b", "c"]),
        ("operators.op0", "hash", ["k"], "workers", 3, ["c"], ["c"]),
        ("sinks.out", "gather", [], "nodes", 1, ["b", "c"], ["b"]),
    ]

    assert swell.run(query).status == 0
    ran = [{key: link[key] for key in ("from", "to", "stream")} for link in swell.stats["links"]]
    assert sorted(map(str, plan["links"])) == sorted(map(str, ran))


def test_an_id_does_not_depend_on_the_rest_of_the_query(swell):
    swell.write("in.csv", "n\n1\n")
    query = pipeline(file("in.csv"), where("n > 0"))
    before = set(by_id(plan_of(swell, query)))
    query["operators"] = {"extra": {"input": "in", **columns("n")}} | query["operators"]
    query["operators"]["op0"] |= {"input": "extra", "where": "n > 5"}
    assert set(by_id(plan_of(swell, spread(query)))) == before | {"operators.extra"}


def test_the_columns_of_live_input_are_shown_as_unknown(swell):
    nodes = by_id(plan_of(swell, pipeline({"type": "stdin"}, columns("a"))))
    output = nodes["operators.op0"]["outputs"][0]
    assert (output["columns"], output["unknown"]) == (None, "they are inferred from live input")


def test_a_chain_is_bound_late_on_every_node_and_worker(swell):
    swell.write("names.csv", "key,title,unused\na,Ay,1\nb,Bee,2\n")
    named = {"type": "lookup", "table": {"path": "names.csv"}, "on": "k = key", "node": ["p", "q"]}
    total = {"type": "aggregate", "group_by": "title", "select": "sum(n) AS n"}
    query = pipeline({"type": "stdin", "node": "r"}, named, total) | {"runtime": {"workers": 2}}
    done = swell.run(query, stdin=b"k,n,note\na,1.5,x\nb,2,y\na,3,z\n")
    assert sorted(tuple(row.values()) for row in done.rows) == [("Ay", 4.5), ("Bee", 2)]
    swell.run(query, stdin=b"k,m\na,1\n").assert_failed(2, "op1.select[0]: unknown column 'n'")


NAMED = {"type": "lookup", "table": {"path": "names.csv"}, "on": "k = key"}


def test_a_table_is_read_without_waiting_for_live_input(swell):
    swell.write("names.csv", "key,title\na,Ay\nb,Bee,extra\n")
    swell.start(pipeline({"type": "stdin"}, NAMED)).wait().assert_failed(1, "names.csv", "3")


@pytest.mark.parametrize("read", ["title", "note"])
def test_tables_may_differ_between_nodes_in_columns_that_nobody_reads(swell, free_port, read):
    swell.write("p/names.csv", "key,title\na,Ay\nb,Bee\n")
    swell.write("q/names.csv", "note,title,key\nx,Ay,a\ny,Bee,b\n")
    swell.write("p/in.csv", "k\n" + "a\nb\n" * 20_000)
    query = pipeline(
        file("in.csv", node="p"), NAMED | {"node": ["p", "q"]}, columns("k", read) | {"node": "p"}
    )
    ports = {"p": free_port(), "q": free_port()}
    nodes = [start_node(swell.within(name), query, name, ports) for name in ports]
    if read == "note":
        for node in nodes:
            node.finish().assert_failed(2, "'note'", "on one of its nodes")
        return
    assert [node.finish().status for node in nodes] == [0, 0]
    found = sorted(tuple(row.values()) for row in nodes[0].rows)
    assert found == [("a", "Ay")] * 20_000 + [("b", "Bee")] * 20_000


def beside_a_silent_pipe(swell, query):
    os.mkfifo(swell.folder / "silent.csv")
    query["sources"] = {"a_pipe": file("silent.csv")} | query["sources"]
    query["sinks"]["piped"] = file("piped.csv", input="a_pipe")
    return swell.start(query)


def test_a_silent_pipe_does_not_keep_a_socket_from_listening(swell, free_port):
    port = free_port()
    run = beside_a_silent_pipe(swell, pipeline({"type": "socket", "listen": f"127.0.0.1:{port}"}))
    with call(port) as client:
        client.sendall(b'{"a":1}\n')
    swell.write("silent.csv", "n\n1\n")
    assert run.read_row() == {"a": 1}


@pytest.mark.parametrize(
    ("query", "status", "words"),
    [
        (pipeline(file("a.csv"), columns("m")), 2, "unknown column 'm'"),
        (pipeline(file("a.csv"), sink=file("absent/out.csv")), 1, "cannot write absent/out.csv"),
    ],
)
def test_a_silent_pipe_does_not_hide_a_mistake(swell, query, status, words):
    swell.write("a.csv", "n\n1\n")
    beside_a_silent_pipe(swell, query).wait().assert_failed(status, words)
