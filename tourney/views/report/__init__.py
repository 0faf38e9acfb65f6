"""The report: one HTML file with no scripts, which needs nothing else.

Its size does not grow with the games, and every section has a limit on the engines that it shows.
`tourney serve` shows the same sections, with links to the games.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from tourney.standings.kinds import (
    Bisected,
    JudgedStandings,
    Placed,
    Ranked,
    Rated,
    Standings,
    Tested,
    Tuned,
)
from tourney.text.commands import command_line, with_value
from tourney.text.phrases import count
from tourney.text.safe import printable
from tourney.tuning.spsa import as_text
from tourney.views import cells, wording
from tourney.views.formatting import moment, shorten
from tourney.views.next_step import next_step
from tourney.views.notation import notation
from tourney.views.report import (
    explanation,
    families,
    forfeits,
    narrowing,
    plots,
    proof,
    repeat,
    tables,
)
from tourney.views.short_names import shorten_apart
from tourney.views.warnings import FileWarning, warnings
from tourney.views.wording.assumptions import ASSUMPTIONS
from tourney.views.wording.bisected import figures
from tourney.views.wording.tuned import options_line

MOST_ROWS = 1000
MOST_DETAILED = 200  # engines, workers or options whose particulars are listed
MOST_COMPARED = 60  # engines in the sections that grow with the number of pairs
SHORT_NAME = 24  # cells


def _harmless(value: object) -> object:
    foreign = isinstance(value, str) and not isinstance(value, Markup)
    return printable(str(value)) if foreign else value


def environment(*packages: str) -> jinja2.Environment:
    """Has the report's templates, and those of `packages`."""
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(name) for name in (*packages, __name__)]),
        autoescape=True,
        finalize=_harmless,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"thousands": "{:,}".format, "count": count, "cut": shorten}
    environment.filters |= {"as_text": as_text, "moment": moment}
    environment.tests |= {"of_a_file": lambda warning: isinstance(warning, FileWarning)}
    # A section works out its own content, so that a page pays only for the sections that it has.
    environment.globals |= {
        "cells": cells,
        "command_line": command_line,
        "explanation": explanation,
        "families": families,
        "forfeits": forfeits,
        "narrowing": narrowing,
        "plots": plots,
        "proof": proof,
        "repeat": repeat,
        "tables": tables,
        "whole_list_note": wording.WHOLE_LIST,
        "most_detailed": MOST_DETAILED,
        "served": False,
    }
    return environment


def render_report(standings: Standings) -> str:
    return environment().get_template("report.html").render(template_values(standings))


def template_values(standings: Standings) -> dict[str, Any]:
    """`sections` names the template that lists the sections of this kind of result."""
    match standings:
        case Ranked():
            assumption = ASSUMPTIONS[standings.goal.assume]
            own = {"sections": "ranked.html", "ranked": True, "assumption": assumption}
            return _of_judged(standings) | own
        case Placed():
            return _of_judged(standings) | _of_placed(standings)
        case Tested():
            return _of_judged(standings) | {"sections": "tested.html"}
        case Rated():
            sides = ("Moving first", "Moving second")
            return _of_any(standings) | {"sections": "rated.html", "sides": sides}
        case Bisected():
            return _of_judged(standings) | {"sections": "bisected.html", "commit_figures": figures}
        case Tuned():
            line = options_line(standings)
            return _of_any(standings) | {"sections": "tuned.html", "options_line": line}


def _of_any(standings: Standings) -> dict[str, Any]:
    return {
        "standings": standings,
        "words": wording.describe(standings),
        "warnings": warnings(standings),
        "next_step": next_step(standings),
        "rows": standings.rows[:MOST_ROWS],
        "with_games": standings.rows,
        "compared": standings.rows[:MOST_COMPARED],
        "short": shorten_apart(standings.names, SHORT_NAME),
        "ranked": False,
        "logged": False,
    }


def _of_judged(judged: JudgedStandings | Bisected) -> dict[str, Any]:
    folder = judged.folder and judged.folder.absolute()  # so that commands run from any folder
    rows = judged.own_rows if isinstance(judged, Placed) else judged.rows
    best_loser = next((row.name for row in rows if row.results.losses), None)
    return _of_any(replace(judged, folder=folder)) | {
        "logged": True,
        "short": shorten_apart(judged.all_names, SHORT_NAME),
        "sides": [f"As {side}" for side in notation(judged.session.rules).sides],
        "best_loser": best_loser,
        "commands": _commands(folder, judged.session.rules.game, best_loser) if folder else {},
    }


def _of_placed(placed: Placed) -> dict[str, Any]:
    """The sections on games are about the engines that have new ones."""
    rows = placed.excerpt(MOST_DETAILED)
    played = [placed.own_rows[row.index] for row in placed.rows if placed.new_games(row)]
    return {
        "sections": "placed.html",
        "rows": rows,
        "with_games": played,
        "compared": played[:MOST_COMPARED],
        "short": shorten_apart([*placed.all_names, *(row.name for row in rows)], SHORT_NAME),
    }


def _commands(folder: Path, game: str, loser: str | None) -> dict[str, str]:
    """That show the games, by what they are for. Each runs as printed."""
    # A KIF file holds one game, so those go into a folder.
    format, suffix = ("pgn", ".pgn") if game == "chess" else ("kif", "")

    def export(name: str, *filters: str) -> str:
        return command_line("export", folder, "--format", format, *filters, "-o", name + suffix)

    return {
        "serve": command_line("serve", folder),
        "games": export("games"),
        "forfeits": export("forfeits", "--ending", "forfeit"),
        "losses": export("losses", *with_value("--lost-by", loser)) if loser else "",
    }
