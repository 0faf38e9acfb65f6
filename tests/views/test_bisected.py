"""A bisection's log in every view and tool."""

import shutil
from collections import Counter

import pytest

import tourney as api
from tests.helpers import OLD_LOGS, ladder, rewrite, tourney, tourney_json, write_config
from tests.views.support import (
    HOSTILE,
    console,
    forfeit,
    game,
    printed,
    session,
    unwrapped,
    write_log,
)
from tourney.cli.output import exit_status
from tourney.errors import DamagedLog, InputError
from tourney.log.reading import read_log
from tourney.runner.progress import PlayingPair, Progress
from tourney.standings.bisection import BisectionBuilder
from tourney.tools.target import read_result
from tourney.tools.verify import verify
from tourney.views.export.standings import as_markdown
from tourney.views.json_output import as_json
from tourney.views.report import narrowing, render_report
from tourney.views.terminal.frame import Screen, draw

FIXTURE = OLD_LOGS / "v3-bisection"
WINS, LEVEL = [(1, 1)] * 20, [(1, 0.5), (0, 0.5), (0.5, 0.5), (1, 1), (0, 0)] * 8


def name(number):
    return f"{number:07x}"


def log_of(folder, count, rounds, stepped_over=(), subject="A change", engines=(), **ranking):
    """`rounds` has the older commit's two scores in each round of a pair. None is a forfeit."""
    hashes = [name(number).ljust(40, "f") for number in range(count)]
    played = sorted({0, count - 1}.union(*rounds))
    begin = session([name(n) for n in played], margin=10, **ranking)
    begin |= {"format": 3, "bisection": {"good": "v1", "bad": "main"}}
    build = {"repository": ".", "subject": subject, "command": "make", "program": "e", "time": 0}
    for n in played:
        own = {"build": build | {"commit": hashes[n], "depth": n}, **dict(engines)}
        begin["engines"][name(n)] = begin["engines"][name(n)] | own
    records = [{"type": "commits", "commits": [(each, subject) for each in hashes]}, begin]
    records += ({"type": "stepped_over", "engine": name(n), "cause": subject} for n in stepped_over)
    for pair, results in rounds.items():
        older, newer = map(name, pair)
        for number, (first, second) in enumerate(results):
            records.append(game(older, newer, number, first))
            lost = second is None
            records.append(
                forfeit(newer, older, number) if lost else game(newer, older, number, 1 - second)
            )
    return write_log(folder / "log", records)


def result(*args, **keys):
    standings = read_result(log_of(*args, **keys))
    return standings, unwrapped(printed(standings))


def test_the_answer_gives_the_commit_its_subject_and_the_drop(tmp_path):
    drop = [(1, 0.5), (1, 1), (0.5, 0.5), (1, 0), (0.5, 1)] * 20
    standings, text = result(tmp_path, 9, {(3, 4): drop, (0, 8): drop})
    assert 'Found: 0000004 "A change" is weaker than its parent, with 95% confidence.' in text
    assert "Estimate: 0000004 scores -146.8 ±" in text
    assert "only part" not in text
    assert (exit_status(standings), as_json(standings)["commit"]) == (0, name(4) + "f" * 33)


def test_it_says_how_to_look_for_the_rest_of_the_loss(tmp_path):
    drop, more = [(1, 0.5), (0.5, 0.5), (1, 0)] * 60, [(1, 0.5), (1, 1), (0.5, 0.5)] * 60
    _, text = result(tmp_path, 9, {(3, 4): drop, (0, 8): more})
    assert "It seems to explain only part of the loss" in text
    assert "`tourney bisect 0000000 0000003` and `tourney bisect 0000004 0000008`" in text


def test_a_range_is_named_and_is_not_the_commit(tmp_path):
    standings, text = result(tmp_path, 9, {(3, 6): WINS}, stepped_over=[4, 5])
    assert "Narrowed: the drop is in the 3 commits from 0000004 to 0000006" in text
    assert "since 0000004 and 0000005 cannot play" in text
    assert (exit_status(standings), as_json(standings)["commit"]) == (3, None)


def test_a_cleared_bad_is_given_with_the_margin(tmp_path):
    standings, text = result(tmp_path, 9, {(0, 8): [(0, 0)] * 20})
    assert "No regression: main (0000008) is not weaker than v1 (0000000) by more than 10" in text
    assert exit_status(standings) == 3


@pytest.mark.parametrize("traced", [True, False])
def test_equal_programs_are_pointed_out_and_certify_nothing(tmp_path, traced):
    standings, text = result(tmp_path, 9, {}, engines={"files": {"traced": traced}})
    assert standings.outcome == "undecided"
    assert ("seem to be the same program" in text) == traced


def test_equal_signatures_at_a_fixed_depth_inform_the_search(tmp_path):
    log = read_log(log_of(tmp_path, 9, {(0, 4): LEVEL}, engines={"signature": "a:b"}))
    assert BisectionBuilder(log).search.commits.same_searches == {(0, 4), (4, 8), (0, 8)}


@pytest.mark.parametrize(("rule", "state"), [("doubt", "unreliable"), ("count", "certified")])
def test_forfeits_convict_only_if_they_are_to_count(tmp_path, rule, state):
    standings, text = result(tmp_path, 9, {(3, 4): [(0.5, None)] * 60}, forfeits=rule)
    assert standings.state == state
    expected = {"doubt": "0000004 failed to finish 60 games", "count": "Forfeits decided 0000003"}
    assert expected[rule] in text


def test_a_commit_that_a_later_run_has_not_needed_keeps_its_games(tmp_path):
    def continue_with_the_ends(records):
        ends = {each: records[1]["engines"][each] for each in (name(0), name(8))}
        records.append(records[1] | {"engines": ends})

    folder = log_of(tmp_path, 9, {(3, 4): [*WINS, (1, None)]})
    rewrite(folder, continue_with_the_ends)
    report = render_report(read_result(folder))
    assert "<strong>Found:</strong>" in report
    assert "exit status 11" in report


def test_the_views_show_the_suspects_narrowing(tmp_path):
    standings, text = result(tmp_path, 1001, {(0, 500): LEVEL, (500, 750): WINS, (500, 510): WINS})
    assert [commit.number for commit in standings.suspects] == [*range(501, 511)]
    assert "with 10 of 1,000 commits suspected" in text
    counts = [moment.suspects for moment in narrowing.moments(standings)]
    assert (counts[0], counts[-1]) == (1000, 10)
    assert len(render_report(standings)) < 100_000


@pytest.mark.parametrize("size", [(80, 23), (40, 8), (30, 2)])
def test_a_frame_fits_its_screen(tmp_path, size):
    standings, _ = result(tmp_path, 301, {(0, 150): LEVEL})
    playing = (PlayingPair(name(0), name(150), 2, 0),)
    frame, line = draw(Progress(standings, playing, 2, 50, 3600, None), Screen(*size))
    screen = console(width=size[0])
    screen.print(frame)
    assert len(screen.file.getvalue().splitlines()) <= size[1]
    assert "of 300 commits suspected" in line


def test_a_subject_stays_text(tmp_path):
    subject = " ".join(HOSTILE) + " <b>[red]x\x1b[2J"
    standings, text = result(tmp_path, 9, {(3, 4): WINS}, stepped_over=[7], subject=subject)
    assert "[red]x" in text
    assert "\x1b" not in text
    assert "<b>[red]" not in render_report(standings)
    assert r"&lt;b&gt;\[red\]x" in as_markdown(standings).decode().splitlines()[4]


@pytest.mark.parametrize("commit", [0, 4, 8])
def test_only_an_inner_commit_with_no_game_can_be_stepped_over(tmp_path, commit):
    with pytest.raises(DamagedLog):
        read_log(log_of(tmp_path, 9, {(3, 4): WINS}, stepped_over=[commit]))


def test_verify_finds_a_false_conviction(tmp_path):
    folder = shutil.copytree(FIXTURE, tmp_path / "log")
    rewrite(folder, lambda records: records[-1].update(at_fault=[records[0]["commits"][1][0]]))
    (problem,) = verify(folder).problems
    assert "the claim at_fault" in problem


def test_a_void_takes_the_conviction_back(tmp_path):
    folder, culprit = shutil.copytree(FIXTURE, tmp_path / "log"), read_result(FIXTURE).commit
    tourney("void", folder, "--engine", culprit.name)
    assert tourney_json("status", folder)["commit"] is None
    assert "Undecided" in (folder / "report.html").read_text(encoding="utf-8")
    assert verify(folder).problems == ()


def test_its_games_are_exported():
    lines = Counter(tourney("export", FIXTURE, "--format", "csa").stdout.splitlines())
    assert lines["%TORYO"] == read_result(FIXTURE).games


def test_what_is_for_rankings_refuses_it(tmp_path):
    folder = shutil.copytree(FIXTURE, tmp_path / "log")
    config = write_config(tmp_path, ladder(), game="shogi")
    for command in (
        ("run", config, "--log", folder),
        ("estimate", folder),
        ("status", folder, "--top", 1),
    ):
        assert "bisection" in tourney(*command, expect=2).stderr
    with pytest.raises(InputError, match="holds a bisection"):
        api.read(folder)
