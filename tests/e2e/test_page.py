"""The page of --ui, in Chromium."""

import base64
import json
import os
import shutil
import signal

import pytest
from harness import PATIENCE_S, SANITIZED, call, generate, need, pipeline, spread, wait_for, where
from nodes import start_live
from playwright.sync_api import expect, sync_playwright
from watching import SLOW, get

MARKUP = "<img src=x onerror=alert(1)><b>&amp;"
TOKEN = "0123456789:abcdef"
ROWS = {"type": "stdin", "columns": {"n": "int64"}}


@pytest.fixture(scope="module")
def browser():
    need("chromium")
    quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
    # No name resolves, so the browser can call nothing but loopback.
    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as driver:
        yield driver.chromium.launch(
            executable_path=shutil.which("chromium"), args=[*quiet, offline]
        )


@pytest.fixture
def visit(browser):
    """Opens a port's page. The test fails if that logs an error, or calls another site."""
    expect.set_options(timeout=PATIENCE_S * 1000)
    context = browser.new_context()
    errors = []

    def open_page(port, width=1280):
        call(port).close()
        home = f"http://127.0.0.1:{port}/"
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 900})
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        page.on("pageerror", errors.append)
        page.on("dialog", errors.append)
        page.on("request", lambda ask: ask.url.startswith(home) or errors.append(ask.url))
        page.goto(home)
        return page

    yield open_page
    context.close()
    # A page goes on calling a run that has ended.
    assert [error for error in errors if "ERR_CONNECTION_REFUSED" not in str(error)] == []


@pytest.fixture
def port(free_port):
    return free_port()


def with_page(port):
    return f"--ui=127.0.0.1:{port}"


def test_the_graph_shows_the_slow_operator_and_what_it_holds_back(swell, port, visit):
    query = pipeline(generate(), where("true"), SLOW, sink={"type": "discard"})
    swell.start(spread(query), with_page(port))
    page = visit(port)
    expect(page.locator(".vertex .name")).to_have_text(["in", "op0", "op1", "out"])
    expect(page.locator(".node")).to_have_count(4)
    expect(page.locator("#verdict")).to_contain_text("The bottleneck is operator 'op1'")
    expect(page.locator(".vertex.bottleneck .name")).to_have_text("op1")
    expect(page.locator(".edge.held")).to_have_count(2)
    expect(page.locator(".edge text").last).to_contain_text("/s")
    assert "swell_operator_busy_seconds_total" in get(port, "/metrics")[1]
    page.close()


def test_rows_update_by_keyboard_and_markup_stays_text(swell, port, visit):
    source = {"type": "stdin", "columns": {MARKUP: "string", "n": "int64"}, "on_error": "skip"}
    source["time"] = {"column": "n", "unit": "s", "delay": "0s"}
    query = pipeline(source)
    query["sinks"][MARKUP] = query["sinks"].pop("out")
    run = swell.start(query | {"name": MARKUP}, with_page(port))
    run.write(json.dumps({MARKUP: MARKUP, "n": 10}) + "\n")
    page = visit(port, width=375)
    page.locator(".vertex").first.focus()
    page.keyboard.press("Enter")
    expect(page.locator("#sample th").first).to_contain_text(MARKUP)
    expect(page.locator("#sample td").first).to_have_text(MARKUP)

    run.write(json.dumps({MARKUP: "second", "n": 20}) + "\n")
    run.write(json.dumps({MARKUP: "tardy", "n": 5}) + "\n" + json.dumps({"n": MARKUP}) + "\n")
    expect(page.locator("#sample")).to_contain_text("second")
    expect(page.locator("#rejects")).to_contain_text("before the watermark")
    expect(page.locator("#rejects")).to_contain_text("tardy")
    expect(page.locator("#rejects li", has_text="Bad in")).to_contain_text(MARKUP)
    expect(page.locator("#query")).to_have_text(MARKUP)
    assert page.locator("img, b").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 375

    assert run.finish().status == 0
    expect(page.locator("#trouble")).to_contain_text("The query has ended.")
    swell.start(pipeline(ROWS), with_page(port))
    expect(page.locator("#state")).to_have_text("1 of 1 nodes running")
    page.close()


def test_a_hundred_operators(swell, port, visit):
    query = pipeline(generate(rate=100), *[where("true")] * 100, sink={"type": "discard"})
    for number, operator in enumerate(query["operators"].values()):
        operator["node"] = f"n{number % 3}"
    swell.start(query, with_page(port))
    page = visit(port)
    expect(page.locator(".vertex")).to_have_count(102)
    page.get_by_role("button", name="op99", exact=True).click()
    expect(page.locator("#sample td").first).not_to_be_empty()
    page.close()


def test_a_script_on_several_nodes_and_workers(swell, port, visit):
    script = """SET runtime.parallel = ['a', 'b'];
      CREATE TABLE load WITH (type = 'generate', rate = 1000, node = 'a');
      SELECT value % 3 AS k, count(*) AS n FROM load GROUP BY k
      QUALIFY rank() OVER (ORDER BY n) = 1"""
    swell.start_sql(script, with_page(port), "--state=state", "--set=runtime.workers=2")
    page = visit(port)
    expect(page.locator(".vertex", has_text="aggregate")).to_have_count(2)
    expect(page.locator("#text")).to_contain_text("QUALIFY")
    expect(page.locator("#checkpoints")).to_contain_text("Age of the last")
    page.close()


def test_a_lost_node_ends_a_run_and_the_page_says_why(swell, port, visit):
    run = swell.start(spread(pipeline(ROWS)), with_page(port))
    page = visit(port)
    expect(page.locator("#state")).to_have_text("2 of 2 nodes running")
    os.kill(run.children()[1], signal.SIGKILL)
    expect(page.locator("#trouble")).to_contain_text("lost node 'out'")


def test_the_page_and_top_outlast_a_restart(swell, port, visit):
    query = spread(pipeline(generate(rate=100), sink={"type": "discard"}))
    run = swell.start(query, with_page(port), "--state=state")
    page = visit(port)
    expect(page.locator("#checkpoints")).to_contain_text("Age of the last")
    top = swell.command("top", str(run.pid), "--json")
    top.read_row()
    os.kill(run.children()[1], signal.SIGKILL)
    expect(page.locator("#trouble")).to_contain_text("A node was lost")
    wait_for(lambda: (top.read_row()["checkpoints"] or {}).get("restarts"))
    page.close()
    run.signal(signal.SIGTERM)
    assert "the run has ended" in top.finish().err


def test_top_serves_a_cluster_and_shows_a_node_that_stops_answering(swell, ports, port, visit):
    nodes = start_live(swell, ports, peer_timeout="600s")
    swell.command("top", "--cluster=in.cluster", with_page(port))
    page = visit(port)
    expect(page.locator("#state")).to_have_text("3 of 3 nodes running")
    nodes[1].signal(signal.SIGSTOP)
    expect(page.locator("#trouble")).to_contain_text("Node op0 is lost")
    expect(page.locator(".node.lost")).to_have_count(1)
    nodes[1].signal(signal.SIGCONT)
    expect(page.locator("#trouble")).to_be_hidden()
    page.close()


def test_the_host_header_is_checked(swell, port):
    swell.start(pipeline(ROWS), with_page(port), "--ui-host=swell.example")
    for host in ("localhost", "127.0.0.1:9", "[::1]:80", "SWELL.example:443"):
        assert get(port, "/", Host=host)[0] == 200
    for host in ("evil.example", "127.0.0.1.evil.example", "10.0.0.1", ""):
        assert [get(port, path, Host=host)[0] for path in ("/", "/api/view", "/metrics")] == [
            403
        ] * 3
    assert get(port, "/../etc/passwd")[0] == 404


def test_off_loopback_it_needs_a_token(swell, port):
    swell.run(pipeline(ROWS), f"--ui=0.0.0.0:{port}").assert_failed(2, "SWELL_UI_TOKEN")
    swell.start(pipeline(ROWS), with_page(port), env=os.environ | {"SWELL_UI_TOKEN": TOKEN})
    basic = base64.b64encode(f"anyone:{TOKEN}".encode()).decode()
    for path in ("/", "/api/plan", "/metrics"):
        for wrong in ("", "Bearer ", f"Bearer {TOKEN}x", "Basic !", f"Basic {TOKEN}"):
            assert get(port, path, Authorization=wrong)[0] == 401
        for right in (f"Bearer {TOKEN}", f"Basic {basic}"):
            assert get(port, path, Authorization=right)[0] == 200


@pytest.mark.parametrize("as_script", [False, True])
def test_secrets_never_appear(swell, port, as_script):
    url = "http://user:hun'hunter2@127.0.0.1:1/hook/hunter3?key=hunter4"
    env = os.environ | {"KEY": "hunter-five"}
    if as_script:
        script = f"""CREATE TABLE t (n BIGINT) WITH (type = 'stdin', format = 'jsonl');
          CREATE TABLE o WITH (type = 'http', url = '{url.replace("'", "''")}',
            -- the team's old token = 'hunter7'
            headers = /* both */ {{'X-Own': 'hunter6', 'Authorization': '${{KEY}}'}});
          INSERT INTO o SELECT n AS token FROM t WHERE token = 5"""
        run = swell.start_sql(script, with_page(port), env=env)
    else:
        sink = {"type": "http", "url": url, "headers": {"X-Own": "hunter6}", "X-Key": "${KEY}"}}
        run = swell.start(pipeline(ROWS, sink=sink), with_page(port), env=env)
    run.await_log("the page is at")
    plan = wait_for(lambda: (text := get(port, "/api/plan")[1]).count('"is_final":true') and text)
    assert "127.0.0.1:1" in plan and ("WHERE token = 5" in plan) == as_script
    assert "hunter" not in plan + get(port, "/api/view")[1] + get(port, "/metrics")[1]


@pytest.mark.skipif(SANITIZED, reason="it is about layout")
@pytest.mark.parametrize("width", [375, 1280])
def test_a_report_fits_its_width(swell, browser, width):
    swell.write("query.json", pipeline(generate(tuples=1000), sink={"type": "measure"}))
    grid = {"runtime.wait": ["auto", "interrupt"], "sources.in.tuple_bytes": [128, 16384]}
    swell.write("plan.json", {"query": "query.json", "grid": grid, "repeats": 1})
    assert swell.command("bench", "plan.json", "--out", "out").finish().status == 0
    page = browser.new_page(viewport={"width": width, "height": 900})
    page.goto((swell.folder / "out/report.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("h2").first.inner_text() == "What won"
    assert not page.locator("pre").is_visible()
    charts = " ".join(page.locator("svg").all_text_contents())
    assert all(
        words in charts for words in ("against latency", "p99.9", "Tuple bytes of in", "16.4 k")
    )
    page.close()
