from itertools import islice

import chess
import pytest

from tests.helpers import Heard
from tourney.games.registry import new_referee
from tourney.games.rules import Rules
from tourney.openings import sequences as openings_module
from tourney.openings.book import load_book
from tourney.openings.seeded_random import shuffled_index
from tourney.openings.sequences import OpeningSequences

CHESS, CHESS960, SHOGI = Rules("chess"), Rules("chess", chess960=True), Rules("shogi")
every_game = pytest.mark.parametrize("rules", [CHESS, CHESS960, SHOGI], ids=str)
FIRST_MOVES = [f"{file}2{file}{rank}" for file in "abcdefgh" for rank in "34"]
TRANSPOSED = ["g1f3 g8f6 b1c3", "b1c3 g8f6 g1f3"]


@pytest.fixture
def book(tmp_path):
    def book(lines, rules=CHESS):
        entries = (line if "/" in line else f"startpos moves {line}" for line in lines)
        (tmp_path / "book.txt").write_text("\n".join(entries))
        return load_book(tmp_path / "book.txt", rules, None)

    return book


def make(rules=CHESS, book=None, *, seed=1, plies=None, repeat=False, notices=None):
    return OpeningSequences(
        rules, book, seed=seed, plies=plies, repeat=repeat, emit=Heard(notices).emit
    )


def take(openings, count, names="ab", used=()):
    return list(islice(openings.sequence(*names, used), count))


def reached(rules, opening):
    """The position without its counters. The opening must be legal and unfinished."""
    referee = new_referee(rules, opening.start)
    for move in opening.moves:
        assert referee.play(move) == move
        assert referee.ending() is None
    return referee.position().rsplit(" ", 2 if rules.game == "chess" else 1)[0]


@pytest.mark.parametrize("size", [1, 2, 3, 16, 17, 300])
def test_a_shuffle_is_a_permutation(size):
    assert sorted(shuffled_index(index, size, 7) for index in range(size)) == list(range(size))


@every_game
def test_random_openings_are_new_and_level(rules):
    openings = take(make(rules), 150)
    positions = {reached(rules, opening) for opening in openings}
    assert len(positions) == len({opening.key for opening in openings}) == 150
    assert {len(opening.moves) for opening in openings} == {8}
    men = {"".join(sorted(filter(str.isalpha, position.split()[0]))) for position in positions}
    assert len(men) == 1 and not any("+" in position for position in positions)
    assert (len({opening.start for opening in openings}) > 100) == rules.chess960


def test_random_chess_openings_offer_no_free_piece_and_no_mate():
    for opening in take(make(plies=12), 100):
        board = chess.Board(reached(CHESS, opening))
        assert not board.is_check()
        for move in list(board.legal_moves):
            captured = board.piece_at(move.to_square)
            board.push(move)
            assert not board.is_checkmate()
            assert not captured or board.is_attacked_by(board.turn, move.to_square)
            board.pop()


@pytest.mark.parametrize("rules", [CHESS, SHOGI], ids=str)
@pytest.mark.parametrize("plies", [0, 1])
def test_short_random_openings_never_run_out(rules, plies):
    openings = take(make(rules, plies=plies), 80)
    assert len({reached(rules, opening) for opening in openings}) == 80
    assert len(openings[0].moves) == plies


def test_a_stream_depends_on_the_seed_and_the_names_in_either_order(book):
    for source in None, book(FIRST_MOVES):
        usual = take(make(book=source), 10)
        assert usual == take(make(book=source), 10, "ba")
        assert usual != take(make(book=source), 10, "ac")
        assert usual != take(make(book=source, seed=2), 10)


@pytest.mark.parametrize("repeat", [False, True])
@pytest.mark.parametrize("lines", [None, [*FIRST_MOVES[:6], *TRANSPOSED, "e2e5", "e2e6"]])
def test_a_stream_resumes_from_any_prefix(book, lines, repeat):
    source = lines and book(lines)
    for names in "ab", "ac", "ad":
        whole = take(make(book=source, plies=1, repeat=repeat), 24, names)
        for done in range(20):
            used = [opening.key for opening in whole[:done]]
            resumed = take(make(book=source, plies=1, repeat=repeat), 4, names, used)
            assert resumed == whole[done : done + 4]


@pytest.mark.parametrize("lines", [None, FIRST_MOVES])
def test_resuming_does_not_make_the_earlier_rounds_again(book, monkeypatch, lines):
    made, as_opening = [], openings_module.as_opening
    monkeypatch.setattr(openings_module, "as_opening", lambda x: made.append(x) or as_opening(x))
    take(make(book=lines and book(lines)), 1, used=range(500_000))
    assert len(made) == 1


def test_a_book_is_used_up_before_it_is_extended(book):
    notices = []
    openings = make(book=book([*FIRST_MOVES, *FIRST_MOVES, *TRANSPOSED]), notices=notices)
    first = take(openings, 17)
    assert {" ".join(opening.moves) for opening in first} > set(FIRST_MOVES)
    assert not notices
    for names in "ab", "ac":
        longer = take(openings, 100, names)
        assert len({reached(CHESS, opening) for opening in longer}) == 100
    assert all(o.moves[0] in [*FIRST_MOVES, "g1f3", "b1c3"] and o.moves[2:] for o in longer[17:])
    assert len(notices) == 1 and "used every opening in book.txt" in notices[0]


@pytest.mark.parametrize(
    ("rules", "line", "reply"),
    [(CHESS, "e2e4 d7d5 e4d5", "d8d5"), (SHOGI, "7g7f 3c3d 8h2b+", "2b")],
)
def test_an_extension_finishes_an_exchange(book, rules, line, reply):
    for opening in take(make(rules, book([line], rules)), 10)[1:]:
        assert opening.moves[3].endswith(reply)


def test_an_extended_handicap_stays_one(book):
    start = "lnsgkgsnl/9/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL w - 1"
    assert {opening.start for opening in take(make(SHOGI, book([start], SHOGI)), 50)} == {start}


def test_a_book_with_no_continuations_gives_way_to_random_openings(book):
    notices = []
    openings = take(make(book=book(["k7/8/8/8/8/8/1r6/K7 w - - 0 1"]), notices=notices), 3)
    assert [len(opening.moves) for opening in openings] == [0, 8, 8]
    assert "random openings" in notices[-1]


def test_repeat_draws_with_replacement(book):
    notices = []
    openings = take(make(book=book(["e2e4", "d2d4"]), repeat=True, notices=notices), 30)
    assert {opening.moves for opening in openings} == {("e2e4",), ("d2d4",)}
    assert not notices


def test_an_invalid_entry_is_skipped_and_reported_once(book):
    notices = []
    openings = make(book=book(["e2e4", "e2e5"]), repeat=True, notices=notices)
    assert {o.moves for names in ("ab", "ac") for o in take(openings, 20, names)} == {("e2e4",)}
    assert len(notices) == 1 and "book.txt, line 2" in notices[0]


def test_the_sequences_are_pinned_because_logs_depend_on_them(book):
    def hundredth(*args, **options):
        opening = take(make(*args, **options), 100)[-1]
        return " ".join(opening.moves), opening.key

    found = [hundredth(rules) for rules in (CHESS, CHESS960, SHOGI)]
    found += [hundredth(CHESS, book(FIRST_MOVES), repeat=repeat) for repeat in (False, True)]
    assert found == [
        ("d2d4 f7f5 g2g3 c7c6 b1c3 h7h6 h2h4 e7e6", 3249515070350387085),
        ("d2d3 b8a6 c2c4 a6c5 b1a3 f7f6 h2h3 e7e5", 6755221615360063110),
        ("5i4h 6a6b 7i6h 5a6a 4h5h 2c2d 1i1h 6c6d", 5298961029711258781),
        ("e2e4 b8a6 a2a3", 1587558080730483157),
        ("e2e4", 6493144423707589663),
    ]
    assert [shuffled_index(index, 3_000_000, 1) for index in range(3)] == [2281243, 758310, 2797145]
