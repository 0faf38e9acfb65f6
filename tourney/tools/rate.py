"""Standings for games from record files and logs. They are estimates, with no certificate."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from unicodedata import normalize

from tourney.errors import InputError
from tourney.games.imported_result import Omission
from tourney.games.rules import FORFEITS
from tourney.log.totals import GameTotals
from tourney.ranking.goal import Pair
from tourney.ranking.settings import RatingSettings
from tourney.standings.rated import Rated
from tourney.standings.table import tabulate
from tourney.text.phrases import count, did_you_mean, listed
from tourney.tools.rating.copies import FileGames, find_copies, lookalikes
from tourney.tools.rating.sources import find_sources, read_source
from tourney.tools.rating.tally import Tally

_MOST_WARNINGS = 100
_USUAL_RULES = ("", "standard", "normal", "chess", "from position")
# A byte that became an escape, or a letter of UTF-8 in a file that is otherwise in Latin-1.
_UNDECODED = re.compile(r"\\x[89a-f][0-9a-f]|[ÂÃÅÐ][^\x00-\x7fÀ-ÿ]")


@dataclass(frozen=True)
class RateOptions:
    aliases: Sequence[str] = ()  # each OLD=NEW
    min_games: int = 0  # an engine with fewer is rated, but not listed
    since: date | None = None
    encoding: str | None = None


def rate(
    paths: Sequence[Path],
    settings: RatingSettings,
    options: RateOptions,
    notify: Callable[[str], None],
) -> Rated:
    """`notify` gets each warning, and the standings keep them too."""
    warnings: list[str] = []

    def warn(text: str) -> None:
        if len(warnings) <= _MOST_WARNINGS:
            is_last = len(warnings) == _MOST_WARNINGS
            warnings.append("there are more warnings than these" if is_last else text)
            notify(warnings[-1])

    _check_aliases(options.aliases)
    tally = _tally_without_copies(find_sources(paths, warn), options, warn)
    rated_as = _resolve_aliases(options.aliases, tally.engines, warn)
    totals, left_out = _totals(tally, rated_as)
    names = tuple(sorted(totals.engines()))
    for doubt in _doubts(names, tally.variants):
        warn(doubt)
    if left_out:
        why = ", ".join(f"{number:,} {why}" for why, number in left_out.most_common())
        notify(f"left out {count(left_out.total(), 'game')}: {why}")
    if not totals.games:
        period = f" from {options.since} on" if options.since else ""
        raise InputError(f"found no finished game between two different players{period}")
    anchor = settings.anchor and rated_as.get(settings.anchor, settings.anchor)
    if anchor and anchor not in names:
        hint = did_you_mean(anchor, names)
        raise InputError(f"the anchor {anchor!r} played none of these games{hint}")
    rounds = _rounds(tally, rated_as, names)
    del tally  # the fit of a large field needs the memory
    table = tabulate(totals, names, replace(settings, anchor=anchor), None, rounds)
    rows = tuple(row for row in table.rows if row.games >= options.min_games)
    if not rows:
        most = max(row.games for row in table.rows)
        raise InputError(f"--min-games leaves no player; the most games of any is {most:,}")
    return Rated(
        **vars(replace(table, rows=rows)),
        title=_title(paths),
        left_out={str(why): number for why, number in left_out.most_common()},
        file_warnings=tuple(warnings),
    )


def _tally_without_copies(
    sources: Sequence[Path], options: RateOptions, warn: Callable[[str], None]
) -> Tally:
    """Copies are known only once all has been read, so with any, the rest is read again."""
    tally, files, warnings = _tally(sources, options)
    copies = find_copies(files)
    if copies:
        tally, _, warnings = _tally([file.path for file in files if file not in copies], options)
    for text in warnings:
        warn(text)
    for copy, original in copies.items():
        tally.left_out[Omission.REPEATED] += len(copy)
        warn(f"{copy.path}: its games are all in {original.path} too, and are counted once")
    for file, other in lookalikes(files):
        warn(f"{file.path}: may be a copy of {other.path}, but is too short to tell; both count")
    return tally


def _tally(
    sources: Sequence[Path], options: RateOptions
) -> tuple[Tally, list[FileGames], list[str]]:
    """Also returns what each file holds, and the warnings."""
    warnings: list[str] = []

    def warn(text: str) -> None:
        if len(warnings) <= _MOST_WARNINGS:
            warnings.append(text)

    tally, alone = Tally(options.since, len(options.aliases), warn), len(sources) == 1
    files = [
        tally.add_file(path, read_source(path, options.encoding), alone=alone) for path in sources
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


def _rounds(
    tally: Tally, rated_as: Mapping[str, str], names: Sequence[str]
) -> dict[Pair, list[int]]:
    """For each pair, how many rounds gave its first engine 0, ½, 1, 1½ and 2 points."""
    index = {name: i for i, name in enumerate(names)}
    rounds: defaultdict[Pair, list[int]] = defaultdict(lambda: [0] * 5)
    for (first, second, half_points), times in tally.rounds.items():
        if rated_as[first] != rated_as[second]:
            i, j = index[rated_as[first]], index[rated_as[second]]
            rounds[min(i, j), max(i, j)][half_points if i < j else 4 - half_points] += times
    return rounds


def _doubts(names: Sequence[str], variants: set[str]) -> Iterator[str]:
    """Signs that one engine has two names, or that the games are not comparable."""
    undecoded = [name for name in names if _UNDECODED.search(name)]
    if undecoded:
        yield f"some letters of {listed(undecoded)} cannot be read; --encoding names the encoding"
    alike = defaultdict(list)
    for name in names:
        alike["".join(normalize("NFKC", name).casefold().split())].append(name)
    for group in alike.values():
        if len(group) > 1:
            yield f"{listed([*map(repr, group)])} are rated apart; --alias OLD=NEW joins them"
    kinds = {_variant(name) for name in variants}
    if len(kinds) > 1:
        yield f"games of {listed(sorted(kinds))} are rated together"


def _variant(written: str) -> str:
    name = written.strip().lower()
    if name in _USUAL_RULES:
        return "standard chess"
    return "chess960" if "960" in name or "fischer" in name else name.replace(" ", "")


def _title(paths: Sequence[Path]) -> str:
    first = paths[0] if paths[0].name not in ("", "..") else paths[0].resolve()
    return (first.name or str(first)) + (f" and {len(paths) - 1} more" if len(paths) > 1 else "")


def _check_aliases(aliases: Sequence[str]) -> None:
    for alias in aliases:
        if not _splits(alias):
            raise InputError(f"--alias {alias!r}: write the two names as OLD=NEW")


def _resolve_aliases(
    aliases: Sequence[str], engines: Collection[str], warn: Callable[[str], None]
) -> dict[str, str]:
    """The name under which each engine is rated. An alias may lead to another."""
    known = {*engines, *(new for alias in aliases for _, new in _splits(alias))}
    renamed: dict[str, str] = {}
    for alias in aliases:
        # A name may itself hold "=", as in "toga-Hash=16".
        old, new = next((s for s in reversed(_splits(alias)) if s[0] in known), _splits(alias)[0])
        if old not in known:
            warn(f"--alias: {old!r} played none of these games{did_you_mean(old, engines)}")
        elif old != new and renamed.setdefault(old, new) != new:
            raise InputError(f"--alias: {old!r} cannot be both {renamed[old]!r} and {new!r}")
    return {name: _final_name(name, renamed) for name in engines}


def _splits(alias: str) -> list[tuple[str, str]]:
    signs = (at for at, character in enumerate(alias) if character == "=")
    pairs = ((alias[:at].strip(), alias[at + 1 :].strip()) for at in signs)
    return [(old, new) for old, new in pairs if old and new]


def _final_name(name: str, renamed: dict[str, str]) -> str:
    for _ in range(len(renamed) + 1):
        if name not in renamed:
            return name
        name = renamed[name]
    raise InputError(f"--alias: the aliases of {name!r} lead back to it")
