"""A `measure` sink receives every column, so that a benchmark's links carry what it says."""

import pytest
from harness import ROOT, assert_exact, file, pipeline, settings, spread

TUPLES = 20_000


@pytest.mark.parametrize("transport", ["tcp", "shm"])
@pytest.mark.parametrize("tuple_bytes", [128, 512])
def test_each_link_of_the_chain_carries_the_whole_payload(swell, transport, tuple_bytes):
    changes = [f"sources.load.tuples={TUPLES}", f"sources.load.tuple_bytes={tuple_bytes}"]
    chain = (ROOT / "examples/chain.json").read_text()
    done = swell.run(chain, *settings(*changes, f"runtime.transport={transport}"))
    assert done.status == 0, done.err
    assert_exact(swell.stats)
    carried = {(link["from"], link["to"]): link["bytes"] for link in swell.stats["links"]}
    assert set(carried) == {("generator", "a"), ("a", "b"), ("b", "sink")}
    for link, size in carried.items():
        # The rest is the payload's offsets, and the headers of batches and frames.
        assert TUPLES * tuple_bytes <= size <= TUPLES * tuple_bytes * 1.1, link


def test_a_file_sends_every_column_to_a_measure_sink(swell):
    rows, width = 2000, 1000
    lines = "".join(f"{seq},1,{'x' * width}\n" for seq in range(rows))
    source = file(swell.write("in.csv", "seq,value,unread\n" + lines))
    done = swell.run(spread(pipeline(source, sink={"type": "measure"})))
    assert done.status == 0, done.err
    assert swell.stats["sinks"]["out"] == {"rows": rows, "sum": rows, "out_of_order": 0}
    [link] = swell.stats["links"]
    assert link["bytes"] >= rows * (8 + 8 + width)
