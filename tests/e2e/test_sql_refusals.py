"""A wrong script gets status 2, its line with a caret, and the cure."""

import pytest

LIVE = "CREATE TABLE live (t TIMESTAMP, k VARCHAR) WITH (path = 't.csv', follow = true);\n"
TIMED = LIVE.replace("VARCHAR)", "VARCHAR, WATERMARK FOR t AS t)")

# What is between « and » has the carets.
MISTAKES = {
    "SELECT k,\n  «vv» FROM 't.csv'": ["line 2", "did you mean 'v'"],
    "SELECT «k» FROM 't.csv' a, 't.csv' b": ["ambiguous", "'a.k' or 'b.k'"],
    "SELECT «v», count(*) FROM 't.csv' GROUP BY k": ["GROUP BY"],
    "SELECT 1 FROM 't.csv' WHERE «count(*)» > 1": ["HAVING"],
    "SELECT k FROM 't.csv' ORDER BY «2»": ["names no item"],
    "SELECT «k + 1» FROM 't.csv'": ["cannot take (string, int64)"],
    "SELECT «lag(v)» FROM 't.csv'": ["OVER"],
    "SELECT 1 «UNION» SELECT 1, 2": ["1 and 2 columns"],
    "SELECT 1 «UNION» SELECT 'a'": ["CAST"],
    "SELECT * FROM «ticks»": ["unknown table", "single quotes"],
    "SELECT * FROM 't.csv' WHERE «GROUP» BY k": ["unexpected"],
    "FROM TUMBLE('t.csv', «k», INTERVAL 1 DAY)": ["expected a time"],
    "FROM «TUMBLE('t.csv', t, INTERVAL 0 DAY)»": ["bad window"],
    "SELECT 1; «SELECT» 2": ["INSERT"],
    "INSERT INTO «o» SELECT 1": ["CREATE TABLE"],
    "CREATE TABLE t WITH (path = 't.csv', «delimeter» = ','); FROM t": ["'delimiter'"],
    "CREATE TABLE t WITH (path = 't.csv', «path» = 'u.csv'); FROM t": ["a second value"],
    "CREATE TABLE t WITH («'connector'» = 'kafka'); FROM t": ["type = 'kafka'"],
    "CREATE TABLE t WITH («'connector'» = 'print'); INSERT INTO t SELECT 1": ["type = 'kafka'"],
    "CREATE TABLE t (k TEXT) WITH (path = 't.csv'); SELECT «total» FROM t": ["infer = true"],
    "CREATE TABLE t WITH (path = «1 + 1»); FROM t": ["bad value"],
    "CREATE TABLE «t» (k TEXT, WATERMARK FOR k AS k) WITH (path = 't.csv'); FROM t": ["strptime"],
    "CREATE TABLE t (u AS «v», WATERMARK FOR u AS u) WITH (path = 't.csv'); FROM t": ["epoch_ms"],
    "CREATE VIEW v WITH («nod» = 'a') AS SELECT 1; FROM v": ["'node'"],
    "SET «runtime.wait» = 'pol'; SELECT 1": ["'poll'"],
    "SET «threads» = 4; SELECT 1": ["runtime.KEY"],
    LIVE + "FROM TUMBLE(live, «t», INTERVAL 1 DAY)": ["WATERMARK", "arrival_time()"],
    LIVE + "FROM live ORDER BY «k»": ["LIMIT"],
    "FROM 't.csv' WHERE EXISTS (FROM unnest([«k»]))": ["outer query"],
    "WITH a AS (SELECT 1) «INSERT» INTO o FROM a": ["WITH before INSERT"],
    "SELECT «ARRAY»(SELECT 1)": ["list(x)"],
    "SELECT «E'»a'": ["escapes"],
    "SELECT [x «FOR» x IN [1]]": ["comprehension"],
    "SELECT f([1], «lambda» x: x)": ["lambda"],
    "SELECT * «EXCEPT» (k) FROM 't.csv'": ["EXCLUDE"],
    "SELECT count(t.«*») FROM 't.csv'": ["as a value"],
    "FROM 't.csv' a «LEFT JOIN» 't.csv' b JOIN 't.csv' c ON true ON true": ["brackets"],
    "FROM «main».t": ["schemas"],
    "FROM stdin ORDER BY «k»": ["LIMIT", "/dev/stdin"],
    "FROM 't.csv' ORDER BY «k» EMIT CHANGES": ["LIMIT", "EMIT CHANGES"],
    "FROM (FROM 't.csv' «EMIT» CHANGES)": ["at the end"],
    "SELECT «now()», count(*) FROM 't.csv' EMIT CHANGES": ["deleted later"],
    "CREATE TABLE o (a INT PRIMARY KEY, «PRIMARY» KEY (a)) WITH (path = 'o')": ["(a, b)"],
    "CREATE TABLE o (PRIMARY KEY («b»)) WITH (path = 'o'); INSERT INTO o SELECT 1 AS a": ["'b'"],
    TIMED + "FROM live a «JOIN» 't.csv' FOR SYSTEM_TIME AS OF a.t USING (k)": ["WATERMARK"],
}
MISSING = {
    "WITH RECURSIVE r AS (SELECT 1) FROM r": "WITH RECURSIVE",
    "SELECT k FROM 't.csv' GROUP BY ROLLUP (k)": "ROLLUP",
    "SELECT k FROM 't.csv' GROUP BY GROUPING SETS ((k))": "GROUPING SETS",
    "FROM 't.csv' a, LATERAL (SELECT a.v)": "LATERAL",
    "PIVOT 't.csv' ON k": "PIVOT",
    "FROM 't.csv' USING SAMPLE 1": "USING SAMPLE",
    "FROM 't.csv' WHERE (k, v) IN (SELECT k, v FROM 't.csv')": "a row of several values",
    "SELECT (SELECT max(v) FROM 't.csv' WHERE t < a.t) FROM 't.csv' a": "this correlation",
    "SELECT ntile(2) OVER (ORDER BY t) FROM 't.csv'": "'ntile'",
    "FROM glob('t.csv')": "'glob'",
    "UPDATE t SET v = 1": "UPDATE",
    "COPY (SELECT 1) TO 'o.csv'": "COPY",
}
HUGE = {
    "brackets": "SELECT " + "(" * 100_000,
    "subqueries": "SELECT * FROM (" * 20_000,
    "values": "SELECT " + "(SELECT " * 20_000,
    "common tables": "WITH a AS (" * 20_000,
    "signs": "SELECT " + "- " * 100_000 + "x",
    "casts": "SELECT 1" + "::int" * 100_000,
    "windows": "FROM " + "TUMBLE(" * 20_000,
    "joins": "FROM 't.csv'" + " CROSS JOIN 't.csv'" * 1000,
    "aliases": "SELECT 1 a0" + "".join(f", a{i} + a{i} a{i + 1}" for i in range(99)),
    "views": "".join(f"CREATE VIEW v{i} AS SELECT 1;" for i in range(10_001)),
    "options": "SET runtime" + ".a" * 100_000 + " = 1; SELECT 1",
}


@pytest.fixture(autouse=True)
def ticks(swell):
    swell.write("t.csv", "t,k,v\n2024-03-10 05:00:01,a,5\n")


@pytest.mark.parametrize("command", ["run", "check"])
@pytest.mark.parametrize("marked", MISTAKES)
def test_a_mistake_is_shown(swell, marked, command):
    script = swell.write("query.sql", marked.replace("«", "").replace("»", ""))
    done = swell.command(command, script).finish()
    done.assert_failed(2, "query.sql: ", *MISTAKES[marked])
    line, carets = done.err.splitlines()[-2:]
    assert line[carets.index("^") : len(carets)] == marked.split("«")[1].split("»")[0]


@pytest.mark.parametrize("script", MISSING)
def test_a_missing_feature_is_named(swell, script):
    swell.sql(script).assert_failed(2, "line 1", MISSING[script], "is not supported")


@pytest.mark.parametrize("name", HUGE)
def test_a_huge_script_is_refused_in_a_few_lines(swell, name):
    done = swell.sql(HUGE[name])
    done.assert_failed(2, "line 1")
    assert len(done.err) < 1000


def test_a_long_chain_of_views_needs_no_deep_stack(swell):
    views = [f"CREATE VIEW v{i + 1} AS SELECT v FROM v{i};" for i in range(9000)]
    done = swell.sql("\n".join(["CREATE VIEW v0 AS FROM 't.csv';", *views, "FROM v9000"]))
    assert done.rows == [{"v": 5}]


def test_a_type_that_doubles_with_each_view_is_refused(swell):
    views = [f"CREATE VIEW v{i + 1} AS SELECT {{x: a, y: a}} AS a FROM v{i};" for i in range(40)]
    script = f"CREATE VIEW v0 AS SELECT 1 AS a; {''.join(views)} FROM v40"
    swell.sql(script).assert_failed(2, "too many members")
