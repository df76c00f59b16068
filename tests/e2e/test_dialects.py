"""Files that other tools have misread. Each gives its right rows, or a clear error."""

import bz2
import json
import subprocess
from pathlib import Path

import pytest
from harness import call, columns, file, pipeline, wait_for

CASES = [
    json.loads(line)
    for line in (Path(__file__).parent / "cases/reading.jsonl").read_text().splitlines()
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_a_reported_case(swell, case):
    for name, text in case["files"].items():
        swell.write(name, text.encode(case.get("encoding", "utf-8")))
    done = swell.run(case["query"])
    assert (done.status, done.rows) == (0, case["rows"]), done.err


def read(swell, text, name="in.txt", **keys):
    return swell.run(pipeline(file(swell.write(name, text), **keys)))


def assert_reads(done, values, warning=None):
    assert (done.status, [list(row.values()) for row in done.rows]) == (0, values), done.err
    assert warning in done.err if warning else "warning" not in done.err, done.err


@pytest.mark.parametrize(
    ("text", "keys", "values", "warning"),
    [
        ("1,NA,4\n2,3,5\n", {}, [[1, None, 4], [2, 3, 5]], '"header"'),
        ("1,-,4\n2,3,5\n", {"nulls": ["-"]}, [[1, None, 4], [2, 3, 5]], '"header"'),
        (",0,1\n0,5,6\n", {}, [[0, 5, 6]], None),
        ('a\tb\nx\t"p\ny\tq"\n', {}, [["x", '"p'], ["y", 'q"']], '"quote": ""'),
        ('a\tb\nx\t"p\ny\tq"\n', {"quote": '"'}, [["x", "p\ny\tq"]], None),
        ('a\tb\n1\t"p\nq"\n2\tr\n', {}, [[1, "p\nq"], [2, "r"]], None),
        ('a,b\n1,"p\n2,q"\n', {}, [[1, "p\n2,q"]], "could each be a row"),
        ('a,zip\n"St,\nTown",1\n"Rd,\nCity",2\n', {}, [["St,\nTown", 1], ["Rd,\nCity", 2]], None),
        ('n\tb\n1\t"if:\n\tx"\n2\tr\n', {}, [[1, "if:\n\tx"], [2, "r"]], None),
        (
            'n\tb\n1\t"A"\n2\t"B"\n3\t"C\n4\tD"\n',
            {},
            [[1, '"A"'], [2, '"B"'], [3, '"C'], [4, 'D"']],
            '"quote": ""',
        ),
        ("#a,b\nx,late\ny,2\nz,3\n", {}, [["x", "late"], ["y", "2"], ["z", "3"]], "mostly numbers"),
        ('a,b\nx,y\n# In,"p, q"\n', {}, [["x", "y"], ["# In", "p, q"]], None),
        ("name\nid\nname\n", {}, [["id"], ["name"]], "read like the others"),
        ("a,b\nb,a\nx,y\n", {}, [["b", "a"], ["x", "y"]], "read like the others"),
        ("p\n+1.4155550100\n", {}, [["+1.4155550100"]], "plus sign"),
        ("p\n$5\n$10\n", {}, [["$5"], ["$10"]], "has a unit"),
        (b"a\ncaf\xc3\xa9\nna\xc3", {"on_error": "skip"}, [["café"]], "not UTF-8"),
        (b"a\ncaf\xe9", {}, [["café"]], "Windows-1252"),
        ("t\n9999-12-31 23:59:59\n", {"timezone": "-06:00"}, [["9999-12-31T23:59:59Z"]], None),
        ('a,b\n1,"p\nq, r"\n', {}, [[1, "p\nq, r"]], None),
        ('a,b\nx,"p\ny,q"\n', {}, [["x", "p\ny,q"]], "could each be a row"),
        ('line\n"GET /" 200\nup\n', {}, [['"GET /" 200'], ["up"]], '"quote": ""'),
        ("a,b\n'x,y','it''s'\n", {"quote": "'"}, [["x,y", "it's"]], None),
        ('a,b\n"x",1\n', {"quote": ""}, [['"x"', 1]], None),
        ('a,b\n"\\"x\\\\",1\n', {}, [['"x\\', 1]], '"escape"'),
        ('a,b\n"C:\\dir\\",1\n', {}, [["C:\\dir\\", 1]], None),
        ('a,b\n"x^"y",1\n', {"escape": "^"}, [['x"y', 1]], None),
        ("# by me\na,b\nx,y\n# end\n#f,w\n", {}, [["x", "y"], ["#f", "w"]], '"comment"'),
        ("# by me, today\na,b\nx,y\n", {}, [["x", "y"]], '"comment"'),
        ("# x,y\n1,2\n", {}, [[1, 2]], None),
        ("colour,n\n#fff,1\nred,2\n", {}, [["#fff", 1], ["red", 2]], None),
        (';a,"b\n' * 300 + "a,b\n;\n1,2\n", {"comment": ";"}, [[1, 2]], None),
        ('#x\n{"a":1}\n#y\n', {"comment": "#"}, [[1]], None),
        ('a,b\n1,2\n\ufeff"a","b"\n3,4\n', {}, [[1, 2], [3, 4]], "header is repeated"),
        ("a,b\n1,2\nb,a\n4,3\n", {}, [[1, 2], [3, 4]], "header is repeated"),
        ("[id],b\n1,2\n", {}, [[1, 2]], None),
        ("v\n+1\n-2\n", {}, [[1], [-2]], None),
        ("v\n+44\n+1\n", {}, [["+44"], ["+1"]], "plus sign"),
        ("v\n1\n-inf\nNull\n#N/A\nnan\n", {}, [[1], [None], [None], [None], [None]], None),
        ("v\nn/a\nNa\n", {}, [["n/a"], ["Na"]], None),
        ('a,b\n1,"101,102"\n2,"103,104,105"\n', {}, [[1, 101102], [2, 103104105]], '"decimal"'),
        ('a,b\n1,"1,102.5"\n', {}, [[1, 1102.5]], None),
        ('{"a":{"x":1,"y":2},"a":{"x":3}}\n', {}, [[{"x": 3}]], None),
        ('{"a":[1,NaN,-Infinity],"b":"NaN"}\n', {}, [[[1, None, None], "NaN"]], None),
        ('{"\\udc00":["\\ud83d\\ude00\\ud83d"]}\n', {}, [[["\U0001f600\ufffd"]]], None),
        ('{"a":1}\n{"a":2} {"a":3},{"a":4}\n\ufeff{"a":5}\n', {}, [[1], [2], [3], [4], [5]], None),
        ('{"a":1}\r{"a":2}\r', {}, [[1], [2]], None),
        ('{"a":[\n' + '{"b":1},\n' * 300 + '{"b":1}]}\n', {}, [[[{"b": 1}] * 301]], None),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_the_kinds_of_those_cases(swell, text, keys, values, warning):
    assert_reads(read(swell, text, **keys), values, warning)


@pytest.mark.parametrize(
    ("delimiter", "cell", "value"),
    [("\t", '"Open road', '"Open road'), (",", '"say \\"hi\\""', 'say "hi"')],
)
def test_quoting_is_settled_however_late_it_shows(swell, delimiter, cell, value):
    rows = [("n", "t"), *((n, "plain") for n in range(30_000)), (1, cell), (2, "x"), (3, '12"')]
    done = read(swell, "".join(f"{n}{delimiter}{text}\n" for n, text in rows))
    assert [row["t"] for row in done.rows[30_000:]] == [value, "x", '12"']


def test_a_short_row_that_starts_with_a_number_sign_is_bad(swell):
    read(swell, "# tickets\nid,n\n#1,1\n#2\n").assert_failed(1, "line 4", '"comment"')


def test_the_lines_of_joined_objects_are_counted_once(swell):
    done = read(swell, '{"a":1}{"a":2}\n{"a":3} {"a":}\n')
    done.assert_failed(1, "line 2")
    assert done.rows == [{"a": 1}, {"a": 2}, {"a": 3}]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"quote": "''"}, "one ASCII character"),
        ({"quote": ";", "delimiter": ";"}, "delimiter"),
        ({"quote": "", "escape": "\\"}, "inside quotes"),
        ({"comment": '"', "quote": '"'}, "the quote too"),
        ({"format": "jsonl", "quote": "'"}, "it is for CSV"),
    ],
)
def test_marks_that_cannot_be_honoured(swell, keys, words):
    read(swell, "a\n1\n", **keys).assert_failed(2, words)


@pytest.mark.parametrize("plain_rows", [0, 200_000])
def test_windows_text_is_decided_once(swell, plain_rows):
    text = "t\n" + "plain\n" * plain_rows + "Spaß…\n" + "plain\n" * 50_000 + "Köln\n"
    done = read(swell, text.encode("cp1252"))
    assert [row["t"] for row in done.rows if row["t"] != "plain"] == ["Spaß…", "Köln"]
    assert done.err.count("Windows-1252") == 1


def test_json_with_one_broken_character_stays_utf8(swell):
    done = read(swell, '{"a":"ö"}\n{"a":"'.encode() + b'\xc3"}\n', on_error="skip")
    assert_reads(done, [["ö"]], "not UTF-8")


def test_a_feed_has_the_same_converter(swell, free_port):
    port = free_port()
    source = {"type": "socket", "listen": f"127.0.0.1:{port}", "encoding": "windows-1258"}
    run = swell.start(pipeline(source))
    with call(port) as client:
        client.sendall("id,city\n1,Saigon".encode("cp1258"))
    assert run.read_row() == {"id": 1, "city": "Saigon"}


def zstd(*words):
    done = subprocess.run(["zstd", *words], input=b"a\n1\n", capture_output=True, check=True)
    return done.stdout


def test_zstd_with_a_long_window_or_a_frame_to_skip(swell):
    assert_reads(read(swell, zstd("--long=31")), [[1]])
    for number in (0x50, 0x57, 0x5F):
        assert_reads(read(swell, bytes([number]) + b"\x2a\x4d\x18\1\0\0\0x" + zstd()), [[1]])


@pytest.mark.parametrize(("text", "level"), [(b"a\n1\n", 1), (b"a\n1\n", 5), (b"", 9)])
def test_bzip2_is_refused_by_name(swell, text, level):
    read(swell, bz2.compress(text, level)).assert_failed(2, "bzip2")


def test_a_file_that_is_cut_short_while_it_is_read(swell):
    rows = 3_000_000
    swell.write("in.csv", "n\n" + "1234567\n" * rows)
    run = swell.start(pipeline(file("in.csv", columns={"n": "int64"}, infer=False), columns("n")))
    wait_for(lambda: run.has_output(within_s=1))
    with (swell.folder / "in.csv").open("r+") as shortened:
        shortened.truncate(2 + 8 * (rows - 1000) + 3)
    run.finish().assert_failed(1, "in.csv", "was cut from")
    assert set(run.out.splitlines()) == {'{"n":1234567}'}
