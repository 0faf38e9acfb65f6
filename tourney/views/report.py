"""The report: one HTML file that needs nothing else."""

from html import escape

from tourney.tournament.standings import Standings
from tourney.views import wording


def render_report(standings: Standings) -> str:
    rows = "".join(f"<li>{escape(row.name)}" for row in standings.rows)
    verdict = escape(wording.verdict(standings))
    return f'<!doctype html><meta charset="utf-8"><p>{verdict}</p><ol>{rows}</ol>'
