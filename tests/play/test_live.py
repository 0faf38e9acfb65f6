import os
from dataclasses import replace

from tests.helpers import wait_for
from tourney.games.record import MoveInfo
from tourney.games.rules import Opening
from tourney.log.live_games import read_live_games
from tourney.play.job import Job
from tourney.play.live import LivePublisher, remove_live_files

JOB = Job("A", "水匠", 3, Opening("start", ("e2e4",), 0))
LEFT_BEHIND = '[["A", "B", 0, "start", [], null]]'


def test_a_game_is_shown_while_it_lasts_and_nothing_is_left(tmp_path):
    publisher, moves, infos = LivePublisher(tmp_path, interval=0.01), ["e2e4"], []
    with publisher.showing(JOB, moves, infos):
        (game,) = wait_for(lambda: read_live_games(tmp_path))
        assert (game.first, game.second, game.round, game.moves) == ("A", "水匠", 3, ("e2e4",))
        moves.append("e7e5")
        infos.append(MoveInfo(-20, 7, 130))
        wait_for(lambda: read_live_games(tmp_path)[0].moves == ("e2e4", "e7e5"))
        assert read_live_games(tmp_path)[0].move_infos == tuple(infos)
    wait_for(lambda: not read_live_games(tmp_path))
    publisher.close()
    wait_for(lambda: not list(tmp_path.iterdir()))


def test_a_new_game_takes_the_place_of_one_that_has_ended(tmp_path):
    publisher = LivePublisher(tmp_path, interval=0.01)
    first, second, third = (publisher.showing(replace(JOB, round=n), [], []) for n in range(3))
    first.__enter__()
    with second:
        first.__exit__(None, None, None)
        with third:
            wait_for(lambda: [game.round for game in read_live_games(tmp_path)] == [2, 1])
    publisher.close()


def test_a_folder_that_cannot_be_written_is_tried_again_and_never_made(tmp_path):
    folder = tmp_path / "log"
    publisher = LivePublisher(folder, interval=0.001)
    with publisher.showing(JOB, ["e2e4"], []):
        assert read_live_games(folder) == []
        folder.mkdir()
        wait_for(lambda: read_live_games(folder))
    publisher.close()


def test_stale_and_damaged_files_are_ignored_and_removed(tmp_path):
    fresh, stale, damaged = (tmp_path / f"live-{n:012}.json" for n in range(3))
    for path, text in ((fresh, LEFT_BEHIND), (stale, LEFT_BEHIND), (damaged, "[[1")):
        path.write_text(text)
    (tmp_path / "live-notes.json").touch()
    os.utime(stale, (0, 0))
    os.utime(fresh, (4e9, 4e9))
    assert len(read_live_games(tmp_path)) == 1
    remove_live_files(tmp_path, older_than=3600)
    assert (fresh.exists(), stale.exists()) == (True, False)
    remove_live_files(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["live-notes.json"]
