"""Folders of whole files, here and in S3, hold each row exactly once through kills."""

import gzip
import io
import json
import os
import random
import resource
import signal
import subprocess
import time
from pathlib import Path
from urllib.parse import unquote

import pyarrow.parquet as pq
import pytest
from harness import SANITIZED, columns, file, generate, pipeline, settings, wait_for

KILLS = int(os.environ.get("SWELL_KILLS", "3" if SANITIZED else "10"))
OFTEN = settings("runtime.checkpoint.every=20ms")


class Local:
    """As a prefix in S3."""

    def __init__(self, folder):
        self.folder, self.url = folder, str(folder)

    def get(self, name):
        return (self.folder / name).read_bytes()

    def names(self):
        files = filter(Path.is_file, self.folder.glob("**/[!.]*"))
        return [str(path.relative_to(self.folder)) for path in files]


@pytest.fixture(params=["local", "s3"])
def place(request, swell):
    return (
        Local(swell.folder / "place") if request.param == "local" else request.getfixturevalue("s3")
    )


def files_in(place, known=()):
    """The rows of each file under out/. A part of a file would not parse."""
    files = {}
    for name in place.names():
        if name.startswith("out/") and name not in known:
            data = place.get(name)
            if name.endswith(".parquet"):
                files[name] = pq.read_table(io.BytesIO(data)).to_pylist()
            else:
                files[name] = [json.loads(line) for line in gzip.decompress(data).splitlines()]
    return files


def folder(place, **keys):
    return file(f"{place.url}/out/", **{"format": "jsonl", "compression": "gzip"} | keys)


@pytest.mark.parametrize("kind", ["jsonl", "parquet"])
def test_kills_change_nothing(swell, place, kind):
    if kind == "parquet" and SANITIZED:
        pytest.skip("no sanitizer can load Arrow's module")
    dice, rows = random.Random(1), 4000 * KILLS
    sink = folder(place, format=kind, partition_by="k", roll={"size": "8KiB", "every": "150ms"})
    query = pipeline(generate(tuples=rows, rate=10_000), columns("seq", "seq % 3 AS k"), sink=sink)
    words = ("--state", f"{place.url}/state", *OFTEN)
    seen = {}
    for _ in range(KILLS):
        process = swell.start(query, *words)
        if not seen:
            seen = wait_for(lambda: files_in(place))
        ends = time.monotonic() + dice.uniform(0.02, 0.4)
        while time.monotonic() < ends:
            seen |= files_in(place, seen)
        process.signal(dice.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGTERM]))
        assert "error" not in process.finish().err
    done = swell.run(query, *words)
    assert done.status == 0, done.err
    files = files_in(place)
    assert seen.items() <= files.items()
    assert sorted(row["seq"] for own in files.values() for row in own) == list(range(rows))
    assert all(f"/k={row['seq'] % 3}/" in name for name, own in files.items() for row in own)
    assert not [name for name in place.names() if name.endswith(".rows")]
    assert not list(swell.folder.glob("place/out/.*"))


@pytest.mark.parametrize("has_state", [False, True])
def test_a_quiet_folder_rolls_on_time_and_a_stop_rolls_it_too(swell, place, has_state):
    swell.write("in.jsonl", '{"n":1}\n')
    words = ("--state", "state", *OFTEN) if has_state else ()

    def start(every):
        query = pipeline(file("in.jsonl", follow=True), sink=folder(place, roll={"every": every}))
        query["sinks"]["echo"] = {"type": "stdout", "input": "in"}
        return swell.start(query, *words)

    process = start("100ms")
    assert list(wait_for(lambda: files_in(place)).values()) == [[{"n": 1}]]
    process.signal(signal.SIGTERM)
    process.finish()
    swell.write("in.jsonl", '{"n":1}\n{"n":2}\n' if has_state else '{"n":2}\n')
    process = start("1h")
    assert process.read_row() == {"n": 2}
    assert len(files_in(place)) == 1
    process.signal(signal.SIGTERM)
    assert process.finish().status == 0
    assert [rows for _, rows in sorted(files_in(place).items())] == [[{"n": 1}], [{"n": 2}]]


@pytest.mark.parametrize(
    ("before", "after", "kind"),
    [("out/", "out.jsonl", "a folder"), ("out.jsonl", "out/", "one file")],
)
def test_a_file_and_a_folder_do_not_take_each_others_checkpoint(swell, before, after, kind):
    swell.write("in.jsonl", '{"n":1}\n')

    def start(path):
        query = pipeline(file("in.jsonl", follow=True), sink=file(path, format="jsonl"))
        query["sinks"]["echo"] = {"type": "stdout", "input": "in"}
        return swell.start(query, "--state", "state")

    process = start(before)
    assert process.read_row() == {"n": 1}
    process.signal(signal.SIGTERM)
    assert process.finish().status == 0
    start(after).wait().assert_failed(2, f"the checkpoint has it as {kind}", "--drop-state")


@pytest.mark.parametrize(("size", "has_rolled"), [("1MiB", False), ("1KiB", True)])
def test_a_failed_job_writes_no_more_and_names_the_files_that_it_wrote(swell, size, has_rolled):
    place = Local(swell.folder / "place")
    source = file(swell.write("in.csv", "n\n" + "1\n" * 1000 + "x\n"), columns={"n": "int64"})
    done = swell.run(pipeline(source, sink=folder(place, roll={"size": size})))
    done.assert_failed(1, "line 1002")
    files = files_in(place)
    assert (bool(files), "failed run's rows" in done.err) == (has_rolled, has_rolled)
    assert all(Path(name).name.rsplit("-", 2)[0] + "-*" in done.err for name in files)


def test_no_value_leaves_the_folder(swell, place):
    values = ["../..", "/etc", "a\0b", "é ?#+&", "", None]
    rows = [{"n": n, "k": value} for n, value in enumerate(values)]
    source = file(swell.write_rows("in.jsonl", rows))
    assert swell.run(pipeline(source, sink=folder(place, partition_by="k"))).status == 0
    found = {own[0]["n"]: name.split("/") for name, own in files_in(place).items()}
    assert [unquote(found[n][1]) for n in range(5)] == [f"k={value}" for value in values[:5]]
    assert {len(parts) for parts in found.values()} == {3}
    assert swell.sql(f"SELECT n, k FROM '{place.url}/out/' ORDER BY n").rows == rows


@pytest.mark.skipif(SANITIZED, reason="it measures memory")
def test_ten_thousand_partitions(swell):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (100, 100))

    rows = columns("seq", "seq % 10000 AS k", "repeat('x', 500) AS s")
    sink = file("out.parquet/", partition_by="k")
    process = swell.start(pipeline(generate(tuples=600_000), rows, sink=sink), preexec_fn=limit)
    assert process.finish().status == 0, process.err
    assert swell.stats["nodes"]["local"]["rss_mb"] < 200
    done = swell.sql(
        "SELECT count(*) AS n, count(DISTINCT k) AS keys FROM 'out.parquet' WHERE seq % 10000 = k"
    )
    assert done.rows == [{"n": 600_000, "keys": 10_000}], done.err


@pytest.mark.parametrize(
    ("name", "unpack", "text"),
    [
        ("out.csv.gz", "gzip", 'n,s\n1,"a,\tb"\n'),
        ("out.jsonl.zst", "zstd", '{"n":1,"s":"a,\\tb"}\n'),
        ("out.tsv.gz", "gzip", 'n\ts\n1\t"a,\tb"\n'),
    ],
)
def test_an_extension_says_how_a_file_is_written(swell, name, unpack, text):
    rows = [{"n": 1, "s": "a,\tb"}]
    assert (
        swell.run(pipeline(file(swell.write_rows("in.jsonl", rows)), sink=file(name))).status == 0
    )
    assert subprocess.check_output([unpack, "-dc", swell.folder / name], text=True) == text
    assert swell.run(pipeline(file(name))).rows == rows
    swell.run(pipeline(file("in.jsonl"), sink=file(name)), "--state", "s").assert_failed(
        2, "folder"
    )


@pytest.mark.parametrize(
    ("sink", "words"),
    [
        (file("out.csv", partition_by="seq"), "ends in /"),
        (file("out/", partition_by="sek"), "seq"),
        (file("out/", compression="snappy"), "only for Parquet"),
        (file("out/", delivery="at_least_once"), "roll.every"),
        (file("out/", s3={"credentials": "role"}), "s3://"),
    ],
)
def test_refusals(swell, sink, words):
    swell.check(pipeline(generate(tuples=1), sink=sink)).assert_failed(2, words)
