"""Runs with `[ratings] history`, `fixed` and `place`, on a pool that makes up its games."""

import csv
import io
import shutil
from itertools import permutations

import pytest

from tests.helpers import journal_of, logged, rewrite, tourney, tourney_json
from tests.runner.fakes import FakePool, config_for, fake_run, field_of
from tests.views.support import printed
from tourney.config.loading import load
from tourney.errors import InputError
from tourney.games.rules import Reason
from tourney.log.reading import read_log
from tourney.log.state import LogState
from tourney.ranking.assumptions import certify
from tourney.ranking.sorters.placing import Cause
from tourney.runner.history import find_history
from tourney.standings.numbered_list import NumberedList
from tourney.standings.reading import read_standings
from tourney.tools.estimate import estimate
from tourney.tools.verify import verify
from tourney.views import wording
from tourney.views.export.standings import as_csv, as_markdown
from tourney.views.next_step import next_step
from tourney.views.report import render_report
from tourney.views.terminal.frame import Screen, draw

LIST = {"Alpha": 100, "Beta": 0, "Gamma": -100, "Retired": 50, "Lost": -50}
FIELD = {"New": 30, "Alpha": 100, "Beta": 0, "Gamma": -100}
GAME = "V2.2\nN+{}\nN-{}\nPI\n+\n{}%TORYO\n"


def write_history(path, elo, games=40):
    """Each has the first move in so many games against each other, and scores as expected."""
    records = []
    for first, second in permutations(elo, 2):
        wins = round(games / (1 + 10 ** ((elo[second] - elo[first]) / 400)))
        records += [GAME.format(first, second, "+7776FU\n" * (n < wins)) for n in range(games)]
    path.parent.mkdir(exist_ok=True)
    path.write_text("/\n".join(records), encoding="utf-8")


def placing_config(folder, names=FIELD, ratings=None, **ranking):
    if not (folder / "old").exists():
        write_history(folder / "old" / "list.csa", LIST)
    ranking = {"place": ["New"], "precision": 100, **ranking}
    ratings = {"history": ["old/*"], **(ratings or {})}
    return config_for(folder, names, ranking=ranking, ratings=ratings)


def run(config, elo=FIELD, notices=None, **keys):
    return fake_run(config, FakePool(elo), notices, **keys)


def rows(standings):
    return {row.name: row for row in standings.rows}


def warnings(config):
    """About the history, as the next run would give them."""
    loaded = load(config)
    return " ".join(find_history(loaded, read_log(loaded.log)).warnings)


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    config = placing_config(tmp_path_factory.mktemp("placed"), ratings={"fixed": {"Retired": 2050}})
    frames = []
    return config, run(config, show=frames.append), frames


@pytest.fixture
def copy(done, tmp_path):
    shutil.copytree(done[0].parent, tmp_path, dirs_exist_ok=True)
    return tmp_path / done[0].name


def test_the_result_is_the_whole_list_with_the_newcomer_marked(done):
    config, placed, frames = done
    data = tourney_json("status", config)
    assert (data["state"], data["games"], data["history_games"]) == ("precise", placed.games, 800)
    engines = {each["name"]: each for each in data["engines"]}
    assert engines.keys() == LIST.keys() | FIELD.keys()
    assert [name for name in engines if engines[name]["newcomer"]] == ["New"]
    assert {name for name in engines if engines[name]["installed"]} == FIELD.keys()
    assert engines["New"]["new_games"] == placed.games
    assert engines["New"]["elo_error"] <= 100
    assert engines["Retired"]["elo"] == 2050
    assert abs(engines["Lost"]["elo"] - 1950) < 10
    assert {row.name for row in frames[-1].standings.rows} == FIELD.keys()
    assert "goal ±100" in draw(frames[-1], Screen(80, 23))[1]

    text = " ".join(tourney("status", config).stdout.split())
    assert f"Precise: New is {engines['New']['elo']:.0f} ±" in text
    assert all(words in text for words in ("New (new)", "Lost", "800 games of history", "Retired,"))
    assert "**New (new)**" in tourney("status", config, "--format", "markdown").stdout
    table = csv.DictReader(io.StringIO(tourney("status", config, "--format", "csv").stdout))
    assert {row["name"]: row["newcomer"] for row in table} == {
        n: str(int(n == "New")) for n in engines
    }
    report = render_report(placed)
    assert report.count('class="newcomer"') == 1
    assert all(words in report for words in ("Lost", "history = [", "place = ["))


def test_the_log_does_without_files_that_have_moved(copy):
    before = tourney_json("status", copy)
    shutil.rmtree(copy.parent / "old")
    assert tourney_json("status", copy) == before
    assert "the log's copy of its 800 games is used" in warnings(copy)
    continued = run(copy, precision=85)
    assert (continued.state, continued.history_games) == ("precise", 800)
    assert len(logged(copy, "history")) == 1
    assert verify(journal_of(copy).parent).problems == ()


def test_a_changed_history_is_said_and_used_and_the_earlier_verdict_still_verifies(copy):
    write_history(copy.parent / "old" / "more.csa", {"Alpha": 0, "Extra": 0}, 5)
    assert "it had 800 games, and has 810" in warnings(copy)
    assert "Extra" in rows(run(copy))
    assert verify(journal_of(copy).parent).problems == ()


def test_the_log_and_its_exports_are_never_counted_twice(done, copy):
    old, games = copy.parent / "old", done[1].games
    ratings = {"history": ["old/*", "logs", "logs/**"]}
    tourney("export", copy, "--format", "csa", "-o", old / "new.csa")
    config = placing_config(copy.parent, ratings=ratings, precision=55)
    continued = run(config)
    assert (continued.history_games, warnings(config)) == (800, "")
    assert rows(continued)["New"].games == continued.games > games

    tourney("export", copy, "--format", "csa", "-o", old / "again.csa")
    later = run(config, log=str(copy.parent / "later"))
    assert (later.history_games, later.games) == (800 + continued.games, 0)
    assert later.session.seed_offset != continued.session.seed_offset


def test_voided_games_do_not_come_back_through_an_export(copy):
    tourney("export", copy, "--format", "csa", "-o", copy.parent / "old" / "new.csa")
    tourney("void", copy, "--engine", "New")
    assert rows(read_standings(journal_of(copy).parent))["New"].games == 0
    again = run(copy)
    assert (again.state, again.history_games) == ("precise", 800)
    assert rows(again)["New"].games == again.games


def test_an_earlier_newcomer_stays_on_the_list_when_it_has_left_the_config(done, copy):
    field = {"Next": 0, "Alpha": 100, "Beta": 0}
    second = run(placing_config(copy.parent, field, place=["Next"]), field)
    assert second.state == "precise"
    assert rows(second)["New"].games == done[1].games


def losing_on_time(name):
    return lambda _, job: (name, Reason.TIME) if name in (job.first, job.second) else None


def test_an_opponent_s_forfeits_do_not_become_results_when_it_leaves_the_config(tmp_path):
    config = placing_config(tmp_path)
    fake_run(config, FakePool(FIELD, before=losing_on_time("Beta")), max_games=40)
    assert read_log(journal_of(config).parent).totals.forfeits
    placed = run(placing_config(tmp_path, ["New", "Alpha", "Gamma"]))
    assert (placed.state, rows(placed)["Beta"].games) == ("precise", 320)
    assert rows(run(config, forfeits="count"))["Beta"].games > 320


def test_a_newcomer_s_forfeits_do_not_become_results_through_the_history(tmp_path):
    config = placing_config(tmp_path)
    text = GAME.format("New", "Beta", "+7776FU\n") + "/\n" + GAME.format("New", "Beta", "")
    forfeit = GAME.format("New", "Beta", "").replace("TORYO", "TIME_UP")
    (tmp_path / "old" / "new.csa").write_text("/\n".join([text, forfeit] * 40), encoding="utf-8")
    placed = run(config)
    assert (placed.state, placed.history_games) == ("precise", 800)
    assert "left out 120 games of 'New'" in warnings(config)
    counted = run(config, forfeits="count", log=str(tmp_path / "counted"))
    assert (counted.games, counted.history_games) == (0, 920)


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"assume": "elo"},
        {"sorter": "round-robin"},
        {"sorter": "iqs"},
        {"sorter": "sprt", "elo0": 0, "elo1": 100},
    ],
    ids=str,
)
def test_a_history_that_says_the_opposite_enters_no_claim(tmp_path, keys):
    truth = {"A": 1200, "B": 600} | ({} if "elo0" in keys else {"C": 0})
    write_history(tmp_path / "old" / "lies.csa", {"A": 0, "B": 200, "C": 400, "D": 0}, 100)
    ratings = {"history": "old", "fixed": {"A": 1000, "B": 2000}}
    config = config_for(tmp_path, truth, ranking=keys, ratings=ratings)
    before = run(config, truth, max_games=0)
    assert before.summary.settled_pairs == 0
    result = run(config, truth)
    assert result.state in ("certified", "decided")
    assert [row.name for row in result.rows] == list(truth)
    assert rows(result)["B"].elo > rows(result)["A"].elo
    assert "1,200 games of history" in wording.verdict(result)
    assert "D" in {each["name"] for each in tourney_json("status", config)["list"]}
    claims = logged(config, "end")[-1]

    # The same games, with no history, give the same claims.
    lines = journal_of(config)
    rewrite(lines.parent, _without_history)
    assert verify(lines.parent).problems == ()
    assert logged(config, "end")[-1] == claims


def test_a_ranking_shows_the_whole_list_beside_it(tmp_path):
    config = placing_config(tmp_path, place=[], precision=None)
    ranked = run(config, max_games=12)
    assert len(ranked.rows) == len(FIELD)
    for text in (printed(ranked), as_markdown(ranked).decode(), render_report(ranked)):
        assert all(words in text for words in ("Not certified", "The whole list", "Retired"))
    assert b"\r\n,Retired," in as_csv(ranked)


def test_place_as_a_flag_is_checked_and_is_kept_in_the_command_that_continues(tmp_path):
    config = placing_config(tmp_path, place=[])
    assert "did you mean 'New'" in tourney("run", config, "--place", "Neww", expect=2).stderr
    placed = run(config, place=["New", "Beta"], max_games=4)
    assert "--place New --place Beta" in next_step(placed).command


def _without_history(records):
    for record in records:
        if record["type"] == "session":
            record["ratings"] = {}


def test_estimate_forecasts_a_placing_before_its_first_game(tmp_path):
    config = placing_config(tmp_path, precision=50)
    config.write_text(config.read_text("utf-8").replace("depth = 1", "movetime = 1"), "utf-8")
    ((_, asked), (_, easier)) = estimate(config, {"assume": "no-cycles"}).forecasts
    ((_, far), _) = estimate(config, {"assume": "no-cycles"}, [500, 100, 0, -100]).forecasts
    assert 185 < asked.games < 230  # a known equal would take 185
    assert easier.games < asked.games / 3 < far.games / 9


def test_fixed_ratings_need_no_history(tmp_path):
    ratings = {"fixed": {"Alpha": 2100, "Gamma": 1900}}
    config = config_for(tmp_path, FIELD, ranking={"precision": 120}, ratings=ratings)
    placed = rows(run(config, place=["New"]))
    assert (placed["Alpha"].elo, placed["Gamma"].elo) == (2100, 1900)
    assert abs(placed["New"].elo - 2030) < 1.5 * placed["New"].error <= 180
    assert rows(run(config))["Beta"].error <= 120


@pytest.mark.parametrize("ratings", [{"fixed": {"Alpha": 2100}}, {"anchor": "Alpha"}], ids=str)
def test_the_scale_does_not_change_when_the_fixed_engine_plays_as_a_new_version(tmp_path, ratings):
    keys = {"ranking": {"place": ["New"], "precision": 120}, "ratings": ratings}
    config = load(config_for(tmp_path, FIELD, **keys))
    numbered = NumberedList(LogState(), ["New", "Alpha@2"], None, config.ratings, config.ranking)
    found = numbered.placing(has_budget=False).out_of_reach(certify(2, config.ranking.goal))
    assert found.cause is Cause.UNLINKED


def test_a_goal_out_of_reach_ends_the_run_unless_there_is_a_budget(tmp_path):
    config = placing_config(tmp_path, ratings={"fixed": {"Retired": 0}}, precision=10)
    stopped = run(config)
    assert (stopped.state, stopped.games) == ("unreachable", 0)
    assert "too poorly rated themselves: even endless games would leave ±" in wording.verdict(
        stopped
    )
    assert "no end" in tourney("estimate", journal_of(config)).stdout
    assert (run(config, max_games=10).state, len(logged(config))) == ("budget", 10)
    text = tourney("status", config).stdout
    assert "Not precise: New " in text
    assert "ask for --precision" in " ".join(text.split())


def test_names_that_nearly_match_are_pointed_out(tmp_path):
    field = {"New": 0, "alpha": 0, "Gama": 0, "Other": 0}
    config = placing_config(tmp_path, field)
    stopped = run(config, field, max_games=10)
    assert (stopped.state, stopped.games) == ("unreachable", 0)
    assert "no installed engine has a rating on the list" in wording.verdict(stopped)
    assert "'alpha' is not in the history, but 'Alpha' is" in warnings(config)
    assert "'Gama' is not in the history, but 'Gamma' is" in warnings(config)
    assert "Other" not in warnings(config)


def test_a_newcomer_may_join_a_run_that_follows_its_config(tmp_path):
    config = placing_config(tmp_path)

    async def changes(_):
        yield field_of(placing_config(tmp_path, FIELD | {"Next": 0}, place=["New", "Next"]))

    placed = run(config, FIELD | {"Next": 0}, follow=changes, waits=False)
    assert [placed.names[i] for i in placed.newcomers] == ["New", "Next"]
    assert placed.state == "precise"
    assert len(logged(config, "history")) == 1


def test_a_long_list_is_cut_to_what_matters_and_exported_whole(tmp_path):
    games = [(f"P{n}", "Alpha", moves) for n in range(250) for moves in ("", "+7776FU\n")]
    write_history(tmp_path / "old" / "list.csa", LIST)
    text = "/\n".join(GAME.format(*game) for game in games)
    (tmp_path / "old" / "many.csa").write_text(text, encoding="utf-8")
    config = placing_config(tmp_path)
    placed = run(config, max_games=20)
    shown = tourney("status", config).stdout
    assert "New (new)" in shown
    assert "of the 256 players are shown" in shown
    assert len(shown.splitlines()) < 60
    assert len(tourney_json("status", config)["engines"]) == 256
    assert "P249" in render_report(placed)


@pytest.mark.parametrize(
    ("ratings", "ranking", "message"),
    [
        ({}, {"place": ["new"]}, "ranking.place: no engine 'new'; did you mean 'New'"),
        ({}, {"precision": None}, "place needs precision"),
        ({"fixed": {"New": 1}}, {}, "'New' has a fixed rating"),
        ({"fixed": {"Retird": 1}}, {}, "did you mean 'Retired'"),
        ({"history": [], "fixed": {"Retired": 1}}, {}, "ratings.fixed: no engine 'Retired'"),
        ({"fixed": {"Beta": 1}, "anchor": "Beta"}, {}, "another rating as the anchor"),
        ({"history": ["old/*", "olde/*"]}, {}, "matches 'olde/\\*'"),
    ],
)
def test_mistakes_are_refused_before_a_game(tmp_path, ratings, ranking, message):
    config = placing_config(tmp_path, ratings=ratings, **ranking)
    with pytest.raises(InputError, match=message):
        run(config)
    assert not logged(config, "session")
