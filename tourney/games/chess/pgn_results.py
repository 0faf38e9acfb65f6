"""Reads players and results from PGN.

A finished game in the usual layout takes a fast path, which looks only at its tags and its last few
characters, and accepts it if both give the same result. So it may take the end of a long line
comment for the end of the moves, but only where that comment repeats the Result tag. Any other
game is scanned in full.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from tourney.games.chess.pgn_reader import RESULT, PgnGame, PgnScanner, score_of
from tourney.games.ending_comment import read_ending_comment
from tourney.games.imported_result import (
    UNKNOWN,
    ImportedResult,
    Omission,
    OmittedGame,
    are_names,
    check_names,
)
from tourney.games.rules import Reason
from tourney.text.files import Blocks
from tourney.text.safe import excerpt

# The words of a closing comment or a Termination tag, as fastchess, cutechess and c-chess-cli
# write them. The first phrase that occurs decides.
_PHRASES = {
    "syzygy": Reason.TABLEBASE,
    "tb adjudication": Reason.TABLEBASE,
    "tablebase": Reason.TABLEBASE,
    " mates": Reason.CHECKMATE,
    "checkmate": Reason.CHECKMATE,
    "stalemate": Reason.STALEMATE,
    "repetition": Reason.REPETITION,
    "fifty move": Reason.FIFTY_MOVES,
    "50 move": Reason.FIFTY_MOVES,
    "timeout": Reason.TIME,
    "insufficient": Reason.INSUFFICIENT_MATERIAL,
    "resign": Reason.RESIGNATION,
    "on time": Reason.TIME,
    "disconnect": Reason.CRASH,
    "stall": Reason.HANG,
    "illegal move": Reason.ILLEGAL_MOVE,
    "maximal game length": Reason.MAX_PLIES,
    "adjudicat": Reason.ADJUDICATED_WIN,
    "time forfeit": Reason.TIME,
    "rules infraction": Reason.ILLEGAL_MOVE,
    "abandoned": Reason.CRASH,
}
_SCORES = {"1-0": 1.0, "0-1": 0.0, "1/2-1/2": 0.5}
_CLOSING_RESULT = re.compile(rf"(?<![\w/-])(?:{RESULT.pattern})\Z")
_LAST_COMMENT = re.compile(r"(#)?\s*+(?:\{([^{}]*+)\}\s*+)?\Z")

_WANTED = (
    *("White", "Black", "Result", "Termination"),
    *("Date", "Round", "FEN", "Variant", "GameId", "GameEndTime"),
)
_PLAIN_VALUE = r'[^"\\\n]*+'
# A wanted tag that is repeated, or in other letter case, makes this fail.
_PLAIN_TAGS = re.compile(
    r"(?>(?:\[(?:"
    + "".join(rf'{name} "(?({n})(?!))({_PLAIN_VALUE})|' for n, name in enumerate(_WANTED, 1))
    + rf'(?!(?i:{"|".join(_WANTED)}) )\w++ "{_PLAIN_VALUE})"\]\n)+)\n'
)
_NOT_A_COMMAND = re.compile(r"\[(?!%)|\Z")  # comments hold commands such as [%clk 0:01:00]
_LINE_COMMENT = re.compile(r";|\n[%#]")
_LONGEST_TAIL = 400


def read_pgn_results(path: Path, blocks: Blocks) -> Iterator[ImportedResult | OmittedGame]:
    scanner = PgnScanner(path)
    for _ in scanner.load(blocks):
        yield from _plain_games(scanner)
        while game := scanner.next_game():
            yield _result(game)
            yield from _plain_games(scanner)


def _plain_games(scanner: PgnScanner) -> list[ImportedResult]:
    """The games from the scanner's place up to the first that needs more care."""
    text, at, results = scanner.text, scanner.at, []
    while tags := _PLAIN_TAGS.match(text, at):
        moves = tags.end()
        end = text.find("[", moves)
        if text[end + 1] == "%" and (bracket := _NOT_A_COMMAND.search(text, end)):
            end = bracket.start()
        if not moves < end < len(text):
            break
        white, black, result, termination, date, number, fen, variant, id_, time = tags.groups("")
        comment = text.rfind("{", moves, end)
        if end - comment < _LONGEST_TAIL and comment > moves:
            ending = _plain_ending(text[comment - 2 : end], result, termination)
        elif comment < 0:
            ending = _plain_ending(text[max(end - 16, moves) : end], result, termination)
        else:
            break
        white, black = white.strip(), black.strip()
        if ending is None or not are_names(white, black):
            break
        round_ = _round(number, fen) if number or fen else ""
        fields = ("chess", white, black, _SCORES[result], ending, date, round_, id_, time, variant)
        results.append(tuple.__new__(ImportedResult, fields))  # half the cost of the constructor
        at = end
    scanner.at = at
    return results


@lru_cache(maxsize=4096)
def _plain_ending(tail: str, result: str, termination: str) -> str | None:
    """None unless the game's last characters end in `result`, outside any comment."""
    before, found, after = tail.rpartition(result or "*")
    is_plain = not after.strip() and before[-1:].isspace() and not _LINE_COMMENT.search(before)
    if found in _SCORES and is_plain and before.rfind("{") <= before.rfind("}"):
        return _ending(before, termination, _SCORES[result])
    return None


def _result(game: PgnGame) -> ImportedResult | OmittedGame:
    tag = game.tags.get
    white, black = tag("white", "").strip(), tag("black", "").strip()
    verdict = check_names(game.line, white, black) or _score(game)
    # A malformed tag matters only if the game cannot do without it.
    if mistake := game.open_comment or (isinstance(verdict, OmittedGame) and game.bad_tag):
        return OmittedGame(mistake[0], Omission.UNREADABLE, mistake[1])
    if isinstance(verdict, OmittedGame):
        return verdict
    tail = game.movetext.rstrip()[-_LONGEST_TAIL:]
    if closing := _CLOSING_RESULT.search(tail, max(len(tail) - 16, 0)):
        tail = tail[: closing.start()]
    return ImportedResult(
        "chess",
        white,
        black,
        verdict,
        _ending(tail, tag("termination", ""), verdict),
        tag("date", ""),
        _round(tag("round", ""), tag("fen", "")),
        tag("gameid", ""),
        tag("gameendtime", ""),
        tag("variant", ""),
    )


def _score(game: PgnGame) -> float | OmittedGame:
    written = game.tags.get("result", "").strip().strip("?") or "*"
    if not (tagged := RESULT.fullmatch(written)):
        problem = f"the result {excerpt(written, 20)} is not one of PGN's"
        return OmittedGame(game.line, Omission.UNREADABLE, problem)
    closing = _CLOSING_RESULT.search(game.without_comments().rstrip()[-16:]) or tagged
    scores = {score for score in (score_of(tagged), score_of(closing)) if score is not None}
    if len(scores) > 1:
        problem = f"the Result tag says {written}, but the moves end with {closing[0]}"
        return OmittedGame(game.line, Omission.CONTRADICTORY, problem)
    return (
        scores.pop() if scores else OmittedGame(game.line, Omission.UNFINISHED, "it has no result")
    )


def _round(number: str, fen: str) -> str:
    """Some runners give both games from an opening one number, and others only the same FEN."""
    return fen or number.partition(".")[0].strip("?- ")


def _ending(tail: str, termination: str, score: float) -> str:
    """`tail` is the end of the moves, without the result."""
    last = _LAST_COMMENT.search(tail, max(tail.rfind("{") - 2, 0))
    comment = " ".join(last[2].split()) if last and last[2] else ""
    if ours := read_ending_comment(comment):
        return ours
    if last and last[1]:
        return Reason.CHECKMATE
    words = f"{comment}\n{termination}".lower().replace("-", " ").replace("_", " ")
    reason = next((reason for phrase, reason in _PHRASES.items() if phrase in words), UNKNOWN)
    return Reason.ADJUDICATED_DRAW if reason is Reason.ADJUDICATED_WIN and score == 0.5 else reason
