"""The manual's functions are the registry's, and their examples are true here and in DuckDB."""

import difflib
import re

import duckdb
import pytest
from harness import ROOT, columns, file, pipeline

PAGE = (ROOT / "docs/reference/functions.md").read_text()
SCALARS, AGGREGATES = PAGE.split("## Aggregates")
ROW = re.compile(r"^\| `(\w+)\(.* \| `(.*)` \| `(.*)` \|$", re.MULTILINE)


def examples(text):
    return {
        name: [cell.replace(r"\|", "|") for cell in cells] for name, *cells in ROW.findall(text)
    }


def as_text(text):
    return [
        f"coalesce(({example})::varchar, 'NULL') AS \"{name}\""
        for name, (example, _) in examples(text).items()
    ]


@pytest.fixture
def source(swell):
    return file(swell.write("in.csv", "x,s\n1,a\n2,b\n2,c\n7,\n"))


def test_the_page_is_what_the_program_prints(swell):
    assert swell.command("functions").finish().out == PAGE
    assert list(examples(swell.command("functions", "PAD").finish().out)) == ["lpad", "rpad"]
    swell.command("functions", "nvl").finish().assert_failed(2, "use ifnull(a, b)")


@pytest.mark.parametrize(
    ("text", "kind"), [(SCALARS, "map"), (AGGREGATES, "aggregate")], ids=["scalars", "aggregates"]
)
def test_each_example_gives_its_answer(swell, source, text, kind):
    answers = {name: answer for name, (_, answer) in examples(text).items()}
    assert len(answers) == text.count("\n| `")
    done = swell.run(pipeline(source, {"type": kind, "select": as_text(text)}))
    assert (done.status, done.rows[0]) == (0, answers)
    database = duckdb.connect()
    database.execute("SET TimeZone = 'UTC'")
    theirs = database.execute(
        f"SELECT {', '.join(as_text(text))} FROM read_csv(?)", [str(swell.folder / "in.csv")]
    )
    assert dict(zip(answers, theirs.fetchone(), strict=True)) == answers


def test_a_function_that_only_duckdb_has_is_never_corrected_to_another(swell):
    ours = set(
        re.findall(r"`(\w+)[(`]", "\n".join(line.split(" | ")[0] for line in PAGE.splitlines()))
    )
    theirs = {
        name for (name,) in duckdb.sql("SELECT function_name FROM duckdb_functions()").fetchall()
    }
    near = [
        name for name in sorted(theirs - ours) if difflib.get_close_matches(name, ours, cutoff=0.8)
    ]
    lacking = [name for name in near if not any(name in each for each in ours)]
    assert len(lacking) > 20
    for name in lacking:
        assert "did you mean" not in swell.command("functions", name).finish().err, name


@pytest.mark.parametrize(
    ("expression", "status", "words"),
    [
        ("strptme(s, '%Y')", 2, ["did you mean 'strptime'?"]),
        ("sinh(x)", 2, ["unknown function 'sinh'", "`swell functions` lists"]),
        ("explode(x)", 2, ["the unnest operator"]),
        ("(x * 50)::decimal(4,2)", 1, ["'(x * 50)::decimal(4,2)'", "given 100"]),
        ("x::decimal(18,17) * 9", 1, ["overflow", "'x::decimal(18,17) * 9'", "given 2.000"]),
        ("[s]::int64[]", 1, ["'[s]::int64[]'", "given '[a]'"]),
        ("strptime(s, '%Y')", 1, ["strptime(s", "given 'a'"]),
        ("strftime(now(), '%Q')", 2, ["strftime", "%Q"]),
        ("regexp_replace(s, '(', '')", 2, ["regexp_replace", "'('"]),
        ("regexp_extract_all('a', s || '[')", 1, ["a bad pattern", "'a['"]),
        ("from_base64(s)", 1, ["'from_base64(s)'", "given 'a'"]),
        ("printf('%d', s)", 1, ["printf(", "'a'"]),
        ("json_extract('1', '$[')", 2, ["json_extract", "'$['"]),
        ("make_date(2023, 2, x + 28)", 1, ["make_date(", "29"]),
        ("repeat(s, 1_000_000_000_000)", 1, ["repeat(", "16 MiB"]),
        ("now() AT TIME ZONE 'Oslo'", 2, ["'Oslo'"]),
    ],
)
def test_a_fault_names_the_expression_and_the_value(swell, source, expression, status, words):
    swell.run(pipeline(source, columns(expression))).assert_failed(status, *words)


def test_a_keyword_of_a_call_may_be_a_column(swell):
    rows = swell.write_rows("in.jsonl", [{"all": [7, 8], "trailing": [" a "], "both": " b "}])
    source = file(rows, columns={"all": "int64[]", "trailing": "string[]"})
    select = columns("abs(all[1]) AS x", "trim(trailing[1]) AS y", "trim(both) AS z")
    assert swell.run(pipeline(source, select)).rows == [{"x": 7, "y": "a", "z": "b"}]
