"""Once its pools have filled, a path of stateless operators calls the allocator no more."""

import re

import pytest
from harness import SANITIZED, columns, generate, pipeline, preloading, settings, spread, where

pytestmark = pytest.mark.skipif(SANITIZED, reason="a sanitizer has an allocator of its own")

BATCH_ROWS = 64
TIME = {"column": "seq", "unit": "ms", "delay": "0s"}
STATELESS = [where("value < 900"), columns("seq", "value + 1 AS value", "upper(payload) AS text")]


def allocations(swell, query, batches):
    counter = preloading("count_allocations")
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


VALUES = [
    "(value / 7)::decimal(12,2) AS d",
    "epoch_ms(seq) AS t",
    "'é, a text too long to lie within a std::string ' || value AS s",
    "[value, seq, NULL] AS l",
    "json_object('a', [seq], 'b', 'a text too long to lie within a std::string') AS j",
]
FAMILIES = {
    "decimal": ["round(d * d * d + 0.5, 1)::varchar::decimal(38,3) % d", "d::double"],
    "text": [
        "concat_ws('-', lpad(s, 60, 'é'), reverse(upper(s)), repeat(left(s, 20), 2))",
        "replace(s, 'a', 'bb') || decode(from_base64(base64(encode(s))))",
        "printf('%s %d', s, seq) || format('{} {:.2f}', s, d)",
        "regexp_extract_all(regexp_replace(s, '(\\w+) ', '\\1_', 'g'), '[a-z]+')",
        "regexp_extract(s, '(\\w+) (\\w+)', ['a', 'b'])",
        "url_decode(url_encode(s)) || md5(s) || sha256(s)",
    ],
    "time": [
        "strptime(strftime(t, '%A %d %B %Y %T'), '%A %d %B %Y %T') AT TIME ZONE 'Europe/Oslo'",
        "(time_bucket(INTERVAL 1 MONTH, t) - t)::varchar::interval",
        "dayname(t::varchar::timestamp + INTERVAL (value) DAY)",
    ],
    "list": [
        "array_to_string(list_sort(string_split(s, ' ')), ',')",
        "list_distinct(l || l)[2:]::varchar[]",
        "{'s': s, 'l': l}::varchar",
    ],
    "json": [
        "j ->> '$.b'",
        "json_keys(j)",
        "(j -> 'a')::int64[]",
        "to_json(l)",
        "json_extract(j::varchar, '$.*')",
    ],
}


@pytest.mark.parametrize("family", FAMILIES)
def test_no_function_allocates_for_each_row(swell, family):
    query = pipeline(
        generate(),
        columns("seq", "value", *VALUES),
        columns(*FAMILIES[family]),
        sink={"type": "measure"},
    )
    more = allocations(swell, query, 2_200) - allocations(swell, query, 200)
    assert more / (2_000 * BATCH_ROWS) < 0.1


def test_the_counter_sees_an_operator_that_does_allocate(swell):
    ordered = {"type": "sort", "by": "value", "slack": 10}
    query = pipeline(generate(tuple_bytes=24, time=TIME), ordered, sink={"type": "measure"})
    assert allocations(swell, query, 200) - allocations(swell, query, 100) > 100
