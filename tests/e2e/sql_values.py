"""Random rows with two columns of every type, and the same rows as a file and as DuckDB's table."""

import datetime
import json
import random

SQL_TYPES = {
    "bool": "BOOLEAN",
    "int64": "BIGINT",
    "float64": "DOUBLE",
    "string": "VARCHAR",
    "date": "DATE",
    "timestamp": "TIMESTAMP",
    "json": "JSON",
    "money": "DECIMAL(12,2)",
    "wide": "DECIMAL(30,8)",
    "far": "TIMESTAMP",
    "time": "TIME",
    "interval": "INTERVAL",
    "blob": "BLOB",
    "ints": "BIGINT[]",
    "words": "VARCHAR[]",
    "item": "STRUCT(sku VARCHAR, price DECIMAL(6,2), sizes BIGINT[])",
}
SWELL_TYPES = SQL_TYPES | {"far": "timestamp_us"}
NESTED = ("ints", "words", "item")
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
    "e\u0301 👍🏽",
    "a%20b%C3%A9+",
    "dGVh",
    "it's",
]
NUMERALS = ["12", " -7 ", "+3", "2.5", "-.5", "1e3", "1_000", "0x1f", "1e999", "nan", str(2**63)]
TIMES = ["2024-02-29", "2023-02-29", "2024/3/9", "2024-03-10 05:07:09.25", "1969-12-31T23:59:59Z"]
DOCUMENTS = [7, -7, 2.5, True, "12", "x", 'é"\n', "2024-02-29", [1, 2], [], {}, [None, "a", [3]]]
DOCUMENTS += [{"a": 1, "b": [1, {"c": "é"}], "é": None}, {"a": {"b": "x y"}, "a b": 2**63}]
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
    "json": [json.dumps(value, ensure_ascii=False, separators=(",", ":")) for value in DOCUMENTS],
    "money": [
        "0.00",
        "0.01",
        "-0.01",
        "0.10",
        "0.50",
        "-2.50",
        "99.99",
        "9999999999.99",
        "-9999999999.99",
    ],
    "wide": [
        "0",
        "0.00000001",
        "-0.5",
        "2.5",
        "0.125",
        "9" * 22 + ".99999999",
        "-" + "9" * 22,
        "9007199254740993",
    ],
    "far": [
        "0001-01-01 00:00:00",
        "9999-12-31 23:59:59.999999",
        "1970-01-01 00:00:00",
        "2024-02-29 12:00:00",
        "1582-10-10 01:02:03.5",
    ],
    "time": ["00:00:00", "23:59:59.999999", "12:00:00", "05:07:09.25"],
    "interval": [
        "0 days",
        "1 month",
        "30 days",
        "24 hours",
        "1 day",
        "-1 microsecond",
        "1 year -1 day",
        "90 minutes",
        "1000 years",
    ],
    "blob": ["", "a", "tea", r"\x00\x01", r"\xFF\xFE", r"\xC3\xA9", r"a\x5Cb\x22"],
    "ints": [[], [None], [1], [1, 2], [1, 2, 3], [2, None, 2], [2**63 - 1, 1], [-(2**63)]],
    "words": [[], [""], [None, "null"], ["a", "b"], ["a", ""], WORDS, ["a\x01b", "[x]", 'q"\\']],
    "item": [
        {"sku": sku, "price": price, "sizes": sizes}
        for sku, price, sizes in [
            ("a", 0.1, [1]),
            ("a", 0.1, []),
            ("é,", -9999.99, [None, 2]),
            (None, None, None),
            ("", 2, [3, 1]),
        ]
    ],
}


def random_value(rng: random.Random, kind: str):
    """A bool, a number, a list, a dict, or the text of any other type."""
    if rng.random() < 0.5 or kind in ("bool", "json", "blob", "item"):
        return rng.choice(EDGES[kind])
    if kind == "int64":
        return rng.randint(-20, 20)
    if kind == "float64":
        return round(rng.uniform(-100, 100), rng.randint(0, 6))
    if kind in ("money", "wide"):
        return f"{rng.uniform(-100, 100):.{2 if kind == 'money' else 8}f}"
    if kind == "string":
        return "".join(rng.choices("aAb,%_é ", k=rng.randint(0, 6)))
    if kind in ("ints", "words"):
        items = [random_value(rng, "int64" if kind == "ints" else "string") for _ in range(4)]
        return rng.choices([*items, None], k=rng.randint(0, 5))
    if kind == "interval":
        return "{} months {} days {} microseconds".format(
            *(rng.randint(-most, most) for most in (30, 90, 10**11))
        )
    most = 2**55 if kind == "far" else 2**51
    moment = datetime.datetime(1970, 1, 1) + datetime.timedelta(
        microseconds=rng.randint(-most, most)
    )
    return str({"date": moment.date(), "time": moment.time()}.get(kind, moment))


def random_row(rng: random.Random) -> dict:
    """Columns that end in _1 have nulls. Those in _2 have none, which other loops handle."""
    return {
        name: None if name.endswith("_1") and rng.random() < 0.25 else random_value(rng, kind)
        for name, kind in COLUMNS.items()
    }


def as_text(value) -> str:
    return json.dumps(value) if isinstance(value, list | dict) else str(value)


def from_text(text: str, kind: str) -> str:
    """DuckDB's SQL for the value that as_text() has written."""
    return f"{text}{'::JSON' if kind in NESTED else ''}::{SQL_TYPES[kind]}"


def json_members(row: dict) -> str:
    return ", ".join(
        f'"{name}": {value if value and COLUMNS[name] == "json" else json.dumps(value)}'
        for name, value in row.items()
    )


def write_source(swell, name: str, rows: list[dict]) -> dict:
    """The rows are numbered in the column `id`."""
    lines = (f'{{"id": {number}, {json_members(row)}}}\n' for number, row in enumerate(rows))
    types = {column: SWELL_TYPES[kind] for column, kind in COLUMNS.items()}
    return {
        "type": "file",
        "path": swell.write(name, "".join(lines)),
        "columns": {"id": "int64", **types},
    }


def create_table(database, name: str, rows: list[dict]):
    values = ", ".join(
        f"{from_text(f'(row->>{column!r})', kind)} AS {column}" for column, kind in COLUMNS.items()
    )
    texts = [
        json.dumps(
            {"id": number}
            | {column: None if value is None else as_text(value) for column, value in row.items()}
        )
        for number, row in enumerate(rows)
    ]
    database.execute(
        f"""CREATE TABLE {name} AS
        SELECT (row->>'id')::BIGINT AS id, {values} FROM unnest(?) AS rows(row)""",
        [texts],
    )
