"""The files that systemd and Kubernetes run a query from."""

import base64
import http.client
import json
import re
import subprocess

import pytest
import yaml
from harness import file, generate, make_certificates, need, pipeline, spread, where

AWKWARD = """-a "b" 'c' $(HOME) ${HOME} %h \\ # é😀"""


def render(swell, system, query, addresses, *words, **keys):
    nodes = {name: {"address": address, "cores": 2} for name, address in addresses.items()}
    cluster = swell.write(
        "cluster.json", {"nodes": nodes, "secret_file": swell.write("secret", "s3cret"), **keys}
    )
    out = swell.folder / "out $x %n"
    run = swell.command(
        "deploy",
        swell.write("query.json", query),
        "--cluster",
        cluster,
        "--render",
        system,
        "--out",
        out,
        "--set=runtime.batch=5",
        *words,
    ).finish()
    assert run.status == 0, run.err
    for path in out.iterdir():
        if (
            b"s3cret" in path.read_bytes()
            or base64.b64encode(b"s3cret") in path.read_bytes()
            or b"PRIVATE" in path.read_bytes()
        ):
            assert path.stat().st_mode & 0o077 == 0
    return out


def render_units(swell, free_port):
    query = pipeline(
        file(swell.write("in.csv", "a\n1\n"), node=AWKWARD), sink=file("result.csv", node="sink")
    ) | {"name": AWKWARD}
    addresses = {name: f"127.0.0.1:{free_port()}" for name in (AWKWARD, "sink")}
    return sorted(
        render(swell, "systemd", query, addresses, tls=make_certificates(swell.folder)).glob(
            "*.service"
        )
    )


def test_the_units_run_the_query(swell, free_port):
    nodes = []
    for unit in render_units(swell, free_port):
        line = re.search("^ExecStart=(.*)$", unit.read_text(), re.M)[1]
        quoted = re.findall(r'"((?:\\.|[^"])*)"|(\S+)', line)
        assert "$" not in line.replace("$$", "") and "%" not in line.replace("%%", "")
        words = [re.sub(r"\\(.)|([$%])\2", r"\1\2", text) or bare for text, bare in quoted]
        nodes.append(swell.command(*words[1:], program=words[:1]))
    assert [node.finish().status for node in nodes] == [0, 0]
    assert (swell.folder / "result.csv").read_text() == "a\n1\n"


@pytest.mark.parametrize(("path", "warns"), [("in.csv", True), ("elsewhere.csv", False)])
def test_columns_are_checked_against_inputs_that_are_here(swell, path, warns):
    swell.write("in.csv", "a\n1\n")
    query = swell.write("query.json", pipeline(file(path), where("b > 1")))
    cluster = swell.write("cluster.json", {"nodes": {"local": {"address": "127.0.0.1:7400"}}})
    words = ("--cluster", cluster, "--render=systemd", "--out=units")
    done = swell.command("deploy", query, *words).finish()
    assert done.status == 0 and ("unknown column 'b'" in done.err) == warns


def test_systemd_accepts_the_units(swell, free_port):
    need("systemd-analyze")
    units = render_units(swell, free_port)
    result = subprocess.run(
        ["systemd-analyze", "verify", *(unit.name for unit in units)],
        cwd=units[0].parent,
        capture_output=True,
        text=True,
    )
    assert (
        result.returncode,
        [line for line in result.stderr.splitlines() if "swell" in line],
    ) == (0, [])


@pytest.mark.parametrize(
    ("source", "kind"), [(generate(), "Deployment"), (generate(tuples=5), "Job")]
)
def test_the_manifests(swell, source, kind):
    query = pipeline(source | {"node": AWKWARD}, sink=file("../out.csv", node="sink"))
    out = render(
        swell, "kubernetes", query, {AWKWARD: "one.example:7400", "sink": "two.example:7401"}
    )
    objects = [
        each for path in sorted(out.iterdir()) for each in yaml.safe_load_all(path.read_text())
    ]
    assert [each["kind"] for each in objects] == [
        "Secret",
        "ConfigMap",
        "Service",
        kind,
        "PersistentVolumeClaim",
        "Service",
        kind,
    ]
    assert all(
        re.fullmatch("[a-z][-a-z0-9]{0,61}[a-z0-9]", each["metadata"]["name"]) for each in objects
    )
    secret, config, service, workload = objects[:4]
    assert base64.b64decode(secret["data"]["secret"]) == b"s3cret"
    shipped, cluster = (json.loads(config["data"][name]) for name in ("query.json", "cluster.json"))
    assert (shipped["runtime"], shipped["sinks"]["out"]["path"]) == ({"batch": 5}, "/data/out.csv")
    assert cluster["nodes"][AWKWARD] == {
        "address": service["metadata"]["name"] + ":7400",
        "cores": 2,
        "metrics": "0.0.0.0:9400",
    }
    [container] = workload["spec"]["template"]["spec"]["containers"]
    assert "--name=" + AWKWARD.replace("$", "$$") in container["args"]
    assert container["resources"]["requests"]["cpu"] == "2000m"
    assert service["spec"]["selector"] == workload["spec"]["template"]["metadata"]["labels"]


def test_what_cannot_be_rendered(swell):
    swell.write(
        "cluster.json",
        {
            "nodes": {
                name: {"address": f"127.0.0.1:{port}"} for port, name in enumerate(("in", "out"), 1)
            }
        },
    )
    for source, words, refusal in [
        ({"type": "stdin"}, ["--render=systemd", "--out=out"], "standard input"),
        (generate(), ["--render=systemd", "--out=."], "write over"),
        (generate(), ["--render=kubernetes", "--out=out"], "secret_file"),
    ]:
        query = swell.write("query.json", spread(pipeline(source)))
        swell.command("deploy", query, "--cluster=cluster.json", *words).finish().assert_failed(
            2, refusal
        )


def manifests(swell, query, **node):
    cluster = {"nodes": {"local": node}, "secret_file": swell.write("secret", "s3cret")}
    words = ("--cluster", swell.write("cluster.json", cluster), "--render=kubernetes", "--out=out")
    done = swell.command("deploy", swell.write("query.json", query), *words).finish()
    objects = yaml.safe_load_all((swell.folder / "out/swell-query.yaml").read_text())
    return {each["kind"]: each for each in objects}, done.out + done.err


@pytest.mark.parametrize(
    ("runtime", "memory", "cores"),
    [({"state_limit": "8GiB"}, "10752Mi", 0.5), ({"workers": 3}, "1792Mi", 3)],
)
def test_a_pod_has_the_resources_of_its_query(swell, runtime, memory, cores):
    found, _ = manifests(swell, pipeline(generate()) | {"runtime": runtime})
    [container] = found["Deployment"]["spec"]["template"]["spec"]["containers"]
    assert container["resources"]["limits"]["memory"] == memory
    assert container["resources"]["requests"]["cpu"] == f"{cores * 1000:.0f}m"
    assert (
        json.loads(found["ConfigMap"]["data"]["cluster.json"])["nodes"]["local"]["cores"] == cores
    )


def test_a_changed_query_has_new_jobs_and_the_same_volume(swell):
    def names(tuples):
        found, _ = manifests(swell, pipeline(generate(tuples=tuples), sink=file("out.csv")))
        return [found[kind]["metadata"]["name"] for kind in ("Job", "PersistentVolumeClaim")]

    first, again, changed = names(1), names(1), names(2)
    assert first == again and first[0] != changed[0] and first[1] == changed[1]


@pytest.mark.parametrize(("length", "advised"), [(10, False), (270_000, True)])
def test_a_large_query_is_applied_on_the_server(swell, length, advised):
    _, said = manifests(swell, pipeline(generate(), where(f"payload <> '{'x' * length}'")))
    assert ("--server-side" in said) == advised


def test_a_node_on_ipv6_answers_probes_there(swell, free_port):
    port = free_port()
    node = {"address": f"[::1]:{free_port()}", "metrics": f"0.0.0.0:{port}"}
    query = swell.write("query.json", pipeline({"type": "stdin"}))
    cluster = swell.write("cluster.json", {"nodes": {"local": node}})
    run = swell.command("node", query, "--cluster", cluster, "--name=local", "--listen=::1")
    run.write('{"a":1}\n')
    run.read_row()
    for host in ("::1", "127.0.0.1"):
        probe = http.client.HTTPConnection(host, port)
        probe.request("GET", "/healthz")
        assert probe.getresponse().status == 200


def test_the_files_keep_the_checkpoint_folder(swell):
    query = spread(pipeline(generate(rate=1), sink={"type": "discard"}))
    addresses = {"in": "one:7400", "out": "two:7400"}
    out = render(swell, "systemd", query, addresses, "--state=state")
    runtime = json.loads((out / "query.json").read_text())["runtime"]
    assert runtime["checkpoint"]["path"] == str(swell.folder / "state")

    render(swell, "kubernetes", query, addresses, "--state=state")
    objects = list(yaml.safe_load_all((out / "swell-query.yaml").read_text()))
    runtime = json.loads(objects[0]["data"]["query.json"])["runtime"]
    assert runtime["checkpoint"]["path"] == "/data/checkpoints"
    assert [each["kind"] for each in objects].count("PersistentVolumeClaim") == 2
