"""What every view says about engines that are placed on a rating list."""

from collections.abc import Iterator

from tourney.ranking.goal import State
from tourney.ranking.sorters.placing import Cause, OutOfReach
from tourney.standings.placed import Placed
from tourney.standings.table import Row
from tourney.text.phrases import count, listed
from tourney.text.safe import printable
from tourney.views import cells
from tourney.views.wording import common, judged

_MOST_NAMED = 3  # newcomers, in the first line
_TONES: dict[State, common.Tone] = {
    State.PRECISE: "good",
    State.UNRELIABLE: "bad",
    State.UNREACHABLE: "bad",
}


def describe(placed: Placed) -> common.Wording:
    headline = "Precise" if placed.state_so_far is State.PRECISE else "Not precise"
    tone, goal = (
        _TONES.get(placed.state_so_far, "open"),
        f"{_who(placed)} within ±{placed.precision:g}",
    )
    return judged.wording(
        placed, headline, tone, _claim(placed), _terms(placed), goal, _legend(placed)
    )


def _who(placed: Placed) -> str:
    if not placed.session.ranking.place:
        return "every installed engine"
    return listed([printable(name) for name in placed.session.ranking.place], _MOST_NAMED)


def _claim(placed: Placed) -> str:
    rows, is_met = placed.asked_rows, placed.state_so_far is State.PRECISE
    if not rows:
        return f"{_who(placed)} cannot be placed"
    if placed.newcomers and len(rows) <= _MOST_NAMED:
        figures = "; ".join(_figures(placed, row, "is" if is_met else "seems") for row in rows)
        return figures if is_met else f"{figures}, and the goal is ±{placed.precision:g}"
    who = count(len(rows), "newcomer") if placed.newcomers else _who(placed)
    if is_met:
        return f"the Elo of {who} is within ±{placed.precision:g}"
    return f"the Elo of {who} is not yet known to ±{placed.precision:g}"


def _figures(placed: Placed, row: Row, verb: str) -> str:
    name, elo = printable(row.name), cells.elo(row, placed)
    if not placed.is_on_scale(row) or elo == "?":
        return f"{name} has no rating on the list yet"
    text = f"{name} {verb} {elo} {cells.error(row, placed)}".rstrip()
    if len(placed.rows) < len(placed.names):
        return text
    group = [each for each in placed.grouped(placed.rows)[0] if placed.is_placed(each)]
    return f"{text}, number {group.index(row) + 1:,} of {len(group):,}"


def _terms(placed: Placed) -> Iterator[str]:
    if placed.out_of_reach and placed.state is State.UNREACHABLE:
        yield out_of_reach(placed.out_of_reach)
    yield from judged.why_short(placed)
    scale = common.scale(placed)
    yield f"Elo is an estimate with a 95% interval against {scale}, and is not certified"


def out_of_reach(why: OutOfReach) -> str:
    """A sentence without its full stop."""
    start = "The goal is out of reach, as"
    match why.cause:
        case Cause.ABSENT:
            return f"{start} no engine that is to be placed is in the field"
        case Cause.UNLINKED:
            return f"{start} no installed engine has a rating on the list"
        case Cause.VAGUE_LIST:
            floor = f"even endless games would leave ±{why.floor:.0f}"
            return f"{start} the installed engines are too poorly rated themselves: {floor}"
        case Cause.TOO_FAR:
            return f"{start} the rated opponents are far too strong or too weak to tell much"


def _legend(placed: Placed) -> Iterator[str]:
    yield "An interval includes the uncertainty of the opponents' ratings."
    if placed.history_games:
        yield "Games and scores include the history. Only installed engines have new games."
    yield from common.about_figures(placed)
