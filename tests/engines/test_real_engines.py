"""Debian's engines: each plays whole games without a false forfeit, and their quirks are caught."""

import pytest

from tests.helpers import checked, needs, play
from tourney.engines.limits import Limits, OwnClockLimits, TimeControl
from tourney.engines.spec import EngineSpec
from tourney.games.rules import Rules

CHESS = [
    "stockfish",
    "fairy-stockfish",
    "ethereal-chess",
    "glaurung",
    "toga2",
    "gnuchess",
    "sjaakii",
]


def spec(command, limits, **options):
    args = ("--uci",) * (command == "gnuchess")
    return EngineSpec(command, command, limits, args=args, options=options)


def builtin(limits):
    return EngineSpec("builtin", "builtin", limits)


def each(*commands):
    return [pytest.param(command, marks=needs(command)) for command in commands]


@pytest.mark.slow
@pytest.mark.parametrize("command", each(*CHESS))
def test_a_chess_engine_passes_the_probe_and_plays_both_sides(command):
    engine, other = spec(command, Limits(depth=3)), builtin(Limits(depth=2))
    assert checked(engine).objections == ()
    castled = ["e2e4", "e7e5", "g1f3", "g8f6", "f1c4", "f8c5", "e1g1"]
    for pair in ((engine, other), (other, engine)):
        outcome = play(*pair, moves=castled, max_plies=300)
        assert outcome.forfeit is None
        assert len(outcome.move_infos) > 6


@pytest.mark.slow
@pytest.mark.parametrize("command", each("ethereal-chess", "toga2", "gnuchess", "sjaakii"))
def test_an_engine_that_ignores_nodes_is_caught(command):
    (objection,) = checked(spec(command, Limits(nodes=1000))).objections
    assert "nodes = 1000" in objection


@pytest.mark.slow
@needs("ethereal-chess")
def test_ignoring_nodes_is_caught_beside_a_clock():
    limits = Limits(tc=TimeControl(60, 0.6), nodes=200_000)
    assert checked(spec("ethereal-chess", limits)).objections


@needs("sjaakii")
def test_an_engine_that_cannot_read_a_drop_is_noticed():
    assert checked(spec("sjaakii", Limits(depth=2)), Rules("shogi")).bad_answer


@pytest.mark.slow
@needs("glaurung")
def test_a_node_limit_at_which_an_engine_gives_no_move_is_refused():
    engine = spec("glaurung", Limits(nodes=2000), Threads="1", OwnBook="false")
    (objection,) = checked(engine).objections
    assert "gives no legal move" in objection
    assert "give it depth or a clock" in objection


@needs("glaurung")
def test_an_own_book_is_noticed():
    assert checked(spec("glaurung", Limits(depth=2))).own_book == "OwnBook"
    assert checked(spec("glaurung", Limits(depth=2), ownbook="FALSE")).own_book is None


@pytest.mark.slow
@needs("stockfish")
def test_chess960_with_pondering_on_a_clock():
    limits = Limits(tc=TimeControl(0.5, 0.01), time_margin=5)
    first, second = (EngineSpec(name, "stockfish", limits, ponder=True) for name in "ab")
    start = "1r2k1r1/pppppppp/8/8/8/8/PPPPPPPP/1R2K1R1 w GBgb - 0 1"
    rules = Rules("chess", chess960=True)
    outcome = play(first, second, rules=rules, start=start, moves=["e1g1", "e8b8"], max_plies=30)
    assert outcome.forfeit is None
    assert len(outcome.move_infos) > 6


@pytest.mark.slow
@needs("gpsusi", "fairy-stockfish")
def test_gpsusi_plays_on_byoyomi_with_a_margin():
    gps = spec("gpsusi", Limits(byoyomi=0.1, time_margin=20), Thread="1", LimitDepth="4")
    outcome = play(gps, spec("fairy-stockfish", Limits(nodes=30)), "shogi", max_plies=120)
    assert outcome.forfeit is None
    assert len(outcome.move_infos) > 10


@pytest.mark.slow
@needs("gpsusi")
def test_gpsusi_is_refused_a_limit_that_it_aborts_on():
    (objection,) = checked(
        spec("gpsusi", Limits(nodes=1000), Thread="1"), Rules("shogi")
    ).objections
    assert "nodes = 1000" in objection


@pytest.mark.slow
@pytest.mark.parametrize("game", ["chess", "shogi"])
@pytest.mark.parametrize(
    "limits", [Limits(depth=3), Limits(nodes=3000), Limits(tc=TimeControl(1, 0.1), time_margin=5)]
)
def test_the_built_in_engine_keeps_every_limit(game, limits):
    assert checked(builtin(limits), Rules(game)).objections == ()


@pytest.mark.slow
@needs("fairy-stockfish")
def test_reading_the_opponents_clock_is_mended():
    limits = Limits(tc=TimeControl(0.5, 0.01), time_margin=0.3)
    result = checked(spec("fairy-stockfish", limits), Rules("shogi"))
    if not result.title.startswith("Fairy-Stockfish 11."):
        pytest.skip("later versions may read the right clock")
    assert (result.form, result.objections) == (OwnClockLimits, ())
