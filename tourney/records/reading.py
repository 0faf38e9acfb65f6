"""The totals of all the games in some record files, folders and logs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from tourney.games.imported_result import Omission
from tourney.games.rules import FORFEITS
from tourney.games.time_controls import spelling
from tourney.log.totals import GameTotals, Pairing
from tourney.records.copies import FileGames, find_copies, lookalikes
from tourney.records.names import check_aliases, doubts, resolve_aliases
from tourney.records.sources import find_sources, read_log, read_source
from tourney.records.tally import Tally
from tourney.text.phrases import listed

_MOST_WARNINGS = 100
_USUAL_RULES = ("", "standard", "normal", "chess", "from position")


@dataclass(frozen=True)
class Selection:
    """Which games count, and how they are read."""

    aliases: Sequence[str] = ()  # each OLD=NEW
    since: date | None = None
    encoding: str | None = None
    time_controls: Sequence[str] = ()  # in any spelling; none for all
    counted: Path | None = None  # a journal whose games, voided or not, are passed over


@dataclass(frozen=True)
class Records:
    game: str | None  # chess or shogi
    totals: GameTotals
    names: tuple[str, ...]  # sorted
    rounds: Mapping[Pairing, Sequence[int]]  # that gave the lesser name 0, ½, 1, 1½ and 2 points
    rated_as: Mapping[str, str]  # by each name in the files
    time_controls: Mapping[str, int]  # the games at each, the commonest first, selected or not
    left_out: Counter[Omission]
    warnings: tuple[str, ...]


def read_records(
    paths: Sequence[Path], selection: Selection, notify: Callable[[str], None]
) -> Records:
    """`notify` gets each warning, and the result keeps them too. There may be no games."""
    warnings: list[str] = []

    def warn(text: str) -> None:
        if len(warnings) <= _MOST_WARNINGS:
            is_last = len(warnings) == _MOST_WARNINGS
            warnings.append("there are more warnings than these" if is_last else text)
            notify(warnings[-1])

    check_aliases(selection.aliases)
    tally = _tally_without_copies(find_sources(paths, warn), selection, warn)
    rated_as = resolve_aliases(selection.aliases, tally.engines, warn)
    totals, left_out = _totals(tally, rated_as)
    tally.games.clear()  # a large list needs the memory
    names = tuple(sorted(totals.engines()))
    for doubt in doubts(names):
        warn(doubt)
    variants = {_variant(name) for name in tally.variants}
    if len(variants) > 1:
        warn(f"games of {listed(sorted(variants))} are rated together")
    game, rounds = min(tally.kinds, default=None), _rounds(tally, rated_as)
    controls = dict(tally.time_controls.most_common())
    return Records(game, totals, names, rounds, rated_as, controls, left_out, tuple(warnings))


def _tally_without_copies(
    sources: Sequence[Path], selection: Selection, warn: Callable[[str], None]
) -> Tally:
    """Copies are known only once all has been read, so with any, the rest is read again."""
    tally, files, warnings = _tally(sources, selection)
    copies = find_copies(files)
    if copies:
        tally, _, warnings = _tally([file.path for file in files if file not in copies], selection)
    for text in warnings:
        warn(text)
    for copy, original in copies.items():
        tally.left_out[Omission.REPEATED] += len(copy)
        warn(f"{copy.path}: its games are all in {original.path} too, and are counted once")
    for file, other in lookalikes(files):
        warn(f"{file.path}: may be a copy of {other.path}, but is too short to tell; both count")
    return tally


def _tally(
    sources: Sequence[Path], selection: Selection
) -> tuple[Tally, list[FileGames], list[str]]:
    """Also returns what each file holds, and the warnings."""
    warnings: list[str] = []

    def warn(text: str) -> None:
        if len(warnings) <= _MOST_WARNINGS:
            warnings.append(text)

    controls = {spelling(control) for control in selection.time_controls}
    tally, alone = Tally(selection.since, controls, len(selection.aliases), warn), len(sources) == 1
    if selection.counted:
        tally.remember(read_log(selection.counted.parent, with_voided=True))
    files = [
        tally.add_file(path, read_source(path, selection.encoding), alone=alone) for path in sources
    ]
    return tally, files, warnings


def _totals(tally: Tally, rated_as: Mapping[str, str]) -> tuple[GameTotals, Counter[Omission]]:
    totals, left_out = GameTotals(), tally.left_out.copy()
    for (_, first, second, score, ending), times in tally.games.items():
        first, second = rated_as[first], rated_as[second]
        if first == second:
            left_out[Omission.SELF_PLAY] += times
        else:
            offender = {0.0: first, 1.0: second}.get(score) if ending in FORFEITS else None
            totals.add(first, second, score, str(ending), offender, times)
    return totals, left_out


def _rounds(tally: Tally, rated_as: Mapping[str, str]) -> dict[Pairing, list[int]]:
    rounds: defaultdict[Pairing, list[int]] = defaultdict(lambda: [0] * 5)
    for (first, second, half_points), times in tally.rounds.items():
        first, second = rated_as[first], rated_as[second]
        if first < second:
            rounds[first, second][half_points] += times
        elif second < first:
            rounds[second, first][4 - half_points] += times
    return dict(rounds)


def _variant(written: str) -> str:
    name = written.strip().lower()
    if name in _USUAL_RULES:
        return "standard chess"
    return "chess960" if "960" in name or "fischer" in name else name.replace(" ", "")
