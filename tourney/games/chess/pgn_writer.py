"""Writes a chess game as PGN."""

from collections.abc import Iterable, Iterator

import chess

from tourney.games.chess.variants import new_board, pgn_variant
from tourney.games.record import GameRecord, MoveInfo
from tourney.games.registry import start_position
from tourney.games.rules import Reason
from tourney.text.safe import distinct_line

_WIDTH = 79
_RESULTS = {1.0: "1-0", 0.5: "1/2-1/2", 0.0: "0-1"}
_TERMINATIONS = {
    Reason.MAX_PLIES: "adjudication",
    Reason.ADJUDICATED_WIN: "adjudication",
    Reason.ADJUDICATED_DRAW: "adjudication",
    Reason.TABLEBASE: "adjudication",
    Reason.TIME: "time forfeit",
    Reason.ILLEGAL_MOVE: "rules infraction",
    Reason.FALSE_DECLARATION: "rules infraction",
    Reason.CRASH: "abandoned",
    Reason.HANG: "abandoned",
}
# A comment has no escapes, and some readers look for tags and commands even inside one.
_HARMLESS = str.maketrans('{}[]"', "()()'")


def write_pgn(record: GameRecord, event: str) -> str:
    """Ends with a blank line, so that games can simply be joined."""
    tags = "".join(f'[{name} "{_escape(value)}"]\n' for name, value in _tags(record, event))
    return tags + "\n" + "\n".join(_wrap(_movetext(record))) + "\n\n"


def _tags(record: GameRecord, event: str) -> Iterator[tuple[str, str]]:
    yield "Event", event
    yield "Site", record.worker or "?"
    yield "Date", f"{record.started:%Y.%m.%d}"
    yield "Round", str(record.round + 1)
    yield "White", record.first
    yield "Black", record.second
    yield "Result", _RESULTS[record.score]
    if variant := pgn_variant(record.rules):
        yield "Variant", variant
    if record.rules.chess960 or record.start != start_position(record.rules):
        yield "SetUp", "1"
        yield "FEN", record.start
    white, black = record.time_controls
    if white == black:
        yield "TimeControl", white
    else:
        yield "WhiteTimeControl", white
        yield "BlackTimeControl", black
    yield "Termination", _TERMINATIONS.get(record.reason, "normal")
    yield "PlyCount", str(len(record.moves))
    yield "GameStartTime", record.started.isoformat(timespec="seconds")
    yield "GameEndTime", record.ended.isoformat(timespec="seconds")
    yield "GameId", record.id


def _movetext(record: GameRecord) -> Iterator[str]:
    board = new_board(record.rules, record.start)
    for move, info in record.moves_with_info():
        number = ""
        if board.turn or not board.move_stack:
            number = f"{board.fullmove_number}{'.' if board.turn else '...'} "
        yield number + board.san_and_push(chess.Move.from_uci(move))
        yield f"{{{_comment(info) if info else 'book'}}}"
    yield f"{{{record.ending_comment().translate(_HARMLESS)}}}"
    yield _RESULTS[record.score]


def _comment(info: MoveInfo) -> str:
    seconds = f"{info.millis / 1000:.3f}".rstrip("0").rstrip(".") + "s"
    if info.score is None:
        return seconds
    score = f"{info.score / 100:+.2f}"
    if info.mate is not None:
        score = f"{score[0]}M{info.mate or ''}"
    return f"{score} {seconds}" if info.depth is None else f"{score}/{info.depth} {seconds}"


def _wrap(words: Iterable[str]) -> Iterator[str]:
    """Never breaks a comment, so no line can start with foreign text."""
    line = ""
    for word in words:
        if line and len(line) + 1 + len(word) > _WIDTH:
            yield line
            line = ""
        line += f" {word}" if line else word
    yield line


def _escape(value: str) -> str:
    return distinct_line(value).replace("\\", "\\\\").replace('"', '\\"')
