"""Whether a field's engines are all versions of one engine. In doubt, they are not.

The names in the config are the user's labels, and count for nothing.
"""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from tourney.engines import locate
from tourney.engines.spec import EngineSpec

_BUILD_WORDS = (
    "alpha|avx|avxvnni|beta|bit|bmi|build|debug|dev|dirty|git|main|master|modern|native|neon|"
    "nightly|nogit|pext|popcnt|pre|rc|release|rev|sse|v|ver|version"
)
_BUILD_WORD = re.compile(rf"(?:{_BUILD_WORDS})(?![a-z])|[0-9a-f]{{7,}}$")
_JOINED_VERSION = re.compile(rf"(?<=[a-z])[-_.]?v?\d.*|[-_](?:{_BUILD_WORDS})(?![a-z]).*")
_MASKED = re.compile(r"\$\w|<hidden>")


@dataclass(frozen=True)
class Entrant:
    spec: EngineSpec
    title: str  # what it calls itself, if anything
    family: str | None  # its sweep, or its pattern of files


def odd_one_out(field: Sequence[Entrant]) -> Entrant | None:
    """The first that is no version of the field's first engine."""
    first = field[0]
    origin = _origin(first)
    unlike = (each for each in field if _origin(each) != origin and not _are_siblings(first, each))
    return next(unlike, None)


def plain_name(title: str) -> tuple[str, ...]:
    """The words of an engine's name, without its version, its build and its authors."""
    name = title.casefold().partition(" by ")[0]
    words = re.findall(r"[^\s()\[\],]+", name)
    if not words or _MASKED.search(title):
        return ()
    is_plain = [not (_BUILD_WORD.match(word) or re.search(r"\d", word)) for word in words]
    others = (word for word, plain in zip(words[1:], is_plain[1:], strict=True) if plain)
    return (_JOINED_VERSION.sub("", words[0]), *others)


def _origin(entrant: Entrant) -> object:
    """Its name. With none of its own, it is known only by how its program is started."""
    spec = entrant.spec
    repository = spec.source and spec.source.repository
    return _own_name(entrant) or (repository, spec.command, spec.args, spec.cwd, dict(spec.env))


def _are_siblings(one: Entrant, other: Entrant) -> bool:
    """Those of one family may add their settings to their name, unless they are other programs."""
    return (
        one.family is not None
        and one.family == other.family
        and _programs(one.spec) == _programs(other.spec)
        and _own_name(one)[:1] == _own_name(other)[:1]
    )


def _own_name(entrant: Entrant) -> tuple[str, ...]:
    """Empty if an adapter has answered with its own name, for the engine that it starts."""
    name = plain_name(entrant.title)
    *wrappers, last = (plain_name(PurePath(path).stem)[:1] for path in _programs(entrant.spec))
    return () if name[:1] in wrappers and name[:1] != last else name


def _programs(spec: EngineSpec) -> list[str]:
    """Its command, and the arguments that name scripts or programs."""

    def is_program(arg: str) -> bool:
        path = locate.resolve(locate.resolve(spec.folder, spec.cwd), arg)
        if locate.is_network(path) or not os.path.isfile(path):  # noqa: PTH113
            return False
        return locate.is_script(path) or locate.program_at(path) is not None

    return [spec.command, *filter(is_program, spec.args)]
