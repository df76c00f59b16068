"""Sources, operators and sinks of one's own, in a program that is built on the library."""

import random
import signal

import pytest
from harness import BUILD, columns, file, pipeline, settings, spread
from nodes import start_node
from sql_values import random_row, write_source

OWN = {"program": [BUILD / "testing_swell"]}
REPEAT = {"type": "repeat"}
TOTALS = {"type": "totals", "group_by": "key"}
JOURNAL = {"type": "journal", "path": "journal"}


def numbers(count, **keys):
    return {"type": "numbers", "count": count, **keys}


def repeated(count):
    return [(n, copy) for n in range(count) for copy in range(n % 3)]


def journal(swell):
    return (swell.folder / "journal").read_text().splitlines()


@pytest.fixture(params=["chained", "spread", "workers"])
def run(swell, request):
    def run(query, *words):
        workers = settings("runtime.workers=3") if request.param == "workers" else []
        return swell.run(
            spread(query) if request.param == "spread" else query, *words, *workers, **OWN
        )

    return run


def test_a_source_gives_every_type(run):
    assert run(pipeline(numbers(2))).rows == [
        {"n": 0, "key": "k0", "half": None, "odd": False}
        | {"day": "1970-01-01", "at": "1970-01-01T00:00:00Z"},
        {"n": 1, "key": "k1", "half": 0.5, "odd": True}
        | {"day": "1970-01-02", "at": "1970-01-01T00:00:01Z"},
    ]


def test_an_operator_reads_and_writes_every_type(swell, run):
    rng = random.Random(0)
    source = write_source(swell, "in.jsonl", [random_row(rng) for _ in range(100)])
    copied = run(pipeline(source, {"type": "copy"}))
    assert len(copied.rows[0]) == 9
    assert copied.out == run(pipeline(source, columns(*copied.rows[0]))).out


def test_a_decimal_is_never_rounded_on_its_way_out(swell):
    path = swell.write("in.jsonl", '{"items": [{"price": 1.25}], "total": 2.5}')
    source = file(path, columns={"items": "struct(price decimal(4,2))[]", "total": "decimal(30,9)"})

    def run(kind):
        return swell.run(pipeline(source, {"type": "first_price", "as": kind}), **OWN)

    assert run("decimal(20,3)").out == '{"price":1.250,"total":2.5}\n'
    run("decimal(4,1)").assert_failed(1, "column 'price'", "1.25 does not fit decimal(4,1)")
    run("int64[]").assert_failed(2, "'price' is int64[], but is written as decimal")


def test_an_operator_keeps_its_order(run):
    rows = run(pipeline(numbers(20_000), REPEAT)).rows
    assert [(row["n"], row["copy"]) for row in rows] == repeated(20_000)


def test_event_time_passes_through(run):
    count = {"type": "aggregate", "window": {"type": "tumbling", "size": "3s"}}
    count["select"] = "count(*) AS rows"
    rows = run(pipeline(numbers(3000, time={"column": "at", "delay": "0s"}), REPEAT, count)).rows
    assert [row["rows"] for row in rows] == [3] * 1000


@pytest.mark.parametrize("nodes", [[], ['operators.op0.node=["x","y"]']])
def test_a_key_stays_with_one_copy(run, nodes):
    rows = run(pipeline(numbers(5000), TOTALS), *settings(*nodes)).rows
    assert sorted((row["key"], row["sum"]) for row in rows) == [
        (f"k{key}", sum(range(key, 5000, 7))) for key in range(7)
    ]


def test_state_is_held_to_the_limit(run):
    done = run(pipeline(numbers(5000), TOTALS), *settings("runtime.state_limit=2MiB"))
    done.assert_failed(1, "op0", "state_limit")


def test_a_sink_is_called_in_order(swell, run):
    assert run(pipeline(numbers(2), sink=JOURNAL)).status == 0
    assert journal(swell) == ["open", "row 0", "row 1", "close", "commit"]


def test_a_live_source_is_stopped(swell):
    process = swell.start(pipeline({"type": "live_numbers", "count": 1}), **OWN)
    assert process.read_row()["n"] == 0
    process.signal(signal.SIGINT)
    assert process.finish().status == 0


def test_rows_before_an_exception_are_delivered(run):
    done = run(pipeline(numbers(20_000), REPEAT | {"fail": "row 9002"}))
    done.assert_failed(1, "op0", "failed at row 9002")
    assert [(row["n"], row["copy"]) for row in done.rows] == repeated(9002)


def test_a_source_delivers_what_it_emitted_before_an_exception(run):
    done = run(pipeline(numbers(500, fail="row 150")))
    assert (done.status, [row["n"] for row in done.rows]) == (1, list(range(150)))


@pytest.mark.parametrize(
    ("part", "place"),
    [("sources.in", "row 150"), ("sources.in", "oddly row 150"), ("operators.op0", "oddly row 5")]
    + [("sinks.out", place) for place in ("open", "row 5", "oddly row 5", "close", "commit")],
)
def test_an_exception_fails_the_run(swell, run, part, place):
    swell.write("journal", "")
    done = run(pipeline(numbers(500), REPEAT, sink=JOURNAL), *settings(f"{part}.fail={place}"))
    done.assert_failed(1, part, "not a std::exception" if "oddly" in place else place)
    assert "commit" not in journal(swell)


@pytest.mark.parametrize("place", ["row 70", "end"])
def test_an_exception_from_an_operator_with_state(run, place):
    done = run(pipeline(numbers(500), TOTALS | {"fail": place}))
    done.assert_failed(1, "op0", place)
    # Other copies may have ended well, but no sum is of only some of its rows.
    assert all(row["sum"] == sum(range(int(row["key"][1]), 500, 7)) for row in done.rows)


@pytest.mark.parametrize(
    ("query", "words"),
    [
        (pipeline(numbers(-1)), ["count", "negative"]),
        (pipeline(numbers("many")), ["count"]),
        (pipeline({"type": "numbers"}), ["count"]),
        (pipeline(numbers(1, cuont=1)), ["cuont", "count"]),
        (pipeline(numbers(1), {"type": "repaet"}), ["repeat"]),
        (pipeline(numbers(1), REPEAT, REPEAT), ["two columns", "copy"]),
        (pipeline(numbers(1), TOTALS | {"group_by": "kye"}), ["kye", "key"]),
        (pipeline(file("text.csv"), REPEAT), ["is string, expected int64"]),
    ],
)
def test_a_wrong_query_is_refused(swell, query, words):
    swell.write("text.csv", "n\nx\n")
    for command in ("check", "run"):
        swell.command(command, swell.write("q.json", query), **OWN).finish().assert_failed(
            2, *words
        )


def test_an_operator_is_made_only_on_its_own_node(swell, ports):
    query = spread(pipeline(numbers(5), REPEAT | {"fail": "setup"}))
    first, last = (start_node(swell, query, name, ports, **OWN) for name in ("in", "out"))
    middle = start_node(swell, query, "op0", ports, **OWN)
    for node in first, last:
        node.finish().assert_failed(middle.wait().status, "op0.json: operators.op0: failed at")


def test_a_chain_of_operators_is_bound_behind_live_input(swell):
    query = spread(pipeline({"type": "stdin"}, REPEAT, TOTALS))
    done = swell.run(query, stdin=b"n,key\n1,a\n2,a\n5,b\n", **OWN)
    assert sorted((row["key"], row["sum"]) for row in done.rows) == [("a", 5), ("b", 10)]
