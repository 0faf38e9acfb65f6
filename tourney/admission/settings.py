"""An engine's settings as a log holds them, and what has changed in them since."""

import os
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path

from tourney.admission.examiner import Examination
from tourney.engines import locate, secrets
from tourney.engines.identity.labels import Labels, real
from tourney.engines.identity.observer import Observation
from tourney.engines.spec import EngineSpec
from tourney.log.records import Facts

Covers = Callable[[Path], bool]  # whether an engine's contents stand for the file or folder


def set_only(facts: Facts) -> Facts:
    return {key: value for key, value in facts.items() if value is not None and value is not False}


def _covered_by(spec: EngineSpec, observation: Observation) -> Covers:
    labels = Labels(spec)
    loaded = [f"{real(path)}/" for path in observation.stamps.loaded]

    def covers(path: Path) -> bool:
        resolved = real(path)
        is_written = labels.of(resolved) in observation.contents.written
        return is_written or any(each.startswith(f"{resolved}/") for each in loaded)

    return covers


def plain_settings(spec: EngineSpec, covers: Covers = lambda _: False) -> Facts:
    """With their secrets. A file that is known by its contents is named without its folder."""

    def is_covered(value: str) -> bool:
        path = locate.named_path(spec, value)
        return path is not None and covers(path)

    def portable(value: str) -> str:
        return _without_folder(value) if locate.parts(spec, value) or is_covered(value) else value

    limits = asdict(spec.limits) | {"tc": spec.limits.tc and str(spec.limits.tc)}
    if not spec.limits.timed:
        del limits["time_margin"]
    facts: Facts = {
        "args": [portable(arg) for arg in spec.args] or None,
        "cwd": spec.cwd != "." and spec.cwd,
        "protocol": spec.protocol == "xboard" and spec.protocol,
        "ponder": spec.ponder,
        "restart": spec.restart,
    }
    facts |= {f"limits.{key}": value for key, value in limits.items()}
    facts |= {f"options.{key}": portable(value) for key, value in spec.options.items()}
    for key, paths in spec.env.items():
        # A search path often names the engine's own folder, which may be renamed.
        parts = ("<path>" if is_covered(part) else part for part in paths.split(os.pathsep))
        facts[f"env.{key}"] = os.pathsep.join(parts)
    return set_only(facts)


def settings_like(logged: Facts, spec: EngineSpec, found: Examination) -> Facts:
    """The engine's settings, each in the form that `logged` has, if it has one of them.

    A path may be logged whole, if nothing was known of its file at the time. An option that was
    left to its default may since have been set to that.
    """
    covers = _covered_by(spec, found.observation)
    old = {key.lower(): value for key, value in logged.items()}
    defaults = {f"options.{option.name.lower()}": option.default for option in found.check.options}
    settings = secrets.logged(plain_settings(spec, covers))
    whole = secrets.logged(plain_settings(spec))
    for key, value in list(settings.items()):
        before = old.get(key.lower())
        if logged and before is None and value == defaults.get(key.lower()):
            del settings[key]
        elif key == "args" and before and len(before) == len(value):
            forms = zip(before, value, whole[key], strict=True)
            settings[key] = [long if was == long else short for was, short, long in forms]
        elif secrets.same(key, before, whole[key]):
            settings[key] = whole[key]
        elif key == "cwd" and before and _has_moved(before, spec, covers):
            settings[key] = before
    return settings


def as_written(spec: EngineSpec, settings: Facts) -> Facts | None:
    """The config's keys that `settings` shortens or leaves out."""
    keys: Facts = {"args": list(spec.args) or None, "cwd": spec.cwd != "." and spec.cwd}
    keys |= {"force": spec.force} | {f"options.{k}": v for k, v in spec.options.items()}
    written, logged = secrets.shown(set_only(keys)), secrets.shown(settings)
    return {key: value for key, value in written.items() if logged.get(key) != value} or None


def changes(old: Facts, new: Facts) -> Iterator[str]:
    labels = {key.lower(): key for key in (*old, *new)}
    old, new = ({key.lower(): value for key, value in facts.items()} for facts in (old, new))
    for key, label in labels.items():
        if secrets.same(label, old.get(key), new.get(key)):
            continue
        before, now = (secrets.shown({label: facts.get(key)})[label] for facts in (old, new))
        if before == now or key.startswith("env."):
            yield f"{label} has changed"
        else:
            before, now = ("unset" if value is None else value for value in (before, now))
            yield f"{label} has changed from {before} to {now}"


def _without_folder(value: str) -> str:
    flag = value.partition("=")[0] + "=" if value.startswith("-") else ""
    return flag + locate.resolve("", value.removeprefix(flag)).name


def _has_moved(before: str, spec: EngineSpec, covers: Covers) -> bool:
    """Whether its working folder has only been moved or renamed, as far as settings can tell."""
    has_gone = not locate.resolve(spec.folder, before).exists()
    return has_gone and covers(locate.working_folder(spec))
