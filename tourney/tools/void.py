"""Sets whole rounds aside, by appending a record to the log. Nothing is deleted."""

import contextlib
import math
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from tourney.errors import InputError
from tourney.log.folder import locked
from tourney.log.game_records import GameTry
from tourney.log.journal import encode
from tourney.log.reader import JournalReader
from tourney.log.reading import known_ending, no_log, require_engines
from tourney.log.records import Void
from tourney.log.saved_report import withdraw_report
from tourney.log.state import LogState
from tourney.log.streams import pairing_of
from tourney.log.totals import Pairing
from tourney.log.writer import JournalWriter


@dataclass(frozen=True)
class Voided:
    rounds: int
    games: int
    games_left: int


def void_rounds(
    folder: Path,
    engine: str,
    ending: str | None = None,
    since: float | None = None,
    before: float | None = None,
) -> Voided:
    """Voids each round that has a game of the engine's which passes all the filters.

    An ending that is a forfeit means a forfeit by this engine, not by its opponent. A try at a
    game that was then played again counts as a game here.
    """
    ending = known_ending(ending) if ending is not None else None

    def chosen(game: GameTry) -> bool:
        return (
            engine in (game.first, game.second)
            and (ending is None or (ending in game.endings and game.offender in (None, engine)))
            and (since or -math.inf) <= game.time < (math.inf if before is None else before)
        )

    with locked(folder):
        log, reader = LogState(), JournalReader(folder)
        found: set[tuple[Pairing, int]] = set()
        for record in log.replay(reader):
            if isinstance(record, GameTry) and chosen(record):
                found.add((pairing_of(record.first, record.second), record.round))
            elif isinstance(record, Void):
                for one, other, numbers in record.rounds:
                    found -= {(pairing_of(one, other), number) for number in numbers}
        if not log.session:
            raise no_log(folder)
        if log.session.tuning:
            raise InputError(f"{folder} is the log of a tuning, whose rounds cannot be voided")
        require_engines({engine}, log)
        rounds: defaultdict[Pairing, set[int]] = defaultdict(set)
        for pairing, number in sorted(found):
            rounds[pairing].add(number)
        void = Void(
            time=round(time.time(), 3),
            engine=engine,
            ending=ending,
            since=since,
            before=before,
            rounds=[(*pairing, sorted(numbers)) for pairing, numbers in rounds.items()],
        )
        if rounds:
            withdraw_report(folder)
            with contextlib.closing(JournalWriter(folder, reader.sound_bytes)) as writer:
                writer.append(encode(void.as_json()))
                writer.sync()
    games = sum(
        log.streams[pairing].has(number, leg)
        for pairing, numbers in rounds.items()
        for number in numbers
        for leg in (0, 1)
    )
    return Voided(void.round_count, games, log.totals.games - games)
