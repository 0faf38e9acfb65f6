"""An engine's settings as a log holds them."""

import os
from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import Path

from tourney.admission.examination import Examination
from tourney.engines import locate, secrets
from tourney.engines.identity.labels import Labels, real
from tourney.engines.identity.observer import Observation
from tourney.engines.spec import EngineSpec
from tourney.log.logged_engine import Identity, LoggedEngine, LoggedLimits
from tourney.log.records import Facts, set_only

Values = Mapping[str, str]
Covers = Callable[[Path], bool]  # whether an engine's contents stand for the file or folder


def _covered_by(spec: EngineSpec, observation: Observation) -> Covers:
    labels = Labels(spec)
    loaded = [f"{real(path)}/" for path in observation.stamps.loaded]

    def covers(path: Path) -> bool:
        resolved = real(path)
        is_written = labels.of(resolved) in observation.contents.written
        return is_written or any(each.startswith(f"{resolved}/") for each in loaded)

    return covers


def plain_identity(spec: EngineSpec, binary: str, covers: Covers = lambda _: False) -> Identity:
    """With its secrets. A file that is known by its contents is named without its folder."""

    def is_covered(value: str) -> bool:
        path = locate.named_path(spec, value)
        return path is not None and covers(path)

    def portable(value: str) -> str:
        return _without_folder(value) if locate.parts(spec, value) or is_covered(value) else value

    def search_path(paths: str) -> str:
        """It often names the engine's own folder, which may be renamed."""
        parts = ("<path>" if is_covered(part) else part for part in paths.split(os.pathsep))
        return os.pathsep.join(parts)

    limits = asdict(spec.limits) | {"tc": spec.limits.tc and str(spec.limits.tc)}
    if not spec.limits.timed:
        del limits["time_margin"]
    return Identity(
        binary=binary,
        args=[portable(arg) for arg in spec.args],
        cwd=None if spec.cwd == "." else spec.cwd,
        protocol=spec.protocol if spec.protocol == "xboard" else None,
        ponder=spec.ponder,
        restart=spec.restart,
        limits=LoggedLimits.model_validate(limits),
        options={name: portable(value) for name, value in spec.options.items()},
        env={name: search_path(paths) for name, paths in spec.env.items()},
    )


def identity_like(logged: LoggedEngine | None, spec: EngineSpec, found: Examination) -> Identity:
    """With the logged fingerprint, and each setting in the logged form if it has several.

    A path may be logged whole, if nothing was known of its file at the time. An option that the
    config left alone may since have been set to the value that it had.
    """
    covers = _covered_by(spec, found.observation)
    if not logged:
        return plain_identity(spec, found.fingerprint, covers).sealed()
    old = logged.identity
    short = plain_identity(spec, old.binary, covers).sealed()
    whole = plain_identity(spec, old.binary).sealed()
    args = short.args
    if len(old.args) == len(args):
        forms = zip(old.args, args, whole.args, strict=True)
        args = [long if secrets.same(was, long) else arg for was, arg, long in forms]
    cwd = old.cwd if old.cwd and short.cwd and _has_moved(old.cwd, spec, covers) else short.cwd
    options = _as_they_were(logged, _like(old.options, short.options, whole.options), found)
    env = _like(old.env, short.env, whole.env)
    return short.model_copy(update={"args": args, "cwd": cwd, "options": options, "env": env})


def _like(old: Values, short: Values, whole: Values) -> Values:
    before = _by_lower_case(old)
    logged_whole = (name for name in whole if secrets.same(before.get(name.lower()), whole[name]))
    return {**short, **{name: whole[name] for name in logged_whole}}


def _as_they_were(logged: LoggedEngine, options: Values, found: Examination) -> Values:
    """An option that only states a value which the engine had anyway is as the log has it."""
    old = _by_lower_case(logged.identity.options)
    had = _by_lower_case({option.name: option.default for option in found.check.options}) | old
    had |= _by_lower_case({name: v for name, v in (logged.played_with or {}).items() if v})
    restated = {name for name, value in options.items() if value == had.get(name.lower())}
    kept = {name: old.get(name.lower()) if name in restated else v for name, v in options.items()}
    return set_only(kept)


def _by_lower_case(values: Values) -> dict[str, str]:
    return {name.lower(): value for name, value in values.items()}


def as_written(spec: EngineSpec, identity: Identity) -> Facts | None:
    """The config's keys that `identity` shortens or leaves out."""
    keys: Facts = {"args": list(spec.args) or None, "cwd": spec.cwd != "." and spec.cwd}
    keys |= {"force": spec.force} | {f"options.{k}": v for k, v in spec.options.items()}
    written, logged = secrets.shown(set_only(keys)), secrets.shown(identity.facts())
    return {key: value for key, value in written.items() if logged.get(key) != value} or None


def _without_folder(value: str) -> str:
    flag = value.partition("=")[0] + "=" if value.startswith("-") else ""
    return flag + locate.resolve("", value.removeprefix(flag)).name


def _has_moved(before: str, spec: EngineSpec, covers: Covers) -> bool:
    """Whether its working folder has only been moved or renamed, as far as settings can tell."""
    has_gone = not locate.resolve(spec.folder, before).exists()
    return has_gone and covers(locate.working_folder(spec))
