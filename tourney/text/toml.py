"""Writes TOML as people write a config."""

import re
from decimal import Decimal


def assignment(key: str, value: object) -> str:
    """On one line, also for a table. A Decimal is written with just its own digits."""
    import tomlkit

    def inline(value: object) -> object:
        if isinstance(value, Decimal):
            return tomlkit.value(f"{value:f}")
        if not isinstance(value, dict):
            return value
        table = tomlkit.inline_table().add(tomlkit.ws(" "))
        table.update({name: inline(item) for name, item in value.items()})
        return table.add(tomlkit.ws(" "))

    return tomlkit.dumps({key: inline(value)}).rstrip()


def as_typed(option: str) -> object:
    """An option's value as a config has it, from the text that the engine is sent."""
    if re.fullmatch(r"0|-?[1-9][0-9]{0,14}", option):
        return int(option)
    return {"true": True, "false": False}.get(option, option)
