import shutil

import pytest

from tests.helpers import OLD_LOGS, rewrite, tourney
from tourney.tools.verify import verify


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(OLD_LOGS / "v1-shogi", tmp_path / "log")


def first_game(change):
    return lambda records: records[1].update(change(records[1]))


def drop_games(records):
    del records[5:-1]


def copy_a_round(records):
    game = next(record for record in records if record.get("round") == 0)
    records.insert(-1, game | {"round": 999, "id": game["id"].replace("-0", "-999")})


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (first_game(lambda g: {"score": 1 - g["score"]}), "but its moves give"),
        (first_game(lambda g: {"reason": "checkmate"}), "a game that is not over"),
        (first_game(lambda g: {"moves": "5i5a" + g["moves"][4:]}), "move 1, 5i5a, is illegal"),
        (first_game(lambda g: {"id": "other"}), "its id is not"),
        (copy_a_round, "repeats an opening"),
        (drop_games, "the claim state = certified does not hold"),
        (lambda records: records[-1]["order"].reverse(), "the claim order"),
        (lambda records: records[-1]["order"].pop(), "the claim order"),
        (lambda records: records[-1]["ranks"].reverse(), "the claim ranks"),
        (lambda records: records[-1].update(settled_pairs=2), "the claim settled_pairs"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_forgery_with_sound_checksums_is_found(folder, edit, expected):
    rewrite(folder, edit)
    assert expected in "\n".join(verify(folder).problems)


@pytest.mark.slow
def test_the_command_exits_1_and_names_the_game(folder):
    assert "Verified" in tourney("verify", folder).stdout
    path = folder / "journal.jsonl"
    path.write_text(path.read_text().replace('"score":1.0', '"score":0.0', 1))
    assert "(game " in tourney("verify", folder, expect=1).stdout
