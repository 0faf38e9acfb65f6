"""The options that a run sets where the config is silent."""

import pytest

import tourney
from tests.admission.support import admit_all
from tests.helpers import journal_of, logged, mock, rewrite, write_config
from tourney.tools.verify import verify

pytestmark = pytest.mark.slow


def offering(name, hash=16, threads=1, book="false", least=1, **keys):
    options = (
        f"--option=USI_Hash type spin default {hash} min {least} max 1024",
        f"--option=Threads type spin default {threads} min 1 max 8",
        f"--option=USI_OwnBook type check default {book}",
    )
    return mock(name, "--resign-at", 2, *options, **keys)


def options(engines):
    return [dict(engine.spec.options) for engine in engines]


def test_books_go_off_and_amounts_are_evened_out_unless_the_config_chooses(tmp_path):
    own = {"usi_hash": "256", "USI_OwnBook": "true"}
    engines = [
        offering("a", 32),
        offering("b", 128, 4, "true"),
        offering("c", 8),
        offering("d", 64, least=64),
        offering("e", 128, book="true", options=own),
    ]
    assert options(admit_all(tmp_path, engines)) == [
        {},
        {"USI_OwnBook": "false", "USI_Hash": "32", "Threads": "1"},
        {"USI_Hash": "32"},
        {},
        own,
    ]


def test_the_choice_is_kept_and_a_newcomer_gets_the_fields_values(tmp_path):
    a, b, new = offering("a", 64), offering("b", 128), offering("new", 16)
    played = admit_all(tmp_path, [a, b])
    assert options(admit_all(tmp_path, [b, new], played)) == [{"USI_Hash": "64"}] * 2


def test_an_old_logs_engine_is_refused_with_the_options_that_keep_it(tmp_path, caplog):
    def as_released(records):
        for engine in records[0]["engines"].values():
            del engine["files"], engine["amounts"]
            for name in engine.pop("fair_options", ()):
                del engine["identity"][f"options.{name}"]

    a, b = offering("a"), offering("b", 128, book="true")
    config = write_config(tmp_path, [a, b], concurrency=1)
    tourney.run(config, max_games=2)
    assert "sets USI_Hash = 16 for 'b'; USI_OwnBook = false for 'b'" in caplog.text
    rewrite(journal_of(config).parent, as_released)
    with pytest.raises(tourney.TourneyError, match=r"'b'.*{ USI_OwnBook = true, USI_Hash = 128 }"):
        tourney.run(config, max_games=4)
    kept = b | {"options": {"USI_OwnBook": True, "USI_Hash": 128}}
    write_config(tmp_path, [a, kept], concurrency=1)
    assert tourney.run(config, max_games=4).games == 4
    assert logged(config, "session")[-1]["engines"]["b"]["files"]["always"]
    assert verify(journal_of(config).parent).problems == ()
