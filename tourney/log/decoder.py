"""The one way from a line of the journal to a typed record."""

import json
from typing import Any, get_args

from pydantic import TypeAdapter, ValidationError

from tourney.log.bisection import LoggedCommits, SteppedOver
from tourney.log.game_records import LoggedGame, Unfinished
from tourney.log.history import LoggedHistory
from tourney.log.records import Absent, Deal, End, LoggedChoice, LoggedWarning, Void, WorkerJoined
from tourney.log.session import Session
from tourney.log.upgrade import Upgrade

Record = (
    Session
    | LoggedHistory
    | LoggedGame
    | Unfinished
    | LoggedChoice
    | Deal
    | WorkerJoined
    | LoggedWarning
    | Absent
    | LoggedCommits
    | SteppedOver
    | Void
    | End
)

_TYPES: dict[str, TypeAdapter[Any]] = {kind.TYPE: TypeAdapter(kind) for kind in get_args(Record)}
_GAME = _TYPES[LoggedGame.TYPE].validator


def line_start(record_type: str) -> bytes:
    """How we begin the line of such a record."""
    return b'{"type":"%s"' % record_type.encode()


_GAME_START = line_start(LoggedGame.TYPE)


def decode_game(line: bytes) -> LoggedGame:
    """For a line in today's format."""
    try:
        game: LoggedGame = _GAME.validate_json(line)
    except ValidationError:  # this parser is the faster, but refuses text that was not valid UTF-8
        game = _GAME.validate_python(json.loads(line))
    return game


class Decoder:
    """For one journal. It must have been given a game's session before the game."""

    def __init__(self) -> None:
        self._upgrade = Upgrade()

    def decode(self, line: bytes) -> Record:
        """Raises LookupError, TypeError, ValueError or the like for what is no record."""
        if line.startswith(_GAME_START):
            return self._upgrade.game(decode_game(line))
        fields = json.loads(line)
        if fields["type"] not in _TYPES:
            raise ValueError(f"there is no record of type {fields['type']!r}")
        if fields["type"] == Session.TYPE:
            return self._upgrade.session(fields)
        record: Record = _TYPES[fields["type"]].validate_python(fields)
        match record:
            case LoggedGame():
                return self._upgrade.game(record)
            case End():
                return self._upgrade.end(record)
        return record
