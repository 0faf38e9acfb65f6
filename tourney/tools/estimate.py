"""How many games and hours a goal is likely to take, and what an easier one would save."""

import asyncio
import contextlib
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tourney import system
from tourney.admission.built import stand_ins
from tourney.admission.examiner import titles
from tourney.admission.versions import Entrant
from tourney.config.config import Config
from tourney.config.loading import load
from tourney.config.ranking import checked_overrides
from tourney.engines.identity.guard import EngineSetup, KnownEngine
from tourney.engines.limits import Limits
from tourney.engines.loaded import Room
from tourney.errors import EngineUnavailable, InputError
from tourney.events import Emit, SetupWarning
from tourney.games.registry import game_type
from tourney.log import journal
from tourney.log.reading import read_log
from tourney.log.session import LoggedRanking
from tourney.log.state import LogState
from tourney.openings.sequences import OpeningSequences
from tourney.play.host import Host, Place
from tourney.play.job import Job
from tourney.ranking.assumptions import certify
from tourney.ranking.certificate import Certificate
from tourney.ranking.forecast.sprt import (
    SprtForecast,
    forecast_sprt,
    game_deviation,
    logistic_hypotheses,
)
from tourney.ranking.games_needed import Forecast, can_forecast, easier_goals, forecast
from tourney.ranking.goal import ForfeitRule, Goal
from tourney.ranking.methods import Method
from tourney.ranking.settings import RankingSettings
from tourney.ranking.sorters.placing import OutOfReach, Placing
from tourney.ranking.sprt import Sprt, SprtState
from tourney.runner import assumption
from tourney.runner.history import find_history
from tourney.simulation.random_results import round_odds
from tourney.standings.builder import NumberedLog
from tourney.standings.numbered_list import NumberedList
from tourney.text.phrases import did_you_mean
from tourney.tools.target import find_log

DEFAULT_GAP = 50  # Elo between neighbours, when nothing is known
_TYPICAL_MOVES = 65  # by each side
_SAMPLE_SECONDS = 5
_ENOUGH_ROUNDS = 20  # to judge the candidate, and the spread of the results, by the log


@dataclass(frozen=True)
class Estimate:
    basis: str  # where the ratings come from
    played: int
    method: Method
    scheduled: int | None  # the games left in a fixed schedule
    forecasts: tuple[tuple[Goal, Forecast], ...]  # the goal as set, then easier ones
    games_per_hour: float | None
    slots: int
    out_of_reach: OutOfReach | None = None


@dataclass(frozen=True)
class SprtEstimate:
    test: Sprt
    state: SprtState
    forecasts: dict[str, SprtForecast]  # by what each supposes; none once the test has decided
    guessed_draw_rate: float | None  # None if the spread of the results comes from the log
    games_per_hour: float | None
    slots: int


def estimate(
    target: Path,
    overrides: Mapping[str, object],
    elo: Sequence[float] | None = None,
    emit: Emit = lambda _: None,
) -> Estimate | SprtEstimate:
    config = None if target.is_dir() or target.name == journal.NAME else load(target, overrides)
    log = read_log(config.log if config else find_log(target))
    session = log.session
    if log.bisection:
        raise InputError(
            "the games that a bisection needs depend on its drop, and have no forecast"
        )
    if (config and config.tune) or (session and session.tuning):
        raise InputError(
            "a tuning plays tune.games and then tune.match_games: it needs no estimate"
        )
    if config:
        builds = system.run(stand_ins(config, emit))
        config = replace(
            config, engines=tuple(builds[s.name].spec if s.source else s for s in config.engines)
        )
        names = [spec.name for spec in config.engines]
        chosen = assumption.choose(config, log, names, lambda: _entrants(config))
        settings = chosen.applied_to(config.ranking)
        rules, ratings = config.conditions.rules, config.ratings
        history, _, warnings = find_history(config, log)
        for text in warnings:
            emit(SetupWarning(text))
    elif session:
        names, rules = list(session.engines), session.rules
        settings = _amended(session.ranking, overrides, names)
        history, ratings = log.history, session.ratings.settings()
    else:
        raise InputError(f"the log in {target} is empty")
    if elo is not None and len(elo) != len(names):
        raise InputError(f"--elo: {len(elo)} ratings for {len(names)} engines")

    slots = (
        overrides.get("concurrency")
        or (config and config.concurrency)
        or (session and session.concurrency)
        or system.core_count()
    )
    assert isinstance(slots, int)
    slots = config.hardware.most_slots(slots) if config else slots
    seconds = log.seconds / log.totals.games if log.totals.games else None
    if config and not seconds:
        seconds = _seconds_a_game(config)
    if test := settings.method.sprt:
        usual = game_type(rules).typical_draw_rate
        return _estimate_sprt(test, settings.forfeits, log, names, elo, usual, seconds, slots)

    certificate = _certificate(log, names, settings)
    numbered = NumberedList.of(log, names, history, ratings, settings)
    placing = numbered.placing(has_budget=False) if numbered else None
    k, known = len(names), can_forecast(certificate)
    basis = "the guessed ratings" if elo else "the games so far"
    draws = None if known else game_type(rules).typical_draw_rate
    if placing and elo is None:
        basis = _basis_of(placing, certificate)
    elif elo is None and not known:
        elo = [-DEFAULT_GAP * place for place in range(k)]
        basis = f"a guess of {DEFAULT_GAP} Elo between neighbours (give your own with --elo)"
    if placing and history and not known:
        draws = placing.rating_list.draw_rate
    goals = _goals(certificate.goal, k)
    forecasts = [
        (g, forecast(certificate, g, placing=placing, elo=elo, draw_rate=draws)) for g in goals
    ]
    return Estimate(
        basis,
        log.totals.games,
        settings.method,
        settings.method.scheduled(k, certificate.rounds),
        tuple(forecasts),
        3600 * slots / seconds if seconds else None,
        slots,
        placing.out_of_reach(certificate) if placing else None,
    )


def _basis_of(placing: Placing, certificate: Certificate) -> str:
    if certificate.rounds.total():
        return "the list and the games so far"
    return "the list, and a guess that a new engine is in the middle (give your own with --elo)"


def _entrants(config: Config) -> list[Entrant]:
    reported = system.run(titles(config))
    families = {name: member.family for name, member in config.members.items()}
    return [Entrant(spec, reported[spec.name], families.get(spec.name)) for spec in config.engines]


def _amended(
    ranking: LoggedRanking, overrides: Mapping[str, object], names: Sequence[str]
) -> RankingSettings:
    settings = ranking.model_copy(update=checked_overrides(overrides)).settings()
    settings.check(len(names))
    unknown = [name for name in settings.place if name not in names]
    if unknown and overrides.get("place"):
        raise InputError(f"--place: no engine {unknown[0]!r}{did_you_mean(unknown[0], names)}")
    return settings


def _certificate(log: LogState, names: Sequence[str], settings: RankingSettings) -> Certificate:
    numbered = NumberedLog(log, names, settings.forfeits)
    shares = log.shares(names, settings, follow=False)
    goal = replace(settings.goal, shares=shares, field=len(numbered.all_names))
    return certify(len(names), goal, numbered.streams, numbered.choices())


def _goals(goal: Goal, k: int) -> list[Goal]:
    """The goal as set, and then easier ones."""
    goals = [goal, *easier_goals(goal, k).values()]
    if goal.top is None and goal.precision is None:
        partial = (replace(goal, agreement=share) for share in (0.9, 0.8, 0.6))
        goals += [each for each in partial if each.pairs_needed(k) < goal.pairs_needed(k)][:2]
    return goals


def _seconds_a_game(config: Config) -> float | None:
    limits = [spec.limits for spec in config.engines]
    if all(limit.timed and not limit.nodes and not limit.depth for limit in limits):
        return 2 * sum(map(_thinking_time, limits)) / len(limits)
    try:
        return system.run(_time_some_games(config))
    except EngineUnavailable as error:
        raise InputError(str(error)) from error


def _thinking_time(limits: Limits) -> float:
    seconds = _TYPICAL_MOVES * limits.per_move
    if tc := limits.tc:
        periods = max(1, _TYPICAL_MOVES / tc.moves) if tc.moves else 1
        seconds += 0.9 * (tc.base * periods + _TYPICAL_MOVES * tc.increment)
    return seconds


async def _time_some_games(config: Config) -> float | None:
    """Nodes and depth say nothing of time, so a few games are played off the record."""
    names, rules = [spec.name for spec in config.engines], config.conditions.rules
    source = OpeningSequences(rules, None, seed=0, plies=None, repeat=False, emit=lambda _: None)
    openings = source.sequence("", "", ())
    # These engines have had no check, so failing one after a forfeit would prove nothing.
    engines = [KnownEngine(spec, failed_trial=True) for spec in config.engines]
    setups = {engine.spec.name: EngineSetup(engine, config.conditions) for engine in engines}
    host, times = Host(), []
    place = Place(Room(config.hardware.max_loaded), config.hardware.device())
    try:
        for setup in setups.values():
            host.add(setup)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_SAMPLE_SECONDS):
                for number in range(max(8, len(names))):
                    first, second = (names[(number + n) % len(names)] for n in (0, 1))
                    began = time.monotonic()
                    job = Job(first, second, number, next(openings))
                    await host.play(job, (setups[first].identity, setups[second].identity), place)
                    times.append(time.monotonic() - began)
    finally:
        await host.close()
    return sum(times) / len(times) if times else None


def _estimate_sprt(
    test: Sprt,
    forfeits: ForfeitRule,
    log: LogState,
    names: Sequence[str],
    elo: Sequence[float] | None,
    typical_draw_rate: float,
    seconds_a_game: float | None,
    slots: int,
) -> SprtEstimate:
    candidate, baseline = names
    state = test.decide(log.results(candidate, baseline, forfeits))
    score = log.match_score(candidate, baseline)
    known = score.rounds >= _ENOUGH_ROUNDS
    guess = round_odds(0.5, typical_draw_rate).tolist()
    deviation = game_deviation(score.pentanomial if known else guess)
    h0, h1 = logistic_hypotheses(test, deviation)
    leads = {"as under H0": h0, "halfway": (h0 + h1) / 2, "as under H1": h1}
    if elo is not None:
        leads["as guessed"] = elo[0] - elo[1]
    if known and score.elo is not None:
        leads["as measured so far"] = score.elo
    forecasts = {
        label: forecast_sprt(test, state.llr, deviation, lead)
        for label, lead in leads.items()
        if not state.decision
    }
    rate = 3600 * slots / seconds_a_game if seconds_a_game else None
    return SprtEstimate(test, state, forecasts, None if known else typical_draw_rate, rate, slots)
