"""Random rows, and random expressions over them in Swell's SQL and in DuckDB's.

The two spellings differ only by the differences that docs/reference/expressions.md lists.
"""

import random
import re
from typing import NamedTuple

from sql_forms import CHOICES, FAMILIES, FORMS, GENERIC_FORMS
from sql_values import COLUMNS, SQL_TYPES, SWELL_TYPES, as_text, from_text, random_value

RESULT_TYPES = [kind for kind in SQL_TYPES if kind != "json"]
SLOT = re.compile(r"(?<!\{)\{(\w+)\}")


class Expression(NamedTuple):
    swell: str
    duckdb: str


def generic_forms(kind: str) -> list:
    has_own_order = kind in ("json", "interval")
    return [form for form in GENERIC_FORMS if not (has_own_order and "extreme" in form)]


def random_leaf(rng: random.Random, kind: str) -> Expression:
    if rng.random() < 0.7:
        name = f"{kind}_{rng.randint(1, 2)}"
        return Expression(name, name)
    text = as_text(random_value(rng, kind))
    quoted = "'" + text.replace("'", "''") + "'"
    if kind == "float64" and "e" not in text:
        literal = f"({text}e0)"  # Without the exponent, it would be a decimal beside a decimal.
    elif kind in ("bool", "int64", "float64"):
        literal = f"({text})"
    else:
        literal = quoted if kind == "string" else f"CAST({quoted} AS {SWELL_TYPES[kind]})"
    # Hidden from DuckDB's folding of constants, which moves errors to rows that never reach them.
    return Expression(literal, f"(CASE WHEN id >= 0 THEN {from_text(quoted, kind)} END)")


def random_expression(rng: random.Random, kind: str, depth: int) -> Expression:
    if depth == 0 or rng.random() < 0.25:
        return random_leaf(rng, kind)
    return fill(rng, kind, rng.choice(FORMS[kind] * 2 + generic_forms(kind)), depth)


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
    if form.startswith(("CASE WHEN", "coalesce", "if", "try(", "{bool} AND", "{bool} OR")):
        return 1
    return 2 if form.startswith("CASE") else None
