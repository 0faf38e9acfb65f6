"""Reads a log folder. Nothing here starts an engine or changes the journal."""

from collections import deque
from collections.abc import Iterator
from pathlib import Path

from tourney.errors import InputError
from tourney.games.record import GameRecord
from tourney.log import journal
from tourney.log.game_records import game_from_record
from tourney.log.journal import JournalReader
from tourney.log.state import LogState


def no_log(folder: Path) -> InputError:
    return InputError(f"there is no log in {folder} yet; `tourney run` starts one")


def read_state(reader: JournalReader) -> LogState:
    log = LogState()
    deque(log.replay(reader), maxlen=0)
    return log


def read_games(folder: Path) -> Iterator[GameRecord]:
    """Each game once, in the order in which they finished."""
    log, reader = LogState(), JournalReader(folder)
    for record in log.replay(reader):
        if record["type"] == "game":
            yield game_at(reader, record, log)


def game_at(reader: JournalReader, entry: journal.Record, log: LogState) -> GameRecord:
    """The whole of the game that the reader has just reached."""
    assert log.session
    try:
        return game_from_record(entry, log.session)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise reader.damage("this game makes no sense") from error
