"""One spelling for the time control of a recorded game, however its file writes it.

It is PGN's, in seconds: `60+0.6`, `40/900`, or stages as in `40/7200:900+30`. A fixed time a move,
or byoyomi, is `10/move`. Text that is not understood stays as it is, and equals only itself.
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from unicodedata import normalize

from tourney.text.phrases import count, listed
from tourney.text.safe import excerpt

NO_CLOCK, UNSTATED = "none", "unknown"
_BETWEEN_SIDES = " vs "
_WORDS = {
    **dict.fromkeys(["", "?"], UNSTATED),
    **dict.fromkeys(["-", "inf", "infinite", "unlimited", "なし", "無制限"], NO_CLOCK),
}
_UNITS = {
    **dict.fromkeys(["h", "時間"], 3600.0),
    **dict.fromkeys(["m", "min", "'", "分"], 60.0),
    **dict.fromkeys(["s", "sec", "''", '"', "秒"], 1.0),
    "ms": 0.001,
}
_NUMBER = r"(?:\d{1,9}(?:\.\d{0,9})?|\.\d{1,9})"
_WITH_UNIT = re.compile(rf"({_NUMBER})({'|'.join(sorted(_UNITS, key=len, reverse=True))})")
_WITH_UNITS = re.compile(rf"(?:{_WITH_UNIT.pattern})+")
# A colon also parts PGN's stages, but the next one begins with its moves or with a longer time.
_CLOCK = re.compile(r"(?<![\d.])\d{1,3}(?::[0-5]\d(?![\d/])){1,2}(?:\.\d{1,9})?")
_STAGE = re.compile(
    rf"(?:(?P<moves>\d{{1,4}})/)?(?P<base>{_NUMBER})(?:\+(?P<increment>{_NUMBER}))?"
    rf"(?:\+(?P<per_move>{_NUMBER})/move)?"
)
# Each gives the PGN form of another program's.
_OTHER_FORMS = [
    (re.compile(rf"({_NUMBER})/move"), r"0+\1/move"),
    (re.compile(rf"({_NUMBER})\+({_NUMBER})\+({_NUMBER})"), r"\1+\3+\2/move"),  # CSA 3
    (re.compile(rf"(?:({_NUMBER})\+?)?(?:秒読み?|1手)({_NUMBER})"), r"0\1+\2/move"),
    (re.compile(rf"({_NUMBER})\+?(?:フィッシャー|加算)({_NUMBER})"), r"\1+\2"),
    (re.compile(rf"({_NUMBER})\+(?:1手)?({_NUMBER})(?:加算|追加)"), r"\1+\2"),
]
_FILLERS = re.compile(r"[\s()、]|各|切れ負け")
_CSA_2 = re.compile(r"(\d{1,3}):(\d\d)\+(\d{1,6})")  # hours, minutes and byoyomi
_MAIN_AND_BYOYOMI = re.compile(r"(?<=[分間])\s*[+＋](?=\s*\d+秒$)")


def of_sides(first: str, second: str) -> str:
    """What two sides' controls are written as together."""
    return first if first == second else f"{first}{_BETWEEN_SIDES}{second}"


def with_time_per_move(control: str, seconds: float) -> str:
    """A log's control, which names its byoyomi only if that is all the time that there is."""
    return f"{control}+{seconds:.9f}/move" if seconds and not control.endswith("/move") else control


def from_shogi_header(text: str) -> str:
    """KIF and CSA 2 write byoyomi after a plus sign, where PGN has the increment."""
    found = _CSA_2.fullmatch(text)
    if found:
        return f"{found[1]}h{found[2]}m+{found[3]}/move"
    return _MAIN_AND_BYOYOMI.sub("秒読み", text)


@lru_cache(maxsize=4096)
def spelling(written: str) -> str:
    """Time odds are the same control whichever side has the longer time."""
    sides = {_one_side(side) for side in written.split(_BETWEEN_SIDES)}
    return _BETWEEN_SIDES.join(sorted(sides))


def with_games(games: Mapping[str, int], most: int = 6) -> str:
    """Such as "60+0.6 (1,200 games) and 40/900 (1 game)"."""
    return listed([f"{name} ({count(number, 'game')})" for name, number in games.items()], most)


def _one_side(written: str) -> str:
    text = _FILLERS.sub("", normalize("NFKC", written[:200]).lower()).replace(",", ".")
    if text in _WORDS or text in _WORDS.values():
        return _WORDS.get(text, text)
    text = _CLOCK.sub(_clock_seconds, _WITH_UNITS.sub(_unit_seconds, text))
    for form, usual in _OTHER_FORMS:
        if form.fullmatch(text):
            text = form.sub(usual, text)
    found = [_STAGE.fullmatch(stage) for stage in text.split(":")]
    if not all(found):
        return excerpt(written.strip(), 60)
    stages = [_stage(stage) for stage in found if stage]
    while len(stages) > 1 and stages[-1] == stages[-2]:  # the last stage repeats anyway
        stages.pop()
    return ":".join(stages)


def _unit_seconds(found: re.Match[str]) -> str:
    parts = _WITH_UNIT.findall(found[0])
    return f"{sum(float(number) * _UNITS[unit] for number, unit in parts):.6f}"


def _clock_seconds(found: re.Match[str]) -> str:
    parts = enumerate(reversed(found[0].split(":")))
    return f"{sum(float(part) * 60**place for place, part in parts):.6f}"


def _stage(found: re.Match[str]) -> str:
    moves, base, increment, per_move = (float(part or 0) for part in found.groups())
    parts = []
    if base or increment:
        parts.append(f"{moves:g}/{base:.10g}" if moves else f"{base:.10g}")
    if increment:
        parts.append(f"{increment:.10g}")
    if per_move:
        parts.append(f"{per_move:.10g}/move")
    return "+".join(parts) or NO_CLOCK
