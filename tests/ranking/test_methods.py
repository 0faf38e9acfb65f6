import pytest

from tourney.errors import GoalError
from tourney.ranking.goal import Goal
from tourney.ranking.methods import SORTERS, Method, check, default_margin
from tourney.ranking.sprt import Sprt


def sprt(*args, **options):
    return Method("sprt", sprt=Sprt(*args, **options))


@pytest.mark.parametrize(
    ("method", "k", "goal", "message"),
    [
        (Method("bogo"), 4, Goal(), "choose one of frontier"),
        (Method("frontier"), 1, Goal(), "at least two"),
        (Method("frontier"), 4, Goal(top=2, agreement=0.9), "top and agreement"),
        (Method("frontier", rounds=5), 4, Goal(), "remove rounds"),
        (Method("frontier", oracle="fpru"), 4, Goal(), "oracle does not apply"),
        (Method("frontier", sprt=Sprt(0, 5)), 2, Goal(), "elo0"),
        (Method("iqs"), 4, Goal(margin=10), "set margin to 0"),
        (Method("fpru"), 4, Goal(top=2), "remove top"),
        (Method("pac"), 4, Goal(agreement=0.8), "remove agreement"),
        (Method("pac", oracle="delphi"), 4, Goal(), "merge-sort or fpru"),
        (Method("gauntlet"), 4, Goal(), "needs rounds"),
        (Method("sprt"), 2, Goal(), "needs elo0 and elo1"),
        (sprt(0, 5), 3, Goal(), "exactly two"),
        (sprt(0, 5), 2, Goal(margin=10), "margin"),
        (sprt(5, 5), 2, Goal(), "below elo1"),
        (sprt(0, 300), 2, Goal(), "elo1 must be within ±200"),
        (sprt(0, 5, beta=0), 2, Goal(), "beta"),
    ],
)
def test_what_cannot_be_done_is_refused_by_name(method, k, goal, message):
    with pytest.raises(GoalError, match=message):
        check(method, k, goal)


def test_a_top_of_the_whole_field_is_the_whole_order():
    check(Method("pac"), 4, Goal(top=4))
    assert Goal(top=7).pairs_needed(4) == Goal().pairs_needed(4) == 6


def test_only_sorters_that_know_a_margin_have_one_by_default():
    with_margin = {name for name in SORTERS if default_margin(name) == 10}
    assert with_margin == {"frontier", "round-robin", "gauntlet"}
