"""Describes a run for its log, and refuses to mix games that were played on different terms."""

import platform
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from importlib.metadata import version

from tourney import system
from tourney.admission.admit import Purpose, Terms
from tourney.admission.history import History
from tourney.admission.ready import ReadyEngine
from tourney.config.config import Config
from tourney.errors import InputError, OtherTerms
from tourney.games.registry import game_type
from tourney.log.records import set_only
from tourney.log.session import LoggedConditions, LoggedRanking, LoggedRatings, Session
from tourney.log.state import LogState
from tourney.ranking.settings import RatingSettings
from tourney.runner.preflight import ResolvedInputs


def logged_conditions(
    config: Config, inputs: ResolvedInputs, earlier: Session | None = None
) -> LoggedConditions:
    """The book's fingerprint is of its lines as they are cut, so a cut that spares it is none."""
    openings, conditions, rules = config.openings, config.conditions, config.conditions.rules
    book, plies = inputs.book.fingerprint if inputs.book else None, openings.plies
    if earlier and book and book == earlier.conditions.book:
        plies = earlier.conditions.plies
    return LoggedConditions(
        game=rules.game,
        chess960=rules.chess960,
        impasse=rules.impasse if "impasse" in game_type(rules).own_keys else None,
        variant=rules.variant,
        seed=openings.seed,
        book=book,
        plies=plies,
        repeat=openings.repeat,
        keep_colours=not openings.swap,
        max_plies=conditions.max_plies,
        use_move_number=conditions.use_move_number,
        resign=conditions.resign,
        draw=conditions.draw,
        tablebase_pieces=inputs.tablebase_pieces,
    )


def condition_changes(logged: Session, config: Config, inputs: ResolvedInputs) -> Iterator[str]:
    old, new = logged.conditions, logged_conditions(config, inputs, logged)
    if old.book != new.book:
        yield "the opening book has changed"
    yield from old.changes_to(new.model_copy(update={"book": old.book}))


def new_session(
    config: Config,
    inputs: ResolvedInputs,
    engines: Sequence[ReadyEngine],
    ratings: RatingSettings,
    previous: Session | None,
    max_time: float | None,
    delta_share: float,
) -> Session:
    conditions = logged_conditions(config, inputs, previous)
    as_written = dict(config.keys_as_written)
    if config.openings.plies != conditions.plies:
        as_written["openings.plies"] = config.openings.plies
    return Session(
        time=round(time.time(), 3),
        tourney=version("tourney"),
        title=config.title or config.path.stem,
        machine=f"{platform.system()} {platform.machine()}, {len(system.usable_cpus())} CPUs",
        book=config.openings.book.name if config.openings.book else None,
        book_size=len(inputs.book) if inputs.book else None,
        conditions=conditions,
        engines={engine.name: engine.logged for engine in engines},
        ranking=LoggedRanking.of(config.ranking, config.max_games, max_time),
        delta_share=delta_share,
        ratings=LoggedRatings(**asdict(ratings)),
        as_written=set_only(as_written) or None,
    )


def terms_of(config: Config, inputs: ResolvedInputs, log: LogState, purpose: Purpose) -> Terms:
    """For admitting engines to this log. Raises OtherTerms if its games had other conditions."""
    if not log.session or not log.totals.games:
        return Terms(config, History({}), purpose)
    if bool(config.tune) != bool(log.session.tuning):
        held = "a tuning, which `tourney tune` continues" if log.session.tuning else "a tournament"
        raise InputError(f"{config.log} holds {held}. Use another log, or start again with --fresh")
    history = History.of(log)
    changes = list(condition_changes(log.session, config, inputs))
    if log.session.conditions.keep_colours:
        changes += colour_changes(config, history, list(log.totals.scores))
    if changes:
        raise other_terms(config, changes, "Undo that to continue")
    return Terms(config, history, purpose)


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
