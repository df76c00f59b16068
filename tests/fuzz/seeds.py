"""Writes a few well-formed inputs for a fuzzer to start from: seeds.py TARGET FOLDER."""

import struct
import sys
from pathlib import Path

VERSION = 2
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
    b"\0"
    + struct.pack("<I", 3)
    + b"".join(bytes([kind]) + text(b"c") + bytes(4) for kind in (1, 2, 4))
)
BATCH = b"".join(
    map(
        padded,
        [b"\2\0\0\0\0\1\0", b"\1\0", b"\1", bytes(16), struct.pack("<3I", 0, 2, 5), b"hello"],
    )
)
NOTICE = b"\2" + bytes(5) + text(b"why")

SEEDS = {
    "frames": [
        frames(
            (0, 0, SCHEMA),
            (1, 0, BATCH * 2),
            (6, 0, bytes(8)),
            (1, 1, BATCH[:16]),
            (1, 0, BATCH[16:]),
            (2, 0, b"\0"),
        ),
        # With times, and a watermark.
        frames((0, 0, b"\2" + bytes(4)), (1, 0, padded(b"\1\0\0\0\0") + bytes(8) + bytes(16))),
        frames(*((3, 0, struct.pack("<QQ", 8 + received, received)) for received in (0, 4, 8))),
    ],
    "handshake": [
        b"swell\r\n" + bytes([VERSION]) + bytes(120),
        struct.pack("<3I", 1, 1, len(NOTICE)) + NOTICE + struct.pack("<3I", 1, 0xFFFFFFFF, 0),
    ],
}

if __name__ == "__main__":
    folder = Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(SEEDS[sys.argv[1]]):
        (folder / f"seed-{number}").write_bytes(WHOLE_READS + seed)
