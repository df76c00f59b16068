"""Windows and joins give the rows that DuckDB gives, on one thread, on workers, and on three nodes.

SWELL_SEEDS widens the search, as in SWELL_SEEDS=500.
"""

import datetime
import json
import os
import random

import duckdb
import pytest
from harness import ROOT, file, settings
from random_windows import FORMS, TYPES, join, over, random_rows

SEEDS = int(os.environ.get("SWELL_SEEDS", "8"))
THREE = ["x", "y", "z"]
TIMES = ("t", "window_start", "window_end", "date_time")
EPOCH = datetime.datetime(1970, 1, 1)


def comparable(name, value):
    if name in TIMES and isinstance(value, str):
        value = datetime.datetime.fromisoformat(value.removesuffix("Z"))
    if isinstance(value, datetime.datetime):
        value = (value - EPOCH) / datetime.timedelta(milliseconds=1)
    if isinstance(value, int | float) and not isinstance(value, bool):
        value = round(float(value), 6) + 0.0
    return repr(value)


def assert_same(run, result, ordered=False):
    assert run.status == 0, run.err
    names = [column[0] for column in result.description]
    expected = [list(map(comparable, names, row)) for row in result.fetchall()]
    assert all(list(row) == names for row in run.rows)
    found = [[comparable(*cell) for cell in row.items()] for row in run.rows]
    assert (found if ordered else sorted(found)) == (expected if ordered else sorted(expected))


def load_table(swell, database, rng, name):
    """Gives its source. The table has the rows that are not late."""
    path = swell.write_rows(f"{name}.jsonl", random_rows(rng, 300))
    delay = rng.choice([None, 0, 30, 500])
    database.execute(f"CREATE TABLE all_{name} AS FROM read_json(?)", [str(swell.folder / path)])
    database.execute(
        f"""CREATE TABLE {name} AS FROM all_{name}
        QUALIFY t >= max(t) OVER (ORDER BY n) - {1e15 if delay is None else delay}"""
    )
    time = {"column": "t", "unit": "ms"} | ({} if delay is None else {"delay": f"{delay}ms"})
    return file(path, columns=TYPES, time=time)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_queries(swell, seed):
    rng = random.Random(seed)
    database = duckdb.connect(config={"threads": 1})
    sources = {name: load_table(swell, database, rng, name) for name in "ab"}
    for form in FORMS:
        # Rows that have been dealt out among nodes no longer come in their order.
        dealt = rng.random() < 0.3
        case = form(rng, not dealt)
        query = {
            "sources": {f"all_{name}": source for name, source in sources.items()},
            "operators": {
                name: {"type": "filter", "input": f"all_{name}", "where": "n >= 0"}
                for name in sources
            }
            | {"op": case.operator},
            "sinks": {"out": {"type": "stdout", "input": "op"}},
            "runtime": {"batch": rng.choice([1, 7, 64, "auto"])},
        }
        print(json.dumps(query), case.sql)
        assert_same(swell.run(query), database.execute(case.sql), case.ordered)
        workers = settings(f"runtime.workers={2 + seed % 3}")
        # Workers keep the order of time, but not of rows with one time and different keys.
        done, is_split = swell.run(query, *workers), case.operator["type"] == "nearby"
        assert_same(done, database.execute(case.sql), case.ordered and not is_split)
        if is_split:
            times = [float(comparable("t", row["t"])) for row in done.rows]
            assert times == sorted(times)

        places = {
            "sources.all_a": "x",
            "sources.all_b": "y",
            "operators.op": THREE if case.divisible else "z",
        }
        if dealt:
            places |= {"operators.a": THREE, "operators.b": THREE[1:]}
        words = settings(*(f"{part}.node={json.dumps(node)}" for part, node in places.items()))
        words += workers if seed % 2 else []
        print(words)
        assert_same(swell.run(query, *words), database.execute(case.sql))
        (timely,) = database.execute("SELECT count(*) FROM a").fetchone()
        assert swell.stats["sources"]["all_a"] == {"rows": timely, "bad": 0, "late": 300 - timely}


WINDOW = "time_bucket(INTERVAL 10 SECOND, date_time)"
NEXMARK = {
    0: ([], "FROM bid"),
    1: (
        ["result"],
        "SELECT auction, bidder, 0.908::DOUBLE * price AS price, date_time, extra FROM bid",
    ),
    2: (["chosen"], "SELECT auction, price FROM bid WHERE auction % 123 = 0"),
    5: (
        ["counts"],
        """SELECT window_start, window_start + INTERVAL 10 SECOND AS window_end,
            auction, count(*) AS num
        FROM (SELECT auction,
                time_bucket(INTERVAL 2 SECOND, date_time) - to_seconds(back) AS window_start
            FROM bid, range(0, 10, 2) AS steps(back))
        GROUP BY window_start, auction QUALIFY num = max(num) OVER (PARTITION BY window_start)""",
    ),
    7: ([], f"FROM bid QUALIFY price = max(price) OVER (PARTITION BY {WINDOW})"),
    8: (
        ["joined", "sellers", "result"],
        f"""SELECT id, name, window_start
        FROM (SELECT DISTINCT id, name, {WINDOW} AS window_start FROM person)
        JOIN (SELECT DISTINCT seller AS id, {WINDOW} AS window_start FROM auction)
        USING (id, window_start)""",
    ),
}


@pytest.mark.parametrize("number", NEXMARK)
def test_nexmark(swell, number):
    divided, sql = NEXMARK[number]
    streams = ["person", "auction"] if number == 8 else ["bid"]
    events = 5000 if number < 2 else 220_000
    database = duckdb.connect(config={"threads": 1})
    for stream in streams:
        source = {"type": "nexmark", "stream": stream, "events": events}
        swell.run({"sources": {"in": source}, "sinks": {"out": file("all.csv", input="in")}})
        assert (
            swell.stats["tuples"] == events * {"person": 1, "auction": 3, "bid": 46}[stream] // 50
        )
        database.execute(
            f"CREATE TABLE {stream} AS FROM read_csv(?, types={{'date_time': 'TIMESTAMP'}})",
            [str(swell.folder / "all.csv")],
        )
    words = settings(*(f"sources.{stream}.events={events}" for stream in streams))
    for more in (
        [],
        [
            "sinks.out.node=sink",
            *(f"operators.{name}.node={json.dumps(THREE)}" for name in divided),
        ],
    ):
        run = swell.command(
            "run", ROOT / f"examples/nexmark/q{number}.json", *words, *settings(*more)
        ).finish()
        assert run.rows
        assert_same(run, database.execute(sql))


def test_the_yahoo_benchmark(swell):
    words = settings(
        "sources.load.tuples=30000",
        "sources.load.time.unit=ms",
        f"operators.events.node={json.dumps(THREE)}",
    )
    rows = swell.command("run", ROOT / "examples/yahoo/query.json", *words).finish().rows
    assert (len(rows), sum(row["views"] for row in rows)) == (300, 10_000)


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("form", [join, over])
def test_many_more_on_one_node(swell, form, seed):
    rng = random.Random(-seed)
    database = duckdb.connect(config={"threads": 1})
    sources = {name: load_table(swell, database, rng, name) for name in "ab"}
    cases = {f"op{number}": form(rng, True) for number in range(20)}
    query = {
        "sources": sources,
        "operators": {name: case.operator for name, case in cases.items()},
        "sinks": {name: file(f"{name}.jsonl", input=name) for name in cases},
        "runtime": {"batch": rng.choice([1, 7, "auto"])},
    }
    done = swell.run(query)
    assert done.status == 0, done.err
    for name, case in cases.items():
        print(json.dumps(case.operator), case.sql)
        done.out = (swell.folder / f"{name}.jsonl").read_text()
        assert_same(done, database.execute(case.sql))
