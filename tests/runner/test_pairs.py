from collections import Counter

from tourney.ranking.sorters.streams import RoundRequest
from tourney.runner.pairs import Loads, PairChooser

AB, BC, CD = (0, 1), (1, 2), (2, 3)


def chosen(requests, rounds, slots=(0,), worth=1, together=1):
    """Each slot has room for just the engines of its latest round."""
    chooser, begun, loaded, pairs = PairChooser(), Counter(), dict.fromkeys(slots, ()), []
    for turn in range(rounds):
        slot = slots[turn % len(slots)]
        loads = Loads(lambda pair, have=loaded[slot]: len({*pair} - {*have}), worth)
        loaded[slot] = chooser.choose(slot, requests, begun.__getitem__, 1, loads, together)
        begun[loaded[slot]] += 1
        pairs.append(loaded[slot])
    return pairs


def test_the_next_pair_shares_an_engine_with_the_last():
    assert chosen([RoundRequest(pair, 0, 1) for pair in (AB, CD, BC)], 3) == [AB, BC, CD]


def test_a_loaded_pair_leads_by_no_more_than_a_load_is_worth():
    pairs = chosen([RoundRequest(pair, 0, 1000, 1000) for pair in (AB, BC)], 100, worth=10)
    assert pairs[:10] == [AB] * 10
    assert all(abs(pairs[:n].count(AB) - pairs[:n].count(BC)) <= 11 for n in range(100))


def test_nothing_is_played_ahead_to_save_a_load_unless_the_sorter_can_spare_it():
    requests = [RoundRequest(pair, 0, 2) for pair in (AB, CD)]
    assert chosen(requests, 4, worth=50) == [AB, AB, CD, CD]
    assert chosen(requests, 10, worth=50, together=5) == [AB] * 5 + [CD] * 5


def test_a_stay_ends_at_the_limit_and_two_slots_do_not_load_the_same_pair():
    requests = [RoundRequest(pair, 0, 4, limit=4) for pair in (AB, CD)]
    assert chosen(requests, 9, (0, 1), worth=50, together=9) == [AB, CD] * 4 + [None]
