"""Seeded random queries over a few small files. About half of them are wrong somewhere."""

import random

# `x` has two types, and `f` and `g` are each in one file.
FILES = {
    "a.csv": "t,k,n,f,x\n"
    + "".join(f"2024-01-01T00:00:{i:02}Z,k{i % 3},{i * 7 % 5},{i}.5,{i}\n" for i in range(24)),
    "b.csv": "t,k,n,g,x\n"
    + "".join(f"2024-01-01T00:00:{i:02}Z,k{i % 4},{i % 6},true,x{i}\n" for i in range(0, 30, 2)),
    "names.csv": "key,title\nk0,zero\nk1,one\n",
}
WINDOWS = [
    None,
    {"type": "tumbling", "size": "10s"},
    {"type": "sliding", "size": "10s", "every": "5s"},
    {"type": "session", "gap": "4s"},
]


class RandomQuery:
    def __init__(self, seed):
        self.dice = random.Random(seed)
        self.query = {"sources": {}, "operators": {}, "sinks": {}}
        for name in "ab":
            self.add("sources", name, self.source(name))
        streams = ["a", "b"]
        for number in range(self.dice.randint(1, 4)):
            first, second = streams[-1], self.dice.choice(streams)
            self.add("operators", f"op{number}", self.operator(first, second))
            streams.append(f"op{number}")
        self.add("sinks", "out", {"input": streams[-1]} | self.sink())
        self.query["runtime"] = {"workers": self.dice.choice([1, 1, 2])}

    def rarely(self, wrong, right):
        return wrong if self.dice.random() < 0.03 else right

    def column(self):
        return self.rarely(self.dice.choice(["x", "f", "nothing"]), self.dice.choice("kkn"))

    def add(self, section, name, part):
        nodes = ["p", "q"] if section == "operators" and "group_by" in part else "q"
        part["node"] = self.rarely(["p", "q"], self.dice.choice([None, None, "p", nodes]))
        self.query[section][name] = {key: value for key, value in part.items() if value}

    def source(self, name):
        time = self.rarely(None, {"column": self.rarely("k", "t")})
        return {"type": "file", "path": self.rarely("absent.csv", f"{name}.csv"), "time": time}

    def sink(self):
        unwritable = {"type": "file", "path": "absent/out.csv"}
        return self.rarely(unwritable, {"type": self.dice.choice(["stdout"] * 5 + ["measure"])})

    def operator(self, first, second):
        dice, column = self.dice, self.column
        one = {"input": first}
        two = {"left": first, "right": second, "within": "3s"}
        two["on"] = f"left.{(key := column())} = right.{self.rarely('t', key)}"
        grouped = {"window": dice.choice(WINDOWS), "group_by": [self.rarely("x", "k")]}
        total = f"{dice.choice(['sum', 'max', 'count'])}({self.rarely('k', 'n')}) AS n"
        table = {"table": {"path": "names.csv"}, "on": f"{self.rarely('n', 'k')} = key"}
        return dice.choice(
            [
                {"type": "filter", **one, "where": f"{column()} IS NOT NULL AND n < 4"},
                {"type": "map", **one, "select": ["k", f"{self.rarely('k', 'n')} + 1 AS n"]},
                {"type": "map", **one, "select": ["*", f"n * 2 AS {dice.choice('uvwn')}"]},
                {"type": "union", "inputs": [first, second]},
                {"type": "aggregate", **one, **grouped, "select": [total]},
                {"type": "top", **one, **grouped, "by": column(), "limit": 2},
                {"type": "join", **two, "select": ["left.k AS k", "right.n AS n"]},
                {"type": "nearby", **two, "select": [f"count(right.{column()}) AS near"]},
                {"type": "lookup", **one, **table, "kind": dice.choice(["inner", "left"])},
                {"type": "sort", **one},
                {"type": "over", **one, "group_by": grouped["group_by"], "select": ["k", total]},
                {"type": "dedup", **one, "group_by": grouped["group_by"]},
                {"type": "limit", **one, "rows": 3},
            ]
        )
