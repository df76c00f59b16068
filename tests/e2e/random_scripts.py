"""Random SQL queries, and the tables that they read. Each has one right answer.

DuckDB lacks the words for streams, so a part of a query may be «for Swell¦for DuckDB».
"""

import random
import re
from datetime import datetime, timedelta
from typing import NamedTuple

START = datetime(2024, 3, 10, 5)
TABLES = {"big": 40, "mid": 15, "small": 6, "none": 0}
COLUMNS = {"id": "int", "k": "int", "v": "int", "s": "text", "ts": "time", "due": "time"}
TYPES = {"int": "BIGINT", "text": "VARCHAR", "time": "TIMESTAMP"}
DELAY_S = 8


def random_rows(rng: random.Random, count: int) -> list[dict]:
    """`ts` is unique and nearly in order. All but it and `id` may be null."""

    def maybe(value):
        return None if rng.random() < 0.2 else value

    seconds = sorted(rng.sample(range(90), count), key=lambda s: s + rng.randrange(DELAY_S))
    return [
        {
            "id": number,
            "k": maybe(rng.randrange(4)),
            "v": maybe(rng.randrange(-3, 9)),
            "s": maybe(rng.choice(["a", "ab", "B", "é c", ""])),
            "ts": str(START + timedelta(seconds=second)),
            "due": maybe(str(START + timedelta(seconds=rng.randrange(90)))),
        }
        for number, second in enumerate(seconds)
    ]


def for_swell(text: str) -> str:
    return re.sub("«(.*?)¦.*?»", r"\1", text)


def for_duckdb(text: str) -> str:
    return re.sub("«.*?¦(.*?)»", r"\1", text)


class Column(NamedTuple):
    text: str
    kind: str


class Rows(NamedTuple):
    """A query or a FROM clause, and its columns."""

    text: str
    columns: list[Column]
    is_ordered: bool = False


class Generator:
    def __init__(self, rng: random.Random, streams=False):
        """With `streams`, it leaves out what needs the end of rows that may be deleted."""
        self.rng = rng
        self.streams = streams
        self.names = 0
        self.views = []

    def chance(self, share):
        return self.rng.random() < share

    def pick(self, *choices):
        return self.rng.choice(choices)

    def name(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def column(self, columns, kind):
        fitting = [column.text for column in columns if column.kind == kind]
        return self.rng.choice(fitting) if fitting else None

    def seconds(self, *choices):
        return f"INTERVAL '{self.pick(*choices)}' SECOND"

    # Values.

    def value(self, columns, kind, depth=1):
        constant = {
            "int": f"CAST({self.rng.randrange(5)} AS BIGINT)",
            "text": "'a'",
            "time": "TIMESTAMP '2024-03-10 05:00:30'",
        }[kind]
        x = self.column(columns, kind) or constant
        if depth == 0 or self.chance(0.55):
            return x
        y = self.value(columns, kind, depth - 1)
        forms = [f"coalesce({x}, {y})", f"(({x}))", f"nullif({x}, {y})"]
        forms.append(f"CASE WHEN {self.test(columns, 0)} THEN {x} ELSE {y} END")
        forms += {
            "int": [f"({x} + {y})", f"(+{x} - -1)", f"({x} % 3)", f"-(-({x}))", f"abs({x})"],
            "text": [f"substring({x} FROM 1 FOR 2)", f"({x} || {y})", f"trim(BOTH 'a' FROM {x})"],
            "time": [
                f"({x} + {self.seconds(1, 5)})",
                f"({x} - {self.seconds(2, 20)})",
                f"date_trunc('minute', {x})",
                f"time_bucket({self.seconds(5, 10)}, {x})",
            ]
            * 2,
        }[kind]
        return self.rng.choice(forms)

    def test(self, columns, depth=1):
        if depth > 0 and self.chance(0.3):
            a, b = self.test(columns, depth - 1), self.test(columns, depth - 1)
            return self.pick(f"{a} AND {b}", f"({a} OR {b})", f"NOT ({a})")
        kind = self.rng.choice(columns).kind
        x, y = self.value(columns, kind, 0), self.value(self.pick(columns, []), kind, 0)
        return self.pick(
            f"{x} {self.pick('<', '<=', '>', '>=', '<>', '!=')} {y}",
            f"{x} >= {y}",
            f"{x} IS {self.pick('', 'NOT ', 'NOT ')}NULL",
            f"{x} IS {self.pick('', 'NOT ')}DISTINCT FROM {y}",
            f"{self.value(columns, 'int')} {self.pick('', 'NOT ')}BETWEEN 1 AND 5",
            f"{self.value(columns, 'int')} {self.pick('', 'NOT ')}IN (0, 2, 3)",
        )

    def equality(self, left, right):
        shared = sorted({c.kind for c in left} & {c.kind for c in right})
        kind = self.pick("int", *shared)
        symbol = self.pick("=", "=", "=", "IS NOT DISTINCT FROM")
        return f"{self.value(left, kind)} {symbol} {self.value(right, kind)}"

    def aggregate(self, columns):
        kind = self.rng.choice(columns).kind
        x, n = self.value(columns, kind), self.value(columns, "int")
        text, kind = self.pick(
            ("count(*)", "int"),
            (f"count({self.pick('', 'DISTINCT ', 'ALL ')}{x})", "int"),
            (f"sum({n})", "int"),
            (f"min({x})", kind),
            (f"max({x})", kind),
        )
        where = f" FILTER (WHERE {self.test(columns, 0)})" if self.chance(0.15) else ""
        return Column(text + where, kind)

    # Subqueries.

    def inner_rows(self, outer, depth, any_condition=False):
        """A FROM clause, with a WHERE that may read the outer query."""
        rows = self.table(depth - 1)
        terms = [self.equality(outer, rows.columns) for _ in range(self.pick(0, 1, 1, 2))]
        if self.chance(0.4):
            terms.append(self.test(rows.columns + (outer if any_condition else [])))
        where = " WHERE " + " AND ".join(terms) if terms else ""
        return Rows(f"FROM {rows.text}{where}", rows.columns)

    def scalar_subquery(self, outer, depth):
        rows = self.inner_rows(outer, depth)
        own = self.rng.choice(rows.columns)
        if self.chance(0.25):
            return Column(f"(SELECT {own.text} {rows.text} ORDER BY 1 DESC LIMIT 1)", own.kind)
        call = self.pick("count(*)", f"count({own.text})", f"min({own.text})", f"max({own.text})")
        having = " HAVING count(*) > 1" if self.chance(0.15) else ""
        kind = "int" if call.startswith("count") else own.kind
        return Column(f"(SELECT {call} {rows.text}{having})", kind)

    def subquery_test(self, outer, depth):
        negated = self.pick("", "NOT ")
        if self.chance(0.35):
            rows = self.inner_rows(outer, depth, any_condition=True)
            return f"{negated}EXISTS (SELECT {self.pick('1', '*')} {rows.text})"
        if self.chance(0.35):
            value = self.scalar_subquery(outer, depth)
            return f"{self.value(outer, value.kind)} {self.pick('=', '<=', '>')} {value.text}"
        rows = self.inner_rows(outer, depth)
        own = self.rng.choice(rows.columns)
        symbol = self.pick(f"{negated}IN", f"{negated}IN", "> ANY", "<= ALL")
        return f"{self.value(outer, own.kind)} {symbol} (SELECT {own.text} {rows.text})"

    # FROM clauses.

    def aliased(self, text, columns):
        alias = self.name("t")
        if self.chance(0.15):
            columns = [Column(self.name("r"), column.kind) for column in columns]
            text += f" AS {alias}({', '.join(column.text for column in columns)})"
        else:
            text += self.pick(" ", " AS ") + alias
        return Rows(text, [Column(f"{alias}.{name}", kind) for name, kind in columns])

    def stored(self):
        name = self.pick(*["big", "mid", "small"] * 6, "none")
        return Rows(name, [Column(*column) for column in COLUMNS.items()])

    def named(self, depth):
        """A table or a view."""
        if depth > 0 and self.chance(0.4):
            query = self.query(depth - 1)
            self.views.append(Rows(self.name("v"), query.columns))
            self.statements.append(f"CREATE VIEW {self.views[-1].text} AS {query.text};")
            return self.views[-1]
        return self.rng.choice(self.views) if self.views and self.chance(0.3) else self.stored()

    def table(self, depth):
        if self.chance(0.05):
            columns = [Column("col0", "int"), Column("col1", "text")]
            return self.aliased("(VALUES (1, 'a'), (2, NULL), (NULL, 'ab'), (2, 'B'))", columns)
        if depth > 0 and self.chance(0.3):
            query = self.query(depth - 1)
            return self.aliased(self.pick("({})", "(({}))").format(query.text), query.columns)
        rows = self.named(depth)
        return self.windowed(rows) if self.chance(0.3) else self.aliased(rows.text, rows.columns)

    def windowed(self, rows, function=None):
        t, key = self.column(rows.columns, "time"), self.column(rows.columns, "int")
        if not t:
            return self.aliased(rows.text, rows.columns)
        t = "ts" if ("ts", "time") in rows.columns and self.chance(0.7) else t
        function = function or self.pick(
            "TUMBLE", "TUMBLE", "HOP", "HOP" if self.streams else "SESSION"
        )
        name, size, gap = rows.text, self.seconds(10, 10, 15), self.seconds(4, 9)
        if function == "SESSION" and key:
            call = f"SESSION({name} PARTITION BY {key}, {t}, {gap})"
            order, run = f"(PARTITION BY {key} ORDER BY {t})", f"(PARTITION BY {key}, run)"
            same = (
                f"SELECT * EXCLUDE (is_first, run), min({t}) OVER {run} AS window_start, "
                f"max({t}) OVER {run} + {gap} AS window_end FROM ("
                f"SELECT *, count(*) FILTER (is_first) OVER {order} AS run FROM ("
                f"SELECT *, {t} >= lag({t}) OVER {order} + {gap} AS is_first "
                f"FROM {name} WHERE {t} IS NOT NULL))"
            )
        elif function == "HOP":
            call = f"HOP({name}, {t}, INTERVAL '5' SECOND, INTERVAL '15' SECOND)"
            same = (
                f"SELECT * EXCLUDE (back), time_bucket(INTERVAL 5 SECOND, {t}) - to_seconds(back) "
                f"AS window_start, window_start + INTERVAL 15 SECOND AS window_end "
                f"FROM {name}, (VALUES (0), (5), (10)) b(back) WHERE {t} IS NOT NULL"
            )
        else:
            call = self.pick(
                f"TUMBLE({name}, {t}, {size})",
                f"TABLE(TUMBLE(TABLE {name}, DESCRIPTOR({t}), {size}))",
            )
            same = (
                f"SELECT *, time_bucket({size}, {t}) AS window_start, "
                f"window_start + {size} AS window_end FROM {name}"
            )
        bounds = [Column("window_start", "time"), Column("window_end", "time")]
        return self.aliased(f"«{call}¦({same})»", rows.columns + bounds)

    def join_condition(self, left, right):
        terms = [self.equality(left, right)] if self.chance(0.85) else []
        a, b = (
            self.column([c for c in side if not c.text.endswith("due")], "time")
            for side in (left, right)
        )
        if a and b and self.chance(0.5):
            near, far = self.seconds(0, 3), self.seconds(1, 12)
            terms.append(
                self.pick(
                    f"{b} BETWEEN {a} - {near} AND {a} + {far}",
                    f"{a} > {b} + {near} AND {a} - {b} < {far}",
                    f"{a} = {b}",
                )
            )
        if not terms or self.chance(0.3):
            terms.append(self.test(left + right))
        return " AND ".join(terms)

    def join(self, left, depth):
        if self.chance(0.15) and self.column(left.columns, "time"):
            right = self.aliased(*self.stored()[:2])
            _, k, _, _, ts, _ = (column.text for column in right.columns)
            t, key = self.value(left.columns, "time"), self.column(left.columns, "int")
            on = f"{t} {self.pick('>=', '>=', '>', '<=', '<')} {ts}"
            on += f" AND {k} = {key}" if key and self.chance(0.7) else ""
            text = f"{left.text} ASOF {self.pick('', 'LEFT ')}JOIN {right.text} ON {on}"
            return Rows(text, left.columns + right.columns)
        right = self.table(depth)
        kind = self.pick("", "", "INNER", "LEFT", "LEFT OUTER", "RIGHT", "FULL", "SEMI", "ANTI")
        on = self.join_condition(left.columns, right.columns)
        columns = left.columns + ([] if kind in ("SEMI", "ANTI") else right.columns)
        return Rows(f"{left.text} {kind} JOIN {right.text} ON {on}", columns)

    def from_clause(self, depth):
        """Gives the conditions for WHERE too."""
        shape = self.rng.random()
        if shape < 0.08:
            left, right = (self.windowed(self.stored(), "TUMBLE") for _ in "ab")
            on = f"{left.columns[-2].text} = {right.columns[-2].text}"
            on += " AND " + self.equality(left.columns, right.columns)
            kind = self.pick("", "LEFT", "RIGHT", "FULL")
            text = f"{left.text} {kind} JOIN {right.text} ON {on}"
            return Rows(text, left.columns + right.columns), []
        if shape < 0.14:
            alias = self.name("t")
            kind = self.pick("", "LEFT", "RIGHT", "FULL")
            text = f"mid AS {alias} {kind} JOIN small AS {alias}b USING (k, s)"
            columns = [Column(f"{alias}.v", "int"), Column(f"{alias}b.ts", "time")]
            text = f"(SELECT k, s, {alias}.v, {alias}b.ts FROM {text})"
            names = [Column(c.text.split(".")[1], c.kind) for c in columns]
            return self.aliased(text, [Column("k", "int"), Column("s", "text"), *names]), []
        rows, terms = self.table(depth), []
        for _ in range(self.pick(0, 0, 0, 1, 1, 2) if shape > 0.22 else 0):
            rows = self.join(rows, depth)
        for _ in range(2 if shape <= 0.22 else 0):
            other = self.table(0)
            terms.append(self.join_condition(rows.columns, other.columns))
            rows = Rows(f"{other.text}, {rows.text}", rows.columns + other.columns)
        return rows, terms

    # Queries.

    def window_call(self, columns, passed):
        """A call that goes by a row's place is ordered by all that the query shows of the row."""
        keys = [self.rng.choice(columns).text for _ in range(self.pick(0, 1, 1, 2))]
        partition = "PARTITION BY " + ", ".join(keys) if keys else ""
        first = self.column(columns, self.pick("time", "time", "int")) or columns[0].text
        order = first + self.pick("", "", "", " DESC", " NULLS FIRST")
        if self.chance(0.5):
            frame = ""
            if Column(first, "time") in columns and self.chance(0.4):
                end = self.pick("CURRENT ROW", self.seconds(3) + " FOLLOWING")
                frame = f" RANGE BETWEEN {self.seconds(5, 20)} PRECEDING AND {end}"
            call = self.pick(Column("rank()", "int"), Column("dense_rank()", "int"))
            call = self.aggregate(columns) if self.chance(0.6) else call
            clause = self.pick(f"ORDER BY {order}{frame}", f"ORDER BY {order}{frame}", "")
            return Column(f"{call.text} OVER ({partition} {clause})", call.kind)
        order = ", ".join([order, *(column.text for column in passed)])
        x = self.rng.choice(passed)
        frame = self.pick(
            "ROWS 2 PRECEDING",
            "ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING",
            "ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING",
        )
        call, kind = self.pick(
            *[("row_number()", "int")] * 3,
            (f"lag({x.text})", x.kind),
            (f"lead({x.text}, 2)", x.kind),
            (f"first_value({x.text})", x.kind),
            (f"last_value({x.text})", x.kind),
            (f"max({x.text})", x.kind),
        )
        return Column(f"{call} OVER ({partition} ORDER BY {order} {frame})", kind)

    def select(self, depth, kinds=None):
        rows, terms = self.from_clause(depth)
        columns = rows.columns
        terms += [self.test(columns) for _ in range(self.pick(0, 0, 1))]
        if depth > 0 and self.chance(0.3):
            test = self.subquery_test(columns, depth)
            terms.append(f"({test} OR {self.test(columns, 0)})" if self.chance(0.3) else test)
        tail = " WHERE " + " AND ".join(terms) if terms else ""

        def some_values(kinds):
            return [Column(self.value(columns, kind), kind) for kind in kinds]

        def some_kinds(count):
            return [self.rng.choice(columns).kind for _ in range(count)]

        shape = self.rng.random()
        if kinds:
            items = some_values(kinds)
        elif shape < 0.35:
            items = some_values(some_kinds(self.pick(0, 1, 1, 2)))
            items += [c for c in columns if "window_" in c.text and self.chance(0.7)]
            places = ", ".join(str(place + 1) for place in range(len(items)))
            keys = self.pick(places, ", ".join(item.text for item in items), "ALL")
            tail += f" GROUP BY {keys}" if items else ""
            items += [self.aggregate(columns) for _ in range(self.pick(1, 2))]
            if self.chance(0.25) and keys != "ALL":
                tail += f" HAVING {self.test(items, 0)}"
        elif shape < 0.6:
            items = self.rng.sample(columns, min(3, len(columns)))
            call = self.window_call(columns, list(items))
            items.append(call)
            if re.match(r"row_number|rank", call.text) and self.chance(0.7):
                tail += f" QUALIFY {call.text} {self.pick('= 1', '<= 2', '< 4', '= 2')}"
                items = items[: self.pick(-1, None)]
        else:
            items = some_values(some_kinds(self.pick(1, 2, 3, 4)))
            if depth > 0 and self.chance(0.3):
                items.append(self.scalar_subquery(columns, depth))
            if depth > 0 and self.chance(0.15):
                items.append(Column(f"CAST({self.subquery_test(columns, depth)} AS BIGINT)", "int"))
        named = [Column(self.name("c"), item.kind) for item in items]
        listed = ", ".join(f"{a.text} AS {b.text}" for a, b in zip(items, named, strict=True))
        word = self.pick("", "", "", "", "ALL ", "DISTINCT ")
        return Rows(f"SELECT {word}{listed} FROM {rows.text}{tail}", named)

    def query(self, depth):
        text, columns, _ = self.select(depth)
        while self.chance(0.15):
            word = self.pick("UNION", "UNION", "INTERSECT", "EXCEPT") + self.pick("", " ALL")
            other = self.select(max(depth - 1, 0), [column.kind for column in columns])
            text = f"({text}) {word} {self.pick('{}', '({})').format(other.text)}"
        if self.chance(0.1):
            name = self.name("w")
            text = f"WITH {name} AS ({text}) SELECT * FROM {name}"
        if not self.chance(0.25):
            return Rows(text, columns)
        order = [c.text + self.pick("", "", " DESC", " NULLS FIRST") for c in columns]
        self.rng.shuffle(order)
        limit = self.pick("", " LIMIT 5", " LIMIT 7 OFFSET 2", " FETCH FIRST 3 ROWS ONLY")
        limit = limit or " LIMIT 1" * self.streams
        return Rows(f"{text} ORDER BY {', '.join(order)}{limit}", columns, is_ordered=True)

    def script(self, count) -> tuple[list[str], list[Rows]]:
        """The statements that create views, and queries that may share those."""
        self.statements, self.views = [], []
        return self.statements, [self.query(self.pick(0, 1, 1, 2)) for _ in range(count)]


def write_random_tables(swell, rng):
    tables = {name: random_rows(rng, count) for name, count in TABLES.items()}
    for name, rows in tables.items():
        swell.write_rows(f"{name}.jsonl", rows)
    return tables
