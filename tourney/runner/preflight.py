"""The checks before a first game: all that can be wrong with a config and the files it names."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tourney.config.config import Config
from tourney.config.validation import engine_label
from tourney.engines import locate
from tourney.errors import DamagedTable, InputError, StartError
from tourney.events import Emit, Notice
from tourney.games.chess.tablebase import Tablebase
from tourney.games.registry import game_type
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
        if not mistakes and (spec.name in config.snapshots or spec.checkpoint):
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
    config: Config, inputs: ResolvedInputs, emit: Emit, requests: OpeningRequests | None = None
) -> OpeningSequences:
    settings = config.openings
    return OpeningSequences(
        config.conditions.rules,
        inputs.book,
        seed=settings.seed,
        plies=settings.plies,
        repeat=settings.repeat,
        emit=emit,
        requests=requests,
        limit=config.conditions,
    )


def warnings(config: Config) -> Iterator[str]:
    for limits in dict.fromkeys(spec.limits for spec in config.engines):
        if max(limits.movetime or 0, limits.byoyomi or 0, limits.time_margin) >= _LIKE_MILLISECONDS:
            margin = f"time_margin = {limits.time_margin}"
            yield f"times are in seconds, not milliseconds: {limits}, {margin}"
