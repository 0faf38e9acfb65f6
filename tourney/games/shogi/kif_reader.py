"""Reads KIF records. KI2 has the same headers and closing sentence, so its results are read too."""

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
    word: closing
    for words, closing in [
        ("投了", (0, Reason.RESIGNATION)),
        ("詰み 詰 詰まされ", (0, Reason.NO_LEGAL_MOVE)),
        ("切れ負け 時間切れ 時間切れ負け 時間切 Time-up", (0, Reason.TIME)),
        ("反則負け", (0, Reason.ILLEGAL_MOVE)),
        ("トライ", (0, Reason.TRY)),  # it follows the winning move
        ("不戦敗", (0, UNKNOWN)),
        ("反則勝ち", (1, Reason.ILLEGAL_MOVE)),
        ("入玉勝ち 入玉宣言 入玉宣言勝ち 宣言勝ち 勝ち宣言", (1, Reason.DECLARATION)),
        ("不戦勝", (1, UNKNOWN)),
        ("千日手", (0.5, Reason.SENNICHITE)),
        ("持将棋 引き分け 引分 引分け", (0.5, Reason.ADJUDICATED_DRAW)),
        ("最大手数", (0.5, Reason.MAX_PLIES)),
        ("中断 封じ手 不詰", UNFINISHED),
    ]
    for word in words.split()
}
_SIDES = {"先手": Side.FIRST, "下手": Side.FIRST, "後手": Side.SECOND, "上手": Side.SECOND}
_NUMBERED = re.compile(r"[0-9]{1,6}\s++[▲△▼▽☗☖]?(?:([1-9１-９同].*)|([^\s(+]+))")
_HEADER = re.compile(r"([^：:]+)[：:](.*)")
_WINNER = re.compile(r"([先下後上]手)の(\w{0,6}?)(勝ち?|負け|敗)")
_DRAW = re.compile(r"(?<!王手)(?<!王手の)千日手|持将棋|最大手数|引き?分")
# An ordinary move with its time and the comments on it.
_PLY = r" *[0-9]+ +[１-９同].*\n(?:\*.*\n)*"
_MOVE = re.compile(r"^ *[0-9]+ +([１-９同]\S*)", re.MULTILINE)


def read_kif_results(_path: Path, blocks: Blocks) -> Iterator[ImportedResult | OmittedGame]:
    return scan_results(scan_kif, blocks, _PLY, _MOVE)


def scan_kif(lines: Lines) -> Iterator[ScannedGame]:
    game, in_variation = None, False
    for number, raw in lines:
        line = raw.strip(PADDING)
        if line[:1] in ("", "*", "#", "&"):
            if game and game.closed and not in_variation:
                game.stated_ending = read_ending_comment(line[1:]) or game.stated_ending
            continue
        game = game or ScannedGame(number)
        numbered = _NUMBERED.match(line)
        if line.startswith("変化"):
            in_variation = True
        elif numbered or line.startswith("まで"):
            game.under_way = True
            if numbered and not in_variation and not game.closed:
                _read_move(game, number, numbered)
            elif not numbered and not in_variation:
                _read_verdict(game, line)
        elif line[:3] in ("先手番", "下手番", "後手番", "上手番"):
            game.second_to_move = _SIDES[line[:2]] is Side.SECOND
            game.position.append(line)
        elif (header := _HEADER.match(line)) or line.startswith("手数--"):
            if game.under_way or (header and _SIDES.get(header[1].strip()) in game.names):
                yield game
                game, in_variation = ScannedGame(number), False
            if header:
                _read_header(game, header[1].strip(), header[2].strip())
            else:
                game.under_way = True
        elif line[0] in "|+" or line.startswith("９ ８"):
            game.position.append(raw)
    if game:
        yield game


def _read_header(game: ScannedGame, key: str, value: str) -> None:
    if key in _SIDES:
        game.names[_SIDES[key]] = value
    elif key == "手合割" or key.endswith("の持駒"):
        game.second_to_move |= "落" in value
        game.position.append(f"{key}：{value}")
    elif key in ("開始日時", "対局日"):
        game.date = value or game.date
    elif key == "終了日時":
        game.end_time = value
    elif key.endswith(("持ち時間", "持時間")):
        game.controls[_SIDES.get(key[:2])] = value
    elif key == "秒読み":
        game.byoyomi = value
    elif key == "備考":
        game.id = value


def _read_move(game: ScannedGame, number: int, numbered: re.Match[str]) -> None:
    move, word = numbered.groups()
    if move:
        game.second_to_move = not game.second_to_move
        game.moves.append(move)
    elif word in _WORDS:
        game.close(_WORDS[word])
    else:
        game.close(UNFINISHED)
        game.unknown_word = number, f"not a KIF move: {excerpt(numbered.string, 40)}"


def _read_verdict(game: ScannedGame, line: str) -> None:
    """The closing sentence names the winner, so it is surer than whose turn it was."""
    if winner := _WINNER.search(line):
        side, manner, outcome = winner.groups()
        score = float((_SIDES[side] is Side.FIRST) == outcome.startswith("勝"))
        word = "時間切れ" if "時間切れ" in line else manner + outcome
    elif draw := _DRAW.search(line):
        score, word = 0.5, draw[0]
    else:
        return
    if game.score is None:
        game.ending = _WORDS.get(word, UNFINISHED)[1]
    game.score, game.closed = score, True
