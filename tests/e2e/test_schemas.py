"""The schemas and the parser agree on each key, and on each wrong value that a schema can know."""

import copy
import json
import re

import pytest
from harness import ROOT, SANITIZED, make_certificates
from jsonschema import Draft7Validator

pytestmark = pytest.mark.skipif(SANITIZED, reason="it starts the program thousands of times")

ODD = "zzzzzzzzzzzz"
MISSING = object()
WRONG = [MISSING, ODD, True, -1, 0, 1.5, 10**18, [], [7], {}]
# The parser's refusals of a value for its kind, and not for what it means.
OF_KIND = re.compile(
    "(?<!address): this key is missing"  # Slurm gives a node its address.
    "|unknown (key|value)|, expected (a string|true or false|an object|a list of"
    '|one of|a number from|a whole number|a duration such as "250|a number of bytes|"HOST:)'
)

HEAD = {"$schema": "schema.json", "version": 1}
TEXT = {"format": "csv", "columns": {"n": "int64"}, "infer": True, "on_error": "fail"}
TEXT |= {"delimiter": ",", "header": True, "skip_lines": 0, "decimal": ".", "nulls": ["NA"]}
TEXT |= {"encoding": "utf-8", "timestamp_format": "%Y-%m-%d", "timezone": "UTC"}
TEXT |= {"pad_short_rows": False}
TIME = {"column": "seq", "unit": "ms", "delay": "1s", "idle": "1s", "ahead": "1h"}
LOAD = {"type": "generate", "tuples": 1, "time": {"column": "seq", "unit": "ms", "delay": "0s"}}
SOURCES = [
    {"type": "file", "path": "in.csv", "follow": False, **TEXT},
    {"type": "stdin", **TEXT},
    {"type": "socket", "listen": "127.0.0.1:1", **TEXT},
    LOAD | {"duration": "1s", "tuple_bytes": 64, "rate": [{"rate": 5, "for": "1s"}], "time": TIME},
    LOAD | {"rate": 5, "time": {"expression": "seq", "unit": "s"}},
    {"type": "nexmark", "stream": "bid", "events": 1, "rate": 1, "seed": 1},
]
ONE = {"input": "in"}
TWO = {"left": "in", "right": "in", "on": "left.seq = right.seq", "within": "1s"}
GROUPED = {"type": "aggregate", **ONE, "group_by": ["value"], "select": ["count(*)"]}
TABLE = {"type": "file", "path": "in.csv", **TEXT}
OPERATORS = [
    {"type": "filter", **ONE, "where": "true"},
    {"type": "route", **ONE, "routes": [{"name": "all", "where": "true"}]},
    {"type": "map", **ONE, "select": ["seq"]},
    {"type": "union", "inputs": ["in"]},
    GROUPED | {"window": {"type": "tumbling", "size": "1d", "timezone": "UTC"}},
    GROUPED | {"window": {"type": "sliding", "size": "2s", "every": "1s"}},
    GROUPED | {"window": {"type": "session", "gap": "1s"}},
    {"type": "top", **ONE, "by": "value", "limit": 1, "group_by": "value"}
    | {"window": {"type": "count", "size": 2, "every": 1}},
    {"type": "join", **TWO, "kind": "left", "select": ["left.seq"]},
    {"type": "lookup", **ONE, "table": TABLE, "on": "n = value", "kind": "left", "select": "n"},
    {"type": "sort", **ONE, "by": ["value"], "slack": 1},
    {"type": "nearby", **TWO, "select": ["count(*)"]},
    {"type": "shed", **ONE, "fraction": 0.5, "seed": 1},
]
CSV = {"format": "csv", "spreadsheet": True}
SINKS = [
    {"type": "stdout", **CSV},
    {"type": "file", "path": "out.csv", **CSV},
    {"type": "socket", "connect": "127.0.0.1:1", **CSV},
    {"type": "measure"},
]
OF_NODE = {"wait": "wave", "latency_budget": "1ms", "wave": {"sleep": "1ms"}, "batch": 8}
OF_NODE |= {"coalesce": True, "stages": "inline", "queues": "adaptive", "state_limit": "1GiB"}
OF_NODE |= {"schedule": "dynamic", "workers": 2, "metrics": "127.0.0.1:1"}
OF_NODE |= {"rules": {"queue_events": True, "speculation": True, "random": True}}
OF_NODE |= {"power": {"percent_per_percent": 1, "cap_watts": 9, "interval": "1s", "cooldown": "1s"}}
RUNTIME = {"transport": "tcp", "provider": "tcp", "frame_bytes": 4096, "nodes": {"a": OF_NODE}}
RUNTIME |= {"credits": {"buffers": 9, "every": 1, "send_buffers": 1}, **OF_NODE}
NODE = {"address": "127.0.0.1:1", "listen": "127.0.0.1", "ssh": "a", "cores": 1, "metrics": "a:2"}
CLUSTER = {**HEAD, "secret_file": "in.csv", "nodes": {"a": NODE}, "peer_timeout": "1s"}
CLUSTER |= {"tls": {"ca": "ca.pem", "certificate": "node.pem", "key": "node.key"}}
CLUSTER |= {"connect_timeout": "1s"}
# Its query is missing, which shows only once all of it has been read.
EXPERIMENT = {**HEAD, "name": "n", "query": "absent.json", "set": {}, "grid": {"a": [1]}}
EXPERIMENT |= {"repeats": 1, "warm_up": "1s", "instances": 1, "timeout": "1s", "check": True}
EXPERIMENT |= {"search": {"p99": "1s", "from": 1, "to": 9, "for": "1s"}}


def query(source=LOAD, sink=SINKS[-1], **keys):
    return {
        "sources": {"in": {"node": "a"} | source},
        "sinks": {"out": {"node": "a", **ONE} | sink},
    } | keys


ARRIVAL = {"time": {"arrival": True}}
# Each has its kind, a document, and the place in it that it is about.
SAMPLES = [
    *(("query", query(ARRIVAL | each), ("sources", "in")) for each in SOURCES),
    *(
        ("query", query(operators={"op": {"node": ["a"]} | each}), ("operators", "op"))
        for each in OPERATORS
    ),
    *(("query", query(sink=each), ("sinks", "out")) for each in SINKS),
    ("query", query(name="n", runtime=RUNTIME, operators={}, **HEAD), ()),
    ("cluster", CLUSTER, ()),
    ("experiment", EXPERIMENT, ()),
]


def validator(kind):
    schema = json.loads((ROOT / f"schemas/{kind}.schema.json").read_text())
    Draft7Validator.check_schema(schema)
    return Draft7Validator(schema)


def places_in(value, path=()):
    yield path, value
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places_in(item, (*path, key))


def changed(document, path, value):
    inner = document = copy.deepcopy(document)
    for key in path[:-1]:
        inner = inner[key]
    if value is MISSING:
        del inner[path[-1]]
    else:
        inner[path[-1]] = value
    return document


def refusal(swell, kind, document):
    name = swell.write("sample.json", document)
    words = {
        "query": ["check", name],
        "cluster": ["check", "query.json", "--cluster", name],
        "experiment": ["bench", name, "--out", "results"],
    }
    done = swell.command(*words[kind]).finish()
    assert done.status in (0, 2), done.err
    return "" if done.status == 0 or "absent.json" in done.err else done.err


def listed_in(message):
    return set(re.findall(r"'([^']*)'", message.rpartition("expected")[2]))


@pytest.mark.parametrize(("kind", "document", "focus"), SAMPLES)
def test_they_agree(swell, kind, document, focus):
    swell.write("in.csv", "n\n1\n")
    swell.write("query.json", query())
    if kind == "cluster":
        make_certificates(swell.folder)
    schema = validator(kind)
    schema.validate(document)
    assert refusal(swell, kind, document) == ""

    faults = []
    for path, value in places_in(document):
        if path[: len(focus)] != focus:
            continue
        trials = [((*path, ODD), 1)] if isinstance(value, dict) else []
        for place, wrong in trials + [(path, wrong) for wrong in WRONG if path]:
            trial = changed(document, place, wrong)
            errors, message = list(schema.iter_errors(trial)), refusal(swell, kind, trial)
            if not message if errors else OF_KIND.search(message):
                faults.append((place, wrong, message or errors[0].message))
            for error in errors:
                if error.validator == "additionalProperties" and place[-1] == ODD:
                    # A table knows `follow` only to explain why it has none.
                    known = listed_in(message) - ({"follow"} if "table" in place else set())
                    assert known == set(error.schema["properties"])
                if error.validator == "enum" and wrong == ODD:
                    assert listed_in(message) == set(error.validator_value)
    assert not faults, faults


@pytest.mark.parametrize("kind", ["query", "cluster", "experiment"])
def test_the_samples_have_every_key_and_type(kind):
    used = set()
    for document in (sample[1] for sample in SAMPLES if sample[0] == kind):
        for path, value in places_in(document):
            used |= {*path, *([value] if path[-1:] == ("type",) else [])}
    for path, value in places_in(validator(kind).schema):
        if path[-1:] == ("properties",):
            assert {*value, *value.get("type", {}).get("enum", [])} <= used


def test_the_examples_fit():
    for path in [*ROOT.glob("examples/**/*.json"), *ROOT.glob("bench/experiments/*.json")]:
        document = json.loads(re.sub(r"(?m)^\s*//.*", "", path.read_text()))
        kind = (
            "query" if "sources" in document else "cluster" if "nodes" in document else "experiment"
        )
        assert validator(kind).is_valid(document) == (path.parent.name != "library"), path
