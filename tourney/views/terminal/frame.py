"""What a run in progress looks like: a frame for a terminal, and a line for a file."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.console import Group, RenderableType
from rich.text import Text

from tourney.runner.progress import Progress
from tourney.standings.kinds import Bisected, Placed, Ranked, Tested, Tuned
from tourney.text.phrases import count, duration
from tourney.text.safe import printable
from tourney.views import cells
from tourney.views.formatting import shorten
from tourney.views.short_names import shorten_apart
from tourney.views.terminal.bisected import suspects
from tourney.views.terminal.standings import rank_column, table
from tourney.views.terminal.tuned import first_values, values_table
from tourney.views.warnings import Finding, warnings
from tourney.views.wording.bisected import progress_of
from tourney.views.wording.tested import llr

_BAR = 20
_MOST_PAIRS = 8
_MOST_OUTAGES = 3
_MOST_SUSPECTS = 10


class Screen(NamedTuple):
    width: int
    height: int  # a taller frame would scroll, and leave stale copies behind
    ascii_only: bool = False


def draw(progress: Progress, screen: Screen) -> tuple[Group, str]:
    """The frame and the line."""
    standings = progress.standings
    match standings:
        case Ranked():
            return _ranked(standings, progress, screen)
        case Placed():
            return _placed(standings, progress, screen)
        case Tested():
            return _tested(standings, progress, screen)
        case Bisected():
            return _bisected(standings, progress, screen)
        case Tuned():
            return _tuned(standings, progress, screen)


def _ranked(ranked: Ranked, progress: Progress, screen: Screen) -> tuple[Group, str]:
    summary, precision = ranked.summary, ranked.goal.precision
    share = summary.goal_settled / max(1, summary.goal_needed)
    if precision:
        widest = max(ranked.rows, key=lambda row: row.error)
        share = (precision / max(precision, widest.error)) ** 2
        interval = cells.error(widest, ranked) or "one-sided"
        text = f"widest interval {interval}, goal ±{precision:g}"
    elif summary.goal_needed < summary.total_pairs:
        needed = count(summary.goal_needed, "pair")
        text = f"{summary.goal_settled:,} of the goal's {needed} settled"
    else:
        text = f"{summary.settled_pairs:,} of {count(summary.total_pairs, 'pair')} settled"
    if ranked.certified_margin is not None:
        text += f", certified margin {ranked.certified_margin:g} Elo"
    bar = _with_bar("", share, f"  {text}", screen, "green")
    pairs = list(_pairs(progress, screen))
    return _frame(progress, screen, [bar], rank_column(ranked), pairs), progress_line(
        progress, text
    )


def _placed(placed: Placed, progress: Progress, screen: Screen) -> tuple[Group, str]:
    widest = max(placed.asked_rows, key=lambda row: row.error, default=None)
    share, text = 0.0, f"goal ±{placed.precision:g}"
    if widest and cells.has_error(widest):
        share = (placed.precision / max(placed.precision, widest.error)) ** 2
        figures = f"{cells.elo(widest, placed)} {cells.error(widest, placed)}"
        text = f"{shorten(widest.name, screen.width // 3)} about {figures}, {text}"
    bar = _with_bar("", share, f"  {text}", screen, "green")
    frame = _frame(progress, screen, [bar], cells.list_columns(placed), [])
    return frame, progress_line(progress, text)


def _tested(tested: Tested, progress: Progress, screen: Screen) -> tuple[Group, str]:
    bar = llr_bar(tested, "  a test, not the certificate", screen)
    return _frame(progress, screen, [bar, cropped(llr(tested))], {}, []), progress_line(
        progress, llr(tested)
    )


def llr_bar(tested: Tested, note: str, screen: Screen, size: int = _BAR) -> Text:
    lower, upper = tested.test.bounds
    share = (tested.sprt.llr - lower) / (upper - lower)
    return _with_bar("H0 ", share, f" H1{note}", screen, "cyan", size)


def _bisected(bisected: Bisected, progress: Progress, screen: Screen) -> tuple[Group, str]:
    toward_goal = progress_of(bisected)
    pairs = ", ".join(f"{pair.upper} v {pair.lower}" for pair in progress.playing)
    head = _head(progress, screen, [cropped(toward_goal + f"; playing {pairs}" * bool(pairs))])
    foot = [cropped(text, "yellow") for text in troubles(progress)]
    rows = min(_MOST_SUSPECTS, screen.height - len(head) - len(foot) - 2)
    if rows < 0:
        return Group(*(head + foot)[: max(1, screen.height)]), progress_line(progress, toward_goal)
    body = suspects(bisected, rows, screen.width, screen.ascii_only)
    return Group(*head, *body, *foot), progress_line(progress, toward_goal)


def _tuned(tuned: Tuned, progress: Progress, screen: Screen) -> tuple[Group, str]:
    games = f"[{duration(progress.elapsed)}] {tuned.games:,} of {2 * tuned.tuning.rounds:,} games"
    pace = ", ".join([games, *_time_left(progress)])
    parts: list[RenderableType] = [cropped(pace, "bold")]
    if progress.outages:
        cause = shorten(progress.outages[0].cause, screen.width)
        parts.append(cropped(f"The engine is not working: {cause}", "yellow"))
    rows = screen.height - len(parts) - 1
    parts = [*parts, values_table(tuned, rows, screen.ascii_only)] if rows > 0 else parts[:1]
    return Group(*parts), f"{pace}: {first_values(tuned)}"


def progress_line(progress: Progress, toward_goal: str) -> str:
    standings = progress.standings
    parts = [count(standings.games, "game"), toward_goal, *_pace(progress)]
    if standings.forfeits:
        parts.append(count(standings.forfeit_causes().total(), "forfeit"))
    parts += _outages(progress)
    return f"[{duration(progress.elapsed)}] {', '.join(parts)}"


def _head(progress: Progress, screen: Screen, toward_goal: Sequence[Text]) -> list[Text]:
    facts = f": {count(progress.standings.games, 'game')}, {duration(progress.elapsed)} so far"
    facts += f", {count(progress.slots, 'slot')}"
    title = shorten(progress.standings.title, max(8, screen.width - len(facts)))
    pace = ", ".join(_pace(progress)) or "measuring the pace"
    return [cropped(title + facts, "bold"), *toward_goal, cropped(pace, "dim")]


def _frame(
    progress: Progress,
    screen: Screen,
    toward_goal: Sequence[Text],
    first_columns: cells.Columns,
    pairs: Sequence[Text],
) -> Group:
    standings, (width, height, _) = progress.standings, screen
    head = _head(progress, screen, toward_goal)
    foot = [cropped(text, "yellow") for text in troubles(progress)]

    room = height - len(head) - len(foot) - 2  # a blank line, and the table's heading
    for_pairs = min(len(pairs) + 2, _MOST_PAIRS + 2, max(room // 3, room - len(standings.rows)))
    playing: list[Text] = []
    if pairs and for_pairs >= 3:
        more = len(pairs) - (for_pairs - 2)
        title = "Playing, and how near to settled" + (f" ({more:,} more not shown)" * (more > 0))
        playing = [cropped(""), cropped(title, "bold"), *pairs[: for_pairs - 2]]
    room -= len(playing)

    rows = standings.rows if len(standings.rows) <= room else standings.rows[: max(0, room - 1)]
    if not rows:
        return Group(*(head + foot)[: max(1, height)])
    parts: list[RenderableType] = [*head, cropped("")]
    parts.append(table(standings, first_columns, rows, width, fold=False))
    hidden = len(standings.rows) - len(rows)
    if hidden:
        parts.append(cropped(f"and {hidden:,} more; `tourney status` lists them all", "dim"))
    return Group(*parts, *playing, *foot)


def cropped(text: str, style: str = "") -> Text:
    return Text(text, style, no_wrap=True, overflow="ellipsis")


def _with_bar(
    before: str, share: float, after: str, screen: Screen, style: str, size: int = _BAR
) -> Text:
    marks = "#-" if screen.ascii_only else "█░"
    full = int(size * min(1.0, max(0.0, share)))
    text = cropped(before)
    text.append(marks[0] * full, style)
    text.append(marks[1] * (size - full), "dim")
    return text.append(after)


def _outages(progress: Progress) -> Iterator[str]:
    for outage in progress.outages[:_MOST_OUTAGES]:
        retry = "being tried now" if outage.trying else f"tried every {duration(outage.pause)}"
        yield f"{printable(outage.label)} is set aside, and {retry}"
    if len(progress.outages) > _MOST_OUTAGES:
        yield f"{len(progress.outages) - _MOST_OUTAGES:,} more set aside"


def _pace(progress: Progress) -> Iterator[str]:
    if progress.waiting:
        is_stuck = isinstance(progress.standings, Placed) and progress.standings.out_of_reach
        yield f"the goal is {'out of reach' if is_stuck else 'met'}; waiting for a new engine"
    if progress.games_per_hour:
        yield f"{float(f'{progress.games_per_hour:.3g}'):,.0f} games an hour"
    yield from _time_left(progress)


def _time_left(progress: Progress) -> Iterator[str]:
    if progress.seconds_left is not None:
        yield f"roughly {duration(max(1, progress.seconds_left))} left"


def _pairs(progress: Progress, screen: Screen) -> Iterator[Text]:
    size = _BAR // 2
    each = max(4, (screen.width - size - 22) // 2)
    playing = (name for pair in progress.playing for name in (pair.upper, pair.lower))
    short = shorten_apart([*progress.standings.names, *playing], each)
    labels = [f"{short[p.upper]} v {short[p.lower]}" for p in progress.playing]
    widest = max(map(cell_len, labels), default=0)
    for label, pair in zip(labels, progress.playing, strict=True):
        before = label + " " * (widest - cell_len(label) + 2)
        after = f" {int(100 * pair.closeness):>3}%  {count(pair.slots, 'slot')}"
        yield _with_bar(before, pair.closeness, after, screen, "cyan", size)


def troubles(progress: Progress) -> Iterator[str]:
    standings = progress.standings
    yield from _outages(progress)
    if standings.forfeits:
        yield f"Forfeits: {cells.causes(standings.forfeit_causes())}"
    yield from [each.text for each in warnings(standings) if isinstance(each, Finding)][:2]
