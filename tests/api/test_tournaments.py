import asyncio
import threading

import numpy as np
import pytest

import tourney
from tests.helpers import mock
from tests.views.support import HOSTILE
from tourney.log.folder import is_running


@pytest.fixture
def endless(tmp_path):
    """Two equal engines, which no margin of 0 ever separates."""
    engines = [mock(name, "--resign", 0.5, "--seed", name) for name in "AB"]
    keys = {"limits": {"depth": np.int64(1)}, "ranking": {"margin": 0, "delta": 1e-9}}
    return {"game": "shogi", "log": tmp_path, "concurrency": 1, "engine": engines, **keys}


@pytest.mark.slow
def test_a_dict_is_run_until_its_callback_cancels_it(endless, tmp_path):
    stop, seen = threading.Event(), []

    def progress(ranking):
        seen.append((ranking.state, threading.current_thread()))
        if ranking.games:
            stop.set()

    result = tourney.run(endless, progress=progress, cancel=stop)
    assert set(seen) == {("running", threading.current_thread())}
    assert (result.state, result.games) == ("interrupted", tourney.read(tmp_path).games)
    assert tourney.read(endless).games == len(list(tourney.read_games(endless))) == result.games
    first, second = result.entries
    assert first.wins + first.draws + first.losses == first.games == result.games > 0
    assert (first.wins, result.assume) == (second.losses, "no-cycles")

    with pytest.raises(ZeroDivisionError):
        tourney.run(endless, progress=lambda _: 1 / 0)
    assert not is_running(tmp_path)
    assert tourney.run(endless, cancel=stop).state == "interrupted"


@pytest.mark.slow
def test_an_async_run_is_cancelled_like_any_task_and_run_works_inside_a_loop(endless, tmp_path):
    async def main():
        begun = asyncio.Queue()
        task = asyncio.create_task(tourney.run_async(endless, progress=begun.put))
        await begun.get()
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert not is_running(tmp_path)
        return tourney.run(endless, fresh=True, max_games=2)

    assert asyncio.run(main()).games == 2


def test_a_dicts_mistakes_are_named(endless):
    with pytest.raises(tourney.TourneyError, match=r"^config: limits\.deth: unknown key"):
        asyncio.run(tourney.run_async(endless | {"limits": {"deth": 1}}))


def test_arguments_of_the_wrong_kind_are_refused(endless):
    with pytest.raises(tourney.TourneyError, match="a path or a dict"):
        tourney.run(endless["engine"])
    with pytest.raises(tourney.TourneyError, match="run_async"):
        tourney.run(endless, progress=asyncio.sleep)
    with pytest.raises(tourney.TourneyError, match="command = 'stockfish'"):
        tourney.run(endless | {"engine": ["stockfish", "toga2"]})


def test_a_ranking_gives_rows_and_a_table_in_which_names_stay_text():
    result = tourney.rank(HOSTILE[:2], lambda a, b: a == HOSTILE[0])
    best, _ = result.rows()
    assert (best["item"], best["games"], best["losses"]) == (HOSTILE[0], result.games, 0)
    page = result._repr_html_()
    assert (page.count("<tr>"), "<script" in page, "&lt;script" in page) == (3, False, True)
