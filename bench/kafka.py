#!/usr/bin/env python3
"""Reads a topic of 150-byte JSON messages from a broker that it starts on this machine.

  read   messages per CPU-second, beside a bare librdkafka loop and, with --flink, Flink SQL
  quiet  the share of a core that a query from Kafka to Kafka takes while no message comes

The broker's own time is not counted.
"""

import argparse
import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from peers.run import MAVEN, Peer, build, free_ports
from runs import ROOT

PARTITIONS = 4
COLUMNS = (
    "id BIGINT, seen TIMESTAMP, sensor VARCHAR, grade BIGINT, reading DOUBLE, ok BOOLEAN, "
    "note VARCHAR, town VARCHAR"
)
ROWS = """SELECT seq AS id, epoch_ms(1700000000000 + seq * 1000) AS seen,
  'sensor-' || (seq * 7919 % 5000) AS sensor, value AS grade, value * 0.37::DECIMAL(3,2) AS reading,
  value % 2 = 0 AS ok, left(md5(seq::VARCHAR), 6 + seq % 17) AS note,
  ['Oslo', 'Paris, TX', 'Köln', 'Lima'][1 + seq % 4] AS town FROM load"""


@contextlib.contextmanager
def broker(folder: Path) -> Iterator[str]:
    port, log = free_ports(1)[0], folder / "log"
    (folder / "settings").write_text(f"num.partitions={PARTITIONS}\n")
    words = [str(ROOT / "examples/kafka/broker"), str(folder / "kafka"), str(port)]
    environment = os.environ | {"KAFKA_SETTINGS": str(folder / "settings")}
    with log.open("w") as out, subprocess.Popen(words, stderr=out, env=environment) as process:
        try:
            while "Kafka Server started" not in log.read_text():
                if process.poll() is not None:
                    sys.exit(log.read_text())
                time.sleep(0.2)
            yield f"127.0.0.1:{port}"
        finally:
            process.kill()


def run(*words: str | Path) -> tuple[float, float, str]:
    """CPU-seconds, seconds, and the output."""
    began = time.monotonic()
    process = subprocess.Popen(words, stdout=subprocess.PIPE, text=True)
    output = process.stdout.read() if process.stdout else ""
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{words[0]} failed")
    return usage.ru_utime + usage.ru_stime, time.monotonic() - began, output


def table(name: str, brokers: str, more: str, columns: str = "") -> str:
    options = f"type = 'kafka', brokers = '{brokers}', topic = '{name}', {more}"
    return f"CREATE TABLE {name} {columns and f'({columns})'} WITH ({options});"


def sink(name: str, brokers: str) -> str:
    return table(name, brokers, "properties = {'allow.auto.create.topics': true}")


def fill(program: Path, brokers: str, name: str, messages: int) -> None:
    load = f"CREATE TABLE load WITH (type = 'generate', tuples = {messages});"
    run(program, "sql", "--quiet", f"{load} {sink(name, brokers)} INSERT INTO {name} {ROWS}")


def flink_seconds(brokers: str, folder: Path) -> float:
    """Of a second run in a warm JVM, less those of the same job over a topic of one message."""
    home = build(Peer("flink-sql", MAVEN, None, 0))
    script = [
        f"CREATE TABLE {name} ({COLUMNS.replace('TIMESTAMP', 'TIMESTAMP_LTZ(3)')}) WITH ("
        f"'connector' = 'kafka', 'topic' = '{name}', 'properties.bootstrap.servers' = '{brokers}', "
        "'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset', "
        "'format' = 'json', 'json.timestamp-format.standard' = 'ISO-8601')"
        for name in ("readings", "single")
    ]
    script += [f"{label} SELECT * FROM readings" for label in ("warm", "whole")]
    (folder / "flink.sql").write_text(";\n".join([*script, "blank SELECT * FROM single"]))
    opened = [f"--add-opens=java.base/java.{each}=ALL-UNNAMED" for each in ("util", "lang")]
    java = ["java", "-Xmx4g", "-XX:+UseParallelGC", *opened, f"-Djava.io.tmpdir={folder}"]
    path = f"{home}/target/classes:{home}/target/dependency/*"
    output = run(*java, "-cp", path, "RunSql", folder / "flink.sql")[2]
    seconds = {label: float(figure) for label, figure in map(str.split, output.splitlines())}
    return seconds["whole"] - seconds["blank"]


def read(args: argparse.Namespace, brokers: str, folder: Path) -> None:
    bare = build(Peer("cpp", ["make", "consume"], "consume", 0)) / "consume"
    fill(args.swell, brokers, "readings", args.messages)
    script = table("readings", brokers, "until = 'latest'", COLUMNS)
    script += "CREATE TABLE out WITH (type = 'discard'); INSERT INTO out SELECT * FROM readings"
    rounds = []
    for _ in range(args.repeats):
        theirs, _, size = run(bare, brokers, "readings", str(PARTITIONS), str(args.messages))
        ours, seconds, _ = run(args.swell, "sql", "--quiet", "--stats", folder / "stats", script)
        if json.loads((folder / "stats").read_text())["sinks"]["out"]["rows"] != args.messages:
            sys.exit("Swell gave another number of rows")
        rounds.append((ours, seconds, theirs, theirs / ours))
    ours, seconds, theirs, ratio = map(statistics.median, zip(*rounds, strict=True))
    millions = args.messages / 1e6
    print(f"{int(size) / args.messages:.0f} bytes a message; millions of messages per CPU-second:")
    print(f"Swell {millions / ours:.2f}, and {millions / seconds:.2f} a second")
    print(f"bare librdkafka {millions / theirs:.2f}; Swell does {ratio:.2f} of that")
    if args.flink:
        fill(args.swell, brokers, "single", 1)
        flink = flink_seconds(brokers, folder)
        print(f"Flink SQL {millions / flink:.2f}; Swell does {flink / ours:.1f} times that")


def cpu_seconds(pid: int) -> float:
    """Of all its threads, and of its children."""
    tasks = list(Path(f"/proc/{pid}/task").iterdir())
    children = [int(each) for task in tasks for each in (task / "children").read_text().split()]
    own = sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9
    return own + sum(map(cpu_seconds, children))


def quiet(args: argparse.Namespace, brokers: str, folder: Path) -> None:
    fill(args.swell, brokers, "readings", 1000)
    script = table("readings", brokers, "group = 'bench'", COLUMNS) + sink("copies", brokers)
    script += "INSERT INTO copies SELECT * FROM readings"
    words = [args.swell, "sql", "--quiet", "--state", folder / "state", script]
    with subprocess.Popen(words) as process:
        time.sleep(10)
        before = cpu_seconds(process.pid)
        time.sleep(20)
        print(f"{(cpu_seconds(process.pid) - before) / 20:.3%} of a core")
        process.terminate()
    sys.exit(process.returncode)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("job", choices=["read", "quiet"])
    parser.add_argument("--messages", type=int, default=3_000_000)
    parser.add_argument("--repeats", type=int, default=3, help="Flink runs once")
    parser.add_argument("--flink", action="store_true")
    parser.add_argument("--swell", default=ROOT / "build/swell", help="the program")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, broker(Path(folder)) as brokers:
        (read if args.job == "read" else quiet)(args, brokers, Path(folder))


if __name__ == "__main__":
    main()
