"""Random scripts, with DuckDB's answers to them."""

import json
import os
from datetime import datetime

import duckdb
from harness import SANITIZED
from random_scripts import COLUMNS, DELAY_S, TABLES, TYPES, for_duckdb, for_swell

SEEDS = int(os.environ.get("SWELL_SQL_SEEDS", "12"))
SPREADS = {
    "one node": ["runtime.batch=3"],
    "three nodes": ['runtime.parallel=["a","b","c"]', "runtime.batch=5"],
    "two workers": ["runtime.workers=2"],
}
LISTED = ", ".join(f"{name} {TYPES[kind]}" for name, kind in COLUMNS.items())
MAX_ROWS = 2_000 if SANITIZED else 20_000


def as_text(values):
    return json.dumps(list(values), default=lambda time: f"{datetime.isoformat(time)}Z")


def bounded_tables(rng):
    watermark = f", WATERMARK FOR ts AS ts - INTERVAL '{DELAY_S}' SECOND"
    share = rng.choice([0, 0.5, 1, 1])
    return [
        f"CREATE TABLE {name} ({LISTED}{watermark * (rng.random() < share)}) "
        f"WITH (path = '{name}.jsonl');"
        for name in TABLES
    ]


def script_of(tables, views, queries, ending=""):
    """Each query writes outN.jsonl."""
    statements = [*tables, *views]
    for number, query in enumerate(queries):
        statements.append(f"CREATE TABLE out{number} WITH (path = 'out{number}.jsonl');")
        statements.append(f"INSERT INTO out{number} {query.text}{ending};")
    return for_swell("\n".join(statements))


class Duck:
    def __init__(self, tables):
        """`tables` has the rows of each, by name."""
        self.database = duckdb.connect(config={"threads": 1})
        # It is the answers that count, and some of these passes have been known to change them.
        self.database.execute("PRAGMA disable_optimizer")
        for name, rows in tables.items():
            self.database.execute(f"CREATE TABLE {name} ({LISTED})")
            if rows:
                marks = ", ".join(["(?, ?, ?, ?, ?, ?)"] * len(rows))
                values = [row[column] for row in rows for column in COLUMNS]
                self.database.execute(f"INSERT INTO {name} VALUES {marks}", values)

    def answers(self, views, queries):
        """The rows of each query, as text. None if DuckDB cannot run one, or it is too large."""
        try:
            for view in views:
                self.database.execute(for_duckdb(view))
            answers = [
                self.database.execute(for_duckdb(query.text)).fetchmany(MAX_ROWS)
                for query in queries
            ]
        except (duckdb.NotImplementedException, duckdb.BinderException, duckdb.InternalException):
            return None
        if MAX_ROWS in map(len, answers):
            return None
        return [[as_text(row) for row in answer] for answer in answers]
