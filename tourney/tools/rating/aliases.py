"""Reads `--alias OLD=NEW`."""

from collections.abc import Callable, Collection, Sequence

from tourney.errors import InputError
from tourney.text.suggestions import did_you_mean


def check_aliases(aliases: Sequence[str]) -> None:
    for alias in aliases:
        if not _splits(alias):
            raise InputError(f"--alias {alias!r}: write the two names as OLD=NEW")


def resolve_aliases(
    aliases: Sequence[str], players: Collection[str], warn: Callable[[str], None]
) -> dict[str, str]:
    """The name under which each player is rated. An alias may lead to another."""
    known = {*players, *(new for alias in aliases for _, new in _splits(alias))}
    renamed: dict[str, str] = {}
    for alias in aliases:
        # A name may itself hold "=", as in "toga-Hash=16".
        old, new = next((s for s in reversed(_splits(alias)) if s[0] in known), _splits(alias)[0])
        if old not in known:
            warn(f"--alias: {old!r} played none of these games{did_you_mean(old, players)}")
        elif old != new and renamed.setdefault(old, new) != new:
            raise InputError(f"--alias: {old!r} cannot be both {renamed[old]!r} and {new!r}")
    return {name: _final_name(name, renamed) for name in players}


def _splits(alias: str) -> list[tuple[str, str]]:
    signs = (at for at, character in enumerate(alias) if character == "=")
    pairs = ((alias[:at].strip(), alias[at + 1 :].strip()) for at in signs)
    return [(old, new) for old, new in pairs if old and new]


def _final_name(name: str, renamed: dict[str, str]) -> str:
    for _ in range(len(renamed) + 1):
        if name not in renamed:
            return name
        name = renamed[name]
    raise InputError(f"--alias: the aliases of {name!r} lead back to it")
