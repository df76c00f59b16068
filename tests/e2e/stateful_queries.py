"""Queries that between them hold every kind of state, their input, and a way to feed them."""

import collections
import json
import random
import signal

from harness import wait_for

EVENTS = {
    "n": "int64",
    "t": "timestamp",
    "k": "int64",
    "s": "string",
    "v": "int64",
    "f": "float64",
    "b": "bool",
    "d": "decimal(12,2)",
    "w": "decimal(30,4)",
    "day": "date",
    "us": "timestamp_us",
    "clock": "time",
    "span": "interval",
    "raw": "blob",
    "j": "json",
    "l": "int64[]",
    "st": "struct(a int64, z string)",
}
EVERY_AGGREGATE = (
    "count(*) AS c, sum(v) AS sv, sum(f) AS sf, sum(d) AS sd, sum(w) AS sw, sum(span) AS ss, "
    "avg(v) AS av, round(stddev(f), 6) AS dev, min(s) AS lo, max(v) AS hi, max(f) AS hf, "
    "max(w) AS hw, arg_max(s, n) AS newest, bool_or(b) AS any_b, count(DISTINCT s) AS ds, "
    "count(DISTINCT v) AS dv, median(v) AS mid, quantile_disc(s, 0.5) AS mid_s, "
    "sum(DISTINCT v) AS sdv, string_agg(s, '+' ORDER BY n) AS joined"
)
SKETCHES = "approx_count_distinct(s) AS ad, approx_quantile(v, 0.5) AS aq"
BY_K = "PARTITION BY k ORDER BY t, n"
APPENDING = {
    "tumbling": f"SELECT window_start, k, {EVERY_AGGREGATE}, {SKETCHES}, mode(v) AS common "
    "FROM TUMBLE(events, t, INTERVAL '20' SECOND) GROUP BY window_start, k",
    "keyed_by_all": "SELECT window_start, b, f, d, w, day, us, clock, span, raw, l, st, count(*) "
    "FROM TUMBLE(events, t, INTERVAL '30' SECOND) GROUP BY ALL",
    "sliding": "SELECT window_start, s, count(*) AS c, sum(v) AS total "
    "FROM HOP(events, t, INTERVAL '4' SECOND, INTERVAL '30' SECOND) GROUP BY window_start, s",
    "sessions": "SELECT window_start, window_end, k, count(*) AS c, list(n ORDER BY n) AS ns "
    "FROM SESSION(TABLE events PARTITION BY k, DESCRIPTOR(t), INTERVAL '2' SECOND) "
    "GROUP BY window_start, window_end, k",
    "tops": "SELECT window_start, k, n, v FROM TUMBLE(events, t, INTERVAL '20' SECOND) "
    "QUALIFY row_number() OVER (PARTITION BY window_start, k ORDER BY v DESC, n) <= 2",
    "unpaid": "SELECT e.*, p.n AS paid FROM events e FULL JOIN payments p "
    "ON e.k = p.k AND e.v > p.v AND p.t BETWEEN e.t AND e.t + INTERVAL '5' SECOND",
    "paid": "SELECT e.n FROM events e SEMI JOIN payments p "
    "ON e.k = p.k AND p.t BETWEEN e.t - INTERVAL '3' SECOND AND e.t + INTERVAL '3' SECOND",
    "priced": "SELECT e.n, p.v FROM events e ASOF LEFT JOIN payments p ON e.k = p.k AND e.t >= p.t",
    "labelled": "SELECT n, label FROM events JOIN labels USING (k)",
    "running": f"SELECT n, sum(f) OVER ({BY_K}) AS total, rank() OVER ({BY_K}) AS place, "
    f"lag(s, 2) OVER ({BY_K}) AS before, first_value(v) OVER ({BY_K}) AS opening, "
    f"count(DISTINCT s) OVER ({BY_K}) AS kinds, "
    f"sum(f / 7) OVER ({BY_K} ROWS BETWEEN 5 PRECEDING AND 2 FOLLOWING) AS moving, "
    f"median(v) OVER ({BY_K} ROWS 4 PRECEDING) AS mid FROM events",
    "ahead": "SELECT n, max(v) OVER (PARTITION BY s ORDER BY t RANGE BETWEEN "
    "INTERVAL '3' SECOND PRECEDING AND INTERVAL '3' SECOND FOLLOWING) AS peak FROM events",
    "distinct_pairs": "SELECT DISTINCT k, s FROM events",
    "in_order": "SELECT n, t FROM payments ORDER BY t",
}
UPDATING = {
    "totals": f"SELECT k, {EVERY_AGGREGATE} FROM events GROUP BY k",
    "grand_total": "SELECT count(*) AS c, sum(v) AS total FROM events",
    "balances": "SELECT k, count(*) AS c, sum(f) AS sf, min(v) AS lo, median(v) AS mid, "
    "round(stddev(f), 6) AS dev, count(DISTINCT v) AS dv FROM accounts GROUP BY k",
    "leaders": "SELECT k, n, row_number() OVER (PARTITION BY k ORDER BY v DESC, n) AS place "
    "FROM events QUALIFY place <= 3",
    "richest": "SELECT id, v FROM accounts ORDER BY v DESC, id LIMIT 5",
    "neighbours": "SELECT id, lag(v) OVER (PARTITION BY k ORDER BY id) AS before FROM accounts",
    "matched": "SELECT a.id, a.v, b.k FROM accounts a FULL JOIN "
    "(SELECT k, count(*) AS c FROM tallies GROUP BY k) b ON a.k = b.k AND a.v > b.c",
    "twins": "SELECT a.id, b.id AS other FROM accounts a JOIN accounts b ON a.v = b.v",
}
UPSERTING = {"latest": "SELECT k, max(n) AS n FROM events GROUP BY k"}


def script():
    columns = ", ".join(f'"{name}" {kind}' for name, kind in EVENTS.items())
    timed = "WATERMARK FOR t AS t - INTERVAL '2' SECOND"
    lines = [
        f"CREATE TABLE events ({columns}, {timed}) WITH (path = 'events.jsonl', follow = true)",
        f"CREATE TABLE payments (n BIGINT, t TIMESTAMP, k BIGINT, v BIGINT, {timed}) "
        "WITH (path = 'payments.csv', follow = true)",
        "CREATE TABLE accounts (id BIGINT PRIMARY KEY, k BIGINT, v BIGINT, f DOUBLE) "
        "WITH (path = 'accounts.jsonl', follow = true, changes = 'swell')",
        "CREATE TABLE tallies (k BIGINT) "
        "WITH (path = 'tallies.jsonl', follow = true, changes = 'swell')",
        "CREATE TABLE labels (k BIGINT, label VARCHAR) WITH (path = 'labels.csv')",
    ]
    for name, select in (APPENDING | UPDATING | UPSERTING).items():
        key = ", primary_key = 'k'" if name in UPSERTING else ""
        lines += [f"CREATE TABLE {name} WITH (path = 'out/{name}.jsonl'{key})"]
        lines += [f"INSERT INTO {name} {select}"]
    return ";\n".join(lines)


def wired():
    """The operators that SQL has no words for."""

    def followed(path, columns):
        time = {"column": "t", "delay": "2s"}
        keys = {"follow": True, "columns": columns, "infer": False, "on_error": "skip"}
        return {"type": "file", "path": path, "time": time, **keys}

    def counted(window):
        select = ["sum(v) AS total", "min(n) AS first", "count(*) AS c"]
        return {"type": "aggregate", "group_by": "k", "window": window, "select": select}

    operators = {
        "by_count": counted({"type": "count", "size": 7, "every": 3}),
        "with_gaps": counted({"type": "count", "size": 2, "every": 5}),
        "nearly_sorted": {"type": "sort", "by": "v", "slack": 9},
        "thinned": {"type": "shed", "fraction": 0.5},
        "some": {"type": "limit", "rows": 150, "offset": 20},
        "rare": {"type": "dedup", "group_by": "k", "within": "6s"},
        "risky": {"type": "map", "select": ["n", "CAST(s AS int64) AS x"], "on_error": "skip"},
    }
    operators = {name: {"input": "events", **keys} for name, keys in operators.items()}
    operators["near"] = {
        "type": "nearby",
        "left": "events",
        "right": "payments",
        "on": "left.k = right.k",
        "within": "4s",
        "select": ["count(*) AS c", "sum(right.v) AS paid"],
    }
    payments = {"n": "int64", "t": "timestamp", "k": "int64", "v": "int64"}
    streams = {name: name for name in operators} | {"late": "events.late", "bad": "events.errors"}
    return {
        "sources": {
            "events": followed("events.jsonl", EVENTS),
            "payments": followed("payments.csv", payments),
        },
        "operators": operators,
        "sinks": {
            f"to_{name}": {"type": "file", "input": stream, "path": f"out/{name}.jsonl"}
            for name, stream in streams.items()
        },
    }


def moment(ms):
    return f"2024-01-01T{ms // 3600000:02}:{ms // 60000 % 60:02}:{ms % 60000 / 1000:06.3f}Z"


def event(dice, n, ms):
    few = dice.randrange(3)
    row = {
        "k": dice.randrange(12),
        "s": dice.choice(["1", "22", "é", "", "a long text that is not short", 'q"']),
        "v": dice.randrange(40),
        "f": dice.randrange(400) / 8,
        "b": few == 0,
        "d": f"{few}.25",
        "w": f"12345678901234567890{few}.5",
        "day": f"2024-01-0{few + 1}",
        "us": f"2400-01-01T00:00:0{few}Z",
        "clock": f"12:00:0{few}",
        "span": f"{few} months 1 day",
        "raw": f"bytes{few}",
        "j": {"x": [few]},
        "l": [few, None],
        "st": {"a": few, "z": "z"},
    }
    return {"n": n, "t": moment(ms)} | {k: v for k, v in row.items() if dice.random() > 0.05}


def inputs(rows, seed=1):
    """The bytes of each file. Its last rows are so late in time that every window closes."""
    dice = random.Random(seed)
    events, payments, accounts, tallies = [], ["n,t,k,v"], [], []
    present, tallied = set(), []
    for n in range(rows):
        ms = 10_000 + 200 * n
        jitter = 9000 if dice.random() < 0.02 else dice.randrange(1500)
        events.append(json.dumps(event(dice, n, ms - jitter)) if n % 97 != 96 else "{broken")
        if dice.random() < 0.5:
            payments.append(f"{n},{moment(ms + 1)},{dice.randrange(14)},{dice.randrange(40)}")
        account = {"id": dice.randrange(40), "k": dice.randrange(5), "v": dice.randrange(60)}
        goes = account["id"] in present and dice.random() < 0.4
        (present.discard if goes else present.add)(account["id"])
        account |= {"_op": "delete" if goes else "upsert", "f": dice.random() * 10 ** (n % 9)}
        accounts.append(json.dumps(account))
        if tallied and dice.random() < 0.45:
            tally = {"_op": "delete", "k": tallied.pop(dice.randrange(len(tallied)))}
        else:
            tallied.append(dice.randrange(7))
            tally = {"_op": "insert", "k": tallied[-1]}
        tallies.append(json.dumps(tally))
    events.append(json.dumps({"n": rows, "t": moment(80_000_000)}))
    payments.append(f"{rows},{moment(80_000_000)},0,0")
    files = {"events.jsonl": events, "accounts.jsonl": accounts, "tallies.jsonl": tallies}
    files = {name: "\n".join(lines) + "\n" for name, lines in files.items()}
    files["payments.csv"] = "\r\n".join(payments) + "\r\n"
    return {name: text.encode() for name, text in files.items()}


class Feeder:
    """Writes the inputs a share at a time, with no regard for the ends of lines."""

    def __init__(self, swell, files):
        self.swell, self.files = swell, files
        (swell.folder / "out").mkdir(parents=True, exist_ok=True)
        swell.write("labels.csv", "k,label\n" + "".join(f"{k},label {k}\n" for k in range(9)))
        self.feed(0)

    def feed(self, share):
        for name, content in self.files.items():
            with (self.swell.folder / name).open("ab") as file:
                file.write(content[file.tell() : int(len(content) * share)])

    def is_checkpointed(self):
        state = saved_state(self.swell)
        return state and all(
            source["position"].endswith(f"byte {(self.swell.folder / name).stat().st_size}")
            for name in self.files
            for source in state["sources"].values()
            if name in source["position"] or not source["position"]
        )

    def stop_when_read(self, process):
        wait_for(lambda: process.popen.poll() is not None or self.is_checkpointed())
        process.signal(signal.SIGTERM)
        assert process.finish().status == 0, process.err
        return process


def saved_state(swell, folder="state"):
    done = swell.command("state", folder, "--json").finish()
    return json.loads(done.out) if done.status == 0 else None


def folded(name, lines):
    """The table that some changes add up to. None may delete a row that is not there."""
    table = collections.Counter()
    for row in map(json.loads, lines):
        change = row.pop("_op", "insert")
        if name in UPSERTING:
            table[row["k"]] = row["n"]
            continue
        table[json.dumps(row)] += 1 if change == "insert" else -1
        assert table[json.dumps(row)] >= 0, (name, row)
    return +table


def outputs(swell):
    paths = sorted((swell.folder / "out").iterdir())
    return {path.stem: folded(path.stem, path.read_text().splitlines()) for path in paths}
