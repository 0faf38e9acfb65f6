"""Hides the values of an engine's `env` in what it says, because logs get published."""

import re
from collections.abc import Callable, Mapping

_SHORTEST_VALUE = 4  # a value such as "1" is no secret, and occurs in every line
_SHORTEST_WORD = 8


def env_mask(env: Mapping[str, str]) -> Callable[[str], str]:
    """A function that writes `$NAME` in place of each value, and of its lines and long words."""
    names: dict[str, str] = {}
    for name, value in env.items():
        lines = [value, *value.splitlines(), " ".join(value.split())]
        names |= {word: name for word in value.split() if len(word) >= _SHORTEST_WORD}
        names |= {line.strip(): name for line in lines if len(line.strip()) >= _SHORTEST_VALUE}
    if not names:
        return str
    pattern = re.compile("|".join(map(re.escape, sorted(names, key=len, reverse=True))))
    return lambda text: pattern.sub(lambda found: f"${names[found[0]]}", text)
