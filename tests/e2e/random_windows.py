"""Random operators over the tables `a` and `b`, each with the SQL that gives the same rows.

Times are milliseconds. `n` numbers a table's rows in their order, and `t` is their time.
"""

from dataclasses import dataclass

TYPES = {
    "n": "int64",
    "t": "int64",
    "k": "int64",
    "s": "string",
    "v": "int64",
    "f": "float64",
    "b": "bool",
}


def random_rows(rng, count):
    def maybe(value):
        return None if rng.random() < 0.15 else value

    clock = rng.choice([-4000, 0, 1_700_000_000_000])
    rows = []
    for number in range(count):
        clock += rng.choice([0, 0, 1, 5, 10, 50]) + 900 * (rng.random() < 0.01)
        rows.append(
            {
                "n": number,
                "t": clock - rng.choice([0, 0, 0, 10, 40, rng.randrange(400)]),
                "k": maybe(rng.randrange(-2, 5)),
                "s": maybe(rng.choice(["", "x", "xy", "é", "a long text, " * 3])),
                "v": maybe(rng.randrange(-20, 20)),
                "f": maybe(rng.randrange(-8, 8) / 2),
                "b": maybe(rng.random() < 0.5),
            }
        )
    return rows


@dataclass
class Case:
    operator: dict
    sql: str
    divisible: bool = True
    ordered: bool = False


def aggregates(rng, in_order, side=""):
    """Pairs of an item and its SQL."""
    v, f, x = f"{side}v", f"{side}f", side + rng.choice("ksvfb")
    same = [
        f"count({x})",
        f"count(DISTINCT {x})",
        f"min({x})",
        f"max({x})",
        f"sum({v})",
        f"sum({f})",
        f"avg({v})",
        f"avg({f} * 2)",
        f"stddev({v})",
        f"sum({v} * {f}) + count({v})",
    ]
    pairs = [(each, each) for each in same] + [("count(*)", f"count({side}n)")]
    if in_order:
        pairs += [
            (f"{end}({x})", f"{end}({x} ORDER BY {side}t, {side}n) FILTER ({x} IS NOT NULL)")
            for end in ("first", "last")
        ]
    chosen = rng.sample(pairs, rng.randint(1, 4))
    return [
        [f"{pair[which]} AS c{number}" for number, pair in enumerate(chosen)] for which in (0, 1)
    ]


def windows(rng, keys, in_order):
    """A window, SQL for the rows of `a` once in each of theirs, and the columns that name one."""
    partition = f"PARTITION BY {', '.join(keys)}" if keys else ""
    bounds = ["window_start", "window_end"]
    kind = rng.choice(["none", "tumbling", "sliding", "sliding", "session"] + ["count"] * in_order)
    if kind == "none":
        return {}, "a", []
    if kind == "session":
        gap = rng.choice([1, 10, 60, 300])
        sql = f"""(SELECT *, min(t) OVER own AS window_start, max(t) OVER own + {gap} AS window_end
            FROM (SELECT *, sum(starts) OVER ({partition} ORDER BY t, n) AS session
                FROM (SELECT *,
                    coalesce(t - lag(t) OVER ({partition} ORDER BY t, n) >= {gap}, true)::INT
                    AS starts FROM a))
            WINDOW own AS (PARTITION BY {", ".join([*keys, "session"])}))"""
        return {"window": {"type": kind, "gap": f"{gap}ms"}}, sql, bounds
    if kind == "count":
        size, every = rng.randint(1, 9), rng.randint(1, 9)
        sql = f"""(FROM (SELECT *, row_number() OVER ({partition} ORDER BY n) - 1 AS place,
                count(*) OVER ({partition}) AS total FROM a),
                range(0, 1000, {every}) AS starts(start)
            WHERE place >= start AND place < start + {size} AND start + {size} <= total)"""
        return {"window": {"type": kind, "size": size, "every": every}}, sql, ["start"]
    size = rng.choice([7, 50, 200, 1000])
    every = size if kind == "tumbling" else rng.choice([10, 25, 70, 300])
    sql = f"""(SELECT *, window_start + {size} AS window_end
        FROM (SELECT *, t - (t % {every} + {every}) % {every} - back * {every} AS window_start
            FROM a, range({size // every + 1}) AS steps(back))
        WHERE t < window_start + {size})"""
    window = {"type": kind, "size": f"{size}ms"} | (
        {"every": f"{every}ms"} if kind == "sliding" else {}
    )
    return {"window": window}, sql, bounds


def aggregate(rng, in_order):
    keys = rng.sample("ksfb", rng.randint(0, 2))
    window, rows, names = windows(rng, keys, in_order)
    select, sql = aggregates(rng, in_order)
    shown = [name for name in names if name != "start"] + keys + sql
    grouping = ", ".join(names + keys) or "()"
    operator = {"type": "aggregate", "input": "a", "group_by": keys, "select": select, **window}
    return Case(operator, f"SELECT {', '.join(shown)} FROM {rows} GROUP BY {grouping}", bool(keys))


def top(rng, in_order):
    keys, by, limit = rng.sample("ksb", rng.randint(0, 1)), rng.choice("vfs"), rng.randint(1, 4)
    window, rows, names = windows(rng, keys, in_order)
    sql = f"""SELECT {", ".join(TYPES)} FROM {rows} QUALIFY rank()
        OVER (PARTITION BY {", ".join(names + keys) or "1"}
            ORDER BY {by} DESC NULLS LAST) <= {limit}"""
    operator = {"type": "top", "input": "a", "group_by": keys, "by": by, "limit": limit, **window}
    return Case(operator, sql, bool(keys))


def condition(rng):
    """It, and whether it has a key."""
    keys = ["left.k = right.k", "right.s = left.s", "left.k = right.f", "left.v % 3 = right.k + 1"]
    others = ["left.v < right.v", "(left.b OR right.b)", "right.f > 0", "left.k = left.v"]
    chosen = rng.sample(keys, rng.randint(0, 2))
    return " AND ".join(chosen + rng.sample(others, rng.randint(not chosen, 1))), bool(chosen)


def sided(sql):
    return sql.replace("left.", "a.").replace("right.", "b.")


PAIRED = ["left.n AS ln", "right.n AS rn", "left.s || right.s AS text", "right.f AS f"]


def reach(rng):
    """The keys of a join that say which times meet, and the same as a condition."""
    form = rng.choice(["none", "even", "uneven", "uneven", "window"])
    if form == "none":
        return {}, "true"
    if form == "window":
        size, offset = rng.choice([7, 50, 1000]), rng.choice([0, 3])
        window = {"type": "tumbling", "size": f"{size}ms", "offset": f"{offset}ms"}
        return {"window": window}, " = ".join(f"floor(({s}.t - {offset}) / {size})" for s in "ab")
    if form == "even":
        within = rng.choice([0, 5, 100])
        return {"within": f"{within}ms"}, f"abs(a.t - b.t) <= {within}"
    low, high = sorted(rng.choices([-200, -30, -5, 0, 5, 100], k=2))
    return {
        "within": {"from": f"{low}ms", "to": f"{high}ms"}
    }, f"b.t - a.t BETWEEN {low} AND {high}"


def selected_by(kind):
    return ["left.n AS ln", "left.s AS text"] if kind in ("semi", "anti") else PAIRED


def join(rng, _in_order):
    (on, keyed), (keys, near) = condition(rng), reach(rng)
    kind = rng.choice(["inner", "left", "right", "full", "semi", "anti"])
    select = selected_by(kind)
    operator = {"type": "join", "left": "a", "right": "b", "on": on, "kind": kind, "select": select}
    sql = f"SELECT {', '.join(select)} FROM a {kind} JOIN b ON {on} AND {near}"
    return Case(operator | keys, sided(sql), keyed)


def lookup(rng, in_order):
    on, kind = (
        condition(rng)[0] + " AND right.n < 40",
        rng.choice(["inner", "left", "semi", "anti"]),
    )
    select = selected_by(kind)
    operator = {
        "type": "lookup",
        "input": "a",
        "table": {"path": "b.jsonl"},
        "on": on,
        "kind": kind,
        "select": select,
    }
    sql = f"SELECT {', '.join(select)} FROM a {kind} JOIN all_b AS b ON {on} ORDER BY 1, 2"
    return Case(operator, sided(sql), ordered=in_order)


def asof(rng, in_order):
    keys = rng.sample(
        ["left.k = right.k", "right.s = left.s", "left.k = right.f"], rng.randint(0, 2)
    )
    kind, strict = rng.choice(["inner", "left"]), rng.random() < 0.5
    # Of the right rows of one time, the last to come is the latest.
    select = PAIRED if in_order else ["left.n AS ln", "right.t - left.t AS age"]
    operator = {"type": "asof", "left": "a", "right": "b", "kind": kind, "strict": strict}
    operator |= {"select": select} | ({"on": " AND ".join(keys)} if keys else {})
    on = " AND ".join([*keys, "b.t < a.t" if strict else "b.t <= a.t"])
    sql = f"""SELECT {", ".join(select)} FROM a {kind} JOIN b ON {on}
        QUALIFY row_number() OVER (PARTITION BY a.n ORDER BY b.t DESC, b.n DESC) = 1"""
    return Case(operator, sided(sql), bool(keys))


def dedup(rng, in_order):
    keys = rng.sample("ksfb", rng.randint(1, 3)) if in_order else list(TYPES)
    sql = f"FROM a QUALIFY row_number() OVER (PARTITION BY {', '.join(keys)} ORDER BY n) = 1"
    return Case(
        {"type": "dedup", "input": "a", "group_by": keys}, sql + " ORDER BY n", True, in_order
    )


def frame(rng, unit, offsets):
    """`offsets` are pairs: as Swell takes one, and as SQL does over these tables."""
    places = [("UNBOUNDED PRECEDING",) * 2]
    places += [(f"{ours} PRECEDING", f"{sql} PRECEDING") for ours, sql in offsets]
    places += [("CURRENT ROW",) * 2]
    places += [(f"{ours} FOLLOWING", f"{sql} FOLLOWING") for ours, sql in offsets]
    places += [("UNBOUNDED FOLLOWING",) * 2] * (rng.random() < 0.2)
    start = rng.randrange(2 * len(offsets) + 2)
    end = rng.randrange(max(start, 1), len(places))
    return [f"{unit} BETWEEN {places[start][i]} AND {places[end][i]}" for i in (0, 1)]


def window_functions(rng, is_total, range_offsets):
    """Each call, with its frame for Swell and for SQL. Only a total order settles some calls."""
    x = rng.choice("ksvfb")
    framed = ["count(*)", f"count(DISTINCT {x})", f"min({x})", f"max({x})", "sum(v)", "avg(f)"]
    framed += ["median(v)", "sum(v) FILTER (WHERE b)", "var_pop(v)"]
    unframed = ["rank()", "dense_rank()"]
    if is_total:
        framed += [f"first_value({x})", f"last_value({x})", "string_agg(s, '+')", "arg_max(n, -n)"]
        unframed += ["row_number()", f"lag({x})", f"lead({x}, 2)", "lag(v, 3, k)", "lag(f, -1, 9)"]
    for call in rng.sample(unframed, 2):
        yield call, "", ""
    for call in rng.sample(framed, 5):
        if is_total and rng.random() < 0.7:
            yield call, *frame(rng, "ROWS", [(n, n) for n in rng.sample([0, 1, 2, 7, 40], 2)])
        else:
            yield call, *(frame(rng, "RANGE", range_offsets) if rng.random() < 0.7 else ("", ""))


def over(rng, _in_order):
    keys = rng.sample("ksb", rng.randint(0, 2))
    by = rng.choice("vf") + rng.choice(["", " DESC", " NULLS FIRST"])
    spans = [(f"INTERVAL '{n} ms'", n) for n in rng.sample([0, 5, 60, 700], 2)]
    order, in_sql, offsets = rng.choice(
        [
            ({}, "ORDER BY t", spans),
            ({}, "ORDER BY t", spans),
            ({"then_by": "n DESC"}, "ORDER BY t, n DESC", []),
            ({"then_by": "n"}, "ORDER BY t, n", []),
            ({"by": by}, f"ORDER BY {by}", [(n, n) for n in rng.sample([0, 1, 3], 2)]),
            ({"by": [by, "n"]}, f"ORDER BY {by}, n", []),
            ({"by": []}, "", []),
        ]
    )
    window = (f"PARTITION BY {', '.join(keys)} " if keys else "") + in_sql
    select, sql = ["n"], ["n"]
    for call, ours, theirs in window_functions(rng, ", n" in in_sql, offsets):
        select.append(f"{call}{f' OVER ({ours})' if ours else ''} AS c{len(select)}")
        sql.append(f"{call} OVER ({window} {theirs}) AS c{len(sql)}")
    operator = {"type": "over", "input": "a", "group_by": keys, "select": select, **order}
    return Case(operator, f"SELECT {', '.join(sql)} FROM a", bool(keys))


def nearby(rng, in_order):
    (on, keyed), within = condition(rng), rng.choice([0, 5, 100])
    select, sql = aggregates(rng, in_order, "right.")
    operator = {
        "type": "nearby",
        "left": "a",
        "right": "b",
        "on": on,
        "within": f"{within}ms",
        "select": select,
    }
    sql = f"""SELECT a.*, {", ".join(sql)} FROM a LEFT JOIN b ON {on} AND abs(a.t - b.t) <= {within}
        GROUP BY ALL ORDER BY a.t, a.n"""
    return Case(operator, sided(sql), keyed, ordered=in_order)


def sort(_rng, in_order):
    return Case({"type": "sort", "input": "a"}, "FROM a ORDER BY t, n", False, in_order)


FORMS = [aggregate, aggregate, aggregate, top, join, join, lookup, asof, nearby, sort, dedup]
FORMS += [over, over]
