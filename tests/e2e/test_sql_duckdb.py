"""Seeded random SQL scripts give DuckDB's answers, however they are spread.

SWELL_SQL_SEEDS=500 tries more of them.
"""

import json
import os
import random
from datetime import datetime

import duckdb
import pytest
from harness import SANITIZED, settings
from random_scripts import (
    COLUMNS,
    DELAY_S,
    TABLES,
    TYPES,
    Generator,
    for_duckdb,
    for_swell,
    random_rows,
)

SEEDS = int(os.environ.get("SWELL_SQL_SEEDS", "12"))
SCRIPTS_OF_A_SEED = 6 if SANITIZED else 25
SPREADS = {
    "one node": ["runtime.batch=3"],
    "three nodes": ['runtime.parallel=["a","b","c"]', "runtime.batch=5"],
    "two workers": ["runtime.workers=2"],
}
LISTED = ", ".join(f"{name} {TYPES[kind]}" for name, kind in COLUMNS.items())
MAX_ROWS = 20_000


def comparable(rows, is_ordered):
    texts = [
        json.dumps(list(row), default=lambda time: f"{datetime.isoformat(time)}Z") for row in rows
    ]
    return texts if is_ordered else sorted(texts)


def tables_for_swell(rng):
    watermark = f", WATERMARK FOR ts AS ts - INTERVAL '{DELAY_S}' SECOND"
    share = rng.choice([0, 0.5, 1, 1])
    return [
        f"CREATE TABLE {name} ({LISTED}{watermark * (rng.random() < share)}) "
        f"WITH (path = '{name}.jsonl');"
        for name in TABLES
    ]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_scripts_agree_with_duckdb(seed, swell):
    rng = random.Random(seed)
    duck = duckdb.connect(config={"threads": 1})
    # It is the answers that count, and some of these passes have been known to change them.
    duck.execute("PRAGMA disable_optimizer")
    for name, count in TABLES.items():
        rows = random_rows(rng, count)
        swell.write_rows(f"{name}.jsonl", rows)
        duck.execute(f"CREATE TABLE {name} ({LISTED})")
        for row in rows:
            duck.execute(f"INSERT INTO {name} VALUES (?, ?, ?, ?, ?, ?)", list(row.values()))

    generator, compared = Generator(rng), 0
    for _ in range(SCRIPTS_OF_A_SEED):
        views, queries = generator.script(rng.choice([1, 1, 3]))
        statements = [*tables_for_swell(rng), *views]
        try:
            for view in views:
                duck.execute(for_duckdb(view))
            answers = [duck.execute(for_duckdb(q.text)).fetchmany(MAX_ROWS) for q in queries]
        except (duckdb.NotImplementedException, duckdb.BinderException, duckdb.InternalException):
            continue
        if MAX_ROWS in map(len, answers):
            continue
        for number, query in enumerate(queries):
            statements.append(f"CREATE TABLE out{number} WITH (path = 'out{number}.jsonl');")
            statements.append(f"INSERT INTO out{number} {query.text};")
        script = for_swell("\n".join(statements))
        swell.write("query.sql", script)
        for spread, keys in SPREADS.items():
            run = swell.command("run", "query.sql", "--quiet", *settings(*keys)).finish()
            assert (run.status, run.err) == (0, ""), f"on {spread}:\n{run.err}\n{script}"
            for number, (query, answer) in enumerate(zip(queries, answers, strict=True)):
                lines = (swell.folder / f"out{number}.jsonl").read_text().splitlines()
                got = comparable((json.loads(line).values() for line in lines), query.is_ordered)
                assert got == comparable(answer, query.is_ordered), (
                    f"out{number} on {spread}:\n{script}"
                )
        compared += 1
    assert compared > SCRIPTS_OF_A_SEED / 2
