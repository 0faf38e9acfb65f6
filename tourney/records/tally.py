"""Counts the games of many files: by result, by round, and by why any are left out."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from datetime import date
from functools import lru_cache
from itertools import chain, islice
from operator import attrgetter, itemgetter
from pathlib import Path

from tourney.errors import FileError, InputError, located
from tourney.games.imported_result import ImportedResult, Omission, OmittedGame
from tourney.games.time_controls import spelling
from tourney.records.copies import FileGames, game_hashes

MAX_RATED = 5000
_AT_ONCE = 1000
_MOST_WAITING = 200_000  # games whose round lacks its other game; past this they stay single
_OUR_ID = re.compile(r"[0-9a-f]{12}-\d+[ab]")
_DATE = re.compile(r"\s*([0-9]{4})(?![0-9])(?:[-./年] ?([0-9]{1,2})(?:[-./月] ?([0-9]{1,2}))?)?")
_NOT_DIGITS = re.compile(r"\D")
_TIMES = attrgetter("date", "end_time")
_FOR_PAIRING = attrgetter("first", "second", "score", "round", "id")

Key = tuple[str, str, str, float, str]  # an ImportedResult's first five fields


class Tally:
    """Names are as the files have them."""

    def __init__(
        self,
        since: date | None,
        controls: Collection[str],
        aliases: int,
        warn: Callable[[str], None],
    ) -> None:
        """With any `controls`, only games at those time controls count."""
        self.games: Counter[Key] = Counter()
        # By the names of a round's later game, and the half-points of the first of those.
        self.rounds: Counter[tuple[str, str, int]] = Counter()
        self.engines: set[str] = set()
        self.variants: set[str] = set()
        self.time_controls: Counter[str] = Counter()  # also of the games that `controls` leaves out
        self.left_out: Counter[Omission] = Counter()
        self._since, self._controls, self._warn = since, controls, warn
        self._most_engines = MAX_RATED + aliases
        self._waiting: dict[tuple[str, str, str], float] = {}
        self._known_games: set[int] = set()
        self._counted_elsewhere: set[int] = set()
        self.kinds: set[str] = set()

    def add_file(
        self, path: Path, results: Iterator[ImportedResult | OmittedGame], *, alone: bool
    ) -> FileGames:
        """A file that is `alone` is not compared with others, which saves time."""
        before, held = self.left_out.copy(), FileGames(path)
        is_empty = True
        for games in self._sound_games(path, results):
            is_empty = False
            if not alone:
                held.add(games)
            self._add(path, games)
        left_out = self.left_out - before
        repeated = left_out[Omission.REPEATED]
        if repeated:
            self._warn(f"{path}: {repeated:,} of its games were read before, and are counted once")
        if is_empty and not left_out:
            self._warn(f"{path}: holds no games")
        return held

    def remember(self, results: Iterator[ImportedResult | OmittedGame]) -> None:
        """These games are counted elsewhere, and are passed over when they are met."""
        games = (result for result in results if isinstance(result, ImportedResult))
        self._counted_elsewhere.update(key for key in map(_identity, games) if key is not None)

    def _sound_games(
        self, path: Path, results: Iterator[ImportedResult | OmittedGame]
    ) -> Iterator[list[ImportedResult]]:
        """Many at once, so that most steps of counting them need no loop in Python."""
        while True:
            batch: list[ImportedResult | OmittedGame] = []
            damage = None
            try:
                batch.extend(islice(results, _AT_ONCE))
            except FileError as error:
                damage = error
            games = [result for result in batch if type(result) is ImportedResult]
            if len(games) < len(batch):
                for result in batch:
                    if isinstance(result, OmittedGame):
                        self._omit(path, result)
            if games:
                yield games
            if damage:
                self._warn(f"{damage}; the rest of this file is left out")
            if len(batch) < _AT_ONCE:
                return

    def _omit(self, path: Path, game: OmittedGame) -> None:
        self.left_out[game.why] += 1
        if game.detail:
            self._warn(located(path, game.line, f"left out a game: {game.detail}"))

    def _add(self, path: Path, games: list[ImportedResult]) -> None:
        if self._since:
            games = [game for game in games if self._is_recent(game.date, self._since)]
        games = self._at_wanted_controls(self._new(games))
        known = len(self.games)
        self.games.update(map(itemgetter(slice(5)), games))
        for kind, first, second, _, _ in islice(reversed(self.games), len(self.games) - known):
            self.engines.update((first, second))
            self.kinds.add(kind)
        self.variants.update(map(attrgetter("variant"), games))
        if len(self.kinds) > 1:
            kinds = " and ".join(sorted(self.kinds))
            raise InputError(f"{path}: {kinds} games cannot be rated together")
        if len(self.engines) > self._most_engines:
            raise InputError(f"{path}: more than the limit of {MAX_RATED:,} players")
        self._pair(games)
        if len(self._waiting) > _MOST_WAITING:
            self._waiting.clear()

    def _at_wanted_controls(self, games: list[ImportedResult]) -> list[ImportedResult]:
        for written, number in Counter(map(attrgetter("time_control"), games)).items():
            self.time_controls[spelling(written)] += number
        if not self._controls:
            return games
        wanted = [game for game in games if spelling(game.time_control) in self._controls]
        self.left_out += Counter({Omission.OTHER_CONTROL: len(games) - len(wanted)})
        return wanted

    def _is_recent(self, written: str, since: date) -> bool:
        if why := _too_early(written, since):
            self.left_out[why] += 1
        return not why

    def _new(self, games: list[ImportedResult]) -> list[ImportedResult]:
        """Each game is looked at only if some have ids, or seem to have been seen."""
        if not any(map(attrgetter("id"), games)):
            if ":" not in "".join(chain.from_iterable(map(_TIMES, games))):
                return games
            keys = set(game_hashes(games))
            if (
                len(keys) == len(games)
                and keys.isdisjoint(self._known_games)
                and keys.isdisjoint(self._counted_elsewhere)
            ):
                self._known_games |= keys
                return games
        return [game for game in games if self._is_new(game)]

    def _is_new(self, game: ImportedResult) -> bool:
        key = _identity(game)
        if key is None:
            return True
        if key in self._counted_elsewhere:
            return False
        if key in self._known_games:
            self.left_out[Omission.REPEATED] += 1
            return False
        self._known_games.add(key)
        return True

    def _pair(self, games: list[ImportedResult]) -> None:
        if not any(map(attrgetter("round"), games)) and not any(map(attrgetter("id"), games)):
            return
        waiting, rounds = self._waiting, []
        for first, second, score, round_, id_ in map(_FOR_PAIRING, games):
            if id_ and _OUR_ID.fullmatch(id_):
                round_ = id_[:-1]
            if not round_:
                continue
            other = waiting.pop((second, first, round_), None)
            if other is None:
                waiting[first, second, round_] = score
            else:
                rounds.append((first, second, int(2 * (score + 1 - other))))
        self.rounds.update(rounds)


def _identity(game: ImportedResult) -> int | None:
    """Our own games are known by their ids, and others by their moves and time of day."""
    if game.id and _OUR_ID.fullmatch(game.id):
        return hash((game.id, _NOT_DIGITS.sub("", game.end_time)[:14], game.score))
    if game.plies > 1 and (game.end_time or game.date).count(":") > 1:
        return next(game_hashes([game]))
    return None


@lru_cache(maxsize=4096)
def _too_early(written: str, since: date) -> Omission | None:
    """A date may lack its day or month, as in `2024.??.??`, and still be known to be later."""
    found = _DATE.match(written)
    known = tuple(int(part) for part in found.groups() if part and int(part)) if found else ()
    limit = since.year, since.month, since.day
    if known < limit[: len(known)]:
        return Omission.EARLIER
    return None if (*known, 1, 1, 1)[:3] >= limit else Omission.UNDATED
