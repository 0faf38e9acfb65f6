"""Standings for games from record files and logs. They are estimates, with no certificate."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from tourney.errors import InputError
from tourney.games.time_controls import UNSTATED, spelling, with_games
from tourney.ranking.settings import RatingSettings
from tourney.records.reading import Records, Selection, read_records
from tourney.standings.rated import Rated
from tourney.standings.table import tabulate
from tourney.text.phrases import count, did_you_mean


@dataclass(frozen=True)
class RateOptions:
    selection: Selection = field(default_factory=Selection)
    anchors: Sequence[tuple[str, float]] = ()  # each with its Elo
    advantage: bool = False
    min_games: int = 0  # an engine with fewer is rated, but not listed


def rate(paths: Sequence[Path], options: RateOptions, notify: Callable[[str], None]) -> Rated:
    """`notify` gets each warning, and the standings keep them too."""
    records = read_records(paths, options.selection, notify)
    controls = _chosen_controls(records.time_controls, options.selection.time_controls)
    warnings = list(records.warnings)
    if len(controls.keys() - {UNSTATED}) > 1 and not options.selection.time_controls:
        warnings.append(f"games at {with_games(controls)} are rated together; --tc selects")
        notify(warnings[-1])
    left_out = records.left_out
    if left_out:
        why = ", ".join(f"{number:,} {why}" for why, number in left_out.most_common())
        notify(f"left out {count(left_out.total(), 'game')}: {why}")
    if not records.totals.games:
        period = f" from {options.selection.since} on" if options.selection.since else ""
        raise InputError(f"found no finished game between two different players{period}")
    settings = RatingSettings(advantage=options.advantage, fixed=_fixed(options.anchors, records))
    index = {name: i for i, name in enumerate(records.names)}
    rounds = {(index[one], index[other]): n for (one, other), n in records.rounds.items()}
    records = replace(records, rounds={})  # the fit of a large list needs the memory
    table = tabulate(records.totals, records.names, settings, None, rounds)
    rows = tuple(row for row in table.rows if row.games >= options.min_games)
    if not rows:
        most = max(row.games for row in table.rows)
        raise InputError(f"--min-games leaves no player; the most games of any is {most:,}")
    return Rated(
        **vars(replace(table, rows=rows)),
        title=_title(paths),
        left_out={str(why): number for why, number in left_out.most_common()},
        file_warnings=tuple(warnings),
        time_controls=controls,
    )


def _chosen_controls(held: Mapping[str, int], wanted: Sequence[str]) -> Mapping[str, int]:
    for written in wanted:
        if held and spelling(written) not in held:
            there = with_games(held, len(held))
            raise InputError(f"--tc: no game is at {written!r}; the time controls are {there}")
    chosen = set(map(spelling, wanted)) or held
    return {control: games for control, games in held.items() if control in chosen}


def _fixed(anchors: Iterable[tuple[str, float]], records: Records) -> dict[str, float]:
    fixed: dict[str, float] = {}
    for written, elo in anchors:
        name = records.rated_as.get(written, written)
        if name not in records.names:
            hint = did_you_mean(name, records.names)
            raise InputError(f"the anchor {name!r} played none of these games{hint}")
        if fixed.setdefault(name, elo) != elo:
            raise InputError(f"the anchor {name!r} cannot be at both {fixed[name]:g} and {elo:g}")
    return fixed


def _title(paths: Sequence[Path]) -> str:
    first = paths[0] if paths[0].name not in ("", "..") else paths[0].resolve()
    return (first.name or str(first)) + (f" and {len(paths) - 1} more" if len(paths) > 1 else "")
