"""Reads CSA records, versions 2 and 3, and floodgate's additions to them."""

import re
from collections.abc import Iterator
from pathlib import Path

from tourney.games.imported_result import UNKNOWN, ImportedResult, OmittedGame
from tourney.games.record import read_ending_comment
from tourney.games.rules import Reason, Side
from tourney.games.shogi.scanned_game import (
    PADDING,
    UNFINISHED,
    Closing,
    Lines,
    ScannedGame,
    scan_results,
)
from tourney.text.files import Blocks
from tourney.text.safe import excerpt

_WORDS: dict[str, Closing] = {
    "TORYO": (0, Reason.RESIGNATION),
    "TSUMI": (0, Reason.NO_LEGAL_MOVE),
    "TIME_UP": (0, Reason.TIME),
    "ILLEGAL_MOVE": (0, Reason.ILLEGAL_MOVE),
    "KACHI": (1, Reason.DECLARATION),
    "SENNICHITE": (0.5, Reason.SENNICHITE),
    "JISHOGI": (0.5, Reason.ADJUDICATED_DRAW),
    "HIKIWAKE": (0.5, Reason.DECLARATION),
    "MAX_MOVES": (0.5, Reason.MAX_PLIES),
    **dict.fromkeys(["CHUDAN", "MATTA", "FUZUMI", "ERROR", "OUTE_SENNICHITE"], UNFINISHED),
}
_FLOODGATE_ENDINGS = {
    "toryo": Reason.RESIGNATION,
    "time up": Reason.TIME,
    "kachi": Reason.DECLARATION,
    "illegal kachi": Reason.FALSE_DECLARATION,
    "illegal move": Reason.ILLEGAL_MOVE,
    "uchifuzume": Reason.ILLEGAL_MOVE,
    "oute_kaihimore": Reason.ILLEGAL_MOVE,
    "sennichite": Reason.SENNICHITE,
    "oute_sennichite": Reason.PERPETUAL_CHECK,
    "max_moves": Reason.MAX_PLIES,
    "abnormal": Reason.CRASH,
}
_FLOODGATE = re.compile(r"'summary:([^:]*):(.{0,500}) (win|lose|draw):.* (?:win|lose|draw)")
_FLOODGATE_TIME = re.compile(r"wdoor\+[^+]*-(\d+)-(\d+)(F?)\+")  # in the name of its event
_TIME_HEADERS = {"TIME": None, "TIME_LIMIT": None, "TIME+": Side.FIRST, "TIME-": Side.SECOND}
# Commas join statements. A name or a header may hold commas too, so only another header ends it.
HEADER_COMMA = re.compile(r",(?=N[+-]|\$[A-Z_]+[+-]?:|PI(?:\d\d[A-Z]{2})*(?:,|$)|P1[-+ ][A-Z*])")
_STATEMENT = re.compile(rf"'.*|(?:N[+-]|\$).*?(?={HEADER_COMMA.pattern}|$)|[^,\s][^,]*")
_MOVE = re.compile(r"[+-][0-9]{4}[A-Z]{2}")
_TIME = re.compile(r"T[0-9.]*")
# An ordinary move with its time and the comments on it.
_PLY = rf"{_MOVE.pattern}(?:[,\n]T[0-9.]+)?\n(?:'\*(?!ending: ).*\n)*"


def read_csa_results(_path: Path, blocks: Blocks) -> Iterator[ImportedResult | OmittedGame]:
    return scan_results(scan_csa, blocks, _PLY, _MOVE)


def scan_csa(lines: Lines) -> Iterator[ScannedGame]:
    game = None
    for number, line in lines:
        for padded in _STATEMENT.findall(line.strip(PADDING)):
            statement = padded.rstrip()
            if statement[0] == "'":
                if game:
                    _read_comment(game, statement)
                continue
            if game and _begins_another(game, statement):
                yield game
                game = None
            if statement != "/":
                game = game or ScannedGame(number)
                _read_statement(game, number, statement)
    if game:
        yield game


def _begins_another(game: ScannedGame, statement: str) -> bool:
    """Files that were joined have no separator between their games."""
    if statement[:2] in ("N+", "N-"):
        return game.under_way or Side(statement[1] == "-") in game.names
    return statement == "/" or statement[0] == "V" or (game.under_way and statement[0] == "P")


def _read_statement(game: ScannedGame, number: int, statement: str) -> None:
    kind, rest = statement[0], statement[1:]
    word = statement.lstrip("%#").upper()  # servers send these words with #, and some drop the %
    if move := _MOVE.match(statement):
        game.second_to_move, game.under_way = kind == "+", True
        if not game.closed:
            game.moves.append(move[0])
    elif word in _WORDS:
        game.close(_WORDS[word])
    elif word in ("+ILLEGAL_ACTION", "-ILLEGAL_ACTION"):
        game.score, game.ending, game.closed = float(word[0] == "-"), Reason.ILLEGAL_MOVE, True
    elif statement in ("+", "-"):
        game.second_to_move, game.under_way = kind == "-", True
        game.position.append(statement)
    elif statement[:2] in ("N+", "N-"):
        game.names[Side(rest[0] == "-")] = rest[1:].strip()
    elif statement.startswith("$START_TIME:"):
        game.date = rest.partition(":")[2]
    elif statement.startswith("$END_TIME:"):
        game.end_time = rest.partition(":")[2]
    elif kind == "$":
        _read_time_header(game, *rest.partition(":")[::2])
    elif kind == "P":
        game.position.append(statement)
    elif _TIME.fullmatch(statement):
        pass  # of a move, or of the closing word
    elif kind in "%#" or game.closed:
        game.unknown_word = number, f"not a CSA ending: {excerpt(statement, 60)}"
    elif kind != "V":
        game.bad_line = game.bad_line or (number, f"not CSA: {excerpt(statement, 60)}")


def _read_time_header(game: ScannedGame, key: str, value: str) -> None:
    if key in _TIME_HEADERS:
        game.controls[_TIME_HEADERS[key]] = value.strip()
    elif key == "EVENT" and (found := _FLOODGATE_TIME.match(value)):
        main, extra, is_increment = found.groups()
        game.controls.setdefault(None, f"{main}+{extra}{'' if is_increment else '/move'}")


def _read_comment(game: ScannedGame, comment: str) -> None:
    # floodgate's verdict is all that there is for some endings, and overrules an engine's claim.
    if summary := _FLOODGATE.fullmatch(comment):
        reason, name, outcome = summary.groups()
        score = {"win": 1.0, "draw": 0.5, "lose": 0.0}[outcome]
        is_second = name == game.names.get(Side.SECOND) != game.names.get(Side.FIRST)
        game.score = 1 - score if is_second else score
        game.ending = _FLOODGATE_ENDINGS.get(reason, UNKNOWN)
    elif comment.startswith("'game: "):
        game.id = comment.partition(" ")[2]
    else:
        game.stated_ending = read_ending_comment(comment.lstrip("'*")) or game.stated_ending
