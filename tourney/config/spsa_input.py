"""Reads OpenBench's SPSA input as the table `tune.options`.

It has a line an option: name, int or float, start, min, max, final step, final rate.
"""

import re
from pathlib import Path

from pydantic import ValidationError

from tourney.config.schema import TomlTable, TunedOptionSection
from tourney.engines.locate import resolve
from tourney.errors import InputError, located
from tourney.text.files import read_text

_NUMBERS = "start", "min", "max", "step", "rate"
_FORM = "name, int or float, start, min, max, final step, final rate"
_LINE = re.compile(r"^[^,=#\n]+, *(int|float) *,", re.MULTILINE | re.IGNORECASE)
_MOST_PROBLEMS = 20
# With a smaller step, both sides of a whole number would often get the same value. OpenBench
# then plays this step, and keeps the gain, which is rate * step ** 2.
_LEAST_WHOLE_STEP = 0.5


def is_spsa_input(text: str) -> bool:
    return bool(_LINE.search(text))


def read_spsa_input(value: str, config: Path) -> TomlTable:
    """`value` is the lines themselves, or the path of their file from the config's folder."""
    if "\n" in value or is_spsa_input(value):
        return _options(value, Path(f"{config}: tune.options"))
    path = resolve(config.parent, value)
    return _options(read_text(path), path)


def _options(text: str, source: Path) -> TomlTable:
    options, problems = {}, []
    for number, line in enumerate(text.split("\n"), 1):
        line = line.strip().rstrip(", \t")
        if not line or line.startswith("#"):
            continue
        try:
            name, option = _option(line)
            if name in options:
                raise ValueError(f"{name!r:.60} is given twice")
            options[name] = option
        except ValueError as error:
            problems.append(located(source, number, str(error)))
    if problems:
        raise InputError(*problems[:_MOST_PROBLEMS])
    if not options:
        raise InputError(f"{source} has no option; a line should be: {_FORM}")
    return options


def _option(line: str) -> tuple[str, TomlTable]:
    name, *fields = (field.strip() for field in line.split(","))
    if not name or len(fields) != 1 + len(_NUMBERS) or fields[0].lower() not in ("int", "float"):
        raise ValueError(f"{line!r:.80} should be: {_FORM}")
    option: TomlTable = {"type": fields[0].lower()}
    for key, text in zip(_NUMBERS, fields[1:], strict=True):
        try:
            number = float(text)
        except ValueError:
            raise ValueError(f"{key} should be a number, not {text!r:.40}") from None
        option[key] = int(number) if number.is_integer() else number
    try:
        TunedOptionSection.model_validate(option)
    except ValidationError as error:
        fault = error.errors()[0]
        problem = fault["msg"].removeprefix("Value error, ").removeprefix("Input ")
        raise ValueError(" ".join([*map(str, fault["loc"]), problem])) from None
    if option["type"] == "int" and option["step"] < _LEAST_WHOLE_STEP:
        option["rate"] *= (option["step"] / _LEAST_WHOLE_STEP) ** 2
        option["step"] = _LEAST_WHOLE_STEP
    return name, option
