"""Times of day in the nights when daylight saving begins and ends."""

import sys
import time
from datetime import datetime, timedelta

import pytest

from tests.helpers import tourney
from tourney.cli.local_time import AmbiguousTime, describe_deadline, next_time_of_day, past_moment


@pytest.fixture
def berlin(monkeypatch):
    if sys.platform == "win32":
        pytest.skip("a process cannot change its time zone")
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


def at(text):
    return datetime.fromisoformat(f"2025-{text}").timestamp()


@pytest.mark.parametrize(
    ("text", "now", "expected"),
    [
        ("02:34", "06-01T02:35+02", "06-02T02:34+02"),
        ("02:34", "10-26T02:10+02", "10-26T02:34+02"),
        ("02:34", "10-26T02:35+02", "10-26T02:34+01"),
        ("02:34", "10-26T02:10+01", "10-26T02:34+01"),
        ("02:34", "10-26T02:35+01", "10-27T02:34+01"),
        ("07:00", "10-25T23:00+02", "10-26T07:00+01"),
        ("02:34", "03-29T23:00+01", "03-30T03:00+02"),
        ("02:34", "03-30T03:10+02", "03-31T02:34+02"),
    ],
)
def test_a_deadline_is_when_the_clock_next_shows_it(berlin, text, now, expected):
    assert next_time_of_day(text, at(now)) == at(expected)


@pytest.mark.parametrize(
    ("text", "now", "expected"),
    [
        ("03:00", "10-26T08:00+01", "10-26T03:00+01"),
        ("02:34", "10-26T02:10+01", "10-26T02:34+02"),
        ("8h", "10-26T08:00+01", "10-26T01:00+02"),
        ("8h", "03-30T08:00+02", "03-29T23:00+01"),
        ("02:34", "03-30T08:00+02", "03-30T03:00+02"),
        ("2025-10-26T02:34:00+01:00", "10-26T08:00+01", "10-26T02:34+01"),
        (str(int(at("10-26T02:34+01"))), "10-26T08:00+01", "10-26T02:34+01"),
    ],
)
def test_a_past_time(berlin, text, now, expected):
    assert past_moment(text, at(now)) == at(expected)


@pytest.mark.parametrize("text", ["02:34", "2025-10-26 02:34"])
def test_a_past_time_that_was_shown_twice_is_not_guessed(berlin, text):
    with pytest.raises(AmbiguousTime, match=r"T02:34:00\+02:00 or 2025-10-26T02:34:00\+01:00"):
        past_moment(text, at("10-26T08:00+01"))


def test_a_deadline_is_described_with_its_date_and_distance(berlin):
    assert describe_deadline("02:34", at("06-02T02:34+02"), at("06-01T02:35+02")) == (
        "stopping by 02:34 CEST on Mon 2025-06-02, in 23 h 59 min; 02:34 was 60 s ago"
    )
    assert describe_deadline("7am", at("10-26T07:00+01"), at("10-25T23:00+02")) == (
        "stopping by 07:00 CET on Sun 2025-10-26, in 9 h 00 min"
    )


@pytest.mark.slow
@pytest.mark.parametrize("command", [("run", "a"), ("tune", "a"), ("test", "a", "b")])
def test_the_deadline_is_printed_before_anything_else(tmp_path, command):
    missed = datetime.now() - timedelta(minutes=2)
    said = tourney(*command, "--until", f"{missed:%H:%M}", cwd=tmp_path, expect=2).stderr
    assert said.startswith(f"stopping by {missed:%H:%M}")
