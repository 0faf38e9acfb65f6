"""The checks before a first game: of a config, the files that it names, and its log.

Games that were played on other terms are never mixed with new ones.
"""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tourney.admission.admit import Purpose, Terms
from tourney.admission.history import History
from tourney.admission.ready import ReadyEngine
from tourney.config.config import Config
from tourney.config.validation import engine_label
from tourney.engines import locate
from tourney.errors import DamagedTable, InputError, OtherTerms, StartError
from tourney.events import Emit, Notice
from tourney.games.chess.tablebase import Tablebase
from tourney.games.registry import game_type
from tourney.log.session import LoggedConditions, Session
from tourney.log.state import LogState
from tourney.openings.book import Book, load_book
from tourney.openings.lookahead import OpeningRequests
from tourney.openings.sequences import OpeningSequences

_BOOK_SECONDS = 5.0
_LIKE_MILLISECONDS = 100


@dataclass(frozen=True)
class ResolvedInputs:
    """What a config names, found on this machine."""

    book: Book | None
    tablebase_pieces: int | None


def resolve_inputs(
    config: Config, mistakes: Sequence[str], emit: Emit, *, whole_book: bool = False
) -> ResolvedInputs:
    """Checks all that needs no running engine, and reports every mistake at once."""
    path, problems = config.path, list(mistakes)
    book, pieces = None, None
    for index, spec in enumerate(config.engines):
        # A copy may stand in for a program that has gone, and a checkpoint may be half written.
        if spec.source or (not mistakes and (spec.name in config.snapshots or spec.checkpoint)):
            continue
        try:
            if spec.command:
                locate.working_folder(spec)
                locate.argv(spec)
            elif not problems:
                raise StartError("its command is empty")
        except StartError as error:
            problems.append(f"{path}: {engine_label(index, spec.name)}: {error}")
    if config.openings.book:
        try:
            book = load_book(config.openings.book, config.conditions.rules, config.openings.plies)
            checked = book.validate(None if whole_book else _BOOK_SECONDS)
            if checked < len(book):
                text = (
                    f"checked {checked:,} of the book's {len(book):,} openings in full; the others "
                    "are checked as they are drawn, or all at once by `tourney check --whole-book`"
                )
                emit(Notice(text))
        except InputError as error:
            problems += error.problems
    if (
        config.conditions.syzygy
        and "adjudication.syzygy" in game_type(config.conditions.rules).own_keys
    ):
        try:
            folders = [Path(folder) for folder in config.conditions.syzygy]
            with contextlib.closing(Tablebase(folders)) as tables:
                pieces = tables.pieces
                tables.check()
        except (ValueError, DamagedTable) as error:
            problems.append(f"{path}: adjudication.syzygy: {error}")
    if problems:
        raise InputError(*problems)
    inputs = ResolvedInputs(book, pieces)
    openings_of(config, inputs, emit).refuse_long_openings()
    return inputs


def openings_of(
    config: Config,
    inputs: ResolvedInputs,
    emit: Emit,
    requests: OpeningRequests | None = None,
    can_begin: Callable[[str], bool] | None = None,
    seed_offset: int = 0,
) -> OpeningSequences:
    settings = config.openings
    return OpeningSequences(
        config.conditions.rules,
        inputs.book,
        seed=settings.seed + seed_offset,
        plies=settings.plies,
        repeat=settings.repeat,
        emit=emit,
        requests=requests,
        limit=config.conditions,
        can_begin=can_begin,
    )


def editable_only(log: LogState, engines: Iterable[ReadyEngine]) -> bool:
    """Once set it stays, so that all of a log's rounds are drawn from the same lines."""
    so_far = bool(log.session and log.session.editable_only)
    return so_far or not all(engine.check.takes_any_position for engine in engines)


def warnings(config: Config) -> Iterator[str]:
    for limits in dict.fromkeys(spec.limits for spec in config.engines):
        if max(limits.movetime or 0, limits.byoyomi or 0, limits.time_margin) >= _LIKE_MILLISECONDS:
            margin = f"time_margin = {limits.time_margin}"
            yield f"times are in seconds, not milliseconds: {limits}, {margin}"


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
        keep_colours=openings.keep_colours,
        max_plies=conditions.max_plies,
        use_move_number=conditions.use_move_number,
        resign=conditions.resign,
        draw=conditions.draw,
        tablebase_pieces=inputs.tablebase_pieces,
    )


def _condition_changes(logged: Session, config: Config, inputs: ResolvedInputs) -> Iterator[str]:
    old, new = logged.conditions, logged_conditions(config, inputs, logged)
    if old.book != new.book:
        yield "the opening book has changed"
    yield from old.changes_to(new.model_copy(update={"book": old.book}))


def terms_of(config: Config, inputs: ResolvedInputs, log: LogState, purpose: Purpose) -> Terms:
    """For admitting engines to this log. Raises OtherTerms if its games had other conditions."""
    if not log.session or not log.totals.games:
        return Terms(config, History({}), purpose, book=inputs.book)
    if bool(log.bisection) != (purpose is Purpose.BISECT):
        held = "a bisection, which `tourney bisect` continues" if log.bisection else "no bisection"
        raise InputError(f"{config.log} holds {held}. Use another log, or start again with --fresh")
    if bool(config.tune) != bool(log.session.tuning):
        held = "a tuning, which `tourney tune` continues" if log.session.tuning else "a tournament"
        raise InputError(f"{config.log} holds {held}. Use another log, or start again with --fresh")
    history = History.of(log)
    changes = list(_condition_changes(log.session, config, inputs))
    if log.session.conditions.keep_colours:
        changes += colour_changes(config, history, list(log.totals.scores))
    if changes:
        raise other_terms(config, changes, "Undo that to continue")
    return Terms(config, history, purpose, book=inputs.book)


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
