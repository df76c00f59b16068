"""A pool of workers gives what one thread gives."""

import pytest
from harness import (
    BUILD,
    SANITIZED,
    columns,
    file,
    generate,
    pipeline,
    settings,
    wait_until_still,
    where,
)

WORKERS = [settings(f"runtime.workers={count}") for count in (1, 2, 8)]
NUMBERS = [{"n": n, "key": n * 7919 % 101} for n in range(40_000)]
SUMS = {"type": "aggregate", "group_by": "key", "select": "count(*) AS total"}


@pytest.mark.parametrize("workers", WORKERS)
@pytest.mark.parametrize("rule", ["queue_events", "speculation", "random"])
def test_stateless_operators_keep_their_order(swell, workers, rule):
    source = file(swell.write_rows("in.jsonl", NUMBERS))
    query = pipeline(source, where("key % 3 > 0"), columns("n", "n || '!' AS text"), where("n > 5"))
    done = swell.run(query, *workers, *settings(f"runtime.rules.{rule}=false"))
    kept = [row["n"] for row in NUMBERS if row["key"] % 3 > 0 and row["n"] > 5]
    assert done.rows == [{"n": n, "text": f"{n}!"} for n in kept]
    assert swell.stats["operators"]["op2"]["rows_out"] == len(kept)


@pytest.mark.parametrize("workers", WORKERS)
def test_the_first_bad_row_ends_the_run(swell, workers):
    source = file(swell.write_rows("in.jsonl", NUMBERS))
    cast = "CAST(CASE WHEN n < 30000 THEN '1' ELSE 'x' || n END AS BIGINT) AS one"
    done = swell.run(pipeline(source, columns("n", cast)), *workers)
    done.assert_failed(1, "x30000")
    assert [row["n"] for row in done.rows] == list(range(30_000))


@pytest.mark.parametrize("workers", WORKERS)
def test_windows_that_are_split_by_key_leave_in_order_of_time(swell, workers):
    time = {"column": "n", "unit": "ms", "delay": "0s"}
    source = file(swell.write_rows("in.jsonl", NUMBERS), time=time)
    query = pipeline(source, SUMS | {"window": {"type": "tumbling", "size": "1s"}})
    expected = swell.run(query).out.splitlines()
    done = swell.run(query, *workers)
    assert len(expected) == 40 * 101
    assert sorted(done.out.splitlines()) == sorted(expected)
    starts = [row["window_start"] for row in done.rows]
    assert starts == sorted(starts)
    assert swell.stats["operators"]["op0"]["rows_in"] == len(NUMBERS)


@pytest.mark.parametrize("workers", WORKERS)
def test_no_window_follows_a_bad_row_of_one_key(swell, workers):
    rows = [row | {"text": "x" if row["n"] == 20_500 else "1"} for row in NUMBERS]
    time = {"column": "n", "unit": "ms", "delay": "0s"}
    source = file(swell.write_rows("in.jsonl", rows), time=time)
    sums = {"window": {"type": "tumbling", "size": "1s"}, "select": "sum(CAST(text AS int64))"}
    done = swell.run(pipeline(source, SUMS | sums), *workers, *settings("runtime.batch=100"))
    done.assert_failed(1, "'x'")
    assert len(done.rows) == 20 * 101


@pytest.mark.parametrize(("item", "splits"), [("max(total) AS last_hour", 1), ("LAST (total)", 0)])
def test_an_operator_is_not_split_if_its_order_matters(swell, item, splits):
    source = file(swell.write_rows("in.jsonl", NUMBERS[:5]))
    plan = swell.check(pipeline(source, SUMS, {"type": "aggregate", "select": item}), *WORKERS[1])
    assert (plan.status, plan.out.count("split by key")) == (0, splits)


@pytest.mark.parametrize("workers", WORKERS)
def test_an_idle_pool_uses_no_cpu(swell, workers):
    source = generate(rate=[{"rate": 100_000, "for": "200ms"}, {"rate": 0}])
    process = swell.start(pipeline(source, where("seq = 10000"), columns("seq")), *workers)
    assert process.read_row() == {"seq": 10_000}
    wait_until_still([process.pid])


@pytest.mark.skipif(SANITIZED, reason="benchmarks are built without sanitizers")
@pytest.mark.parametrize(
    "words", ["kernel_bench --size 2 --repeats 1", "scheduling_bench --items 300 --seeds 1"]
)
def test_the_benchmarks_pass_their_own_checks(swell, words):
    program, *options = words.split()
    done = swell.command(*options, program=[BUILD / program]).finish()
    assert done.status == 0, done.err
    assert len(done.out.splitlines()) >= 6
