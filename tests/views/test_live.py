import errno
import io
import itertools
import threading

import pytest
from rich.cells import cell_len
from rich.console import Console

from tests.helpers import wait_for
from tests.views.support import (
    HOSTILE,
    JAPANESE,
    chain,
    console,
    field,
    forfeit,
    going,
    hostile,
    unwrapped,
)
from tourney.events import Notice, RunWarning
from tourney.runner.progress import Began, PlayingPair, Progress
from tourney.views.terminal.frame import Screen, draw
from tourney.views.terminal.live import Display


def progress_of(standings, elapsed=4000):
    playing = tuple(PlayingPair(*pair, 2, 0.4) for pair in itertools.pairwise(standings.names))
    return Progress(standings, playing, 8, elapsed, 51_234, 9000)


def drawn(progress, width=80, height=23, **keys):
    screen = console(width=width)
    screen.print(draw(progress, Screen(width, height, **keys))[0])
    return screen.file.getvalue()


@pytest.fixture(scope="module")
def small():
    return going("ABC", chain("AB"), [forfeit("B", "A", 60)])


@pytest.fixture(scope="module")
def large():
    records = [forfeit(*JAPANESE[:2], n) for n in range(30, 400)]
    return going(JAPANESE, field(JAPANESE, 30), records)


def test_a_frame_has_the_standings_the_pairs_the_pace_and_the_forfeits(small):
    shown = unwrapped(drawn(progress_of(small)))
    assert "██████░░░░░░░░░░░░░░ 1 of 3 pairs settled" in shown
    assert "51,200 games an hour, roughly 2 h 30 min left" in shown
    assert "1 A 1-2" in shown
    assert "B v C ████░░░░░░ 40% 2 slots" in shown
    assert "Forfeits: crash 1" in shown
    assert drawn(progress_of(small), ascii_only=True).count("#") > 10


@pytest.mark.parametrize("width", [20, 50, 80, 200])
@pytest.mark.parametrize("height", [1, 5, 8, 12, 23, 59, 100])
def test_fifty_japanese_names_fit_any_terminal(large, width, height):
    lines = drawn(progress_of(large), width, height).splitlines()
    assert 0 < len(lines) <= height
    assert max(map(cell_len, lines)) <= width


def test_what_does_not_fit_is_counted(large):
    shown = drawn(progress_of(large))
    rows = sum("±" in line for line in shown.splitlines())
    assert f"and {50 - rows} more" in shown
    assert f"({49 - shown.count('2 slots')} more not shown)" in shown
    assert drawn(progress_of(large), height=100).count("±") == 50


def test_the_bar_counts_toward_the_goal():
    assert "1 of the goal's 2 pairs settled" in drawn(progress_of(going("ABC", chain("AB"), top=1)))


def test_an_sprt_shows_the_llr_and_is_called_a_test():
    progress = progress_of(going("AB", sorter="sprt", elo0=0, elo1=5))
    assert "LLR 0.00 (-2.94, 2.94)" in draw(progress, Screen(80, 23))[1]
    assert "H0 ██████████░░░░░░░░░░ H1  a test, not the certificate" in drawn(progress)


def test_foreign_text_stays_text():
    shown = drawn(progress_of(hostile()), 200, 50)
    assert HOSTILE[2] in shown
    assert shown.replace("\n", "").isprintable()


def test_a_pipe_gets_plain_lines_ever_more_rarely(small):
    screen = console()
    with Display(screen) as display:
        for elapsed in (1, 2, 3, 4, 7, 8, 3000, 3500, 3600):
            display.emit(progress_of(small, elapsed))
            wait_for(lambda now=elapsed: not display.wants_progress(now))
    lines = screen.file.getvalue().splitlines()
    assert [line.partition("]")[0][1:] for line in lines] == [
        *("2 s", "4 s", "8 s", "50 min", "1 h 00 min")
    ]
    assert lines[0] == (
        "[2 s] 121 games, 1 of 3 pairs settled, 51,200 games an hour, roughly 2 h 30 min left, "
        "1 forfeit"
    )


@pytest.mark.parametrize("terminal", [False, True])
def test_progress_is_wanted_only_when_it_would_be_written(small, terminal):
    screen = console(force_terminal=terminal)
    with Display(screen) as display:
        assert display.wants_progress(0)  # for its warnings
        display.emit(progress_of(small, 60))
    assert [display.wants_progress(elapsed) for elapsed in (119, 120)] == [terminal, True]


def test_the_next_run_on_a_display_gets_its_lines_from_the_beginning(small):
    with Display(console()) as display:
        display.emit(progress_of(small, 600))
        wait_for(lambda: not display.wants_progress(600))
        display.emit(Began())
        assert display.wants_progress(0)


def test_a_message_is_coloured_by_its_type_and_not_by_its_text():
    screen = Console(
        file=io.StringIO(), force_terminal=True, color_system="standard", no_color=False
    )
    with Display(screen) as display:
        display.emit(Notice("warning-fix joins"))
        display.emit(RunWarning("it left"))
    assert screen.file.getvalue() == "warning-fix joins\n\x1b[33mwarning: it left\x1b[0m\n"


def test_a_terminal_gets_a_frame_that_is_erased_at_the_end(small):
    screen = console(force_terminal=True)
    with Display(screen) as display:
        display.emit(progress_of(small))
        wait_for(lambda: "pairs settled" in screen.file.getvalue())
        so_far = screen.file.getvalue()
    assert so_far.rindex("\x1b[?25h") > so_far.rindex("\x1b[?25l")  # the cursor stays visible
    assert screen.file.getvalue().endswith("\x1b[2K")


class Stopped(io.StringIO):
    """A terminal after Ctrl-S."""

    def __init__(self):
        super().__init__()
        self.waiting, self.resumed = threading.Event(), threading.Event()

    def write(self, text):
        self.waiting.set()
        assert self.resumed.wait(60)
        return super().write(text)


@pytest.mark.parametrize("terminal", [False, True])
def test_a_stopped_reader_holds_up_nobody_and_misses_no_notice(small, terminal):
    file = Stopped()
    with Display(console(file, force_terminal=terminal)) as display:
        display.emit(progress_of(small))
        assert file.waiting.wait(60)
        for n in range(20):
            display.emit(Notice(f"notice {n}."))
            display.emit(progress_of(small))
        assert not file.getvalue()
        file.resumed.set()
    places = [file.getvalue().index(f"notice {n}.") for n in range(20)]
    assert places == sorted(places)


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
@pytest.mark.parametrize("terminal", [False, True])
def test_a_terminal_that_hangs_up_raises_nothing(small, terminal):
    tried = threading.Event()

    class HungUp(io.StringIO):
        def write(self, text):
            tried.set()
            raise OSError(errno.EIO, "Input/output error")

    with Display(console(HungUp(), force_terminal=terminal)) as display:
        display.emit(progress_of(small))
        assert tried.wait(60)
        display.emit(Notice("nobody reads this"))
