"""Gives the records of versions 1 and 2 today's form, in memory.

It fills in what they left out, and marks what cannot be known. No other code knows of them.
"""

from dataclasses import replace
from typing import Any

from tourney.engines import secrets
from tourney.engines.masking import Mask
from tourney.games.rules import Rules
from tourney.log.game_records import LoggedForfeit, LoggedGame
from tourney.log.logged_engine import Identity, LoggedEngine
from tourney.log.records import End, Facts, PastEnd
from tourney.log.session import LoggedConditions, Session

_SORTERS_WITH_MARGIN_10 = ("frontier", "round-robin", "gauntlet")
_DELAYS = ("NetworkDelay", "NetworkDelay2", "MinimumThinkingTime", "RoundUpToFullSecond")
_MARGINS = ("Time_Margin", "Byoyomi_Margin")
_ENTERING_KING_RULES = {"27-point": "CSARule27", "24-point": "CSARule24"}


class Upgrade:
    """For one journal, whose later sessions may have later versions."""

    def __init__(self) -> None:
        self._is_old = False  # the latest session
        self._rules: Rules | None = None
        self._masks: dict[str, Mask] = {}
        # The latest of each engine, by what it was made from: a long log repeats them often.
        self._engines: dict[str, tuple[object, LoggedEngine]] = {}

    def session(self, fields: dict[str, Any]) -> Session:
        self._is_old = fields.get("format", 1) < 3
        if self._is_old:
            fields = fields | self._filled_in(fields)
        session = Session.model_validate(fields)
        self._rules = session.rules
        return session

    def _filled_in(self, session: dict[str, Any]) -> dict[str, Any]:
        # Version 2 went on with a log of version 1 as that had begun it.
        as_version_1 = session.get("defaults", 1) == 1
        conditions = LoggedConditions.model_validate(session["conditions"])
        engines = {}
        for name, fields in session["engines"].items():
            source = fields, conditions, as_version_1
            if name not in self._engines or self._engines[name][0] != source:
                engine = LoggedEngine.model_validate(fields)
                self._masks[name] = Mask.of_settings(engine.identity.args, engine.identity.options)
                changes = _hidden_secrets(engine, self._masks[name])
                had = _margins_left_alone(engine.identity, conditions)
                if as_version_1:
                    had |= _options_of_version_1(engine.identity, conditions)
                changes["played_with"] = had or None
                self._engines[name] = source, engine.model_copy(update=changes)
            engines[name] = self._engines[name][1]
        has_margin = session["ranking"].get("sorter", "frontier") in _SORTERS_WITH_MARGIN_10
        ranking = {"margin": 10 if has_margin else 0} | session["ranking"]
        return {"engines": engines, "ranking": ranking, "bounds_adjudicated": not as_version_1}

    def game(self, game: LoggedGame) -> LoggedGame:
        if game.searched is None and self._rules:
            # Nobody else has this game yet, and a copy would take a tenth of a replay's time.
            object.__setattr__(game, "searched", _search_totals(game, self._rules))
        if game.forfeit and game.forfeit.engine in self._masks:
            game = replace(game, forfeit=_masked(game.forfeit, self._masks[game.forfeit.engine]))
        return game

    def end(self, end: End) -> End:
        return PastEnd(**dict(end)) if self._is_old else end


def earlier_facts(plain: Identity) -> Facts:
    """What a test's log was once named from. That gave secrets away, so it is only looked for."""
    env = {name: secrets.digest_of(value) for name, value in plain.env.items()}
    return plain.model_copy(update={"env": env}).facts()


def _hidden_secrets(engine: LoggedEngine, mask: Mask) -> dict[str, Any]:
    """Those of `args` and `options` were logged as they are, and those of `env` as digests."""
    env = {name: secrets.seal_of_digest(digest) for name, digest in engine.identity.env.items()}
    return {
        "identity": engine.identity.sealed().model_copy(update={"env": env}),
        "as_written": engine.as_written and secrets.shown(engine.as_written),
        "title": mask(engine.title),
    }


def _margins_left_alone(identity: Identity, conditions: LoggedConditions) -> dict[str, str | None]:
    """Neither version set those of dlshogi."""
    is_timed = conditions.game == "shogi" and identity.limits.time_margin is not None
    chosen = {name.lower() for name in identity.options}
    return {name: None for name in _MARGINS if is_timed and name.lower() not in chosen}


def _options_of_version_1(
    identity: Identity, conditions: LoggedConditions
) -> dict[str, str | None]:
    """It set no delays and no rule for handicaps, and sent an empty value as a blank."""
    unset: dict[str, str | None] = dict.fromkeys(_DELAYS) if conditions.game == "shogi" else {}
    if conditions.book and conditions.impasse in _ENTERING_KING_RULES:
        unset["EnteringKingRule"] = _ENTERING_KING_RULES[conditions.impasse]
    chosen = {name.lower() for name in identity.options}
    options = {name: value for name, value in unset.items() if name.lower() not in chosen}
    if not identity.protocol:
        options |= {name: " " for name, value in identity.options.items() if not value}
    return options


def _search_totals(game: LoggedGame, rules: Rules) -> tuple[int, ...]:
    """Version 1 has no totals, and its notes are `score/depth/millis`. The nodes are unknown."""
    fields, lead = game.notes.replace(" ", "/").split("/"), game.first_to_search(rules)
    totals: list[int] = []
    for start in (3 * lead, 3 - 3 * lead):
        depths, millis = list(filter(None, fields[start + 1 :: 6])), fields[start + 2 :: 6]
        totals += [len(millis), 1000 * sum(map(int, millis)), len(depths), sum(map(int, depths)), 0]
    return tuple(totals)


def _masked(forfeit: LoggedForfeit, mask: Mask) -> LoggedForfeit:
    return replace(
        forfeit,
        detail=mask(forfeit.detail),
        conversation=tuple(map(mask, forfeit.conversation)),
        stderr=tuple(map(mask, forfeit.stderr)),
    )
