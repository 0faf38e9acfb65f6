import asyncio
from collections import Counter
from itertools import groupby

import pytest

from tests.helpers import Heard, write_config
from tests.runner.fakes import FakePool, fake_tournament
from tourney.play.host import Loaded
from tourney.ranking.sorters.streams import RoundRequest
from tourney.runner.pairs import Loads, PairChooser
from tourney.runner.run import run
from tourney.tools.verify import verify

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


class FullPool(FakePool):
    """Its slots have room for two engines, each worth five rounds."""

    async def play_now(self, slot, fixture):
        keys = frozenset(setup.process_key for setup in fixture.setups)
        return (await super().play_now(slot, fixture))._replace(loaded=Loaded(keys, 5, True))


def visits(pool):
    pairs = ({job.first, job.second} for _, job in pool.begun)
    return [len(list(games)) for _, games in groupby(pairs)]


def distinct(folder, names, **keys):
    engines = [{"name": name, "command": "builtin", "env": {"N": name}} for name in names]
    return write_config(folder, engines, f"{names}.toml", **keys)


def play_all(paths, pool):
    async def play(path):
        async with fake_tournament(path, pool) as tournament:
            return await run(tournament, pool, Heard())

    async def main():
        return await asyncio.gather(*map(play, paths))

    assert not any(fault for _, fault in asyncio.run(main()))


def test_tournaments_take_long_turns_at_a_slot_that_is_full(tmp_path):
    pool, schedule = FullPool(dict.fromkeys("ABC", 0), 1), {"sorter": "round-robin", "rounds": 10}
    play_all([distinct(tmp_path, names, ranking=schedule) for names in ("AC", "BC")], pool)
    assert len(pool.begun) == 40 and len(visits(pool)) <= 6


@pytest.mark.slow
@pytest.mark.parametrize("assume", ["elo", "no-cycles"])
def test_a_close_field_plays_rounds_in_a_row_where_room_is_short(tmp_path, assume):
    pool, ranking = FullPool(dict.fromkeys("ABCDEF", 0), 1), {"assume": assume, "max_games": 300}
    path = distinct(tmp_path, "ABCDEF", ranking=ranking)
    play_all([path], pool)
    assert len(pool.begun) == 300 and len(visits(pool)) < 80  # of 150 rounds
    assert not verify(path.parent / "logs" / path.stem).problems
