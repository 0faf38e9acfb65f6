"""The standings for scripts. Every field is a promise."""

import math
from typing import Any

from tourney.ranking.goal import pair_count
from tourney.standings.table import Row, Standings
from tourney.views import cells, sprt_wording


def as_json(standings: Standings) -> dict[str, Any]:
    data: dict[str, Any] = {
        "state": standings.state.value,
        "games": standings.games,
        "order": [row.name for row in standings.rows],
        "settled_pairs": standings.proof.summary.settled_pairs if standings.proof else 0,
        "total_pairs": pair_count(len(standings.rows)),
        "engines": [_engine(row) for row in standings.rows],
    }
    if standings.sprt:
        data["sprt"] = sprt_wording.as_json(standings)
    return data


def _engine(row: Row) -> dict[str, Any]:
    return {
        "name": row.name,
        "rank_best": row.rank_best,
        "rank_worst": row.rank_worst,
        "elo": _number(row.elo, 2),
        "elo_error": _number(row.error, 2) if cells.has_error(row) else None,
        "games": row.games,
        "forfeits": cells.forfeits(row),
        "forfeits_by_cause": {str(cause): n for cause, n in sorted(row.forfeits.items())},
    }


def _number(value: float, digits: int) -> float | None:
    # Adding zero turns -0.0 into 0.0.
    return round(value, digits) + 0.0 if math.isfinite(value) else None
