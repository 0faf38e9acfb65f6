"""The HTML of each page, and of the parts that a page fetches again."""

import contextlib
import re
import time
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import numpy as np
from flask import request
from markupsafe import Markup, escape

from tourney.errors import InputError
from tourney.games.record import GameRecord
from tourney.log.game_records import FORFEIT
from tourney.log.live_games import LiveGame, read_live_games
from tourney.log.phase import Phase
from tourney.ranking.goal import State
from tourney.standings.kinds import Bisected, Placed, Ranked, Tested, Tuned
from tourney.standings.logged import Logged
from tourney.text.commands import command_line
from tourney.text.safe import printable
from tourney.views import cells, report
from tourney.views.export.formats import formats_of
from tourney.views.notation import notation
from tourney.views.report import forfeits
from tourney.views.report.reproduce import position_lines
from tourney.views.web.game_filter import GameFilter
from tourney.views.web.game_list import game_list, place_in_list, winner_of
from tourney.views.web.game_page import game_page
from tourney.views.web.live_boards import live_board, pace, pairs_in_play
from tourney.views.web.log_view import LogView

_LATEST_ROUNDS = 4
_NOT_RECORDS = ("csv", "jsonl", "sfen")  # formats that no GUI opens as a game
_TEMPLATES = report.environment("tourney.views.web")
_TEMPLATES.globals |= {"served": True, "here": "", "title": "", "style": None, "restart": ""}


class _Root:
    """Every address in a page begins with it. It is empty unless the log is one of a folder's."""

    def __str__(self) -> str:
        return quote(request.script_root)


_TEMPLATES.globals["root"] = _Root()


def _marked(text: str) -> Markup:
    """Gives shogi's marks a ground of their own. In light ink, the black one would look white."""
    safe = str(escape(printable(text)))
    return Markup(re.sub("[▲△]", r'<span class="mark">\g<0></span>', safe))


_TEMPLATES.filters["marked"] = _marked


def _render(template: str, view: LogView, **values: Any) -> str:
    common = {
        "title": view.standings.title,
        "phase": view.phase,
        "swaps_colours": view.swaps_colours,
        "rules": view.rules,
        "style": notation(view.rules),
        "short": view.short,  # unlike the report's, these include engines that have left
        "restart": command_line("serve", view.folder.absolute()),
    }
    return _TEMPLATES.get_template(template).render(values | common)


def render(template: str, **values: Any) -> str:
    """A page that is of no one log."""
    return _TEMPLATES.get_template(template).render(values)


def log_address(name: str) -> str:
    """Of a log among those of a folder."""
    return f"/logs/{quote(name, errors='replace')}"


def compile_templates() -> None:
    """So that a page's first visit is as quick as the next."""
    for name in _TEMPLATES.list_templates(extensions=["html"]):
        _TEMPLATES.get_template(name)


def stylesheet() -> str:
    return _TEMPLATES.get_template("report.css").render()


def message(
    heading: str, text: str, phase: Phase, waiting: bool = False, share: float = 0.0
) -> str:
    """A page that is `waiting` gives way to the one that was asked for, once that can be shown."""
    template = _TEMPLATES.get_template("message.html")
    return template.render(heading=heading, text=text, phase=phase, waiting=waiting, share=share)


def home(view: LogView) -> str:
    fragments = {name: Markup(render(view)) for name, render in HOME_FRAGMENTS.items()}
    return _render("home.html", view, here="/", fragments=fragments)


class _Home(NamedTuple):
    """What the first page shows of a kind of result."""

    top: str  # a template
    details: str | None
    live_folder: Path  # the log whose games are being played
    paced: Logged | None  # if the page says which pairs play, and how fast


def _home(view: LogView) -> _Home:
    standings = view.standings
    match standings:
        case Ranked():
            return _Home("summary.html", "home_ranked.html", view.folder, standings)
        case Placed():
            return _Home("summary.html", "home_placed.html", view.folder, standings)
        case Tested():
            return _Home("summary.html", "home_tested.html", view.folder, standings)
        case Bisected():
            return _Home("suspects.html", "home_bisected.html", view.folder, standings)
        case Tuned():
            folder = standings.match_folder if standings.match else view.folder
            return _Home("tuned.html", None, folder, None)


@lru_cache(1)
def _values(view: LogView) -> dict[str, Any]:
    return report.template_values(view.standings)


@lru_cache(1)
def _standings(view: LogView) -> str:
    return _render("home_part.html", view, part=_home(view).top, **_values(view))


def _live(view: LogView) -> str:
    if view.standings.state is not State.RUNNING:
        return ""
    _, _, folder, paced = _home(view)
    games = read_live_games(folder)
    is_waiting = bool(paced and paced.is_waiting)
    boards = (live_board(view.rules, game) for game in games)
    return _render(
        "home_live.html",
        view,
        boards=list(filter(None, boards)),
        linked=folder == view.folder,  # this server has the games of no other log
        pairs=pairs_in_play(games, view.index) if paced and not is_waiting else [],
        is_waiting=is_waiting,
        pace=pace(paced, len(games), time.time()) if paced else "",
    )


@lru_cache(1)
def _details(view: LogView) -> str:
    part = _home(view).details
    if not part:
        return ""
    latest = game_list(view, np.ones(len(view.index), bool), 1, _LATEST_ROUNDS)
    values = _values(view) | {"latest": latest, "margin_samples": view.margins}
    return _render("home_part.html", view, part=part, **values)


HOME_FRAGMENTS: dict[str, Callable[[LogView], str]] = {
    "standings": _standings,
    "live": _live,
    "details": _details,
}


@lru_cache(1)
def _report(view: LogView) -> str:
    values = _values(view)
    return _render("home_part.html", view, part=values["sections"], **values)


FRAGMENTS = HOME_FRAGMENTS | {"report": _report}


def full_report(view: LogView) -> str:
    return _render("full_report.html", view, here="/report", body=Markup(_report(view)))


def games(view: LogView, query: Mapping[str, str], page: int) -> tuple[str, bool]:
    """The page, and whether the filter is valid."""
    chosen, listing, problem = GameFilter.of(query), None, None
    try:
        selected = chosen.select(view)
    except InputError as error:
        problem = str(error)
    else:
        listing = game_list(view, selected, page)
    endings = {*view.standings.endings, chosen.ending} - {"", FORFEIT}
    html = _render(
        "games.html",
        view,
        here="/games",
        filter=chosen,
        engines=[(name, view.short[name]) for name in view.names],
        endings=[
            (FORFEIT, "any forfeit"),
            *((each, cells.ending(each)) for each in sorted(endings)),
        ],
        listing=listing,
        problem=problem,
    )
    return html, problem is None


def game(
    view: LogView,
    shown: GameRecord | LiveGame,
    row: int | None,
    query: Mapping[str, str],
    whole: bool,
) -> str:
    """`row` is a finished game's place in the index, and `query` the filter that led to it."""
    rules, chosen, other, forfeit, place = view.rules, GameFilter.of(query), None, None, None
    tuned: tuple[Mapping[str, str], ...] = ()  # each side's values of the options, in a tuning
    if isinstance(shown, GameRecord) and row is not None:
        other, record = view.other_game(row), view.record(row)
        tuned = record.options or ()
        forfeit = forfeits.describe(record, view.session(row)) if shown.offender else None
        with contextlib.suppress(InputError):  # a game opens whatever else its address says
            selected = chosen.select(view)
            place = place_in_list(view, selected, row)
    return _render(
        "game.html" if whole else "game_body.html",
        view,
        game=shown,
        is_live=isinstance(shown, LiveGame),
        page=game_page(rules, shown),
        setup=position_lines(rules, shown.start),
        other=other,
        filter=chosen,
        place=place,
        tuned=tuned,
        winner_of=winner_of,
        forfeit=forfeit,
        formats=[name for name in formats_of(rules.game) if name not in _NOT_RECORDS],
    )
