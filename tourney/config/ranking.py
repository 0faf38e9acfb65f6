"""From the keys of `[ranking]`, in a file or given as flags, to the settings that they mean."""

from collections.abc import Mapping

from tourney.config.schema import RankingSection
from tourney.config.validation import validate
from tourney.errors import GoalError, InputError
from tourney.ranking import methods
from tourney.ranking.goal import Goal
from tourney.ranking.methods import Method
from tourney.ranking.settings import RankingSettings
from tourney.ranking.sprt import Sprt

TOP_LEVEL_OVERRIDES = ("concurrency", "max_loaded", "log")  # the others are keys of `[ranking]`


def ranking_settings(ranking: RankingSection) -> RankingSettings:
    """Raises GoalError for a key that does not apply to the sorter."""
    sorter = ranking.sorter
    test = ranking.model_dump(include=set(methods.SPRT_KEYS), exclude_none=True)
    is_test = Method(sorter).sorter.is_test
    if test and not is_test:
        raise GoalError(f'{", ".join(test)}: only for sorter = "sprt", not {sorter!r}')
    if is_test and (ranking.elo0 is None or ranking.elo1 is None):
        raise GoalError('sorter = "sprt" needs elo0 and elo1, such as 0 and 5')
    method = Method(
        sorter, ranking.oracle or "merge-sort", ranking.rounds, Sprt(**test) if test else None
    )
    goal = Goal(
        ranking.delta,
        methods.default_margin(sorter) if ranking.margin is None else ranking.margin,
        ranking.agreement,
        ranking.top,
        assume=ranking.assume,
        precision=ranking.precision,
    )
    return RankingSettings(method, goal, ranking.forfeits, tuple(dict.fromkeys(ranking.place)))


def checked_overrides(overrides: Mapping[str, object]) -> dict[str, object]:
    """Those that are set. Their mistakes are not the file's, so they are refused apart from it."""
    given = {key: value for key, value in overrides.items() if value is not None}
    ranking = {key: value for key, value in given.items() if key not in TOP_LEVEL_OVERRIDES}
    top_level = {key: given[key] for key in given.keys() - ranking.keys()}
    _, faults = validate({**top_level, "ranking": ranking})
    if faults:
        raise InputError(*(fault.removeprefix("ranking.") for fault in faults.values()))
    return given
