"""Shows whether an engine gives a legal move at every stage of a game.

The searches are cut short. A failure counts only if it comes twice more at the engine's own limit:
one that strikes by chance is left to the games, so that every start of a run finds the same.
"""

from dataclasses import replace

from tourney.engines.check.limit_check import SHORT_SEARCH_WAIT, WATCH, shortened, smallest
from tourney.engines.check.trial import Trial, TrialRunner
from tourney.engines.limits import Limits
from tourney.games.registry import game_type, new_referee
from tourney.games.rules import Opening

_QUICK = 0.05  # seconds that a search is cut to
_BUDGET = 2.0  # seconds, after which the remaining positions are left out
_LEAST_POSITIONS = 3
_NODES_IF_UNKNOWN = 1000


async def move_objection(runner: TrialRunner, first: Trial) -> str | None:
    """`first` is the search in which it kept its limit. The text begins with a verb."""
    game = game_type(runner.starter.conditions.rules)
    positions, quick = game.trial_positions, cut_short(runner, first)
    later = _spread(positions.later)
    if first.finished and not first.move:
        later.insert(0, game.test_opening)
    return (
        await _in_later_positions(runner, quick, later, positions.level)
        or await _in_sharp_positions(runner, quick, positions.sharp)
        or await _in_openings(runner, quick, positions.openings)
    )


def book_warning(runner: TrialRunner) -> str | None:
    """After `move_objection`, for an engine that has no option for a book."""
    positions = game_type(runner.starter.conditions.rules).trial_positions
    moved = [trial for trial in runner.trials if trial.move]
    in_openings = [trial.depth for trial in moved if trial.position in positions.openings]
    later = [trial.depth for trial in moved if trial.position in positions.later]
    if not in_openings or any(in_openings) or not later or not all(later):
        return None
    return (
        "seems to have an opening book of its own, as it moves without a search at the start of a "
        "game. Look for an option or an argument that turns it off"
    )


def cut_short(runner: TrialRunner, first: Trial) -> Limits:
    """The engine's kind of limit, for a search of a moment."""
    own = runner.spec.limits
    limits = replace(shortened(own, _QUICK), time_margin=_QUICK)
    if own.timed or (first.finished and first.seconds < 3 * _QUICK):
        return limits
    nodes = round(runner.speed * _QUICK) + 1 if runner.speed else _NODES_IF_UNKNOWN
    return replace(
        limits, nodes=own.nodes and min(own.nodes, nodes), depth=own.depth and min(own.depth, 2)
    )


async def _in_later_positions(
    runner: TrialRunner, quick: Limits, positions: list[Opening], level: bool
) -> str | None:
    deadline = runner.starter.watch.now() + _BUDGET
    for count, position in enumerate(positions):
        if count >= _LEAST_POSITIONS and runner.starter.watch.now() > deadline:
            break
        trial = await runner.search(quick, WATCH, position=position)
        if _is_silent(trial):
            trial = await runner.search(smallest(quick), SHORT_SEARCH_WAIT, position=position)
            if _is_silent(trial):
                return f"gives no move at {trial.limits} in {_named(runner, position)}"
        if trial.move or (trial.resigned and not level):
            continue
        objection = await _fails_again(runner, quick, position, level)
        if objection:
            return objection
    return None


def _spread(positions: tuple[Opening, ...]) -> list[Opening]:
    """The ending first, and in an order of which any beginning has both early and late ones."""
    latest_first = positions[::-1]
    return [position for start in range(3) for position in latest_first[start::3]]


async def _in_openings(
    runner: TrialRunner, quick: Limits, openings: tuple[Opening, ...]
) -> str | None:
    """One legal move is enough: what is special here is the usual start and the engine's book."""
    wait = _patience(runner)
    for position in openings:
        trial = await runner.search(quick, wait, position=position)
        if trial.move or _is_silent(trial):
            return None
    return await _fails_again(runner, quick, openings[0], level=True)


async def _in_sharp_positions(
    runner: TrialRunner, quick: Limits, sharp: tuple[Opening, ...]
) -> str | None:
    """A sound engine may take long over these, or misjudge them."""
    wait = _patience(runner)
    for position in sharp:
        trial = await runner.search(quick, wait, position=position)
        if _is_silent(trial):
            return None
        if trial.move or trial.resigned:
            continue
        objection = await _fails_again(runner, quick, position, level=False)
        if objection:
            return objection
    return None


def _patience(runner: TrialRunner) -> float:
    """The seconds to wait where a slow search is no fault."""
    return 0.5 + 2 * runner.trials[-1].seconds


def _is_silent(trial: Trial) -> bool:
    return not trial.finished and not trial.crash


async def _fails_again(
    runner: TrialRunner, quick: Limits, position: Opening, level: bool
) -> str | None:
    limits = shortened(runner.spec.limits)
    for _ in range(2):
        await runner.search(quick, WATCH)  # in a game one went well before, and Glaurung needs that
        trial = await runner.search(limits, WATCH, position=position)
        if trial.move or _is_silent(trial) or (trial.resigned and not level):
            return None
    where = f"at {runner.spec.limits} in {_named(runner, position)}"
    if trial.crash:
        return f"fails in a search {where}: {trial.crash}"
    if trial.resigned:
        fault = f"resigns {where}, which is level"
        advice = "Look for an option that sets when it resigns"
    else:
        fault = f"gives no legal move {where}: it answers {trial.bad_answer!r}"
        advice = "It would lose games that way"
    if limits.nodes and await _moves_at_a_depth(runner, quick, position):
        advice = "It does move there at a depth, so give it depth or a clock in place of nodes"
    return f"{fault}. {advice}"


async def _moves_at_a_depth(runner: TrialRunner, quick: Limits, position: Opening) -> bool:
    await runner.search(quick, WATCH)
    trial = await runner.search(Limits(depth=2), WATCH, position=position)
    return trial.move is not None


def _named(runner: TrialRunner, position: Opening) -> str:
    referee = new_referee(runner.starter.conditions.rules, position.start)
    for move in position.moves:
        referee.play(move)
    return f'the position "{referee.position()}"'
