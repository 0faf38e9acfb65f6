from tests.views.support import WINS, chain, ended, field, session
from tourney.views.report import families, render_report


def family_of(values, results):
    """`values` has the swept values of each engine, by its name."""
    record = session(list(values))
    record["engines"] = {
        name: engine | {"family": {"name": "e-{x}", "values": values[name]}}
        for name, engine in record["engines"].items()
    }
    standings = ended(list(values), results, [record])
    (family,) = families.plotted(standings)
    return family, render_report(standings)


def test_points_stand_at_their_values_and_the_best_is_marked():
    values = {"A": {"Material": "70"}, "B": {"Material": "100"}, "C": {"Material": "160"}}
    family, page = family_of(values, field("BAC", 400, 80))
    a, b, c = family.plots[0].points
    assert round((c.x - b.x) / (b.x - a.x), 2) == 2
    assert b.interval[0] < b.y < b.interval[1] < a.y < c.y
    assert (family.best.name, family.best_values, family.rivals) == ("B", "Material = 100", 0)
    assert page.count('<g class="best"><title>B: +') == 1
    assert "proved stronger than each of the others" in page


def test_doubling_values_are_evenly_spaced_and_a_close_best_is_not_called_proved():
    values = {name: {"Hash": str(4**n)} for n, name in enumerate("ABC")}
    family, page = family_of(values, field("ABC", 10, 1))
    assert [point.x for point in family.plots[0].points] == [6, 50, 94]
    assert "not proved stronger than any of the others" in page


def test_two_options_give_a_plot_for_each_value_of_the_one_with_fewer():
    values = {f"{a}{b}": {"Book": a, "Style": b} for a in "yn" for b in ("solid", "nan", "<b>")}
    family, page = family_of(values, chain(list(values)[::-1]))
    assert family.option == "Style"
    assert [plot.caption for plot in family.plots] == ["Book = n", "Book = y"]
    assert [label for _, label in family.x_ticks] == ["solid", "nan", "<b>"]
    assert "Style = &lt;b&gt;" in page


def test_the_best_value_is_named_on_a_crowded_axis():
    values = {f"e{n}": {"checkpoint": str(1000 + n)} for n in range(30)}
    family, _ = family_of(values, chain(["e1", "e0", *list(values)[2:]], WINS[:4]))
    labels = [label for _, label in family.x_ticks]
    assert labels[0] == "e1"
    assert 10 < len(labels) < 30


def test_each_point_is_named_by_what_sets_it_apart():
    long = "my-engine-2026-12-01-nnue-big-lr0.002-epoch{}-avx2-bmi2"
    epochs = range(100, 1300, 100)
    for option, value in (("checkpoint", lambda n: str(n // 100)), ("EvalFile", long.format)):
        values = {long.format(n): {option: value(n)} for n in epochs}
        family, _ = family_of(values, chain(list(values), WINS[:4]))
        assert [label.split("…")[1] for _, label in family.x_ticks] == [f"epoch{n}" for n in epochs]


def test_an_engine_without_games_is_not_plotted():
    family, _ = family_of({name: {"checkpoint": str(ord(name))} for name in "ABC"}, chain("AB"))
    assert [point.row.name for point in family.plots[0].points] == ["A", "B"]


def test_an_engine_that_lost_every_game_is_an_arrow_from_its_bound():
    values = {name: {"checkpoint": str(n)} for n, name in enumerate("ABC")}
    family, page = family_of(values, field("AB", 200, 40) | chain("BC"))
    a, b, c = family.plots[0].points
    assert (a.arrow, b.arrow, c.arrow, c.interval) == (0, 0, -1, None)
    assert b.interval[1] < c.y < 90
    assert len(family.plots[0].line.split()) == 2
    assert "<title>C: &lt; -6" in page
