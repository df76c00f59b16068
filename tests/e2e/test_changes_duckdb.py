"""The changes of seeded random scripts add up to DuckDB's answers, and delete no missing row.

SWELL_SQL_SEEDS=500 tries more of them.
"""

import json
import random
import signal
import time
from collections import Counter

import pytest
from duck_scripts import LISTED, SEEDS, SPREADS, Duck, as_text, bounded_tables, script_of
from harness import PATIENCE_S, SANITIZED, settings, wait_for
from random_scripts import TABLES, Generator, random_rows, write_random_tables

SCRIPTS_OF_A_SEED = 3 if SANITIZED else 10
PAUSES = 4
BUDGETS = ["0ms", "0ms", "3ms"]


class Changes:
    """The table that a file of changes adds up to so far."""

    def __init__(self, path):
        self.path, self.offset, self.table = path, 0, Counter()

    def catch_up(self):
        text = self.path.read_bytes()[self.offset :] if self.path.exists() else b""
        for line in text[: text.rfind(b"\n") + 1].splitlines(keepends=True):
            self.offset += len(line)
            change, *values = json.loads(line).values()
            self.table[as_text(values)] += {"insert": 1, "delete": -1}[change]
            assert self.table[as_text(values)] >= 0, f"it deletes a missing row: {line}"
        return +self.table


class Feed:
    """A table's history, in one of the ways that changes are written."""

    def __init__(self, rng, name, count):
        self.rng, self.name = rng, name
        self.style = rng.choice(["inserts", "swell", "swell", "upserts", "debezium"])
        self.unborn, self.rows = random_rows(rng, count), []

    def statement(self, follow):
        key = ", PRIMARY KEY (id)" * (self.style == "upserts")
        changes = {"inserts": "", "debezium": ", changes = 'debezium'"}
        return (
            f"CREATE TABLE {self.name} ({LISTED}{key}) WITH (path = '{self.name}.jsonl', "
            f"follow = {follow}{changes.get(self.style, ', changes = swell')});"
        )

    def lines(self, before, after):
        if self.style == "inserts":
            return [after]
        if self.style == "debezium":
            op = "u" if before and after else "c" if after else "d"
            return [{"before": before, "after": after, "op": op}]
        if self.style == "upserts":
            return [{"_op": "upsert", **after} if after else {"_op": "delete", "id": before["id"]}]
        steps = (("delete", before), ("insert", after))
        return [{"_op": change, **row} for change, row in steps if row]

    def step(self):
        """Some inserts, updates and deletes, as text. A deleted row may come back."""
        lines = []
        for _ in range(self.rng.randrange(len(self.unborn) + len(self.rows) + 1)):
            before = after = None
            if self.rows and self.style != "inserts" and self.rng.random() < 0.45:
                before = self.rows.pop(self.rng.randrange(len(self.rows)))
                if self.rng.random() < 0.5:
                    other = random_rows(self.rng, 1)[0]
                    after = before | {key: other[key] for key in self.rng.sample("kvs", 2)}
                else:
                    self.unborn.append(before)
            elif self.unborn:
                after = self.unborn.pop(self.rng.choice([0, -1]))
            else:
                break
            self.rows += [after] if after else []
            lines += self.lines(before, after)
        return "".join(json.dumps(line) + "\n" for line in lines)


def history(rng, feeds, views, queries):
    """For each pause, the text for each table and the answers. None if DuckDB has none."""
    pauses = []
    for pause in range(PAUSES):
        texts = [feed.step() if pause > 0 else "" for feed in feeds]
        answers = Duck({feed.name: feed.rows for feed in feeds}).answers(views, queries)
        if not answers:
            return None
        pauses.append((texts, [Counter(answer) for answer in answers]))
    return pauses


def outputs_of(swell, queries):
    paths = [swell.folder / f"out{number}.jsonl" for number in range(len(queries))]
    for path in paths:
        path.unlink(missing_ok=True)
    return [Changes(path) for path in paths]


def await_answers(process, outputs, answers, script):
    deadline = time.monotonic() + PATIENCE_S / 4
    while True:
        is_over = process.popen.poll() is not None or time.monotonic() > deadline
        tables = [output.catch_up() for output in outputs]
        if tables == answers:
            return
        assert not is_over, f"{script}\n{tables}\n{answers}"
        time.sleep(0.005)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_changes_add_up_to_the_answer_at_every_pause(seed, swell):
    rng = random.Random(seed)
    generator, compared = Generator(rng, streams=True), 0
    for _ in range(SCRIPTS_OF_A_SEED):
        views, queries = generator.script(rng.choice([1, 1, 2]))
        feeds = [Feed(rng, name, count // 2) for name, count in TABLES.items()]
        for feed in feeds:
            swell.write(f"{feed.name}.jsonl", "")
        tables = [feed.statement(follow=True) for feed in feeds]
        script = script_of(tables, views, queries, " EMIT CHANGES")
        swell.write("query.sql", script)
        # Only the time of a table that changes may go without a watermark.
        if "has no watermark" in swell.command("check", "query.sql").finish().err:
            continue
        if not (pauses := history(rng, feeds, views, queries)):
            continue

        keys = [
            *rng.choice(list(SPREADS.values())),
            f"runtime.latency_budget={rng.choice(BUDGETS)}",
        ]
        outputs = outputs_of(swell, queries)
        process = swell.command("run", "query.sql", "--quiet", *settings(*keys))
        for texts, answers in pauses:
            for feed, text in zip(feeds, texts, strict=True):
                with (swell.folder / f"{feed.name}.jsonl").open("a") as file:
                    file.write(text)
            await_answers(process, outputs, answers, f"{keys}\n{script}")
        wait_for(lambda outputs=outputs: all(output.path.exists() for output in outputs))
        process.signal(signal.SIGTERM)
        assert process.wait().status == 0, f"{process.err}\n{script}"
        assert "skipped" not in process.err

        # The same files, read to their ends, give the final table.
        swell.write("query.sql", script_of([f.statement(False) for f in feeds], views, queries))
        run = swell.command("run", "query.sql", "--quiet", *settings(*keys)).finish()
        assert (run.status, run.err) == (0, ""), script
        for output, answer in zip(outputs, pauses[-1][1], strict=True):
            lines = output.path.read_text().splitlines()
            assert Counter(as_text(json.loads(line).values()) for line in lines) == answer, script
        compared += 1
    assert compared > 0


@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_changes_of_a_bounded_script_add_up_to_its_answer(seed, swell):
    rng = random.Random(seed)
    tables = write_random_tables(swell, rng)

    duck, generator, compared = Duck(tables), Generator(rng, streams=True), 0
    for _ in range(2 * SCRIPTS_OF_A_SEED):
        views, queries = generator.script(rng.choice([1, 1, 3]))
        script = script_of(bounded_tables(rng), views, queries, " EMIT CHANGES")
        if not (answers := duck.answers(views, queries)):
            continue
        swell.write("query.sql", script)
        keys = [*rng.choice(list(SPREADS.values())), "runtime.latency_budget=0ms"]
        outputs = outputs_of(swell, queries)
        run = swell.command("run", "query.sql", "--quiet", *settings(*keys)).finish()
        assert (run.status, run.err) == (0, ""), f"{keys}\n{script}"
        for output, answer in zip(outputs, answers, strict=True):
            assert output.catch_up() == Counter(answer), f"{keys}\n{script}"
        compared += 1
    assert compared > SCRIPTS_OF_A_SEED
