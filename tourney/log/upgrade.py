"""Gives the records of versions 1 and 2 today's form, in memory.

It fills in what they left out, and marks what cannot be known. No other code knows of them.
"""

from dataclasses import replace
from typing import Any

from tourney.engines.masking import Mask
from tourney.games.rules import Rules
from tourney.log.game_records import LoggedForfeit, LoggedGame
from tourney.log.logged_engine import LoggedEngine
from tourney.log.records import End, PastEnd
from tourney.log.session import Session

_SORTERS_WITH_MARGIN_10 = ("frontier", "round-robin", "gauntlet")


class Upgrade:
    """For one journal, whose later sessions may have later versions."""

    def __init__(self) -> None:
        self._is_old = False  # the latest session
        self._rules: Rules | None = None
        self._old_engines: dict[str, LoggedEngine] = {}

    def session(self, fields: dict[str, Any]) -> Session:
        version = fields.get("format", 1)
        if version < 3:
            fields = fields | {"ranking": _ranking_defaults(fields["ranking"]) | fields["ranking"]}
        session = Session.model_validate(fields)
        self._is_old, self._rules = version < 3, session.rules
        if self._is_old:
            self._old_engines |= session.engines
        return session

    def game(self, game: LoggedGame) -> LoggedGame:
        if game.searched is None and self._rules:
            game = replace(game, searched=_search_totals(game, self._rules))
        if game.forfeit and game.forfeit.engine in self._old_engines:
            mask = Mask.of_logged(self._old_engines[game.forfeit.engine].identity)
            game = replace(game, forfeit=_without_secrets(game.forfeit, mask))
        return game

    def end(self, end: End) -> End:
        return PastEnd(**dict(end)) if self._is_old else end


def _ranking_defaults(ranking: dict[str, Any]) -> dict[str, Any]:
    """What version 1 meant by leaving a key out."""
    return {"margin": 10 if ranking.get("sorter", "frontier") in _SORTERS_WITH_MARGIN_10 else 0}


def _search_totals(game: LoggedGame, rules: Rules) -> tuple[int, ...]:
    """Version 1 has no totals, and its notes are `score/depth/millis`. The nodes are unknown."""
    fields, lead = game.notes.replace(" ", "/").split("/"), game.first_to_search(rules)
    totals: list[int] = []
    for start in (3 * lead, 3 - 3 * lead):
        depths, millis = list(filter(None, fields[start + 1 :: 6])), fields[start + 2 :: 6]
        totals += [len(millis), 1000 * sum(map(int, millis)), len(depths), sum(map(int, depths)), 0]
    return tuple(totals)


def _without_secrets(forfeit: LoggedForfeit, mask: Mask) -> LoggedForfeit:
    """Before version 3, an engine's last lines kept the secrets of its `args` and `options`."""
    return replace(
        forfeit,
        detail=mask(forfeit.detail),
        conversation=tuple(map(mask, forfeit.conversation)),
        stderr=tuple(map(mask, forfeit.stderr)),
    )
