"""The standings as CSV for a spreadsheet, and as Markdown for a forum."""

import re
from collections.abc import Callable, Iterator

from tourney.standings.table import Row, Standings
from tourney.text.phrases import count
from tourney.text.safe import printable
from tourney.views import cells, sprt_wording, wording
from tourney.views.export import spreadsheet
from tourney.views.warnings import warnings

_CSV_HEADER = (
    "place,name,elo,elo_error,games,wins,draws,losses,points,score,forfeits,rank_best,rank_worst,"
    "group\r\n"
)
# An underscore between two letters is no markup.
_MARKUP = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def as_csv(standings: Standings) -> bytes:
    groups = cells.group_numbers(standings)
    lines = [_CSV_HEADER]
    for row, place in zip(standings.rows, cells.places(standings), strict=True):
        elo = round(row.elo, 2) + 0.0 if row.games else None
        error = round(row.error, 2) if cells.has_error(row) else None
        score = round(row.points / row.games, 4) if row.games else None
        results = (row.games, *row.results, row.points, score, cells.forfeits(row))
        ranks = (row.rank_best, row.rank_worst) if cells.has_ranks(standings) else (None, None)
        figures = (elo, error, *results, *ranks, groups.get(row.index, 1))
        lines.append(spreadsheet.csv_line((place, row.name, *figures)))
    return "".join(lines).encode(spreadsheet.ENCODING)


def as_markdown(standings: Standings) -> bytes:
    title = f"**{_text(standings.title.strip())}: {count(standings.games, 'game')}**"
    notes = [
        " ".join(wording.legend(standings)),
        *(f"Warning: {warning}" for warning in warnings(standings)),
        sprt_wording.llr(standings),
        wording.verdict(standings),
    ]
    paragraphs = [title, "\n".join(_table(standings)), *(_text(note) for note in notes if note)]
    return ("\n\n".join(paragraphs) + "\n").encode()


def _table(standings: Standings) -> Iterator[str]:
    columns: dict[str, Callable[[Row], str]] = {}
    if groups := cells.group_numbers(standings):
        columns["Group"] = lambda row: str(groups[row.index])
    if cells.has_ranks(standings):
        columns["Rank"] = cells.ranks
    columns |= {
        "Elo est.": lambda row: cells.elo(row, standings),
        "95%": lambda row: cells.error(row, standings),
        "Games": lambda row: f"{row.games:,}",
        "W-D-L": cells.results,
        "Score": cells.score,
    }
    if any(row.forfeits for row in standings.rows):
        columns["Forfeits"] = lambda row: f"{cells.forfeits(row):,}"
    yield f"| # | Engine | {' | '.join(columns)} |"
    yield "| ---: | :--- |" + " ---: |" * len(columns)
    for row, place in zip(standings.rows, cells.places(standings), strict=True):
        figures = " | ".join(cell(row) for cell in columns.values())
        yield f"| {place or '-'} | {_text(row.name)} | {figures} |"


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text)).translate(_ENTITIES)


FORMATS = {"csv": as_csv, "markdown": as_markdown}
