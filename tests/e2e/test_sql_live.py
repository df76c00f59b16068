"""SQL on inputs that have yet to end."""

import json
import signal

import pytest
from harness import settings

TICKS = """CREATE TABLE ticks (s BIGINT, k VARCHAR, v BIGINT, t AS epoch_ms(s * 1000),
  WATERMARK FOR t AS t - INTERVAL '2' SECOND) WITH (type = 'stdin', format = 'jsonl');
"""
AS_OF = """SELECT a.s, b.v FROM ticks a
  ASOF LEFT JOIN (FROM ticks WHERE v > 1) b ON a.k = b.k AND a.t >= b.t"""

# The rows of the seconds 1 and 2, which the second 5 lets go.
PROMPT = {
    "SELECT s, sum(v) OVER (PARTITION BY k ORDER BY t) FROM ticks": [(1, 1), (2, 3)],
    "SELECT s, lag(v) OVER (PARTITION BY k ORDER BY t) FROM ticks": [(1, None), (2, 1)],
    AS_OF: [(1, None), (2, 2)],
    "SELECT a.s, b.v FROM ticks a JOIN ticks FOR SYSTEM_TIME AS OF a.t b USING (k)": [
        (1, 1),
        (2, 2),
    ],
    "SELECT s, v FROM ticks ORDER BY t": [(1, 1), (2, 2)],
    "SELECT s, v FROM ticks ORDER BY t, v DESC": [(1, 1), (2, 2)],
    "SELECT s, v FROM ticks QUALIFY row_number() OVER (PARTITION BY k ORDER BY t) = 1": [(1, 1)],
    "SELECT s, v FROM ticks QUALIFY rank() OVER (ORDER BY t) <= 2": [(1, 1), (2, 2)],
    "SELECT k, sum(v) FROM TUMBLE(ticks, t, INTERVAL 3 SECOND) GROUP BY k, window_end": [("a", 3)],
    "SELECT k, sum(v) FROM ticks GROUP BY k, time_bucket(INTERVAL 1 SECOND, t)": [
        ("a", 1),
        ("a", 2),
    ],
    """SELECT s, sum(v) OVER (PARTITION BY window_start)
    FROM TUMBLE(ticks, t, INTERVAL 1 SECOND)""": [(1, 1), (2, 2)],
    """SELECT s, v FROM ticks a WHERE NOT EXISTS (
      FROM ticks b WHERE b.t > a.t AND b.t <= a.t + INTERVAL 500 MILLISECOND)""": [(1, 1), (2, 2)],
}


def tick(second):
    return json.dumps({"s": second, "k": "a", "v": second}) + "\n"


@pytest.mark.parametrize("spread", [[], ['runtime.parallel=["a","b"]']], ids=["one", "two"])
@pytest.mark.parametrize("query", PROMPT)
def test_a_row_leaves_once_the_watermark_has_passed_it(swell, query, spread):
    process = swell.start_sql(TICKS + query, *settings(*spread))
    process.write(tick(2) + tick(1))
    assert not process.has_output(within_s=0.1)
    process.write(tick(5))
    rows = [tuple(process.read_row().values()) for _ in PROMPT[query]]
    assert sorted(rows, key=str) == PROMPT[query]
    assert not process.has_output(within_s=0.05)
    assert process.finish().status == 0
    assert "late" not in process.err


FLAT = {
    "over": "SELECT sum(value) OVER (PARTITION BY value % 10 ORDER BY t) FROM load",
    "over, lag": "SELECT lag(value, 3) OVER (PARTITION BY value % 10 ORDER BY t) FROM load",
    "asof": "SELECT b.seq FROM load a ASOF JOIN load b USING (value, t)",
}


@pytest.mark.parametrize("name", FLAT)
def test_state_is_flat_over_ten_times_the_input(swell, name):
    def peak(tuples):
        done = swell.sql(
            f"""CREATE TABLE load (t AS epoch_ms(seq), WATERMARK FOR t AS t)
              WITH (type = 'generate', tuple_bytes = 24);
            CREATE TABLE o WITH (type = 'discard');
            INSERT INTO o {FLAT[name]} LIMIT {tuples}""",
            "--set=runtime.batch=256",
        )
        assert (done.status, swell.stats["sinks"]["o"]["rows"]) == (0, tuples)
        return swell.stats["operators"]["o_" + name.split(",")[0]]["peak_state_bytes"]

    # An as-of join also holds whatever one input is ahead of the other by.
    assert peak(400_000) < 2 * peak(40_000) + (8 << 20 if name == "asof" else 0)


def test_a_limit_ends_a_live_query(swell):
    process = swell.start_sql("SELECT a FROM stdin WHERE a > 1 LIMIT 1")
    process.write('{"a": 1}\n{"a": 2}\n{"a": 3}\n')
    assert (process.wait().status, process.rows) == (0, [{"a": 2}])


def test_a_key_that_the_first_rows_lack_can_be_asked_for(swell):
    process = swell.start_sql("SELECT level, failure.code FROM stdin WHERE level = 'error'")
    process.write('{"level": "error"}\n')
    assert process.read_row() == {"level": "error", "code": None}
    process.write('{"level": "error", "failure": {"code": 7}}\n')
    assert process.read_row() == {"level": "error", "code": 7}


def test_a_silent_input_hides_no_mistake(swell):
    process = swell.start_sql("FROM TUMBLE(stdin, t, INTERVAL 1 DAY)")
    process.wait().assert_failed(2, "WATERMARK")


def test_a_stream_is_looked_up_in_a_file_at_once(swell):
    swell.write("names.csv", "id,name\n1,one\n2,two\n")
    process = swell.start_sql(
        """SELECT x.name, y.name FROM 'names.csv' x, 'names.csv' y, stdin
        WHERE x.id = a AND y.id = b"""
    )
    process.write('{"a": 2, "b": 1}\n')
    assert process.read_row() == {"name": "two", "name_2": "one"}


def test_a_stop_waits_for_the_table_that_its_rows_need(swell):
    process = swell.start_sql(
        """CREATE TABLE slow WITH (type = 'generate', rate = 100, tuples = 100);
        CREATE TABLE seen WITH (type = 'stdout');
        CREATE TABLE asked (n BIGINT) WITH (type = 'stdin', format = 'jsonl');
        INSERT INTO seen FROM asked;
        SELECT seq FROM asked JOIN slow ON n = seq"""
    )
    process.write('{"n": 99}\n')
    assert process.read_row() == {"n": 99}
    process.signal(signal.SIGTERM)
    assert (process.wait().status, process.rows) == (0, [{"seq": 99}])


def test_rows_may_go_by_their_arrival(swell):
    process = swell.start_sql(
        """CREATE TABLE t (received AS arrival_time()) WITH (type = 'stdin');
        SELECT max(a) AS a FROM TUMBLE(t, received, INTERVAL 20 MILLISECOND) GROUP BY window_end"""
    )
    process.write('{"a": 4}\n')
    assert process.read_row() == {"a": 4}


def test_state_that_can_only_grow_is_warned_of(swell):
    done = swell.sql("SELECT a, count(*) AS n FROM stdin GROUP BY a", stdin=b"a\nx\nx\n")
    assert done.rows[-1] == {"_op": "insert", "a": "x", "n": 2}
    assert done.err.count("can only grow") == 1 and "TUMBLE" in done.err
