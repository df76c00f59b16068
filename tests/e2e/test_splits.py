"""The files of a glob: their order and names, who reads which, and following them."""

import json
import random
import signal
import time

import pytest
from harness import SANITIZED, file, pipeline, settings, wait_until_still

OFTEN = ("--state", "state", *settings("runtime.checkpoint.every=5ms"))


def write_parts(swell, files, rows):
    for part in range(files):
        numbers = range(part * rows, (part + 1) * rows)
        swell.write(f"in/part-{part}.csv", "n\n" + "".join(f"{n}\n" for n in numbers))
    return list(range(files * rows))


def test_the_natural_order(swell):
    numbers = write_parts(swell, 12, 1)
    assert [row["n"] for row in swell.run(pipeline(file("in/*", order="natural"))).rows] == numbers
    assert swell.run(pipeline(file("in"))).rows[2] == {"n": 10}


def test_a_folder_is_read_without_its_drafts(swell):
    for name in ("k=1/a", "K=2/a", "_temporary/k=1/a", "k=1/_SUCCESS", ".git/a"):
        swell.write(f"_own/{name}", '{"n":1}')
    assert swell.sql("SELECT k FROM '_own' ORDER BY k").out.lower() == '{"k":1}\n{"k":2}\n'
    swell.check(pipeline(file("_own/**"), sink=file("_own/new/"))).assert_failed(2, "'in' reads")


def test_columns_from_a_path(swell):
    swell.write("day=2026-01-31/site=007/a.jsonl", '{"n":1}')
    swell.write("day=NULL/site=a%2Fb/a.jsonl", '{"n":2,"site":"own"}')
    done = swell.sql(
        "SELECT n, day + 1 AS day, site, filename FROM read_json('*/*/*', filename = true)"
    )
    assert [list(row.values()) for row in done.rows] == [
        [1, "2026-02-01", "007", "day=2026-01-31/site=007/a.jsonl"],
        [2, None, "a/b", "day=NULL/site=a%2Fb/a.jsonl"],
    ], done.err
    assert swell.run(pipeline(file("*/*7/*"))).rows == [{"n": 1}]
    assert swell.run(pipeline(file("*/*7/*", hive=True))).rows[0]["site"] == "007"
    swell.write("k=5/a.csv", "n\n1\n")
    listed = swell.sql("CREATE TABLE t (k VARCHAR, n BIGINT) WITH (path = 'k=5/a.csv'); FROM t")
    assert listed.rows == [{"k": "5", "n": 1}], listed.err


@pytest.mark.parametrize(("nodes", "workers"), [("a", 3), (["a", "b"], 1), (["a", "b", "c"], 4)])
def test_nodes_and_workers_share_the_files(swell, nodes, workers):
    numbers = write_parts(swell, 7, 100)
    swell.write("in/part-7.csv", "n\n1,2,3\n")
    query = pipeline(file("in/*", node=nodes, order="any", on_error="skip", header=True))
    query["sinks"]["bad"] = file("bad.jsonl", input="in.errors")
    done = swell.run(query, *settings(f"runtime.workers={workers}"))
    assert sorted(row["n"] for row in done.rows) == numbers, done.err
    assert swell.stats["sources"]["in"] == {"rows": 700, "bad": 1, "late": 0}
    assert "part-7.csv" in (swell.folder / "bad.jsonl").read_text()


def test_workers_keep_an_order_that_can_be_seen(swell):
    numbers = write_parts(swell, 8, 5000)
    words = settings("runtime.workers=4")
    assert [row["n"] for row in swell.sql("FROM 'in/*'", *words).rows] == numbers
    done = swell.sql("SELECT list(n) AS ns, sum(n) AS total FROM 'in/*'", *words)
    assert done.rows == [{"ns": numbers, "total": sum(numbers)}]
    assert swell.sql("SELECT sum(n) AS total FROM 'in/*'", *words).rows == [{"total": sum(numbers)}]


@pytest.mark.parametrize("kind", ["csv"] if SANITIZED else ["csv", "parquet"])
def test_any_readers_go_on_from_any_others(swell, kind):
    numbers = write_parts(swell, 5, 4000 if SANITIZED else 60_000)
    if kind == "parquet":
        sink = file("in/", format="parquet", roll={"size": "500KiB"})
        assert swell.run(pipeline(file("in/*.csv"), sink=sink)).status == 0
    dice, out = random.Random(1), swell.folder / "out.jsonl"
    slow = {"type": "filter", "where": "length(md5(repeat(n::VARCHAR, 200))) > 0"}
    for round in range(9):
        nodes = ["a", "b", "c"][: dice.randint(1, 3)]
        source = file(f"in/*.{kind}", order="any", node=nodes)
        query = pipeline(source, slow, sink=file("out.jsonl", node="a"))
        words = settings(f"runtime.workers={dice.randint(1, 3)}", "runtime.batch=64")
        process = swell.start(query, *OFTEN, *words)
        if round < 8:
            time.sleep(dice.uniform(0.03, 0.25))
            process.signal(dice.choice([signal.SIGKILL, signal.SIGTERM]))
        assert "error" not in process.finish().err
    assert sorted(json.loads(line)["n"] for line in out.read_text().splitlines()) == numbers


def append(swell, name, text):
    with (swell.folder / name).open("a") as out:
        out.write(text)


def test_a_followed_glob_takes_new_files_and_knows_renamed_ones(swell):
    swell.write("logs/a.log", "n\n1\n")
    query = pipeline(file("logs/*.log*", follow=True, format="csv", filename=True))
    process = swell.start(query, *OFTEN)
    assert process.read_row() == {"n": 1, "filename": "logs/a.log"}
    swell.write("logs/b.log", "n\n2\n")
    assert process.read_row() == {"n": 2, "filename": "logs/b.log"}
    (swell.folder / "logs/a.log").rename(swell.folder / "logs/a.log.1")
    append(swell, "logs/a.log.1", "3\n4")
    assert process.read_row()["n"] == 3
    process.signal(signal.SIGTERM)
    assert process.finish().rows == []
    (swell.folder / "logs/a.log.1").rename(swell.folder / "logs/a.old")
    append(swell, "logs/a.old", "0\n")
    swell.write("logs/a.log", "n\n5\n")
    swell.write("logs/a.log.2.gz", b"\x1f\x8b\x08\x00")
    process = swell.start(query, *OFTEN)
    assert [process.read_row()["n"] for _ in range(2)] == [40, 5]
    process.await_log("compressed with gzip")


def test_a_followed_glob_misses_no_rotation(swell):
    def rotate(n):
        for age in reversed(range(n)):
            (swell.folder / f"a.log{f'.{age}' if age else ''}").rename(
                swell.folder / f"a.log.{age + 1}"
            )
        time.sleep(0.02)  # Files are told apart by their times.
        swell.write("a.log", f"{n}\n")

    swell.write("a.log", "0\n")
    query = pipeline(file("*.log", follow=True, format="lines"))
    process = swell.start(query, *OFTEN)
    for n in range(3):
        assert process.read_row() == {"line": str(n)}
        if n < 2:
            rotate(n + 1)
    append(swell, "a.log.2", "late\n")
    assert process.read_row() == {"line": "late"}
    process.signal(signal.SIGTERM)
    process.finish()
    time.sleep(0.02)
    append(swell, "a.log", "more\n")
    rotate(3)
    rotate(4)
    process = swell.start(query, *OFTEN)
    assert [process.read_row()["line"] for _ in range(3)] == ["more", "3", "4"]
    process.signal(signal.SIGTERM)
    assert process.finish().rows == []


@pytest.mark.parametrize("path", ["a.csv", "*.csv"])
def test_following_from_the_end(swell, path):
    swell.write("a.csv", "n,s\n1,old\n2,ha")
    process = swell.start(pipeline(file(path, follow=True, start="end")))

    wait_until_still([process.pid])
    append(swell, "a.csv", "lf\n3,new\n")
    assert [process.read_row(), process.read_row()] == [{"n": 2, "s": "half"}, {"n": 3, "s": "new"}]
