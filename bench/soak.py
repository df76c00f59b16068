"""Runs a query from Kafka to Parquet for half an hour, and kills it once a minute.

Orders go through windows, and the windows' totals through a join with a table that changes. The
output must be exact, and memory, descriptors and the checkpoint folder must not grow. It starts a
broker on this machine, and needs the Python of .venv.
"""

import argparse
import contextlib
import json
import os
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from checkpoints import children
from kafka import PARTITIONS, broker
from runs import ROOT

SHOPS = 500
START_MS = 1_700_000_000_000
MOST_GROWTH = 1.25
SCRIPT = """
SET runtime.parallel = ['a', 'b'];

CREATE TABLE orders (
  shop BIGINT, cents BIGINT, placed_ms BIGINT, placed AS epoch_ms(placed_ms),
  WATERMARK FOR placed AS placed - INTERVAL 1 SECOND
) WITH (type = 'kafka', brokers = $brokers, topic = 'orders', node = ['a', 'b']);
CREATE TABLE shops (shop BIGINT PRIMARY KEY, region BIGINT)
  WITH (type = 'kafka', brokers = $brokers, topic = 'shops');
CREATE TABLE windows WITH (path = 'windows.parquet/', roll.every = '10s');
CREATE TABLE totals WITH (path = 'totals.parquet/', roll.every = '10s', node = 'b');

CREATE VIEW takings AS
  SELECT epoch_ms(window_start) AS start_ms, shop, sum(cents) AS cents
  FROM TUMBLE(orders, placed, INTERVAL 5 SECOND) GROUP BY window_start, shop;

INSERT INTO windows FROM takings;
INSERT INTO totals SELECT shop, region, cents
  FROM (SELECT shop, sum(cents) AS cents FROM takings GROUP BY shop) JOIN shops USING (shop);
"""


class Shops:
    """Writes both topics, and keeps the right answer."""

    def __init__(self, brokers: str, rate: int) -> None:
        settings = {"bootstrap.servers": brokers, "enable.idempotence": True}
        self.producer = import_module("confluent_kafka").Producer(settings)
        self.random = random.Random(1)
        self.rate = rate
        self.orders = 0
        self.windows: Counter[tuple[int, int]] = Counter()
        self.regions: dict[int, int] = {}
        for shop in range(SHOPS):
            self.move(shop)
        self.sell(PARTITIONS)
        self.producer.flush()

    def move(self, shop: int) -> None:
        """To another region. One time in ten, the shop closes until its next move."""
        self.regions[shop] = region = self.random.randrange(10)
        row = json.dumps({"shop": shop, "region": region}) if region > 0 else None
        self.producer.produce("shops", row, key=str(shop))

    def send(self, partition: int, shop: int, cents: int, placed_ms: int) -> None:
        row = {"shop": shop, "cents": cents, "placed_ms": placed_ms}
        self.producer.produce("orders", json.dumps(row), partition=partition)

    def sell(self, count: int) -> None:
        for _ in range(count):
            shop, cents = self.random.randrange(SHOPS), self.random.randrange(1, 10_000)
            placed_ms = START_MS + self.orders * 1000 // self.rate - self.random.randrange(900)
            self.send(self.orders % PARTITIONS, shop, cents, placed_ms)
            self.windows[placed_ms // 5000 * 5000, shop] += cents
            self.orders += 1
        self.move(self.random.randrange(SHOPS))
        self.producer.poll(0)

    def close_windows(self) -> None:
        for partition in range(PARTITIONS):
            self.send(partition, 0, 0, START_MS + self.orders * 1000 // self.rate + 60_000)
        self.producer.flush()

    def answer(self) -> tuple[list[tuple[int, ...]], list[tuple[int, ...]]]:
        totals: Counter[int] = Counter()
        for (_, shop), cents in self.windows.items():
            totals[shop] += cents
        return (
            sorted((*key, cents) for key, cents in self.windows.items()),
            sorted(
                (shop, self.regions[shop], totals[shop], 1) for shop in totals if self.regions[shop]
            ),
        )


def written(folder: Path) -> tuple[list[tuple[int, ...]], ...]:
    """The windows, and the rows that the changes add up to, each with its count."""
    duck = import_module("duckdb")
    queries = {
        "windows": "SELECT start_ms, shop, cents FROM read_parquet($1) ORDER BY ALL",
        "totals": """SELECT shop, region, cents, sum(if(_op = 'insert', 1, -1)) AS copies
            FROM read_parquet($1) GROUP BY ALL HAVING copies <> 0 ORDER BY ALL""",
    }
    return tuple(
        duck.execute(text, [f"{folder}/{name}.parquet/*.parquet"]).fetchall()
        for name, text in queries.items()
    )


class Usage(NamedTuple):
    memory_mib: float
    descriptors: float
    checkpoint_kib: float


def usage_of(run: "subprocess.Popen[bytes]", state: Path) -> Usage | None:
    """Nothing if a process or a file has gone meanwhile."""
    with contextlib.suppress(OSError):
        processes = [Path(f"/proc/{pid}") for pid in (run.pid, *children(run))]
        pages = sum(int((each / "statm").read_text().split()[1]) for each in processes)
        return Usage(
            pages * os.sysconf("SC_PAGE_SIZE") / 2**20,
            sum(len(os.listdir(each / "fd")) for each in processes),
            sum(file.stat().st_size for file in state.rglob("*")) / 1024,
        )
    return None


def live_through(
    seconds: float, shops: Shops, run: "subprocess.Popen[bytes]", state: Path
) -> Iterator[Usage]:
    began, before = time.monotonic(), shops.orders
    while (passed := time.monotonic() - began) < seconds:
        shops.sell(before + int(passed * shops.rate) - shops.orders)
        if run.poll() is not None:
            sys.exit(f"the query ended by itself, with status {run.returncode}")
        if usage := usage_of(run, state):
            yield usage
        time.sleep(0.1)


def soak(args: argparse.Namespace, brokers: str, folder: Path) -> None:
    shops = Shops(brokers, args.rate)
    words = ["sql", SCRIPT, f"--param=brokers={brokers}", "--state=state", "--log-level=error"]
    command = [args.swell.resolve(), *words]
    run = subprocess.Popen(command, cwd=folder)
    peaks = []
    try:
        print(
            "| Kill | Of | Orders | Memory, MiB | Descriptors | Checkpoints, KiB |\n"
            + "|---" * 6
            + "|"
        )
        for kill in range(1, args.kills + 1):
            seconds = args.seconds + random.uniform(-1, 1)
            samples = list(live_through(seconds, shops, run, folder / "state"))
            peaks.append(Usage(*map(max, zip(*samples, strict=True))))
            if is_whole := kill % 5 == 0:
                run.kill()
                run.wait()
                run = subprocess.Popen(command, cwd=folder)
            else:
                os.kill(random.choice(children(run)), signal.SIGKILL)
            figures = " | ".join(f"{each:.0f}" for each in peaks[-1])
            print(
                f"| {kill} | {'the run' if is_whole else 'a node'} | {shops.orders} | {figures} |",
                flush=True,
            )
        shops.close_windows()
        answer = shops.answer()
        deadline = time.monotonic() + 120
        while written(folder) != answer and time.monotonic() < deadline:
            time.sleep(2)
        run.terminate()
        if run.wait() != 0 or written(folder) != answer:
            sys.exit("the output is not exact")
    finally:
        run.kill()
    print(f"exact: {len(answer[0]):,} windows of {shops.orders:,} orders")

    third = max(len(peaks) // 3, 1)
    for name, figures_by_kill in zip(Usage._fields, zip(*peaks, strict=True), strict=True):
        first, last = (
            statistics.median(each) for each in (figures_by_kill[:third], figures_by_kill[-third:])
        )
        print(f"{name}: {first:.0f} in the first third, and {last:.0f} in the last")
        if last > MOST_GROWTH * first:
            sys.exit(f"{name} has grown")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=30)
    parser.add_argument("--seconds", type=float, default=60, help="between two kills")
    parser.add_argument("--rate", type=int, default=5000, help="orders a second")
    parser.add_argument("--swell", type=Path, default=ROOT / "build/swell", help="the program")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, broker(Path(folder)) as brokers:
        soak(args, brokers, Path(folder))


if __name__ == "__main__":
    main()
