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
    top: int | None = None
    has_outage: bool = False
    """The strongest engine cannot play during the middle third of the run."""


_TIES = Case((0, 0.01, 0.02), margin=0)
_OVER_THE_MARGIN = Case((0, _OVER, 2 * _OVER), sorter="round-robin")
_UPSETS_FIRST = (1, 1, 1, 0.1, 0.1)
CASES = {
    "two engines, a near tie": replace(_TIES, elo=(0, 0.01)),
    "two engines, just over the margin": replace(_OVER_THE_MARGIN, elo=(0, _OVER)),
    "near ties": _TIES,
    "the same, five times as long": replace(_TIES, rounds=3000),
    "one near tie, which gets all the stakes": replace(_TIES, elo=(0, 0.01, 300), rounds=3000),
    "gaps just over the margin": Case((0, 0.01, _OVER + 0.01, _OVER + 0.02)),
    "`top = 1`, and four just over the margin behind": Case((_OVER, 0, 0, 0, 0), top=1),
    "`top = 1`, and near ties": replace(_TIES, top=1),
    "gaps just over the margin, played to the end": _OVER_THE_MARGIN,
    "the same, with upsets finishing first and 3 kills": replace(
        _OVER_THE_MARGIN, pace=_UPSETS_FIRST, kills=3
    ),
    "the same, with `assume` set after the first kill": replace(
        _OVER_THE_MARGIN, pace=_UPSETS_FIRST, kills=3, assumes_late=True
    ),
    "the same, with an outage and no kills": replace(
        _OVER_THE_MARGIN, pace=_UPSETS_FIRST, has_outage=True
    ),
    "near ties, with upsets first and 3 kills": replace(_TIES, pace=_UPSETS_FIRST, kills=3),
}


def error_rates(bench: Bench) -> Rows:
    yield ["case", "direct: any claim", "its margin", "pooled: any claim", "its margin"]
    for name, case in CASES.items():
        row = [name]
        for assume in ("no-cycles", "elo"):
            if case.assumes_late and assume != "elo":
                row += ["", ""]
                continue
            runs = spread(partial(errors, case, assume), bench.runs(100), None, None)
            row += [f"{share:.1%}" for share in np.mean(runs, axis=0)]
        yield row


def errors(case: Case, assume: Assumption, number: int) -> tuple[bool, bool]:
    """Whether any claim was ever false, and whether the certified margin ever was."""
    method = Method(case.sorter, rounds=case.rounds if case.sorter == "round-robin" else None)
    first = "no-cycles" if case.assumes_late else assume
    run = LiveRun(
        from_elo(case.elo),
        method,
        Goal(DELTA, case.margin, top=case.top, assume=first),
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
            run.goal = replace(run.goal, assume=assume)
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
    leads = np.triu(2 * run.mu[np.ix_(summary.order, summary.order)] - 1)[: run.goal.top]
    return summary.certified_margin is not None and leads.min() < -edge(summary.certified_margin)
