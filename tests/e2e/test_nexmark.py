"""The Nexmark examples that have no JSON form, against DuckDB on the same events."""

import json
import re
from collections import Counter
from datetime import datetime
from decimal import Decimal

import duckdb
import pytest
from harness import ROOT, settings

FOLDER = ROOT / "examples/nexmark"
EVENTS = 6000
BIDS = EVENTS * 46 // 50
STREAMS = ("person", "auction", "bid")


def comparable(value):
    if isinstance(value, datetime):
        return value.isoformat(timespec="microseconds").rstrip("0").rstrip(".") + "Z"
    return round(float(value), 4) if isinstance(value, float | Decimal) else value


def run_example(swell, number, *keys):
    script = (FOLDER / f"q{number}.sql").read_text()
    shorter = [f"tables.{name}.events={EVENTS}" for name in STREAMS if f"'{name}'" in script]
    done = swell.command("run", FOLDER / f"q{number}.sql", *settings(*shorter, *keys)).finish()
    assert done.status == 0, done.err
    return done.rows


def test_there_is_an_example_for_each_query():
    assert {path.stem for path in FOLDER.glob("*.sql")} == {f"q{number}" for number in range(23)}


@pytest.mark.parametrize("number", [3, 4, 6, 9, *range(13, 23)])
def test_an_example_gives_duckdbs_answer(swell, number):
    duck = duckdb.connect()
    for name in STREAMS:
        swell.sql(
            f"""CREATE TABLE t WITH (type = 'nexmark', stream = '{name}', events = {EVENTS});
            CREATE TABLE o WITH (path = '{name}.csv') AS FROM t"""
        )
        times = "{date_time: TIMESTAMP" + ", expires: TIMESTAMP" * (name == "auction") + "}"
        path = swell.folder / f"{name}.csv"
        duck.execute(
            f"CREATE VIEW {name} AS FROM read_csv('{path}', types = {times}, "
            "allow_quoted_nulls = false)"
        )
    duck.execute(f"CREATE VIEW labels AS FROM '{FOLDER / 'labels.csv'}'")
    query = re.sub("CREATE TABLE .*|EMIT CHANGES", "", (FOLDER / f"q{number}.sql").read_text())
    answer = Counter(tuple(map(comparable, row)) for row in duck.execute(query).fetchall())

    table = Counter()
    for row in run_example(swell, number, "runtime.batch=200", "runtime.latency_budget=0ms"):
        sign = -1 if row.pop("_op", "") == "delete" else 1
        table[tuple(map(comparable, row.values()))] += sign
    assert table == answer and answer


def test_every_bid_is_logged(swell):
    run_example(swell, 10, f"tables.logged.path={swell.folder / 'bids.jsonl'}")
    rows = [json.loads(line) for line in (swell.folder / "bids.jsonl").read_text().splitlines()]
    assert len(rows) == BIDS
    assert all(row["date_time"].startswith(f"{row['on_day']}T{row['at_minute']}") for row in rows)


@pytest.mark.parametrize("number", [11, 12])
def test_every_bid_is_in_one_window(swell, number):
    assert sum(row["bids"] for row in run_example(swell, number)) == BIDS
