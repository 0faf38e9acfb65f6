"""The standings as CSV for a spreadsheet, and as Markdown for a forum."""

import re
from collections.abc import Iterator

from tourney.ranking.estimates import Bound
from tourney.standings.kinds import Bisected, Ranked, Standings
from tourney.standings.listed import Listed
from tourney.standings.table import Row, Table
from tourney.text.safe import printable
from tourney.views import cells, wording
from tourney.views.export import spreadsheet
from tourney.views.export.openbench import as_openbench
from tourney.views.warnings import warnings
from tourney.views.wording.bisected import figures

_CSV_HEADER = (
    "place,name,elo,elo_error,games,wins,draws,losses,points,score,forfeits,rank_best,rank_worst,"
    "group,elo_at_least,elo_at_most,gap_to_next,gap_error"
)
_LIST_HEADER = ",newcomer,installed,new_games"
# An underscore between two letters is no markup.
_MARKUP = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def as_csv(standings: Standings) -> bytes:
    """Under a ranking, the history's other players follow with no place."""
    listed = standings if isinstance(standings, Listed) else _history(standings)
    groups, places = (listed or standings).group_numbers(), cells.places(standings)
    others = [row for row in listed.rows if row.index not in places] if listed else []
    gaps = standings.gaps()
    lines = [_CSV_HEADER + _LIST_HEADER * bool(listed) + "\r\n"]
    for row in (*standings.rows, *others):
        elo = round(row.elo, 2) + 0.0 if cells.has_elo(row) else None
        error = round(row.error, 2) if cells.has_error(row) else None
        score = round(row.points / row.games, 4) if row.games else None
        results = (row.games, *row.results, row.points, score, cells.forfeits(row))
        is_ranked = isinstance(standings, Ranked) and row.index in places
        ranks = (row.rank_best, row.rank_worst) if is_ranked else (None, None)
        ends = (end and round(end, 2) for end in row.bound or Bound())
        gap = [round(part, 2) + 0.0 for part in gaps.get(row.index, ())] or (None, None)
        figures = (elo, error, *results, *ranks, groups.get(row.index, 1), *ends, *gap)
        marks = _marks(row, listed) if listed else ()
        lines.append(spreadsheet.csv_line((places.get(row.index), row.name, *figures, *marks)))
    return "".join(lines).encode(spreadsheet.ENCODING)


def _history(standings: Standings) -> Listed | None:
    return standings.whole_list if isinstance(standings, Ranked) else None


def _marks(row: Row, listed: Listed) -> tuple[int, int, int]:
    return int(listed.is_newcomer(row)), int(listed.is_installed(row)), listed.new_games(row)


def as_markdown(standings: Standings) -> bytes:
    words = wording.describe(standings)
    title = f"**{_text(standings.title.strip())}: {_text(words.size)}**"
    doubts = (f"Warning: {warning}" for warning in warnings(standings))
    notes = [*doubts, words.statistic, words.first_line, words.terms, words.legend]
    table = _suspects(standings) if isinstance(standings, Bisected) else _table(standings)
    paragraphs = [title, "\n".join(table), *(_text(note) for note in notes if note)]
    history = _history(standings)
    if history:
        paragraphs += [wording.WHOLE_LIST, "\n".join(_table(history))]
    return ("\n\n".join(filter(None, paragraphs)) + "\n").encode()


def _table(standings: Table) -> Iterator[str]:
    own: cells.Columns = {"Rank": cells.ranks} if isinstance(standings, Ranked) else {}
    if isinstance(standings, Listed):
        own = cells.list_columns(standings)
    columns = cells.group_column(standings) | own | cells.columns(standings)
    yield f"| # | Engine | {' | '.join(columns)} |"
    yield "| ---: | :--- |" + " ---: |" * len(columns)
    for row, place in zip(standings.rows, standings.places(), strict=True):
        figures = " | ".join(_text(cell(row)) for cell in columns.values())
        name = _text(row.name)
        if cells.is_newcomer(row, standings):
            name = f"**{name.strip()} (new)**"
        yield f"| {place or '-'} | {name} | {figures} |"


def _suspects(bisected: Bisected) -> Iterator[str]:
    for number, commit in enumerate(bisected.suspects):
        columns = figures(commit)
        if not number:
            yield f"| Commit | Subject | {' | '.join(columns)} |"
            yield "| :--- | :--- |" + " ---: |" * len(columns)
        yield f"| {' | '.join(map(_text, (commit.name, commit.subject, *columns.values())))} |"


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text)).translate(_ENTITIES)


FORMATS = {"csv": as_csv, "markdown": as_markdown, "openbench": as_openbench}
