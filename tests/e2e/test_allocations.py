"""Once its pools have filled, a path of stateless operators calls the allocator no more."""

import os
import re

import pytest
from harness import BUILD, SANITIZED, columns, generate, pipeline, settings, spread, where

pytestmark = pytest.mark.skipif(SANITIZED, reason="a sanitizer has an allocator of its own")

BATCH_ROWS = 64
TIME = {"column": "seq", "unit": "ms", "delay": "0s"}
STATELESS = [where("value < 900"), columns("seq", "value + 1 AS value", "upper(payload) AS text")]


def allocations(swell, query, batches):
    counter = os.environ | {"LD_PRELOAD": str(BUILD / "count_allocations.so")}
    size = settings(f"sources.in.tuples={batches * BATCH_ROWS}", f"runtime.batch={BATCH_ROWS}")
    done = swell.run(query, *size, env=counter)
    assert done.status == 0, done.err
    counts = re.findall(r"^allocations: (\d+)$", done.err, re.MULTILINE)
    assert len(counts) >= len(swell.stats["nodes"])
    return sum(map(int, counts))


def allocations_per_batch(swell, query):
    few, many = 2_000, 402_000
    return (allocations(swell, query, many) - allocations(swell, query, few)) / (many - few)


# A pool grows with the longest backlog so far, until its lane is full. That is up to 5,000 calls in
# all, which the short run may not have made. They count for little beside the long run's batches.
@pytest.mark.parametrize(
    ("source", "transport", "workers"),
    [({}, None, 1), ({}, None, 2), ({"time": TIME}, None, 1), ({}, "tcp", 1), ({}, "shm", 1)],
)
def test_more_batches_need_no_more_allocations(swell, source, transport, workers):
    query = pipeline(generate(**source), *STATELESS, sink={"type": "measure"})
    query["runtime"] = {"transport": transport or "auto"} | ({"workers": 2} if workers > 1 else {})
    assert allocations_per_batch(swell, spread(query) if transport else query) < 0.03


def test_the_counter_sees_an_operator_that_does_allocate(swell):
    ordered = {"type": "sort", "by": "value", "slack": 10}
    query = pipeline(generate(tuple_bytes=24, time=TIME), ordered, sink={"type": "measure"})
    assert allocations(swell, query, 200) - allocations(swell, query, 100) > 100
