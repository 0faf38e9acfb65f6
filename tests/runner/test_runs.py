"""Whole tournaments between mock engines, through the Python API."""

import shutil
from collections import Counter

import pytest

import tourney
from tests.helpers import MOCK, journal_of, ladder, logged, mock, write_config
from tourney.tools.verify import verify

pytestmark = pytest.mark.slow


def moves_by_id(config):
    return {game.id: game.moves for game in tourney.read_games(config)}


def pairings(games):
    return Counter("".join(sorted((game["first"], game["second"]))) for game in games)


def test_the_true_order_is_certified(tmp_path):
    config = write_config(tmp_path, ladder(), concurrency=3)
    result = tourney.run(config)
    assert (result.state, result.order) == ("certified", ["A", "B", "C"])
    assert tourney.read(config) == result
    assert verify(journal_of(config).parent).problems == ()
    assert tourney.run(config) == result


def test_a_round_is_one_opening_with_colours_swapped_and_none_repeats(tmp_path):
    (tmp_path / "book.sfen").write_text("startpos moves 7g7f\nstartpos moves 2g2f 8c8d\n")
    config = write_config(tmp_path, ladder()[:2], openings={"file": "book.sfen"})
    tourney.run(config, sorter="round-robin", rounds=6)
    games = logged(config)
    assert len({(game["opening"], game["first"]) for game in games}) == len(games) == 12
    assert len({(game["opening"], game["round"]) for game in games}) == 6


def test_max_games_counts_the_whole_log_and_an_odd_one_is_made_up(tmp_path):
    config = write_config(tmp_path, ladder())
    for budget, games in ((7, 7), (5, 7), (8, 8)):
        result = tourney.run(config, max_games=budget)
        assert (result.state, result.games) == ("budget", games)
    rounds = Counter(game["id"][:-1] for game in logged(config))
    assert set(rounds.values()) == {2}
    assert tourney.run(config).certified


def test_max_time_ends_a_run_in_the_middle_of_a_long_search(tmp_path):
    config = write_config(tmp_path, ladder("--sleep", 600))
    result = tourney.run(config, max_time="1s")
    assert (result.state, result.games) == ("budget", 0)


@pytest.mark.parametrize(
    ("sorter", "expected"),
    [("round-robin", {"AB": 6, "AC": 6, "BC": 6}), ("gauntlet", {"AB": 6, "BC": 6})],
)
def test_a_fixed_schedule_plays_just_its_games(tmp_path, sorter, expected):
    config = write_config(tmp_path, ladder(), concurrency=4)
    assert tourney.run(config, sorter=sorter, rounds=3).state == "budget"
    assert pairings(logged(config)) == expected


@pytest.mark.parametrize(("step", "decision"), [(1, "H0"), (-1, "H1")])
def test_an_sprt_tests_the_first_engine(tmp_path, step, decision):
    config = write_config(tmp_path, ladder()[1:][::step])
    result = tourney.run(config, sorter="sprt", elo0=0, elo1=50)
    assert (result.state, result.decision) == ("decided", decision)
    assert verify(journal_of(config).parent).problems == ()


def test_identical_engines_end_within_the_margin(tmp_path):
    config = write_config(tmp_path, [mock(name, "--resign", 0.3) for name in "AB"])
    result = tourney.run(config, margin=100)
    assert result.certified
    assert [(entry.rank_best, entry.rank_worst) for entry in result.entries] == [(1, 2), (1, 2)]


def test_forfeits_are_scored_and_the_tournament_goes_on(tmp_path):
    faulty = mock("bad", "--fault", "crash,say,hang", "--at", 2)
    config = write_config(tmp_path, [faulty, mock("good")], timeouts={"move": 1.5}, concurrency=6)
    result = tourney.run(config)
    assert result.order == ["good", "bad"]
    assert [entry.forfeits for entry in result.entries] == [0, result.games]
    assert all(game["forfeit"]["conversation"] for game in logged(config))
    assert verify(journal_of(config).parent).problems == ()


def test_a_ladder_grows_and_shrinks(tmp_path):
    config = write_config(tmp_path, ladder(), concurrency=1)
    before = tourney.run(config).games
    old = moves_by_id(config)

    write_config(tmp_path, [mock("D", "--resign-at", 1, force=True), *ladder()], concurrency=1)
    grown = tourney.run(config)
    assert (grown.state, grown.order) == ("certified", ["A", "B", "C", "D"])
    assert old.items() < moves_by_id(config).items()
    new = pairings(logged(config)[before:])
    assert sum(count for pair, count in new.items() if "D" in pair) > 0.7 * new.total()

    write_config(tmp_path, ladder()[:2])
    shrunk = tourney.run(config)
    assert (shrunk.state, shrunk.order, shrunk.games) == ("certified", ["B", "C"], grown.games)
    assert verify(journal_of(config).parent).problems == ()


def test_a_folder_that_has_moved_resumes(tmp_path):
    (tmp_path / "a").mkdir()
    tourney.run(write_config(tmp_path / "a", ladder()), max_games=4)
    moved = (tmp_path / "a").rename(tmp_path / "b")
    assert tourney.run(moved / "t.toml", max_games=6).games == 6


@pytest.mark.parametrize(
    ("engine", "keys", "expected"),
    [
        ({"options": {"USI_Hash": 2}}, {}, "'B': options.USI_Hash has changed from unset to 2"),
        ({"limits": {"depth": 2}}, {}, "'B': limits.depth has changed from 1 to 2"),
        ({"env": {"KEY": "secret"}}, {}, "'B': env.KEY has changed"),
        ({}, {"seed": 2}, "seed has changed from 1 to 2"),
        ({}, {"adjudication": {"max_plies": 99}}, "max_plies has changed from 400 to 99"),
    ],
    ids=["option", "limit", "env", "seed", "adjudication"],
)
def test_changed_terms_are_refused_and_fresh_keeps_the_old_log(tmp_path, engine, keys, expected):
    first, *rest = ladder()
    config = write_config(tmp_path, [first, *rest])
    tourney.run(config, max_games=6)
    old = journal_of(config).read_bytes()
    write_config(tmp_path, [first | engine, *rest], **keys)
    with pytest.raises(tourney.TourneyError, match=f"(?s){expected}.*--fresh"):
        tourney.run(config)
    assert journal_of(config).read_bytes() == old

    assert tourney.run(config, fresh=True, max_games=2).games == 2
    assert b"secret" not in journal_of(config).read_bytes()
    (aside,) = journal_of(config).parent.glob("old-*")
    assert (aside / "journal.jsonl").read_bytes() == old


def test_a_changed_program_is_refused(tmp_path):
    script = shutil.copy(MOCK, tmp_path / "mine.py")
    config = write_config(tmp_path, [mock("mine") | {"args": [str(script)]}, *ladder()[:1]])
    tourney.run(config, max_games=2)
    script.write_text(script.read_text() + "\n")
    with pytest.raises(tourney.TourneyError, match=r"'mine': mine\.py \(argument 1\) has changed"):
        tourney.run(config)


def test_the_sorter_and_the_goal_may_change(tmp_path):
    config = write_config(tmp_path, ladder())
    tourney.run(config, sorter="iqs", max_games=10)
    old = moves_by_id(config)
    assert tourney.run(config, top=1, concurrency=3).order[0] == "A"
    assert tourney.run(config, sorter="pac", delta=0.01).certified
    assert old.items() <= moves_by_id(config).items()


def test_a_short_schedule_keeps_what_the_log_has_proved(tmp_path):
    config = write_config(tmp_path, ladder(), ranking={"sorter": "pac", "oracle": "fpru"})
    assert tourney.run(config, sorter="frontier").certified
    assert tourney.run(config, sorter="gauntlet", rounds=1).certified


@pytest.mark.parametrize("named", ["nets/a.pt", "--weights=nets/a.pt", "nets"])
def test_a_changed_network_is_refused(tmp_path, named):
    (tmp_path / "nets").mkdir()
    (tmp_path / "nets" / "a.pt").write_text("old")
    engine = mock("net", "--option", "Net type string default", options={"Net": named})
    config = write_config(tmp_path, [engine, *ladder()[:1]])
    tourney.run(config, max_games=1)
    (tmp_path / "nets" / "a.pt").write_text("newer")
    with pytest.raises(tourney.TourneyError, match=r"a\.pt.* has changed"):
        tourney.run(config)
