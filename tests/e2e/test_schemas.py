"""The schemas are those that the program generates, and an editor's validator agrees with it."""

import copy
import json
import re

import pytest
from harness import ROOT, SANITIZED
from jsonschema import Draft7Validator

pytestmark = pytest.mark.skipif(SANITIZED, reason="it starts the program hundreds of times")

ODD = "zzzzzzzzzzzz"
MISSING = object()
WRONG = [MISSING, ODD, True, -1, 1.5, [], [7], {}]

# The program's refusals of a value for its kind, and not for what it means.
OF_KIND = re.compile(
    "this key is missing|unknown (key|value)|, expected (a string|true or false|an object|a list of"
    '|one of|a number from|a whole number|a duration such as "250|a number of bytes|"HOST:)'
)

# One declaration gives both the check and the schema of a key, so one key of each type is enough.
LOAD = {"type": "generate", "rate": [{"rate": 5, "for": "1s"}], "tuple_bytes": 64, "node": ["a"]}
QUERY = {
    "version": 1,
    "sources": {"in": LOAD},
    "operators": {
        "op": {"type": "aggregate", "input": "in", "group_by": ["value"], "select": "count(*)"}
        | {"window": {"type": "count", "size": 2}},
        "least": {"type": "sort", "input": "op", "by": "value", "slack": 1},
    },
    "sinks": {"out": {"type": "file", "input": "least", "path": "out.csv", "spreadsheet": True}},
    "runtime": {"batch": 8, "wait": "wave", "metrics": "127.0.0.1:1"},
}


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


@pytest.mark.parametrize("kind", ["query", "cluster", "experiment"])
def test_the_files_are_generated(swell, kind):
    generated = swell.command("schema", kind).finish().out
    name = f"schemas/{kind}.schema.json"
    assert generated == (ROOT / name).read_text(), f"run: build/swell schema {kind} > {name}"


@pytest.mark.parametrize("section", QUERY)
def test_a_validator_and_the_program_agree(swell, section):
    schema = validator("query")
    schema.validate(QUERY)
    assert swell.check(QUERY).status == 0
    faults = []
    for path, value in places_in(QUERY[section], (section,)):
        trials = [((*path, ODD), 1)] if isinstance(value, dict) else []
        for place, wrong in trials + [(path, wrong) for wrong in WRONG]:
            trial = changed(QUERY, place, wrong)
            errors, done = list(schema.iter_errors(trial)), swell.check(trial)
            assert done.status in (0, 2), done.err
            if done.status == 0 if errors else OF_KIND.search(done.err):
                faults.append((place, wrong, done.err or errors[0].message))
    assert not faults, faults


def test_every_key_has_help():
    for kind in ("query", "cluster", "experiment"):
        for path, value in places_in(validator(kind).schema):
            if isinstance(value, dict) and value.get("additionalProperties") is False:
                assert all(key["description"] for key in value["properties"].values()), path


def test_the_examples_fit():
    for path in [*ROOT.glob("examples/**/*.json"), *ROOT.glob("bench/experiments/*.json")]:
        document = json.loads(re.sub(r"(?m)^\s*//.*", "", path.read_text()))
        if "clocks" in document:  # A processor's profile, which the manual's example reads.
            continue
        kind = (
            "query" if "sources" in document else "cluster" if "nodes" in document else "experiment"
        )
        assert validator(kind).is_valid(document) == (path.parent.name != "library"), path
