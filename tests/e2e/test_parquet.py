"""Parquet and Arrow agree with pyarrow, DuckDB and polars, in both directions."""

import datetime as dt
import io
import random
import shutil
import subprocess
import uuid
from decimal import Decimal

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.dataset
import pyarrow.feather
import pyarrow.parquet as pq
import pytest
from harness import PROGRAM, call, file, generate, pipeline, settings

MOMENT = dt.datetime(1969, 12, 31, 23, 59, 58, 123000)
SPELT = "1969-12-31T23:59:58.123Z"
POINT = pa.struct({"x": pa.int32(), "tags": pa.list_(pa.string())})
ID = uuid.UUID(int=0x0123456789ABCDEF0123456789ABCDEF)
# A type, a value as pyarrow takes it, and the same as Swell writes it in JSON.
EVERY_TYPE = {
    "nothing": (pa.null(), None, None),
    "bool": (pa.bool_(), True, True),
    "i8": (pa.int8(), -128, -128),
    "i16": (pa.int16(), -32768, -32768),
    "i32": (pa.int32(), -(2**31), -(2**31)),
    "i64": (pa.int64(), -(2**63), -(2**63)),
    "u8": (pa.uint8(), 255, 255),
    "u16": (pa.uint16(), 65535, 65535),
    "u32": (pa.uint32(), 2**32 - 1, 2**32 - 1),
    "u64": (pa.uint64(), 2**64 - 1, 2**64 - 1),
    "f16": (pa.float16(), -1.5, -1.5),
    "f32": (pa.float32(), 0.25, 0.25),
    "f64": (pa.float64(), 1e300, 1e300),
    "d32": (pa.decimal32(5, 2), Decimal("-1.25"), -1.25),
    "d64": (pa.decimal64(15, 2), Decimal("-1.25"), -1.25),
    "d128": (pa.decimal128(38, 0), Decimal(1 - 10**38), 1 - 10**38),
    "d256": (pa.decimal256(38, 0), Decimal(-7), -7),
    "string": (pa.string(), "é\n", "é\n"),
    "large": (pa.large_string(), "", ""),
    "view": (pa.string_view(), "longer than twelve bytes", "longer than twelve bytes"),
    "binary": (pa.binary(), b"a\xff", r"a\xFF"),
    "fixed": (pa.binary(2), b"ab", "ab"),
    "date": (pa.date32(), dt.date(1, 1, 1), "0001-01-01"),
    "date64": (pa.date64(), dt.date(1969, 12, 31), "1969-12-31"),
    "time_ms": (pa.time32("ms"), dt.time(5, 7, 9, 500000), "05:07:09.5"),
    "time_us": (pa.time64("us"), dt.time(23, 59, 59), "23:59:59"),
    "time_ns": (pa.time64("ns"), dt.time(0, 0, 1), "00:00:01"),
    "ms": (pa.timestamp("ms"), MOMENT, SPELT),
    "us": (pa.timestamp("us", "Asia/Tokyo"), MOMENT.replace(tzinfo=dt.UTC), SPELT),
    "ns": (pa.timestamp("ns"), MOMENT, SPELT),
    "far": (pa.timestamp("s"), dt.datetime(9999, 1, 1), "9999-01-01T00:00:00Z"),
    "duration": (pa.duration("ms"), dt.timedelta(minutes=90), "01:30:00"),
    "dictionary": (pa.dictionary(pa.int8(), pa.string()), "a", "a"),
    "uuid": (pa.uuid(), ID.bytes, str(ID)),
    "json": (pa.json_(), '{"a":[1]}', {"a": [1]}),
    "list": (pa.list_(pa.int8()), [1, None], [1, None]),
    "lists": (pa.large_list(pa.list_(pa.float64())), [[], None, [0.5]], [[], None, [0.5]]),
    "struct": (POINT, {"x": None, "tags": ["a"]}, {"x": None, "tags": ["a"]}),
    "structs": (pa.list_(POINT), [None, {"x": 1}], [None, {"x": 1, "tags": None}]),
    "map": (pa.map_(pa.string(), pa.int32()), [("k", 1)], [{"key": "k", "value": 1}]),
}
ONLY_IN_ARROW = {
    "pair": (pa.list_(pa.int8(), 2), [1, 2], [1, 2]),
    "list_view": (pa.list_view(pa.int8()), [3], [3]),
    "runs": (pa.run_end_encoded(pa.int32(), pa.string()), "r", "r"),
    "span": (pa.month_day_nano_interval(), (1, 2, 0), "1 month 2 days"),
}


def table_of(types):
    return pa.table({name: pa.array([x, None, x], kind) for name, (kind, x, _) in types.items()})


def rows_of(types):
    row = {name: spelt for name, (_, _, spelt) in types.items()}
    return [row, dict.fromkeys(row), row]


def read(swell, path, **keys):
    done = swell.run(pipeline(file(path, **keys)))
    assert done.status == 0, done.err
    return done.rows


@pytest.mark.parametrize(
    "options",
    [
        *({"compression": name} for name in ("none", "snappy", "gzip", "brotli", "lz4", "zstd")),
        {"use_dictionary": False, "data_page_version": "2.0", "row_group_size": 1},
        {"store_decimal_as_integer": True, "use_compliant_nested_type": False},
        {"write_statistics": False, "write_page_checksum": True, "write_page_index": True},
        {
            "use_dictionary": False,
            "column_encoding": {
                "i64": "DELTA_BINARY_PACKED",
                "f64": "BYTE_STREAM_SPLIT",
                "string": "DELTA_BYTE_ARRAY",
                "binary": "DELTA_LENGTH_BYTE_ARRAY",
                "bool": "RLE",
            },
        },
        {"use_deprecated_int96_timestamps": True},
    ],
    ids=str,
)
def test_every_type_that_pyarrow_writes(swell, options):
    pq.write_table(table_of(EVERY_TYPE), swell.folder / "in.parquet", **options)
    assert read(swell, "in.parquet") == rows_of(EVERY_TYPE)


@pytest.mark.parametrize("way", ["stream", "zstd", "lz4", "pipe"])
def test_every_type_of_arrow(swell, way):
    types = EVERY_TYPE | ONLY_IN_ARROW
    table, path = table_of(types), swell.folder / "in.arrow"
    with pa.ipc.new_stream(path, table.schema) as stream:
        stream.write_table(table, max_chunksize=2)
    if way == "pipe":
        done = swell.run(pipeline({"type": "stdin", "format": "arrow"}), stdin=path.read_bytes())
        assert done.rows == rows_of(types), done.err
    elif way != "stream":
        pyarrow.feather.write_feather(table, path, compression=way)
    assert read(swell, "in.arrow") == rows_of(types)


DUCKDB_VALUES = {
    "true": True,
    "(-5)::TINYINT": -5,
    "18446744073709551615::UBIGINT": 2**64 - 1,
    "5::HUGEINT": 5,
    "0.5::FLOAT": 0.5,
    "1.5::DECIMAL(4,1)": 1.5,
    "1.25::DECIMAL(18,2)": 1.25,
    "(-1.25)::DECIMAL(38,2)": -1.25,
    "'é'": "é",
    r"'\xFF'::BLOB": r"\xFF",
    "'b'::ENUM('a', 'b')": "b",
    f"'{ID}'::UUID": str(ID),
    "'[1]'::JSON": [1],
    "DATE '2026-01-31'": "2026-01-31",
    "TIME '05:07:09.5'": "05:07:09.5",
    f"TIMESTAMP '{MOMENT}'": SPELT,
    f"TIMESTAMP_NS '{MOMENT}'": SPELT,
    f"TIMESTAMP_MS '{MOMENT}'": SPELT,
    f"TIMESTAMPTZ '{MOMENT}+00'": SPELT,
    "INTERVAL '1 month 2 days 90 minutes'": "1 month 2 days 01:30:00",
    "[INTERVAL 1 DAY]": ["1 day"],
    "[{a: [1, NULL]}]": [{"a": [1, None]}],
    "MAP {1: 'x'}": [{"key": 1, "value": "x"}],
}


@pytest.mark.parametrize("version", ["V1", "V2"])
@pytest.mark.parametrize("codec", ["uncompressed", "snappy", "gzip", "zstd", "brotli", "lz4_raw"])
def test_every_type_that_duckdb_writes(swell, codec, version):
    items = ", ".join(f"if(i = 1, NULL, {x}) AS c{i}" for i, x in enumerate(DUCKDB_VALUES))
    items += ", [1, 2]::INT[2] AS pair"  # Arrow cannot read the null that DuckDB writes for one.
    options = f"COMPRESSION {codec}, PARQUET_VERSION {version}"
    duckdb.sql(
        f"COPY (SELECT {items} FROM range(3) t(i)) TO '{swell.folder}/in.parquet' ({options})"
    )
    row = {f"c{i}": value for i, value in enumerate(DUCKDB_VALUES.values())}
    rows = [each | {"pair": [1, 2]} for each in (row, dict.fromkeys(row), row)]
    assert read(swell, "in.parquet") == rows


@pytest.mark.parametrize("way", ["uncompressed", "snappy", "gzip", "lz4", "zstd", "brotli", "ipc"])
def test_every_type_that_polars_writes(swell, way):
    lacking = {"d32", "d64", "d256", "uuid", "json", "date64"}
    types = {name: each for name, each in EVERY_TYPE.items() if name not in lacking}
    frame = pl.from_arrow(table_of(types))
    name = "in.arrow" if way == "ipc" else "in.parquet"
    if way == "ipc":
        frame.write_ipc_stream(swell.folder / name)
    else:
        frame.write_parquet(swell.folder / name, compression=way)
    assert read(swell, name) == rows_of(types)


@pytest.mark.parametrize("compression", ["none", "snappy", "gzip", "zstd", "arrow"])
def test_all_three_read_ours(swell, compression):
    changed = {"duration", "uuid", "map", "nothing", "json", "date64"}
    types = {name: each for name, each in EVERY_TYPE.items() if name not in changed}
    pq.write_table(table_of(EVERY_TYPE), swell.folder / "in.parquet")
    is_ipc = compression == "arrow"
    sink = file("out.arrow") if is_ipc else file("out.parquet", compression=compression)
    done = swell.run(pipeline(file("in.parquet"), sink=sink))
    assert done.status == 0, done.err
    path = swell.folder / sink["path"]
    ours = pa.ipc.open_stream(path).read_all() if is_ipc else pq.read_table(path)
    tables = [ours, (pl.read_ipc_stream if is_ipc else pl.read_parquet)(path).to_arrow()]
    tables.append(duckdb.sql("FROM ours" if is_ipc else f"FROM '{path}'").to_arrow_table())
    for table in tables:
        for name, expected in zip(types, table_of(types).columns, strict=True):
            expected = expected.cast(table[name].type)
            assert table[name].equals(expected), name
        assert table["uuid"].to_pylist() == [str(ID), None, str(ID)]
        assert table["duration"].to_pylist() == ["01:30:00", None, "01:30:00"]
    assert read(swell, sink["path"]) == rows_of(EVERY_TYPE)


def test_nested_json_is_written_as_structs(swell):
    rows = [{"a": {"b": 1, "c": {"d": "x"}}, "n": 1}, {"a": None, "n": 2}]
    swell.run(pipeline(file(swell.write_rows("in.jsonl", rows)), sink=file("out.parquet")))
    assert pq.read_table(swell.folder / "out.parquet").to_pylist() == rows


def test_a_file_with_no_rows(swell):
    swell.sql(
        """CREATE TABLE t WITH (path = 'out.parquet'); INSERT INTO t SELECT 1 AS n WHERE false"""
    )
    assert pq.read_table(swell.folder / "out.parquet").schema.names == ["n"]
    assert swell.sql("SELECT count(n) AS n FROM 'out.parquet'").rows == [{"n": 0}]


def test_all_three_read_a_partitioned_folder_and_we_read_theirs(swell):
    sites = ["a/b", "..", "é %41=", None, "NULL"]
    rows = [{"n": n, "site": sites[n % 5], "day": n % 2} for n in range(20)]
    sink = file("out/", format="parquet", partition_by=["day", "site"])
    assert swell.run(pipeline(file(swell.write_rows("in.jsonl", rows)), sink=sink)).status == 0
    out = swell.folder / "out"
    for table in (
        pyarrow.dataset.dataset(out, partitioning="hive").to_table(),
        duckdb.sql(f"FROM '{out}/**/*.parquet'").to_arrow_table(),
        pl.read_parquet(out).to_arrow(),
    ):
        assert table.sort_by("n").to_pylist() == rows
    table = pa.Table.from_pylist(rows[:4])
    pq.write_to_dataset(table, swell.folder / "arrow", ["day", "site"])
    duckdb.sql(
        f"COPY (FROM \"table\") TO '{swell.folder}/duck' (FORMAT parquet, PARTITION_BY (day, site))"
    )
    pl.from_arrow(table).write_parquet(swell.folder / "polars", partition_by=["day", "site"])
    swell.write("duck/_SUCCESS", "")
    for folder, count in [("out", 20), ("arrow", 4), ("duck", 4), ("polars", 4)]:
        done = swell.sql(f"SELECT n, site, day FROM '{folder}/' ORDER BY n")
        assert done.rows == rows[:count], done.err


def test_files_are_matched_by_their_columns_names(swell):
    pq.write_table(pa.table({"a": [1], "b": ["x"]}), swell.folder / "1.parquet")
    pq.write_table(pa.table({"c": [True], "A": [0.5]}), swell.folder / "2.parquet")
    assert read(swell, "*.parquet", filename="from") == [
        {"a": 1, "b": "x", "c": None, "from": "1.parquet"},
        {"a": 0.5, "b": None, "c": True, "from": "2.parquet"},
    ]
    listed = swell.run(pipeline(file("*.parquet", columns={"a": "int64"})))
    listed.assert_failed(1, "2.parquet", "0.5 does not fit the type int64")


def test_a_type_that_we_cannot_hold_is_refused_only_if_it_is_used(swell):
    wide = pa.array([Decimal(1)], pa.decimal256(70, 0))
    pq.write_table(pa.table({"n": [1], "wide": wide}), swell.folder / "in.parquet")
    assert swell.sql("SELECT n FROM read_parquet('in.parquet')").rows == [{"n": 1}]
    swell.sql("SELECT * FROM 'in.parquet'").assert_failed(2, "'wide'", "decimal(70,0)")
    swell.check(pipeline(file("in.parquet"))).assert_failed(2, "'wide'")


def numbered(path, rows=1000, group=100, **options):
    table = pa.table({"n": range(rows), "s": [f"s{n:04}" for n in range(rows)]})
    table = table.append_column("t", table["n"].cast(pa.timestamp("ms")))
    pq.write_table(table, path, row_group_size=group, **options)


@pytest.mark.parametrize(
    ("condition", "groups"),
    [
        ("n = 250", 1),
        ("n > 899", 1),
        ("899 <= n AND s <> ''", 2),
        ("n BETWEEN 150 AND 250.5", 2),
        ("n < -1", 0),
        ("s >= 's0950'", 1),
        ("t < TIMESTAMP '1970-01-01 00:00:00.1'", 1),
        ("n < 5 OR n > 995", 10),
        ("NOT n < 900 OR n::VARCHAR < '2'", 10),
    ],
)
def test_row_groups_are_skipped_by_their_statistics(swell, condition, groups):
    numbered(swell.folder / "in.parquet")
    query = "SELECT count(*) AS rows, sum(n) AS total FROM '{}' WHERE " + condition
    [row] = swell.sql(query.format("in.parquet")).rows
    assert (
        tuple(row.values()) == duckdb.sql(query.format(swell.folder / "in.parquet")).fetchall()[0]
    )
    assert swell.stats["sources"]["in"]["rows"] == 100 * groups


@pytest.mark.parametrize("name", ["in.parquet", "in.arrow"])
def test_a_cut_or_damaged_file_is_an_error_that_names_it(swell, name):
    path = swell.folder / name
    numbered(swell.folder / "plain.parquet")
    swell.run(pipeline(file("plain.parquet"), sink=file(name)))
    whole, dice = path.read_bytes(), random.Random(1)
    for length in [0, 3, len(whole) - 1, *dice.sample(range(len(whole)), 15)]:
        path.write_bytes(whole[:length])
        done = swell.run(pipeline(file(name)))
        assert done.status in (1, 2) and name in done.err, length
    # Only the pages of Parquet have checksums, so other damage may give other values.
    for place in dice.sample(range(len(whole)), 30) + dice.sample(range(-600, 300), 50):
        damaged = bytearray(whole)
        damaged[place] ^= 1 << dice.randrange(8)
        path.write_bytes(damaged)
        done = swell.run(pipeline(file(name)))
        if done.status == 0:
            assert done.out.count("\n") == 1000, place
        else:
            assert done.status in (1, 2) and name in done.err, (place, done.err)


@pytest.mark.parametrize(("nodes", "workers"), [("a", 3), (["a", "b"], 1), (["a", "b", "c"], 2)])
def test_row_groups_are_shared(swell, nodes, workers):
    numbered(swell.folder / "in.parquet")
    query = pipeline(file("in.parquet", node=nodes, order="any"))
    done = swell.run(query, *settings(f"runtime.workers={workers}"))
    assert sorted(row["n"] for row in done.rows) == list(range(1000)), done.err


def test_arrow_crosses_a_pipe_and_a_socket(swell, free_port):
    rows = [{"n": 1, "s": "a"}, {"n": 2, "s": None}]
    words = [PROGRAM, "sql", "--format", "arrow", f"FROM '{swell.write_rows('in.jsonl', rows)}'"]
    stream = subprocess.run(words, cwd=swell.folder, capture_output=True, check=True).stdout
    assert pa.ipc.open_stream(stream).read_all().to_pylist() == rows
    port = free_port()
    server = swell.start(
        pipeline({"type": "socket", "listen": f"127.0.0.1:{port}", "format": "arrow"})
    )
    with call(port) as client:
        client.sendall(stream[:-8])
        assert [server.read_row(), server.read_row()] == rows
        client.sendall(stream[-8:])
    sink = {"type": "socket", "connect": f"127.0.0.1:{port}", "format": "arrow"}
    assert swell.within(".").run(pipeline(file("in.jsonl"), sink=sink)).status == 0
    assert [server.read_row(), server.read_row()] == rows


def test_parquet_in_s3(swell, s3):
    sink = file(f"{s3.url}/all.parquet")
    assert swell.run(pipeline(generate(tuples=1_500_000), sink=sink)).status == 0
    table = pq.read_table(io.BytesIO(s3.get("all.parquet")))
    assert table["seq"].to_pylist() == list(range(1_500_000))
    done = swell.sql(f"SELECT sum(value) AS total FROM '{s3.url}/*.parquet' WHERE seq >= 1400000")
    assert done.rows == [{"total": sum(table["value"][1_400_000:].to_pylist())}], done.err


@pytest.mark.parametrize(
    ("query", "words"),
    [
        (pipeline(file("in.parquet", follow=True)), "read only once"),
        (pipeline(file("in.parquet", on_error="skip")), "no row of Parquet can be skipped"),
        (pipeline(file("in.parquet", encoding="latin1")), "it is for text"),
        (pipeline({"type": "stdin", "format": "parquet"}), "must be a file"),
        (pipeline({"type": "stdin"}, sink=file("out.parquet")), "write a folder"),
        (pipeline(file("in.parquet"), sink=file("out.parquet.gz")), "cannot write such a file"),
        (
            pipeline(
                file("in.parquet"),
                sink={"type": "http", "url": "http://127.0.0.1:1", "format": "arrow"},
            ),
            "apart",
        ),
    ],
)
def test_refusals(swell, query, words):
    numbered(swell.folder / "in.parquet")
    swell.check(query).assert_failed(2, words)


def test_without_the_libraries_a_query_is_told_how_to_get_them(swell):
    numbered(swell.folder / "in.parquet")
    shutil.copy(PROGRAM, swell.folder)
    done = swell.run(pipeline(file("in.parquet")), program=["./swell"])
    assert done.status != 0 and "scripts/fetch-arrow" in done.err
