"""Reads players and results from PGN. A game that the fast path refuses is scanned in full.

The fast path reads a finished game in the usual layout from its tags and its last characters, and
accepts it only if both give the same result. So it may take the end of a long line comment for the
end of the moves, but only where that comment repeats the Result tag.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from sys import intern

from tourney.games.chess.pgn_endings import ending_of
from tourney.games.chess.pgn_reader import RESULT, PgnGame, PgnScanner, score_of
from tourney.games.imported_result import (
    ImportedResult,
    Omission,
    OmittedGame,
    check_names,
)
from tourney.games.time_controls import of_sides
from tourney.text.files import Blocks
from tourney.text.safe import excerpt

_MOVE = re.compile(r"[a-h][1-8]|1-0|0-1|1/2")
_CLOSING_RESULT = re.compile(rf"(?<![\w/-])(?:{RESULT.pattern})\Z")

_SCORES = {"1-0": 1.0, "0-1": 0.0, "1/2-1/2": 0.5}
_NAME = r'[^"\\\s?][^"\\\n]*+(?<!\s)'
_TEXT = r'[^"]*+'
_WANTED = {
    **{"White": _NAME, "Black": _NAME, "Result": "|".join(_SCORES), "Termination": _TEXT},
    **dict.fromkeys(["Date", "Round", "FEN", "Variant", "GameId", "GameEndTime"], _TEXT),
    **dict.fromkeys(["TimeControl", "WhiteTimeControl", "BlackTimeControl"], _TEXT),
}
_TAG_NAME = re.compile(r'\[(\w++) "[^"\n]*+"\]\n')
_TAGS = re.compile(rf"(?:{_TAG_NAME.pattern})+\n")
_MOST_LAYOUTS = 200  # each takes a millisecond to compile

_NOT_A_COMMAND = re.compile(r"\[(?!%)")  # comments hold commands such as [%clk 0:01:00]
_LINE_COMMENT = re.compile(r";|\n[%#]")
_SEARCH = re.compile(r"\{[-+M\d./]++ [\d.]++s")  # as in {+1.31/12 0.25s, White wins}

_Layout = tuple[re.Pattern[str], tuple[int, ...]]  # with the groups of all tags, and each wanted
_NO_LAYOUT: _Layout = (re.compile("(?!)"), ())

_from_tuple = tuple.__new__  # has half the cost of a NamedTuple's constructor

_LONGEST_TAIL = 400  # characters of the moves in which to look for the ending
_LAST_MOVES = 200  # characters
_PLY_WIDTH = 5  # characters, without comments


def read_pgn_results(path: Path, blocks: Blocks) -> Iterator[ImportedResult | OmittedGame]:
    scanner = PgnScanner(path)
    fast_path = _FastPath(scanner)
    for is_last in scanner.load(blocks):
        yield from fast_path.games()
        while (is_last or not fast_path.needs_more_text) and (game := scanner.next_game()):
            if game.tags or game.bad_tag or game.open_comment or _MOVE.search(game.movetext):
                yield _result(game)  # any other text is a title
            yield from fast_path.games()


def _result(game: PgnGame) -> ImportedResult | OmittedGame:
    tag = game.tags.get
    white, black = tag("white", "").strip(), tag("black", "").strip()
    verdict = check_names(game.line, white, black) or _score(game)
    # A malformed tag matters only if the game cannot do without it.
    mistake = game.open_comment or (isinstance(verdict, OmittedGame) and game.bad_tag)
    if mistake:
        return OmittedGame(mistake[0], Omission.UNREADABLE, mistake[1])
    if isinstance(verdict, OmittedGame):
        return verdict
    tail = game.movetext.rstrip()[-_LONGEST_TAIL:]
    closing = _CLOSING_RESULT.search(tail, max(len(tail) - 16, 0))
    if closing:
        tail = tail[: closing.start()]
    return ImportedResult(
        "chess",
        white,
        black,
        verdict,
        ending_of(tail, tag("termination", ""), verdict),
        tag("date", ""),
        _round_of(tag("round", ""), tag("fen", "")),
        tag("gameid", ""),
        tag("gameendtime", ""),
        tag("variant", ""),
        _control(tag("timecontrol", ""), tag("whitetimecontrol", ""), tag("blacktimecontrol", "")),
        game.tag_text.rstrip(),
        *_summary_of(game.movetext),
    )


def _score(game: PgnGame) -> float | OmittedGame:
    written = game.tags.get("result", "").strip().strip("?") or "*"
    tagged = RESULT.fullmatch(written)
    if not tagged:
        problem = f"the result {excerpt(written, 20)} is not one of PGN's"
        return OmittedGame(game.line, Omission.UNREADABLE, problem)
    closing = _CLOSING_RESULT.search(game.without_comments().rstrip()[-16:]) or tagged
    scores = {score for score in (score_of(tagged), score_of(closing)) if score is not None}
    if len(scores) > 1:
        problem = f"the Result tag says {written}, but the moves end with {closing[0]}"
        return OmittedGame(game.line, Omission.CONTRADICTORY, problem)
    if not scores:
        return OmittedGame(game.line, Omission.UNFINISHED, "it has no result")
    return scores.pop()


class _FastPath:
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
        # This runs for every game, so it avoids calls, and does the work of `_summary_of` itself.
        while True:
            tags = pattern.match(text, at)
            if not tags:
                pattern, groups = self._layout = self._layout_at(text, at)
                tags = pattern.match(text, at)
                if not tags:
                    break
            moves = tags.end()
            end = text.find("[", moves)
            if text[end + 1] == "%":
                bracket = _NOT_A_COMMAND.search(text, end)
                end = bracket.start() if bracket else -1
            size = end - moves
            if size <= 0:
                break
            last = text[moves:end] if size < _LONGEST_TAIL else text[end - _LONGEST_TAIL : end]
            comment = last.rfind("{")
            if comment >= 2:
                search = _SEARCH.match(last, comment)  # its numbers would defeat the cache
                tail = (
                    last[comment - 2 : comment + 1] + last[search.end() :]
                    if search
                    else last[comment - 2 :]
                )
            elif text.find("{", moves, end) < 0:
                tail = last[-16:]
            else:
                break
            (
                head,
                white,
                black,
                result,
                why,
                date,
                round_,
                fen,
                variant,
                id_,
                time,
                clock,
                whites,
                blacks,
            ) = tags.group(*groups)
            white, black = intern(white), intern(black)  # a large list repeats each name often
            ending = _plain_ending(tail, result, why)
            if white == black or not ending:
                break
            round_ = _round_of(round_, fen) if round_ and not fen else fen
            if whites or blacks:
                clock = _control(clock, whites, blacks)
            last = last.strip()
            plies = (len(last) if size < _LONGEST_TAIL else size) // _PLY_WIDTH
            fields = (
                "chess", white, black, _SCORES[result], ending, date, round_, id_, time, variant,
                clock, head, last[-_LAST_MOVES:], plies,
            )  # fmt: skip
            results.append(_from_tuple(ImportedResult, fields))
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
    tags = r"\n".join(rf'\[{name} "{value}"\]' for name, value in zip(names, values, strict=True))
    groups = (wanted.index(name) if name in wanted else len(wanted) for name in _WANTED)
    return re.compile(rf"({tags})\n\n()"), (1, *(group + 2 for group in groups))


@lru_cache(maxsize=4096)
def _plain_ending(tail: str, result: str, termination: str) -> str | None:
    """None unless the game's last characters end in `result`, outside any comment."""
    before, found, after = tail.rpartition(result)
    is_plain = not after.strip() and before[-1:].isspace() and not _LINE_COMMENT.search(before)
    if found and is_plain and before.rfind("{") <= before.rfind("}"):
        return ending_of(before, termination, _SCORES[result])
    return None


def _control(both: str, white: str, black: str) -> str:
    return of_sides(white or both, black or both)


def _round_of(number: str, fen: str) -> str:
    """Some runners give both games from an opening one number, and others only the same FEN."""
    return fen or number.partition(".")[0].strip("?- ")


def _summary_of(movetext: str) -> tuple[str, int]:
    """A game's `last_moves` and `plies`. Counting would be slow."""
    last = movetext[-_LONGEST_TAIL:].strip()
    size = len(last) if len(movetext) < _LONGEST_TAIL else len(movetext)
    return last[-_LAST_MOVES:], size // _PLY_WIDTH
