"""From `[each]` and the `[[engine]]` sections to one spec an engine, with families expanded."""

import glob
import itertools
import math
import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from tourney.config.config import FamilyMember
from tourney.config.revisions import Revision, revisions_of
from tourney.config.schema import MAX_ENGINES, MAX_NAME, ConfigFile, EngineSection, LimitsSection
from tourney.config.validation import engine_label
from tourney.engines.limits import Limits
from tourney.engines.locate import resolve
from tourney.engines.spec import EngineSpec, RemoteBuild
from tourney.errors import InputError
from tourney.text.phrases import did_you_mean
from tourney.text.safe import one_line

CHECKPOINT, REVISION = "checkpoint", "revision"
# `[each]`, families and placeholders multiply a config, so what it expands to has a limit too.
_MAX_EXPANDED = 16_000_000  # characters
_VALUE_COST = 32  # what a value counts for, besides its characters
_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
_WILDCARD = re.compile(r"[*?[]")
_FILE_KEYS, _REVISION_KEYS = ("file", "stem", "dir"), (REVISION, "commit")
_DIGITS = re.compile(r"([0-9]+)")


@dataclass(frozen=True)
class ExpandedEngine:
    spec: EngineSpec
    label: str  # of its section, for messages
    own_limits: bool
    snapshot: bool
    member: FamilyMember | None = None


def expand(file: ConfigFile, folder: Path, growing: bool) -> tuple[list[ExpandedEngine], list[str]]:
    """The engines and the mistakes. In a `growing` field a glob may match nothing yet."""
    engines: list[ExpandedEngine] = []
    problems: list[str] = []
    size = 0
    for index, own in enumerate(file.engine):
        section = _with_defaults(own, file.each)
        spec = _spec(section, file.limits, folder)
        label = engine_label(index, spec.name)
        snapshot = section.snapshot and not section.revisions  # a build never changes
        engine = ExpandedEngine(spec, label, section.limits is not None, snapshot)
        problems += (f"{label}, {problem}" for problem in _key_problems(own, section))
        try:
            room = MAX_ENGINES - len(engines) - (len(file.engine) - index - 1)
            is_family = section.sweep or section.files or section.revisions
            family = _Family(engine, section, room, growing) if is_family else None
            size += family.size() if family else _size(spec, 0)
            if size > _MAX_EXPANDED:
                limit = f"{_MAX_EXPANDED // 10**6} MB"
                return [], [f"{label}: written out in full, the engines pass the limit of {limit}"]
            engines += family.members() if family else [engine]
        except InputError as error:
            problems.append(f"{label}, {error}")
    return engines, problems


def _key_problems(own: EngineSection, section: EngineSection) -> Iterator[str]:
    if section.revisions:
        if section.snapshot and section.files:
            yield "snapshot: cannot keep the `files` of an engine that has `revisions`"
    elif own.repository is not None or own.build is not None:
        yield 'revisions: name the commits to build, such as ["v1.0", "main"]'
    elif section.command is None:
        yield "command: missing"


def merged_options(shared: Mapping[str, str], own: Mapping[str, str]) -> dict[str, str]:
    """Option names are the same in any letter case."""
    replaced = {name.lower() for name in own}
    return {name: value for name, value in shared.items() if name.lower() not in replaced} | {**own}


def _with_defaults(own: EngineSection, each: EngineSection) -> EngineSection:
    defaults = {key: getattr(each, key) for key in each.model_fields_set - own.model_fields_set}
    merged = {"options": merged_options(each.options, own.options), "env": each.env | own.env}
    return own.model_copy(update=defaults | merged)


def _spec(engine: EngineSection, shared: LimitsSection, folder: Path) -> EngineSpec:
    limits = Limits(**{key: value for key, value in engine.limits or shared if value is not None})
    if engine.limits and engine.limits.time_margin is None and shared.time_margin is not None:
        limits = replace(limits, time_margin=shared.time_margin)
    return EngineSpec(
        name=engine.name or _default_name(engine),
        command=engine.command or "",
        limits=limits,
        folder=str(folder),
        args=tuple(engine.args),
        cwd=engine.cwd,
        env=engine.env,
        options=engine.options,
        ponder=engine.ponder,
        restart=engine.restart,
        protocol=engine.protocol,
        force=engine.force,
        elsewhere=tuple(RemoteBuild(**dict(build)) for build in engine.elsewhere),
    )


def _default_name(engine: EngineSection) -> str:
    words = ["{revision}"] if engine.revisions else []
    if engine.files:
        folder, _, file = engine.files.replace("\\", "/").rpartition("/")
        in_folders = _WILDCARD.search(folder) and not _WILDCARD.search(file)
        words.append("{dir}" if in_folders else "{stem}")
    words = words or [resolve("", engine.command or "").stem]
    return " ".join([*words, *(f"{option}={{{option}}}" for option in engine.sweep)])


def _texts(spec: EngineSpec) -> list[str]:
    pairs = (*spec.options.items(), *spec.env.items())
    remote = (text or "" for build in spec.elsewhere for text in (build.command, build.cwd))
    return [spec.name, spec.command, spec.cwd, *spec.args, *itertools.chain(*pairs), *remote]


def _size(spec: EngineSpec, longest_value: int) -> int:
    """At least its characters, once values of up to this length are filled in."""
    return sum(_VALUE_COST + len(text) + text.count("{") * longest_value for text in _texts(spec))


class _Family:
    """An `[[engine]]` with `sweep`, `files` or `revisions`. Its mistakes raise InputError."""

    def __init__(
        self, template: ExpandedEngine, section: EngineSection, room: int, growing: bool
    ) -> None:
        self._template, self._sweep = template, section.sweep
        self._folder = Path(template.spec.folder)
        self._keys = [*section.sweep, *(_FILE_KEYS if section.files else ())]
        self._keys += _REVISION_KEYS if section.revisions else ()
        self._check_placeholders(section)
        self._revisions: Sequence[Revision | None] = [None]
        if section.revisions:
            self._revisions = revisions_of(section, self._folder, growing)
        self._files: Mapping[str, int] = {"": 0}  # each with its number
        if section.files:
            paths = matches(section.files, self._folder, MAX_ENGINES + 1)
            if not paths and not growing:
                raise InputError(f"files: {section.files!r} matches nothing in {self._folder}")
            self._files = dict(zip(paths, checkpoint_numbers(paths), strict=True))
        self._count = math.prod(map(len, (self._revisions, self._files, *section.sweep.values())))
        if self._count > room:
            key = "files" if len(self._files) > 1 else "sweep"
            key = "revisions" if len(self._revisions) > 1 else key
            exact = len(self._files) <= MAX_ENGINES and self._count < 10**9
            many = f"{self._count:,}" if exact else f"more than {MAX_ENGINES}"
            raise InputError(
                f"{key}: makes {many} engines, and the limit is {MAX_ENGINES} in the whole config"
            )

    def size(self) -> int:
        values = [*self._files, *itertools.chain(*self._sweep.values())]
        values += (revision.name for revision in self._revisions if revision)
        longest = max(map(len, values), default=0) + len(str(self._folder))
        swept = sum(_VALUE_COST + len(option) for option in self._sweep)
        return self._count * (_size(self._template.spec, longest) + swept)

    def members(self) -> list[ExpandedEngine]:
        members = list(self._members())
        for name, count in Counter(member.spec.name for member in members).items():
            if count > 1:
                raise InputError(f"name: {count} of its engines would be {name!r}; {self._hint()}")
            if not 0 < len(name.strip()) <= MAX_NAME:
                raise InputError(f"name: {name!r:.60} should have from 1 to {MAX_NAME} characters")
        return members

    def _check_placeholders(self, section: EngineSection) -> None:
        spec, known = self._template.spec, [key.lower() for key in self._keys]
        for key, count in Counter(known).items():
            if count > 1:
                raise InputError(f"sweep: {key!r} is given twice")
        for option, values in self._sweep.items():
            if len(set(values)) < len(values):
                raise InputError(f"sweep.{option}: a value is listed twice")
        for key in _PLACEHOLDER.findall(section.name or ""):
            if key.lower() not in known:
                hint = did_you_mean(key, self._keys)
                raise InputError(f"name: there is nothing to fill in for {{{key}}}{hint}")
        used = {key.lower() for text in _texts(spec)[1:] for key in _PLACEHOLDER.findall(text)}
        if section.files and not used & {*_FILE_KEYS}:
            raise InputError(
                "files: nothing passes the file to the engine; put {file} in its command, args "
                'or options, as in options = { EvalFile = "{file}" }'
            )

    def _hint(self) -> str:
        name = self._template.spec.name.lower()
        missing = [option for option in self._sweep if f"{{{option.lower()}}}" not in name]
        if len(self._files) > 1 and "{file}" not in name:
            values = [self._file_values(path) for path in self._files]
            distinct = (k for k in ("stem", "dir") if len({v[k] for v in values}) == len(values))
            missing.append(next((key for key in distinct if f"{{{key}}}" not in name), "file"))
        if len(self._revisions) > 1 and "{revision}" not in name:
            missing.append(REVISION)
        keys = " and ".join(f"{{{key}}}" for key in missing)
        return f"put {keys} in the name" if keys else "put a separator between its values"

    def _members(self) -> Iterator[ExpandedEngine]:
        for revision, (path, number) in itertools.product(self._revisions, self._files.items()):
            if one_line(path) != path:
                raise InputError(f"files: {path!r} holds a character that cannot be printed")
            own = {REVISION: revision.name} if revision else {}
            own |= {CHECKPOINT: str(number)} if path else {}
            file = self._folder / path if path else None
            is_inside = bool(revision and revision.is_inside_range)
            for values in itertools.product(*self._sweep.values()):
                swept = dict(zip(self._sweep, values, strict=True))
                member = FamilyMember(self._template.spec.name, swept | own, file, is_inside)
                spec = self._filled(swept, path, revision)
                yield replace(self._template, spec=spec, member=member)

    def _file_values(self, path: str) -> dict[str, str]:
        folder = Path(os.path.normpath(self._folder / path)).parent
        return {"file": path, "stem": Path(path).stem, "dir": folder.name}

    def _filled(self, swept: Mapping[str, str], path: str, revision: Revision | None) -> EngineSpec:
        spec = self._template.spec
        values = {option.lower(): value for option, value in swept.items()}
        values |= self._file_values(path) if path else {}
        if revision:
            values |= {REVISION: revision.name, "commit": revision.source.commit.short}

        def fill(text: str, file: str = path) -> str:
            known = values | {"file": file} if path else values
            return _PLACEHOLDER.sub(lambda found: known.get(found[1].lower(), found[0]), text)

        # The engine looks for the file from its own working folder, and a bare command on PATH.
        file = path if spec.cwd == "." and not revision else (self._folder / path).as_posix()
        program = path if "/" in path else f"./{path}"
        options = {name: fill(value, file) for name, value in spec.options.items()}
        return replace(
            spec,
            name=fill(spec.name),
            command=fill(spec.command, program),
            cwd=fill(spec.cwd),
            args=tuple(fill(arg, file) for arg in spec.args),
            env={name: fill(value, file) for name, value in spec.env.items()},
            options=merged_options(options, swept),
            checkpoint=path or None,
            source=revision.source if revision else None,
            elsewhere=tuple(
                replace(build, command=fill(build.command), cwd=build.cwd and fill(build.cwd))
                for build in spec.elsewhere
            ),
        )


def matches(pattern: str, folder: Path, most: int) -> list[str]:
    """Up to `most` paths in natural order: from `folder`, unless the pattern is absolute."""
    pattern = os.path.expanduser(pattern.replace("\\", "/"))  # noqa: PTH111
    found = glob.iglob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207 (takes any path)
    return sorted({Path(path).as_posix() for path in islice(found, most)}, key=_natural_key)


def checkpoint_numbers(paths: Sequence[str]) -> list[int]:
    """The first number in the paths that tells them all apart, or else each one's place."""
    found = [[int(digits) for digits in _DIGITS.findall(path)] for path in paths]
    if len(found) == 1:
        return found[0][-1:] or [1]
    columns = (list(column) for column in zip(*found, strict=False))
    places = list(range(1, len(paths) + 1))
    return next((column for column in columns if len(set(column)) == len(paths)), places)


def _natural_key(path: str) -> tuple[list[str | int], str]:
    parts = _DIGITS.split(path.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], path
