"""A tuning from beginning to end: the SPSA rounds, then a match against the starting values."""

from dataclasses import dataclass, replace

from tourney.admission.admit import Purpose, with_options
from tourney.admission.ready import ReadyEngine
from tourney.config.loading import ConfigSource
from tourney.config.ranking import ranking_settings
from tourney.config.schema import RankingSection
from tourney.errors import InputError, RunError, TourneyError
from tourney.log.reader import JournalReader
from tourney.log.session import LoggedTuning
from tourney.log.state import LogState
from tourney.log.streams import pairing_of
from tourney.ranking.goal import State
from tourney.runner import identity, preflight
from tourney.runner.field import Field, admit_field
from tourney.runner.job_source import Activity
from tourney.runner.open_run import Execute, OpenRun, RunOptions, Stop, open_run
from tourney.runner.progress import Pace, Progress
from tourney.runner.run import RunStopped, play_ranking
from tourney.standings.tuned import Tuned
from tourney.text.phrases import count
from tourney.tuning.jobs import TuningJobs
from tourney.tuning.settings import refuse_other_options, resolve_tuning
from tourney.tuning.spsa import Values, as_text, starting_values
from tourney.tuning.state import TuningState
from tourney.tuning.status import status_of, with_match


@dataclass(frozen=True)
class TuningEnd:
    status: Tuned
    fault: TourneyError | None = None


def run_tuning(source: ConfigSource, options: RunOptions, execute: Execute) -> TuningEnd:
    """Starts or continues it."""
    config, problems = source.load(options.overrides, growing=True)
    if not config.tune and not problems:
        raise InputError(
            f"{config.path} has no [tune] section. Add one, such as\n    [tune]\n"
            "    options = { Skill = { min = 0, max = 100, step = 10 } }"
        )
    inputs = preflight.resolve_inputs(config, problems, options.notify)

    async def admit(log: LogState) -> Field:
        terms = identity.terms_of(config, inputs, log, Purpose.RUN)
        field = await admit_field(terms, options.notify)
        resolve_tuning(config, field.engines[0])  # a mistake is refused before anything is written
        return field

    with open_run(config, inputs, admit, options, execute) as run:
        tuning = resolve_tuning(config, run.field.engines[0])
        state = TuningState()
        stop = _play_rounds(run, tuning, state, execute)
        status = with_match(status_of(config.log, run.log, state))
        if stop.fault:
            return TuningEnd(status, fault=RunError(run.explain(stop.fault)))
        if stop.interrupted:
            return TuningEnd(replace(status, state=State.INTERRUPTED))
        if status.rounds_left or not status.needs_match:
            return TuningEnd(status)
        return _play_match(run, status, execute)


def _play_rounds(run: OpenRun, tuning: LoggedTuning, state: TuningState, execute: Execute) -> Stop:
    config, log = run.config, run.log
    if log.totals.games and log.session and log.session.tuning:
        refuse_other_options(config, log.session.tuning, tuning)
        state.replay(JournalReader(config.log))
    session = run.new_session().model_copy(update={"tuning": tuning})
    run.write_session(session)
    pairing, pace = pairing_of(*session.engines), Pace(log, run.deadline)
    used = log.streams[pairing].openings(both_legs=False)
    openings = run.openings().sequence(*pairing, used)

    def show_progress(activity: Activity) -> None:
        if not run.options.show:
            return
        status, rate = status_of(config.log, log, state), pace.games_a_second()
        left = rate and (2 * tuning.rounds - status.games) / rate
        hourly, outages = rate and 3600 * rate, activity.outages
        progress = Progress(status, (), activity.slots, pace.elapsed(), hourly, left, outages)
        run.options.show(progress)

    jobs = TuningJobs(session, state, openings, len(used), show_progress)
    jobs.advance(run.recorder.flush(), Activity())
    stop = Stop() if jobs.finished else execute(run.play(jobs))
    try:
        jobs.advance(run.recorder.flush(), Activity())
    except RunError as fault:
        return replace(stop, fault=stop.fault or fault)
    return stop


def _play_match(run: OpenRun, status: Tuned, execute: Execute) -> TuningEnd:
    """Its length is fixed beforehand and its games took no part in tuning, so it has no bias."""
    tuning, engine = status.tuning, run.field.engines[0]
    engines = (
        _with_values(engine, "tuned", status.values),
        _with_values(engine, "start", starting_values(tuning)),
    )
    schedule = RankingSection(sorter="round-robin", rounds=tuning.match_rounds)
    config = replace(
        run.config,
        title=run.config.path.stem,
        log=status.match_folder,
        engines=tuple(each.listed for each in engines),
        ranking=ranking_settings(schedule),
        max_time=None,
        tune=None,
    )

    async def admit(log: LogState) -> Field:
        """The engine has been admitted to the tuning, and its values name the match's log."""
        terms = identity.terms_of(config, run.inputs, log, Purpose.RUN)
        return Field.of(terms, engines, {})

    options = replace(run.options, fresh=False, until=run.deadline)
    games = count(2 * tuning.match_rounds, "fresh game")
    options.notify(f"tuning is over; the tuned values now play the starting ones, in {games}")
    try:
        with open_run(config, run.inputs, admit, options, execute) as match:
            interrupted = play_ranking(match, execute).state is State.INTERRUPTED
    except KeyboardInterrupt:
        interrupted = True
    except (RunStopped, InputError) as fault:
        return TuningEnd(with_match(status), fault=fault)
    state = State.INTERRUPTED if interrupted else State.BUDGET
    return TuningEnd(replace(with_match(status), state=state))


def _with_values(engine: ReadyEngine, name: str, values: Values) -> ReadyEngine:
    return with_options(engine, name, {option: as_text(value) for option, value in values.items()})
