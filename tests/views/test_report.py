import html
import re
from dataclasses import replace

import numpy as np
import pytest

from tests.views.support import (
    EVEN,
    HOSTILE,
    JAPANESE,
    WINS,
    chain,
    ended,
    estimated,
    field,
    forfeit,
    game,
    hostile,
    session,
    unwrapped,
    write_log,
)
from tourney.standings.reading import read_standings
from tourney.text.safe import printable
from tourney.tools.rate import RateOptions, rate
from tourney.views import wording
from tourney.views.next_step import next_step
from tourney.views.report import plots, proof, render_report, tables


def sections(standings):
    """The words of each section, by its id."""
    body = render_report(standings).partition("<body>")[2]
    parts = ["header", *re.split(r'<section id="([\w-]+)"[^>]*>', body)]
    words = (unwrapped(html.unescape(re.sub(r"<[^>]*>", " ", part))) for part in parts[1::2])
    return dict(zip(parts[::2], words, strict=True))


def arrows(standings):
    """Each arc as its kind and the names at its ends, found from where it is drawn."""
    nodes = proof.diagram(standings, standings.rows).nodes

    def end(path):
        return min(nodes, key=lambda node: abs(node.y - int(path.split()[-1]))).name

    return {f"{node.name} {kind} {end(path)}" for node in nodes for kind, path in node.arcs}


def test_it_leads_with_the_verdict_the_ranking_and_what_they_mean():
    standings = ended("ABCD", chain("AB") | chain("BC", EVEN))
    page = sections(standings)
    assert list(page) == [
        *("header", "ranking", "next-step", "meaning", "open-pairs", "diagram", "evidence"),
        *("cross-table", "los", "engines", "endings", "forfeits", "conditions"),
    ]
    assert wording.verdict(standings) in page["header"]
    assert "1 A 1–3" in page["ranking"]
    proved, _, unproved = page["meaning"].partition("What is not")
    assert "In 1 of the 6 pairs, the engine listed higher is the stronger." in proved
    assert "In 1 more, the engine listed higher is at most 10 Elo weaker." in proved
    assert "The order of 4 pairs" in unproved
    assert "“stronger” strictly means “not weaker”" in unproved
    assert "repetition 3,000 96.2%" in page["endings"]


def test_no_games_prove_nothing():
    assert "Nothing yet" in sections(ended("AB"))["meaning"]


def test_games_from_elsewhere_have_no_certificate():
    page = sections(estimated([("A", "B", 1), ("B", "A", 0.5)]))
    assert list(page) == ["header", "ranking", "cross-table", "los", "engines", "endings"]
    assert "Estimates only" in page["header"]
    assert "ertified" not in " ".join(page.values())


@pytest.mark.parametrize("rounds", [0, 500])
def test_an_sprt_has_its_own_section_and_no_certificate(rounds):
    page = sections(ended("AB", field("AB", rounds, 80), sorter="sprt", elo0=0, elo1=10))
    assert "(-2.94, 2.94), H0 = 0 and H1 = 10 normalized Elo" in page["sprt"]
    assert "not the ranking certificate" in page["ranking"]
    assert "ertified" not in " ".join(page.values())
    assert "alpha = 0.05" in page["conditions"]


def test_an_sprt_draws_only_the_rounds_that_it_counts():
    rounds = bytes([4, 3, 3, 2, 0]) * 200
    standings = ended("AB", chain("AB", rounds), sorter="sprt", elo0=0, elo1=20)
    counted, page = rounds[: standings.sprt.rounds], sections(standings)
    curve = plots.llr_curve(standings)
    assert len(counted) < len(rounds)
    assert f"Lost both {counted.count(0)} Lost one, drew one 0 " in page["sprt"]
    assert f"drew one {counted.count(3)} Won both {counted.count(4)}" in page["sprt"]
    assert f"in the {len(counted)} rounds that the test counts" in page["sprt"]
    assert curve.last[1] <= curve.y.at(2.94) < curve.y.at(-2.94)
    assert "finished after the decision" in page["ranking"]
    assert "cross-table" not in page


def test_the_diagram_leaves_out_only_what_a_chain_implies():
    results = chain("ABC") | chain("AC") | chain("BD") | chain("CD", EVEN)
    assert arrows(ended("ABCD", results)) == {"A beats B", "B beats C", "B beats D", "C near D"}


def test_the_diagram_infers_nothing_through_a_cycle():
    results = chain("ABCA") | chain("XAY") | chain("XY")
    assert arrows(ended("ABCXY", results)) == {
        *("A cycle B", "B cycle C", "C cycle A"),
        *("X beats A", "A beats Y", "X beats Y"),
    }


def test_the_cross_table_has_scores_rounds_and_certified_cells():
    standings = ended("CBA", chain("AB", bytes([3] * 100)) | chain("BC"), [game("C", "B", 60, 0)])
    table = tables.cross_table(standings, standings.rows, True, standings.summary.direct)
    assert table[0] == [None, tables.Cell("75", "w4", "100", certified=True), None]
    assert table[1][0] == tables.Cell("25", "l4", "100", certified=False)
    assert table[1][2].sample == "60½"


@pytest.mark.parametrize("names", ["ABC", "CBA"])
def test_evidence_crosses_the_threshold_only_where_certified(names):
    charts = proof.closest_pairs(ended(names, chain("AB") | chain("BC", EVEN), top=1))

    def crossed(chart):
        heights = {kind: re.findall(r",(\S+)", line) for kind, line in chart.lines.items()}
        return {kind for kind, ys in heights.items() if min(map(float, ys)) <= chart.threshold}

    by_pair = {frozenset((chart.upper, chart.lower)): crossed(chart) for chart in charts}
    assert by_pair == {frozenset("AB"): {"beats", "near"}, frozenset("BC"): {"near"}}


def test_the_pairs_that_took_most_rounds_are_charted():
    names = "ABCDEFGHIJ"
    charts = proof.closest_pairs(ended(names, chain(names) | chain("HI", WINS * 9)))
    assert len(charts) == 6
    assert ("H", "I") in [(chart.upper, chart.lower) for chart in charts]


def test_a_rare_fault_is_not_crowded_out_by_a_common_one():
    records = [forfeit("A", "B", 0, "hang", "no reply"), *(forfeit("B", "A", n) for n in range(40))]
    shown = sections(ended("AB", records=records))["forfeits"]
    assert "B affected its place 40 41 crash 40" in shown
    assert "> go depth 5 < info string no reply" in shown
    assert "assertion failed: no reply" in shown
    assert shown.count("crash, against A") == 3


@pytest.mark.parametrize("limit", ["limits.tc", "limits.nodes"])
def test_workers_are_listed_with_a_warning_if_unequal_on_a_clock(limit):
    records = [
        {"type": "worker", "name": "fast", "speed": 3e6},
        {"type": "worker", "name": "slow", "speed": 1e6},
        game("A", "B", 0, 1, worker="fast"),
        game("A", "B", 1, 1, worker="unmeasured"),
        forfeit("B", "A", 0, "time", worker="slow"),
    ]
    page = sections(ended("AB", records=records, identity={limit: "10"}))
    assert "fast 1 100% none slow 1 33% time 1 unmeasured 1 ? none" in page["workers"]
    assert ("3.0 times as fast" in page["header"]) == (limit == "limits.tc")


def test_the_conditions_are_complete_but_hold_no_environment_value():
    standings = ended(
        "AB",
        book="big.epd",
        conditions={"openings.file": "cd" * 32, "adjudication.draw": {"score": 8, "moves": 4}},
        identity={"options.Hash": "64", "env.TOKEN": "0123456789ab", "args": ["--net", "水匠"]},
    )
    shown = sections(standings)["conditions"]
    for fact in (
        *("seed = 77", 'file = "big.epd"', "cd" * 32, "score = 8, moves = 4", "margin = 10"),
        *("depth = 5", "Hash = 64", '["--net", "水匠"]', "ab" * 32, "env.TOKEN"),
    ):
        assert fact in shown
    assert "0123456789ab" not in render_report(standings)


def test_foreign_text_stays_text():
    standings = hostile()
    page, ranking = render_report(standings), sections(standings)["ranking"]
    assert "<script" not in page
    assert "<img" not in page
    assert page.replace("\n", "").isprintable()
    assert all(printable(name) in ranking for name in HOSTILE)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("names", "rounds", "reach", "most"),
    [
        ("AB", 500_000, None, 30_000),
        (JAPANESE, 410, None, 300_000),
        ([f"Engine {n}" for n in range(300)], 170, 10, 420_000),
    ],
    ids=["2", "50", "300"],
)
def test_it_stays_small_at_a_million_games(names, rounds, reach, most):
    standings = ended(names, field(names, rounds, 2, reach))
    page = render_report(standings)
    assert standings.games >= 1_000_000
    assert len(page.encode()) < most
    assert all(f"<bdi>{name}</bdi>" in page for name in names)
    assert ("Only the first 60 of 300 engines" in page) == (len(names) == 300)


def test_a_forfeits_position_can_be_pasted_whole():
    moves = " ".join(["g1f3 g8f6 f3g1 f6g8"] * 30)
    record = forfeit("A", "B", 0) | {"moves": moves}
    record["forfeit"]["conversation"] = [f"> position startpos moves {moves}", "< " + "x" * 500]
    shown = sections(ended("AB", records=[record]))["forfeits"]
    assert shown.count(f"position startpos moves {moves} ") == 2
    assert "x" * 200 not in shown


def test_forfeits_of_an_engine_that_has_left_are_not_shown():
    records = [forfeit("C", "A", 0), session("AB")]
    shown = sections(ended("ABC", records=records))["forfeits"]
    assert "None of these engines forfeited" in shown
    assert "crash" not in shown


def test_groups_that_never_met_are_listed_apart():
    ranking = sections(estimated([("A", "B", 1), ("C", "D", 0.5), ("D", "E", 1)]))["ranking"]
    groups = [set(re.findall(r"\b[A-E]\b", part)) for part in ranking.split("Group ")[1:]]
    assert sorted(map(sorted, groups)) == [["A", "B"], ["C", "D", "E"]]


def test_games_from_elsewhere_have_their_forfeits_and_what_was_left_out(tmp_path):
    def pgn(white, black, result, ending="normal"):
        tags = {"White": white, "Black": black, "Result": result, "Termination": ending}
        return (
            "".join(f'[{key} "{text}"]\n' for key, text in tags.items()) + f"\n1. e4 {result}\n\n"
        )

    (folder := tmp_path / "spring cup").mkdir()
    games = [("A", "B", "1-0", "time forfeit")] * 3 + [("A", "B", "0-1", "time forfeit")]
    games += [("A", "B", "*")] * 4
    (folder / "games.pgn").write_text("".join(pgn(*each) for each in games), "ascii")
    standings = rate([folder], RateOptions(), print)
    page = sections(replace(standings, file_warnings=("<one>", "two", "three")))
    assert "spring cup 2 players, 4 games. 4 more games left out." in page["header"]
    assert "Warnings from reading the files <one> two three" in page["header"]
    assert re.search(r"B .* 3 4 time 3 A .* 1 4 time 1", page["forfeits"])


def test_voided_rounds_are_counted_and_their_forfeits_not_shown(tmp_path):
    void = {"type": "void", "time": 0, "engine": "B", "rounds": [["A", "B", [0]]]}
    records = [forfeit("B", "A", 0), game("A", "B", 0, 1), void, session("AB")]
    page = sections(read_standings(write_log(tmp_path, [session("AB"), *records])))
    assert "set aside 1 round of B" in page["header"]
    assert "crash" not in page["forfeits"]


def test_a_rank_bar_shows_how_much_is_proved():
    def kinds(results):
        return re.findall(
            r'<tr class="(\w+)"><td class="place', render_report(ended("ABC", results))
        )

    assert kinds({}) == ["unproved"] * 3
    assert kinds(chain("AB") | chain("AC")) == ["exact", "narrowed", "narrowed"]


def test_a_run_that_ends_short_has_its_margin_next_step_and_every_open_pair():
    names = "ABCDEFG"
    standings = ended(names, field(names, 150, 5))
    page = sections(standings)
    margin = f"more than {standings.certified_margin:g} Elo weaker than one listed below it"
    assert f"proved within {standings.certified_margin:g} Elo" in page["header"]
    assert margin in page["ranking"]
    assert margin in page["meaning"]
    assert next_step(standings).text in page["next-step"]
    assert all(cost in page["next-step"] for _, cost in next_step(standings).savings)
    listed = re.findall(r"\b([A-G]) ([A-G]) 150 \S+ (\d+) Elo", page["open-pairs"])
    pairs = [(names[i], names[j]) for i, j in standings.summary.open_pairs()]
    assert [pair[:2] for pair in listed] == pairs
    assert len(pairs) > 10
    assert max(int(pair[2]) for pair in listed) == standings.certified_margin


def test_many_open_pairs_are_listed_by_place():
    names = [f"e{n:02}" for n in range(40)]
    shown = sections(ended(names, chain(names[:2])))["open-pairs"]
    assert "779 open pairs" in shown
    assert "1 e00 : 3–40 2 e01 : 3–40" in shown


def test_an_engine_without_a_round_is_unplaced():
    assert "– C unplaced" in sections(ended("ACB", chain("AB")))["ranking"]


def test_under_the_elo_model_the_assumption_is_explained_and_no_pair_is_drawn_alone():
    page = sections(ended("ABC", chain("ABC"), assume="elo"))
    assert "if the assumption holds" in page["meaning"]
    assert "common opponents" in page["meaning"]
    assert "cycle" not in page["meaning"]
    assert "evidence" not in page


def test_each_engine_has_its_results_colours_and_searches():
    searched = [1, 250_000, 1, 5, 1000, 1, 1_200_000, 1, 6, 6000]
    records = [game("A", "B", 0, 1, searched=searched), game("B", "A", 0, 0.5, searched=searched)]
    shown = sections(ended("AB", records=records))["engines"]
    assert "As White As Black Depth Nodes a second Time a move" in shown
    assert "A 1 1 0 100.0% 50.0% 5.5 4.83k 725 ms" in shown
    assert "Nodes" not in sections(ended("AB", records=[game("A", "B", 0, 1)]))["engines"]


def test_every_colour_of_text_has_enough_contrast_on_a_callout():
    def luminance(colour):
        linear = np.where(colour > 0.04045, ((colour + 0.055) / 1.055) ** 2.4, colour / 12.92)
        return linear @ (0.2126, 0.7152, 0.0722) + 0.05

    page = render_report(ended("AB")).replace("#fff;", "#ffffff;")
    light, dark = re.findall(r"--page:[^}]*", page)
    for scheme in (light, dark):
        found = re.findall(r"--(\w+): #(\w{6})", scheme)
        colours = {name: np.array([*bytes.fromhex(digits)]) / 255 for name, digits in found}
        for name in ("ink", "muted", "sure", "guess", "near", "fault"):
            ratio = luminance(colours[name]) / luminance(
                0.09 * colours[name] + 0.91 * colours["page"]
            )
            assert max(ratio, 1 / ratio) >= 4.5, name
