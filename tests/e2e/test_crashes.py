"""Real processes are killed at random, and their files end up as those of an unbroken run."""

import copy
import os
import random
import signal
import time

import pytest
from harness import SANITIZED, settings, wait_for
from stateful_queries import Feeder, inputs, outputs, saved_state, script, wired

KILLS = int(os.environ.get("SWELL_KILLS", "4" if SANITIZED else "25"))
OFTEN = ("--state", "state", *settings("runtime.checkpoint.every=5ms"))


def any_runtime(dice):
    chosen = [f"runtime.transport={dice.choice(['shm', 'tcp', 'auto'])}"]
    chosen += dice.choice([[], ["runtime.workers=2"], ["runtime.workers=3"]])
    return chosen + dice.choice([[], [], ["runtime.batch=3"], ["runtime.stages=inline"]])


def start_script(swell, dice, *words):
    nodes = dice.choice(["null", '["a"]', '["a","b"]', '["c","a","b"]'])
    chosen = [*any_runtime(dice), f"runtime.parallel={nodes}"]
    return swell.start_sql(script(), *OFTEN, *settings(*chosen), *words)


def start_wired(swell, dice, *words):
    query = copy.deepcopy(wired())
    for section in query.values():
        for name, part in section.items():
            is_keyed = name in ("by_count", "with_gaps", "rare", "near")
            part["node"] = dice.sample("abc", dice.choice([1, 2]) if is_keyed else 1)
    return swell.start(query, *OFTEN, *settings(*any_runtime(dice)), *words)


class Follower:
    """A reader of the files, who must never see a byte change or go."""

    def __init__(self, folder):
        self.folder, self.seen = folder, {}

    def look(self):
        for path in self.folder.iterdir():
            now = path.read_bytes()
            assert now.startswith(self.seen.get(path, b"")), path
            self.seen[path] = now


def unbroken(swell, start, files):
    feeder = Feeder(swell, files)
    feeder.feed(1)
    feeder.stop_when_read(start(swell, random.Random(0)))
    return outputs(swell)


def assert_same(found, expected):
    assert found.keys() == expected.keys()
    for name, table in expected.items():
        assert table, f"{name} has no rows, so it shows nothing"
        assert found[name] == table, name


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("start", [start_script, start_wired])
def test_kills_change_nothing(swell, start, seed):
    dice = random.Random(seed)
    files = inputs(60 * KILLS, seed)
    expected = unbroken(swell.within("unbroken"), start, files)

    feeder, follower = Feeder(swell, files), Follower(swell.folder / "out")
    for kill in range(KILLS):
        before = saved_state(swell)
        process = start(swell, dice, *settings("runtime.checkpoint.restarts=0"))
        # Most die while they work, and some while they start or recover.
        if dice.random() < 0.8:
            number = before["checkpoint"] if before else 0
            wait_for(
                lambda process=process, number=number: (
                    process.popen.poll() is not None
                    or (saved_state(swell) or {"checkpoint": 0})["checkpoint"] > number
                )
            )
        for step in range(4):
            time.sleep(dice.random() * 0.03)
            feeder.feed((4 * kill + step + 1) / (4 * KILLS + 1))
            follower.look()
        time.sleep(dice.random() * 0.02)
        assert process.popen.poll() is None, process.finish().err
        os.kill(dice.choice([process.pid, *process.children()]), signal.SIGKILL)
        assert process.finish().status in (1, -signal.SIGKILL), process.err
        follower.look()

    feeder.feed(1)
    feeder.stop_when_read(start(swell, dice))
    follower.look()
    assert_same(outputs(swell), expected)


@pytest.mark.parametrize("start", [start_script, start_wired])
def test_stops_change_nothing(swell, start):
    dice, files, stops = random.Random(3), inputs(600), 3 if SANITIZED else 7
    expected = unbroken(swell.within("unbroken"), start, files)
    feeder = Feeder(swell, files)
    for stop in range(1, stops + 1):
        feeder.feed(stop / stops)
        feeder.stop_when_read(start(swell, dice))
    assert_same(outputs(swell), expected)
