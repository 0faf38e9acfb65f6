"""Standings and logs made without engines."""

import io
import itertools
from collections import Counter

import numpy as np
from rich.console import Console

from tourney.games.registry import start_position
from tourney.games.rules import Rules
from tourney.log.decoder import Decoder
from tourney.log.game_records import game_id
from tourney.log.journal import encode
from tourney.log.state import LogState
from tourney.log.streams import pairing_of
from tourney.log.totals import GameTotals
from tourney.log.writer import JournalWriter
from tourney.ranking.goal import State
from tourney.ranking.settings import RatingSettings
from tourney.standings.builder import StandingsBuilder
from tourney.standings.conclusion import conclude
from tourney.standings.rated import Rated
from tourney.standings.table import tabulate
from tourney.views.terminal.standings import print_standings

HOSTILE = [
    "<script>document.title='hit'</script>",
    "\"'><img src=x onerror=document.title='hit'>",
    "[bold red]x[/] :smile: {{7*7}}",
    "two\nlines\r\x1b[2J\x1b]0;t\x07\u202e",
    "=1+1",
]
JAPANESE = [f"やねうら王・水匠とても長い名前の将棋エンジン改良版その{n:02}" for n in range(50)]
WINS, EVEN = bytes([4] * 60), bytes([2] * 1500)
_MOVES = {"chess": "e2e4 e7e5 g1f3", "shogi": "7g7f 3c3d 2g2f"}


def session(names, game="chess", conditions=(), identity=(), ratings=(), book=None, **ranking):
    engine = {
        "identity": {"binary": "ab" * 32, "limits.depth": 5, **dict(identity)},
        "command": "e",
    }
    return {
        "type": "session",
        "format": 2,
        "defaults": 2,
        "time": 1.7e9,
        "tourney": "0.1.0",
        "title": names[0] if names[0] in HOSTILE else "trial",
        "machine": "Linux x86_64, 2 CPUs",
        "concurrency": 2,
        "book": book,
        "book_size": book and 12,
        "conditions": {"game": game, "seed": 77, "adjudication.max_plies": 400, **dict(conditions)},
        "engines": dict.fromkeys(names, engine),
        "ranking": ranking,
        "ratings": dict(ratings),
    }


def game(first, second, number, score, reason="adjudicated_win", kind="chess", **more):
    return {
        "type": "game",
        "id": game_id(first, second, number),
        "first": first,
        "second": second,
        "round": number,
        "score": score,
        "reason": reason,
        "start": start_position(Rules(kind)),
        "opening": f"{number:x}",
        "moves": _MOVES[kind],
        "notes": "31/5/250 -20/6/1200",
        "time": 1.7e9,
        "seconds": 1.0,
        **more,
    }


def forfeit(loser, winner, number, reason="crash", words="exit status 11", **more):
    facts = {
        "engine": loser,
        "detail": words,
        "conversation": ["> go depth 5", f"< info string {words}"],
        "stderr": [f"assertion failed: {words}"],
    }
    return game(loser, winner, number, 0.0, reason, forfeit=facts, **more)


def decoded(fields, decoder=None):
    return (decoder or Decoder()).decode(encode(fields))


def log_of_results(names, results=(), records=(), **settings):
    """`results` holds, for each two names, the first's half-points in each round.

    They go straight into the totals, so that a million games take no time.
    """
    log, decoder = LogState(), Decoder()
    log.add(decoded(session(names, **settings), decoder))
    totals = log.totals
    for (one, other), rounds in dict(results).items():
        points = np.frombuffer(rounds, np.uint8)
        log.streams[pairing_of(one, other)].results += (
            points if one < other else 4 - points
        ).tobytes()
        for half_points, n in Counter(rounds).items():
            as_first, as_second = (half_points + 1) // 2, half_points // 2
            totals.scores[one, other][2 - as_first] += n
            totals.scores[other, one][as_second] += n
            for each in (as_first, as_second):
                totals.endings["repetition" if each == 1 else "checkmate"] += n
        log.counted_engines.update((one, other))
        totals.games += 2 * len(rounds)
    for record in records:
        log.add(decoded(record, decoder))
    return log


def ended(names, results=(), records=(), **settings):
    """The standings of a run whose sorter has finished, or whose budget has."""
    log = log_of_results(names, results, records, **settings)
    read = {pair: len(stream) for pair, stream in StandingsBuilder(log).streams.items()}
    return conclude(log, read, interrupted=False)


def going(names, results=(), records=(), state=State.RUNNING, **settings):
    return StandingsBuilder(log_of_results(names, results, records, **settings)).standings(state)


def chain(names, rounds=WINS):
    return dict.fromkeys(itertools.pairwise(names), rounds)


def field(names, rounds, step=15, reach=None):
    """Random results between engines `step` Elo apart, for pairs up to `reach` places apart."""
    random = np.random.default_rng(1)
    return {
        (names[i], names[j]): random.binomial(4, 1 / (1 + 10 ** ((i - j) * step / 400)), rounds)
        .astype(np.uint8)
        .tobytes()
        for i, j in itertools.combinations(range(len(names)), 2)
        if j - i <= (reach or len(names))
    }


def hostile():
    """Foreign text wherever a view can meet it."""
    records = [
        forfeit(loser, winner, 60, words=loser, worker=loser)
        for winner, loser in itertools.pairwise(HOSTILE)
    ]
    return ended(
        HOSTILE,
        chain(HOSTILE),
        records,
        book=HOSTILE[1],
        conditions={"openings.repeat": True},
        identity={f"options.{name}": name for name in HOSTILE},
        ratings={"anchor": HOSTILE[3]},
    )


def estimated(games):
    totals = GameTotals()
    for first, second, score in games:
        totals.add(first, second, score, "normal")
    names = tuple(sorted(totals.engines()))
    table = tabulate(totals, names, RatingSettings())
    return Rated(**vars(table), title="other.pgn", left_out={}, file_warnings=(), time_controls={})


def write_log(folder, records):
    folder.mkdir(exist_ok=True)
    writer = JournalWriter(folder, 0)
    for record in records:
        writer.append(encode(record))
    writer.close()
    return folder


def console(file=None, **keys):
    keys = {"width": 80, "height": 24, "force_terminal": False, "legacy_windows": False, **keys}
    return Console(file=file or io.StringIO(), _environ={"TERM": "xterm"}, **keys)


def printed(standings, width=80, **keys):
    screen = console(width=width)
    print_standings(standings, screen, **keys)
    return screen.file.getvalue()


def unwrapped(text):
    return " ".join(text.split())
