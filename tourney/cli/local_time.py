"""Times as people type them, by this machine's clock, as seconds since 1970.

When daylight saving begins or ends, the clock skips some times of day and shows others twice.
"""

import re
from bisect import bisect_left
from datetime import date, datetime, time, timedelta

from tourney.text.phrases import duration

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_JUST_MISSED = 3600  # seconds


def next_time_of_day(text: str, now: float) -> float:
    """When the clock next shows `text`, or jumps past it."""
    return min(moment for moment in _moments_around(text, now) if moment > now)


def past_moment(text: str, now: float) -> float:
    """A date with or without a time, the latest such time of day, or a duration ago."""
    text = text.strip()
    if re.match(r"\d{4}[-/]", text):
        written = datetime.fromisoformat(text.replace("/", "-").upper())
        return written.timestamp() if written.tzinfo else _only(_moments(written))
    if re.fullmatch(r"\d{9,10}(\.\d*)?", text):  # seconds since 1970, as the log has them
        return float(text)
    ago = re.fullmatch(r"(\d+\.?\d*) *(s|m|min|h|d)( ago)?", text.lower())
    if ago:
        return now - float(ago[1]) * _SECONDS[ago[2][0]]
    past = [moment for moment in _moments_around(text, now) if moment <= now]
    return _only([moment for moment in past if _shown(moment) == _shown(max(past))])


def describe_deadline(text: str, deadline: float, now: float) -> str:
    when = datetime.fromtimestamp(deadline).astimezone()
    clock = f"{when:%H:%M:%S}".removesuffix(":00")
    words = f"stopping by {clock} {when:%Z on %a %Y-%m-%d}, in {duration(deadline - now)}"
    missed = [moment for moment in _moments_around(text, now) if 0 <= now - moment < _JUST_MISSED]
    return f"{words}; {text} was {duration(now - max(missed))} ago" if missed else words


class AmbiguousTime(ValueError):
    """The clock showed it twice."""


def _only(moments: list[float]) -> float:
    if len(moments) > 1:
        both = (datetime.fromtimestamp(moment).astimezone().isoformat() for moment in moments)
        raise AmbiguousTime(" or ".join(both))
    return moments[0]


def _moments_around(text: str, now: float) -> list[float]:
    today, time_of_day = date.fromtimestamp(now), _time_of_day(text)
    days = (today + timedelta(days=offset) for offset in range(-2, 3))
    return [moment for day in days for moment in _moments(datetime.combine(day, time_of_day))]


def _moments(wanted: datetime) -> list[float]:
    """When the clock shows it, once or twice, or else when the clock jumps past it."""
    readings = sorted({wanted.replace(fold=fold).timestamp() for fold in (0, 1)})
    shown = [moment for moment in readings if _shown(moment) == wanted]
    if shown:
        return shown
    seconds = range(int(readings[0]), int(readings[-1]) + 1)
    return [seconds[bisect_left(seconds, wanted, key=_shown)]]


def _shown(moment: float) -> datetime:
    return datetime.fromtimestamp(moment)


def _time_of_day(text: str) -> time:
    found = re.fullmatch(r"(\d\d?)(?:[:.](\d\d))?(?::(\d\d))? *([ap]m)?", text.strip().lower())
    if not found or not (found[2] or found[4]) or (found[4] and not 1 <= int(found[1]) <= 12):
        raise ValueError(text)
    hour = int(found[1]) % 12 + 12 * (found[4] == "pm") if found[4] else int(found[1])
    return time(hour, int(found[2] or 0), int(found[3] or 0))
