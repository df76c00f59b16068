"""Files as people save them, read through the real program."""

import array
import fcntl
import gzip
import json
import os
import resource
import termios
import time
from random import Random

import pytest
from harness import SANITIZED, call, columns, file, pipeline, spread, where
from saving import random_table, saved, zstd

SEEDS = range(int(os.environ.get("SWELL_SEEDS", "8" if SANITIZED else "40")))


def keys_from_check(swell, source):
    keys = swell.check(pipeline(source)).out.split("as keys of the source:")[1].splitlines()
    return json.loads("{" + "".join(key for key in keys if key.strip()[:2] != "//") + "}")


def write_in_pieces(process, data, random):
    """Each is written only once the one before has been read."""
    pipe, unread, at = process.popen.stdin, array.array("i", [0]), 0
    while at < len(data):
        at += pipe.write(data[at : at + random.choice([1, 1, 2, 3, 7, 40])])
        while fcntl.ioctl(pipe, termios.FIONREAD, unread) == 0 and unread[0] > 0:
            assert process.popen.poll() is None, process.finish().err
            time.sleep(0)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_table_reads_the_same_however_it_is_saved(swell, seed):
    random = Random(seed)
    table = random_table(random, random.choice([3, 20, 3000]))
    source = file(swell.write("in", saved(random, table)))
    done = swell.run(pipeline(source))
    assert (done.status, done.rows) == (0, table), done.err

    # What `check` prints says the same.
    done = swell.run(pipeline(source | keys_from_check(swell, source)), "--quiet")
    assert (done.rows, done.err) == (table, "")


@pytest.mark.parametrize("seed", SEEDS)
def test_any_split_of_the_bytes_gives_the_same_rows(swell, seed):
    random = Random(1000 + seed)
    table = random_table(random, 12)
    data = saved(random, table)
    # A pause, or a second in all, ends the sample of a pipe. A busy machine may cause either.
    for _ in range(5):
        process = swell.start(pipeline({"type": "stdin"}))
        write_in_pieces(process, data[:1], random)
        start = time.monotonic()
        write_in_pieces(process, data[1:], random)
        if time.monotonic() < start + 0.2:
            break
    assert (process.finish().rows, process.status) == (table, 0), process.err


VALUES = {
    "bool": [True, False],
    "int64": [0, -1, 1234, 2024, 2**63 - 1, -(2**63)],
    "float64": [0.1, 1.234, -2.5e-300, 1e21, 5e-324, 1.7976931348623157e308, 123456.789, 7],
    "string": ["", " ", "NA", "null", "007", "1,5", "a;b", "\t", "|", '"', "\r", "\r\n x", "é\0"],
    "date": ["0001-01-01", "2024-02-29"],
    "timestamp": ["1969-12-31T23:59:59.999999999Z", "2024-03-10T05:00:00Z"],
    "json": [[1, "a,b"], {"k": None}, "NA", 1.5, ""],
}
NAMES = ["a", "A", "1", "2024-01-01", " b ", "c;d", "e,f", 'g"', "h\ni", "{", "sep=", "j.k", "é"]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("extension", ["csv", "jsonl"])
def test_what_a_sink_writes_a_source_reads_back(swell, seed, extension):
    random = Random(seed)
    types = {n: random.choice(list(VALUES)) for n in random.sample(NAMES, random.randint(1, 5))}
    rows = [{n: random.choice([*VALUES[t], None]) for n, t in types.items()} for _ in range(30)]
    rows = [row for row in rows if extension != "csv" or set(map(str, row.values())) != {"None"}]
    sink = file(f"out.{extension}")
    source = file(swell.write_rows("in.jsonl", rows), columns=types)
    assert swell.run(pipeline(source, sink=sink)).status == 0
    done = swell.run(pipeline(sink | {"columns": types}))
    assert done.rows == rows, done.err


def test_a_decimal_mark_carries_over_to_a_like_file(swell):
    swell.write("g/1.csv", "a\tb\n1.234,5\tx\n")
    swell.write("g/more/2.csv", "a\tb\n1.234\ty\n")
    assert [row["a"] for row in swell.run(pipeline(file("g/**"))).rows] == [1234.5, 1234]


def test_check_gives_only_keys_that_hold_for_every_file(swell):
    swell.write("g/1.csv", "Title\n\na,b,c\nx,1.5,NA\n")
    swell.write("g/2.csv", "a;b;c\ny;2,5;NA\n")
    source = file("g/*.csv")
    pasted = keys_from_check(swell, source)
    assert pasted == {"columns": {"a": "string", "b": "float64"}}
    assert swell.run(pipeline(source | pasted)).rows == swell.run(pipeline(source)).rows


def test_a_comment_that_ends_like_a_star_hides_no_column(swell):
    source = file(swell.write("in.csv", "a,b\n1,2\n"))
    assert swell.run(pipeline(source, where("a = 1 -- was b.*"), columns("b"))).rows == [{"b": 2}]


def test_the_files_of_a_glob_are_matched_by_name(swell):
    swell.write("data [1]/a.csv", "")
    swell.write("data [1]/b.csv", "id,day,price\n1,03/04/2024,2.5\n")
    swell.write("data [1]/c/d.csv", gzip.compress(b"PRICE;note;day\n1,5;x;25/04/2024\n"))
    swell.write("data [1]/c/e.csv", "id\nthree\n")
    swell.write("data [1]/.hidden.csv", "id\n9\n")
    query = pipeline(file("data [1]/**/*.csv", columns={"id": "int64"}))
    done = swell.run(query)
    assert done.rows == [
        {"id": 1, "day": "2024-04-03", "price": 2.5, "note": None},
        {"id": None, "day": "2024-04-25", "price": 1.5, "note": "x"},
    ]
    done.assert_failed(1, "e.csv, line 2", "three")
    query["sinks"]["out"] |= file("data [1]/b.csv")
    swell.run(query).assert_failed(2, "it would write over")


@pytest.mark.parametrize("compress", [gzip.compress, zstd])
def test_a_compressed_file_that_is_cut_short_fails_after_its_rows(swell, compress):
    data = compress("".join(f"{n}\n" for n in ["n", *range(200_000)]).encode())
    done = swell.run(pipeline(file(swell.write("in.csv.gz", data[:-99]), on_error="skip")))
    done.assert_failed(1, "in.csv.gz, line", "cut short")
    assert [row["n"] for row in done.rows] == list(range(len(done.rows))) != []


def test_a_followed_file_and_a_socket_have_dialects_too(swell, free_port):
    port = free_port()
    swell.write("log.csv", "Log\r\n\r\nk;v\r\nä;1,5\r\n".encode("utf-16"))
    assert swell.start(pipeline(file("log.csv", follow=True))).read_row() == {"k": "ä", "v": 1.5}
    process = swell.start(pipeline({"type": "socket", "listen": f"127.0.0.1:{port}"}))
    for text in (b'[{"a": 1},\n{"a":\n2}]', b'{\n"a": 1\n}{"a": 2}'):
        with call(port) as client:
            client.sendall(text)
        assert [process.read_row(), process.read_row()] == [{"a": 1}, {"a": 2}]


def test_only_the_columns_that_are_read_are_sent(swell):
    swell.write("in.csv", "n,Big\n" + "".join(f"{n},{'x' * 1000}\n" for n in range(1000)))
    for condition, least, most in (("n > 997", 0, 50_000), ("n > 997 AND big > ''", 1e6, 2e6)):
        done = swell.run(spread(pipeline(file("in.csv"), where(condition), columns("n"))))
        assert done.rows == [{"n": 998}, {"n": 999}]
        assert least < sum(link["bytes"] for link in swell.stats["links"]) < most


def test_text_for_a_spreadsheet_is_no_formula(swell):
    rows = [{"=a": text, "n": -1} for text in ("=1+1", " +x", "-2", "@x", "\t=1", "a;=1", "ok")]
    sink = {"type": "stdout", "format": "csv", "spreadsheet": True}
    done = swell.run(pipeline(file(swell.write_rows("in.jsonl", rows)), sink=sink))
    cells = ["'=1+1", '"\' +x"', "'-2", "'@x", '"\'\t=1"', '"a;=1"', "ok"]
    assert done.out == "'=a,n\n" + "".join(f"{cell},-1\n" for cell in cells)
    swell.run(pipeline(file("in.jsonl"), sink=sink | {"format": "jsonl"})).assert_failed(2, "CSV")


@pytest.mark.parametrize(
    "keys",
    [
        {"delimiter": ";;"},
        {"delimiter": '"'},
        {"header": 1},
        {"header": False, "format": "jsonl"},
        {"skip_lines": -1},
        {"decimal": ";"},
        {"nulls": [1]},
        {"encoding": "klingon"},
        {"encoding": "utf-16//IGNORE"},
        {"timestamp_format": "yyyy"},
        {"timezone": "Europe/Olso"},
    ],
)
def test_a_wrong_override_is_refused(swell, keys):
    done = swell.check(pipeline({"type": "stdin", **keys}))
    done.assert_failed(2, f"sources.in.{next(iter(keys))}")


@pytest.mark.parametrize(
    ("name", "start", "limit"),
    [
        ("line.csv", b"a\n1\nx", "16 MiB"),
        ("header.csv", b"abcd", "16 MiB"),
        ("quote.csv", b'a,b\n1,1\n2,"' + b"2\n" * 1000, "quote never closed"),
        ("line.jsonl", b'{"a":"', "16 MiB"),
        ("array.json", b'[{"a":"', "16 MiB"),
        ("deep.jsonl", b'{"a":' * 100_000 + b"1" + b"}" * 100_000 + b"\n", "limit of 128"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_gibibyte_past_a_limit_is_refused_in_little_memory(swell, name, start, limit):
    os.truncate(swell.folder / swell.write(name, start), 1 << 30)

    def cap():
        if not SANITIZED:
            resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    swell.run(pipeline(file(name)), preexec_fn=cap).assert_failed(1, name, limit)
