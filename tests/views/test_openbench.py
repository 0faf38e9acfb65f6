"""The block is held against one that OpenBench printed for the same counts."""

from dataclasses import replace

import pytest

from tests.helpers import OLD_LOGS, tourney
from tourney.log.logged_engine import LoggedLimits
from tourney.ranking.match_score import match_score
from tourney.ranking.sprt import Sprt, SprtState
from tourney.standings.reading import read_standings
from tourney.views.export.openbench import as_openbench


def block(counts=(), splits=0, options=(), amounts=None, **limits):
    tested, test = read_standings(OLD_LOGS / "v2-sprt"), Sprt(0, 5)
    name = tested.names[0]
    engine = tested.session.engines[name]
    keys = {"limits": LoggedLimits(**limits), "options": dict(options)}
    identity = engine.identity.model_copy(update=keys)
    engine = engine.model_copy(update={"identity": identity, "amounts": amounts})
    session = tested.session.model_copy(update={"engines": tested.session.engines | {name: engine}})
    score = match_score(b"".join(bytes([points]) * n for points, n in enumerate(counts)), splits)
    state = SprtState(test.llr(counts), None, score.rounds)
    tested = replace(tested, session=session, test=test, sprt=state, score=score)
    return as_openbench(tested).decode().splitlines()


def test_the_block_is_openbenchs():
    assert block((68, 1735, 3918, 1876, 79), 1620, {"Hash": "32"}, tc="8+0.08") == [
        "Elo   | 3.69 +- 2.87 (95%)",
        "SPRT  | 8.0+0.08s Threads=1 Hash=32MB",
        "LLR   | 2.90 (-2.94, 2.94) [0.00, 5.00]",
        "Games | N: 15352 W: 3654 L: 3491 D: 8207",
        "Penta | [68, 1735, 3918, 1876, 79]",
    ]


@pytest.mark.parametrize(
    ("keys", "conditions"),
    [
        ({"nodes": 25000, "amounts": {"hash": 16, "threads": 2}}, "N=25000 Threads=2 Hash=16MB"),
        ({"tc": "40/60", "options": {"threads": "4"}}, "40/60.0+0.00s Threads=4"),
        ({"tc": "0.25+0.0025"}, "0.25+0.0025s Threads=1"),
        ({"movetime": 0.1, "depth": 9}, "MT=100 D=9 Threads=1"),
    ],
)
def test_the_conditions_are_those_played(keys, conditions):
    assert block(**keys)[:2] == ["Elo   | 0.00 +- inf (95%)", f"SPRT  | {conditions}"]


def test_status_prints_it_for_a_test_or_a_tuning_only():
    def printed(log, expect=0):
        return tourney("status", OLD_LOGS / log, "--format", "openbench", expect=expect)

    assert [line[:5] for line in printed("v1-sprt").stdout.splitlines()] == [
        *("Elo  ", "SPRT ", "LLR  ", "Games", "Penta")
    ]
    assert float(printed("v2-tuning").stdout.splitlines()[0].split(", ")[1])
    assert "for a test or a tuning" in printed("v1-chess", expect=2).stderr
