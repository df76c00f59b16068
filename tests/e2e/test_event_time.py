"""Times at a source, watermarks, idleness, the end of a run, and the bounds on state."""

import json
import os
import signal
import time

import pytest
from harness import (
    call,
    columns,
    file,
    generate,
    pipeline,
    settings,
    spread,
    wait_for,
    wait_until_still,
    where,
)

SECONDS = {"column": "t", "unit": "s"}
TENS = {"type": "tumbling", "size": "10s"}


def count(window=TENS, **keys):
    return {"type": "aggregate", "select": ["count(*) AS n"], **keys} | (
        {"window": window} if window else {}
    )


def timed(swell, *times, **keys):
    return file(
        swell.write("in.csv", "t,x\n" + "".join(f"{each},1\n" for each in times)),
        time=SECONDS | keys,
    )


def live(port, **keys):
    listen = {"type": "socket", "listen": f"127.0.0.1:{port}", "format": "jsonl"}
    return listen | {
        "columns": {"t": "float64"},
        "infer": False,
        "time": SECONDS | {"delay": "0s"} | keys,
    }


def send(client, *times):
    client.sendall("".join(f'{{"t":{each}}}\n' for each in times).encode())


def counts(run):
    return [(row["window_start"][11:], row["n"]) for row in run.rows]


def two_inputs(first, second, passes="true"):
    return {
        "sources": {"a": first, "b": second},
        "operators": {
            "some": {"input": "b", **where(passes)},
            "both": {"type": "union", "inputs": ["a", "some"]},
            "counts": {"input": "both", **count()},
        },
        "sinks": {"out": {"type": "stdout", "input": "counts"}},
    }


def test_late_rows_are_counted_and_the_cure_is_named(swell):
    query = pipeline(timed(swell, 1, 12, 7, 6, 25, 3, delay="5s"), count())
    run = swell.run(query)
    assert counts(run) == [("00:00:00Z", 2), ("00:00:10Z", 1), ("00:00:20Z", 1)]
    assert (
        "2 rows in all were late" in run.err
        and "time.delay of 22s" in run.err
        and "from the stream in.late" in run.err
        and "2 late" in run.err
    )
    query["sinks"]["counts"] = {"type": "file", "input": "op0", "path": "counts.jsonl"}
    run = swell.run(query, "--set=sinks.out.input=in.late")
    assert ([row["t"][17:] for row in run.rows], "warning" in run.err) == (["06Z", "03Z"], False)


def test_a_row_with_no_time_is_bad(swell):
    query = pipeline(timed(swell, 1, 12, "", 10**12, 13, delay="0s"), count())
    run = swell.run(query)
    run.assert_failed(1, "line 4", "'t' is null")
    assert counts(run) == [("00:00:00Z", 1)]
    query["sources"]["in"]["on_error"] = "skip"
    assert counts(swell.run(query)) == [("00:00:00Z", 1), ("00:00:10Z", 2)]
    rows = swell.run(query, "--set=sinks.out.input=in.errors").rows
    assert [(row["line"], row["text"]) for row in rows] == [(4, ",1"), (5, f"{10**12},1")]
    assert "time.unit" in rows[1]["error"]


def test_a_time_may_be_a_fraction_or_an_expression(swell):
    assert swell.run(pipeline(timed(swell, 1700000000.123))).rows == [
        {"t": "2023-11-14T22:13:20.123Z", "x": 1}
    ]
    source = timed(swell, 5, 15) | {"time": {"expression": "epoch_ms(t * 1000 + 10000)"}}
    assert counts(swell.run(pipeline(source, columns("x"), count()))) == [
        ("00:00:10Z", 1),
        ("00:00:20Z", 1),
    ]


def test_a_live_row_far_in_the_future_does_not_make_the_rest_late(swell, free_port):
    port = free_port()
    run = swell.start(pipeline(live(port), count()))
    send(call(port), 1, time.time() + 7200, 2, 10)
    assert run.read_row()["n"] == 2
    run.await_log("time.ahead")


@pytest.mark.parametrize("place", [dict, spread])
def test_a_silent_input_holds_windows_back_until_it_is_idle(swell, free_port, place):
    ports = free_port(), free_port()
    query = place(two_inputs(live(ports[0]), live(ports[1])))
    run = swell.start(query)
    send(call(ports[0]), 1, 2, 15)
    assert not run.has_output(within_s=0.5)
    run.signal(signal.SIGTERM)
    assert (counts(run.finish()), run.status) == ([("00:00:00Z", 2), ("00:00:10Z", 1)], 0)

    query["sinks"]["late"] = {"type": "stdout", "input": "counts.late"}
    run = swell.start(query, "--set=sources.b.time.idle=200ms")
    send(call(ports[0]), 1, 2, 15)
    assert run.read_row()["n"] == 2
    send(call(ports[1]), 3)
    assert run.read_row() == {"t": "1970-01-01T00:00:03Z"}
    run.signal(signal.SIGTERM)
    assert (counts(run.finish()), swell.stats["operators"]["counts"]["late"]) == (
        [("00:00:10Z", 1)],
        1,
    )


@pytest.mark.parametrize("place", [dict, spread])
def test_a_filter_that_passes_nothing_passes_time(swell, free_port, place):
    ports = free_port(), free_port()
    run = swell.start(place(two_inputs(live(ports[0]), live(ports[1]), "false")))
    send(call(ports[0]), 1, 2, 15)
    send(call(ports[1]), 11)
    assert run.read_row()["n"] == 2


@pytest.mark.parametrize("nodes", ["x", ["x", "y", "z"]])
def test_while_all_are_idle_the_clock_closes_the_last_windows(swell, free_port, nodes):
    port = free_port()
    first = count({"type": "tumbling", "size": "100ms"}, group_by=["t"], node=nodes)
    total = count({"type": "tumbling", "size": "500ms"})
    run = swell.start(pipeline(live(port, idle="50ms"), first, total))
    send(call(port), *(0.4 + each / 1000 for each in range(50)))
    assert run.read_row()["n"] == 50


@pytest.mark.parametrize("place", [dict, spread])
@pytest.mark.parametrize("older", [[], [0.5]])
def test_an_idle_input_does_not_hold_back_a_file_that_has_ended(swell, free_port, place, older):
    port = free_port()
    run = swell.start(place(two_inputs(timed(swell, 15, 29.9, 12), live(port, idle="100ms"))))
    send(call(port), *older)
    assert any(run.read_row()["window_start"].endswith("20Z") for _ in range(2 + len(older)))


def test_sessions_that_are_bridged_again_and_again_take_little_memory(swell):
    source = timed(swell, *(10**6 - (row ^ 1) * 4 for row in range(20_000)))
    sessions = count({"type": "session", "gap": "5s"}, select=["count(DISTINCT t) AS n"])
    run = swell.run(pipeline(source, sessions), SMALL, "--set=runtime.batch=64")
    assert [row["n"] for row in run.rows] == [20_000], run.err


def test_top_takes_each_window_of_an_aggregate(swell):
    source = file(swell.write("in.csv", "t,k\n1,1\n2,2\n3,2\n3,1\n3,1\n"), time=SECONDS)
    top = {"type": "top", "by": "n", "limit": 1}
    renamed = columns("n", "k AS window_start")
    assert [
        row["n"] for row in swell.run(pipeline(source, count(group_by="k"), renamed, top)).rows
    ] == [3]
    sessions = count({"type": "session", "gap": "5s"}, group_by="k")
    assert sorted(row["n"] for row in swell.run(pipeline(source, sessions, top)).rows) == [2, 3]


def test_a_star_may_be_of_one_side(swell):
    table = {"path": swell.write("names.csv", "x,name\n1,one\n")}
    lookup = {"type": "lookup", "table": table, "on": "left.x = right.x", "select": ["right.*"]}
    assert swell.run(pipeline(timed(swell, 1), lookup)).rows == [{"x": 1, "name": "one"}]


def test_times_of_arrival_move_on_without_input(swell):
    run = swell.start(
        pipeline(
            {"type": "stdin", "time": {"arrival": True}}, count({"type": "session", "gap": "100ms"})
        )
    )
    run.write('{"a":1}\n{"a":2}\n')
    assert run.read_row()["n"] == 2


def test_an_input_that_waits_for_credit_is_not_idle(swell):
    times = {"expression": "seq", "unit": "ms", "delay": "0s", "idle": "10ms"}
    query = two_inputs(generate(tuples=300_000, time=times), generate(tuples=300_000, time=times))
    query["sinks"]["rows"] = {"type": "stdout", "input": "b"}
    query["sinks"]["out"] = file("out.jsonl", input="counts")
    run = swell.start(spread(query), *settings("runtime.credits.buffers=10"))
    run.read_row()
    wait_until_still(run.children())
    assert run.finish().status == 0, run.err
    assert [json.loads(line)["n"] for line in (swell.folder / "out.jsonl").open()] == [20_000] * 30


def test_a_run_that_does_not_succeed_emits_no_unfinished_window(swell, free_port):
    times = {"expression": "seq", "unit": "ms", "delay": "0s"}
    query = pipeline(generate(tuples=10**9, rate=1000, time=times), count(None))
    query["sinks"]["rows"] = file("/dev/stderr", input="in")
    run = swell.start(query)
    run.await_log('"seq"')
    run.signal(signal.SIGINT)
    assert (run.finish().status, run.rows) == (130, [])

    ports = free_port(), free_port()
    query = pipeline(live(ports[0]), count())
    query["sources"]["other"] = live(ports[1]) | {"on_error": "fail"}
    run = swell.start(spread(query))
    send(call(ports[0]), 1, 11)
    assert run.read_row()["n"] == 1
    call(ports[1]).sendall(b"oops\n")
    assert (run.finish().status, run.rows) == (1, [])


SMALL = "--set=runtime.state_limit=4MiB"
BY_SEQ = {"expression": "seq", "unit": "ms", "delay": "1s"}


def test_past_the_state_limit_the_operator_and_the_cure_are_named(swell):
    run = swell.run(pipeline(generate(tuples=10**6), count(None, group_by=["seq"])), SMALL)
    run.assert_failed(1, "operators.op0", "state_limit of 4 MiB", "give it a window")
    assert run.rows == []


@pytest.mark.parametrize(
    ("operator", "rows"),
    [
        (count({"type": "sliding", "size": "2s", "every": "500ms"}, group_by=["seq"]), 1_200_000),
        (count({"type": "session", "gap": "1s"}, group_by=["seq"]), 300_000),
        (count({"type": "count", "size": 1}, group_by=["seq"]), 300_000),
        ({"type": "sort"}, 300_000),
        ({"type": "sort", "by": "value", "slack": 100}, 300_000),
    ],
)
def test_state_is_freed_as_time_passes(swell, operator, rows):
    run = swell.run(
        pipeline(generate(tuples=300_000, time=BY_SEQ), operator, sink={"type": "measure"}), SMALL
    )
    assert (run.status, swell.stats["sinks"]["out"]["rows"]) == (0, rows), run.err


@pytest.mark.parametrize("nodes", ["x", ["x", "y"]])
@pytest.mark.parametrize(
    "operator", [{"type": "join", "kind": "left"}, {"type": "nearby", "select": ["count(*)"]}]
)
def test_an_input_that_is_far_ahead_waits(swell, operator, nodes):
    pairing = {
        "left": "a",
        "right": "b",
        "on": "left.seq = right.seq",
        "within": "1s",
        "node": nodes,
    }
    slow = [{"rate": 0, "for": "500ms"}, {}]
    query = {
        "sources": {
            "a": generate(tuples=200_000, time=BY_SEQ),
            "b": generate(tuples=200_000, time=BY_SEQ, rate=slow),
        },
        "operators": {"pairs": operator | pairing},
        "sinks": {"out": {"type": "measure", "input": "pairs"}},
    }
    run = swell.run(query, "--set=runtime.state_limit=16MiB")
    assert (run.status, swell.stats["sinks"]["out"]["rows"]) == (0, 200_000), run.err


def test_inputs_that_meet_twice_do_not_wait_for_each_other(swell):
    def lagging(name):
        return {"input": name, **count({"type": "tumbling", "size": "1h"})}

    join = {"type": "join", "on": "true", "within": "0s"}
    query = {
        "sources": dict.fromkeys("ab", generate(tuples=200_000, time=BY_SEQ)),
        "operators": {
            "slow_a": lagging("a"),
            "slow_b": lagging("b"),
            "one": join | {"left": "a", "right": "slow_b"},
            "two": join | {"left": "slow_a", "right": "b"},
            "itself": join | {"left": "a", "right": "a"},
        },
        "sinks": {name: {"type": "measure", "input": name} for name in ("one", "two", "itself")},
    }
    assert (swell.run(query).status, swell.stats["sinks"]["itself"]["rows"]) == (0, 200_000)


def test_a_huge_output_waits_for_its_reader(swell):
    same_time = {"expression": "0", "unit": "s"}
    query = {
        "sources": {"in": generate(tuples=20_000, time=same_time)},
        "operators": {
            "all": {"type": "join", "left": "in", "right": "in", "on": "true", "within": "0s"}
        },
        "sinks": {"out": {"type": "stdout", "input": "all"}},
    }
    run = swell.start(query)
    run.read_row()
    wait_until_still([run.pid])
    run.popen.stdout.close()
    wait_for(lambda: run.popen.poll() is not None)
    assert swell.stats["operators"]["all"]["rows_out"] < 200_000


def test_rows_are_aggregated_before_they_cross_the_network(swell):
    source = generate(tuples=500_000, time=BY_SEQ | {"unit": "us"}, node="source")
    swell.run(
        pipeline(source, count(group_by=["value"], node=["x", "y"]), sink={"type": "measure"})
    )
    assert sum(link["bytes"] for link in swell.stats["links"]) < 500_000
    figures = swell.stats["operators"]["op0"]
    assert (figures["rows_in"], figures["rows_out"]) == (500_000, 1000)


def test_a_sum_that_overflows_is_an_error_and_one_that_comes_back_is_not(swell):
    def total(*values):
        source = file(swell.write_rows("in.jsonl", [{"v": value} for value in values]))
        return swell.run(pipeline(source, {"type": "aggregate", "select": ["sum(v)", "count(*)"]}))

    assert total(2**62, 2**62, -(2**62)).rows == [{"sum(v)": 2**62, "count(*)": 3}]
    assert total().rows == [{"sum(v)": None, "count(*)": 0}]
    total(2**62, 2**62).assert_failed(1, "overflow in 'sum(v)'")


def test_shedding_is_repeatable_and_counted(swell):
    def kept(*words):
        query = pipeline(
            generate(tuples=10_000), {"type": "shed", "fraction": 0.25}, columns("seq")
        )
        return swell.run(query, *settings(*words)).rows

    rows = kept()
    assert abs(len(rows) - 7500) < 200 and swell.stats["operators"]["op0"]["shed"] == 10_000 - len(
        rows
    )
    assert kept("runtime.batch=3") == rows != kept("operators.op0.seed=1")


def test_a_bounded_sort_holds_its_slack(swell):
    source = file(
        swell.write_rows("in.jsonl", [{"v": value} for value in ("c", None, "a", "d", "b", "")])
    )
    rows = swell.run(pipeline(source, {"type": "sort", "by": "v", "slack": 2})).rows
    assert [row["v"] for row in rows] == ["a", "c", "b", "", "d", None]


def test_a_table_is_whole_before_any_row_is_looked_up(swell):
    table = {
        "path": swell.write(
            "names.csv", "id,name\n" + "".join(f"{n},n{n}\n" for n in range(100_000))
        )
    }
    query = pipeline(
        {"type": "stdin"}, {"type": "lookup", "table": table, "on": "a = id", "node": ["x", "y"]}
    )
    assert swell.run(query, stdin=b'{"a":99999}\n').rows == [
        {"a": 99999, "id": 99999, "name": "n99999"}
    ]
    assert swell.stats["tuples"] == 1
    with (swell.folder / "names.csv").open("a") as names:
        names.write("1,2,3\n")
    run = swell.run(query, stdin=b'{"a":1}\n')
    run.assert_failed(1, "op0.table", "line 100002")
    assert run.rows == []


JOIN = {"type": "join", "input": None, "left": "in", "right": "in", "within": "1s"}


@pytest.mark.parametrize(
    ("operator", "changes", "words"),
    [
        (count(), ["sources.in.time=null"], ["op0.window", '"time"']),
        (count(), ['sources.in={"type":"stdin"}'], ["op0.window", '"time"']),
        (count(), ['sources.in={"type":"stdin","time":{"column":"t"}}'], ["time.delay", '"0s"']),
        (count(), ["sources.in.time.unit=null"], ["time.unit", '"ms"']),
        (count(), ["sources.in.time.column=tt"], ["time.column", "did you mean 't'"]),
        (count(TENS | {"size": "0s"}), [], ["window.size", "longer than"]),
        (count(TENS | {"size": "-1s"}), [], ["window.size", "negative"]),
        (count({"type": "count", "size": 0}), [], ["window.size", "from 1"]),
        (count(TENS | {"timezone": "America/New_Yrok"}), [], ["did you mean 'America/New_York'"]),
        (count(TENS | {"timezone": os.devnull}), [], ["unknown time zone"]),
        (count(TENS | {"type": "sliding", "every": "1us"}), [], ["100,000 windows"]),
        (count(select=["x + count(*)"]), [], ["'x' is outside", "group_by"]),
        (count(select=["sum(count(*))"]), [], ["misplaced aggregate"]),
        (count(select=["stdev(x)"]), [], ["did you mean 'stddev'"]),
        (count(select=["count(*) n"]), [], ["AS before a name"]),
        (count(select=["sum(t)"]), [], ["sum cannot take (timestamp)"]),
        (count(node=["x", "y"]), [], ["op0.node", "group_by"]),
        (where("max(x) > 1"), [], ["misplaced aggregate"]),
        (JOIN | {"on": "left.x = CAST(right.x AS string)"}, [], ["cannot compare", "CAST"]),
        (JOIN | {"on": "x = 1"}, [], ["left.x or right.x"]),
        (JOIN | {"on": "left.x < right.x", "node": ["x", "y"]}, [], ["op0.node", "equality"]),
    ],
)
def test_what_check_refuses(swell, operator, changes, words):
    query = pipeline(timed(swell, 1), operator)
    query["operators"]["op0"] = {
        key: value for key, value in query["operators"]["op0"].items() if value is not None
    }
    swell.check(query, *settings(*changes)).assert_failed(2, *words)


def test_a_second_join_is_told_how_to_name_the_columns_of_the_first(swell):
    table = {"path": swell.write("table.csv", "k\n1\n")}
    lookup = {"type": "lookup", "table": table, "on": "left.k = right.k"}
    query = pipeline({"type": "file", **table}, lookup, lookup | {"select": ["k"]})
    swell.check(query).assert_failed(2, "op1.on", "write 'left.left.k'")
    assert swell.run(query, "--set=operators.op1.on=left.left.k = k").rows == [{"k": 1}]
