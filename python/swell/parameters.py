"""Writes a parameter's value as a literal of SQL, which the engine parses by itself."""

import math
import numbers
import uuid
from collections.abc import Mapping
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from swell.errors import QueryError


def quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def decimal_literal(number: Decimal) -> str:
    digits = format(number, "f")
    whole, _, fraction = digits.lstrip("-").partition(".")
    precision = max(len(whole.lstrip("0")) + len(fraction), 1)
    return f"{quoted(digits)}::decimal({precision},{len(fraction)})"


def numpy_literal(value: Any) -> str:
    """Its own conversion gives a time in nanoseconds as a plain number."""
    plain = value.tolist()
    if value.dtype.kind not in "mM" or not isinstance(plain, int | list):
        return literal(plain)
    if isinstance(plain, list):
        return literal(list(value))
    if value.dtype.kind == "M":
        return f"TIMESTAMP {quoted(str(value))}"
    return f"INTERVAL {quoted(str(value))}"


def literal(value: object) -> str:
    if type(value).__module__ == "numpy" and not isinstance(value, float | str):
        return numpy_literal(value)
    if value is None or isinstance(value, bool):
        return "NULL" if value is None else str(value)
    if isinstance(value, str | uuid.UUID):
        return quoted(value if isinstance(value, str) else str(value))
    if isinstance(value, numbers.Integral):
        return str(int(value))
    # pandas has two nulls: NaT, which is a datetime that differs from itself, and NA.
    if (isinstance(value, datetime) and value != value) or type(value).__name__ == "NAType":
        return "NULL"
    if isinstance(value, numbers.Real | Decimal) and not math.isfinite(value):
        raise ValueError(f"no type of Swell's holds {value}")
    if isinstance(value, Decimal):
        return decimal_literal(value)
    if isinstance(value, numbers.Real):
        digits = repr(float(value))
        return digits if "e" in digits else digits + "e0"  # Without one it would be a decimal.
    if isinstance(value, datetime):
        in_utc = value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value
        return f"TIMESTAMP {quoted(in_utc.isoformat())}"
    if isinstance(value, date):
        return f"DATE {quoted(value.isoformat())}"
    if isinstance(value, time) and value.tzinfo is None:
        return f"TIME {quoted(value.isoformat())}"
    if isinstance(value, timedelta):
        sign, length = ("-", -value) if value < timedelta() else ("", value)
        seconds = f"{length.seconds}.{length.microseconds:06}{getattr(length, 'nanoseconds', 0):03}"
        return f"INTERVAL '{sign}{length.days} days {sign}{seconds} seconds'"
    if isinstance(value, bytes | bytearray):
        return quoted("".join(f"\\x{byte:02X}" for byte in value)) + "::blob"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(literal, value)) + "]"
    if isinstance(value, Mapping) and value and all(isinstance(key, str) for key in value):
        members = (f"{quoted(key)}: {literal(member)}" for key, member in value.items())
        return "{" + ", ".join(members) + "}"
    raise TypeError(f"no type of Swell's holds this {type(value).__name__}")


def setting_for(name: str, value: object) -> tuple[str, str]:
    """The key of the query that holds the parameter, and that key's value."""
    if not (isinstance(name, str) and name.isascii() and name.replace("_", "a").isalnum()):
        raise QueryError(f"a parameter's name has only letters, digits and _, unlike {name!r}")
    try:
        return f"params.{name}", literal(value)
    except (TypeError, ValueError) as error:
        raise type(error)(f"the parameter ${name}: {error}") from None
