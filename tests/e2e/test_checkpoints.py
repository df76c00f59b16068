"""Stopping, resuming, editing and restarting a query with checkpoints, and what is refused."""

import gzip
import json
import os
import resource
import shlex
import signal
import socket
import struct
import subprocess
import time
import urllib.request

import pytest
from harness import (
    BUILD,
    SANITIZED,
    file,
    generate,
    pipeline,
    settings,
    spread,
    wait_for,
    wait_until_still,
    where,
)
from stateful_queries import folded, saved_state

STATE = ("--state", "state", *settings("runtime.checkpoint.every=10ms"))
LOG = (
    "CREATE TABLE log (t TIMESTAMP, k VARCHAR, v BIGINT, WATERMARK FOR t AS t) "
    "WITH (path = 'log.csv', follow = true); CREATE TABLE sums WITH (path = 'sums.jsonl'); "
)
SUMS = (
    "INSERT INTO sums SELECT k, sum(v) AS total, count(*) AS c "
    "FROM TUMBLE(log, t, INTERVAL '1' MINUTE) WHERE v > 0 GROUP BY window_start, k"
)
MANY = 30_000 if SANITIZED else 300_000
# A lane holds 1,024 batches. At this size they are a small part of MANY, at any speed.
BATCH = MANY // 30_000


def append(swell, name, text):
    with (swell.folder / name).open("ab") as out:
        out.write(text.encode() if isinstance(text, str) else text)


def rows_in(swell, name):
    path = swell.folder / name
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def position(swell):
    state = saved_state(swell)
    return "".join(source["position"] for source in state["sources"].values()) if state else ""


def started(swell, start, query, *words, **options):
    """A query that has taken up its checkpoint, if there is one."""
    resumes = (saved_state(swell) or {"checkpoint": 0})["checkpoint"] > 0
    process = start(query, *STATE, *words, **options)
    if resumes:
        process.await_log("going on from")
    return process


def until_read(swell, process, name, how=signal.SIGTERM):
    """Stops the query once a checkpoint has all of the followed file."""
    process_has_ended = lambda: process.popen.poll() is not None  # noqa: E731
    end = f"byte {(swell.folder / name).stat().st_size}"
    wait_for(lambda: process_has_ended() or position(swell).endswith(end))
    process.signal(how)
    return process.finish()


def run_log(swell, select=SUMS, *words, tables=LOG):
    return until_read(swell, started(swell, swell.start_sql, tables + select, *words), "log.csv")


@pytest.fixture
def half_a_window(swell):
    swell.write("log.csv", "t,k,v\n2024-01-01 00:00:10,a,1\n2024-01-01 00:00:20,a,2\n")
    assert run_log(swell).status == 0
    append(swell, "log.csv", "2024-01-01 00:00:30,a,4\n2024-01-01 00:01:30,a,8\n")


def test_a_stop_closes_no_window(swell, half_a_window):
    assert rows_in(swell, "sums.jsonl") == []
    assert swell.stats["checkpoints"]["restored_from"] is None
    last = saved_state(swell)["checkpoint"]
    assert run_log(swell).status == 0
    assert rows_in(swell, "sums.jsonl") == [{"k": "a", "total": 7, "c": 3}]
    figures = swell.stats["checkpoints"]
    assert (figures["restored_from"], figures["restarts"]) == (last, 0)
    assert min(figures["completed"], figures["last_bytes"], figures["last_seconds"]) > 0


def test_finish_closes_them_once(swell, half_a_window):
    finish = settings("runtime.checkpoint.on_stop=finish")
    assert run_log(swell, SUMS, *finish).status == 0
    append(swell, "log.csv", "2024-01-01 00:02:30,a,16\n")
    assert run_log(swell, SUMS, *finish).status == 0
    assert [row["total"] for row in rows_in(swell, "sums.jsonl")] == [7, 8, 16]


def test_swell_state_describes_it(swell, half_a_window):
    text = swell.command("state", "state").finish().out
    assert "source log (file): log.csv, byte 54" in text
    assert saved_state(swell)["operators"]["sums_aggregate"]["bytes"] > 0
    swell.command("state", "nowhere").finish().assert_failed(2, "no checkpoint in nowhere")


@pytest.mark.parametrize(
    ("old", "new", "row"),
    [
        ("v > 0", "v > 4", {"k": "a", "total": 3, "c": 2}),
        ("sum(v) AS total", "SUM( v ) * 10 AS tens", {"k": "a", "tens": 70, "c": 3}),
        (", count(*) AS c", "", {"k": "a", "total": 7}),
    ],
)
def test_an_edit_keeps_the_state_that_means_the_same(swell, half_a_window, old, new, row):
    assert run_log(swell, SUMS.replace(old, new)).status == 0
    assert rows_in(swell, "sums.jsonl") == [row]


@pytest.mark.parametrize(
    ("before", "after", "rows"),
    [("", " HAVING k <> 'a'", []), (" HAVING k <> 'a'", "", [{"k": "a", "total": 5, "c": 2}])],
)
def test_a_filter_of_the_groups_applies_to_the_saved_ones(swell, before, after, rows):
    swell.write("log.csv", "t,k,v\n2024-01-01 00:00:10,a,1\n")
    assert run_log(swell, SUMS + before).status == 0
    append(swell, "log.csv", "2024-01-01 00:00:30,a,4\n2024-01-01 00:01:30,b,8\n")
    assert run_log(swell, SUMS + after).status == 0
    assert rows_in(swell, "sums.jsonl") == rows


def test_state_that_fits_two_new_steps_goes_to_neither(swell, half_a_window):
    negative, large = SUMS.replace("v > 0", "v < 0"), SUMS.replace("v > 0", "v > 1")
    swell.sql(f"{LOG}{negative}; {large}", *STATE).assert_failed(2, "cannot be told from")
    assert run_log(swell, f"{negative}; {SUMS}").status == 0
    assert rows_in(swell, "sums.jsonl") == [{"k": "a", "total": 7, "c": 3}]


def test_another_sink_costs_nothing(swell, half_a_window):
    renamed = run_log(swell, SUMS.replace("sums", "other"), tables=LOG.replace("sums", "other"))
    assert renamed.status == 0, renamed.err
    assert rows_in(swell, "other.jsonl") == [{"k": "a", "total": 7, "c": 3}]


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ("'1' MINUTE", "'30' SECOND", "it had windows of 1m, and now has windows of 30s"),
        ("sum(v)", "max(v)", "it now needs max(v)"),
        ("window_start, k", "window_start, k, v", "now has the key k (string), the key v"),
    ],
)
def test_state_that_no_longer_fits_is_refused(swell, half_a_window, old, new, why):
    edited = LOG + SUMS.replace(old, new)
    before = (swell.folder / "state/manifest").read_bytes()
    swell.sql(edited, *STATE).assert_failed(2, why, "--drop-state sums_aggregate")
    swell.command("check", "query.sql", *STATE).finish().assert_failed(2, why)
    assert (swell.folder / "state/manifest").read_bytes() == before
    swell.sql(edited, *STATE, "--drop-state=sum").assert_failed(2, "nothing of 'sum'")

    dropping = (SUMS.replace(old, new), "--drop-state=sums_aggregate")
    assert run_log(swell, *dropping).status == 0
    append(swell, "log.csv", "2024-01-01 00:03:00,a,1\n")
    assert run_log(swell, *dropping).status == 0
    assert [row["total"] for row in rows_in(swell, "sums.jsonl")] == [4, 8]


def test_a_folder_in_use_is_refused_but_can_be_checked(swell, half_a_window):
    running = swell.start_sql(LOG + SUMS, *STATE)
    running.await_log("going on from")
    swell.command("run", "query.sql", *STATE).finish().assert_failed(2, "in use by another run")
    checked = swell.command("check", "query.sql", *STATE).finish()
    assert (checked.status, "can go on from checkpoint" in checked.err) == (0, True)
    assert until_read(swell, running, "log.csv").status == 0
    assert rows_in(swell, "sums.jsonl") == [{"k": "a", "total": 7, "c": 3}]


def flip(path, at):
    content = bytearray(path.read_bytes())
    content[at] ^= 1
    path.write_bytes(content)


def from_the_future(path):
    path.write_bytes(path.read_bytes()[:8] + struct.pack("<I", 2) + b"who knows")


@pytest.mark.parametrize(
    ("pattern", "harm", "words"),
    [
        ("manifest", lambda path: flip(path, 90), "its checksum is wrong"),
        ("manifest", lambda path: path.write_bytes(b"SWELLCKP\1"), "is damaged"),
        ("manifest", lambda path: path.write_text("apples\n"), "does not start as a manifest"),
        ("manifest", from_the_future, "use a newer Swell"),
        ("manifest", os.remove, "it is missing"),
        ("*.state", lambda path: flip(path, -9), "its checksum is wrong"),
        ("*.state", lambda path: flip(path, 14), "is damaged"),
        ("*.state", lambda path: os.truncate(path, 30), "cut short"),
        ("*.state", os.remove, "it is missing"),
    ],
)
def test_damage_is_refused_by_name(swell, half_a_window, pattern, harm, words):
    path = next((swell.folder / "state").glob(pattern))
    whole = path.read_bytes()
    harm(path)
    swell.sql(LOG + SUMS, *STATE).assert_failed(2, path.name, words)
    path.write_bytes(whole)
    assert run_log(swell).status == 0
    assert rows_in(swell, "sums.jsonl") == [{"k": "a", "total": 7, "c": 3}]


def test_another_querys_checkpoint_is_refused(swell, half_a_window):
    swell.run(pipeline(generate(tuples=1)), *STATE).assert_failed(2, "of another query")


def test_a_full_disk_leaves_the_last_checkpoint_whole(swell, half_a_window):
    keys = "".join(f"2024-01-01 00:01:40,key {n},1\n" for n in range(5000))
    append(swell, "log.csv", keys + "2024-01-01 00:01:50,a,1\n")

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    swell.sql(LOG + SUMS, *STATE, preexec_fn=little_room).assert_failed(1, "cannot write", "state/")
    append(swell, "log.csv", "2024-01-01 00:09:00,a,1\n")
    assert run_log(swell).status == 0
    assert sum(row["total"] for row in rows_in(swell, "sums.jsonl")) == 5016


def test_a_commit_that_was_cut_off_is_completed(swell):
    lines = [f'{{"n":{n}}}\n' for n in range(3000)]
    swell.write("out.jsonl", "#" * 30_000 + "\n")
    swell.write("in.jsonl", "".join(lines))
    query = pipeline(file("in.jsonl", follow=True), sink=file("out.jsonl"))

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    swell.run(query, *STATE, preexec_fn=little_room).assert_failed(1, "out.jsonl")
    assert (swell.folder / "out.jsonl").stat().st_size == 40_000
    assert until_read(swell, started(swell, swell.start, query), "in.jsonl").status == 0
    assert (swell.folder / "out.jsonl").read_text().splitlines(True)[1:] == lines


def test_a_row_shows_only_with_its_checkpoint_unless_asked(swell):
    swell.write("in.csv", "n\n1\n2\n")
    query = pipeline(file("in.csv", follow=True), sink=file("exact.jsonl"))
    query["sinks"]["hasty"] = file("hasty.jsonl", input="in", delivery="at_least_once")
    process = swell.start(query, "--state=state", *settings("runtime.checkpoint.every=1h"))
    wait_for(lambda: len(rows_in(swell, "hasty.jsonl")) == 2)
    assert rows_in(swell, "exact.jsonl") == []
    process.signal(signal.SIGINT)
    assert process.finish().status == 0
    assert rows_in(swell, "exact.jsonl") == [{"n": 1}, {"n": 2}]


def renamed(folder, more):
    (folder / "log.csv").rename(folder / "log.csv.1")
    (folder / "log.csv").write_text(more[0])


def twice(folder, more):
    (folder / "log.csv").rename(folder / "log.csv.2")
    (folder / "log.csv.1").write_text(more[0])
    (folder / "log.csv").write_text(more[1])


def compressed(folder, more):
    (folder / "log.csv-20240102.gz").write_bytes(gzip.compress((folder / "log.csv").read_bytes()))
    (folder / "log.csv-20240103.gz").write_bytes(gzip.compress(more[0].encode()))
    (folder / "log.csv").unlink()
    (folder / "log.csv").write_text(more[1])


def counting_up(folder, more):
    (folder / "log.csv").rename(folder / "log-8.csv")
    (folder / "log-9.csv").write_text(more[0])
    (folder / "log.csv").write_text(more[1])


def copied_and_truncated(folder, more):
    (folder / "log.1.csv").write_bytes((folder / "log.csv").read_bytes())
    (folder / "log.csv").write_text(more[0])


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize(
    ("rotate", "last"),
    [(renamed, 5), (twice, 6), (compressed, 6), (counting_up, 6), (copied_and_truncated, 5)],
)
def test_a_log_that_is_rotated_meanwhile_loses_and_repeats_nothing(swell, rotate, last, how):
    swell.write("log-7.csv", "n;x\n-1;0,5\n")
    swell.write("log.csv", "n;x\n1;1,5\n2;2,5\n3;")
    query = pipeline(file("log.csv", follow=True), sink=file("out.jsonl"))
    until_read(swell, started(swell, swell.start, query), "log.csv", how)
    append(swell, "log.csv", "3,5\n4;4,5\n")
    rotate(swell.folder, ["n;x\n5;5,5\n", "x;n\n6,5;6\n"])
    for _ in range(2):
        process = started(swell, swell.start, query)
        wait_for(lambda: len(rows_in(swell, "out.jsonl")) >= last)
        assert until_read(swell, process, "log.csv").status == 0
    assert rows_in(swell, "out.jsonl") == [{"n": n, "x": n + 0.5} for n in range(1, last + 1)]


@pytest.mark.parametrize("pack", [lambda text: text, lambda text: gzip.compress(text, 1)])
def test_a_stop_among_the_rotated_files_loses_none(swell, pack):
    query = pipeline(file(swell.write("log", "n\n0\n"), follow=True), sink=file("out.jsonl"))
    query["sinks"]["brake"] = {"type": "stdout", "input": "in"}
    until_read(swell, started(swell, swell.start, query), "log")
    (swell.folder / "log").unlink()
    swell.write("log.2", pack(("n\n" + "".join(f"{n}\n" for n in range(5 * MANY))).encode()))
    swell.write("log.1", "n\n-1\n")
    swell.write("log", "n\n-2\n")
    time.sleep(1.1)  # Longer than file times may be rounded by.
    process = swell.start(query, *STATE)
    process.read_row()
    process.signal(signal.SIGTERM)
    assert process.finish().status == 0
    process = started(swell, swell.start, query, stdout=subprocess.DEVNULL)
    assert until_read(swell, process, "log").status == 0
    assert [row["n"] for row in rows_in(swell, "out.jsonl")] == [*range(5 * MANY), -1, -2]


@pytest.mark.parametrize("read", ["", "1\n"])
def test_a_glob_knows_a_new_log_that_has_the_inode_of_the_old(swell, read):
    source = file("*.log", follow=True, format="lines", filename=True)
    query = pipeline(source, sink=file("out.jsonl"))
    swell.write("a.log", read)
    process = swell.start(query, *STATE)
    wait_for(lambda: position(swell) and len(rows_in(swell, "out.jsonl")) == len(read.split()))
    process.signal(signal.SIGTERM)
    process.finish()
    time.sleep(0.05)  # Longer than the tick of the clock that stamps files.
    swell.write("a.log.1.gz", gzip.compress(f"{read}2\n".encode()))
    swell.write("a.log", "3\n")
    process = started(swell, swell.start, query)
    wait_for(lambda: {"line": "3", "filename": "a.log"} in rows_in(swell, "out.jsonl"))
    rows = rows_in(swell, "out.jsonl")
    assert [row["line"] for row in rows] == [*read.split(), "2", "3"]
    assert rows[-2]["filename"] == "a.log.1.gz"


@pytest.mark.parametrize("path", ["a.log", "*.log"])
def test_a_start_at_the_end_is_saved_at_once(swell, path):
    swell.write("a.log", "old\n")
    query = pipeline(file(path, follow=True, format="lines", start="end"), sink=file("out.jsonl"))
    process = swell.start(query, "--state=state", *settings("runtime.checkpoint.every=1h"))
    wait_for(lambda: position(swell))
    process.signal(signal.SIGKILL)
    process.finish()
    append(swell, "a.log", "new\n")
    started(swell, swell.start, query)
    assert wait_for(lambda: rows_in(swell, "out.jsonl")) == [{"line": "new"}]


def test_a_log_that_came_and_was_rotated_meanwhile_is_read(swell):
    source = file("log", follow=True, columns={"n": "int64"}, infer=False, format="csv")
    query = pipeline(source, sink=file("out.jsonl"))
    process = swell.start(query, *STATE)
    wait_for(lambda: position(swell))
    process.signal(signal.SIGTERM)
    process.finish()
    swell.write("log.1", "n\n1\n")
    until_read(swell, started(swell, swell.start, query), swell.write("log", "n\n2\n"))
    assert rows_in(swell, "out.jsonl") == [{"n": 1}, {"n": 2}]


def test_a_live_query_that_is_given_an_end_keeps_its_file(swell):
    query = pipeline(generate(rate=1000), {"type": "map", "select": ["seq"]}, sink=file("o.jsonl"))
    process = swell.start(query, *STATE)
    wait_for(lambda: rows_in(swell, "o.jsonl"))
    process.signal(signal.SIGTERM)
    process.finish()
    ending = settings("sources.in.rate=null", f"sources.in.tuples={MANY}")
    assert swell.run(query, *STATE, *ending).status == 0
    assert rows_in(swell, "o.jsonl") == [{"seq": n} for n in range(MANY)]


TWO = "".join(
    f"CREATE TABLE {name} (k BIGINT, v BIGINT) WITH (path = '{name}.csv', follow = true);"
    for name in "ab"
)
TWO += "CREATE TABLE o WITH (path = 'o.jsonl'); CREATE TABLE all_rows WITH (type = 'discard');"
TWO += "INSERT INTO all_rows FROM a UNION ALL FROM b; INSERT INTO o "
BIG = "SELECT k, sum(v) AS s FROM a WHERE v > 6 GROUP BY k"
SMALL = "SELECT k + 100 AS k, sum(v) AS s FROM a WHERE v <= 6 GROUP BY k"


def run_two(swell, select, tables=TWO):
    process = swell.start_sql(tables + select, *STATE)
    size = (swell.folder / "a.csv").stat().st_size
    wait_for(lambda: process.popen.poll() is not None or f"a.csv, byte {size}b" in position(swell))
    process.signal(signal.SIGTERM)
    return process.finish()


@pytest.fixture
def two_logs(swell):
    swell.write("b.csv", "k,v\n2,20\n")
    swell.write("a.csv", "k,v\n1,10\n1,5\n")


def test_branches_that_are_reordered_keep_their_own_state(swell, two_logs):
    assert run_two(swell, f"{BIG} UNION ALL {SMALL}").status == 0
    append(swell, "a.csv", "1,1\n1,30\n")
    assert run_two(swell, f"{SMALL} UNION ALL {BIG}").status == 0
    assert outputs_of(swell, "o") == [{"k": 1, "s": 40}, {"k": 101, "s": 6}]


def outputs_of(swell, name):
    table = folded(name, (swell.folder / f"{name}.jsonl").read_text().splitlines())
    return [json.loads(row) for row in sorted(table)]


@pytest.mark.parametrize(
    ("before", "after", "why"),
    [
        (
            "SELECT a.v, b.v AS w FROM a JOIN b USING (k)",
            "SELECT a.v, b.v AS w FROM b JOIN a USING (k)",
            "it had rows of a where it now has those of b",
        ),
        (BIG, BIG.replace("FROM a", "FROM b"), "it had rows of a"),
        (
            "SELECT k, sum(x) FROM (SELECT k, v AS x FROM a) GROUP BY k",
            "SELECT k, sum(x) FROM (SELECT k, v * 100 AS x FROM a) GROUP BY k",
            "the column x is now computed differently",
        ),
        (BIG, f"SELECT count(*), min(s) FROM ({BIG})", "only one of the two has saved state"),
        (
            f"SELECT min(s) FROM ({BIG}) WHERE s > 1",
            f"SELECT min(s) FROM ({BIG}) WHERE s > 11",
            "a filter of its changes",
        ),
    ],
)
def test_state_of_the_same_shape_and_another_meaning_is_refused(
    swell, two_logs, before, after, why
):
    assert run_two(swell, before).status == 0
    swell.sql(TWO + after, *STATE).assert_failed(2, why)


def test_a_sink_is_warned_of_another_filter_of_its_changes(swell, two_logs):
    run_two(swell, BIG)
    append(swell, "a.csv", "1,7\n")
    assert "need not add up" not in run_two(swell, BIG).err
    append(swell, "a.csv", "1,7\n")
    assert "need not add up" in run_two(swell, BIG + " HAVING s > 20").err


@pytest.mark.parametrize("key", ["", ", primary_key = 'k'"])
@pytest.mark.parametrize(
    ("old", "new", "warns"),
    [("sum(v)", "2 * sum(v)", True), ("SELECT k", "SELECT -k AS k", True), ("> 6", "> 7", False)],
)
def test_a_sink_is_warned_if_its_changes_are_computed_differently(
    swell, two_logs, key, old, new, warns
):
    tables = TWO.replace("'o.jsonl'", "'o.jsonl'" + key)
    run_two(swell, BIG, tables)
    append(swell, "a.csv", "1,7\n")
    done = run_two(swell, BIG.replace(old, new), tables)
    assert (done.status, "need not add up" in done.err) == (0, warns), done.err


def test_the_option_that_a_refusal_suggests_can_be_pasted(swell, two_logs):
    tables = TWO.replace("'o.jsonl'", "'o.jsonl', primary_key = 'k'")
    run_two(swell, BIG, tables)
    edited = tables + BIG.replace("AS s", "AS s, sum(v) * 100 AS cents")
    option = shlex.split(swell.sql(edited, *STATE).err.rpartition(" with ")[2])
    assert option == ["--drop-state", "o (upsert)"]
    assert swell.command("check", "query.sql", *STATE, *option).finish().status == 0


def test_a_source_cannot_lose_follow(swell, half_a_window):
    bounded = LOG.replace("follow = true", "follow = false") + SUMS
    swell.sql(bounded, *STATE).assert_failed(2, "log.csv has changed", "it was followed")


def test_a_log_that_has_changed_is_refused_until_it_is_dropped(swell, half_a_window):
    swell.write("log.csv", "t,k,v\n2024-01-01 00:00:40,a,64\n2024-01-01 00:05:00,a,1\n")
    swell.sql(LOG + SUMS, *STATE).assert_failed(2, "log.csv has changed", "--drop-state")
    assert run_log(swell, SUMS, "--drop-state", "log").status == 0
    assert rows_in(swell, "sums.jsonl") == [{"k": "a", "total": 67, "c": 3}]

    swell.write("log.csv", "t,k,v\n2024-01-01 00:09:00,a,1\n")
    again = swell.sql(LOG + SUMS, *STATE, "--drop-state=log")
    assert (again.status, "first start once without it" in again.err) == (2, True)
    swell.sql(LOG + SUMS, *STATE).assert_failed(2, "log.csv has changed")
    assert run_log(swell, SUMS, "--drop-state", "log").status == 0


@pytest.mark.parametrize(
    ("first", "rest", "encoding"),
    [
        ('[{"s": "é"},\n {"s"', ': "ü"},\n {"s": "ñ"}]\n', "utf-8"),
        ('s\r\né\r\n"', 'ü"\r\nñ\r\n', "utf-16"),
        ("s\né\n", "ü\nñ\n", "utf-8-sig"),
    ],
)
def test_a_followed_file_keeps_its_dialect(swell, first, rest, encoding):
    whole, cut = (first + rest).encode(encoding), len(first.encode(encoding)) + 1
    query = pipeline(file(swell.write("in", whole[:cut]), follow=True), sink=file("out.jsonl"))
    until_read(swell, started(swell, swell.start, query), "in")
    append(swell, "in", whole[cut:])
    until_read(swell, started(swell, swell.start, query), "in")
    assert [row["s"] for row in rows_in(swell, "out.jsonl")] == ["é", "ü", "ñ"]


def write_input(swell, kind):
    csv = "n,s\r\n" + "".join(f'{n},"é\r\n{n}"\r\n' for n in range(MANY))
    objects = [json.dumps({"n": n, "s": f"é\r\n{n}"}) for n in range(MANY)]
    if kind == "glob":
        for part in range(10):
            share = objects[part * MANY // 10 : (part + 1) * MANY // 10]
            swell.write(f"in/{part}.jsonl", "\n".join(share))
        return "in/*.jsonl"
    return {
        "csv": lambda: swell.write("in.csv", csv.encode("cp1252")),
        "gzip": lambda: swell.write("in.csv.gz", gzip.compress(csv.encode("utf-16"), 1)),
        "array": lambda: swell.write("in.json", "[" + ",\n".join(objects) + "]"),
    }[kind]()


def start_held_back(swell, path):
    """Standard output is read only when the test says, so the query cannot finish before."""
    query = pipeline(file(path), sink=file("out.jsonl"))
    query["sinks"]["brake"] = {"type": "stdout", "input": "in"}
    return swell.start(query, *STATE, *settings(f"runtime.batch={BATCH}"))


def interrupt_after_some(swell, path, how):
    before = position(swell)
    process = start_held_back(swell, path)
    while position(swell) == before or position(swell).endswith("(byte 0)"):
        assert process.has_output(5) or process.popen.poll() is None, process.finish().err
        for _ in range(BATCH):
            process.popen.stdout.read(1 << 15)
    process.signal(how)
    process.popen.stdout.read()  # It may begin or end inside a character.
    return process.finish()


@pytest.mark.parametrize("kind", ["csv", "gzip", "array", "glob"])
def test_a_bounded_query_goes_on_and_then_does_nothing(swell, kind):
    path = write_input(swell, kind)
    assert interrupt_after_some(swell, path, signal.SIGTERM).status == 143
    assert not (swell.folder / "out.jsonl").exists()
    interrupt_after_some(swell, path, signal.SIGKILL)
    assert start_held_back(swell, path).finish().status == 0
    assert swell.stats["tuples"] < MANY
    assert rows_in(swell, "out.jsonl") == [{"n": n, "s": f"é\r\n{n}"} for n in range(MANY)]

    again = start_held_back(swell, path).finish()
    assert (again.status, again.out, "succeeded already" in again.err) == (0, "", True)
    swell.run(pipeline(generate(tuples=1)), *STATE).assert_failed(2, "a different query")


@pytest.mark.parametrize(
    ("kind", "harm", "words"),
    [
        ("csv", lambda folder: flip(folder / "in.csv", 40), "in.csv has changed"),
        ("csv", lambda folder: os.truncate(folder / "in.csv", 45), "in.csv has changed"),
        ("glob", lambda folder: (folder / "in/-.jsonl").write_text('{"n":0}'), "has changed"),
        ("csv", lambda folder: (folder / "out.jsonl.partial").unlink(), "partial holds the rows"),
    ],
)
def test_a_file_that_changed_under_its_position_is_refused(swell, kind, harm, words):
    path = write_input(swell, kind)
    interrupt_after_some(swell, path, signal.SIGTERM)
    before = position(swell)
    harm(swell.folder)
    start_held_back(swell, path).finish().assert_failed(2, words)
    assert position(swell) == before


@pytest.mark.parametrize("place", [spread, dict])
def test_a_lost_node_is_started_again(swell, place):
    source = generate(rate=[{"rate": 2000, "for": "1s"}, {"rate": 500, "for": "1s"}])
    query = pipeline(source, {"type": "map", "select": ["seq"]}, sink=file("out.jsonl"))
    process = swell.start(place(query), *STATE, *settings("runtime.checkpoint.restarts=1"))
    for kill in (1, 2):
        wait_for(lambda kill=kill: len(rows_in(swell, "out.jsonl.partial")) > 500 * kill)
        os.kill(process.children()[-1], signal.SIGKILL)
        process.await_log("starting again")
        process.logged = b""
        process.await_log("going on from")
        number = saved_state(swell)["checkpoint"]
        wait_for(lambda number=number: saved_state(swell)["checkpoint"] > number + 1)
    assert process.finish().status == 0
    assert rows_in(swell, "out.jsonl") == [{"seq": n} for n in range(2500)]
    assert swell.stats["checkpoints"]["restarts"] == 2


def test_restarts_in_a_row_are_limited(swell):
    chosen = settings("runtime.checkpoint.every=1h", "runtime.checkpoint.restarts=2")
    process = swell.start(pipeline(generate(rate=0)), "--state=state", *chosen)
    killed = set()
    for _ in range(3):
        child = wait_for(lambda: set(process.children()) - killed).pop()
        os.kill(child, signal.SIGKILL)
        killed.add(child)
    process.finish().assert_failed(1, "lost node")
    assert process.err.count("starting again") == 2


def test_a_bad_row_is_not_retried_and_not_skipped(swell):
    swell.write("in.csv", "n\n1\nx\n")
    query = pipeline(file("in.csv", columns={"n": "int64"}), sink=file("out.jsonl"))
    for _ in range(2):
        failed = swell.run(query, *STATE)
        failed.assert_failed(1, "line 3")
        assert "starting again" not in failed.err


def test_counts_of_bad_and_late_rows_go_on(swell, half_a_window):
    for count in (1, 2):
        append(swell, "log.csv", "2020-01-01 00:00:00,a,1\nnot a row\n")
        assert f"line {4 + 2 * count + 1}" in run_log(swell).err
        source = swell.stats["sources"]["log"]
        assert (source["bad"], source["late"]) == (count, count)


def test_standard_input_is_drained_and_warned_of(swell):
    query = pipeline({"type": "stdin"}, {"type": "dedup"}, sink=file("out.jsonl"))
    assert "cannot be read again" in swell.check(query, *STATE).err
    for text in ('{"n":1}\n{"n":2}\n', '{"n":2}\n{"n":3}\n'):
        process = swell.start(query, *STATE)
        process.write(text)
        wait_for(lambda text=text: json.loads(text[-8:]) in rows_in(swell, "out.jsonl"))
        process.signal(signal.SIGTERM)
        assert (process.wait().status, "cannot be read again" in process.err) == (0, True)
    assert rows_in(swell, "out.jsonl") == [{"n": 1}, {"n": 2}, {"n": 3}]


def test_a_silent_source_holds_up_no_checkpoint(swell, free_port):
    port = free_port()
    query = pipeline(file(swell.write("in.csv", "n\n1\n"), follow=True), sink=file("out.jsonl"))
    query["sources"]["silent"] = {"type": "socket", "listen": f"127.0.0.1:{port}"}
    query["sinks"]["heard"] = file("heard.jsonl", input="silent")
    process = swell.start(query, *STATE)
    wait_for(lambda: rows_in(swell, "out.jsonl"))
    with socket.create_connection(("127.0.0.1", port)) as client:
        client.sendall(b'{"m":1}\n')
    assert wait_for(lambda: rows_in(swell, "heard.jsonl")) == [{"m": 1}]
    process.signal(signal.SIGTERM)
    assert process.finish().status == 0


def test_a_stop_before_any_row_ends_it(swell):
    swell.write("log.csv", "")
    process = swell.start_sql(
        "CREATE TABLE log WITH (path = 'log.csv', follow = true); FROM log", *STATE
    )
    process.await_log("waiting for the first rows")
    process.signal(signal.SIGTERM)
    assert (process.wait().status, saved_state(swell)) == (0, None)


def test_a_stop_loses_no_row_of_a_sample(swell):
    script = "SELECT DISTINCT n FROM stdin"
    process = swell.start_sql(script, *STATE)
    process.await_log("waiting for the first rows")
    process.signal(signal.SIGTERM)
    assert process.wait().status == 0

    process = swell.start_sql(script, *STATE)
    process.await_log("waiting for the first rows")
    process.write('{"n":1}\n')
    process.signal(signal.SIGTERM)
    assert (process.wait().status, process.rows) == (0, [{"n": 1}])


def test_a_quiet_query_writes_nothing(swell, free_port):
    port = free_port()
    swell.write("in.csv", "n\n1\n")
    query = pipeline(file("in.csv", follow=True), where("n > 0"), sink=file("out.jsonl"))
    process = swell.start(spread(query), *STATE, *settings(f"runtime.metrics=127.0.0.1:{port}"))
    wait_for(lambda: rows_in(swell, "out.jsonl"))
    wait_until_still(process.children())
    before = saved_state(swell)["checkpoint"]
    time.sleep(0.5)
    assert saved_state(swell)["checkpoint"] == before
    metrics = urllib.request.urlopen(f"http://127.0.0.1:{port}/metrics").read().decode()
    assert f'swell_checkpoints_completed_total{{query="query",node="in"}} {before}\n' in metrics
    assert "swell_checkpoint_age_seconds" in metrics


def test_old_files_are_merged_and_removed(swell):
    select = "SELECT seq % 5000 AS k, count(*) FROM load GROUP BY k"
    script = (
        f"CREATE TABLE load WITH (type = 'generate', rate = {2000 if SANITIZED else 20000}); "
        f"CREATE TABLE counts WITH (type = 'discard'); INSERT INTO counts {select}"
    )
    process = swell.start_sql(script, "--state=state", *settings("runtime.checkpoint.every=1ms"))
    wait_for(lambda: (saved_state(swell) or {"checkpoint": 0})["checkpoint"] > 300)
    process.signal(signal.SIGTERM)
    assert process.finish().status == 0
    assert len(list((swell.folder / "state").iterdir())) < 60


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (settings("runtime.checkpoint.every=1s"), "runtime.checkpoint.path"),
        (["--drop-state=in"], "runtime.checkpoint.path"),
        (["--state=gs://bucket/x"], "only in a folder"),
        (["--state=query.json/x"], "cannot keep checkpoints in"),
        (["--state=s", *settings("runtime.checkpoint.on_stop=finish")], "can only suspend"),
        (settings("sinks.out.delivery=exactly_once"), "needs checkpoints"),
    ],
)
def test_settings_that_cannot_be_honoured(swell, words, message):
    query = pipeline(generate(tuples=1), sink=file("out.jsonl"))
    swell.run(query, *words).assert_failed(2, message)


OWN = {"program": [BUILD / "testing_swell"]}


def test_a_programs_own_parts_are_refused_unless_they_can_save(swell):
    for query in (
        pipeline({"type": "numbers", "count": 1}),
        pipeline({"type": "saved_numbers", "count": 1}, {"type": "totals", "group_by": "key"}),
    ):
        swell.run(query, *STATE, **OWN).assert_failed(2, "no save() and restore()")
        assert swell.run(query, **OWN).status == 0


@pytest.mark.parametrize("kind", ["saved_totals", "saved_whole_totals"])
def test_a_programs_own_parts_go_on(swell, kind):
    is_by_key = kind == "saved_totals"
    totals = {"type": kind} | ({"group_by": "key"} if is_by_key else {})
    for count, nodes in ((300, ["a"]), (1000, ["a", "b"]), (1500, ["b"])):
        totals["node"] = nodes if is_by_key else nodes[-1]
        query = pipeline({"type": "saved_numbers", "count": count}, totals, sink=file("out.jsonl"))
        query["sources"]["in"]["waits"] = count < 1500
        query["sinks"]["seen"] = file("seen.jsonl", input="in")
        process = swell.start(query, *STATE, **OWN)
        if count < 1500:
            wait_for(lambda count=count: len(rows_in(swell, "seen.jsonl.partial")) == count)
            process.signal(signal.SIGTERM)
        assert process.finish().status == (143 if count < 1500 else 0), process.err
    sums = {row["key"]: row["sum"] for row in rows_in(swell, "out.jsonl")}
    assert sums == {f"k{key}": sum(range(key, 1500, 7)) for key in range(7)}


def test_a_bad_row_of_a_rotated_file_names_that_file(swell):
    query = pipeline(file(swell.write("log", "n\n1\n"), follow=True), sink=file("out.jsonl"))
    until_read(swell, started(swell, swell.start, query), "log")
    append(swell, "log", "2,3\n")
    (swell.folder / "log").rename(swell.folder / "log.1")
    swell.write("log", "n\n4\n")
    process = started(swell, swell.start, query)
    wait_for(lambda: len(rows_in(swell, "out.jsonl")) == 2)
    assert "log.1, line 3" in until_read(swell, process, "log").err


def test_check_tells_what_an_edit_would_do(swell):
    script = LOG.replace("sums.jsonl", "sums.csv") + SUMS
    swell.write("log.csv", "t,k,v\n2025-01-01 00:00:00,a,1\n")
    until_read(swell, started(swell, swell.start_sql, script), "log.csv")

    def check(text):
        return swell.command("check", swell.write("edited.sql", text), *STATE).finish()

    assert "warning" not in check(script).err
    check(script.replace("AS c ", "AS c, 1 AS more ")).assert_failed(1, "its header is 'k,total,c'")
    lows = "CREATE TABLE lows WITH (path = 'lows.csv'); " + SUMS.replace("sum(", "min(")
    done = check(f"{script}; {lows.replace('INTO sums', 'INTO lows')}")
    assert (done.status, done.err.count("'lows_aggregate' starts with no state")) == (0, 1)
