"""Reads the result of a finished game in the usual layout from its tags and its last characters.

It accepts a game only if both give the same result. So it may take the end of a long line comment
for the end of the moves, but only where that comment repeats the Result tag.
"""

import re
from functools import lru_cache

from tourney.games.chess.pgn_fields import LONGEST_TAIL, ending_of, round_of, summary_of
from tourney.games.chess.pgn_reader import PgnScanner
from tourney.games.imported_result import ImportedResult

_SCORES = {"1-0": 1.0, "0-1": 0.0, "1/2-1/2": 0.5}
_NAME = r'[^"\\\s?][^"\\\n]*+(?<!\s)'
_TEXT = r'[^"]*+'
_WANTED = {
    **{"White": _NAME, "Black": _NAME, "Result": "|".join(_SCORES), "Termination": _TEXT},
    **dict.fromkeys(["Date", "Round", "FEN", "Variant", "GameId", "GameEndTime"], _TEXT),
}
_TAG_NAME = re.compile(r'\[(\w++) "[^"\n]*+"\]\n')
_TAGS = re.compile(rf"(?:{_TAG_NAME.pattern})+\n")
_MOST_LAYOUTS = 200  # each takes a millisecond to compile

_NOT_A_COMMAND = re.compile(r"\[(?!%)")  # comments hold commands such as [%clk 0:01:00]
_LINE_COMMENT = re.compile(r";|\n[%#]")
_SEARCH = re.compile(r"\{[-+M\d./]++ [\d.]++s")  # as in {+1.31/12 0.25s, White wins}

_Layout = tuple[re.Pattern[str], tuple[int, ...]]  # with the group of each wanted tag
_NO_LAYOUT: _Layout = (re.compile("(?!)"), ())


class FastPath:
    """A program writes the same tags for every game, and a pattern for just those is quick."""

    def __init__(self, scanner: PgnScanner) -> None:
        self.needs_more_text = False
        self._scanner = scanner
        self._layouts: dict[tuple[str, ...], _Layout] = {}
        self._layout = _NO_LAYOUT

    def games(self) -> list[ImportedResult]:
        """From the scanner's place up to the first game that needs more care, or more text."""
        text, at, results = self._scanner.text, self._scanner.at, []
        pattern, groups = self._layout
        end = 0
        while True:
            if not (tags := pattern.match(text, at)):
                pattern, groups = self._layout = self._layout_at(text, at)
                if not (tags := pattern.match(text, at)):
                    break
            moves = tags.end()
            end = text.find("[", moves)
            if text[end + 1] == "%":
                end = bracket.start() if (bracket := _NOT_A_COMMAND.search(text, end)) else -1
            if end <= moves:
                break
            comment = text.rfind("{", moves, end)
            if comment < 0:
                tail = text[max(end - 16, moves) : end]
            elif comment == moves or end - comment >= LONGEST_TAIL:
                break
            elif search := _SEARCH.match(text, comment):  # its numbers would defeat the cache
                tail = text[comment - 2 : comment + 1] + text[search.end() : end]
            else:
                tail = text[comment - 2 : end]
            white, black, result, why, date, number, fen, variant, id_, time = tags.group(*groups)
            if white == black or not (ending := _plain_ending(tail, result, why)):
                break
            score, round_ = _SCORES[result], round_of(number, fen) if number else fen
            fields = ("chess", white, black, score, ending, date, round_, id_, time, variant)
            summary = (text[at : moves - 2], *summary_of(text, moves, end))
            # This has half the constructor's cost.
            results.append(tuple.__new__(ImportedResult, fields + summary))
            at = end
        self._scanner.at, self.needs_more_text = at, end < 0
        return results

    def _layout_at(self, text: str, at: int) -> _Layout:
        tags = _TAGS.match(text, at)
        names = tuple(_TAG_NAME.findall(tags[0])) if tags else ()
        if names and names not in self._layouts and len(self._layouts) < _MOST_LAYOUTS:
            self._layouts[names] = _compile(names)
        return self._layouts.get(names, self._layout)


def _compile(names: tuple[str, ...]) -> _Layout:
    """A wanted tag that is repeated, or in other letter case, is left to the full scan."""
    wanted = [name for name in names if name in _WANTED]
    alike = [name for name in names if name.lower() in map(str.lower, _WANTED)]
    if len(alike) > len({*wanted}) or not {"White", "Black", "Result"} <= {*wanted}:
        return _NO_LAYOUT
    values = (f"({_WANTED[name]})" if name in _WANTED else _TEXT for name in names)
    tags = "".join(rf'\[{name} "{value}"\]\n' for name, value in zip(names, values, strict=True))
    groups = (wanted.index(name) if name in wanted else len(wanted) for name in _WANTED)
    return re.compile(rf"{tags}\n()"), tuple(group + 1 for group in groups)


@lru_cache(maxsize=4096)
def _plain_ending(tail: str, result: str, termination: str) -> str | None:
    """None unless the game's last characters end in `result`, outside any comment."""
    before, found, after = tail.rpartition(result)
    is_plain = not after.strip() and before[-1:].isspace() and not _LINE_COMMENT.search(before)
    if found and is_plain and before.rfind("{") <= before.rfind("}"):
        return ending_of(before, termination, _SCORES[result])
    return None
