"""Finds the files whose games are all in another file, in a row and in the same words.

Such a file is a copy, an earlier copy of one that has grown, or a part of one that was joined from
several. But short records can be alike by chance, so a file must have enough in it to tell.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter
from pathlib import Path

from tourney.games.imported_result import ImportedResult

# Of a file's games and plies together: to be a copy of the start of a file, or of any part of it.
_ENOUGH_AT_START, _ENOUGH_ANYWHERE = 10, 50
_FEWEST_DIFFERENT = 3  # short records; a run of one engine's wins begins many files
_HEAD_FIELDS = ("first", "second", "score", "date", "end_time", "id", "tags")
_HEAD, _WHOLE = attrgetter(*_HEAD_FIELDS), attrgetter(*_HEAD_FIELDS, "last_moves")


def game_hashes(games: Sequence[ImportedResult]) -> Iterator[int]:
    return map(hash, map(_WHOLE, games))


class FileGames:
    """A file's games, each as a hash of its head and a hash of its moves."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.heads, self.moves = array("q"), array("q")
        self.plies = 0
        self.is_cut = False  # in its last game, as a copy made while that was being written is

    def __len__(self) -> int:
        return len(self.heads)

    def add(self, games: Sequence[ImportedResult]) -> None:
        self.heads.extend(map(hash, map(_HEAD, games)))
        self.moves.extend(map(hash, map(attrgetter("last_moves"), games)))
        self.plies += sum(map(attrgetter("plies"), games))
        last = games[-1]
        self.is_cut = last.game == "chess" and not last.last_moves.endswith(("1-0", "0-1", "1/2"))

    def is_part_of(self, other: "FileGames", at: int) -> bool:
        whole = len(self) - self.is_cut
        if self.heads != other.heads[at : at + len(self)]:
            return False
        if self.moves[:whole] != other.moves[at : at + whole]:
            return False
        return len(self) == len(other) or self._is_varied()

    def _is_varied(self) -> bool:
        has_long_games = self.plies >= _ENOUGH_AT_START * len(self)
        different = set(zip(self.heads, self.moves, strict=True))
        return has_long_games or len(different) >= _FEWEST_DIFFERENT


def find_copies(files: Sequence[FileGames]) -> dict[FileGames, FileGames]:
    """Each copy, with the file that has its games. Of two equal files, the first is kept."""
    telling = [file for file in files if _size(file) >= _ENOUGH_AT_START]
    first_games = {(file.heads[0], file.moves[0]) for file in telling}
    # Where each of those games is in the files that are kept.
    starts = defaultdict[tuple[int, int], list[tuple[FileGames, int]]](list)
    insides = defaultdict[tuple[int, int], list[tuple[FileGames, int]]](list)
    copies = {}
    for file in sorted(telling, key=lambda file: (-len(file), file.is_cut)):
        first = file.heads[0], file.moves[0]
        places = starts[first] + (insides[first] if _size(file) >= _ENOUGH_ANYWHERE else [])
        original = next((other for other, at in places if file.is_part_of(other, at)), None)
        if original:
            copies[file] = original
            continue
        for at, game in enumerate(zip(file.heads, file.moves, strict=True)):
            if game in first_games:
                (insides if at else starts)[game].append((file, at))
    return copies


def lookalikes(files: Sequence[FileGames]) -> Iterator[tuple[FileGames, FileGames]]:
    """Each file of several games that equals an earlier one but is too short to tell, with that."""
    seen: dict[bytes, FileGames] = {}
    for file in files:
        if len(file) > 1 and _size(file) < _ENOUGH_AT_START:
            earlier = seen.setdefault(file.heads.tobytes() + file.moves.tobytes(), file)
            if earlier is not file:
                yield file, earlier


def _size(file: FileGames) -> int:
    return len(file) + file.plies
