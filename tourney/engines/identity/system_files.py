"""Tells an engine's own files from those of the system, whose updates change no engine."""

import os
import re
import sys
from collections.abc import Iterable

_INTERPRETER = re.compile(
    r"(python|pypy|perl|ruby|lua|luajit|php|tclsh|node|nodejs|deno|bun|java|mono|dotnet|julia|wine"
    r"|(ba|da|z|k|a)?sh|busybox|cmd|powershell|pwsh|py)w?[\d.]*t?(-\w+)?(\.exe)?",
    re.IGNORECASE,
)
# Programs that a wrapper leaves running beside its engine.
_HELPER = re.compile(
    r"env|tee|cat|sed|grep|[gm]?awk|tr|stdbuf|timeout|time|sleep|tail|ssh|nc|ncat|socat|docker"
    r"|podman|flock|script|expect|uv|sudo|qemu-.*"
)
_PACKAGE = re.compile(r"/(?:site-packages|dist-packages|node_modules)/(?P<name>[^/]+)")
# Python reads these whatever it runs.
_PYTHON_START = re.compile(
    r".*\.(pth|dist-info|egg-info)|_distutils_hack|_virtualenv\.py|_+editable.*|\w+customize\.py"
)
_SYSTEM = re.compile(
    "|".join(
        (
            r"^/(proc|sys|run(?!/media/)|boot|snap/core\w*|var/(run|log|cache|lib/(sss|dbus))|System|Library)/",
            r"^/dev/(?!shm/)",
            r"^(/usr)?/lib(32|64|x32)?/([\w-]+-linux-[\w-]+/|[^/]+\.(so|dylib)[^/]*$)",
            r"^/usr(/local)?/(lib\w*|share)/(locale|gconv|zoneinfo|terminfo|i18n|icu|ssl|fonts|misc"
            r"|ca-certificates|crypto-policies|jvm|nodejs|mono|dotnet|wine|wsl|sudo|coreutils|nvidia"
            r"|vulkan|os-release|(perl|ruby|lua|tcl)[\d.]*)(/|$)",
            r"^/(usr/local/cuda|opt/(rocm|cuda|intel))[^/]*/",
            r"^/(nix|gnu)/store/\w+-(glibc|gcc)-",
            r"/lib(64)?/(python|pypy)\d[\d.]*t?(/|\.zip$)",
            r"/(ld-linux|ld-musl|libpython)[^/]*$",
            r"/(pyvenv\.cfg|\.python-version|\.Xauthority)$",
            r"/(\.ssh|\.docker|\.nv|\.pyenv|\w+_shader_cache\w*|drive_c/windows|__pycache__)(/|$)",
            r"\.(rtb[wz]|gtb\.cp\d)$",  # endgame tables are huge, and all hold the same truths
        )
    )
)
_SYSTEM_PROGRAMS = re.compile(r"(/usr)?/s?bin/")
_SETTINGS = ("/etc/", "/private/etc/")
_SHARED_PREFIXES = ("/", "/usr", "/usr/local", "/opt", "/opt/homebrew")


def package_of(path: str) -> str | None:
    """The installed package, of Python or Node, that holds this file."""
    found = _PACKAGE.search(path)
    return found["name"] if found else None


class SystemFiles:
    """For one engine. All paths are absolute, with forward slashes."""

    def __init__(
        self, working_folder: str, programs: Iterable[str], running: Iterable[str]
    ) -> None:
        """`programs` are all that were run for the engine; `running` those that stay with it."""
        self._working_folder = f"{working_folder.rstrip('/')}/"
        self._interpreters = set(filter(self._is_interpreter, programs))
        staying = set(running) - self._interpreters
        self._engines = {path for path in staying if not _HELPER.fullmatch(_name(path))}
        self._names = {_name(path).partition(".")[0].lower() for path in self._engines} - {""}
        homes = (self._home_of(interpreter) for interpreter in self._interpreters)
        self._homes = tuple(filter(None, homes))

    def __contains__(self, path: str) -> bool:
        if path in self._engines:
            return _is_of_windows(path)
        if path in self._interpreters or _is_of_windows(path) or _SYSTEM_PROGRAMS.match(path):
            return True
        package = package_of(path)
        if package:
            is_systems = path.startswith("/usr/lib/") or bool(_PYTHON_START.fullmatch(package))
            return is_systems or "/__pycache__" in path
        if path.startswith(_SETTINGS):
            return not any(name in path.lower() for name in self._names)
        return path.startswith(self._homes) or bool(_SYSTEM.search(path))

    def _is_interpreter(self, path: str) -> bool:
        """An engine may have such a name too, but an interpreter is not kept with engines."""
        folder = path.rpartition("/")[0]
        installed = sys.platform == "win32" or folder.endswith(("/bin", "/MacOS", "/dotnet"))
        is_beside = f"{folder}/" == self._working_folder
        return installed and not is_beside and bool(_INTERPRETER.fullmatch(_name(path)))

    def _home_of(self, interpreter: str) -> str | None:
        """Where it has its libraries, if nothing else is installed there."""
        folder = interpreter.rpartition("/")[0]
        prefix = folder.removesuffix("/bin") or "/"
        if prefix in _SHARED_PREFIXES or self._working_folder.startswith(f"{prefix}/"):
            return None
        return f"{prefix}/lib/" if prefix != folder else f"{folder}/"


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _is_of_windows(path: str) -> bool:
    root = os.environ.get("SYSTEMROOT", "").replace("\\", "/").lower()
    return bool(root) and path.lower().startswith(f"{root}/")
