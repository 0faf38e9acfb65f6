"""The formats in which a game of chess is written."""

from tourney.games.chess.pgn_writer import write_pgn
from tourney.games.record import RecordFormat

FORMATS = (RecordFormat("pgn", write_pgn),)
