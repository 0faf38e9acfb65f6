import json
import math

import pytest
from rich.cells import cell_len

from tests.views.support import (
    EVEN,
    HOSTILE,
    JAPANESE,
    WINS,
    chain,
    console,
    ended,
    estimated,
    field,
    forfeit,
    game,
    going,
    hostile,
    printed,
    session,
    unwrapped,
)
from tourney.ranking.goal import State
from tourney.text.safe import printable
from tourney.views.export.standings import as_csv, as_markdown
from tourney.views.formatting import confidence, shorten
from tourney.views.json_output import as_json
from tourney.views.report import render_report
from tourney.views.terminal.standings import print_message

SURE = "(95% confidence)."
RANGES = "and each engine's rank is in its range"
STAR = {("A", other): WINS for other in "BCD"}
CLOSE = bytes([3, 2, 1, 2, 3] * 20)


@pytest.mark.parametrize(
    ("make", "first_line", "in_full"),
    [
        (
            lambda: ended("ABC", chain("ABC")),
            f"Certified: A is first; whole order proved {SURE}",
            "no engine is weaker than one listed below it.",
        ),
        (
            lambda: ended("AB", chain("AB", EVEN), delta=0.001),
            "Certified: A is first within 3 Elo (99.9% confidence).",
            "no engine is more than 3 Elo weaker than one listed below it.",
        ),
        (
            lambda: ended("ABC", chain("ABC", EVEN) | chain("AC", EVEN)),
            f"Certified: A is first within 2 Elo; order within 2 Elo {SURE}",
            "no engine is more than 2 Elo weaker than one listed below it.",
        ),
        (
            lambda: ended("ABCD", STAR, top=1),
            f"Certified: A is first {SURE}",
            "A is not weaker than any other engine.",
        ),
        (
            lambda: ended("ABCD", chain("ABC") | {("B", "D"): WINS}, top=2),
            f"Certified: A is first; top 2 proved {SURE}",
            "none of the first 2 engines is weaker than one listed below it.",
        ),
        (
            lambda: ended("ABCD", STAR | chain("BC"), agreement=0.6),
            f"Certified: A is first; 4 of 6 pairs settled {SURE}",
            f"pairs are in the right order (agreement 0.666, Kendall's τ 0.333), {RANGES}",
        ),
        (
            lambda: ended("ABCD", STAR),
            f"Not certified: A is first; 3 of 6 pairs settled {SURE}",
            "The budget ran out. Assumed: no engines beat each other in a cycle.",
        ),
        (
            lambda: going("ABC", chain("AB", EVEN), state=State.INTERRUPTED),
            f"Not certified: A seems first; 1 of 3 pairs settled {SURE}",
            f"1 of the 3 pairs is in the right order or within 10 Elo, {RANGES}.",
        ),
        (
            lambda: ended("AB", chain("AB", WINS[:2]), sorter="round-robin", rounds=2),
            "Not certified: A seems first, but no pair is settled.",
            "The schedule is complete.",
        ),
        (
            lambda: going("AB"),
            "Not certified: no round is complete, so nothing is proved.",
            "The run is still going.",
        ),
        (
            lambda: ended("AB", chain("AB"), book="few.epd", conditions={"openings.repeat": True}),
            f"Certified: A is first {SURE}",
            "This holds only for the 12 openings of few.epd.",
        ),
        (
            lambda: ended("ABC", chain("ABCA")),
            f"Not certified: no order fits, as A beats B beats C beats A {SURE}",
            "More games cannot undo a cycle.",
        ),
        (
            lambda: ended("ABCD", STAR | chain("BCDB")),
            f"Not certified: A is first, but B beats C beats D beats B {SURE}",
            "Because of a cycle, each pair stands on its own games alone.",
        ),
        (
            lambda: estimated([("A", "B", 1)]),
            "Estimates only: A seems first, but no place is guaranteed.",
            "How these games were paired and stopped is unknown, so there is no certificate.",
        ),
    ],
)
def test_the_first_line_claims_exactly_what_is_proved(make, first_line, in_full):
    shown = printed(make())
    assert first_line in shown.splitlines()
    assert in_full in unwrapped(shown.partition(first_line)[2])


def test_a_one_sided_result_is_a_bound_and_leaves_the_others_alone():
    standings = ended("ABC", chain("AB", CLOSE) | chain("BC"))
    rows = [line.split()[3:5] for line in printed(standings).splitlines()[4:7]]
    alone = [line.split()[3:5] for line in printed(ended("AB", chain("AB", CLOSE))).splitlines()]
    assert rows[:2] == alone[4:6]
    last = as_json(standings)["engines"][2]
    assert rows[2] == ["<", str(math.ceil(last["elo_at_most"]))]
    assert (last["elo_error"], last["elo_at_least"]) == (None, None)
    assert last["elo"] < last["elo_at_most"] < -600
    assert as_csv(standings).decode().endswith(f",,{last['elo_at_most']},,\r\n")
    assert f"| &lt; {rows[2][1]} |" in as_markdown(standings).decode()
    assert render_report(standings).count('<line class="one-sided"') == 1


def test_a_row_has_the_range_the_estimate_and_the_score():
    lines = printed(ended("ABCD", STAR, ratings={"anchor": "A", "anchor_elo": 3000})).splitlines()
    assert unwrapped(lines[3]) == "# Engine Rank Elo est. 95% Games W-D-L Score"
    assert unwrapped(lines[4]) == "1 A 1 3000 fixed 360 360-0-0 100.0%"
    assert lines[5].split()[2] == "2-4"


def test_a_cycle_is_named_and_no_rank_is_promised():
    shown = unwrapped(printed(ended("ABC", chain("ABCA"))))
    assert "Cycle: A beats B beats C beats A." in shown
    assert RANGES not in shown


def test_forfeits_are_shown_by_cause_with_a_warning_only_if_they_matter():
    few = [forfeit("B", "A", 60, "time")]
    many = [*few, *(forfeit("B", "A", n) for n in range(61, 91))]
    assert "affected" not in printed(ended("AB", chain("AB"), few))
    shown = printed(ended("AB", chain("AB"), many))
    assert "Forfeits by B: crash 30, time 1" in shown
    assert "affected the place of B." in shown


def test_the_legend_has_the_advantage_and_the_games_of_engines_that_left():
    later = session("AB", ratings={"advantage": True})
    shown = unwrapped(printed(ended("ABC", records=[game("A", "C", 0, 1), later])))
    assert "Not in the table: 1 game with engines that have left." in shown
    assert "The first move is worth about" in shown


def test_engines_that_no_games_link_are_not_compared():
    shown = printed(estimated([("A", "B", 1), ("C", "D", 0.5)]), los=True)
    assert "No games link the 2 groups" in shown
    (row,) = (line.split()[2:] for line in shown.splitlines() if line.startswith("1 A"))
    assert (row[0], *row[2:]) == ("-", "?", "?")
    assert int(row[1]) > 50


@pytest.mark.parametrize("width", [40, 80])
def test_fifty_japanese_names_fit(width):
    standings = ended(JAPANESE, field(JAPANESE, 30), [forfeit(*JAPANESE[:2], 30)])
    shown = printed(standings, width, los=True)
    assert max(map(cell_len, shown.splitlines())) <= width
    assert all(f"±{row.error:.0f}" in shown for row in standings.rows) or width < 80


def test_foreign_text_stays_text():
    shown = printed(hostile(), 200, los=True)
    assert all(printable(name) in shown for name in HOSTILE)
    assert shown.replace("\n", "").isprintable()


def test_a_message_keeps_its_lines_and_its_long_path():
    screen, path = console(), "/a long" * 30
    print_message(screen, f"[red]one[/] :smile:\n    {path}\x1b[2J", "dim")
    assert screen.file.getvalue() == f"[red]one[/] :smile:\n    {path}\\x1b[2J\n"


@pytest.mark.parametrize(
    ("raw", "shown"),
    [
        ("水匠\u3000５ é", "水匠\u3000５ é"),
        ("a\u202eb\x9b\u2028\ud800", r"a\u202eb\x9b\u2028\ud800"),
    ],
)
def test_printable_escapes_only_what_is_unsafe(raw, shown):
    assert printable(raw) == shown


def test_shortened_names_keep_both_ends():
    assert shorten("stockfish-dev-20260101", 13) == "stockf…260101"
    assert all(cell_len(shorten(JAPANESE[0], cells)) <= cells for cells in range(1, 60))


def test_confidence_is_never_rounded_up():
    shown = [confidence(delta) for delta in (0.5, 0.0549, 1e-7, 1e-300)]
    assert shown == ["50%", "94.51%", "99.99999%", "99.9999999%"]


def test_json_has_exactly_the_promised_fields():
    data = as_json(ended("CBA", chain("AB"), [forfeit("B", "A", 60, "time")]))
    engines = data.pop("engines")
    assert data.pop("games_needed") > 0
    assert data == {
        "state": "budget",
        "games": 121,
        "order": ["A", "B", "C"],
        "settled_pairs": 1,
        "total_pairs": 3,
        "assume": "no-cycles",
        "certified_margin": None,
        "voided_rounds": 0,
        "warnings": [],
    }
    assert [engine["name"] for engine in engines] == data["order"]
    assert (engines[2]["elo_error"], engines[2]["placed"]) == (None, False)
    assert engines[0]["elo"] > engines[0]["elo_at_least"] > 600
    assert engines[1] == {
        "gap_to_next": None,
        "gap_error": None,
        "name": "B",
        "elo": 0,
        "elo_error": 0,
        "elo_at_least": None,
        "elo_at_most": None,
        "rank_best": 2,
        "rank_worst": 3,
        "games": 121,
        "placed": True,
        "wins": 0,
        "draws": 0,
        "losses": 121,
        "score_as_first": 0,
        "score_as_second": 0,
        "mean_depth": 6,
        "nps": None,
        "seconds_per_move": 1.2,
        "forfeits": 1,
        "forfeits_by_cause": {"time": 1},
    }


@pytest.mark.parametrize("make", [hostile, lambda: ended("AB"), lambda: estimated([("A", "B", 1)])])
def test_json_is_strict_and_keeps_names_as_they_are(make):
    standings = make()
    data = json.loads(json.dumps(as_json(standings), allow_nan=False))
    assert sorted(data["order"]) == sorted(standings.names)
