"""Writes a few well-formed inputs for a fuzzer to start from: seeds.py TARGET FOLDER."""

import gzip
import struct
import sys
from pathlib import Path

VERSION = 4
WHOLE_READS = b"\x0f"


def padded(data):
    return data + bytes(-len(data) % 8)


def text(data):
    return struct.pack("<I", len(data)) + data


def frames(*messages):
    return b"".join(
        struct.pack("<BBBBIIIQ", VERSION, kind, continued, 0, 0, 0, len(padded(body)), number)
        + padded(body)
        for number, (kind, continued, body) in enumerate(messages)
    )


SCHEMA = (
    b"\0\0"
    + struct.pack("<I", 3)
    + b"".join(bytes([kind, 0]) + text(b"c") + bytes(4) for kind in (1, 2, 4))
)
BATCH = b"".join(
    map(
        padded,
        [b"\2\0\0\0\0\1\0", b"\1\0", b"\1", bytes(16), struct.pack("<3I", 0, 2, 5), b"hello"],
    )
)
NOTICE = b"\2" + bytes(4) + text(b"why")

SEEDS = {
    "frames": [
        SCHEMA,
        frames(
            (1, 0, BATCH * 2),
            (6, 0, bytes(8)),
            (1, 1, BATCH[:16]),
            (1, 0, BATCH[16:]),
            (2, 0, b"\0"),
        ),
        # With times, and a watermark.
        frames((1, 0, padded(b"\1\0\0\0\0") + bytes(8) + bytes(16))),
        frames(*((3, 0, struct.pack("<QQ", 8 + received, received)) for received in (0, 4, 8))),
    ],
    "handshake": [
        b"swell\r\n" + bytes([VERSION]) + bytes(120),
        struct.pack("<3I", 1, 1, len(NOTICE)) + NOTICE + struct.pack("<3I", 1, 0xFFFFFFFF, 0),
    ],
}

SEEDS = {name: [WHOLE_READS + seed for seed in seeds] for name, seeds in SEEDS.items()}
TABLES = [
    b'a,b,c\r\n1.5,2024-03-10 05:00Z,"x ""y""\nz"\r\nNA,25/04/2024 1:02 PM,K\xf6ln\r\n',
    b"sep=;\nTitle;;\n\na;b;b;\n1.234,5;Wed, 31 Jan 2024;true;\nTotal;;;\n",
    b'[{"a": 1, "o": {"x": "\\n"}},\n {"a": [2]}]',
]
TABLES += [gzip.compress(TABLES[0]), TABLES[1].decode().encode("utf-16")]
SEEDS["csv"] = [bytes([options]) + table for options in (0, 1, 21, 70) for table in TABLES]
TIMED = b"CREATE TABLE b (WATERMARK FOR t AS t - INTERVAL 1 SECOND) WITH (path='b', follow=true);"
SEEDS["sql"] = [
    b"CREATE TABLE c (i INT PRIMARY KEY, s TEXT) WITH (path = 'c', changes = debezium); SET "
    b"runtime.state_ttl = '1h'; SELECT s, median(i) FROM c GROUP BY s LIMIT 2",
    b"CREATE TABLE o (PRIMARY KEY (s) NOT ENFORCED) WITH (type = discard); INSERT INTO o "
    b"SELECT s, lag(i) OVER (ORDER BY f) FROM 'a' FULL JOIN 'c' USING (s, i, f) EMIT CHANGES",
    b"SELECT DISTINCT s, sum(i) FILTER (f > 0) n, o.a FROM 'a' x GROUP BY ALL HAVING n > 1 "
    b"ORDER BY 2",
    b"SELECT * EXCLUDE (j) REPLACE (i + 1 AS i), o.* FROM 'a' NATURAL FULL JOIN 'empty' LIMIT "
    b"1 OFFSET 2",
    b"WITH w(n) AS (VALUES (1), (NULL)) FROM w UNION ALL BY NAME (SELECT 2 AS n EXCEPT ALL FROM w)",
    b"FROM 'a' x WHERE i NOT IN (SELECT i FROM 'c' WHERE s = x.s) OR EXISTS (FROM 'c' WHERE f "
    b"< x.f)",
    b"SELECT (SELECT count(*) FROM 'c' WHERE i = x.i), (SELECT s FROM 'c' LIMIT 1), i > ALL "
    b"(SELECT 1) FROM 'a' x",
    b"SELECT u, unnest(l) FROM 'a' LEFT JOIN unnest(l) WITH ORDINALITY z(u, n) ON true ORDER "
    b"BY ALL",
    b"SELECT lag(i) OVER w FROM 'a' WINDOW w AS (PARTITION BY s ORDER BY t) QUALIFY rank() "
    b"OVER w < 3",
    b"FROM 'a' x ASOF LEFT JOIN 'c' y USING (s, t) SEMI JOIN 'a' z ON x.i = z.i, 'c' ANTI JOIN"
    b" 'a' USING (i)",
    b"SELECT s, count(*) FROM SESSION('a' PARTITION BY s, t, INTERVAL 5 SECOND) GROUP BY s, "
    b"window_end",
    b"SELECT DISTINCT ON (s) * FROM TUMBLE('a', t, INTERVAL 1 MONTH, timezone => 'Europe/Oslo')",
    b"SET runtime.parallel = ['a', 'b']; CREATE VIEW v (n) WITH (node = 'b') AS SELECT i FROM "
    b"stdin; FROM v",
    b"CREATE TABLE o (a DECIMAL(9, 2), b TEXT[]) WITH (type = discard); EXPLAIN INSERT INTO o "
    b"(a) SELECT 1",
    b"CREATE TABLE c (i INT, u AS epoch_ms(i), WATERMARK FOR u AS u) WITH (path = 'c', "
    b"on_error = 'skip');"
    b"FROM c UNION BY NAME FROM c.late UNION BY NAME FROM c.errors",
    TIMED
    + b"SELECT max(i) FROM TABLE(HOP(TABLE b, DESCRIPTOR(t), INTERVAL 1 DAY, INTERVAL 2 DAY)) "
    b"GROUP BY window_end",
    TIMED
    + b"FROM b x LEFT JOIN b y ON y.t BETWEEN x.t AND x.t + INTERVAL 5 SECOND ORDER BY x.t, y.i",
    TIMED
    + b"SELECT sum(x.i) OVER (ORDER BY x.t ROWS 2 PRECEDING) FROM b x JOIN b FOR SYSTEM_TIME AS "
    b"OF x.t USING (s)",
    TIMED
    + b"FROM TUMBLE(b, t, INTERVAL 1 HOUR) QUALIFY row_number() OVER (PARTITION BY window_end "
    b"ORDER BY i) = 1",
]
SEEDS["expression"] = [
    b"CASE WHEN i BETWEEN 1 AND 9 OR NOT b THEN f * -2e3 % 7 ELSE round(f, i) END AS x",
    b"s || 'a' NOT ILIKE '%_' AND regexp_extract(s, '(a+)', 1) IN (substr(s, i, 2), NULL)",
    b"extract(year FROM date_trunc('week', t + INTERVAL '5' MINUTE)) + epoch_ms(t) AS `a b`",
    b"sum(i) FILTER (b) OVER (RANGE BETWEEN INTERVAL 5 SECOND PRECEDING AND CURRENT ROW)",
    b"position('a' IN trim(LEADING '0' FROM substring(s FROM 2 FOR i)))",
    b"coalesce(TRY_CAST(j AS int64), CAST(d - 1 AS TEXT)::BIGINT, length(split_part(s, ' ', 2)))",
]

if __name__ == "__main__":
    folder = Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(SEEDS[sys.argv[1]]):
        (folder / f"seed-{number}").write_bytes(seed)
