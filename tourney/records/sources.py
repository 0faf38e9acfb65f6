"""Finds the record files and the logs that some paths stand for."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from tourney.errors import FileError
from tourney.games.imported import EXTENSIONS, read_results
from tourney.games.imported_result import ImportedResult, Omission, OmittedGame
from tourney.games.time_controls import of_sides, with_time_per_move
from tourney.log import journal
from tourney.text.files import ARCHIVES, files_under, format_of
from tourney.text.phrases import listed

_UNREAD = (".jkf", ".cbh", ".cbv", ".si4", ".si5", *ARCHIVES)
_NOT_GAMES = (".toml", ".html", ".md")


def find_sources(paths: Sequence[Path], warn: Callable[[str], None]) -> list[Path]:
    """Record files and journals, each once. Raises InputError for a path that is neither."""
    sources: dict[object, Path] = {}
    for path in paths:
        files = list(_in_folder(path, warn)) if path.is_dir() else [_named(path)]
        if not files:
            warn(f"{path}: holds no log and no file in PGN, CSA or KIF")
        repeated = sum(not _add(sources, file) for file in files)
        if repeated:
            what = "it is" if len(files) == 1 else f"{repeated:,} of its files are"
            warn(f"{path}: {what} given twice, and counted once")
    return list(sources.values())


def read_source(path: Path, encoding: str | None) -> Iterator[ImportedResult | OmittedGame]:
    return read_log(path.parent) if path.name == journal.NAME else read_results(path, encoding)


def _add(sources: dict[object, Path], file: Path) -> bool:
    """False if the file is there already, under any name."""
    try:
        status = file.stat()
    except OSError:  # such as a broken link, which reading it will report
        key: object = file
    else:
        key = (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(file)
    is_new = key not in sources
    sources.setdefault(key, file)
    return is_new


def _named(path: Path) -> Path:
    try:
        path.stat()
    except OSError as error:
        raise FileError(path, None, f"cannot be read ({error.strerror})") from None
    if path.suffix.lower() == ".toml":
        return _journal_of(path)
    if path.name != journal.NAME and format_of(path) not in EXTENSIONS:
        problem = f"the name must end in one of {', '.join(EXTENSIONS)}, with or without .gz"
        raise FileError(path, None, problem)
    return path


def _journal_of(config: Path) -> Path:
    from tourney.config.toml_file import log_of, read_table
    from tourney.log.reading import no_log

    folder = log_of(config, read_table(config).get("log"))
    if not (folder / journal.NAME).is_file():
        raise no_log(folder)
    return folder / journal.NAME


def _in_folder(folder: Path, warn: Callable[[str], None]) -> Iterator[Path]:
    others = []
    for file in files_under(folder):
        if file.name == journal.NAME and file.parent != folder and _is_old_log(file.parent):
            warn(f"{file.parent}: not read, as it is from before a --fresh; name it to rate it")
        elif file.name == journal.NAME or format_of(file) in EXTENSIONS:
            if file.is_file() or not file.exists():  # a pipe would wait for ever
                yield file
        elif format_of(file) in _UNREAD:
            warn(f"{file}: not read; unpack it, or save it as PGN, CSA or KIF")
        elif file.suffix.lower() not in _NOT_GAMES and not _is_part_of_log(file, folder):
            others.append(str(file.relative_to(folder)))
    if others:
        warn(f"{folder}: not read, as not named like PGN, CSA or KIF: {listed(others)}")


def _is_part_of_log(file: Path, top: Path) -> bool:
    return any((top / folder / journal.NAME).exists() for folder in file.relative_to(top).parents)


def _is_old_log(log: Path) -> bool:
    return log.name.startswith("old-") and (log.parent / journal.NAME).exists()


def read_log(folder: Path, *, with_voided: bool = False) -> Iterator[ImportedResult | OmittedGame]:
    from tourney.log.reading import LoggedGames

    games = LoggedGames(folder)
    for logged in games:
        if not with_voided and games.is_voided:
            yield OmittedGame(games.reader.line, Omission.VOIDED, "")
            continue
        game = games.unpacked(logged, with_searches=False)
        yield ImportedResult(
            game.rules.game,
            game.first,
            game.second,
            game.score,
            game.reason,
            date=f"{game.started:%Y-%m-%d}",
            id=game.id,
            end_time=f"{game.ended:%Y-%m-%d %H:%M:%S}",
            variant=game.rules.variant or ("Chess960" if game.rules.chess960 else ""),
            time_control=of_sides(
                *map(with_time_per_move, game.time_controls, game.seconds_per_move)
            ),
        )
