"""The standings for scripts. Every field is a promise."""

import math
from typing import Any

from tourney.ranking.goal import pair_count
from tourney.standings.table import Row, Standings
from tourney.views import cells, sprt_wording
from tourney.views.warnings import warnings


def as_json(standings: Standings) -> dict[str, Any]:
    data: dict[str, Any] = {
        "state": standings.state.value,
        "games": standings.games,
        "order": [row.name for row in standings.rows],
        "settled_pairs": standings.proof.summary.settled_pairs if standings.proof else 0,
        "total_pairs": pair_count(len(standings.rows)),
        "engines": [_engine(row, standings) for row in standings.rows],
        "assume": standings.session and standings.session.ranking.assume,
        "certified_margin": standings.certified_margin,
        "games_needed": standings.games_needed,
        "voided_rounds": standings.voided_rounds,
        "warnings": [{"kind": each.kind, "text": str(each)} for each in warnings(standings)],
    }
    if not standings.session:
        data["games_left_out"] = sum(standings.left_out.values())
    if standings.sprt:
        data["sprt"] = sprt_wording.as_json(standings)
    return data


def _engine(row: Row, standings: Standings) -> dict[str, Any]:
    searches = standings.searches_of(row)
    return {
        "name": row.name,
        "rank_best": row.rank_best,
        "rank_worst": row.rank_worst,
        "placed": standings.is_placed(row),
        "elo": _number(row.elo, 2),
        "elo_error": _number(row.error, 2) if cells.has_error(row) else None,
        "games": row.games,
        **row.results._asdict(),
        "score_as_first": _number(row.as_first.score, 4),
        "score_as_second": _number(row.as_second.score, 4),
        "mean_depth": _number(searches.mean_depth, 2),
        "nps": searches.nps and round(searches.nps),
        "seconds_per_move": _number(searches.seconds_per_move, 6),
        "forfeits": cells.forfeits(row),
        "forfeits_by_cause": {str(cause): n for cause, n in sorted(row.forfeits.items())},
    }


def _number(value: float | None, digits: int) -> float | None:
    # Adding zero turns -0.0 into 0.0.
    return round(value, digits) + 0.0 if value is not None and math.isfinite(value) else None
