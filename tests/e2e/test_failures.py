"""A run that fails says why once, exits non-zero, and leaves nothing that looks complete."""

import os
import resource
import signal

import pytest
from harness import columns, file, generate, is_alive, pipeline, settings, spread, wait_for, where

placements = pytest.mark.parametrize("place", [dict, spread], ids=["one process", "spread"])


@placements
def test_a_bad_row_comes_after_the_rows_before_it(swell, place):
    swell.write("in.csv", "n\n1\n2\nthree\n4\n")
    result = swell.run(place(pipeline(file("in.csv", columns={"n": "int64"}), where("n > 0"))))
    result.assert_failed(1, "in.csv", "4", "three")
    assert result.rows == [{"n": 1}, {"n": 2}]
    assert swell.stats["status"] == "failed"
    assert swell.stats["sources"]["in"] == {"rows": 2, "bad": 1, "late": 0}


@placements
@pytest.mark.parametrize("batch", ["auto", 1, 64])
def test_an_overflow_comes_after_the_same_rows_whatever_the_batch(swell, place, batch):
    query = pipeline(generate(), columns("seq", f"seq + {2**63 - 1000} AS big"))
    result = swell.run(place(query), *settings(f"runtime.batch={batch}"))
    result.assert_failed(1, "op0", "overflow")
    assert [row["seq"] for row in result.rows] == [*range(1000)]


@placements
def test_a_failure_elsewhere_keeps_a_finished_sink_from_replacing_its_file(swell, place):
    swell.write("in.csv", "n\n1\nx\n")
    swell.write("out.jsonl", "yesterday\n")
    query = pipeline(generate(tuples=1), sink=file("out.jsonl"))
    query["sources"]["bad"] = file("in.csv", columns={"n": "int64"})
    swell.run(place(query)).assert_failed(1, "in.csv")
    assert (swell.folder / "out.jsonl").read_text() == "yesterday\n"


@placements
def test_a_wrong_column_anywhere_stops_all_data(swell, place):
    query = pipeline(generate(tuples=10))
    query["sources"]["other"] = generate(tuples=10)
    query["operators"]["typo"] = {"input": "other", **where("valeu > 1")}
    query["sinks"]["copy"] = {"input": "in", **file("out.jsonl")}
    result = swell.run(place(query))
    result.assert_failed(2, "query.json", "operators.typo.where", "valeu", "value")
    assert (result.out, swell.stats["tuples"]) == ("", 0)
    assert not list(swell.folder.glob("out.*"))


@pytest.mark.parametrize("victim", range(3))
def test_a_killed_node(swell, victim):
    query = spread(pipeline(generate(rate=1000, duration="1h"), where("true"), sink=file("out")))
    run = swell.start(query)
    wait_for((swell.folder / "out.partial").exists)
    nodes = run.children()
    os.kill(nodes[victim], signal.SIGKILL)
    run.finish().assert_failed(1, f"node '{['in', 'op0', 'out'][victim]}'", "SIGKILL")
    assert not any(map(is_alive, nodes))
    assert not (swell.folder / "out").exists()
    assert swell.stats["status"] == "failed"


def test_a_killed_node_ends_a_run_whose_reader_is_stopped(swell):
    run = swell.start(spread(pipeline(generate())))
    run.read_row()
    os.kill(run.children()[0], signal.SIGKILL)
    run.wait().assert_failed(1, "node 'in'")


@placements
@pytest.mark.parametrize("path", ["nowhere/out.csv", "."])
def test_an_unwritable_output_is_found_before_any_input_comes(swell, place, path):
    run = swell.start(place(pipeline({"type": "stdin"}, sink=file(path))))
    run.wait().assert_failed(1, "sinks.out", "cannot write", path)


@placements
def test_a_full_disk(swell, place):
    def limit_files():
        # ThreadSanitizer writes a file of 512 KiB as it starts, and crashes if that is cut short.
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    query = place(pipeline(generate(tuples=10**12), sink=file("out.csv")))
    swell.run(query, preexec_fn=limit_files).assert_failed(1, "out.csv", "too large")
    assert not (swell.folder / "out.csv").exists()


@placements
def test_a_full_standard_output(swell, place):
    with open("/dev/full", "w") as full:
        result = swell.run(place(pipeline(generate(tuples=1))), stdout=full)
    result.assert_failed(1, "No space left")


def test_a_standard_output_that_was_never_open(swell):
    result = swell.run(spread(pipeline(generate(tuples=1))), preexec_fn=lambda: os.close(1))
    result.assert_failed(1, "standard output")


def test_a_bad_row_is_told_even_while_the_reader_is_stopped(swell):
    run = swell.start(pipeline(generate(), where(f"seq + {2**63 - 3000} > 0")))
    warning = run.popen.stderr.readline().decode()
    assert "overflow" in warning and "waiting for sink 'out'" in warning
    assert len(run.finish().rows) == 3000


def test_an_output_that_cannot_be_replaced_keeps_the_others_from_being_renamed(swell):
    os.mkfifo(swell.folder / "in.csv")
    query = pipeline(file("in.csv", columns={"a": "int64"}, infer=False), sink=file("first.csv"))
    query["sinks"]["second"] = {"input": "in", **file("second.csv")}
    run = swell.start(query)
    wait_for((swell.folder / "second.csv.partial").exists)
    (swell.folder / "second.csv").mkdir()
    swell.write("in.csv", "a\n1\n")
    run.finish().assert_failed(1, "second.csv")
    assert not (swell.folder / "first.csv").exists()


def test_too_few_descriptors(swell):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))

    hops = [{**where("true"), "node": "ab"[n % 2]} for n in range(100)]
    result = swell.run(pipeline(generate(tuples=1), *hops), preexec_fn=limit_files)
    result.assert_failed(1, "ulimit -n")
