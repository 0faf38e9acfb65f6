"""The standings as CSV for a spreadsheet, and as Markdown for a forum."""

import re
from collections.abc import Iterator

from tourney.ranking.estimates import Bound
from tourney.standings.kinds import Ranked, Standings
from tourney.text.safe import printable
from tourney.views import cells, wording
from tourney.views.export import spreadsheet
from tourney.views.export.openbench import as_openbench
from tourney.views.warnings import warnings

_CSV_HEADER = (
    "place,name,elo,elo_error,games,wins,draws,losses,points,score,forfeits,rank_best,rank_worst,"
    "group,elo_at_least,elo_at_most\r\n"
)
# An underscore between two letters is no markup.
_MARKUP = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def as_csv(standings: Standings) -> bytes:
    groups = standings.group_numbers()
    lines = [_CSV_HEADER]
    for row, place in zip(standings.rows, standings.places(), strict=True):
        elo = round(row.elo, 2) + 0.0 if row.games else None
        error = round(row.error, 2) if cells.has_error(row) else None
        score = round(row.points / row.games, 4) if row.games else None
        results = (row.games, *row.results, row.points, score, cells.forfeits(row))
        ranks = (row.rank_best, row.rank_worst) if isinstance(standings, Ranked) else (None, None)
        ends = (end and round(end, 2) for end in row.bound or Bound())
        figures = (elo, error, *results, *ranks, groups.get(row.index, 1), *ends)
        lines.append(spreadsheet.csv_line((place, row.name, *figures)))
    return "".join(lines).encode(spreadsheet.ENCODING)


def as_markdown(standings: Standings) -> bytes:
    words = wording.describe(standings)
    title = f"**{_text(standings.title.strip())}: {_text(words.size)}**"
    doubts = (f"Warning: {warning}" for warning in warnings(standings))
    notes = [*doubts, words.statistic, words.first_line, words.terms, words.legend]
    paragraphs = [title, "\n".join(_table(standings)), *(_text(note) for note in notes if note)]
    return ("\n\n".join(paragraphs) + "\n").encode()


def _table(standings: Standings) -> Iterator[str]:
    rank: cells.Columns = {"Rank": cells.ranks} if isinstance(standings, Ranked) else {}
    columns = cells.group_column(standings) | rank | cells.columns(standings)
    yield f"| # | Engine | {' | '.join(columns)} |"
    yield "| ---: | :--- |" + " ---: |" * len(columns)
    for row, place in zip(standings.rows, standings.places(), strict=True):
        figures = " | ".join(_text(cell(row)) for cell in columns.values())
        yield f"| {place or '-'} | {_text(row.name)} | {figures} |"


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text)).translate(_ENTITIES)


FORMATS = {"csv": as_csv, "markdown": as_markdown, "openbench": as_openbench}
