"""The checks before a first game: all that can be wrong with a config, its book and its engines."""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tourney.config.config import Config
from tourney.config.validation import engine_label
from tourney.engines import locate, side_files
from tourney.engines.check.engine_check import CheckResult
from tourney.engines.check.field_check import check_field
from tourney.errors import DamagedTable, InputError, StartError
from tourney.games.chess.tablebase import Tablebase
from tourney.games.registry import game_type
from tourney.openings.book import Book, load_book
from tourney.openings.lookahead import OpeningRequests
from tourney.openings.sequences import OpeningSequences
from tourney.runner import capacity, snapshots
from tourney.text.phrases import listed

Notify = Callable[[str], None]
_BOOK_SECONDS = 5.0
_LIKE_MILLISECONDS = 100


@dataclass(frozen=True)
class ResolvedInputs:
    """What a config names, found on this machine."""

    book: Book | None
    fingerprints: Mapping[str, str]
    tablebase_pieces: int | None


def resolve_inputs(
    config: Config, mistakes: Sequence[str], notify: Notify, *, whole_book: bool = False
) -> ResolvedInputs:
    """Checks all that needs no running engine, and reports every mistake at once."""
    path, problems = config.path, list(mistakes)
    fingerprints, book, pieces = {}, None, None
    for index, spec in enumerate(config.engines):
        try:
            if spec.command:
                locate.working_folder(spec)
                fingerprints[spec.name] = locate.fingerprint(spec)
                side_files.digests(spec)  # an unreadable one is reported here, with the rest
            elif not problems:
                raise StartError("its command is empty")
        except StartError as error:
            problems.append(f"{path}: {engine_label(index, spec.name)}: {error}")
    if file := config.openings.book:
        try:
            book = load_book(file, config.conditions.rules, config.openings.plies)
            if (checked := book.validate(None if whole_book else _BOOK_SECONDS)) < len(book):
                notify(
                    f"checked {checked:,} of the book's {len(book):,} openings in full; the others "
                    "are checked as they are drawn, or all at once by `tourney check --whole-book`"
                )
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
    return ResolvedInputs(book, fingerprints, pieces)


def openings_of(
    config: Config, inputs: ResolvedInputs, notify: Notify, requests: OpeningRequests | None = None
) -> OpeningSequences:
    settings = config.openings
    return OpeningSequences(
        config.conditions.rules,
        inputs.book,
        seed=settings.seed,
        plies=settings.plies,
        repeat=settings.repeat,
        notify=notify,
        requests=requests,
    )


async def try_engines(config: Config, notify: Notify) -> dict[str, CheckResult]:
    """Starts each engine and tries its limit. Raises InputError with all that is refused."""
    results = await check_field(config.engines, config.conditions, notify)
    found = {}
    refusals: list[tuple[str, str]] = []
    forced: list[tuple[str, str]] = []
    for spec in config.engines:
        result = results[spec.name]
        if isinstance(result, StartError):
            refusals.append((spec.name, f"does not start: {result}"))
        else:
            found[spec.name] = result
            (forced if spec.force else refusals).extend((spec.name, o) for o in result.objections)
    for objection in _about_engines(forced):
        notify(f"playing as forced, although {objection}")
    if problems := list(_about_engines(refusals)):
        if any(checked.objections for checked in found.values()):
            problems[-1] += "\n(`force = true` in a config's [[engine]] lets it play regardless)"
        raise InputError(*problems)
    return found


def _about_engines(findings: Iterable[tuple[str, str]]) -> Iterator[str]:
    """Each finding is a name and what follows it. One that many engines share is said once."""
    names_by_text = defaultdict(list)
    for name, text in findings:
        names_by_text[text].append(name)
    for text, (name, *others) in names_by_text.items():
        also = f" (also {listed([repr(other) for other in others])})" if others else ""
        yield f"engine {name!r}{also} {text}"


def admitted(config: Config, found: Mapping[str, CheckResult]) -> Config:
    """Marks the engines that play although they failed their trial searches."""
    specs = (replace(s, failed_trial=not found[s.name].searches_soundly) for s in config.engines)
    return replace(config, engines=tuple(specs))


def engine_warnings(checked: CheckResult) -> Iterator[str]:
    if checked.own_book:
        yield (
            f"has its own opening book on (option {checked.own_book}), "
            "so its first moves are not its own play"
        )
    if checked.bad_answer:
        yield (
            f"answered a trial search with {checked.bad_answer!r}, which is no legal move; "
            "in a game that loses"
        )
    yield from checked.warnings


def warnings(
    config: Config, inputs: ResolvedInputs, found: Mapping[str, CheckResult], slots: int | None
) -> Iterator[str]:
    """`slots` is None if the games are played on other machines."""
    yield from _about_engines((name, w) for name in found for w in engine_warnings(found[name]))
    yield from snapshots.mixed_builds(config)
    for limits in dict.fromkeys(spec.limits for spec in config.engines):
        if max(limits.movetime or 0, limits.byoyomi or 0, limits.time_margin) >= _LIKE_MILLISECONDS:
            margin = f"time_margin = {limits.time_margin}"
            yield f"times are in seconds, not milliseconds: {limits}, {margin}"
    names = [spec.name for spec in config.engines]
    opening = next(openings_of(config, inputs, lambda _: None).sequence(names[0], names[1], ()))
    if len(opening.moves) >= config.conditions.ply_cap(opening.start):
        yield "adjudication.max_plies counts the opening too, which leaves the engines no move"
    if slots is not None:
        yield from capacity.warnings(config, found, slots)
