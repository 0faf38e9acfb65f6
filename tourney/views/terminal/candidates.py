"""Several tests in the terminal: while they are played, and when they have ended."""

from collections.abc import Iterator, Sequence

from rich.console import Console, Group
from rich.text import Text

from tourney.runner.progress import Overview
from tourney.standings.tested import Tested
from tourney.text.phrases import count, duration
from tourney.text.safe import printable
from tourney.tools.patch_queue import CandidateResult
from tourney.views import candidates
from tourney.views.formatting import shorten
from tourney.views.terminal.columns import aligned
from tourney.views.terminal.frame import Screen, cropped, llr_bar, progress_line, troubles
from tourney.views.terminal.standings import COLOURS, print_message, print_paragraph
from tourney.views.warnings import warnings
from tourney.views.wording import tested as wording

_NAME_CELLS, _BAR = 24, 10
_MOST_TROUBLES = 4


def draw_overview(overview: Overview, screen: Screen) -> tuple[Group, str]:
    """A frame for a terminal, and a line a test for a file."""
    rows, bars, lines = [], [], []
    notes: list[Text] = []
    for name, progress in overview.playing.items():
        tested = progress.standings
        assert isinstance(tested, Tested)
        rows.append([shorten(name, _NAME_CELLS), *_figures(tested)])
        bars.append(llr_bar(tested, "", screen, _BAR))
        words = f"{wording.llr(tested)}, at {wording.limits(tested)}"
        lines.append(f"{printable(name)}: {progress_line(progress, words)}")
        notes += (cropped(f"{rows[-1][0]}: {text}", "yellow") for text in troubles(progress))
    facts = [f"{count(len(rows), 'test')} playing", f"{overview.ended} ended"]
    facts.append(f"{duration(overview.elapsed)} so far")
    rate = sum(progress.games_per_hour or 0 for progress in overview.playing.values())
    facts += [f"{float(f'{rate:.3g}'):,.0f} games an hour"] if rate else []
    heading, *body = aligned([["Candidate", "Limit", "Games", "Elo est.", "LLR"], *rows], left=2)
    table = [cropped(f"{line}  ").append(bar) for line, bar in zip(body, bars, strict=True)]
    notes = notes[:_MOST_TROUBLES]
    room = max(1, screen.height - 2 - len(notes))
    if len(table) > room:
        table[room - 1 :] = [cropped(f"and {len(table) - room + 1:,} more", "dim")]
    parts = [cropped(", ".join(facts), "bold"), cropped(heading, "bold"), *table, *notes]
    return Group(*parts[: max(1, screen.height)]), "\n".join(lines)


def print_candidates(results: Sequence[CandidateResult], console: Console) -> None:
    first = next(result.tests[0] for result in results if result.tests)
    goal = f"{wording.goal(first.test)}, LLR bounds {wording.bounds(first.test)}"
    print_paragraph(console, f"Against {printable(first.names[1])}: {goal}", "bold")
    console.print()
    rows = [(["Candidate", "Verdict", "Limit", "Games", "Elo est.", "LLR"], "bold")]
    rows += (row for result in results for row in _rows(result))
    for line, (_, style) in zip(aligned([row for row, _ in rows], left=3), rows, strict=True):
        print_message(console, line, style)
    console.print()
    for text, names in _warnings(results).items():
        print_paragraph(console, f"Warning ({', '.join(names)}): {text}", "yellow")
    text, tone = candidates.verdict(results)
    print_paragraph(console, text, f"bold {COLOURS[tone]}")
    print_paragraph(console, candidates.chance(results))
    if any(result.outcome == "undecided" for result in results):
        print_paragraph(console, candidates.how_to_continue(results))
    console.print()
    legend = "Elo is an estimate with a 95% interval, and tends to be too large after a pass."
    print_paragraph(console, legend, "dim")


def _rows(result: CandidateResult) -> Iterator[tuple[list[str], str]]:
    deciding, style = result.deciding, COLOURS[candidates.TONES[result.outcome]]
    figures = _figures(deciding) if deciding else [""] * 4
    yield [printable(result.name), result.outcome.capitalize(), *figures], style
    for earlier in result.tests:
        if earlier is not deciding:
            yield ["", "(first)", *_figures(earlier)], "dim"


def _figures(tested: Tested) -> list[str]:
    """The games are those that the test counts."""
    games, llr = f"{tested.score.games:,}", f"{tested.sprt.llr:z.2f}"
    return [wording.limits(tested), games, wording.estimate(tested), llr]


def _warnings(results: Sequence[CandidateResult]) -> dict[str, list[str]]:
    """The candidates that have each, since one about the baseline or the machine is in all logs."""
    names: dict[str, list[str]] = {}
    for result in results:
        texts = [str(warning) for tested in result.tests for warning in warnings(tested)]
        texts += (wording.describe(each).verdict for each in result.tests if each.unreliable)
        for text in dict.fromkeys(texts):
            names.setdefault(text, []).append(printable(result.name))
    return names
