"""Reads players and results from CSA and KIF, without playing through the moves.

Both formats are Shift-JIS unless they say otherwise: by a byte-order mark, by a declaration on the
first line or, for KIF, by the extension `.kifu`.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tourney.errors import FileError
from tourney.games.ending_comment import read_ending_comment
from tourney.games.imported_result import UNFINISHED, UNKNOWN, ImportedResult
from tourney.games.rules import Reason, Side
from tourney.text.files import format_of, read_blocks, read_chunks
from tourney.text.safe import excerpt

# For each closing word, the score of the side to move and the ending.
_CSA_WORDS: dict[str, tuple[float | None, str]] = {
    "TORYO": (0, Reason.RESIGNATION),
    "TSUMI": (0, Reason.NO_LEGAL_MOVE),
    "TIME_UP": (0, Reason.TIME),
    "ILLEGAL_MOVE": (0, Reason.ILLEGAL_MOVE),
    "KACHI": (1, Reason.DECLARATION),
    "SENNICHITE": (0.5, Reason.SENNICHITE),
    "JISHOGI": (0.5, Reason.ADJUDICATED_DRAW),
    "HIKIWAKE": (0.5, Reason.DECLARATION),
    "MAX_MOVES": (0.5, Reason.MAX_PLIES),
    **dict.fromkeys(["CHUDAN", "MATTA", "FUZUMI", "ERROR", "OUTE_SENNICHITE"], (None, UNFINISHED)),
}
_KIF_WORDS: dict[str, tuple[float | None, str]] = {
    "投了": (0, Reason.RESIGNATION),
    "詰み": (0, Reason.NO_LEGAL_MOVE),
    "切れ負け": (0, Reason.TIME),
    "時間切れ": (0, Reason.TIME),
    "Time-up": (0, Reason.TIME),
    "反則負け": (0, Reason.ILLEGAL_MOVE),
    "不戦敗": (0, UNKNOWN),
    "反則勝ち": (1, Reason.ILLEGAL_MOVE),
    "入玉勝ち": (1, Reason.DECLARATION),
    "宣言勝ち": (1, Reason.DECLARATION),
    "不戦勝": (1, UNKNOWN),
    "千日手": (0.5, Reason.SENNICHITE),
    "持将棋": (0.5, Reason.ADJUDICATED_DRAW),
    "引き分け": (0.5, Reason.ADJUDICATED_DRAW),
    "最大手数": (0.5, Reason.MAX_PLIES),
    **dict.fromkeys(["中断", "封じ手", "不詰"], (None, UNFINISHED)),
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
_DECLARATION = re.compile(rb"(?:#KIF|'CSA)[^\r\n]*encoding=UTF-?8", re.IGNORECASE)
_KIF_SIDES = {"先手": Side.FIRST, "下手": Side.FIRST, "後手": Side.SECOND, "上手": Side.SECOND}
_KIF_MOVE = re.compile(r"\d{1,6}\s++[▲△☗☖]?(?:[1-9１-９同]|([^\s(+]+))")
_KIF_VERDICT = re.compile(r"([先下後上]手)の(\w{0,4}?)(勝ち|負け)|(千日手|持将棋)")
# An ordinary move with its time and the comments on it.
_CSA_PLY = r"[+-][0-9]{4}[A-Z]{2}(?:[,\n]T[0-9.]+)?\n(?:'\*.*\n)*"
_KIF_PLY = r" *[0-9]+ +[１-９同].*\n(?:\*.*\n)*"
_KIF_HEADER = re.compile(r"([^：:]+)[：:](.*)")


@dataclass(slots=True)
class _Game:
    """What has been read of one game so far."""

    line: int
    names: dict[Side, str] = field(default_factory=dict)
    second_to_move: bool = False
    under_way: bool = False
    score: float | None = None
    ending: str | None = None
    stated_ending: Reason | None = None

    def close(self, movers_score: float | None, ending: str) -> None:
        flip = self.second_to_move and movers_score is not None
        self.score = None if movers_score is None else abs(flip - float(movers_score))
        self.ending = ending

    def result(self, path: Path, hint: str) -> ImportedResult:
        first, second = (self.names.get(side) for side in Side)
        if not first or not second:
            raise FileError(path, self.line, f"a game needs both players' names{hint}")
        if hint and "\ufffd" in first + second:
            raise FileError(path, self.line, f"a player's name cannot be read{hint}")
        ending = UNFINISHED if self.score is None else self.stated_ending or self.ending or UNKNOWN
        return ImportedResult("shogi", first, second, self.score, str(ending))


def read_shogi_results(path: Path) -> Iterator[ImportedResult]:
    kind = format_of(path)
    is_utf8 = kind == ".kifu" or _DECLARATION.match(next(read_chunks(path), b""))
    blocks = read_blocks(path, encoding="utf-8" if is_utf8 else "shift_jis")
    lines = _thinned(blocks, _CSA_PLY if kind == ".csa" else _KIF_PLY)
    declaration = "'CSA encoding=UTF-8" if kind == ".csa" else "#KIF version=2.0 encoding=UTF-8"
    hint = "" if is_utf8 else f" (a file in UTF-8 must start with the line {declaration})"
    for game in _csa_games(path, lines) if kind == ".csa" else _kif_games(path, lines, hint):
        yield game.result(path, hint)


def _thinned(blocks: Iterator[tuple[int, str]], ply: str) -> Iterator[tuple[int, str]]:
    """Numbered lines, less the pairs of moves that follow a move: they leave the turn as it is."""
    pattern = re.compile(rf"(?=(.*))(?:{ply}(?:{ply}{ply})*|.*\n)")
    for number, block in blocks:
        for match in pattern.finditer(block):
            yield number, match[1]
            number += match[0].count("\n")


def _csa_games(path: Path, lines: Iterator[tuple[int, str]]) -> Iterator[_Game]:
    game = None
    for number, raw in lines:
        line = raw.strip()
        kind = line[:1]
        if kind == "'":
            if game and line[1:2] != "*":
                _csa_comment(game, line)
            continue
        if game and (kind == "/" or (game.under_way and kind in ("V", "N"))):
            yield game
            game = None
        if kind in ("", "/", "\ufeff", "\x1a"):
            continue
        game = game or _Game(number)
        if line[:2] in ("N+", "N-"):
            game.names[Side(line[1] == "-")] = line[2:].strip()
        elif kind not in "V$":
            for statement in line.split(","):
                if not _csa_statement(game, statement):
                    raise FileError(path, number, f"not CSA: {excerpt(line, 60)}")
    if game:
        yield game


def _csa_statement(game: _Game, statement: str) -> bool:
    kind, rest = statement[:1], statement[1:]
    if kind in ("+", "-"):  # alone it says who starts; before a move, who has moved
        game.second_to_move = (kind == "-") != bool(rest)
        game.under_way = True
    elif kind == "%" and rest in _CSA_WORDS:
        game.close(*_CSA_WORDS[rest])
    elif statement in ("%+ILLEGAL_ACTION", "%-ILLEGAL_ACTION"):
        game.score, game.ending = float(rest[0] == "-"), Reason.ILLEGAL_MOVE
    else:
        return kind in ("T", "P", "'", "")
    return True


def _csa_comment(game: _Game, line: str) -> None:
    # floodgate's verdict is all that there is for some endings, and overrules an engine's claim.
    if summary := _FLOODGATE.fullmatch(line):
        reason, name, outcome = summary.groups()
        score = {"win": 1.0, "draw": 0.5, "lose": 0.0}[outcome]
        is_second = name == game.names.get(Side.SECOND) != game.names.get(Side.FIRST)
        game.score = 1 - score if is_second else score
        game.ending = _FLOODGATE_ENDINGS.get(reason, UNKNOWN)
    else:
        game.stated_ending = read_ending_comment(line[1:]) or game.stated_ending


def _kif_games(path: Path, lines: Iterator[tuple[int, str]], hint: str) -> Iterator[_Game]:
    game, in_variation = None, False
    for number, raw in lines:
        line = raw.strip()
        if line[:1] in ("", "*", "#", "&", "\ufeff", "\x1a"):
            if game and game.ending and not in_variation:
                game.stated_ending = read_ending_comment(line[1:]) or game.stated_ending
            continue
        game = game or _Game(number)
        if move := _KIF_MOVE.match(line) if line[0].isascii() else None:
            game.under_way = True
            if in_variation or game.ending:
                continue
            if move[1] is None:
                game.second_to_move = not game.second_to_move
            elif move[1] in _KIF_WORDS:
                game.close(*_KIF_WORDS[move[1]])
            else:
                raise FileError(path, number, f"not a KIF move: {excerpt(line, 40)}{hint}")
        elif line.startswith("まで"):
            game.under_way = True
            if not in_variation:
                _kif_verdict(game, line)
        elif line.startswith("変化"):
            in_variation = True
        elif line[:3] in ("先手番", "下手番", "後手番", "上手番"):
            game.second_to_move = _KIF_SIDES[line[:2]] is Side.SECOND
        elif line.startswith("手数--"):
            game.under_way = True
        elif header := _KIF_HEADER.match(line):
            if game.under_way:
                yield game
                game, in_variation = _Game(number), False
            key, value = header[1].strip(), header[2].strip()
            if key in _KIF_SIDES:
                game.names[_KIF_SIDES[key]] = value
            elif key == "手合割":
                game.second_to_move = "落" in value
    if game:
        yield game


def _kif_verdict(game: _Game, line: str) -> None:
    """The closing sentence names the winner, so it is surer than whose turn it was."""
    if not (verdict := _KIF_VERDICT.search(line)):
        return
    side, manner, outcome, draw = verdict.groups()
    if draw:
        game.score, game.ending = 0.5, game.ending or _KIF_WORDS[draw][1]
        return
    game.score = float((_KIF_SIDES[side] is Side.FIRST) == (outcome == "勝ち"))
    if game.ending in (None, UNFINISHED):
        word = "時間切れ" if "時間切れ" in line else manner + outcome
        game.ending = _KIF_WORDS.get(word, (None, UNKNOWN))[1]
