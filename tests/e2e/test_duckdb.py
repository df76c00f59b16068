"""Random expressions give the rows that DuckDB gives, and fail on the rows where it fails.

SWELL names the program. SWELL_SEEDS widens the search, as in SWELL_SEEDS=500.
"""

import datetime
import os
import random
from typing import NamedTuple

import duckdb
import pytest
from harness import SANITIZED, columns, pipeline, where
from random_sql import RESULT_TYPES, Expression, fill, generic_forms
from sql_forms import FORMS, MACROS
from sql_values import create_table, random_row, write_source

SEEDS = int(os.environ.get("SWELL_SEEDS", "4" if SANITIZED else "8"))
ROWS = 100

# From a value in Swell's output to what DuckDB's client gives. Other types are compared as text.
READERS = {
    "bool": lambda value: value,
    "int64": lambda value: value,
    "string": lambda value: value,
    "float64": float,
    "date": datetime.date.fromisoformat,
    "timestamp": lambda text: datetime.datetime.fromisoformat(text.removesuffix("Z")),
}


class Case(NamedTuple):
    """DuckDB's value for each row that has one, and the rows on which it fails."""

    expression: Expression
    values: dict
    failing: list[int]


class Trial:
    """One table of random rows, in both systems."""

    def __init__(self, rng: random.Random, swell):
        self.rng = rng
        self.swell = swell
        self.rows = [random_row(rng) for _ in range(ROWS)]
        self.table = write_source(swell, "in.jsonl", self.rows)
        self.database = duckdb.connect(config={"threads": 1})
        # The optimiser rewrites x + 1 > 5 and the like, and with it where they overflow.
        self.database.execute("PRAGMA disable_optimizer;" + MACROS)
        self.database.execute("SET TimeZone = 'UTC'")
        create_table(self.database, "input", self.rows)

    def reference(self, expression: Expression) -> Case:
        query = f"SELECT id, TRY([{expression.duckdb}]) FROM input ORDER BY id"
        outcomes = self.database.execute(query).fetchall()
        values = {number: boxed[0] for number, boxed in outcomes if boxed}
        return Case(expression, values, [number for number, boxed in outcomes if not boxed])

    def run_together(self, cases: list[Case], stages) -> list[list[dict]]:
        """Each case's rows, from one query with a branch for each. A branch leaves out the rows
        on which its expression fails, and then has the operators that `stages` gives."""
        operators, ends = {}, []
        for number, case in enumerate(cases):
            last = "in"
            sound = where(f"id NOT IN ({', '.join(map(str, [-1, *case.failing]))})")
            for place, operator in enumerate([sound, *stages(case, f"{number} AS branch")]):
                operators[f"op{number}_{place}"] = {"input": last, **operator}
                last = f"op{number}_{place}"
            ends.append(last)
        operators["all"] = {"type": "union", "inputs": ends}
        sinks = {"out": {"type": "stdout", "input": "all"}}
        query = {"sources": {"in": self.table}, "operators": operators, "sinks": sinks}
        done = self.swell.run(query, "--quiet")
        assert done.status == 0, done.err
        branches = [[] for _ in cases]
        for row in done.rows:
            branches[row["branch"]].append(row)
        return branches

    def check_values(self, kind: str, cases: list[Case]):
        def stages(case, branch):
            return [columns(branch, "id", f"{case.expression.swell} AS v")]

        read = READERS.get(kind, lambda value: value)
        for case, rows in zip(cases, self.run_together(cases, stages), strict=True):
            assert [row["id"] for row in rows] == list(case.values), case.expression
            for row in rows:
                ours, theirs = None if row["v"] is None else read(row["v"]), case.values[row["id"]]
                assert (type(ours), ours) == (type(theirs), theirs), (
                    case.expression.swell,
                    self.rows[row["id"]],
                )

    def check_filters(self, cases: list[Case]):
        def stages(case, branch):
            return [where(case.expression.swell), columns(branch, "id")]

        for case, rows in zip(cases, self.run_together(cases, stages), strict=True):
            kept = [number for number, value in case.values.items() if value]
            assert [row["id"] for row in rows] == kept, case.expression

    def check_failure(self, case: Case, operator: dict, kept: list[int]):
        """A failure ends its query, so each takes a run: the sound rows, then one that fails."""
        bad = self.rows[self.rng.choice(case.failing)]
        source = write_source(self.swell, "bad.jsonl", [*(self.rows[n] for n in case.values), bad])
        done = self.swell.run(pipeline(source, operator), "--quiet")
        assert done.status == 1, (case.expression.swell, bad, done.err)
        done.assert_failed(1, "op0")
        numbers = list(case.values)
        assert [numbers[row["id"]] for row in done.rows] == kept, case.expression

    def check(self, kind: str, expressions: list[Expression]):
        if kind not in READERS:
            expressions = [
                Expression(*(f"{text}::VARCHAR" for text in each)) for each in expressions
            ]
        cases = [self.reference(expression) for expression in expressions]
        self.check_values(kind, cases)
        if kind == "bool":
            self.check_filters(cases)
        for case in (case for case in cases if case.failing):
            text = case.expression.swell
            self.check_failure(case, columns("id", f"{text} AS v"), list(case.values))
            if kind == "bool":
                kept = [number for number, value in case.values.items() if value]
                self.check_failure(case, where(text), kept)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_every_form_agrees_with_duckdb(seed: int, swell):
    rng = random.Random(seed)
    trial = Trial(rng, swell)
    for kind in RESULT_TYPES:
        forms = FORMS[kind] + generic_forms(kind)
        trial.check(kind, [fill(rng, kind, form, depth=1 + seed % 4) for form in forms])
