"""Reads a log folder. Nothing here starts an engine or changes the journal."""

from collections import deque
from collections.abc import Iterator
from pathlib import Path

from tourney.config.toml_file import log_of, read_table
from tourney.errors import InputError
from tourney.games.record import GameRecord
from tourney.log import journal
from tourney.log.game_records import game_record
from tourney.log.journal import Reader
from tourney.log.state import Ledger


def find(target: Path) -> Path:
    """The log folder that a config file, a log folder or a journal stands for."""
    if target.is_dir():
        folder = target
    elif target.name == journal.NAME:
        folder = target.parent
    else:
        folder = log_of(target, read_table(target).get("log"))
    if not (folder / journal.NAME).is_file():
        raise _no_log(folder)
    return folder


def _no_log(folder: Path) -> InputError:
    return InputError(f"there is no log in {folder} yet; `tourney run` starts one")


def read_ledger(reader: Reader) -> Ledger:
    ledger = Ledger()
    deque(ledger.replay(reader), maxlen=0)
    return ledger


def read_games(folder: Path) -> Iterator[GameRecord]:
    """Each game once, in the order in which they finished."""
    ledger, reader = Ledger(), Reader(folder)
    for record in ledger.replay(reader):
        if record["type"] == "game":
            yield game_at(reader, record, ledger)


def game_at(reader: Reader, entry: journal.Record, ledger: Ledger) -> GameRecord:
    """The whole of the game that the reader has just reached."""
    assert ledger.session
    try:
        return game_record(entry, ledger.session)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise reader.damage("this game makes no sense") from error
