"""The report: one HTML file with no scripts, which needs nothing else.

Its size does not grow with the games, and every section has a limit on the engines that it shows.
"""

import jinja2
from markupsafe import Markup

from tourney.standings.table import Standings
from tourney.text.phrases import count
from tourney.text.safe import printable
from tourney.views import cells, sprt_wording, wording
from tourney.views.formatting import shorten
from tourney.views.report import conditions, diagram, evidence, explanation, ranges, tables

MOST_ROWS = 1000
MOST_DETAILED = 200  # engines or workers whose particulars are listed
MOST_COMPARED = 60  # engines in the sections that grow with the number of pairs


def _harmless(value: object) -> object:
    foreign = isinstance(value, str) and not isinstance(value, Markup)
    return printable(str(value)) if foreign else value


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__),
        autoescape=True,
        finalize=_harmless,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"thousands": "{:,}".format, "count": count, "cut": shorten}
    environment.globals |= {"cells": cells, "wording": wording, "sprt_wording": sprt_wording}
    return environment


def render_report(standings: Standings) -> str:
    rows, compared = standings.rows[:MOST_ROWS], standings.rows[:MOST_COMPARED]
    session = standings.session
    ranked = cells.has_ranks(standings)
    page = _environment().get_template("report.html")
    return page.render(
        standings=standings,
        session=session,
        ranked=ranked,
        rows=rows,
        compared=compared,
        most_detailed=MOST_DETAILED,
        proved=list(explanation.proved(standings)),
        unproved=list(explanation.unproved(standings)),
        ranges=ranges.Ranges(standings),
        diagram=diagram.draw(standings, compared) if ranked else None,
        charts=evidence.closest_pairs(standings) if ranked else [],
        test=evidence.sprt_chart(standings),
        cross=tables.cross_table(standings, compared),
        los=tables.los_table(standings, compared),
        endings=tables.endings(standings),
        forfeits=tables.recent_forfeits(standings),
        conditions=conditions.of_run(session) if session else {},
        engine_conditions=conditions.of_engine,
    )
