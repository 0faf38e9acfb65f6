"""How often anything false is certified, in the fields and runs where that is likeliest."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from benchmarks.sorters.bench import SEED, Bench, Rows
from benchmarks.sorters.live import LiveRun
from tourney.ranking.evidence.betting import edge
from tourney.ranking.goal import Assumption, Goal
from tourney.ranking.methods import Method
from tourney.ranking.ratings import LOGIT_PER_ELO
from tourney.ranking.summary import Summary
from tourney.simulation.matrix import from_elo
from tourney.simulation.parallel import spread

DELTA = 0.2
_SLOTS = 24
_MARGIN = 60
_OVER = _MARGIN + 0.01


@dataclass(frozen=True)
class Case:
    elo: tuple[float, ...]
    margin: float = _MARGIN
    sorter: str = "frontier"
    rounds: int = 600
    pace: tuple[float, ...] = (1, 1, 1, 1, 1)
    """A round's length, by the half-points that the weaker engine takes."""
    kills: int = 0
    """During the first half of the run."""
    assumes_late: bool = False
    """The assumption is made only after the first kill."""
    has_outage: bool = False
    """The strongest engine cannot play during the middle third of the run."""


_TIES = Case((0, 0.01, 0.02), margin=0)
_OVER_THE_MARGIN = Case((0, _OVER, 2 * _OVER), sorter="round-robin")
_UPSETS_FIRST = (1, 1, 1, 0.1, 0.1)
CASES = {
    "two engines, a near tie": replace(_TIES, elo=(0, 0.01)),
    "two engines, just over the margin": replace(_OVER_THE_MARGIN, elo=(0, _OVER)),
    "the same, ten times as long": replace(_OVER_THE_MARGIN, elo=(0, _OVER), rounds=6000),
    "near ties": _TIES,
    "gaps just over the margin": Case((0, 0.01, _OVER + 0.01, _OVER + 0.02)),
    "the same gaps, played to the end": _OVER_THE_MARGIN,
    "far opponents": replace(_OVER_THE_MARGIN, elo=(-400, 0, _OVER, 500)),
    "decisive rounds finish first": replace(_OVER_THE_MARGIN, pace=(0.1, 0.3, 1, 0.3, 0.1)),
    "upsets finish first": replace(_OVER_THE_MARGIN, pace=_UPSETS_FIRST),
    "the same, with 3 kills": replace(_OVER_THE_MARGIN, pace=_UPSETS_FIRST, kills=3),
    "the same, with `assume` set after the first kill": replace(
        _OVER_THE_MARGIN, pace=_UPSETS_FIRST, kills=3, assumes_late=True
    ),
    "the same, with an outage and no kills": replace(
        _OVER_THE_MARGIN, pace=_UPSETS_FIRST, has_outage=True
    ),
    "near ties, with upsets first and 3 kills": replace(_TIES, pace=_UPSETS_FIRST, kills=3),
}


def error_rates(bench: Bench) -> Rows:
    yield ["case", "default: any claim", "its margin", "assuming Elo: any claim", "its margin"]
    for name, case in CASES.items():
        row = [name]
        for assume in ("no-cycles", "elo"):
            if case.assumes_late and assume != "elo":
                row += ["", ""]
                continue
            runs = spread(partial(errors, case, assume), bench.runs(200), None, None)
            row += [f"{share:.1%}" for share in np.mean(runs, axis=0)]
        yield row


def errors(case: Case, assume: Assumption, number: int) -> tuple[bool, bool]:
    """Whether any claim was ever false, and whether the certified margin ever was."""
    goal = Goal(DELTA, case.margin, assume=assume)
    run = LiveRun(
        from_elo(case.elo),
        Method(case.sorter, rounds=case.rounds if case.sorter == "round-robin" else None),
        replace(goal, assume="no-cycles") if case.assumes_late else goal,
        slots=_SLOTS,
        draw_rate=0.5,
        seed=SEED + number,
        pace=case.pace,
    )
    looks = case.rounds // _SLOTS
    kills = {(n + 1) * looks // (2 * case.kills) for n in range(case.kills)}
    false_claim = false_margin = False
    for look in range(looks):
        if look in kills:
            run.goal = goal
            run.kill_and_resume()
        if case.has_outage:
            strongest = int(run.mu.sum(axis=1).argmax())
            run.set_aside({strongest} if looks <= 3 * look < 2 * looks else set())
        requests = run.requests()
        certificate = run.certificate()
        if (2 * run.mu - 1 < -np.tanh(certificate.bounds() * LOGIT_PER_ELO / 2)).any():
            false_claim = True
            false_margin = _margin_is_false(certificate.summary(), run)
        if false_margin or not requests:
            break
        for _ in range(_SLOTS):
            run.play_a_round(requests)
    return false_claim, false_margin


def _margin_is_false(summary: Summary, run: LiveRun) -> bool:
    leads = np.triu(2 * run.mu[np.ix_(summary.order, summary.order)] - 1)
    return summary.certified_margin is not None and leads.min() < -edge(summary.certified_margin)
