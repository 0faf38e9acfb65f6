"""The one way from results to a conclusion, for a run, a log, the simulator and `rank()`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from tourney.ranking.assumptions import certify
from tourney.ranking.certificate import Certificate
from tourney.ranking.evidence.fit_test import elo_fit_test
from tourney.ranking.games_needed import can_forecast, easier_goals, forecast
from tourney.ranking.goal import GOAL_MET, Goal, Pair, State
from tourney.ranking.obstacles import obstacles
from tourney.ranking.played import Choice, Streams, Withdrawal
from tourney.ranking.results import are_plain, scores
from tourney.ranking.settings import Question
from tourney.ranking.spot_checks import SpotChecks
from tourney.ranking.sprt import SprtState
from tourney.ranking.summary import Summary

_WORTH_SHOWING = 0.8  # of the games that the goal itself needs


@dataclass(frozen=True)
class EasierGoal:
    setting: str  # a key of `[ranking]`, and a flag of `run`
    value: str | float
    games: int  # still to play


@dataclass(frozen=True)
class Conclusion:
    """Each part is worked out when it is first asked for. The streams must not grow meanwhile."""

    question: Question
    streams: Streams
    choices: Sequence[Choice] = ()
    finished: bool = False
    """Whether the sorter has."""
    at_hand: Certificate | None = None
    """One that has taken in some or all of these rounds, and no others."""

    @cached_property
    def _judged(self) -> tuple[Certificate, Summary]:
        k, goal, certificate = self.question.k, self.question.goal, self.at_hand
        if not certificate:
            certificate = certify(k, goal, None, self.choices)
        certificate.update(self.streams, self.choices)
        summary = certificate.summary()
        if summary.disproved:  # before the sorter has noticed
            certificate = certify(k, goal, self.streams, [Withdrawal()])
            summary = certificate.summary()
        if certificate.goal.assume != goal.assume:
            summary = replace(summary, fit=elo_fit_test(certificate.table, certificate.strength()))
        return certificate, summary

    @property
    def certificate(self) -> Certificate:
        """Its goal has the assumption that the claims rest on."""
        return self._judged[0]

    @property
    def summary(self) -> Summary:
        return self._judged[1]

    @property
    def is_withdrawn(self) -> bool:
        """Whether the games have contradicted the question's assumption."""
        return self.certificate.goal.assume != self.question.goal.assume

    @cached_property
    def suspect_pairs(self) -> list[Pair]:
        """Those whose spot checks looked wrong when the sorter was cut short of finishing them."""
        if self.finished or not self.summary.met:
            return []
        return SpotChecks.of(self.certificate, self.summary).suspect

    @cached_property
    def sprt(self) -> SprtState | None:
        test = self.question.method.sprt
        return test.decide(bytes(self.streams.get((0, 1), b""))) if test else None

    @property
    def certified_margin(self) -> float | None:
        """No engine, of those that the goal covers, is more Elo weaker than one listed below it."""
        if self.sprt:
            return None
        goal, margin = self.question.goal, self.summary.certified_margin
        if margin is not None and self.summary.met and goal.agreement == 1:
            return min(margin, goal.margin)  # which rounding up may have passed
        return margin

    @cached_property
    def state(self) -> State:
        """If no more is played."""
        state = self._state_on_credits()
        if state not in (State.BUDGET, State.UNREACHABLE) or self._is_plain:
            return state
        as_scored = {pair: scores(bytes(stream)) for pair, stream in self.streams.items()}
        unchecked = Conclusion(self.question, as_scored, self.choices, self.finished)
        return State.UNRELIABLE if self.obstacles or unchecked.state in GOAL_MET else state

    @cached_property
    def obstacles(self) -> list[Pair]:
        """The pairs whose flaws keep the goal out of reach, if it has not been met."""
        return [] if self._is_plain else obstacles(self.question, self.certificate, self.streams)

    @cached_property
    def games_needed(self) -> float | None:
        """Until the run would end: exact for a fixed schedule, or else as `frontier` would play.

        After a fixed schedule, it is what the goal still needs.
        """
        if self.sprt:
            return None
        scheduled = self.question.method.scheduled(self.question.k, self.certificate.rounds)
        return scheduled or self._games_to(self.certificate.goal)

    def easier_goals(self) -> tuple[EasierGoal, ...]:
        """Those that would save enough games to be worth showing."""
        if self.sprt:
            return ()
        most = math.inf if self.games_needed is None else _WORTH_SHOWING * self.games_needed
        found = []
        for setting, goal in easier_goals(self.certificate.goal, self.question.k).items():
            games = self._games_to(goal)
            if games is not None and games < most:
                found.append(EasierGoal(setting, getattr(goal, setting), math.ceil(games)))
        return tuple(found)

    @cached_property
    def _is_plain(self) -> bool:
        return all(are_plain(bytes(stream)) for stream in self.streams.values())

    def _state_on_credits(self) -> State:
        precision, placing = self.question.precision, self.question.placing
        if self.sprt:
            return State.DECIDED if self.sprt.decision else State.BUDGET
        if placing:
            if placing.is_met(self.certificate):
                return State.PRECISE
            return State.UNREACHABLE if placing.gives_up(self.certificate) else State.BUDGET
        if precision:
            return State.PRECISE if precision.finished(self.certificate) else State.BUDGET
        if self.summary.met and not self.suspect_pairs:
            return State.CERTIFIED
        return State.CYCLE if self.finished and self.summary.cycles else State.BUDGET

    def _games_to(self, goal: Goal) -> float | None:
        """None if it is too early to say, or a tie seems to leave no end."""
        anchor, placing = self.question.anchor, self.question.placing
        if not (placing or can_forecast(self.certificate)):
            return None
        games = forecast(self.certificate, goal, anchor=anchor, placing=placing).games
        return games if math.isfinite(games) else None
