"""When evidence is pooled, no two rounds share an opening."""

import itertools
from collections import defaultdict

import pytest

from tests.helpers import journal_of, logged, rewrite
from tests.runner.fakes import FakePool, config_for, fake_run
from tourney.runner.assignment import Agenda
from tourney.tools.verify import verify
from tourney.tools.void import void_rounds

ELO = dict.fromkeys("ABCD", 0)
BOOK = {"file": "book.sfen"}


def pooled(folder, names="ABC", openings=BOOK, **keys):
    """The book has 36 lines, which lead to 18 positions."""
    pawns = itertools.permutations(("1g1f", "2g2f", "7g7f", "9g9f"), 2)
    lines = [f"{a} {reply} {b}" for a, b in pawns for reply in ("3c3d", "8c8d", "5c5d")]
    (folder / "book.sfen").write_text("".join(f"startpos moves {line}\n" for line in lines))
    return config_for(folder, names, ranking={"assume": "elo"}, openings=openings, **keys)


def play(config, games, slots=3, **keys):
    return fake_run(config, FakePool(ELO, slots), max_games=games, **keys)


def rounds_by_opening(games):
    rounds = defaultdict(set)
    for game in games:
        rounds[game["opening"]].add((*sorted((game["first"], game["second"])), game["round"]))
    return rounds


def assert_disjoint(config):
    users = rounds_by_opening(logged(config)).values()
    assert all(len(rounds) == 1 for rounds in users)
    assert len(set().union(*users)) == len(users)
    assert verify(journal_of(config).parent).problems == ()


@pytest.mark.parametrize("openings", [BOOK, {"plies": 1}], ids=str)
def test_through_half_played_rounds_a_newcomer_and_a_void(tmp_path, openings):
    config = pooled(tmp_path, openings=openings)
    for games in (7, 31):
        play(config, games)
    play(pooled(tmp_path, "ABCD", openings), 90)
    voided = void_rounds(journal_of(config).parent, "B")
    play(config, 120)
    assert len(logged(config)) == 120 + voided.games
    assert_disjoint(config)


def test_the_book_is_used_up_before_it_is_extended_and_then_that_is_said(tmp_path):
    config, said = pooled(tmp_path), []
    assert not play(config, 24, 1, notices=said).book_ran_out
    assert not any("used every opening" in line for line in said)
    assert play(config, 60, 1, notices=said).book_ran_out
    assert sum("used every opening" in line for line in said) == 1
    from_book = [game for game in logged(config) if len(game["moves"].split()) < 5]
    assert len(rounds_by_opening(from_book)) == 18


def test_with_kept_colours_each_game_is_dealt_its_own(tmp_path):
    config = pooled(tmp_path, openings=BOOK | {"swap": False})
    play(config, 1, assume="no-cycles")
    for games in (9, 30):
        play(config, games)
    assert len(rounds_by_opening(logged(config))) >= 29  # the first round was not dealt
    assert verify(journal_of(config).parent).problems == ()


def test_rounds_from_before_the_dealing_keep_their_openings(tmp_path, monkeypatch):
    config = pooled(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(Agenda, "to_deal", lambda _: {})
        play(config, 21)
    void_rounds(journal_of(config).parent, "A")
    old = rounds_by_opening(logged(config))
    play(config, 70)
    now = rounds_by_opening(logged(config))
    assert {key: now[key] for key in old} == old
    new = [rounds for key, rounds in now.items() if key not in old]
    assert all(len(rounds) == 1 for rounds in new)
    assert not set().union(*new) & set().union(*old.values())
    assert verify(journal_of(config).parent).problems == ()


def test_after_the_pooling_a_pairing_repeats_none_and_a_void_changes_none(tmp_path):
    config = pooled(tmp_path)
    play(config, 21)
    play(config, 81, assume="no-cycles")
    void_rounds(journal_of(config).parent, "A")
    play(config, 100, assume="no-cycles")
    assert len({(g["id"], g["opening"]) for g in logged(config)}) == len(
        {game["id"] for game in logged(config)}
    )
    assert verify(journal_of(config).parent).problems == ()


def test_a_log_with_no_game_left_may_change_its_seed(tmp_path):
    config = pooled(tmp_path)
    play(config, 10)
    for name in "AB":
        void_rounds(journal_of(config).parent, name)
    assert play(pooled(tmp_path, seed=2), 20).games == 20
    assert verify(journal_of(config).parent).problems == ()


def test_repeated_openings_form_no_couples(tmp_path):
    config, said = pooled(tmp_path, openings=BOOK | {"repeat": True}), []
    play(config, 100, notices=said)
    assert any("common opponents are no evidence" in line for line in said)
    assert not logged(config, "deal")
    for batch in logged(config, "batch"):
        assert [distance for *_, distance in batch["distances"]] == [2] * len(batch["rounds"])


def test_verify_finds_an_opening_that_was_dealt_twice(tmp_path):
    config = pooled(tmp_path)
    play(config, 12)

    def deal_twice(records):
        one, other, *_ = next(each for each in records if each["type"] == "deal")["pairings"]
        other[3][0] = one[3][0]

    rewrite(journal_of(config).parent, deal_twice)
    first, second, *_ = verify(journal_of(config).parent).problems
    assert "is dealt an opening that another round has" in first
    assert "its opening is not the one that was dealt to it" in second
