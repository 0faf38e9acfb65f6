"""Reads a log folder. Nothing here starts an engine or changes the journal."""

import contextlib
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


def read_log(folder: Path) -> LogState:
    return read_state(JournalReader(folder))


def void_offsets(folder: Path) -> set[int]:
    """Where the games are that have been voided. It is quick for a log in which none has."""
    with contextlib.suppress(OSError), (folder / journal.NAME).open("rb") as file:
        lines = iter(lambda: file.readline(journal.MAX_LINE), b"")
        if not any(line.startswith(b'{"type":"void"') for line in lines):
            return set()
    return read_log(folder).void_offsets


def read_games(folder: Path) -> Iterator[GameRecord]:
    """Each game that counts, in the order in which they finished."""
    log, reader, voided = LogState(), JournalReader(folder), void_offsets(folder)
    for record in log.replay(reader):
        if record["type"] == "game" and reader.offset not in voided:
            yield game_at(reader, record, log)


def game_at(reader: JournalReader, record: journal.Record, log: LogState) -> GameRecord:
    """The whole of the game that the reader has just reached."""
    assert log.session
    try:
        return game_from_record(record, log.session)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise reader.damage("this game's record is not valid") from error
