"""Writes a few well-formed inputs for a fuzzer to start from: seeds.py TARGET FOLDER."""

import gzip
import struct
import sys
from pathlib import Path

VERSION = 3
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
