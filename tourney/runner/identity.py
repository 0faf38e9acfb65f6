"""A run's conditions as its log has them. Games that were played on other terms are never mixed."""

from collections.abc import Iterable, Iterator, Sequence

from tourney.admission.admit import Purpose, Terms
from tourney.admission.history import History
from tourney.config.config import Config
from tourney.errors import InputError, OtherTerms
from tourney.games.registry import game_type
from tourney.log.session import LoggedConditions, Session
from tourney.log.state import LogState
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
