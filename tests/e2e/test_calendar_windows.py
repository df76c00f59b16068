"""Windows of weeks, months and years, with offsets and in time zones, against Python's calendar."""

import random
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from harness import file, pipeline, settings, where

DAY, HOUR = timedelta(days=1), timedelta(hours=1)


def first_shown(reading, zone):
    """The first moment at which the zone's clock shows that reading, or has jumped past it."""
    moment = min(reading.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1))
    while moment.astimezone(zone).replace(tzinfo=None) < reading:
        moment += timedelta(minutes=1)
    return moment


def months(size, every, first=0, later=timedelta()):
    def start(month):
        return datetime(2000 + month // 12, month % 12 + 1, 1) + later

    return [(start(month), start(month + size)) for month in range(first, 12 * 27, every)]


def spans(size, every, origin):
    near = origin + (datetime(2022, 11, 1) - origin) // every * every
    return [(near + n * every, near + n * every + size) for n in range(900 * DAY // every)]


EPOCH, MONDAY = datetime(1970, 1, 1), datetime(2000, 1, 3)
CASES = [
    ({"size": "1w"}, spans(7 * DAY, 7 * DAY, MONDAY)),
    ({"size": "7d"}, spans(7 * DAY, 7 * DAY, EPOCH)),
    ({"size": "2w", "offset": "-1d"}, spans(14 * DAY, 14 * DAY, MONDAY - DAY)),
    ({"size": "1d", "offset": "6h"}, spans(DAY, DAY, EPOCH + 6 * HOUR)),
    ({"size": "1d", "offset": "150m"}, spans(DAY, DAY, EPOCH + 2.5 * HOUR)),
    ({"size": "1mo"}, months(1, 1)),
    ({"size": "5mo", "offset": "14d"}, months(5, 5, later=14 * DAY)),
    ({"size": "1y", "offset": "3mo"}, months(12, 12, first=3)),
    ({"size": "1y", "every": "1mo", "offset": "-2h"}, months(12, 1, later=-2 * HOUR)),
    ({"size": "2mo", "every": "3mo"}, months(2, 3)),
    ({"size": "10d", "every": "1w"}, spans(10 * DAY, 7 * DAY, MONDAY)),
    ({"size": "3d", "every": "1d", "offset": "150m"}, spans(3 * DAY, DAY, EPOCH + 2.5 * HOUR)),
    ({"size": "1d", "every": "6h"}, spans(DAY, 6 * HOUR, EPOCH)),
]
CHANGES = [
    datetime(2024, 3, 31, 1),
    datetime(2023, 10, 29, 1),
    datetime(2024, 3, 10, 5),
    datetime(2023, 11, 5, 5),
]


def counts(swell, times, window, *words):
    path = swell.write_rows("in.jsonl", [{"t": time.isoformat()} for time in times])
    window = {"type": "sliding" if "every" in window else "tumbling", **window}
    aggregate = {"type": "aggregate", "window": window, "select": ["count(*) AS n"]}
    done = swell.run(
        pipeline(file(path, time={"column": "t", "delay": "0s"}), where("true"), aggregate), *words
    )
    assert done.status == 0, done.err
    return [
        (
            datetime.fromisoformat(row["window_start"]),
            datetime.fromisoformat(row["window_end"]),
            row["n"],
        )
        for row in done.rows
    ]


@pytest.mark.parametrize("zone", [None, "Europe/Oslo", "America/Havana"])
@pytest.mark.parametrize(
    ("window", "readings"), CASES, ids=[" ".join(case[0].values()) for case in CASES]
)
def test_each_row_is_in_the_windows_that_the_calendar_says(swell, window, readings, zone):
    rng = random.Random(0)
    times = [datetime(2023, 1, 1) + rng.randrange(730 * 24) * HOUR for _ in range(300)]
    times += [change + step * HOUR / 4 for change in CHANGES for step in range(-8, 9)]
    times = sorted(time.replace(tzinfo=UTC) for time in times)
    bounds = [
        [first_shown(reading, ZoneInfo(zone or "UTC")) for reading in pair] for pair in readings
    ]
    expected = [
        (start, end, n)
        for start, end in bounds
        if (n := sum(start <= time < end for time in times))
    ]
    dealt = (
        settings("sources.in.node=x", 'operators.op0.node=["x","y"]')
        if zone == "Europe/Oslo"
        else []
    )
    keys = window | ({"timezone": zone} if zone else {})
    assert counts(swell, times, keys, *settings("runtime.batch=7"), *dealt) == expected


@pytest.mark.parametrize(("zone", "minute"), [("Europe/Oslo", 0), ("Asia/Kolkata", 30)])
def test_a_sliding_window_of_hours_keeps_its_length_when_the_clock_changes(swell, zone, minute):
    times = sorted(
        change.replace(tzinfo=UTC) + step * HOUR for change in CHANGES[:2] for step in range(-4, 4)
    )
    found = counts(swell, times, {"size": "3h", "every": "1h", "timezone": zone})
    assert {(start.minute, end - start) for start, end, _ in found} == {(minute, 3 * HOUR)}
    assert sum(n for *_, n in found) == 3 * len(times)


@pytest.mark.parametrize(
    ("window", "words"),
    [
        (
            {"type": "sliding", "size": "1mo", "every": "1d"},
            ["window.every", "months differ in length"],
        ),
        (
            {"type": "tumbling", "size": "1d", "offset": "1mo"},
            ["window.offset", "months differ in length"],
        ),
        (
            {"type": "tumbling", "size": "1y", "offset": "90d"},
            ["window.offset", "give it in months"],
        ),
        ({"type": "tumbling", "size": "1.5mo"}, ["window.size", "whole weeks, months or years"]),
        ({"type": "tumbling", "size": "101y"}, ["window.size", "up to 100 years"]),
        ({"type": "tumbling", "size": "0w"}, ["window.size", "zero"]),
        ({"type": "session", "gap": "1mo"}, ["window.gap", "a duration"]),
        (
            {"type": "sliding", "size": "2d", "every": "1d", "timezone": "Oslo"},
            ["window.timezone", "'Oslo'"],
        ),
    ],
)
def test_a_wrong_window_is_refused(swell, window, words):
    query = pipeline({"type": "nexmark", "stream": "bid"}, {"type": "aggregate", "window": window})
    swell.check(query).assert_failed(2, *words)
