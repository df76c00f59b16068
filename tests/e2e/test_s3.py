"""Objects and checkpoints in a real S3 server, with static keys."""

import gzip
import json
import signal

import pytest
from harness import columns, file, generate, pipeline, settings, wait_for


def test_a_glob_of_objects(swell, s3):
    s3.put("a b+é/part-10.csv.gz", gzip.compress(b"n\n10\n"))
    s3.put("a b+é/part-2.csv", b"n\n2\n")
    s3.put("a b+é/deeper/part-1.csv", b"n\n1\n")
    query = pipeline(file(f"{s3.url}/*/part-*", order="natural"))
    assert swell.run(query).rows == [{"n": 2}, {"n": 10}]
    assert swell.sql(f"SELECT sum(n) AS n FROM '{s3.url}/'").rows == [{"n": 13}]
    assert swell.sql(f"FROM '{s3.url}/a b+é/part-2.csv'").rows == [{"n": 2}]


def test_a_listing_of_several_pages(swell, s3):
    rows = generate(tuples=1001)
    sink = file(f"{s3.url}/", format="csv", roll={"size": "1B"})
    assert swell.run(pipeline(rows, columns("seq"), sink=sink)).status == 0
    assert swell.sql(f"SELECT count(DISTINCT seq) AS n FROM '{s3.url}/'").rows == [{"n": 1001}]


def test_a_large_object_appears_whole_and_only_on_success(swell, s3):
    def write(select, path):
        source = generate(tuples=20_000)
        return swell.run(
            pipeline(source, columns(select, "repeat('x', 900) AS s"), sink=file(path))
        )

    assert write("(seq || if(seq = 19999, 'x', ''))::BIGINT AS n", f"{s3.url}/out.csv").status == 1
    assert s3.names() == []
    assert [write("seq", path).status for path in ("out.csv", f"{s3.url}/out.csv")] == [0, 0]
    assert s3.get("out.csv") == (swell.folder / "out.csv").read_bytes()
    assert swell.sql(f"SELECT max(seq) AS n FROM '{s3.url}/out.csv'").rows == [{"n": 19_999}]


def test_keys_and_the_endpoint_may_come_from_a_profile(swell, s3, s3_server, monkeypatch):
    s3.put("in.csv", b"n\n1\n")
    endpoint = s3_server.environment["AWS_ENDPOINT_URL"]
    swell.write("config", f"\ufeff[profile p]\r\nregion = eu-west-1\r\nendpoint_url={endpoint}\r\n")
    swell.write("keys", "# mine\n[p]\naws_access_key_id = test\naws_secret_access_key = testsecret")
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.delenv(name)
    query = pipeline(file(f"{s3.url}/in.csv"))
    swell.run(query).assert_failed(2, "there are no keys")
    files = {"AWS_CONFIG_FILE": "config", "AWS_SHARED_CREDENTIALS_FILE": "keys", "AWS_PROFILE": "p"}
    for name, value in files.items():
        monkeypatch.setenv(name, value)
    assert swell.run(query).rows == [{"n": 1}]


@pytest.mark.parametrize("role", ["source", "sink", "folder", "state"])
@pytest.mark.parametrize("fault", ["secret", "server"])
def test_what_is_wrong_is_said(swell, s3, free_port, monkeypatch, role, fault):
    if fault == "secret":
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong-horse")
    else:
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_port()}")
    source = file(f"{s3.url}/in.csv") if role == "source" else generate(tuples=1)
    sink = {"sink": file(f"{s3.url}/out.csv"), "folder": file(f"{s3.url}/")}.get(role)
    done = swell.run(pipeline(source, sink=sink), *(["--state", s3.url] if role == "state" else []))
    done.assert_failed(
        *((2, "SignatureDoesNotMatch") if fault == "secret" else (1, "cannot reach"))
    )
    assert "wrong-horse" not in done.err


def test_a_missing_object_is_refused(swell, s3):
    s3.put("in.csv.old", b"n\n1\n")
    swell.run(pipeline(file(f"{s3.url}/in.csv"))).assert_failed(2, "no object matches")


def sums(swell, s3, nodes):
    total = {"type": "aggregate", "group_by": ["k"], "select": ["count(*) AS n"], "node": nodes}
    source = generate(tuples=30_000, rate=20_000, node="a")
    query = pipeline(source, columns("seq % 1000 AS k"), total, sink=file("out.jsonl", node="a"))
    return swell.start(query, "--state", s3.url, *settings("runtime.checkpoint.every=20ms"))


def saved(swell, s3):
    done = swell.command("state", s3.url, "--json").finish()
    return json.loads(done.out)["checkpoint"] if done.status == 0 else 0


def test_state_in_s3_goes_on_through_kills_and_rescaling(swell, s3):
    for nodes in (["a"], ["a", "b"], ["b", "c"]):
        before = saved(swell, s3)
        process = sums(swell, s3, nodes)
        wait_for(
            lambda before=before, process=process: (
                saved(swell, s3) > before + 1 or process.popen.poll() is not None
            )
        )
        process.signal(signal.SIGKILL)
        process.finish()
    done = sums(swell, s3, ["a"]).finish()
    assert done.status == 0, done.err
    lines = (swell.folder / "out.jsonl").read_text().splitlines()
    assert [json.loads(line)["n"] for line in lines] == [30] * 1000


def test_a_second_run_takes_the_checkpoints_over_and_the_first_fails(swell, s3):
    query = pipeline(generate(rate=100), sink={"type": "discard"})
    words = ("--state", s3.url, *settings("runtime.checkpoint.every=20ms"))
    first = swell.start(query, *words)
    wait_for(lambda: saved(swell, s3))
    first.signal(signal.SIGSTOP)
    second = swell.start(query, *words)
    second.await_log("going on from checkpoint")
    first.signal(signal.SIGCONT)
    first.finish().assert_failed(1, "another run has taken over")
    before = saved(swell, s3)
    wait_for(lambda: saved(swell, s3) > before)
