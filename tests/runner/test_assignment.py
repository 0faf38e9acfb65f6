import math
from itertools import count

from tests.views.support import game, log_of_results
from tourney.games.rules import Opening
from tourney.ranking.sorters.streams import RoundRequest
from tourney.runner.assignment import Agenda, RankingAssigner
from tourney.runner.pool import FreeSlot, Slot

ONE, TWO, REMOTE = Slot(None, 0), Slot(None, 1), Slot("far", 0)


class NumberedOpenings:
    def sequence(self, one, other, used):
        return (Opening("start", (), n) for n in count(len(used)))


def assigner_for(*requests, records=(), max_games=math.inf, **settings):
    log = log_of_results("ABC", records=records, **settings)
    assigner = RankingAssigner(log, NumberedOpenings(), max_games)
    assigner.agenda = Agenda(tuple("ABC"), requests)
    return assigner


def taken(assigner, slot=ONE, avoid=frozenset()):
    job = assigner.take(FreeSlot(slot, 2, avoid))
    return job and f"{job.first}{job.second}{job.round}/{job.opening.key}"


def test_a_slot_plays_both_games_of_a_round_and_pairs_take_turns():
    assigner = assigner_for(RoundRequest((0, 1), 0, 2), RoundRequest((1, 2), 0, 2))
    games = [taken(assigner, slot) for slot in (ONE, TWO, ONE, TWO, TWO)]
    assert games == ["AB0/0", "BC0/0", "BA0/0", "CB0/0", "AB1/1"]


def test_no_round_is_begun_past_a_limit_and_only_a_slot_of_the_same_machine_helps():
    assigner = assigner_for(RoundRequest((0, 1), 0, 1, limit=1))
    assert [taken(assigner, s) for s in (ONE, REMOTE, TWO, ONE)] == ["AB0/0", None, "BA0/0", None]


def test_playing_ahead_is_bounded():
    assigner = assigner_for(RoundRequest((0, 1), 0, 4))
    assert len(list(iter(lambda: taken(assigner), None))) == 2 * (4 + 1 + 8 * 2)


def test_games_missing_from_the_log_come_first_with_their_own_openings():
    records = [game("B", "A", 0, 1.0), game("A", "B", 2, 1.0), game("B", "A", 2, 1.0)]
    assigner = assigner_for(RoundRequest((0, 1), 0, 9), records=records)
    assert [taken(assigner) for _ in range(4)] == ["AB0/0", "AB1/1", "BA1/1", "AB3/3"]


def test_games_given_back_are_played_again_and_cost_no_budget():
    assigner = assigner_for(RoundRequest((0, 1), 0, 9), max_games=3)
    assigner.give_back(REMOTE, assigner.take(FreeSlot(REMOTE, 2)))
    assert [taken(assigner) for _ in range(4)] == ["AB0/0", "BA0/0", "AB1/1", None]
    assert assigner.spent


def test_an_avoided_engine_gets_no_game_and_its_second_game_waits():
    assigner = assigner_for(RoundRequest((0, 1), 0, 9), RoundRequest((1, 2), 0, 9))
    assert taken(assigner) == "AB0/0"
    assert [taken(assigner, avoid={"A"}) for _ in range(3)] == ["BC0/0", "CB0/0", "BC1/1"]
    assert taken(assigner, TWO) == "BA0/0"


def test_kept_colours_follow_the_config_and_each_game_has_its_own_opening():
    log = log_of_results("BA", conditions={"openings.keep_colours": True})
    assigner = RankingAssigner(log, NumberedOpenings(), math.inf)
    assigner.agenda = Agenda(tuple("BA"), (RoundRequest((0, 1), 0, 9),))
    assert [taken(assigner) for _ in range(3)] == ["BA0/0", "BA0/1", "BA1/2"]
