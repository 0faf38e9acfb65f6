import tomllib
from decimal import Decimal

from hypothesis import given, settings
from hypothesis import strategies as st

from tourney.text.toml import assignment

TEXT = st.text("a .=\"'\\\n\t\x1b\x7f#{,}水", max_size=5)
SCALARS = TEXT | st.booleans() | st.integers(-99, 99) | st.floats(allow_nan=False)


def test_a_table_is_written_as_in_the_manual():
    options = {"Hash": 16, "Own Book": False, "Scale": Decimal("0.00001"), "Files": ["a", "b"]}
    assert assignment("options", options) == (
        'options = { Hash = 16, "Own Book" = false, Scale = 0.00001, Files = ["a", "b"] }'
    )


@settings(derandomize=True, database=None, deadline=None)
@given(TEXT, SCALARS | st.lists(SCALARS) | st.dictionaries(TEXT, SCALARS | st.lists(SCALARS)))
def test_any_value_is_one_line_that_reads_back(key, value):
    line = assignment(key, value)
    assert "\n" not in line
    assert tomllib.loads(line) == {key: value}
