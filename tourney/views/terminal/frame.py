"""What a run in progress looks like: a frame for a terminal, and a line for a file."""

from collections import Counter
from collections.abc import Iterator

from rich.cells import cell_len
from rich.console import Group, RenderableType
from rich.text import Text

from tourney.runner.progress import Progress
from tourney.standings.table import Standings
from tourney.text.phrases import count, duration
from tourney.text.safe import printable
from tourney.views import cells, sprt_wording
from tourney.views.formatting import shorten
from tourney.views.terminal.standings import table
from tourney.views.warnings import ALREADY_PRINTED, warnings

_BAR = 20
_MOST_PAIRS = 8
_MOST_OUTAGES = 3


def line(progress: Progress) -> str:
    standings = progress.standings
    parts = [count(standings.games, "game"), sprt_wording.llr(standings) or _toward_goal(standings)]
    parts += _pace(progress)
    if forfeits := sum(map(cells.forfeits, standings.rows)):
        parts.append(count(forfeits, "forfeit"))
    parts += _outages(progress)
    return f"[{duration(progress.elapsed)}] {', '.join(parts)}"


def frame(progress: Progress, width: int, height: int, ascii_only: bool = False) -> Group:
    """At most `height` lines, or the terminal would scroll and leave stale copies behind."""
    standings = progress.standings
    marks = "#-" if ascii_only else "█░"
    head = list(_head(progress, width, marks))
    foot = [_text(text, "yellow") for text in _outages(progress)] + list(_foot(standings))
    pairs = [] if standings.sprt else list(_pairs(progress, width, marks))

    room = height - len(head) - len(foot) - 2  # a blank line, and the table's heading
    for_pairs = min(len(pairs) + 2, _MOST_PAIRS + 2, max(room // 3, room - len(standings.rows)))
    playing: list[Text] = []
    if pairs and for_pairs >= 3:
        more = len(pairs) - (for_pairs - 2)
        title = "Playing, and how near to settled" + (f" ({more:,} more not shown)" * (more > 0))
        playing = [_text(""), _text(title, "bold"), *pairs[: for_pairs - 2]]
    room -= len(playing)

    rows = standings.rows if len(standings.rows) <= room else standings.rows[: max(0, room - 1)]
    if not rows:
        return Group(*(head + foot)[: max(1, height)])
    parts: list[RenderableType] = [*head, _text("")]
    parts.append(table(standings, rows, width, fold=False))
    if hidden := len(standings.rows) - len(rows):
        parts.append(_text(f"and {hidden:,} more; `tourney status` lists them all", "dim"))
    return Group(*parts, *playing, *foot)


def _text(text: str, style: str = "") -> Text:
    return Text(text, style, no_wrap=True, overflow="ellipsis")


def _with_bar(before: str, share: float, after: str, marks: str, style: str, size: int) -> Text:
    full = int(size * min(1.0, max(0.0, share)))
    text = _text(before)
    text.append(marks[0] * full, style)
    text.append(marks[1] * (size - full), "dim")
    return text.append(after)


def _head(progress: Progress, width: int, marks: str) -> Iterator[Text]:
    standings = progress.standings
    facts = f": {count(standings.games, 'game')}, {duration(progress.elapsed)} so far"
    facts += f", {count(progress.slots, 'slot')}"
    yield _text(shorten(standings.title, max(8, width - len(facts))) + facts, "bold")
    test = standings.session and standings.session.settings.method.sprt
    if test and standings.sprt:
        lower, upper = test.bounds
        share = (standings.sprt.llr - lower) / (upper - lower)
        yield _with_bar("H0 ", share, " H1  a test, not the certificate", marks, "cyan", _BAR)
        yield _text(sprt_wording.llr(standings) or "")
    elif standings.proof:
        summary = standings.proof.summary
        share = summary.goal_settled / max(1, summary.goal_needed)
        if precision := _precision(standings):
            share = (precision / max(precision, *(row.error for row in standings.rows))) ** 2
        yield _with_bar("", share, f"  {_toward_goal(standings)}", marks, "green", _BAR)
    yield _text(", ".join(_pace(progress)) or "measuring the pace", "dim")


def _precision(standings: Standings) -> float | None:
    return standings.session.ranking.precision if standings.session else None


def _toward_goal(standings: Standings) -> str:
    text = _settled(standings)
    if precision := _precision(standings):
        widest = cells.error(max(standings.rows, key=lambda row: row.error), standings)
        text = f"widest interval {widest}, goal ±{precision:g}"
    margin = standings.certified_margin
    return text if margin is None else f"{text}, certified margin {margin:g} Elo"


def _settled(standings: Standings) -> str:
    assert standings.proof
    summary = standings.proof.summary
    if summary.goal_needed < summary.total_pairs:
        return (
            f"{summary.goal_settled:,} of the goal's {count(summary.goal_needed, 'pair')} settled"
        )
    return f"{summary.settled_pairs:,} of {count(summary.total_pairs, 'pair')} settled"


def _outages(progress: Progress) -> Iterator[str]:
    for outage in progress.outages[:_MOST_OUTAGES]:
        retry = "being tried now" if outage.trying else f"tried every {duration(outage.pause)}"
        yield f"{printable(outage.label)} is set aside, and {retry}"
    if (more := len(progress.outages) - _MOST_OUTAGES) > 0:
        yield f"{more:,} more set aside"


def _pace(progress: Progress) -> Iterator[str]:
    if progress.waiting:
        yield "the goal is met; waiting for a new engine"
    if progress.games_per_hour:
        yield f"{float(f'{progress.games_per_hour:.3g}'):,.0f} games an hour"
    if progress.seconds_left is not None:
        yield f"roughly {duration(max(1, progress.seconds_left))} left"


def _pairs(progress: Progress, width: int, marks: str) -> Iterator[Text]:
    size = _BAR // 2
    each = max(4, (width - size - 22) // 2)
    labels = [f"{shorten(p.upper, each)} v {shorten(p.lower, each)}" for p in progress.playing]
    widest = max(map(cell_len, labels), default=0)
    for label, pair in zip(labels, progress.playing, strict=True):
        before = label + " " * (widest - cell_len(label) + 2)
        after = f" {int(100 * pair.closeness):>3}%  {count(pair.slots, 'slot')}"
        yield _with_bar(before, pair.closeness, after, marks, "cyan", size)


def _foot(standings: Standings) -> Iterator[Text]:
    totals: Counter[str] = Counter()
    for row in standings.rows:
        totals.update(row.forfeits)
    if totals:
        yield _text(f"Forfeits: {cells.causes(totals)}", "yellow")
    for warning in [w for w in warnings(standings) if w.kind not in ALREADY_PRINTED][:2]:
        yield _text(warning.text, "yellow")
