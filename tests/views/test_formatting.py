import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from tests.views.support import JAPANESE
from tourney.views.formatting import shorten_apart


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
