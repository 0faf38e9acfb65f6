"""Writes TOML as people write a config."""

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
