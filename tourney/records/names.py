"""The names under which players are rated, and signs that one player has two."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from unicodedata import normalize

from tourney.errors import InputError
from tourney.text.phrases import did_you_mean, listed

# A byte that became an escape, or a letter of UTF-8 in a file that is otherwise in Latin-1.
_UNDECODED = re.compile(r"\\x[89a-f][0-9a-f]|[ÂÃÅÐ][^\x00-\x7fÀ-ÿ]")


def plain_form(name: str) -> str:
    """What names have in common that differ only in case, spaces or Unicode form."""
    return "".join(normalize("NFKC", name).casefold().split())


def doubts(names: Sequence[str]) -> Iterator[str]:
    undecoded = [name for name in names if _UNDECODED.search(name)]
    if undecoded:
        yield f"some letters of {listed(undecoded)} cannot be read; --encoding names the encoding"
    alike = defaultdict(list)
    for name in names:
        alike[plain_form(name)].append(name)
    for group in alike.values():
        if len(group) > 1:
            yield f"{listed([*map(repr, group)])} are rated apart; --alias OLD=NEW joins them"


def check_aliases(aliases: Sequence[str]) -> None:
    for alias in aliases:
        if not _splits(alias):
            raise InputError(f"--alias {alias!r}: write the two names as OLD=NEW")


def resolve_aliases(
    aliases: Sequence[str], engines: Collection[str], warn: Callable[[str], None]
) -> dict[str, str]:
    """The name under which each engine is rated. An alias may lead to another."""
    known = {*engines, *(new for alias in aliases for _, new in _splits(alias))}
    renamed: dict[str, str] = {}
    for alias in aliases:
        # A name may itself hold "=", as in "toga-Hash=16".
        old, new = next((s for s in reversed(_splits(alias)) if s[0] in known), _splits(alias)[0])
        if old not in known:
            warn(f"--alias: {old!r} played none of these games{did_you_mean(old, engines)}")
        elif old != new and renamed.setdefault(old, new) != new:
            raise InputError(f"--alias: {old!r} cannot be both {renamed[old]!r} and {new!r}")
    return {name: _final_name(name, renamed) for name in engines}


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
