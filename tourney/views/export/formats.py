"""Every format of `export`: each game's own, and the two that hold any game."""

import json
from typing import Any

from tourney.games.record import GameRecord, MoveInfo, RecordFormat, record_formats
from tourney.games.registry import GAME_NAMES
from tourney.games.rules import GameName
from tourney.views.export import spreadsheet

_CSV_HEADER = "id,first,second,score,reason,forfeit_by,round,plies,ended,worker,start,moves\r\n"


def _jsonl(game: GameRecord, _event: str) -> str:
    names = ("id", "first", "second", "start", "moves", "score", "reason")
    fields = {name: getattr(game, name) for name in names}
    return json.dumps(fields | {"searches": list(map(_search, game.move_infos))}) + "\n"


def _search(info: MoveInfo) -> dict[str, Any]:
    search: dict[str, Any] = {
        "score": info.score,
        "depth": info.depth,
        "nodes": info.nodes,
        "seconds": info.millis / 1000,
        "pv": info.pv or None,
    }
    if info.bound:
        search["bound"] = info.bound
    return search


def _csv(game: GameRecord, _event: str) -> str:
    result = (game.id, game.first, game.second, f"{game.score:g}", game.reason, game.offender)
    when = (game.round + 1, len(game.moves), f"{game.ended:%Y-%m-%d %H:%M:%S}", game.worker)
    return spreadsheet.csv_line((*result, *when, game.start, " ".join(game.moves)))


_FOR_ANY_GAME = (
    RecordFormat("jsonl", _jsonl),
    RecordFormat("csv", _csv, spreadsheet.ENCODING, lambda _: _CSV_HEADER, has_searches=False),
)


def formats_of(game: GameName) -> dict[str, RecordFormat]:
    return {form.name: form for form in (*_FOR_ANY_GAME, *record_formats(game))}


def format_names() -> list[str]:
    return list({name: None for game in GAME_NAMES for name in formats_of(game)})
