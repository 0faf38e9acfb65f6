import re
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from tests.views.support import JAPANESE, chain, ended, printed
from tourney.views.short_names import shorten_apart
from tourney.views.terminal.standings import table


@pytest.mark.parametrize(
    ("template", "parts"),
    [
        ("Stockfish-dev-20250114-{}-x86-64-avx2", ["aaaa1111", "bbbb2222", "cccc3333"]),
        ("my-engine-with-a-long-name-checkpoint-{}-final-quantised", ["9", "10", "1200"]),
        ("{}-the-same-long-ending-for-all-of-them", ["alpha", "beta"]),
    ],
)
def test_shortened_names_keep_the_part_that_differs(template, parts):
    short = shorten_apart([template.format(part) for part in parts], 24)
    for part in parts:
        assert part in short[template.format(part)]


@pytest.mark.parametrize("cells", [24, 18])
def test_a_name_of_another_form_does_not_hide_what_sets_builds_apart(cells):
    long = "my-engine-2026-12-01-nnue-big-lr{}-epoch{}-avx2-bmi2"
    builds = {long.format(*each): each for each in product(("0.002", "0.01"), (10, 100, 300))}
    short = shorten_apart(["my-engine-1.0", *builds], cells)
    for name, (rate, epoch) in builds.items():
        assert f"lr{rate}-epoch{epoch}…" in short[name]


def test_the_terminal_tells_builds_apart():
    names = [f"my-engine-2026-12-01-nnue-big-epoch{n}00-avx2-bmi2-pgo-static" for n in (1, 2, 3)]
    standings = ended(names, chain(names))
    live = table(standings, {}, standings.rows, 70, fold=False).plain
    likelihoods = printed(standings, los=True).partition("Likelihood")[2]
    for text in (live, likelihoods):
        assert re.findall(r"epoch\d+…", text)[:3] == ["epoch100…", "epoch200…", "epoch300…"]


def test_japanese_names_keep_their_numbers():
    assert [name[-2:] for name in shorten_apart(JAPANESE, 24).values()] == [
        name[-2:] for name in JAPANESE
    ]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.sets(st.text("ab-1王", min_size=1, max_size=40), max_size=6), st.integers(8, 24))
def test_shortened_names_fit_and_differ(names, cells):
    short = shorten_apart(names, cells)
    assert len(set(short.values())) == len(names)
    assert all(cell_len(each) <= cells for each in short.values())
    assert all(short[name] == name for name in names if cell_len(name) <= cells)
