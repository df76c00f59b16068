"""Event times as logs write them: in a zone, with no year, or as a program prints them."""

import datetime

import pytest
from harness import columns, file, pipeline

NANOSECOND = {"type": "aggregate", "window": {"type": "tumbling", "size": "1ns"}}


def run_times(swell, cells, time=None, **keys):
    path = swell.write("in.csv", "t;n\n" + "".join(f"{cell};1\n" for cell in cells))
    source = file(path, time=time or {"column": "t"}, delimiter=";", header=True, **keys)
    return swell.run(pipeline(source, NANOSECOND, columns("window_start AS t")))


def times(swell, cells, time=None, **keys):
    done = run_times(swell, cells, time, **keys)
    assert done.status == 0, done.err
    return [row["t"] for row in done.rows]


@pytest.mark.parametrize(
    "cell",
    [
        "20240310T050000Z",
        "20240310T060000.0+0100",
        "20240310T0600",
        "Sun Mar 10 05:00:00 UTC 2024",
        "Sun Mar 10 06:00:00 CET 2024",
        "Sun Mar 10 06:00:00 AM CET 2024",
        "Sun Mar 10 08:00:00 +03 2024",
        "Sun Mar 10 06:00:00 2024",
        "Sun Mar 10 07:00:00 2024 +0200",
        "Sun, 10 Mar 2024 06:00:00 CET",
        "2024-03-10 05:00:00 +0000 UTC m=+0.000012",
        "2024-03-10 08:00:00.000 +0300 +03",
        "2024-03-10T06:00+01:00[Europe/Paris]",
        "Sun Mar 10 2024 06:00:00 GMT+0100 (Central European Standard Time)",
    ],
)
def test_what_programs_print(swell, cell):
    assert times(swell, [cell], timezone="Europe/Paris") == ["2024-03-10T05:00:00Z"]


def test_the_abbreviation_of_another_zone_is_not_guessed_at(swell):
    run_times(swell, ["Sun Mar 10 05:00:00 IST 2024"]).assert_failed(2, "timezone")


def test_a_printed_time_is_text_unless_it_is_asked_for(swell):
    done = swell.run(pipeline(file(swell.write("in.csv", "t\nSun Mar 10 05:00:00 UTC 2024\n"))))
    assert done.rows == [{"t": "Sun Mar 10 05:00:00 UTC 2024"}]


@pytest.mark.parametrize(
    ("cell", "expression", "expected"),
    [
        ("2024-03-10", "t", "2024-03-09T18:30:00Z"),
        ("2024-03-10", "t + INTERVAL 1 HOUR", "2024-03-09T19:30:00Z"),
        ("2024-03-10", "t + TIME '10:30'", "2024-03-10T05:00:00Z"),
        ("2024-03-10", "CAST(t || ' 10:30' AS TIMESTAMP)", "2024-03-10T05:00:00Z"),
        ("2024-03-10", "TRY_CAST(t || ' 10:30' AS TIMESTAMP)", "2024-03-10T05:00:00Z"),
        ("2024-03-10", "CAST(t || ' 10:30Z' AS TIMESTAMP)", "2024-03-10T10:30:00Z"),
        ("2024-03-10", "(t + TIME '06:00') AT TIME ZONE 'Europe/Paris'", "2024-03-10T05:00:00Z"),
        ("10.30h", "strptime('2024-03-10 ' || t, '%F %H.%Mh')", "2024-03-10T05:00:00Z"),
        ("2024-03-10 10:30", "coalesce(t, t + INTERVAL 1 DAY)", "2024-03-10T05:00:00Z"),
        ("1710046800000", "epoch_ms(t)", "2024-03-10T05:00:00Z"),
    ],
)
def test_an_expression_heeds_the_zone_once(swell, cell, expression, expected):
    assert times(swell, [cell], {"expression": expression}, timezone="+05:30") == [expected]


@pytest.mark.parametrize(
    "time", [{"column": "t"}, {"expression": "('2024-10-27 ' || right(t::text, 5))::timestamp"}]
)
def test_the_repeated_hour(swell, time):
    day = "2024-10-27 " if "column" in time else "at "
    cells = [day + clock for clock in ("01:00", "02:00", "02:00", "03:00")]
    found = times(swell, cells, time | {"delay": "0s"}, timezone="Europe/Paris")
    assert found == ["2024-10-26T23:00:00Z"] + [f"2024-10-27T0{hour}:00:00Z" for hour in range(3)]


def test_another_column_keeps_to_the_first_hour(swell):
    path = swell.write("in.csv", "t\n2024-10-27 02:59\n2024-10-27 02:00\n")
    rows = swell.run(pipeline(file(path, timezone="Europe/Paris"))).rows
    assert [row["t"] for row in rows] == ["2024-10-27T00:59:00Z", "2024-10-27T00:00:00Z"]


def test_a_log_with_no_year_goes_on_past_new_year(swell):
    cells = ["Dec 31 23:59:59", "Jan  1 00:00:01"]
    found = times(swell, cells, {"column": "t", "delay": "0s"}, timestamp_format="%b %d %T")
    year = (datetime.datetime.now(datetime.UTC) + datetime.timedelta(days=1)).year
    assert found == [f"{year - 1}-12-31T23:59:59Z", f"{year}-01-01T00:00:01Z"]


@pytest.mark.parametrize(
    ("cell", "form"),
    [("1999-060", "%Y-%j"), ("19/99 03 01", "%C/%y %m %d"), ("Mon March  1 00:00:00 1999", "%c")],
)
def test_conversions(swell, cell, form):
    assert times(swell, [cell], timestamp_format=form) == ["1999-03-01T00:00:00Z"]


@pytest.mark.parametrize("bad_place", [0, 1, 2])
@pytest.mark.parametrize(
    ("cells", "unit"),
    [
        (["03/04/2024 00:00", "13/04/2024 00:00"], {}),
        (["1712102400", "1712966400.0"], {"unit": "s"}),
    ],
)
def test_one_bad_time_is_one_bad_row(swell, cells, unit, bad_place):
    cells = [*cells[:bad_place], "unknown", *cells[bad_place:]]
    found = times(swell, cells, {"column": "t"} | unit, on_error="skip")
    assert found == ["2024-04-03T00:00:00Z", "2024-04-13T00:00:00Z"]
    assert swell.stats["sources"]["in"]["bad"] == 1
    run_times(swell, cells, {"column": "t"} | unit).assert_failed(1, f"line {bad_place + 2}")
