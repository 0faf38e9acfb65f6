import contextlib
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import tourney
from tests.admission.support import scripted
from tests.helpers import journal_of, logged, mock, wait_for, write_config
from tourney.config.loading import ConfigSource
from tourney.runner import file_watch, follow
from tourney.runner.file_watch import ConfigWatch, FileWatch
from tourney.tools.verify import verify

ONE_ROUND = {"sorter": "round-robin", "rounds": 1}


def family(*args, **keys):
    offered = "--option", "Net type string default none"
    return mock("{stem}", *offered, *args, files="*.ckpt", options={"Net": "{file}"}, **keys)


@pytest.fixture(autouse=True)
def quickly(monkeypatch):
    monkeypatch.setattr(file_watch, "SETTLE_SECONDS", 0.2)
    monkeypatch.setattr(follow, "POLL_SECONDS", 0.05)


@contextlib.contextmanager
def in_background(config, **keys):
    stop = threading.Event()
    with ThreadPoolExecutor(1) as thread:
        future = thread.submit(tourney.run, config, cancel=stop, **keys)
        try:
            yield future
        finally:
            stop.set()
        future.result()


def field(config):
    return [list(session["engines"]) for session in logged(config, "session")][-1:]


@pytest.mark.slow
def test_engines_join_and_leave_a_run_that_waits_at_its_goal(tmp_path, caplog):
    nets = family("--resign", 0.5)
    config = write_config(tmp_path, [nets], ranking=ONE_ROUND, concurrency=1)

    def reaches(names, games):
        wait_for(lambda: running.done() or (field(config), len(logged(config))) == ([names], games))
        assert not running.done(), running.result()

    with in_background(config, follow=True) as running:
        wait_for(lambda: "waiting until two engines" in caplog.text)
        for name in ("n10", "n9"):
            (tmp_path / f"{name}.ckpt").write_bytes(name.encode())
        reaches(["n9", "n10"], 2)

        config.write_bytes(b"[[engine")
        wait_for(lambda: "had a mistake, and was ignored" in caplog.text)
        write_config(tmp_path, [nets], ranking=ONE_ROUND, concurrency=1, max_loaded=2)
        wait_for(lambda: "can change only between runs" in caplog.text)
        added = [mock("broken", "--fault", "no-network"), mock("base", "--resign", 0.5)]
        write_config(tmp_path, [nets, *added], ranking=ONE_ROUND, concurrency=1)
        reaches(["n9", "n10", "base"], 6)
        assert "cannot load nn.bin" in caplog.text

        (tmp_path / "n9.ckpt").unlink()
        (tmp_path / "n10.ckpt").write_bytes(b"overwritten")
        wait_for(lambda: "'n10@2' joins" in caplog.text)
        (tmp_path / "n11.ckpt").write_bytes(b"n11")
        reaches(["n10@2", "n11", "base"], 12)
    assert running.result().games == 12
    assert list(logged(config, "absent")[-1]["engines"]) == ["broken"]
    assert any("'broken' could not join" in each["text"] for each in running.result().warnings)
    assert verify(journal_of(config).parent).problems == ()


@pytest.mark.slow
def test_a_checkpoint_deleted_during_a_plain_run_leaves_it(tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.ckpt").write_bytes(name.encode())
    config = write_config(tmp_path, [family("--resign", 0.5)], concurrency=1)
    with in_background(config):
        wait_for(lambda: logged(config))
        (tmp_path / "b.ckpt").unlink()
        wait_for(lambda: field(config) == [["a", "c"]])
    (tmp_path / "a.ckpt").write_bytes(b"other")
    with pytest.raises(tourney.TourneyError, match=r"engine 'a': a\.ckpt"):
        tourney.run(config)


def test_a_file_is_complete_when_it_has_stopped_growing(tmp_path, monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(file_watch.time, "monotonic", lambda: clock[0])
    path, watch = tmp_path / "net", FileWatch()

    def later():
        clock[0] += 1
        return watch.complete([path])

    assert not later()
    path.touch()
    assert not later() and not later()
    path.write_bytes(b"half")
    assert not later()
    with path.open("ab"):
        assert sys.platform != "linux" or not later()
    assert later() == {path}


@pytest.mark.slow
def test_a_checkpoint_overwritten_during_its_first_game_is_another_engine(tmp_path, caplog):
    for name in "ab":
        (tmp_path / f"{name}.ckpt").write_bytes(name.encode())
    told = tmp_path / "told"
    slow = family("--sleep", 0.5, "--resign-at", 4, "--record", told)
    config = write_config(tmp_path, [slow], concurrency=1)
    with in_background(config, follow=True):
        wait_for(lambda: told.exists() and b"startpos moves" in told.read_bytes())
        (tmp_path / "b.ckpt").write_bytes(b"overwritten")
        wait_for(lambda: "'b@2' joins" in caplog.text or "'b' joins" in caplog.text)
    assert "'b' joins" not in caplog.text


@pytest.mark.slow
def test_a_followed_run_keeps_its_colours_and_names_a_new_candidate(tmp_path, caplog):
    a, b, c = (mock(name, "--resign", 0.5) for name in "abc")
    ranking = {"sorter": "gauntlet", "rounds": 1}
    keys = {"ranking": ranking, "openings": {"swap": False}, "concurrency": 1}
    config = write_config(tmp_path, [a, b], **keys)
    with in_background(config, follow=True):
        wait_for(lambda: logged(config))
        write_config(tmp_path, [b, a, c], **keys)
        wait_for(lambda: "'b' is now listed before 'a'" in caplog.text)
        write_config(tmp_path, [c, a, b], **keys)
        wait_for(lambda: field(config) == [["c", "a", "b"]])
    assert "'c' is now listed first, so it runs the gauntlet" in caplog.text


def by_network(folder, **keys):
    """An engine that resigns on the move that its network gives."""
    first = "sys.argv += ['--resign-at', open(os.environ['NET']).read()]"
    return scripted(folder, first, files="*.ckpt", env={"NET": "{file}"}, **keys) | {
        "name": "{stem}"
    }


def waits_with(config, names, games):
    absent = [{}, *(record["engines"] for record in logged(config, "absent"))][-1]
    return (field(config), len(logged(config)), absent) == ([names], games, {})


@pytest.mark.slow
@pytest.mark.parametrize("snapshot", [False, True])
def test_an_overwritten_checkpoint_is_ranked_anew_and_resumed_as_that_version(tmp_path, snapshot):
    (tmp_path / "base.ckpt").write_text("3")
    (tmp_path / "latest.ckpt").write_text("5")
    nets = by_network(tmp_path, snapshot=snapshot)
    config = write_config(tmp_path, [nets], ranking=ONE_ROUND, concurrency=1)
    with in_background(config, follow=True) as running:
        wait_for(lambda: waits_with(config, ["base", "latest"], 2))
        (tmp_path / "latest.ckpt").write_text("2")
        wait_for(lambda: waits_with(config, ["base", "latest@2"], 4))
    assert list(running.result().order) == ["base", "latest@2"]
    assert list(tourney.run(config).order) == ["base", "latest@2"]
    (tmp_path / "latest.ckpt").write_text("5")
    assert list(tourney.run(config).order) == ["latest", "base"]
    assert (len(logged(config)), verify(journal_of(config).parent).problems) == (4, ())


@pytest.mark.slow
def test_after_a_rebuild_a_new_checkpoint_plays(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.ckpt").write_text("2")
    config = write_config(tmp_path, [by_network(tmp_path)], ranking=ONE_ROUND, concurrency=1)
    with in_background(config, follow=True):
        wait_for(lambda: len(logged(config)) == 2)
        with (tmp_path / "e.py").open("a") as script:
            script.write("# rebuilt\n")
        (tmp_path / "c.ckpt").write_text("2")
        wait_for(lambda: waits_with(config, ["a@2", "b@2", "c"], 8))
    sessions = logged(config, "session")
    assert sessions[-1]["shares"]["pairs"] < sessions[0]["shares"]["pairs"] < 1


@pytest.mark.slow
def test_a_config_that_is_saved_halfway_drops_nothing_and_meets_no_goal(tmp_path, monkeypatch):
    monkeypatch.setattr(file_watch, "_CUT_SHORT", 10_000)
    engines = [mock(name, "--resign-at", 4 - place) for place, name in enumerate("abc")]
    config = write_config(tmp_path, engines, ranking={"delta": 0.5}, concurrency=1)
    whole, games = config.read_bytes(), tourney.run(config).games
    with in_background(config, follow=True) as running:
        wait_for(lambda: len(logged(config, "session")) == 2)
        config.write_bytes(whole[: whole.rindex(b"[[engine]]")])
        wait_for(lambda: logged(config, "absent"))
        config.write_bytes(whole)
        wait_for(lambda: waits_with(config, ["a", "b", "c"], games))
        config.write_bytes(whole[: whole.rindex(b"[[engine]]")])
    assert (len(logged(config, "session")), running.result().state) == (2, "unreliable")


@pytest.mark.slow
def test_an_engine_that_joined_without_its_options_is_replaced(tmp_path):
    a, b = (mock(n, "--resign-at", 2, "--option", "Skill type string") for n in "ab")
    config = write_config(tmp_path, [a, b], ranking=ONE_ROUND, concurrency=1)
    with in_background(config, follow=True):
        wait_for(lambda: len(logged(config)) == 2)
        write_config(tmp_path, [a, b | {"options": {"Skill": 1}}], ranking=ONE_ROUND, concurrency=1)
        wait_for(lambda: waits_with(config, ["a", "b@2"], 4))


@pytest.mark.slow
def test_a_checkpoint_that_was_deleted_between_runs_is_in_the_warnings(tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.ckpt").write_text("2")
    config = write_config(tmp_path, [by_network(tmp_path)], ranking=ONE_ROUND, concurrency=1)
    tourney.run(config)
    (tmp_path / "b.ckpt").unlink()
    assert "no longer found are not ranked: 'b'" in str(tourney.run(config).warnings)


def test_half_of_a_config_is_not_read(tmp_path, monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(file_watch.time, "monotonic", lambda: clock[0])
    path = tmp_path / "t.toml"
    path.write_text("a = 1\nb = 2\n")
    watch = ConfigWatch(ConfigSource(path))

    def after(settle_times):
        watch.settled()
        clock[0] += settle_times * file_watch.SETTLE_SECONDS
        return watch.settled().table

    path.write_text("a = 1\n")
    assert after(2) == {"a": 1, "b": 2}
    assert after(5) == {"a": 1}
    path.write_text("a = 3\n")
    assert after(0.5) == {"a": 1}
    assert after(1) == {"a": 3}
