"""`rate` counts a copy's games once, and games that only look alike each time."""

import gzip
import random

import pytest

from tests.views.support import game, session, write_log
from tourney.cli.app import tourney as command
from tourney.tools.rate import RateOptions, rate

LONG = "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Ba4 Nf6 5. O-O Be7 6. Re1 b5 7. Bb3 d6 8. c3 O-O " * 4


def pgn(number, result="1-0", moves=LONG, **tags):
    tags = {"Round": number, "White": "A", "Black": "B", "Result": result, **tags}
    head = "".join(f'[{name} "{value}"]\n' for name, value in tags.items())
    return f"{head}\n{moves}{result}\n\n"


def bare(count, seed):
    results = random.Random(seed).choices(["1-0", "0-1", "1/2-1/2"], k=count)
    return [pgn("?", result, "") for result in results]


def csa(number):
    rng = random.Random(number)
    moves = (f"{'+-'[ply % 2]}{rng.randrange(1111, 9999)}FU\nT1\n" for ply in range(61))
    return f"V2.2\nN+A\nN-B\nPI\n+\n{''.join(moves)}%TORYO\n/\n"


def kif(number):
    rng = random.Random(number)
    moves = (f"{ply} ７六歩({rng.randrange(11, 99)})\n" for ply in range(1, 62))
    return f"先手：A\n後手：B\n手数----指手--\n{''.join(moves)}62 投了\n"


KINDS = {
    "moves": (".pgn", [pgn(n) for n in range(300)]),
    "times": (".pgn", [pgn(n, GameEndTime=f"2025-01-01T10:00:{n:02}") for n in range(60)]),
    "results": (".pgn", bare(180, 1)),
    "csa": (".csa", [csa(n) for n in range(150)]),
    "kif": (".kif", [kif(n) for n in range(90)]),
}


@pytest.fixture
def count(tmp_path):
    def count(*contents, suffix=".pgn"):
        for number, content in enumerate(contents):
            data = content if isinstance(content, bytes) else "".join(content).encode()
            (tmp_path / f"{number}{suffix}").write_bytes(data)
        said.clear()
        paths = [tmp_path / f"{number}{suffix}" for number in range(len(contents))]
        return rate(paths, RateOptions(), said.append).games

    said = count.said = []
    return count


@pytest.mark.parametrize("kind", KINDS)
def test_a_copy_counts_once(count, kind):
    suffix, games = KINDS[kind]
    text, third = "".join(games), len(games) // 3
    for copies in (
        [text],
        [gzip.compress(text.encode())],
        [text.replace("\n", "\r\n").encode("utf-8-sig")],
        [games[:third]],
        [games[:third], games[third:]],
    ):
        for files in ([games, *copies], [*copies, games]):
            assert count(*files, suffix=suffix) == len(games)
            assert "counted once" in count.said[0]
            assert "already counted" in count.said[-1]


@pytest.mark.parametrize("kind", KINDS)
def test_other_games_of_the_same_players_all_count(count, kind):
    suffix, games = KINDS[kind]
    assert count(games[:30], games[30:], suffix=suffix) == len(games)
    assert count(*games[:30], suffix=suffix) == 30
    assert not count.said


@pytest.mark.parametrize("kind", KINDS)
def test_repeats_within_a_file_count_unless_they_ended_in_the_same_second(count, kind):
    suffix, games = KINDS[kind]
    assert count(games[:20] * 2, games[20:40], suffix=suffix) == (40 if kind == "times" else 60)
    assert count(games[:20] * 2, suffix=suffix) == (20 if kind == "times" else 40)


def test_a_copy_made_in_the_middle_of_a_game_counts_once(count):
    for kind in ("moves", "times"):
        games = KINDS[kind][1]
        assert count("".join(games[:5])[:-100], games) == len(games)
        assert count("".join(games)[:-100], games) == len(games)


def test_files_that_only_overlap_share_just_the_games_that_have_a_time(count):
    for kind, expected in (("times", 30), ("moves", 40)):
        games = KINDS[kind][1]
        assert count(games[:20], games[10:30]) == expected


def test_the_same_moves_on_another_occasion_are_another_game(count):
    assert count(pgn(1, Event="Monday"), pgn(1, Event="Tuesday")) == 2


def test_bare_results_may_be_alike_by_chance(count):
    win = pgn("?", "1-0", "")
    assert count([win] * 12, [win] * 20) == 32
    assert count(bare(400, 1)[100:112], bare(400, 1)) == 412
    assert count([win] * 3, [win] * 3) == 6
    assert "may be a copy" in count.said[0]


@pytest.mark.parametrize(("kind", "form"), [("chess", "pgn"), ("shogi", "csa"), ("shogi", "kif")])
def test_a_log_and_its_exports_count_once(tmp_path, kind, form):
    games = [game(*order, n, 1.0, kind=kind) for n in range(4) for order in ("AB", "BA")]
    log = write_log(tmp_path / "log", [session("AB", kind), *games])
    for name in ("one", "two"):
        words = ["export", str(log), "--format", form, "-o", str(tmp_path / f"{name}.{form}")]
        command.main(words, standalone_mode=False)
    assert rate([tmp_path], RateOptions(), lambda _: None).games == 8
