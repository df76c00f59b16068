"""/metrics, /healthz and `swell top`."""

import re
import subprocess

import pytest
from harness import (
    call,
    generate,
    make_certificates,
    need,
    pipeline,
    settings,
    spread,
    wait_for,
    where,
)
from nodes import LIVE, start_live, start_node
from watching import get

AWKWARD = 'a"b\\c} 1'


def metrics_of_a_run(swell, port, place=lambda query: query):
    query = pipeline(
        {"type": "stdin", "infer": False, "columns": {"a": "int64"}},
        {"type": "union", "inputs": ["in", "in"]},
    )
    del query["operators"]["op0"]["input"]
    query["sinks"][AWKWARD] = query["sinks"].pop("out")
    run = swell.start(
        place(query) | {"name": "line\nbreak"}, *settings(f"runtime.metrics=127.0.0.1:{port}")
    )
    run.write('{"a":1}\n')
    assert [run.read_row(), run.read_row()] == [{"a": 1}] * 2
    return get(port, "/metrics")[1]


@pytest.mark.parametrize("place", [spread, dict])
def test_one_endpoint_covers_a_local_run(swell, free_port, place):
    port = free_port()
    text = metrics_of_a_run(swell, port, place)
    assert re.search(
        r'^swell_source_rows_total{query="line\\nbreak",node="\w+",source="in"} 1$', text, re.M
    )
    assert ',sink="a\\"b\\\\c} 1"} 2\n' in text
    samples = [line.rpartition(" ")[0] for line in text.splitlines() if not line.startswith("#")]
    assert len(samples) == len(set(samples))
    assert [get(port, path)[0] for path in ("/healthz", "/readyz?x=1", "/")] == [200, 200, 404]


def test_promtool_finds_nothing_wrong(swell, free_port):
    need("promtool")
    result = subprocess.run(
        ["promtool", "check", "metrics"],
        input=metrics_of_a_run(swell, free_port(), spread),
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stdout + result.stderr) == (0, "")


def test_a_node_is_ready_once_it_has_joined_and_the_cluster_file_wins(swell, ports, free_port):
    port = free_port()
    nodes = {
        name: {
            "address": f"127.0.0.1:{own}",
            "metrics": f"127.0.0.1:{port if name == 'in' else free_port()}",
        }
        for name, own in ports.items()
    }
    words = settings("runtime.metrics=127.0.0.1:1")
    start_node(swell, LIVE, "in", ports, *words, nodes=nodes)
    with call(port), call(port) as chatty:
        chatty.sendall(b"\x00\xff nonsense\r\n\r\n")
        assert (get(port, "/healthz"), get(port, "/readyz")) == ((200, "ok\n"), (503, "joining\n"))
    start_node(swell, LIVE, "op0", ports, *words, nodes=nodes)
    wait_for(lambda: get(port, "/readyz")[0] == 200)


def test_a_port_that_is_taken(swell, free_port):
    port = free_port()
    metrics_of_a_run(swell, port)
    swell.run(LIVE, *settings(f"runtime.metrics=127.0.0.1:{port}")).assert_failed(
        1, "metrics", "in use"
    )


def top(swell, name="in"):
    return swell.command("top", "--cluster", f"{name}.cluster", "--once").finish()


def test_top_marks_the_node_that_holds_the_rest_back(swell, ports):
    for name in ports:
        start_node(swell, spread(pipeline(generate(), where("true"))), name, ports)

    # Nobody reads the sink's output.
    def marked():
        text = top(swell).out
        return re.search(r"^op0 -> out .* 100% ", text, re.M) and re.findall(
            r"^(\S+) .* (\S+) +\d+%  <- bottleneck$", text, re.M
        )

    assert wait_for(marked) == [("out", "write")]


def test_top_shows_a_quiet_query_and_needs_its_secret(swell, ports):
    nodes = start_live(swell, ports, tls=make_certificates(swell.folder))
    text = top(swell).out
    assert "3 of 3 nodes running" in text and "bottleneck" not in text
    assert re.search(r"^op0 +op0 +0 +0 +1$", text, re.M)
    swell.write("in.secret", "guess")
    top(swell).assert_failed(2, "different secrets")
    assert [node.finish().status for node in nodes] == [0, 0, 0]
    top(swell, "out").assert_failed(1, "no node answers")
