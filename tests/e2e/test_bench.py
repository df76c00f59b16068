"""`swell bench`: grids of checked runs, and their three files."""

import csv
import json
import signal
from html.parser import HTMLParser

import pytest
from harness import ROOT, file, generate, is_alive, pipeline, settings, spread, wait_for, where

CHAIN = spread(pipeline(generate(tuples=2000), where("value < 500"), sink={"type": "measure"}))
WAITS = {"runtime.wait": ["interrupt", "wave"]}


def start(swell, *words, query=CHAIN, **keys):
    swell.write("lab/chain.json", query)
    name = swell.write("lab/trial.json", {"query": "chain.json", "repeats": 1, **keys})
    return swell.command("bench", name, "--out", "out", *words)


def rows(swell):
    with (swell.folder / "out/results.csv").open(newline="") as table:
        return list(csv.DictReader(table))


def saved(swell):
    return json.loads((swell.folder / "out/results.json").read_text())


class Page(HTMLParser):
    def __init__(self, swell):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed((swell.folder / "out/report.html").read_text())

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attrs}

    def handle_data(self, data):
        self.text += data + "\n"


def test_a_grid_is_interleaved_and_written_three_ways(swell):
    grid = {"instances": [1, 2], **WAITS, "runtime.batch": [8, None]}
    result = start(swell, grid=grid, repeats=2, warm_up="20ms").finish()
    assert (result.status, result.out) == (0, ""), result.err
    assert "[16/16" in result.err

    table = rows(swell)
    assert list(table[0])[:6] == [*grid, "repeat", "status", "tuples"]
    assert [tuple(row.values())[:6] for row in table] == [
        (str(instances), wait, batch, repeat, "ok", str(2000 * instances))
        for repeat in "12"
        for instances in (1, 2)
        for wait in ("interrupt", "wave")
        for batch in ("8", "")
    ]
    results = saved(swell)
    assert results["machine"]["cores"] > 0 and results["versions"]["swell"]
    assert (results["experiment"]["grid"], results["query"]) == (grid, CHAIN)
    pair = results["runs"][-1]
    assert pair["cpu_s"] == sum(each["cpu_s"] for each in pair["instances"])
    assert pair["p99_ms"] == max(each["p99_ms"] for each in pair["instances"])

    page = Page(swell)
    assert page.tags.count("h3") == 2
    assert "Latency p99, ms" in page.text and "Wait:" in page.text
    assert not page.attributes & {"src", "href"} and "script" not in page.tags


def test_a_failed_cell_is_reported_and_the_rest_go_on(swell):
    grid = {"operators.op0.where": ["valeu > 1", "value > 1"], "runtime.batch": [0, 1]}
    start(swell, grid=grid).finish().assert_failed(1, "3 of 4 runs failed")
    table = rows(swell)
    assert [row["status"] for row in table] == ["failed"] * 3 + ["ok"]
    assert "from 1 to 65536" in table[0]["error"] and "valeu" in table[1]["error"]
    assert "Failed runs" in Page(swell).text


def test_a_wrong_result_fails_its_run_unless_checking_is_off(swell):
    query = pipeline(generate(tuples=3), {"type": "map", "select": ["created AS value"]})
    query["sinks"]["out"]["type"] = "measure"
    start(swell, query=query).finish().assert_failed(1)
    assert "a wrong result: sum" in rows(swell)[0]["error"]
    (swell.folder / "out").rename(swell.folder / "before")
    assert start(swell, query=query, check=False).finish().status == 0


def test_a_failure_is_remembered_when_it_is_tried_again(swell):
    query = pipeline(generate(tuples=1), sink=file("absent/out.csv"))
    start(swell, query=query).finish().assert_failed(1)
    (swell.folder / "lab/absent").mkdir()
    assert start(swell, query=query, repeats=2).finish().status == 0
    assert "absent" in saved(swell)["runs"][0]["earlier_errors"][0]
    assert "since tried again" in Page(swell).text


def test_checking_leaves_the_output_of_the_run_itself(swell):
    query = pipeline(generate(tuples=3, rate=1000), sink=file("out.jsonl"))
    assert start(swell, query=query).finish().status == 0
    lines = (swell.folder / "lab/out.jsonl").read_text().splitlines()
    assert len({json.loads(line)["created"] for line in lines}) == 3


def test_a_run_of_a_set_time_is_checked_for_the_tuples_that_it_sent(swell):
    changes = {"sources.in.tuples": None, "sources.in.duration": "20ms"}
    assert start(swell, set=changes, grid={"sources.in.rate": [1000, None]}).finish().status == 0
    assert rows(swell)[0]["tuples"] == "20"


def test_a_run_that_hangs_is_killed(swell):
    changes = {"sources.in.rate": 0, "sources.in.duration": "1h"}
    start(swell, set=changes, timeout="100ms").finish().assert_failed(1)
    assert "timeout" in rows(swell)[0]["error"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_it_resumes_after_an_interruption(swell, number):
    keys = {"set": {"sources.in.rate": 10_000}, "grid": WAITS, "repeats": 5}
    first = start(swell, **keys)
    wait_for(lambda: (swell.folder / "out/results.csv").exists() and len(rows(swell)) > 1)
    # Not by start(), which would rewrite the files that the first is reading.
    swell.command(*first.popen.args[1:]).finish().assert_failed(2, "another swell bench")
    running = wait_for(first.children)
    first.signal(number)
    assert first.wait().status == (130 if number == signal.SIGINT else -number)
    wait_for(lambda: not any(map(is_alive, running)))
    before = saved(swell)["runs"]

    assert "resuming" in start(swell, **keys).finish().err
    assert saved(swell)["runs"][: len(before)] == before
    assert [row["status"] for row in rows(swell)] == ["ok"] * 10


def test_it_writes_over_no_other_results(swell):
    assert start(swell).finish().status == 0
    before = saved(swell)
    start(swell, grid=WAITS).finish().assert_failed(2, "experiment", "another folder")
    start(swell, *settings("runtime.batch=1")).finish().assert_failed(2, "overrides")
    assert saved(swell) == before
    swell.write("out/results.json", "[mine]")
    start(swell).finish().assert_failed(2, "not one of swell's")


def test_a_search(swell):
    search = {"p99": "1m", "from": 100, "to": 1000, "for": "50ms"}
    assert start(swell, search=search).finish().status == 0
    assert (rows(swell)[0]["rate"], rows(swell)[0]["tuples"]) == ("1000", "50")
    assert [each["rate"] for each in saved(swell)["runs"][0]["tries"]] == [100, 400, 1000]
    (swell.folder / "out").rename(swell.folder / "before")
    start(swell, search=search | {"p99": "1us"}).finish().assert_failed(1)
    assert "even at 100 tuples/s" in rows(swell)[0]["error"]


def test_text_stays_text(swell):
    names = ['=1+1,"x"', "</title><script>é" + "é" * 40]
    assert start(swell, name=names[1], grid={"name": names}).finish().status == 0
    assert [row["name"] for row in rows(swell)] == ["'" + names[0], names[1]]
    page = Page(swell)
    assert "script" not in page.tags and names[1] in page.text


def test_a_file_in_an_experiment_is_relative_to_it(swell):
    swell.write("lab/in.csv", "value\n1\n2\n")
    query = pipeline(file("absent.csv"))
    keys = {"grid": {"sources.in": [file("in.csv")]}}
    result = start(swell, query=query, **keys).finish()
    assert (result.status, result.out, rows(swell)[0]["tuples"]) == (0, "", "2")
    swell.write("lab/in.csv", "value\n1\n")
    start(swell, query=query, **keys).finish().assert_failed(2, "inputs")


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"repeets": 2}, ["did you mean 'repeats'"]),
        ({"grid": {"runtime.wiat": ["poll"]}}, ["did you mean 'wait'"]),
        ({"grid": {"runtime.wait": "poll"}}, ["grid.runtime.wait", "a list"]),
        ({"grid": {"runtime.batch": [1, 1]}}, ["repeated"]),
        ({"grid": WAITS, "set": {"runtime.wait": "poll"}}, ["the grid varies"]),
        ({"grid": WAITS, "repeats": 5001}, ["limit of 10000 runs"]),
        ({"set": {"sources.in.tuples": None}}, ["never ends"]),
        ({"instances": 2, "set": {"sinks.out": {"input": "in", **file("x")}}}, ["same file"]),
        ({"grid": {**WAITS, "runtime": [{}]}}, ["would undo", "runtime.wait"]),
        ({"search": {"p99": "1s"}, "set": {"sources.in.rate": 5}}, ["a search sets"]),
        ({"search": {}}, ["search.p99", "missing"]),
        ({"search": {"p99": "1s"}, "set": {"sinks.out.type": "stdout"}}, ["measure sink"]),
    ],
)
def test_a_wrong_experiment_is_refused_before_anything_runs(swell, keys, words):
    start(swell, **keys).finish().assert_failed(2, *words)
    assert not (swell.folder / "out").exists()


@pytest.mark.parametrize(
    "path", sorted((ROOT / "bench/experiments").iterdir()), ids=lambda p: p.name
)
def test_the_ready_made_experiments_start(swell, path):
    run = swell.command("bench", str(path), "--out", "out")
    wait_for(lambda: (swell.folder / "out/report.html").exists() or run.popen.poll() is not None)
    run.signal(signal.SIGTERM)
    assert run.finish().status == 143, run.err
