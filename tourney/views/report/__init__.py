"""The report: one HTML file with no scripts, which needs nothing else.

Its size does not grow with the games, and every section has a limit on the engines that it shows.
`tourney serve` shows the same sections, with links to the games.
"""

from dataclasses import replace
from typing import Any

import jinja2
from markupsafe import Markup

from tourney.standings.table import Standings
from tourney.text.phrases import count
from tourney.text.safe import printable
from tourney.views import cells, sprt_wording, wording
from tourney.views.formatting import shorten, shorten_apart
from tourney.views.next_step import next_step
from tourney.views.report import (
    commands,
    conditions,
    diagram,
    engine_table,
    evidence,
    explanation,
    families,
    forfeits,
    open_pairs,
    ranges,
    repeat,
    sprt,
    tables,
)
from tourney.views.warnings import warnings

MOST_ROWS = 1000
MOST_DETAILED = 200  # engines or workers whose particulars are listed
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
    environment.globals |= {
        "cells": cells,
        "wording": wording,
        "warnings": warnings,
        "sprt_wording": sprt_wording,
        "served": False,
    }
    return environment


def summary_sections(standings: Standings) -> dict[str, Any]:
    """What the templates need for the verdict and the tables."""
    compared, session = standings.rows[:MOST_COMPARED], standings.session
    if standings.folder:  # so that commands run from any folder
        standings = replace(standings, folder=standings.folder.absolute())
    return {
        "standings": standings,
        "session": session,
        "assumes_elo": explanation.assumes_elo(standings),
        "next_step": next_step(standings),
        "ranked": cells.has_ranks(standings),
        "rows": standings.rows[:MOST_ROWS],
        "groups": tables.groups(standings, standings.rows[:MOST_ROWS]),
        "compared": compared,
        "short": shorten_apart(standings.names, SHORT_NAME),
        "most_detailed": MOST_DETAILED,
        "ranges": ranges.Ranges(standings),
        "families": families.plotted(standings),
        "test": sprt.section(standings),
        "cross": tables.cross_table(standings, compared),
        "engine_table": engine_table.engine_table(standings, standings.rows[:MOST_DETAILED]),
        "endings": tables.endings(standings),
        "offenders": forfeits.offenders(standings),
        "forfeits": forfeits.recent(standings),
        "commands": commands.for_games(standings),
        "best_loser": commands.best_loser(standings),
    }


def all_sections(standings: Standings) -> dict[str, Any]:
    session, compared = standings.session, standings.rows[:MOST_COMPARED]
    ranked = cells.has_ranks(standings)
    by_own_games = ranked and not explanation.assumes_elo(standings)
    return summary_sections(standings) | {
        "proved": list(explanation.proved(standings)),
        "unproved": list(explanation.unproved(standings)),
        "open_pairs": open_pairs.open_pairs(standings),
        "diagram": diagram.draw(standings, compared) if ranked else None,
        "charts": evidence.closest_pairs(standings) if by_own_games else [],
        "los": tables.los_table(standings, compared),
        "config": repeat.config_lines(session) if session else [],
        "conditions": conditions.of_run(session) if session else {},
        "engine_conditions": conditions.of_engine,
    }


def render_report(standings: Standings) -> str:
    return environment().get_template("report.html").render(all_sections(standings))
