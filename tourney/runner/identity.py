"""Describes a run for its log, and refuses to mix games that were played on different terms."""

import platform
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from importlib.metadata import version

from tourney import system
from tourney.admission import settings
from tourney.admission.admit import Purpose, Terms
from tourney.admission.history import History
from tourney.admission.ready import ReadyEngine
from tourney.config.config import Config
from tourney.engines.conditions import Conditions
from tourney.errors import InputError, OtherTerms
from tourney.games.registry import game_type
from tourney.log.records import Facts
from tourney.log.session import LoggedRanking, LoggedRatings, Session
from tourney.log.state import LogState
from tourney.ranking.settings import RatingSettings
from tourney.runner.preflight import ResolvedInputs

_BOOK, _PLIES = "openings.file", "openings.plies"


def condition_facts(config: Config, inputs: ResolvedInputs) -> Facts:
    openings, conditions = config.openings, config.conditions
    return settings.set_only(
        {
            "game": conditions.rules.game,
            "chess960": conditions.rules.chess960,
            "impasse": "impasse" in game_type(conditions.rules).own_keys
            and conditions.rules.impasse,
            "variant": conditions.rules.variant,
            "seed": openings.seed,
            _BOOK: inputs.book.fingerprint if inputs.book else None,
            _PLIES: openings.plies,
            "openings.repeat": openings.repeat,
            "openings.keep_colours": not openings.swap,
            "adjudication.max_plies": conditions.max_plies,
            "adjudication.use_move_number": conditions.use_move_number,
            "adjudication.resign": conditions.resign and asdict(conditions.resign),
            "adjudication.draw": conditions.draw and asdict(conditions.draw),
            "adjudication.syzygy": inputs.tablebase_pieces,
        }
    )


def conditions_like(logged: Session | None, config: Config, inputs: ResolvedInputs) -> Facts:
    """The book's fingerprint is of its lines as they are cut, so a cut that spares it is none."""
    facts = condition_facts(config, inputs)
    if logged and _BOOK in facts and facts[_BOOK] == logged.conditions.get(_BOOK):
        return settings.set_only(facts | {_PLIES: logged.conditions.get(_PLIES)})
    return facts


def condition_changes(logged: Session, config: Config, inputs: ResolvedInputs) -> Iterator[str]:
    old, new = dict(logged.conditions), conditions_like(logged, config, inputs)
    if old.pop(_BOOK, None) != new.pop(_BOOK, None):
        yield "the opening book has changed"
    yield from settings.changes(old, new)


def new_session(
    config: Config,
    inputs: ResolvedInputs,
    conditions: Conditions,
    engines: Sequence[ReadyEngine],
    ratings: RatingSettings,
    previous: Session | None,
    max_time: float | None,
    delta_share: float,
) -> Session:
    facts = conditions_like(previous, config, inputs)
    as_written = dict(config.keys_as_written)
    if config.openings.plies != facts.get(_PLIES):
        as_written[_PLIES] = config.openings.plies
    return Session(
        time=round(time.time(), 3),
        tourney=version("tourney"),
        title=config.title or config.path.stem,
        machine=f"{platform.system()} {platform.machine()}, {len(system.usable_cpus())} CPUs",
        book=config.openings.book.name if config.openings.book else None,
        book_size=len(inputs.book) if inputs.book else None,
        defaults=conditions.defaults,
        conditions=facts,
        engines={engine.name: engine.logged for engine in engines},
        ranking=LoggedRanking.of(config.ranking, config.max_games, max_time),
        delta_share=delta_share,
        ratings=LoggedRatings(**asdict(ratings)),
        as_written=settings.set_only(as_written) or None,
    )


def terms_of(config: Config, inputs: ResolvedInputs, log: LogState, purpose: Purpose) -> Terms:
    """For admitting engines to this log. Raises OtherTerms if its games had other conditions."""
    if not log.session or not log.totals.games:
        return Terms(config, config.conditions, History({}), purpose)
    if bool(config.tune) != bool(log.session.tuning):
        held = "a tuning, which `tourney tune` continues" if log.session.tuning else "a tournament"
        raise InputError(f"{config.log} holds {held}. Use another log, or start again with --fresh")
    history = History.of(log)
    changes = list(condition_changes(log.session, config, inputs))
    if log.session.keeps_colours:
        changes += colour_changes(config, history, list(log.totals.scores))
    if changes:
        raise other_terms(config, changes, "Undo that to continue")
    conditions = replace(config.conditions, defaults=log.session.defaults)
    return Terms(config, conditions, history, purpose)


def other_terms(config: Config, changes: Sequence[str], remedy: str) -> OtherTerms:
    return OtherTerms(
        f"cannot resume {config.log}, whose games were played on other terms:\n"
        + "".join(f"    {change}\n" for change in changes)
        + f"{remedy}, or start again with --fresh, which keeps the old log",
        changes,
    )


def colour_changes(
    config: Config, history: History, orders: Iterable[tuple[str, str]]
) -> Iterator[str]:
    """Where colours are kept, the engine listed first moves first. `orders` are those so far."""
    place = {spec.name: n for n, spec in enumerate(config.engines)}
    for order in orders:
        first, second = map(history.listed_name, order)
        if first in place and second in place and place[first] > place[second]:
            yield f"{second!r} is now listed before {first!r}, which changes their colours"
