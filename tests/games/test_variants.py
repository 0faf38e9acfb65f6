import io
import random
from itertools import islice

import chess.pgn
import chess.variant
import pytest

import tourney
from tests.helpers import needs, write_config
from tests.helpers import tourney as command
from tourney.config.loading import load
from tourney.errors import InputError
from tourney.games.chess.variants import find_variant, new_board
from tourney.games.registry import new_referee, start_position
from tourney.games.rules import Ending, Reason, Rules
from tourney.openings.book import load_book
from tourney.openings.sequences import OpeningSequences
from tourney.tools.verify import verify

VARIANTS = [board.uci_variant for board in chess.variant.VARIANTS[1:]]
BOARD = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR"


def rules_of(variant, **keys):
    return Rules("chess", variant=variant, **keys)


def test_every_name_that_python_chess_knows_is_found():
    for board in chess.variant.VARIANTS:
        for name in (*board.aliases, board.uci_variant):
            assert (find_variant(name.upper()) or "chess") == board.uci_variant


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"variant": "crazyhose"}, "did you mean 'crazyhouse'"),
        ({"variant": "chess960"}, "chess960 = true"),
        ({"variant": "atomic", "game": "shogi"}, 'only for game = "chess"'),
        ({"variant": "atomic", "adjudication": {"syzygy": "."}}, "only for standard chess"),
        ({"variant": "Horde", "chess960": True}, "horde has its own start"),
    ],
)
def test_a_mistake_in_the_config(tmp_path, keys, message):
    engines = [{"name": name, "command": "builtin"} for name in "ab"]
    with pytest.raises(InputError, match=message):
        load(write_config(tmp_path, engines, **{"game": "chess", **keys}))


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_referee_agrees_with_the_library_in_a_random_game(variant):
    rules, rng = rules_of(variant), random.Random(variant)
    referee = new_referee(rules, start_position(rules))
    board = new_board(rules, start_position(rules))
    while not referee.ending() and board.ply() < 120:
        legal = sorted(move.uci() for move in board.legal_moves)
        for move in {move.uci() for move in board.pseudo_legal_moves} - set(legal):
            assert referee.play(move) is None
        move = rng.choice(legal)
        assert referee.play(move) == move
        board.push_uci(move)
    assert bool(referee.ending()) >= board.is_game_over()


@pytest.mark.parametrize(
    ("variant", "fen", "move", "ending"),
    [
        ("kingofthehill", "7k/8/8/8/8/4K3/8/8 w - - 0 1", "e3e4", Ending(1, Reason.VARIANT_END)),
        ("3check", "7k/8/8/8/8/8/8/KR6 w - - 1+3 0 1", "b1b8", Ending(1, Reason.VARIANT_END)),
        ("antichess", "8/8/8/8/8/8/1p6/R7 b - - 0 1", "b2a1k", Ending(1, Reason.VARIANT_END)),
        ("crazyhouse", "6rk/6pp/8/8/8/8/8/K7[N] w - - 0 1", "N@f7", Ending(1, Reason.CHECKMATE)),
        ("crazyhouse", "7k/8/8/8/8/8/8/KR6[] w - - 99 90", "b1c1", None),
        ("atomic", "7k/8/8/8/8/8/8/KQ6 w - - 99 90", "b1c1", Ending(0.5, Reason.FIFTY_MOVES)),
    ],
)
def test_endings(variant, fen, move, ending):
    referee = new_referee(rules_of(variant), fen)
    assert (referee.play(move), referee.ending()) == (move, ending)


@pytest.mark.parametrize(
    "rules", [*map(rules_of, VARIANTS), rules_of("crazyhouse", chess960=True)], ids=str
)
def test_random_openings_are_distinct_and_playable(rules):
    openings = OpeningSequences(rules, None, seed=1, plies=None, repeat=False, emit=print)
    first = list(islice(openings.sequence("a", "b", ()), 4))
    assert len({opening.key for opening in first}) == 4
    for opening in first:
        referee = new_referee(rules, opening.start)
        assert tuple(map(referee.play, opening.moves)) == opening.moves
        assert referee.ending() is None


@pytest.mark.parametrize(
    ("variant", "name", "text", "reached"),
    [
        ("crazyhouse", "b.epd", f"{BOARD[:-1]}1[R] w Qkq - 0 1", "[R] w"),
        ("crazyhouse", "b.epd", f"{BOARD[:-1]}1/R w Qkq - 0 1", "[R] w"),
        ("crazyhouse", "b.pgn", '[Variant "Crazyhouse"]\n\n1. e4 d5 2. exd5 Qxd5 3. P@e4 *', "[p]"),
        ("crazyhouse", "b.pgn", '[Variant "Crazyhouse"]\n\n1. e4 d5 2. exd5 Qxd5 3. @e4 *', "[p]"),
        ("3check", "b.epd", f"{BOARD} w KQkq - 2+3 4 9", "2+3 4 9"),
        ("3check", "b.epd", f"{BOARD} w KQkq - 4 9 +1+0", "2+3 4 9"),
        ("3check", "b.epd", f"{BOARD} w KQkq - 2+3", "2+3 0 1"),
        ("racingkings", "b.pgn", '[Variant "Racing Kings"]\n\n1. Kh3 *', "7K/krbn"),
    ],
)
def test_books(tmp_path, variant, name, text, reached):
    (tmp_path / name).write_text(text)
    book = load_book(tmp_path / name, rules_of(variant), None)
    assert book.validate(None) == 1
    assert reached in book.line(0).position()


def test_an_engine_without_the_variant_is_refused(tmp_path):
    engines = [{"name": name, "command": "builtin"} for name in "ab"]
    with pytest.raises(InputError, match="cannot play atomic: it has no UCI_Variant"):
        tourney.run(write_config(tmp_path, engines, game="chess", variant="atomic"))


@pytest.mark.slow
@needs("fairy-stockfish")
@pytest.mark.parametrize("variant", ["crazyhouse", "antichess"])
def test_a_tournament_is_played_verified_and_exported(tmp_path, variant):
    engines = [
        {"name": f"d{n}", "command": "fairy-stockfish", "limits": {"depth": n}} for n in (1, 3)
    ]
    config = write_config(tmp_path, engines, game="chess", variant=variant, concurrency=1)
    tourney.run(config, max_games=2)
    folder = tmp_path / "logs" / "t"
    assert verify(folder).problems == ()
    pgn = io.StringIO(command("export", folder, "--format", "pgn").stdout)
    for game in tourney.read_games(folder):
        read = chess.pgn.read_game(pgn)
        assert (read.errors, read.board().uci_variant) == ([], variant)
        assert read.headers["Termination"] in ("normal", "adjudication")
        assert tuple(move.uci() for move in read.mainline_moves()) == game.moves
