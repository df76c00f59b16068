"""Random rows, and random expressions over them in Swell's SQL and in DuckDB's.

The two spellings differ only by the differences that docs/expressions.md lists.
"""

import datetime
import json
import random
import re
from typing import NamedTuple

# Those differences, as DuckDB macros. A failing cast stands in for error(), which TRY refuses.
MACROS = """
CREATE MACRO finite(x) AS CASE WHEN isfinite(x) THEN x END;
CREATE MACRO strict_json(x) AS CASE WHEN x IN ('nan', '1e999') THEN 'not JSON' ELSE x END;
CREATE MACRO in_order_and(a, b) AS CASE WHEN NOT a THEN false ELSE a AND b END;
CREATE MACRO in_order_or(a, b) AS CASE WHEN a THEN true ELSE a OR b END;
CREATE MACRO held_date(x) AS CASE WHEN x NOT BETWEEN '0000-01-01' AND '9999-12-31'
    THEN ('out of range: ' || x)::DATE ELSE x END;
CREATE MACRO held_time(x) AS
    CASE WHEN x NOT BETWEEN '1677-09-21 00:12:43.145225' AND '2262-04-11 23:47:16.854775'
    THEN ('out of range: ' || x)::TIMESTAMP ELSE x END;
"""

SQL_TYPES = {
    "bool": "BOOLEAN",
    "int64": "BIGINT",
    "float64": "DOUBLE",
    "string": "VARCHAR",
    "date": "DATE",
    "timestamp": "TIMESTAMP",
    "json": "JSON",
}
COLUMNS = {f"{kind}_{n}": kind for kind in SQL_TYPES for n in (1, 2)}

WORDS = [
    "",
    "a",
    "aaa",
    "Ab",
    "a,b,,c",
    " pad\u00a0",
    "héllo wörld",
    "ÉİßΣǆ",
    "日本語",
    "50%_",
    "it's",
]
NUMERALS = ["12", " -7 ", "+3", "2.5", "-.5", "1e3", "1_000", "0x1f", "1e999", "nan", str(2**63)]
TIMES = ["2024-02-29", "2023-02-29", "2024/3/9", "2024-03-10 05:07:09.25", "1969-12-31T23:59:59Z"]
EDGES = {
    "bool": [True, False],
    "int64": [0, 1, -1, 2, 10, 15, 2**31, 2**53 + 1, 3037000500, 2**63 - 1, -(2**63)],
    "float64": [
        0.0,
        0.5,
        -0.5,
        1.5,
        2.5,
        0.1,
        1e15,
        1e16,
        1e-5,
        2.0**63,
        -(2.0**63),
        1e308,
        5e-324,
    ],
    "string": [*WORDS, *NUMERALS, *TIMES, "true", "N", "a\nb", "[1, 2]"],
    "date": ["1970-01-01", "1969-12-31", "2024-02-29", "2021-01-03", "2000-12-31", "9999-12-31"],
    "timestamp": [
        "1970-01-01 00:00:00",
        "1969-12-31 23:59:59.9995",
        "2024-01-31 23:59:59.999999",
        "2024-12-30 00:00:00.5",
        "1678-01-01 00:00:00",
        "2262-01-01 00:00:00",
    ],
    "json": [json.dumps(value) for value in (7, 2.5, True, "12", "x", "2024-02-29", [1, 2], [])],
}
LENGTHS = ["microsecond", "millisecond", "second", "minute", "hour", "day", "week", "month"]
LENGTHS += ["quarter", "year", "decade", "century", "millennium"]

# What fills a slot that is not an expression of some type.
CHOICES = {
    "relation": ["=", "==", "<>", "!=", "<", "<=", ">", ">="],
    "not": ["", "NOT "],
    "truth": ["TRUE", "FALSE"],
    "sign": ["+", "-"],
    "operator": ["+", "-", "*"],
    "like": ["LIKE", "ILIKE"],
    "extreme": ["least", "greatest"],
    "wildcards": ["'%'", "''", "'_'", "'a%'", "'%a'", "'%_l%d'", "'__%__'", "'%,%,%'", "'%É%'"],
    "escaped": ["'%!%!_'", "'!a%'", "'%!!'", "'_0!%_'"],
    "regexp": ["''", "'a+'", r"'^(\d+)-(\d+)'", "'(l+)(x)?'", "'a.b'", "'[é日]'", "'B$'"],
    "options": ["'i'", "'s'", "'l'", "'c'"],
    "group": ["0", "1", "2", "5"],
    "digits": ["0", "1", "2", "-1", "-3", "-18", "-19", "400", "-400"],
    "unit": LENGTHS,
    "part": [*LENGTHS, "dow", "isodow", "doy", "isoyear"],
    "count": ["0", "1", "-1", "5", "13", "-400"],
    "span": ["'1 day 2 hours'", "'1.5 hours'", "'-1 month 3 days'", "'01:30:15'", "'250 ms'"],
    "time": ["'2024-02-29'", "'1970-01-01 00:00:01'", "'9999-12-31'"],
}

# Slots that stand for one of several types. In one form, T is the same type everywhere.
FAMILIES = {
    "number": ["int64", "float64"],
    "moment": ["date", "timestamp"],
    "scalar": ["bool", "int64", "float64", "string", "json"],
    "exact": ["bool", "int64", "date", "timestamp", "json"],
    "any": list(SQL_TYPES),
}

# A form is Swell's text with {slots}. If DuckDB's differs it comes second, with the slots by
# number. A {leaf} is a column or literal of type T: DuckDB would compute it even where Swell has
# no need to.
GENERIC_FORMS = [
    "CASE WHEN {bool} THEN {T} END",
    "CASE WHEN {bool} THEN {T} WHEN {bool} THEN NULL ELSE {T} END",
    "CASE {int64} WHEN {number} THEN {T} WHEN 1 THEN {T} ELSE {T} END",
    "CASE {string} WHEN {string} THEN {T} ELSE {T} END",
    "coalesce({T}, NULL, {T}, {T})",
    "nullif({T}, {T})",
    "{extreme}({T}, {T}, {T})",
]
FORMS = {
    "bool": [
        "{T} {relation} {T}",
        "{number} {relation} {number}",
        "{moment} {relation} {moment}",
        "{moment} {relation} {time}",
        ("{bool} AND {bool}", "in_order_and({0}, {1})"),
        ("{bool} OR {bool}", "in_order_or({0}, {1})"),
        ("{bool} OR NOT {bool} AND {bool}", "in_order_or({0}, in_order_and(NOT {1}, {2}))"),
        "NOT {bool}",
        "{any} IS {not}NULL",
        "{bool} IS {not}{truth}",
        "{T} IS {not}DISTINCT FROM {T}",
        "{T} {not}IN ({leaf}, {leaf}, {leaf})",
        "{T} {not}IN ({leaf}, NULL)",
        "{number} {not}IN (1, 2.5e0, -1, 15)",
        "{T} {not}BETWEEN {T} AND {leaf}",
        "{string} {not}{like} {wildcards}",
        "{string} {like} {string}",
        "{string} {like} {escaped} ESCAPE '!'",
        "starts_with({string}, {string})",
        "contains({string}, {string})",
        "regexp_matches({string}, {regexp})",
        "regexp_matches({string}, {regexp}, {options})",
        "regexp_matches({string}, string_1)",
        "CAST({scalar} AS BOOLEAN)",
        "TRY_CAST({scalar} AS bool)",
    ],
    "int64": [
        "{int64} {operator} {int64}",
        "{int64} {operator} {int64} {sign} {int64}",
        ("{int64} - {int64} * {int64}", "CASE WHEN hash({1} * {2}) >= 0 THEN {0} - {1} * {2} END"),
        ("{int64} % {int64}", "{0} % nullif({1}, 0)"),
        "{sign}{int64}",
        "abs({int64})",
        "round({int64})",
        "round({int64}, {digits})",
        "length({string})",
        "{date} - {date}",
        "extract({part} FROM {moment})",
        "epoch_ms({moment})",
        "{scalar}::BIGINT",
        "TRY_CAST({scalar} AS int64)",
    ],
    "float64": [
        ("{float64} {operator} {number}", "finite({0} {1} {2})"),
        ("{number} / {number}", "finite({0} / nullif({1}, 0))"),
        ("{number} % {float64}", "finite({0} % nullif({1}, 0))"),
        "{sign}{float64}",
        "abs({float64})",
        "round({float64})",
        "round({float64}, {digits})",
        "floor({number})",
        "ceil({number})",
        ("sqrt({number})", "finite(sqrt({0}))"),
        ("ln({number})", "finite(ln({0}))"),
        ("pow({number}, {number})", "finite(pow({0}, {1}))"),
        "coalesce({int64}, {float64})",
        "extract(epoch FROM {moment})",
        ("CAST({scalar} AS DOUBLE)", "finite(CAST({0} AS DOUBLE))"),
        ("TRY_CAST({scalar} AS float64)", "finite(TRY_CAST({0} AS DOUBLE))"),
    ],
    "string": [
        "{string} || {any} || {string}",
        "lower({string})",
        "upper({string})",
        "trim({string})",
        "trim({string}, {string})",
        "substr({string}, {int64} % 9)",
        "substr({string}, {int64} % 9, {int64} % 7)",
        "replace({string}, {string}, {string})",
        "split_part({string}, ',', {int64} % 5)",
        "split_part({string}, {string}, {int64} % 3)",
        "regexp_extract({string}, {regexp})",
        "regexp_extract({string}, {regexp}, {group})",
        "regexp_extract({string}, {regexp}, {group}, {options})",
        "CAST({any} AS VARCHAR)",
    ],
    "date": [
        ("{date} {sign} ({int64} % 999)", "held_date({0} {1} ({2} % 999)::INTEGER)"),
        "CAST({timestamp} AS DATE)",
        "CAST(string_1 AS DATE)",
        "TRY_CAST(string_2 AS DATE)",
        "TRY_CAST(json_1 AS DATE)",
    ],
    "timestamp": [
        ("{moment} {sign} INTERVAL '{count}' {unit}", "held_time({0} {1} INTERVAL '{2}' {3})"),
        ("INTERVAL {span} + {moment}", "held_time(INTERVAL {0} + {1})"),
        ("{moment} - INTERVAL ({int64} % 99) {unit}", "held_time({0} - INTERVAL ({1} % 99) {2})"),
        ("date_trunc('{unit}', {moment})", "held_time(date_trunc('{0}', {1}))"),
        ("epoch_ms({int64})", "held_time(epoch_ms({0}))"),
        ("CAST({date} AS TIMESTAMP)", "held_time(CAST({0} AS TIMESTAMP))"),
        "CAST(string_1 AS TIMESTAMP)",
        "TRY_CAST(string_2 AS TIMESTAMP)",
    ],
    "json": [
        "CAST({exact} AS JSON)",
        ("CAST({float64} AS JSON)", "CAST({0}::VARCHAR AS JSON)"),
        ("CAST(string_2 AS JSON)", "CAST(strict_json(string_2) AS JSON)"),
        ("TRY_CAST(string_1 AS JSON)", "TRY_CAST(strict_json(string_1) AS JSON)"),
    ],
}

RESULT_TYPES = [kind for kind in SQL_TYPES if kind != "json"]
ALL_FORMS = [(kind, form) for kind in RESULT_TYPES for form in FORMS[kind] + GENERIC_FORMS]
SLOT = re.compile(r"\{(\w+)\}")


class Expression(NamedTuple):
    swell: str
    duckdb: str


def random_value(rng: random.Random, kind: str):
    """A bool, a number, or the text of any other type."""
    if rng.random() < 0.5 or kind in ("bool", "json"):
        return rng.choice(EDGES[kind])
    if kind == "int64":
        return rng.randint(-20, 20)
    if kind == "float64":
        return round(rng.uniform(-100, 100), rng.randint(0, 6))
    if kind == "string":
        return "".join(rng.choices("aAb,%_é ", k=rng.randint(0, 6)))
    moment = datetime.datetime.fromisoformat("1970-01-01") + datetime.timedelta(
        microseconds=rng.randint(-(2**51), 2**51)
    )
    return str(moment.date() if kind == "date" else moment)


def random_row(rng: random.Random) -> dict:
    """Columns that end in _1 have nulls. Those in _2 have none, which other loops handle."""
    return {
        name: None if name.endswith("_1") and rng.random() < 0.25 else random_value(rng, kind)
        for name, kind in COLUMNS.items()
    }


def random_leaf(rng: random.Random, kind: str) -> Expression:
    if rng.random() < 0.7:
        name = f"{kind}_{rng.randint(1, 2)}"
        return Expression(name, name)
    text = str(random_value(rng, kind))
    quoted = "'" + text.replace("'", "''") + "'"
    if kind in ("bool", "int64", "float64"):
        literal = f"({text})"
    else:
        literal = quoted if kind == "string" else f"{SQL_TYPES[kind]} {quoted}"
    # Hidden from DuckDB's folding of constants, which moves errors to rows that never reach them.
    return Expression(literal, f"(CASE WHEN id >= 0 THEN {quoted}::{SQL_TYPES[kind]} END)")


def random_expression(rng: random.Random, kind: str, depth: int) -> Expression:
    if depth == 0 or rng.random() < 0.25:
        return random_leaf(rng, kind)
    return fill(rng, kind, rng.choice(FORMS[kind] * 2 + GENERIC_FORMS), depth)


def fill(rng: random.Random, kind: str, form, depth: int) -> Expression:
    """An expression of this form, whose operands are up to `depth` - 1 deep."""
    ours, theirs = (form, None) if isinstance(form, str) else form
    same = kind if form in GENERIC_FORMS else rng.choice(RESULT_TYPES)

    def operand(slot: str) -> Expression:
        if slot in CHOICES:
            text = rng.choice(CHOICES[slot])
            return Expression(text, text)
        if slot == "leaf":
            return random_leaf(rng, same)
        kinds = [same] if slot == "T" else FAMILIES.get(slot, [slot])
        inner = random_expression(rng, rng.choice(kinds), depth - 1)
        if slot == "scalar" and inner.swell.startswith("'"):
            # Cast as it stands, a literal that does not fit would be refused before any row.
            return inner._replace(swell=f"({inner.swell} || '')")
        return inner

    slots = SLOT.findall(ours)
    operands = [operand(slot) for slot in slots]
    plain = SLOT.sub("{}", ours)
    reference = (theirs or plain).format(*(each.duckdb for each in operands))

    # DuckDB may skip the operands after a null one, depending on the other rows in its batch.
    # Swell never does, and neither does hash().
    inner = [each.duckdb for slot, each in zip(slots, operands, strict=True) if slot not in CHOICES]
    later = [text for text in inner[1 : always_computed(ours)] if text not in COLUMNS]
    if later:
        reference = f"CASE WHEN hash({', '.join(later)}) >= 0 THEN {reference} END"
    return Expression(f"({plain.format(*(each.swell for each in operands))})", f"({reference})")


def always_computed(form: str) -> int | None:
    """How many of a form's first operands every row needs, or None for all."""
    if form.startswith(("CASE WHEN", "coalesce", "{bool} AND", "{bool} OR")):
        return 1
    return 2 if form.startswith("CASE") else None
