"""What a session assumes when the config does not say. docs/config.md has the rules."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from tourney.admission.versions import Entrant, odd_one_out
from tourney.config.config import Config
from tourney.log.state import LogState
from tourney.ranking.goal import Assumption
from tourney.ranking.settings import RankingSettings

Entrants = Callable[[], Sequence[Entrant]]
"""The field. It is called only if the choice depends on it, since it may have to start engines."""

_NO_COUPLES = (
    "with openings.repeat, pairings share openings, so games against common opponents are no "
    "evidence on a pair; turn it off in a new log to need fewer games"
)


@dataclass(frozen=True)
class Chosen:
    assume: Assumption
    reason: str | None = None  # for the user, if there is news

    def applied_to(self, settings: RankingSettings) -> RankingSettings:
        return replace(settings, goal=replace(settings.goal, assume=self.assume))


def choose(
    config: Config,
    log: LogState,
    names: Collection[str],
    entrants: Entrants,
    *,
    follow: bool = False,
    same_run: bool = False,
) -> Chosen:
    """For a session of the engines with these names."""
    if config.assume_is_given:
        assume = config.ranking.goal.assume
        is_moot = assume == "elo" and config.openings.repeat and not same_run
        return Chosen(assume, _NO_COUPLES if is_moot else None)
    if not (log.session and (log.counted_engines or same_run)):
        may_grow = follow or any(member.file for member in config.members.values())
        return _for_new_log(config, entrants) if may_grow or len(names) > 2 else Chosen("no-cycles")
    if log.session.ranking.assume == "no-cycles":
        return Chosen("no-cycles")
    dropped = "no longer assuming Elo, so each pair now stands on its own games"
    if not _sorter_can_pool(config):
        return Chosen("no-cycles", f'{dropped}: sorter "{config.ranking.method.name}" needs that')
    has_newcomers = any(name not in log.session.engines for name in names)
    unlike = _unlike(entrants()) if has_newcomers else None
    if unlike:
        return Chosen("no-cycles", f'{dropped}: {unlike} (assume = "elo" overrides this)')
    return Chosen("elo")


def _for_new_log(config: Config, entrants: Entrants) -> Chosen:
    if not _sorter_can_pool(config):
        return Chosen("no-cycles")
    direct = "each pair stands on its own games"
    if config.openings.keep_colours:
        return Chosen("no-cycles", f"{direct}, since openings.swap is off")
    if config.openings.repeat:
        return Chosen("no-cycles", f"{direct}, since openings.repeat is on")
    unlike = _unlike(entrants())
    if unlike:
        return Chosen("no-cycles", f'{direct}, since {unlike} (assume = "elo" overrides this)')
    pooled = "these are versions of one engine, so Elo is assumed and their evidence is pooled"
    return Chosen("elo", f'{pooled} (assume = "no-cycles" overrides this)')


def _sorter_can_pool(config: Config) -> bool:
    return "assume" in config.ranking.method.sorter.goals


def _unlike(field: Sequence[Entrant]) -> str | None:
    other = odd_one_out(field)
    if not other:
        return None
    return f"{field[0].spec.name!r} and {other.spec.name!r} seem to be different engines"
