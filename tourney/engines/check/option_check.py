"""Finds option values that an engine rejects in words, and then plays on without.

No protocol has a form for that. A line counts if it reads like a complaint, and the engine does not
also say it when the same options are given their defaults.
"""

import re
from collections.abc import Mapping
from dataclasses import replace

from tourney.engines.engine import Engine
from tourney.engines.starter import EngineStarter
from tourney.errors import StartError
from tourney.games.registry import game_type

_COMPLAINT = re.compile(
    r"(?<!no )\b(?:error|invalid|illegal|unknown|unrecogni[sz]ed|unsupported|rejected"
    r"|ignored|ignoring|out of (?:range|bounds)|must be|no such|bad value"
    r"|too (?:large|small|big|high|low)|not (?:a )?(?:valid|allowed|supported|found|exist)"
    r"|(?:cannot|can't|could not|couldn't|unable to|failed to) (?:open|load|read|find|parse|set)"
    r")\b",
    re.IGNORECASE,
)
_NO_COMPLAINT = ("option name ", "feature ", "#")  # the handshake, and XBoard's debugging output
_XBOARD_ERROR = re.compile(r"Error \(.*\): *option\b")
_LONGEST_LINE = 200


def complaints(engine: Engine) -> dict[str, str]:
    """In its reply to its options: each line, under its wording."""
    given = {name: engine.options.value(name) or "" for name in engine.spec.options}
    lines = (line.strip() for line in (engine.options.reply or "").splitlines())
    found = {_wording(line, given): line for line in lines if not line.startswith(_NO_COMPLAINT)}
    # An XBoard engine that is slow to start may still be answering the `isready` of its handshake.
    found = {wording: line for wording, line in found.items() if not line.endswith("isready")}
    return {wording: line for wording, line in found.items() if _COMPLAINT.search(wording)}


def _wording(line: str, options: Mapping[str, str]) -> str:
    """The line without what it echoes, and without numbers."""
    echoes = sorted(filter(None, (*options, *options.values())), key=len, reverse=True)
    for echo in echoes:
        line = re.sub(rf"(?<!\w){re.escape(echo)}(?!\w)", "", line, flags=re.IGNORECASE)
    return " ".join(re.findall(r"[^\W\d]+(?:'t)?", line))


async def rejections(starter: EngineStarter, engine: Engine) -> list[str]:
    """Those of its `complaints` that its options cause. Each text begins with a verb.

    This may start the engine again.
    """
    said, defaults = complaints(engine), _defaults(engine)
    changed = [
        name
        for name, value in engine.spec.options.items()
        if name not in defaults or defaults[name].lower() != value.lower()
    ]
    if not said or not changed:
        return []
    usual = await _complaints_with(starter, engine, defaults)
    found = []
    for wording, line in said.items():
        named = [name for name in changed if _names(line, name)]
        caused = bool(named) if usual is None else wording not in usual
        if caused or (named and _XBOARD_ERROR.match(line)):
            suspects = " or ".join(map(repr, named or changed))
            found.append(f"rejects the value of option {suspects}: {line[:_LONGEST_LINE]!r}")
    return found[:3]


def _defaults(engine: Engine) -> dict[str, str]:
    offered = ((name, engine.options.get(name)) for name in engine.spec.options)
    return {name: option.default for name, option in offered if option and option.type != "button"}


async def _complaints_with(
    starter: EngineStarter, engine: Engine, options: Mapping[str, str]
) -> dict[str, str] | None:
    """None if the engine does not start with these options."""
    try:
        other = await starter.launch(replace(engine.spec, options=options))
        await starter.ready(other, game_type(starter.conditions.rules).test_opening.start)
    except StartError:
        return None
    starter.discard(other)
    return complaints(other)


def _names(line: str, option: str) -> bool:
    """Lc0 calls the option MinibatchSize `--minibatch-size`."""
    letters = re.sub(r"[\W_]", "", option)
    spelling = r"[\W_]?".join(map(re.escape, letters))
    return re.search(rf"(?<!\w){spelling}(?!\w)", line, re.IGNORECASE) is not None
