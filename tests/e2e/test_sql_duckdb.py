"""Seeded random SQL scripts give DuckDB's answers, however they are spread.

SWELL_SQL_SEEDS=500 tries more of them.
"""

import json
import random

import pytest
from duck_scripts import SEEDS, SPREADS, Duck, as_text, bounded_tables, script_of
from harness import SANITIZED, settings
from random_scripts import Generator, write_random_tables

SCRIPTS_OF_A_SEED = 6 if SANITIZED else 25


@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_scripts_agree_with_duckdb(seed, swell):
    rng = random.Random(seed)
    tables = write_random_tables(swell, rng)

    duck, generator, compared = Duck(tables), Generator(rng), 0
    for _ in range(SCRIPTS_OF_A_SEED):
        views, queries = generator.script(rng.choice([1, 1, 3]))
        script = script_of(bounded_tables(rng), views, queries)
        if not (answers := duck.answers(views, queries)):
            continue
        swell.write("query.sql", script)
        for spread, keys in SPREADS.items():
            run = swell.command("run", "query.sql", "--quiet", *settings(*keys)).finish()
            assert (run.status, run.err) == (0, ""), f"on {spread}:\n{run.err}\n{script}"
            for number, (query, answer) in enumerate(zip(queries, answers, strict=True)):
                lines = (swell.folder / f"out{number}.jsonl").read_text().splitlines()
                got = [as_text(json.loads(line).values()) for line in lines]
                order = list if query.is_ordered else sorted
                assert order(got) == order(answer), f"out{number} on {spread}:\n{script}"
        compared += 1
    assert compared > SCRIPTS_OF_A_SEED / 2
