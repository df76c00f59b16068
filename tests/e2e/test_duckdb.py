"""Random expressions give the rows that DuckDB gives, and fail on the rows where it fails.

SWELL names the program. SWELL_SEEDS widens the search, as in SWELL_SEEDS=500.
"""

import datetime
import json
import os
import random
import subprocess
from pathlib import Path

import duckdb
import pytest
from random_sql import ALL_FORMS, COLUMNS, MACROS, SQL_TYPES, Expression, fill, random_row

SWELL = os.environ.get("SWELL", Path(__file__).parents[2] / "build" / "swell")
SEEDS = int(os.environ.get("SWELL_SEEDS", "8"))
ROWS = 100

# From a value in Swell's output to what DuckDB's client gives.
READERS = {
    "float64": float,
    "date": datetime.date.fromisoformat,
    "timestamp": lambda text: datetime.datetime.fromisoformat(text.removesuffix("Z")),
}


def json_members(row: dict) -> str:
    return ", ".join(
        f'"{name}": {value if value and COLUMNS[name] == "json" else json.dumps(value)}'
        for name, value in row.items()
    )


class Trial:
    """One table of random rows, in both systems."""

    def __init__(self, rng: random.Random, folder: Path):
        self.rng = rng
        self.folder = folder
        rows = [random_row(rng) for _ in range(ROWS)]
        self.members = [json_members(row) for row in rows]
        self.database = duckdb.connect(config={"threads": 1})
        # The optimiser rewrites x + 1 > 5 and the like, and with it where they overflow.
        self.database.execute("PRAGMA disable_optimizer;" + MACROS)
        columns = ", ".join(f"{name} {SQL_TYPES[kind]}" for name, kind in COLUMNS.items())
        self.database.execute(f"CREATE TABLE input (id BIGINT, {columns})")
        self.database.executemany(
            f"INSERT INTO input VALUES (?{', ?' * len(COLUMNS)})",
            [[number, *row.values()] for number, row in enumerate(rows)],
        )

    def reference(self, expression: Expression) -> tuple[dict, list[int]]:
        """DuckDB's value for each row that has one, and the rows on which it fails."""
        query = f"SELECT id, TRY([{expression.duckdb}]) FROM input ORDER BY id"
        outcomes = self.database.execute(query).fetchall()
        values = {number: boxed[0] for number, boxed in outcomes if boxed}
        return values, [number for number, boxed in outcomes if not boxed]

    def run(self, operator: dict, failing: list[int]) -> list[dict]:
        """Runs on every row, with those that fail filtered out, and then on one that fails."""
        members = self.members + ([self.members[self.rng.choice(failing)]] if failing else [])
        lines = (f'{{"id": {number}, {text}}}\n' for number, text in enumerate(members))
        (self.folder / "in.jsonl").write_text("".join(lines))
        source = {"type": "file", "path": "in.jsonl", "columns": {"id": "int64", **COLUMNS}}
        sound = f"id NOT IN ({', '.join(map(str, [-1, *failing]))})"
        query = {
            "sources": {"in": source},
            "operators": {
                "sound": {"type": "filter", "input": "in", "where": sound},
                "tested": {"input": "sound", **operator},
            },
            "sinks": {"out": {"type": "stdout", "input": "tested"}},
        }
        (self.folder / "query.json").write_text(json.dumps(query))
        done = subprocess.run(
            [SWELL, "run", self.folder / "query.json", "--quiet"],
            capture_output=True,
            timeout=60,
            check=False,
        )
        assert done.returncode == (1 if failing else 0), (operator, done.stderr, members[-1])
        return [json.loads(line) for line in done.stdout.splitlines()]

    def check(self, kind: str, expression: Expression):
        values, failing = self.reference(expression)
        read = READERS.get(kind, lambda value: value)
        rows = self.run({"type": "map", "select": ["id", f"{expression.swell} AS v"]}, failing)
        assert [row["id"] for row in rows] == list(values), expression
        for row in rows:
            ours, theirs = None if row["v"] is None else read(row["v"]), values[row["id"]]
            assert (type(ours), ours) == (type(theirs), theirs), (
                expression.swell,
                self.members[row["id"]],
            )
        if kind == "bool":
            rows = self.run({"type": "filter", "where": expression.swell}, failing)
            kept = [number for number, value in values.items() if value]
            assert [row["id"] for row in rows] == kept, expression


@pytest.mark.parametrize("seed", range(SEEDS))
def test_every_form_agrees_with_duckdb(seed: int, tmp_path: Path):
    rng = random.Random(seed)
    trial = Trial(rng, tmp_path)
    for kind, form in ALL_FORMS:
        trial.check(kind, fill(rng, kind, form, depth=1 + seed % 4))
