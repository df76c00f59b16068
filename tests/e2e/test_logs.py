"""Logs, with a real nginx; and JSON documents that keep their rows under a key."""

import contextlib
import http.client
import json
import signal
import subprocess

import pytest
from harness import ROOT, call, file, need, pipeline, wait_for, wait_until_still


def read(swell, text, **keys):
    return swell.run(pipeline(file(swell.write("in.log", text), **keys)))


def given(rows):
    return [{name: value for name, value in row.items() if value is not None} for row in rows]


def test_a_pattern_gives_typed_columns_and_a_line_that_misses_it_is_bad(swell):
    keys = {"pattern": r"(?P<level>[A-Z]+) (?<took>\d+)ms(?: (?P<note>.*))?"}
    text = b"INFO 12ms caf\xe9\r\n\nWARN 7ms\n  at Main.java\n"
    done = read(swell, text, on_error="skip", **keys)
    assert done.rows == [
        {"level": "INFO", "took": 12, "note": "caf\ufffd"},
        {"level": "WARN", "took": 7, "note": None},
    ]
    read(swell, text, **keys).assert_failed(1, "in.log, line 4", "pattern")
    read(swell, text, pattern="(").assert_failed(2, "pattern")
    read(swell, text, pattern="(a)").assert_failed(2, "pattern")


def test_an_access_log_is_known_by_its_content(swell):
    done = read(
        swell,
        r"""
::1 - ann [31/Jan/2026:10:00:00 +0100] "GET /a?b=1 HTTP/2.0" 200 5 "-" "a \x22b\x22" 0.250
10.0.0.1 - - [31/Jan/2026:09:00:01 +0000] "\x16\x03" 400 0 "-" "-" "1.2.3.4"
10.0.0.2 - - [31/Jan/2026:09:00:02 +0000] "POST / HTTP/1.0" 304 -
""",
    )
    first, second, third = given(done.rows)
    assert first == {
        "remote_addr": "::1",
        "remote_user": "ann",
        "time": "2026-01-31T09:00:00Z",
        "method": "GET",
        "path": "/a?b=1",
        "protocol": "HTTP/2.0",
        "status": 200,
        "bytes": 5,
        "user_agent": 'a "b"',
        "request_time": 0.25,
    }
    assert (second["status"], second["forwarded_for"], "method" in second) == (
        400,
        "1.2.3.4",
        False,
    )
    assert (third["method"], third["status"]) == ("POST", 304)
    read(swell, "junk\n", format="nginx").assert_failed(1, "line 1")


def test_syslog(swell):
    text = """<34>1 2026-01-31T09:00:00.5Z host su 12 ID47 [a b="c\\]"] it failed
2026-01-31T10:00:01+01:00 host sshd[7]: hello: there
Jan  5 09:00:02 host kernel: oops
"""
    first, second, third = given(read(swell, text, format="syslog").rows)
    assert first == {
        "time": "2026-01-31T09:00:00.5Z",
        "host": "host",
        "app": "su",
        "pid": "12",
        "message": "it failed",
        "facility": 4,
        "severity": 2,
        "message_id": "ID47",
        "data": '[a b="c\\]"]',
    }
    assert list(second.values()) == ["2026-01-31T09:00:01Z", "host", "sshd", "7", "hello: there"]
    assert (third["time"][4:], third["message"]) == ("-01-05T09:00:02Z", "oops")


def test_logfmt(swell):
    text = 'level=info took=12 msg="two \\"words\\"" cached\ntook=0.5 level=warn\nno pairs here\n'
    done = read(swell, text, format="logfmt", on_error="skip")
    assert given(done.rows) == [
        {"level": "info", "took": 12, "msg": 'two "words"', "cached": True},
        {"level": "warn", "took": 0.5},
    ]
    assert swell.stats["sources"]["in"]["bad"] == 1


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\n  \n"])
def test_line_ends_and_keys_in_two_cases(swell, end):
    text = end.join(["id=1 ID=2", "id=3", "ID=4", ""])
    assert given(read(swell, text, format="logfmt").rows) == [
        {"id": 1, "ID": 2},
        {"id": 3},
        {"ID": 4},
    ]
    listed = read(swell, text, format="logfmt", columns={"id": "int64"}, infer=False)
    assert [row["id"] for row in listed.rows] == [1, 3, 4]


@pytest.mark.parametrize("indent", [None, 2])
def test_records(swell, indent):
    rows = [{"n": n, "s": '}]"'} for n in range(20_000)]
    decoy = {"items": [{"n": -1}], "s": "data"}
    text = json.dumps({"x": decoy, "data": {"x": [decoy], "items": rows}, "n": 5}, indent=indent)
    assert read(swell, text + text, records="data.items").rows == rows + rows
    read(swell, text, records="items").assert_failed(2, "no array", "items")
    assert read(swell, text[:-20], records="data.items").status == 1


@contextlib.contextmanager
def nginx(swell, port):
    need("nginx")
    swell.write(
        "nginx.conf",
        f"""daemon off; master_process off; pid nginx.pid; events {{}}
        http {{
          client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
          uwsgi_temp_path .; scgi_temp_path .;
          log_format timed '$remote_addr - $remote_user [$time_local] "$request" $status '
                           '$body_bytes_sent "$http_referer" "$http_user_agent" $request_time';
          access_log access.log timed;
          server {{ listen 127.0.0.1:{port};
                   location / {{ return 200; }} location /bad {{ return 503; }} }}
        }}""",
    )
    with subprocess.Popen(
        ["nginx", "-p", swell.folder, "-c", "nginx.conf", "-e", "stderr"]
    ) as process:
        try:
            call(port).close()
            yield process
        finally:
            process.kill()


def test_the_example_follows_nginx_through_rotation(swell, free_port):
    port, log = free_port(), swell.folder / "access.log"
    script = (ROOT / "examples/errors.sql").read_text()
    assert len([line for line in script.splitlines() if not line.startswith("--")]) < 10
    with nginx(swell, port) as server:
        query = swell.start_sql(script)
        wait_until_still([query.pid])
        client = http.client.HTTPConnection("127.0.0.1", port)
        for generation in range(3):
            for n in range(100):
                client.request(
                    "GET", "/bad" if n % 10 == 0 else '/"a"', headers={"User-Agent": '"é'}
                )
                client.getresponse().read()
                if n == 50:
                    log.rename(swell.folder / f"access.log.{generation}")
                if n == 60:
                    server.send_signal(signal.SIGUSR1)
                    wait_for(log.exists)
                    wait_until_still([query.pid])
        wait_until_still([query.pid])
    query.signal(signal.SIGTERM)
    rows = query.finish().rows
    assert sum(row["requests"] for row in rows) == 300, query.err
    assert round(sum(row["requests"] * row["error_rate"] for row in rows)) == 30
    assert all(row["minute"].endswith(":00Z") and row["p95"] >= 0 for row in rows)
