import asyncio
import os
import sys
import time

import pytest

from tests.helpers import MOCK, ONE_PLY, NamedHost, mock_spec, play
from tourney import system
from tourney.engines.conditions import Conditions, ScoreRule
from tourney.engines.limits import Limits, TimeControl
from tourney.engines.process import child as process
from tourney.engines.spec import EngineSpec
from tourney.errors import EngineUnavailable
from tourney.games.registry import start_position
from tourney.games.rules import Ending, Opening, Reason, Rules, Side
from tourney.play.job import Job
from tourney.system import CAN_PIN, process_tree, usable_cpus

GOOD = mock_spec("good")
CAPPED = Ending(0.5, Reason.MAX_PLIES)
both_games = pytest.mark.parametrize("game", ["chess", "shogi"])


def told(path):
    return path.read_text().splitlines()


@pytest.mark.slow
@both_games
@pytest.mark.parametrize("fault", ["crash", "crash-pipe-open"])
def test_an_engine_that_exits_loses_and_is_restarted(game, fault):
    for outcome in play(GOOD, mock_spec("bad", "--fault", fault), game, games=2):
        assert outcome.ending == Ending(1, Reason.CRASH)
        assert len(outcome.moves) == 3
        assert outcome.forfeit.side is Side.SECOND
        assert outcome.forfeit.conversation[-1] == "> go depth 1"


def test_a_forfeit_keeps_the_last_of_stderr():
    outcome = play(mock_spec("bad", "--fault", "crash"), GOOD)
    assert outcome.forfeit.stderr == ("assertion failed in search",)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs sh")
def test_an_engine_that_exits_behind_a_wrapper_that_lives_on_loses_at_once():
    script = f'"{sys.executable}" "{MOCK}" --fault crash; sleep 600'
    outcome = play(EngineSpec("bad", "sh", ONE_PLY, args=("-c", script)), GOOD, move_timeout=60)
    assert outcome.ending == Ending(0, Reason.CRASH)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs sh")
def test_the_exit_of_a_wrappers_other_child_is_no_crash():
    script = f'sleep 1.5 & exec "{sys.executable}" "{MOCK}" --sleep 3.5'
    engine = EngineSpec("a", "sh", ONE_PLY, args=("-c", script))
    assert play(engine, GOOD, max_plies=1).ending == CAPPED


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "limits", "reason"),
    [
        ("chess", Limits(depth=1), Reason.HANG),
        ("shogi", Limits(nodes=1), Reason.HANG),
        ("chess", Limits(tc=TimeControl(1)), Reason.TIME),
        ("chess", Limits(movetime=1), Reason.TIME),
        ("shogi", Limits(byoyomi=1), Reason.TIME),
    ],
)
def test_silence_loses_at_every_kind_of_limit(game, limits, reason):
    bad = mock_spec("bad", "--fault", "hang", limits=limits)
    outcome = play(bad, GOOD, game, move_timeout=1.5)
    assert (outcome.ending, len(outcome.moves)) == (Ending(0, reason), 2)


@pytest.mark.slow
@both_games
@pytest.mark.parametrize("fault", ["exit-between", "late", "junk", "flood"])
def test_play_goes_on_after(game, fault):
    outcomes = play(mock_spec("odd", "--fault", fault), GOOD, game, games=3)
    assert [outcome.ending for outcome in outcomes] == [CAPPED] * 3


@pytest.mark.slow
def test_an_endless_line_forfeits_in_bounded_memory(monkeypatch):
    held, receive = [], process.Process.data_received

    def measured(self, data):
        receive(self, data)
        held.append(len(self.output))

    monkeypatch.setattr(process.Process, "data_received", measured)
    outcome = play(mock_spec("bad", "--fault", "endless"), GOOD, move_timeout=1.5)
    assert outcome.ending == Ending(0, Reason.HANG)
    assert max(held) <= 2 * process.KEPT_OUTPUT < sum(held)
    assert len("".join(outcome.forfeit.conversation)) < 10_000


@pytest.mark.slow
@pytest.mark.parametrize(
    "text", ["e2e5", "0000", "a1a1", "(none)", "}[Result", "win", "resign", ""]
)
def test_a_bad_move_loses_and_stays_out_of_the_moves(text):
    outcome = play(mock_spec("bad", "--fault", "say", "--say", text, "--at", 1), GOOD)
    assert (outcome.ending, outcome.moves) == (Ending(0, Reason.ILLEGAL_MOVE), ())
    assert text in outcome.forfeit.detail


@pytest.mark.slow
def test_a_uci_engine_that_is_behind_may_resign():
    resigns = "--fault", "say", "--say", "resign", "--at", 2
    outcome = play(mock_spec("a", "--info", "score cp -500", *resigns), GOOD)
    assert (outcome.ending, outcome.forfeit) == (Ending(0, Reason.RESIGNATION), None)


@pytest.mark.slow
def test_an_engine_that_cannot_start_is_no_result():
    with pytest.raises(EngineUnavailable, match=r"(?s)'bad'.*does not start.*cannot load nn\.bin"):
        play(GOOD, mock_spec("bad", "--fault", "no-network"))


@pytest.mark.slow
def test_a_slow_isready_is_off_the_clock():
    slow = mock_spec("slow", "--ready-after", 1.5, limits=Limits(tc=TimeControl(1)))
    assert play(slow, GOOD, "shogi").ending == CAPPED


def test_king_takes_rook_is_forwarded_as_standard_castling(tmp_path):
    start = "4k3/8/8/8/8/8/8/4K2R w K - 0 1"
    listener = mock_spec("listener", "--record", tmp_path / "told")
    outcome = play(mock_spec("odd", "--script", "e1h1"), listener, start=start, max_plies=2)
    assert outcome.moves[0] == "e1g1"
    assert f"position fen {start} moves e1g1" in told(tmp_path / "told")


def test_a_flag_against_a_bare_king_is_a_draw():
    slow = mock_spec("slow", "--fault", "hang", "--at", 1, limits=Limits(movetime=0.1))
    outcome = play(slow, GOOD, start="4k3/8/8/8/8/8/8/R3K3 w - - 0 1")
    assert outcome.ending == Ending(0.5, Reason.TIME)


@pytest.mark.slow
def test_a_busy_runner_costs_no_engine_its_clock(monkeypatch):
    send = process.Process.send

    def send_and_stall(self, text, **keys):
        send(self, text, **keys)
        if "\ngo " in text:
            time.sleep(1.2)

    monkeypatch.setattr(process.Process, "send", send_and_stall)
    first, second = (mock_spec(name, limits=Limits(byoyomi=1)) for name in "ab")
    assert play(first, second, "shogi", max_plies=2).ending == CAPPED


@pytest.mark.slow
@pytest.mark.parametrize(
    ("first", "second", "ending"),
    [
        ("score cp 900", "score cp -900", Ending(1, Reason.ADJUDICATED_WIN)),
        ("score mate -3", "score mate +", Ending(0, Reason.ADJUDICATED_WIN)),
        ("score cp 900", "score cp 900", CAPPED),
        ("score cp 900", "score cp -100", CAPPED),
        ("score cp 100;score cp 900 lowerbound", "score cp -900", CAPPED),
        (
            "score cp 900;score cp 100 upperbound;nps 5",
            "score cp -900",
            Ending(1, "adjudicated_win"),
        ),
        ("score cp 5", "score cp -5", Ending(0.5, Reason.ADJUDICATED_DRAW)),
        ("score cp 5", "nps 1", CAPPED),
        ("score cp 900 lowerbound", "score cp -900 upperbound", Ending(1, "adjudicated_win")),
        ("score cp 900 upperbound", "score cp -900", CAPPED),
        ("score cp 900", "score cp -900 lowerbound", CAPPED),
        ("score cp 5 lowerbound", "score cp -5", CAPPED),
    ],
)
def test_adjudication_needs_proving_scores_on_which_both_agree(first, second, ending):
    engines = mock_spec("a", "--info", first), mock_spec("b", "--info", second)
    outcome = play(*engines, "shogi", resign=ScoreRule(800, 2), draw=ScoreRule(10, 2, after=4))
    assert outcome.ending == ending
    plies = {"adjudicated_win": 4, "adjudicated_draw": 8, "max_plies": 12}
    assert len(outcome.moves) == plies[ending.reason]


def test_the_usi_conversation_after_an_odd_opening(tmp_path):
    option = "MaxMovesToDraw type spin default 0 min 0 max 100000"
    limits = Limits(tc=TimeControl(60), byoyomi=2)
    gote = mock_spec(
        *("gote", "--record", tmp_path / "told", "--resign-at", 1, "--option", option),
        limits=limits,
        options={"USI_Hash": "8"},
    )
    outcome = play(GOOD, gote, "shogi", moves=["7g7f"], max_plies=256)
    assert outcome.ending == Ending(1, Reason.RESIGNATION)
    assert outcome.forfeit is None
    assert told(tmp_path / "told") == [
        "usi",
        "setoption name MaxMovesToDraw value 256",
        "setoption name USI_Hash value 8",
        "isready",
        "usinewgame",
        "position startpos moves 7g7f",
        "go btime 60000 wtime 60000 byoyomi 2000",
        "gameover lose",
        "quit",
    ]


def test_sennichite_ends_at_the_fourth_occurrence():
    script = ("--script", "2h3h 8b7b 3h2h 7b8b " * 5)
    outcome = play(mock_spec("a", *script), mock_spec("b", *script), "shogi", max_plies=99)
    assert (outcome.ending, len(outcome.moves)) == (Ending(0.5, Reason.SENNICHITE), 12)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("hand", "ending"),
    [("RB", Ending(1, Reason.DECLARATION)), ("R4P", Ending(0, Reason.FALSE_DECLARATION))],
)
def test_a_declaration_is_verified(hand, ending):
    start = f"RBGGSS3/4K4/PPPP5/9/9/9/9/9/4k4 b {hand} 1"
    assert play(mock_spec("a", "--script", "win"), GOOD, "shogi", start).ending == ending


@pytest.mark.slow
@both_games
def test_pondering_hits_and_misses_play_the_same_game(game, tmp_path):
    option = ("--option", "Ponder type check default false")
    limits = Limits(tc=TimeControl(60, 1))
    ponderer = mock_spec("a", *option, "--record", tmp_path / "told", limits=limits, ponder=True)
    outcomes = play(ponderer, GOOD, game, games=2, max_plies=24)
    plain = play(mock_spec("a"), GOOD, game, max_plies=24)
    assert [outcome.moves for outcome in outcomes] == [plain.moves] * 2
    lines = told(tmp_path / "told")
    ponders = sum(line.startswith("go ponder ") for line in lines)
    assert lines.count("ponderhit") > 0 < lines.count("stop")
    assert lines.count("ponderhit") + lines.count("stop") == ponders
    assert any(line.endswith("Ponder value true") for line in lines)


@pytest.mark.slow
@pytest.mark.parametrize(("restart", "starts"), [(False, 1), (True, 3)])
def test_processes_are_reused_unless_a_restart_is_asked_for(restart, starts, tmp_path):
    play(mock_spec("a", "--record", tmp_path / "told", restart=restart), GOOD, "shogi", games=3)
    assert told(tmp_path / "told").count("usi") == starts


def engines_alive_after(specs, pairs, cpus=()):
    async def main():
        rules = Rules("shogi")
        host = NamedHost(specs, Conditions(rules, max_plies=2))
        try:
            for first, second in pairs:
                await host.play(Job(first, second, 0, Opening(start_position(rules), (), 0)), cpus)
            await asyncio.sleep(0.7)

            mocks = [p for p in process_tree(os.getpid()) if MOCK in p.cmdline()]
            return [[os.sched_getaffinity(t.id) for t in p.threads()] if cpus else p for p in mocks]
        finally:
            await host.close()

    return system.run(main())


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux" or not CAN_PIN, reason="reads each thread's affinity")
def test_affinity_covers_every_thread():
    threaded = "import threading, time, runpy, sys\n"
    threaded += "threading.Thread(target=time.sleep, args=(99,), daemon=True).start()\n"
    threaded += "runpy.run_path(sys.argv.pop())"
    specs = [
        EngineSpec(name, sys.executable, ONE_PLY, args=("-c", threaded, MOCK)) for name in "ab"
    ]
    cpu = usable_cpus()[-1]
    first, second = engines_alive_after(specs, [("a", "b")], [cpu])
    assert min(len(first), len(second)) >= 2  # its libraries may start more
    assert all(cpus == {cpu} for cpus in first + second)
