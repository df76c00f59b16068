"""Slips that are easy to make, and what is said of them."""

import json

import pytest
from harness import columns, file, generate, pipeline, spread, where
from nodes import start_node


@pytest.mark.parametrize("rows", [1, 5_000_000])
def test_data_in_place_of_a_query(swell, rows):
    swell.write("flights.csv", "a,b\n" + "1,2\n" * rows)
    swell.command("run", "flights.csv").finish().assert_failed(2, "looks like data", '"path"')


def test_a_query_from_a_pipe_finds_its_files_here(swell):
    query = pipeline(file(swell.write("in.csv", "a\n1\n")))
    for path in ("/dev/stdin", "/dev/fd/0"):
        assert swell.command("run", path).finish(json.dumps(query).encode()).rows == [{"a": 1}]


@pytest.mark.parametrize(
    ("condition", "said", "unsaid"),
    [
        ('origin = "JFK"', "single quotes", "@"),
        ("now() > 1", "now", "pow"),
        ('"origin" = "orig"', "single quotes", "@"),
    ],
)
def test_advice_on_an_expression(swell, condition, said, unsaid):
    done = swell.run(pipeline(file(swell.write("in.csv", "origin\nJFK\n")), where(condition)))
    done.assert_failed(2, said)
    assert unsaid not in done.err


def test_rounding_gives_no_negative_zero(swell):
    items = ["round(v, 2) AS a", "round(v) AS b", "ceil(v) AS c", "trunc(v) AS d"]
    done = swell.run(pipeline(file(swell.write("in.csv", "v\n-0.001\n")), columns(*items)))
    assert done.out == '{"a":0,"b":0,"c":0,"d":0}\n'


def test_a_node_with_no_source_reports_its_time(swell, ports):
    query = spread(pipeline(generate(tuples=50, rate=100), where("true"), sink={"type": "measure"}))
    nodes = [start_node(swell, query, name, ports, f"--stats={name}.stats") for name in ports]
    assert [node.finish().status for node in nodes] == [0, 0, 0]
    for name in ports:
        assert json.loads((swell.folder / f"{name}.stats").read_text())["seconds"] > 0
