"""Queries from Python: live tables, functions, errors, state and nodes."""

import contextlib
import itertools
import json
import queue
import signal
import subprocess
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from harness import PATIENCE_S, PROGRAM, ROOT, file, is_alive, pipeline, spread, wait_for, where
from package import python, start_python, swell

NUMBERS = {"t": pa.table({"x": [1, 2, 3]})}
ENDLESS = "CREATE TABLE g WITH (type = 'generate', rate = 1000); "
UNREAD = ENDLESS + "CREATE TABLE o WITH (type = 'discard'); INSERT INTO o FROM g"
SPREAD = "SET runtime.parallel = ['a', 'b']; "


def batch(*values):
    return pa.record_batch({"x": list(values)})


def column(result):
    return [row[0] for row in result.rows()]


def live(items):
    return {"t": iter(items.get, None)}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_result_is_kept_or_read_once():
    result = swell.sql("SELECT x, x * 2 AS y FROM t", tables=NUMBERS)
    assert result.columns == ["x", "y"]
    assert result.to_arrow().num_rows == len(result.to_pandas()) == len(list(result.rows())) == 3
    assert (result.done, result.stats["status"], result.stats["sinks"]["result"]["rows"]) == (
        True,
        "ok",
        3,
    )
    assert "t = caller()" in result.explain()
    result = swell.sql("FROM t", tables=NUMBERS)
    assert column(result) == [1, 2, 3]
    with pytest.raises(swell.Error, match="read already"):
        result.to_arrow()
    with swell.sql("FROM t", tables=NUMBERS) as result:
        pass
    with pytest.raises(swell.Error, match="closed"):
        result.to_arrow()


def test_explain_runs_nothing(tmp_path):
    result = swell.sql(
        "CREATE TABLE o WITH (path = 'o.csv'); EXPLAIN INSERT INTO o FROM t", tables=NUMBERS
    )
    assert "o = file(t)" in result.explain()
    assert not list(tmp_path.iterdir())
    assert "node b" in swell.sql(SPREAD + "EXPLAIN SELECT 1").explain()
    with pytest.raises(swell.Error, match="no rows to read"):
        result.to_arrow()


def test_a_script_with_no_result_has_ended_on_return(tmp_path):
    swell.sql("CREATE TABLE o WITH (path = 'o.parquet'); INSERT INTO o FROM t", tables=NUMBERS)
    assert column(swell.sql("FROM 'o.parquet'")) == [1, 2, 3]


def test_a_list_is_bounded_and_an_iterator_is_live():
    parts = [batch(1), pa.table({"x": [2]}), pl.DataFrame({"X": [3]})]
    assert list(swell.sql("SELECT sum(x) FROM t", tables={"t": parts}).rows()) == [(6,)]
    *_, last = swell.sql("SELECT sum(x) FROM t", tables={"t": iter(parts)}).rows()
    assert last == ("insert", 6)
    assert swell.sql("SELECT any_name FROM t", tables={"t": iter([])}).to_arrow().num_rows == 0


def test_a_live_table_closes_windows_as_it_goes():
    items = queue.Queue()
    script = """CREATE TABLE t (WATERMARK FOR at_ AS at_);
        SELECT window_start, count(*) FROM TUMBLE(t, at_, INTERVAL '1' HOUR) GROUP BY ALL"""
    with swell.sql(script, tables=live(items)) as result:
        rows = result.rows()
        for hour in 1, 1, 2:
            items.put(pa.table({"at_": [datetime(2025, 1, 1, hour)]}))
        assert next(rows) == (datetime(2025, 1, 1, 1), 2)
        assert (result.done, result.stats["status"]) == (False, "running")
        result.stop()
        assert list(rows) == [(datetime(2025, 1, 1, 2), 1)]
    items.put(None)


def test_a_table_of_changes():
    changes = pa.table({"_op": ["insert", "insert", "delete"], "x": [1, 2, 1]})
    assert column(
        swell.sql("CREATE TABLE t WITH (changes = 'swell'); FROM t", tables={"t": changes})
    ) == [2]


def test_a_later_batch_loses_no_value():
    for later, words in (
        (pa.table({"x": [2], "y": [1]}), "column 'y'"),
        (batch(2.5), "2.5 does not fit"),
    ):
        rows = swell.sql("FROM t", tables={"t": [batch(1), later]}).rows()
        assert next(rows) == (1,)
        with pytest.raises(swell.Error, match=words):
            next(rows)
    parts = {"t": [batch(None), batch(2)]}
    with pytest.raises(swell.Error, match="gave it no type; list the table's columns"):
        swell.sql("FROM t", tables=parts).to_arrow()
    assert column(swell.sql("CREATE TABLE t (x BIGINT); FROM t", tables=parts)) == [None, 2]


@pytest.mark.parametrize(
    ("first", "later"),
    [
        (Decimal("1.5"), Decimal("1.25")),
        ({"a": 1}, {"a": 1, "b": 2}),
        ([1], [1.5]),
        (date(2025, 1, 1), datetime(2025, 1, 1, 5)),
        (True, 7),
        (0.5, 2**53 + 1),
    ],
    ids=repr,
)
def test_a_later_batch_is_not_rounded(first, later):
    with pytest.raises(swell.Error, match="column 'x'.*does not fit"):
        swell.sql("FROM t", tables={"t": [batch(first), batch(later)]}).wait()


def test_a_later_batch_may_have_another_type_that_fits():
    parts = [batch(Decimal("1.25")), batch(Decimal("1.5")), batch(2)]
    assert column(swell.sql("FROM t", tables={"t": parts})) == [1.25, 1.5, 2]


def test_the_labels_of_pandas_rows_are_no_column():
    frame = NUMBERS["t"].to_pandas()
    assert column(swell.sql("FROM t", tables={"t": [frame, frame.iloc[[2, 0, 1]]]})) == [
        1,
        2,
        3,
        3,
        1,
        2,
    ]
    assert swell.sql("FROM t", tables={"t": frame.assign(y=0).set_index("y")}).columns == ["x", "y"]


@pytest.mark.parametrize(
    ("index", "rows"),
    [
        (pd.RangeIndex(5, 7, name="id"), [(1, 5), (2, 6)]),
        (pd.Index([9, 4], name="id"), [(1, 9), (2, 4)]),
        (pd.Index([1, 2], name="x"), [(1,), (2,)]),
        (pd.MultiIndex.from_arrays([[7, 8], [9, 4]]), [(1,), (2,)]),
        (pd.MultiIndex.from_arrays([[7, 8], [9, 4]], names=[None, "id"]), [(1, 9), (2, 4)]),
    ],
)
def test_the_named_levels_of_an_index_are_columns(index, rows):
    frame = pd.DataFrame({"x": [1, 2]}, index=index)
    assert list(swell.sql("FROM t", tables={"t": frame}).rows()) == rows
    assert list(frame.columns) == ["x"]


def test_a_list_may_be_cleared_once_its_query_has_started():
    parts = [batch(n) for n in range(5000)]
    result = swell.sql("FROM t", tables={"t": parts})
    parts.clear()
    assert column(result) == list(range(5000))


def test_a_listed_column_that_a_live_table_lacks_is_warned_of(caplog):
    result = swell.sql("CREATE TABLE t (xx BIGINT); FROM t", tables={"t": iter([batch(1)])})
    assert column(result) == [None]
    assert "the first batch of 't' has no column 'xx'" in caplog.text


def test_threads_that_share_a_result_get_each_row_once():
    table = {"t": pa.table({"x": range(300_000)})}
    with ThreadPoolExecutor(3) as pool:
        shares = pool.map(column, [swell.sql("FROM t", tables=table)] * 3)
        assert sorted(itertools.chain(*shares)) == list(range(300_000))
        wholes = pool.map(swell.Result.to_arrow, [swell.sql("FROM t", tables=table)] * 3)
        assert [whole.num_rows for whole in wholes] == [300_000] * 3


def test_relative_paths_stay_in_the_folder_of_the_start(tmp_path, monkeypatch):
    first, second = tmp_path / "[a]*", tmp_path / "b"
    for folder, value in (first, 1), (second, 2):
        folder.mkdir()
        (folder / "in.csv").write_text(f"x\n{value}\n")
    monkeypatch.chdir(first)
    items = queue.Queue()
    result = swell.sql(
        "CREATE TABLE o WITH (path = 'o.jsonl'); INSERT INTO o FROM t; "
        "CREATE TABLE f WITH (path = '*.csv', filename = true); "
        "SELECT x, filename FROM t JOIN f USING (x)",
        tables=live(items),
    )
    monkeypatch.chdir(second)
    items.put(batch(1, 2))
    items.put(None)
    assert list(result.rows()) == [(1, "in.csv")]
    assert [path.parent for path in tmp_path.glob("*/o.jsonl")] == [first]
    assert str(tmp_path) not in result.explain()


def test_the_rest_of_a_batch_is_left_for_the_next_reader():
    result = swell.sql("FROM t", tables=NUMBERS)
    assert (next(result.rows()), next(result.rows())) == ((1,), (2,))
    assert result.to_arrow()["x"].to_pylist() == [3]


def test_a_slow_reader_holds_the_source_back():
    given = itertools.count()
    part = batch(*range(50_000))
    with swell.sql("FROM t", tables={"t": (part for _ in given)}) as result:
        for taken, _ in enumerate(itertools.islice(result, 2000)):
            assert next(given) <= 2 * taken + 100


def test_a_limit_ends_an_endless_table_and_an_unused_one_is_left_alone():
    unused = iter([batch(1)])
    tables = {"t": map(batch, itertools.count()), "unused": unused}
    assert column(swell.sql("FROM t LIMIT 3", tables=tables)) == [0, 1, 2]
    assert next(unused)


def test_queries_run_at_once():
    meeting = threading.Barrier(8, timeout=PATIENCE_S)

    def meet(values):
        meeting.wait()
        return values

    def total(n):
        functions = {"meet": (meet, ["int64"], "int64")}
        return column(
            swell.sql(
                "SELECT sum(meet(x)) + $n FROM t",
                tables=NUMBERS,
                params={"n": n},
                functions=functions,
            )
        )

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(total, range(8))) == [[6 + n] for n in range(8)]


def test_the_engine_goes_on_while_python_holds_its_lock():
    python("""
        import ctypes, os
        os.mkfifo("out.csv")
        libc = ctypes.PyDLL(None)  # Its calls keep the lock.
        result = swell.sql('''CREATE TABLE g WITH (type = 'generate', tuples = 100000);
            CREATE TABLE o WITH (path = 'out.csv'); INSERT INTO o SELECT seq FROM g''', wait=False)
        assert libc.system(b"test $(wc -l < out.csv) = 100001") == 0
        result.wait()
    """)


# Functions.


@pytest.mark.parametrize(
    "function",
    [
        (lambda a, b: pc.add(a, b), ["int64", "int64"], "int64"),
        (
            lambda a, b: [x + y for x, y in zip(a.to_pylist(), b.to_pylist(), strict=True)],
            ["int64"] * 2,
            "int64",
        ),
        (lambda a, b: a.to_numpy() + b.to_numpy(), ["float64", "float64"], "int64"),
        (lambda a, b: a.to_pandas() + b.to_pandas(), ["int64", "int64"], "float64"),
        (
            lambda a, b: pa.chunked_array([pc.add(a, b)[:1], pc.add(a, b)[1:]]),
            ["int64"] * 2,
            "int64",
        ),
        swell.Function(lambda a, b: a + b, ["int64", "int64"], "int64", arrays="polars"),
        swell.Function(
            lambda a, b: pc.add(pa.array(a), pa.array(b)), ["int64"] * 2, "int64", arrays="capsules"
        ),
    ],
)
def test_a_function_takes_and_gives_arrays(function):
    query = "SELECT plus(x, 10) FROM t WHERE PLUS(x, x) > plus(1, 1)"
    assert column(swell.sql(query, tables=NUMBERS, functions={"Plus": function})) == [12, 13]


def test_a_function_may_take_the_name_of_a_built_in_one():
    functions = {"sum": (pc.negate, ["int64"], "int64")}
    assert column(swell.sql("SELECT sum(x) FROM t", tables=NUMBERS, functions=functions)) == [
        -1,
        -2,
        -3,
    ]


def test_a_function_takes_either_kind_of_timestamp():
    functions = {"year_of": (pc.year, ["timestamp"], "int64")}
    tables = {"t": batch(datetime(2025, 1, 1))}
    assert column(swell.sql("SELECT year_of(x) FROM t", tables=tables, functions=functions)) == [
        2025
    ]
    with pytest.raises(swell.QueryError, match="found int64, expected a timestamp"):
        swell.sql("SELECT year_of(1)", functions=functions)


def test_a_function_on_several_workers():
    table = pa.table({"x": range(500_000)})
    settings = {"runtime.schedule": "dynamic", "runtime.workers": 4, "runtime.batch": 1000}
    functions = {"text": (lambda values: values.cast("string"), ["int64"], "string")}
    result = swell.sql(
        "SELECT text(x) AS x FROM t", tables={"t": table}, functions=functions, settings=settings
    )
    assert result.to_arrow()["x"].cast("int64").equals(table["x"])


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda values: values[1:], swell.Error, "the function f: it gave 2 values for 3 rows"),
        (lambda values: ["a", "b", "c"], swell.Error, "'a' does not fit the type int64"),
        (lambda values: None, TypeError, "found NoneType"),
        (lambda values: {1: 2, 3: 4, 5: 6}, TypeError, "found dict"),
        (lambda values: next(iter([])), swell.Error, "it raised StopIteration"),
        (lambda values: exit(3), SystemExit, "3"),
    ],
)
def test_a_function_that_gives_something_wrong(call, kind, words):
    with pytest.raises(kind, match=words):
        swell.sql(
            "SELECT f(x) FROM t", tables=NUMBERS, functions={"f": (call, ["int64"], "int64")}
        ).wait()


def test_an_exception_comes_back_with_its_traceback():
    def divide(values):
        return 1 / 0

    def one_batch():
        yield batch(1)
        raise KeyError("gone")

    with pytest.raises(ZeroDivisionError) as raised:
        swell.sql(
            "SELECT f(x) FROM t", tables=NUMBERS, functions={"f": (divide, ["int64"], "int64")}
        ).to_pandas()
    assert "return 1 / 0" in (shown := "".join(traceback.format_exception(raised.value)))
    assert "the function f" in shown
    rows = swell.sql("FROM t", tables={"t": one_batch()}).rows()
    assert next(rows) == (1,)
    with pytest.raises(KeyError) as raised:
        next(rows)
    assert raised.traceback[-1].name == "one_batch"


# Errors.


@pytest.mark.parametrize(
    "text",
    ["SELECT 1 +", "SELECT 1;\nSELECT 2", "SELECT nope", "FROM 'none.csv'", SPREAD + "SELECT nope"],
)
def test_a_wrong_query_has_the_commands_message(text):
    printed = subprocess.run([PROGRAM, "sql", text], capture_output=True, text=True).stderr
    with pytest.raises(swell.QueryError) as raised:
        swell.sql(text)
    assert f"swell: error: {raised.value}\n" == printed


def test_a_bad_row_comes_after_the_rows_before_it():
    result = swell.sql("SELECT CAST(x AS INT) FROM t", tables={"t": batch("1", "two")})
    rows = result.rows()
    assert next(rows) == (1,)
    for read in rows.__next__, result.to_arrow:
        with pytest.raises(swell.Error, match="'two'") as raised:
            read()
    assert (type(raised.value), result.stats["status"]) == (swell.Error, "failed")
    with pytest.raises(OSError, match="'two'"):
        pa.table(swell.sql("SELECT CAST(x AS INT) FROM t", tables={"t": batch("two")}))


@pytest.mark.parametrize(
    ("options", "kind", "words"),
    [
        ({"tables": {"t": {"x": [1]}}}, TypeError, "found dict"),
        ({"tables": {"t": [1]}}, TypeError, "found int"),
        ({"tables": {"t": pa.chunked_array([[1]])}}, ValueError, "a single column"),
        ({"tables": {"tt": batch(1)}}, swell.QueryError, "expected 'tt'"),
        ({"tables": {"t": batch(1), "T": batch(1)}}, swell.QueryError, "a second table"),
        ({"functions": {"f": abs}}, TypeError, "needs its types"),
        (
            {"functions": {"f": (abs, ["int65"], "int64")}},
            swell.QueryError,
            "the function 'f'.*int65",
        ),
        (
            {"tables": NUMBERS, "settings": {"runtime.wiat": "poll"}},
            swell.QueryError,
            "did you mean 'wait'",
        ),
        (
            {"tables": NUMBERS, "settings": {"runtime.parallel": ["a", "b"]}},
            swell.QueryError,
            "nodes a, b.*Python's own",
        ),
        ({"tables": NUMBERS["t"].to_pandas()}, TypeError, "tables: found DataFrame"),
        ({"params": [1]}, TypeError, "params: found list"),
        ({"state": ""}, ValueError, "an empty path"),
        ({"tables": dict.fromkeys("tu", NUMBERS["t"].to_reader())}, ValueError, "one stream"),
        ({"table": NUMBERS}, TypeError, "'table'"),
    ],
)
def test_wrong_arguments(options, kind, words):
    with pytest.raises(kind, match=words):
        swell.sql("FROM t", **options).wait()


def test_warnings_go_to_logging(tmp_path, caplog):
    (tmp_path / "in.csv").write_text("x\n1\n2,3\n")
    for start in "", SPREAD:
        caplog.clear()
        swell.sql(start + "CREATE TABLE t WITH (path = 'in.csv', on_error = 'skip'); FROM t").wait()
        assert any(
            record.levelname == "WARNING" and "line 3" in record.message
            for record in caplog.records
        )


# State.

COUNTS = "CREATE TABLE t (x BIGINT); SELECT count(*) AS n FROM t"


def test_a_live_query_goes_on_from_its_state():
    for expected in 2, 4:
        items = queue.Queue()
        items.put(batch(1, 2))
        with swell.sql(COUNTS, tables=live(items), state="state") as result:
            rows = result.rows()
            assert ("insert", expected) in rows
            result.stop()
            assert list(rows) == []
        items.put(None)


@pytest.mark.parametrize("failing", [False, True])
def test_no_checkpoint_passes_a_row_that_was_not_dealt_with(failing):
    tables = {"t": pa.table({"x": range(20_000)})}
    settings = {"runtime.batch": 100, "runtime.checkpoint.every": "1ms"}
    seen = set()

    def read(most):
        with swell.sql("FROM t", tables=tables, state="state", settings=settings) as result:
            for number, part in enumerate(itertools.islice(result, most), 1):
                if number == most and failing:
                    raise ZeroDivisionError
                seen.update(column(part))

    for most in 20, 20, None:
        with contextlib.suppress(ZeroDivisionError):
            read(most)
    assert seen == set(range(20_000))


def test_no_checkpoint_passes_a_batch_that_was_half_read():
    with swell.sql("FROM t", tables=NUMBERS, state="state") as result:
        next(result.rows())
    assert column(swell.sql("FROM t", tables=NUMBERS, state="state")) == [1, 2, 3]


def test_a_query_that_has_succeeded_refuses_live_rows():
    assert column(swell.sql("FROM t", tables={"t": iter([batch(1)])}, state="state")) == [1]
    with pytest.raises(swell.QueryError, match="succeeded already"):
        swell.sql("FROM t", tables={"t": iter([batch(2)])}, state="state").wait()


# Files, and several nodes.


def test_a_file_runs_on_its_nodes(capfd):
    result = swell.run(ROOT / "examples/hot-readings.sql")
    assert [json.loads(line)["fahrenheit"] for line in capfd.readouterr().out.splitlines()] == [
        161,
        182,
        142,
    ]
    assert (len(result.stats["nodes"]), "node collect" in result.explain()) == (3, True)


@pytest.mark.parametrize("place", [lambda query: query, spread])
def test_a_json_query_gives_its_rows(tmp_path, place):
    (tmp_path / "in.csv").write_text("x\n1\n2\n")
    query = place(pipeline(file(tmp_path / "in.csv"), where("x > $least"), sink={"type": "caller"}))
    assert column(swell.run(query, params={"least": 1})) == [2]


def test_a_json_query_takes_tables_and_functions():
    query = pipeline({"type": "caller"}, where("odd(x)"), sink={"type": "caller"})
    functions = {"odd": (lambda values: values.to_numpy() % 2 == 1, ["int64"], "bool")}
    assert column(swell.run(query, tables={"in": NUMBERS["t"]}, functions=functions)) == [1, 3]


def test_a_script_on_several_nodes_is_read_and_closed():
    assert column(swell.sql(SPREAD + "SELECT $x", params={"x": "it's"})) == ["it's"]
    with swell.sql(
        SPREAD + ENDLESS + "SELECT seq % 2 AS odd, count(*) FROM g GROUP BY ALL"
    ) as result:
        assert next(result.rows())[0] == "insert"
    assert result.done
    swell.sql(SPREAD + UNREAD, wait=False).close()
    with pytest.raises(swell.Error, match="'two'"):
        swell.sql(SPREAD + "SELECT CAST(x AS INT) FROM (VALUES ('two')) v(x)").to_arrow()


# Signals and exits.


def test_nodes_that_another_process_stops_give_no_short_result():
    bounded = "CREATE TABLE g WITH (type = 'generate', rate = 1000, tuples = 1000000); FROM g"
    result = swell.sql(SPREAD + bounded)
    next(iter(result))
    result._run.process.terminate()
    with pytest.raises(swell.Error, match="ended early, with the exit status 143"):
        result.to_arrow()


@pytest.mark.parametrize(
    "waiting",
    [
        "swell.sql('FROM t', tables={'t': quiet()}).to_arrow()",
        "pa.table(swell.sql('CREATE TABLE t (x INT); FROM t', tables={'t': quiet()}))",
        f"swell.sql({ENDLESS!r} + 'SELECT seq FROM g WHERE f(seq)', functions=f).to_arrow()",
        f"swell.sql({UNREAD!r} + ' WHERE f(seq)', functions=f)",
    ],
)
def test_ctrl_c_stops_a_query(waiting):
    process = start_python(f"""
        import contextlib, os, signal, threading, pyarrow as pa
        from pathlib import Path
        signal.signal(signal.SIGINT, signal.default_int_handler)
        pa.array([1])
        def living_threads():
            for task in Path("/proc/self/task").iterdir():
                with contextlib.suppress(OSError):  # A thread stays listed while it exits.
                    name, fields = (task / "stat").read_text().split("(", 1)[1].rsplit(")", 1)
                    if not int(fields.split()[6]) & 4:  # PF_EXITING
                        yield name
        def quiet():
            print("started")
            yield threading.Event().wait()
        f = {{"f": (lambda values: print("started") or [False] * len(values), ["int64"], "bool")}}
        try:
            {waiting}
        except (KeyboardInterrupt, OSError) as error:  # pyarrow raises an error of its own.
            assert "KeyboardInterrupt" in repr(error)
            print("left:", *set(living_threads()) & {{"read", "write", "process", "inline"}})
    """)
    with process:
        assert process.stdout.readline() == "started\n"
        wait_for(lambda: "poll" in Path(f"/proc/{process.pid}/wchan").read_text())
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=PATIENCE_S)
    assert (process.returncode, out.splitlines()[-1:]) == (0, ["left:"]), err


def test_no_signal_is_taken_over():
    python(f"""
        import os
        def handling():
            lines = open("/proc/thread-self/status").readlines()
            return [line for line in lines if line[:6] in ("SigBlk", "SigIgn", "SigCgt")]
        swell.sql("SELECT 1").wait()  # The C library takes its own signals with the first thread.
        before = handling()
        with swell.sql({ENDLESS!r} + "FROM g") as result:
            next(iter(result))
            assert handling() == before
        assert handling() == before
        assert not int(before[2].split()[1], 16) & (1 << 22 | 1 << 14 | 1)  # URG, TERM and HUP.
    """)


@pytest.mark.parametrize("attempt", range(3))
def test_python_exits_under_running_queries(attempt):
    python(f"""
        import itertools, threading, time, pyarrow as pa, numpy
        part = lambda: pa.table({{"x": numpy.arange(10)}})
        f = {{"f": (lambda values: values, ["int64"], "int64")}}
        kept = [
            swell.sql("SELECT f(x) FROM t", tables={{"t": iter(part, None)}}, functions=f),
            swell.sql("FROM t", tables={{"t": iter(threading.Event().wait, None)}}),
            swell.sql({SPREAD + ENDLESS!r} + "FROM g"),
        ]
        slowly = (time.sleep(0.002) or part().to_batches()[0] for _ in itertools.count())
        reader = pa.RecordBatchReader.from_batches(part().schema, slowly)
        swell.sql("FROM t LIMIT 1", tables={{"t": reader}}).wait()
        def read():
            try:
                for _ in kept[0]:
                    pass
            except swell.Error:
                pass
        threading.Thread(target=read, daemon=True).start()
    """)


def test_a_forked_child_leaves_its_parents_query_alone():
    python(f"""
        import os, sys, warnings
        warnings.simplefilter("ignore")
        result = swell.sql({ENDLESS!r} + "SELECT seq FROM g LIMIT 200")
        if (child := os.fork()) == 0:
            try:
                result.close()
            except swell.Error:
                sys.exit()
        assert os.waitpid(child, 0)[1] == 0
        assert len(list(result.rows())) == 200
    """)


def test_the_nodes_end_with_python():
    with start_python(f"""
        import time
        result = swell.sql({SPREAD + UNREAD!r}, wait=False)
        print(result._run.process.pid)
        time.sleep(1000)
    """) as process:
        nodes = int(process.stdout.readline())
        wait_for(lambda: Path(f"/proc/{nodes}/task/{nodes}/children").read_text())
        process.kill()
    wait_for(lambda: not is_alive(nodes))


def test_a_thousand_queries_leak_nothing():
    script = """
        import ctypes, gc, itertools, os, time, pyarrow as pa
        class Heap(ctypes.Structure):
            _fields_ = [(f"n{i}", ctypes.c_size_t) for i in range(10)]
        mallinfo = ctypes.CDLL(None).mallinfo2
        mallinfo.restype = Heap
        def in_use():
            gc.collect()
            heap = mallinfo()
            threads, files = (len(os.listdir(f"/proc/self/{each}")) for each in ("task", "fd"))
            heap_bytes = heap.n4 + heap.n7
            return threads, files, pa.total_allocated_bytes(), heap_bytes, len(gc.get_objects())
        def query(number):
            part = pa.table({"x": pa.array(range(2000)), "s": ["text"] * 2000})
            f = {"f": (lambda values: values if number % 8 else 1 / 0, ["int64"], "int64")}
            kind = number % 4
            tables = {"t": itertools.repeat(part) if kind > 1 else part}
            text = "SELECT f(x), s FROM t WHERE x >= $n % 2"
            result = swell.sql(text, tables=tables, functions=f, params={"n": number})
            try:
                next(iter(result)) if kind > 1 else result.to_arrow()
            except ZeroDivisionError:
                pass
            if kind == 2:
                result.close()
        def settled(count, wanted):
            for number in range(count):
                query(number)
            deadline = time.monotonic() + 60
            while in_use()[:3] != wanted and time.monotonic() < deadline:
                time.sleep(0.01)
            return in_use()
        query(1)
        idle = in_use()[:3]
        before, after = settled(200, idle), settled(1000, idle)
        print(before[:3] == after[:3] == idle, after[3] - before[3], after[4] - before[4])
    """
    is_level, heap_bytes, objects = python(script).split()
    assert (is_level, int(heap_bytes) < 100_000, int(objects) < 50) == ("True", True, True), (
        heap_bytes,
        objects,
    )
