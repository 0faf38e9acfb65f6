import tomllib
from pathlib import Path

import pytest
import tomli_w
from hypothesis import given, settings
from hypothesis import strategies as st

from tourney.config.loading import load
from tourney.config.toml_file import refuse_oversized
from tourney.errors import InputError

DOTTED = "a." * 40_000 + "a"
TOO_MUCH = {
    "dotted key": (f"{DOTTED} = 1", "line 1: a dotted key has more than"),
    "quoted parts": ('"a" . ' * 40_000 + "'a' = 1", "a dotted key"),
    "header": (f"\n[{DOTTED}]", "line 2: a dotted key"),
    "inline": (f"a = {{ {DOTTED} = 1 }}", "a dotted key"),
    "after a backslash": (f"a = '\\'\nb = \"\\\\\"\n{DOTTED} = 1", "line 3: a dotted key"),
    "after long strings": (f"a = [\"\"\"x\"\"\"\", '''#'''', {{ {DOTTED} = 1 }}]", "a dotted key"),
    "short keys": ("".join(f"k{n}.a.a.a.a.a.a.a.a = 1\n" for n in range(7000)), "50,000 tables"),
    "number": ("seed = 0x" + "f" * 100_000, "longer than the limit"),
    "nesting": ("a = " + "[" * 5000 + "]" * 5000, "nested too deeply"),
    "unknown keys": ("".join(f"[[engine]]\n{n}a=1\nb=1\nc=1\n" for n in range(700)), "first 2000"),
    "values": ("a = [" + "1," * 260_000 + "]", "500,000 keys, values"),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", TOO_MUCH)
def test_text_that_is_costly_to_read_is_refused(tmp_path, kind):
    text, expected = TOO_MUCH[kind]
    (tmp_path / "t.toml").write_text(text)
    with pytest.raises(InputError, match=expected):
        load(tmp_path / "t.toml")


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.text("\"'\\#\n.a", max_size=8), st.booleans())
def test_strings_and_comments_hide_nothing_and_count_for_nothing(text, multiline):
    dots = "a." * 50
    sound = (
        tomli_w.dumps({text: [text + dots + text]}, multiline_strings=multiline) + f"# '{dots}\n"
    )
    tomllib.loads(sound)
    refuse_oversized(sound, Path("t"))
    with pytest.raises(InputError, match="dotted key"):
        refuse_oversized(f"{sound}{dots}a = 1", Path("t"))
