"""The standings for scripts. Every field is a promise."""

import math
from collections.abc import Mapping
from typing import Any, assert_never

from tourney.ranking.bisection.rest import Rest
from tourney.ranking.estimates import Bound
from tourney.ranking.goal import State, pair_count
from tourney.ranking.match_score import MatchScore
from tourney.standings.bisected import BisectedCommit
from tourney.standings.judged import Judged
from tourney.standings.kinds import Bisected, Placed, Ranked, Rated, Standings, Tested, Tuned
from tourney.standings.listed import Listed
from tourney.standings.table import Gap, Row, Table
from tourney.views import cells
from tourney.views.warnings import warnings

Json = dict[str, Any]


def as_json(standings: Standings) -> Json:
    match standings:
        case Ranked():
            data = _judged(standings) | {"certified_margin": standings.certified_margin}
        case Placed():
            data = _judged(standings) | _placed(standings)
        case Tested():
            data = _judged(standings) | {"sprt": _sprt(standings)}
        case Rated():
            data = _table(standings) | {"games_left_out": standings.games_left_out}
            data["time_controls"] = dict(standings.time_controls)
        case Bisected():
            data = _bisected(standings)
        case Tuned():
            data = _tuned(standings)
        case _:
            assert_never(standings)
    data["warnings"] = [{"kind": each.kind, "text": str(each)} for each in warnings(standings)]
    return data


def _table(standings: Judged | Rated) -> Json:
    """Every key that a table has, in order, as it is where nothing is certified."""
    gaps = standings.gaps()
    return {
        "state": standings.state.value,
        "games": standings.games,
        "order": [row.name for row in standings.rows],
        "settled_pairs": 0,
        "total_pairs": pair_count(len(standings.rows)),
        "engines": [_engine(row, standings, gaps) for row in standings.rows],
        "assume": None,
        "certified_margin": None,
        "games_needed": None,
        "voided_rounds": 0,
        "warnings": [],
    }


def _judged(judged: Judged) -> Json:
    data = _table(judged) | {
        "settled_pairs": judged.summary.settled_pairs,
        "assume": judged.goal.assume,
        "games_needed": judged.games_needed,
        "voided_rounds": judged.voided_rounds,
    }
    if judged.whole_list:
        data |= {"history_games": judged.history_games, "list": _players(judged.whole_list)}
    return data


def _placed(placed: Placed) -> Json:
    """Nothing on a list is certified."""
    return {"settled_pairs": 0, "engines": _players(placed), "history_games": placed.history_games}


def _players(listed: Listed) -> list[Json]:
    groups, gaps = listed.group_numbers(), listed.gaps()
    return [
        _engine(row, listed, gaps)
        | {
            "group": groups.get(row.index, 1),
            "newcomer": listed.is_newcomer(row),
            "installed": listed.is_installed(row),
            "new_games": listed.new_games(row),
        }
        for row in listed.rows
    ]


def _sprt(tested: Tested) -> Json:
    lower, upper = tested.test.bounds
    return {
        "verdict": tested.outcome,
        "llr": _number(tested.sprt.llr, 6),
        "decision": tested.decision,
        "lower": _number(lower, 6),
        "upper": _number(upper, 6),
        **vars(tested.test),
        **_match(tested.score),
        "uncounted_games": tested.uncounted_games,
    }


def _tuned(tuned: Tuned) -> Json:
    starts = {
        name: round(option.start) if option.whole else option.start
        for name, option in tuned.tuning.options.items()
    }
    if_not_done = "running" if tuned.state is State.RUNNING else "unfinished"
    return {
        "state": "done" if tuned.complete else if_not_done,
        "games": tuned.games,
        "options": tuned.values,
        "start": starts,
        "verdict": tuned.outcome,
        "match": _match(tuned.match.score) if tuned.match else None,
    }


def _bisected(bisected: Bisected) -> Json:
    found = bisected.conviction
    drop, rest = found and found.commits[-1].against_parent, found and found.rest
    return {
        "state": bisected.state.value,
        "verdict": bisected.outcome,
        "commit": bisected.commit and bisected.commit.hash,
        "subject": bisected.commit and bisected.commit.subject,
        "games": bisected.games,
        "suspects": [commit.hash for commit in bisected.suspects],
        "drop": _match(drop) if drop else None,
        "rest": _rest(rest) if rest else None,
        "good": bisected.commits[0].hash,
        "bad": bisected.commits[-1].hash,
        "commits": [_commit(commit) for commit in bisected.commits[1:]],
        "voided_rounds": bisected.voided_rounds,
    }


def _rest(rest: Rest) -> Json:
    figures = {"elo": _number(-rest.loss, 2), "elo_error": _number(rest.error, 2)}
    return figures | {"seems_real": rest.seems_real}


def _commit(commit: BisectedCommit) -> Json:
    return {
        "commit": commit.hash,
        "subject": commit.subject,
        "chance": _number(commit.chance, 4),
        "stepped_over": commit.stepped_over,
        "against_parent": _match(commit.against_parent) if commit.against_parent else None,
    }


def _match(score: MatchScore) -> Json:
    return {
        "elo": _number(score.elo, 2),
        "elo_error": _number(score.elo_error, 2),
        **_bound(score.bound),
        "games": score.games,
        "wins": score.wins,
        "draws": score.draws,
        "losses": score.losses,
        "pentanomial": list(score.pentanomial),
    }


def _engine(row: Row, standings: Table, gaps: Mapping[int, Gap]) -> Json:
    gap, gap_error = gaps.get(row.index, (None, None))
    searches = standings.searches_of(row)
    engine = standings.session.engines.get(row.name) if isinstance(standings, Judged) else None
    built = engine.build if engine else None
    return {
        "name": row.name,
        **({"commit": built.commit} if built else {}),
        "rank_best": row.rank_best,
        "rank_worst": row.rank_worst,
        "placed": standings.is_placed(row),
        "elo": _number(row.elo, 2),
        "elo_error": _number(row.error, 2) if cells.has_error(row) else None,
        **_bound(row.bound),
        "gap_to_next": _number(gap, 2),
        "gap_error": _number(gap_error, 2),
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


def _bound(bound: Bound | None) -> Json:
    at_least, at_most = bound or Bound()
    return {"elo_at_least": _number(at_least, 2), "elo_at_most": _number(at_most, 2)}


def _number(value: float | None, digits: int) -> float | None:
    # Adding zero turns -0.0 into 0.0.
    return round(value, digits) + 0.0 if value is not None and math.isfinite(value) else None
