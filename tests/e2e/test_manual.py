"""Runs the examples of the manual, and follows its links."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from harness import (
    BUILD,
    PATIENCE_S,
    PROGRAM,
    ROOT,
    SANITIZED,
    call,
    columns,
    file,
    make_certificates,
    pipeline,
)

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
# Each of these is one session, whose blocks follow on from each other.
LESSONS = [ROOT / "docs/tutorial.md", *sorted((ROOT / "docs/guides").glob("*.md"))]
# scripts/reference.py runs the examples of this one.
OPERATORS = ROOT / "docs/reference/operators.md"
BLOCK = re.compile(r"(<!-- not run: .* -->\n)?^```(\w+)\n((?s:.*?))^```", re.MULTILINE)
# It has every column that an example names.
ROW = {"taken": "2025-01-01T00:00:00Z", "symbol": "S", "price": 2, "size": 3}
ROW |= {"Speed IAS in knots": 250, "Flight Date": "2002-07-02", "properties": {"felt": 1}}


def examples(*languages, marked=False):
    found = [
        pytest.param(text, id=f"{page.stem}-{number}")
        for page in PAGES
        if page not in [*LESSONS, OPERATORS]
        for number, (mark, language, text) in enumerate(BLOCK.findall(page.read_text()))
        if language in languages and bool(mark) == marked
    ]
    assert found
    return found


def example_in(page, language="json"):
    blocks = BLOCK.findall((ROOT / page).read_text())
    return next(text for _, each, text in blocks if each == language)


@pytest.fixture
def desk(swell):
    """A folder like the checkout, with the manual's own query and cluster in it."""
    for name, target in {"build": BUILD, "examples": ROOT / "examples"}.items():
        (swell.folder / name).symlink_to(target)
    for name in ("readings.csv", "chain.json"):
        swell.write(name, (ROOT / "examples" / name).read_text())
    swell.write("query.json", example_in("docs/reference/queries.md"))
    swell.write("cluster.json", example_in("docs/reference/clusters.md"))
    swell.write("secret", "s3cret")
    return swell


def commands_in(session):
    """After "$ ", and after "> " where one goes on."""
    return "\n".join(line[2:] for line in session.splitlines() if line[:2] in ("$ ", "> "))


def output_in(session):
    return [line for line in session.splitlines() if line[:2] not in ("$ ", "> ")]


def shell(desk, script, strictness="-euo pipefail"):
    if SANITIZED and "cmake" in script:
        pytest.skip("the installed library would need the sanitizer's flags")
    if SANITIZED and "parquet" in script:
        pytest.skip("no sanitizer can load Arrow's module")
    environment = os.environ | {"HOME": str(desk.folder), "PATH": f"{BUILD}:{os.environ['PATH']}"}
    options = {"cwd": desk.folder, "env": environment, "timeout": 5 * PATIENCE_S, "text": True}
    return subprocess.check_output(["bash", *strictness.split(), "-c", script], **options)


def test_every_language_is_tested():
    found = {block[1] for page in PAGES for block in BLOCK.findall(page.read_text())}
    assert found == {"console", "sh", "json", "sql", "cpp", "pycon"}  # test_wheel.py runs the last.


@pytest.mark.parametrize("text", examples("console"))
def test_a_session_prints_what_it_shows(desk, text):
    text = text.replace("\\\n", "")
    assert shell(desk, commands_in(text)).splitlines() == output_in(text)


@pytest.mark.parametrize("page", LESSONS, ids=lambda page: page.stem)
def test_a_lesson_goes_as_it_is_told(desk, page, free_port, request):
    """A block of SQL or JSON is saved under the name in its first line."""
    text = page.read_text().replace("127.0.0.1:8099", f"127.0.0.1:{free_port()}")
    if "127.0.0.1:19092" in text and not SANITIZED:
        text = text.replace("127.0.0.1:19092", request.getfixturevalue("broker").address)
    script, shown = ["trap 'kill $(jobs -p) 2> /dev/null || true' EXIT"], []
    for _, language, block in BLOCK.findall(text):
        if language == "console":
            script.append(commands_in(block))
            shown += output_in(block)
        else:
            more, name = re.match(r"(?:--|//) (more of )?(\S+)\n", block).groups()
            script.append(f"printf %s {shlex.quote(block)} >> {name}")
            script += [f"WEBHOOK=http://127.0.0.1:1 swell check {name} > /dev/null"] * bool(more)
    # A `tail` whose reader has left ends with a signal.
    assert shell(desk, "\n".join(script), "-eu").splitlines() == shown


def test_the_generated_parts_of_the_reference_are_up_to_date():
    words = [sys.executable, ROOT / "scripts/reference.py", "--check", f"--swell={PROGRAM}"]
    subprocess.run(words, check=True, timeout=PATIENCE_S)


@pytest.mark.parametrize("text", examples("sh"))
def test_a_script_succeeds(desk, text):
    shell(desk, text)


@pytest.mark.parametrize("text", examples("sh", marked=True))
def test_a_script_that_is_not_run_names_real_things(swell, text):
    for path in re.findall(r"\b(?:scripts|bench)/[\w./-]+", text):
        assert (ROOT / path).exists()
    for words in re.findall(r"\bswell (deploy .*)", text):
        swell.command(*shlex.split(words)).finish().assert_failed(2, "query.json")


@pytest.mark.parametrize("text", examples("json"))
def test_json_works(desk, text, free_port):
    value = json.loads(text if text.startswith("{") else "{" + text + "}")
    if "listen" in value:
        port = free_port()
        process = desk.start(pipeline(value | {"listen": f"127.0.0.1:{port}"}))
        with call(port) as client:
            client.sendall(json.dumps(ROW).encode() + b"\n")
            assert process.read_row() == ROW
        return
    if "grid" in value:
        words = ["--set=sources.load.tuples=100", "--out=results"]
        shorter = {"repeats": 1, "warm_up": "1ms"}
        done = desk.command("bench", desk.write("experiment.json", value | shorter), *words)
    elif "nodes" in value or "tls" in value:
        make_certificates(desk.folder)
        desk.write("cluster.json", json.loads(example_in("docs/reference/clusters.md")) | value)
        done = desk.command("check", "query.json", "--cluster", "cluster.json")
    else:
        done = desk.start(json.loads(example_in("docs/reference/queries.md")) | value)
    assert done.finish().status == 0, done.err


@pytest.mark.parametrize("text", [each for each in examples("sql") if ";" in each.values[0]])
def test_a_script_of_sql_is_planned(desk, text):
    """It may also read the tables of the first script of sql.md."""
    tables = re.findall(
        r"(CREATE TABLE \w+ )(.*?;)", example_in("docs/reference/sql.md", "sql"), re.DOTALL
    )
    others = "".join(start + rest for start, rest in tables if start not in text)
    script = desk.write("query.sql", others + text)
    desk.write("access.log", "")
    desk.write("rates.csv", "shop,rate,since\n")
    done = desk.command("check", script).finish()
    assert (done.status, done.err) == (0, "")


@pytest.mark.parametrize("text", examples("sql", marked=True))
def test_a_script_that_needs_a_broker_gets_as_far_as_calling_it(
    swell, text, free_port, monkeypatch
):
    monkeypatch.setenv("KAFKA_PASSWORD", "unused")
    text = re.sub(
        r"brokers = '.*?'", f"brokers = '127.0.0.1:{free_port()}', retry_for = '0s'", text
    )
    swell.sql(text + "SELECT * FROM orders" * ("INSERT" not in text)).assert_failed(
        1, "cannot reach"
    )


@pytest.mark.parametrize("text", [each for each in examples("sql") if ";" not in each.values[0]])
def test_expressions_have_values(swell, text):
    query = pipeline(file(swell.write_rows("in.jsonl", [ROW])), columns(*text.splitlines()))
    [row] = swell.run(query).rows
    assert all(row.values())


@pytest.mark.parametrize("text", examples("cpp"))
def test_cpp_is_from_an_example_that_is_built(text):
    sources = [path.read_text() for path in (ROOT / "examples").rglob("*.cpp")]
    assert any(" ".join(text.split()) in " ".join(source.split()) for source in sources)


def test_the_channel_example(swell):
    assert swell.command(program=[BUILD / "channel_example"]).finish().out == "5 bytes\n"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text())
    for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", prose):
        target = page.parent / Path(path or page.name)
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            slugs = [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
            assert anchor in slugs, path
    assert page.name == "README.md" or f"({page.relative_to(ROOT)})" in PAGES[0].read_text()
