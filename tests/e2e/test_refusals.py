"""A wrong command line or query is refused with its place and its cure."""

import pytest
from harness import file, generate, pipeline, settings, where

QUERY = pipeline(generate(tuples=1), where("true"))
ROUTE = '{"type":"route","input":"in","routes":[{"name":"%s","where":"true"}]}'


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("version=2", ["version", "not supported"]),
        ("sorces={}", ["sorces", "did you mean 'sources'"]),
        ("sinks={}", ["sinks", "at least one"]),
        ("sources.in.type=generat", ["sources.in.type", "did you mean 'generate'"]),
        ("sources.in.tuples=-1", ["sources.in.tuples", "found -1", "whole number"]),
        ("sources.in.tuples=1.5", ["found 1.5"]),
        ("sources.in.tuple_bytes=8", ["from 24"]),
        ("sources.in.duration=5", ["found 5", '"5s"']),
        ("sources.in.rate=0", ["never come"]),
        ("sources.in.rate=[]", ["sources.in.rate", "empty list"]),
        ('sources.in.rate=[{"rate":1},{"rate":2}]', ["rate[0].for", "missing"]),
        ('sources.in.rate=[{"rate":1,"fro":"1s"}]', ["did you mean 'for'"]),
        ('sources.in.rate=[{"rate":-1,"for":"1s"}]', ["rate[0].rate", "found -1"]),
        ("runtime.power.interval=1ms", ["runtime.power.interval", "from 10ms"]),
        ("runtime.power.percent_per_percent=-1", ["found -1"]),
        ("runtime.power.cap=5", ["cap_watts"]),
        ("sources.in.time={}", ["sources.in.time", "exactly one of"]),
        ("sources.in.node=a.b", ["no dot"]),
        ('sources.in={"type":"stdin","infer":false}', ["columns"]),
        ('sources.in={"type":"stdin","columns":{"a":"int46"}}', ["columns.a", "'int64'"]),
        ('sources.op0={"type":"generate"}', ["same name"]),
        ("operators.op0.where=null", ["operators.op0.where", "missing", "a string"]),
        ("operators.op0.where=true", ["found true", "a string"]),
        ("operators.op0.where=1 +", ["operators.op0.where"]),
        ("operators.op0.input=inn", ["operators.op0.input", "did you mean 'in'"]),
        ("operators.op0.input=op0", ["operators.op0", "cycle"]),
        ("operators.op0.type=joyn", ["did you mean 'join'"]),
        ('operators.op0.node=["a","a"]', ["twice"]),
        ('sinks.out.node=["a","b"]', ["sinks.out.node", "only one"]),
        ("operators.op0=" + ROUTE % "big", ["no stream 'op0'", "op0.big"]),
        ("operators.op0=" + ROUTE % "else", ["routes[0].name", "op0.else"]),
        ('sinks.out={"type":"file","input":"in","path":"o.csv.xz"}', ["cannot write", "format"]),
        ("runtime.wait=wav", ["runtime.wait", "did you mean 'wave'"]),
        ("runtime.transport=smh", ["did you mean 'shm'"]),
        ("runtime.batch=0", ["from 1 to 65536"]),
        ("runtime.frame_bytes=64KB", ['"64KiB"']),
        ("runtime.credits.buffers=0", ["runtime.credits.buffers"]),
        ('runtime={"wave.sleep":"1ms"}', ["dots show nesting"]),
        ("runtime.nodes.locl.wait=poll", ["did you mean 'local'"]),
        ("runtime.nodes.local.credits.every=1", ["both ends"]),
        ("runtime.wait", ["--set", "PATH=VALUE"]),
        ("sources.in.type.deeper=1", ["--set", "has no keys"]),
    ],
)
def test_a_wrong_setting(swell, change, words):
    result = swell.run(QUERY, *settings(change))
    result.assert_failed(2, *words)
    assert result.out == ""
    assert swell.stats["status"] == "failed"
    swell.check(QUERY, *settings(change)).assert_failed(2, *words)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{\n"sources": }', ["line 2", "column 12"]),
        ('{"sources": {"a": {"type": "stdin", "type": "file"}}}', ["sources.a.type", "repeated"]),
        ("[" * 100_000, ["limit of 128"]),
        (" " * (16 << 20) + "{}", ["limit of 16 MiB"]),
        ("[]", ["expected an object"]),
        ("", ["line 1"]),
    ],
    ids=["syntax", "repeated key", "deep", "long", "list", "empty"],
)
def test_a_file_that_is_no_query(swell, text, words):
    swell.run(text).assert_failed(2, "query.json", *words)


@pytest.mark.parametrize(
    ("change", "warning"),
    [
        ("sources.in.ratte=null", "removes nothing, since there is no key 'ratte'"),
        ("operators.op.where=null", "no key 'op'"),
        ("sinks.out.input=in", "operators.op0: nothing reads"),
        ('sources.more={"type":"generate","tuples":1}', "sources.more: nothing reads"),
        (
            'operators.f={"type":"filter","input":"in","where":"true","node":["a","b"]}',
            "operators.f: nothing reads",
        ),
    ],
)
def test_a_likely_slip_gets_one_warning(swell, change, warning):
    for command in (swell.run, swell.check):
        assert "warning" not in command(QUERY).err
        done = command(QUERY, *settings(change))
        assert done.status == 0 and done.err.count("warning") == 1 and warning in done.err


def test_skipping_every_line_gets_a_warning(swell):
    query = pipeline(file(swell.write("in.csv", "title\na\n1\n"), skip_lines=9))
    assert '"skip_lines" leaves out every line' in swell.run(query).err
    assert "warning" not in swell.run(query, "--set=sources.in.skip_lines=1").err


def test_too_many_nodes_or_operators(swell):
    many = [{**where("true"), "node": f"n{n}"} for n in range(257)]
    swell.run(pipeline(generate(), *many)).assert_failed(2, "limit of 256 nodes")
    swell.run(pipeline(generate(), *[where("true")] * 10_001)).assert_failed(2, "limit of 10000")


def test_inferred_live_columns_may_not_feed_a_union(swell):
    query = pipeline({"type": "stdin"}, where("true"))
    query["operators"]["both"] = {"type": "union", "inputs": ["op0", "in"]}
    swell.run(query).assert_failed(2, "sources.in", '"infer": false')


@pytest.mark.parametrize("path", ["in.csv", "./in.csv", "link.csv", "query.json"])
def test_an_input_is_never_written_over(swell, path):
    swell.write("in.csv", "a\n1\n")
    (swell.folder / "link.csv").symlink_to("in.csv")
    swell.run(pipeline(file("in.csv"), sink=file(path))).assert_failed(2, "write over")
    query = swell.write("query.json", pipeline(file("in.csv")))
    swell.command("run", query, "--stats", path).finish().assert_failed(2, "write over")
    assert (swell.folder / "in.csv").read_text() == "a\n1\n"


def test_two_sinks_may_not_share_a_file(swell):
    query = pipeline(generate(tuples=1), sink=file("out.csv"))
    query["sinks"]["again"] = query["sinks"]["out"]
    swell.run(query).assert_failed(2, "sinks.again", "output of 'out'")


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ([], "--help"),
        (["rnu", "query.json"], "did you mean 'run'"),
        (["run"], "QUERY"),
        (["--quiet", "run", "query.json"], "after the command"),
        (["run", "query.json", "--stats", "-"], "takes a file"),
        (["run", "absent.json"], "absent.json"),
        (["run", "query.json", "--statss", "s"], "did you mean '--stats'"),
        (["run", "query.json", "--stats", "nowhere/s"], "cannot write"),
        (["run", "query.json", "--log-level", "loud"], "loud"),
        (["node", "query.json", "--name", "a"], "--cluster"),
    ],
)
def test_a_wrong_command_line(swell, words, expected):
    swell.write("query.json", QUERY)
    swell.command(*words).finish().assert_failed(2, expected)


def test_stats_of_an_unreadable_query_replace_no_other_file(swell):
    swell.write("stats.json", "a\n1\n")
    swell.run(pipeline(file("stats.json", typo=1))).assert_failed(2, "typo")
    assert (swell.folder / "stats.json").read_text() == "a\n1\n"


def test_a_text_that_set_took_for_json_is_explained(swell):
    done = swell.run(pipeline(generate(tuples=1), where("true")), "--set=operators.op0.where=true")
    done.assert_failed(2, """write '"true"'""")
