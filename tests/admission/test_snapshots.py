"""Snapshots, and networks that have been deleted."""

import pytest

import tourney
from tests.helpers import admitted, journal_of, logged, mock, tourney_json, write_config
from tests.tools.programs import program
from tourney.admission import snapshots
from tourney.admission.admit import Purpose
from tourney.engines import locate
from tourney.log.folder import move_to_old
from tourney.tools.verify import verify

NET = "--option", "Net type string default none", "--resign", 0.5


def gathered(config, **keys):
    return [engine.spec for engine in admitted(config, **keys).engines]


@pytest.mark.slow
def test_an_engine_plays_from_its_snapshot_after_a_rebuild(tmp_path, caplog, monkeypatch):
    monkeypatch.chdir(tmp_path)  # where Windows looks for a program first
    program(tmp_path / "real", *NET)
    wrapper, net = program(tmp_path / "dev"), tmp_path / "nn.bin"
    wrapper.write_bytes(
        b'@"%~dp0real.bat"\n' if wrapper.suffix else b'#!/bin/sh\nexec "$(dirname "$0")/real"\n'
    )
    net.write_bytes(b"first")
    engine = {"command": "./dev", "options": {"Net": "nn.bin"}, "snapshot": True}
    config = write_config(tmp_path, [engine, mock("base", *NET)], concurrency=1)

    tourney.run(config, max_games=2)
    wrapper.write_bytes(b"#!/bin/sh\nexit 1\n")
    net.unlink()
    result = tourney.run(config, max_games=4)
    assert (result.games, [entry.forfeits for entry in result.entries]) == (4, [0, 0])
    assert "plays from its snapshot, although" in caplog.text
    assert verify(journal_of(config).parent).problems == ()
    with pytest.raises(tourney.TourneyError, match="'dev' does not start"):
        gathered(config, fresh=True)


def test_a_family_shares_one_copy_of_its_program(tmp_path):
    original = program(tmp_path / "bin" / "e")
    for name in ("a", "b"):
        (tmp_path / f"{name}.ckpt").write_bytes(name.encode())
    family = {"command": "bin/e", "files": "*.ckpt", "args": ["--seed={file}"], "snapshot": True}
    config = write_config(tmp_path, [family])
    assert gathered(config, purpose=Purpose.CHECK)[0].command == "bin/e"
    assert not (tmp_path / "logs").exists()
    a, b = gathered(config)
    copy, other = (locate.find(spec.command, ".") for spec in (a, b))
    assert (copy.samefile(other), copy.samefile(original)) == (True, False)
    (tmp_path / "b.ckpt").unlink()
    assert locate.named_path(b, b.args[0]).read_bytes() == b"b"


def test_an_interpreter_stays_where_it_is_and_its_script_is_copied(tmp_path):
    original = mock("a", snapshot=True)
    spec, _ = gathered(write_config(tmp_path, [original, mock("b")]))
    assert spec.command == original["command"]
    assert locate.named_path(spec, spec.args[0]).is_relative_to(tmp_path / "logs")


@pytest.mark.slow
def test_an_engine_whose_network_was_deleted_is_absent_and_keeps_its_games(tmp_path):
    (tmp_path / "nets").mkdir()
    files = {"a": "nets/a.bin", "b": "b.bin", "c": "c.bin", "d": "built-in.bin"}
    for name in "abc":
        (tmp_path / files[name]).write_bytes(name.encode())
    engines = [mock(name, *NET, options={"Net": file}) for name, file in files.items()]
    config = write_config(
        tmp_path, engines, ranking={"sorter": "round-robin", "rounds": 1}, concurrency=1
    )
    tourney.run(config)
    for name in "ab":
        (tmp_path / files[name]).unlink()
    result = tourney.run(config)
    assert (sorted(result.order), result.state, len(logged(config))) == (
        ["c", "d"],
        "budget",
        12,
    )
    assert "a.bin (option net) has been deleted" in str(result.warnings)
    (tmp_path / "c.bin").unlink()
    with pytest.raises(
        tourney.TourneyError, match=r"c\.bin \(option net\) has been deleted, which leaves fewer"
    ):
        tourney.run(config)


def test_identical_programs_in_one_folder_each_get_a_copy(tmp_path):
    engines = [{"command": str(program(tmp_path / name))} for name in ("patch", "master")]
    for spec in gathered(write_config(tmp_path, engines, each={"snapshot": True})):
        copy = locate.find(spec.command, ".")
        assert copy.resolve().is_relative_to(tmp_path / "logs")
        assert not copy.samefile(tmp_path / copy.name)


def test_a_family_that_spans_a_rebuild_gets_a_warning(tmp_path):
    program(tmp_path / "e")
    family = {
        "name": "{N}",
        "command": "./e",
        "force": True,
        "sweep": {"N": [1, 2]},
        "snapshot": True,
    }
    path = write_config(tmp_path, [family])
    before = admitted(path).engines
    assert list(snapshots.mixed_builds(before)) == []
    program(tmp_path / "e", "--seed", 2)
    mixed = before[0], admitted(path).engines[1]
    (warning,) = snapshots.mixed_builds(mixed)
    assert warning.startswith("engine '2' plays with another build of ./e than '1'")


def with_own_network(folder, name):
    program(folder / name / "yo")
    (folder / name / "eval").mkdir()
    (folder / name / "eval" / "nn.bin").write_bytes(name.encode())
    return {"name": name, "command": f"{name}/yo", "snapshot": True}


def network_of(spec):
    return (locate.find(spec.command, ".").parent / "eval" / "nn.bin").read_bytes()


def test_one_program_with_two_networks_gets_two_copies(tmp_path):
    config = write_config(tmp_path, [with_own_network(tmp_path, name) for name in ("old", "new")])
    assert list(map(network_of, gathered(config))) == [b"old", b"new"]
    (tmp_path / "new" / "eval" / "nn.bin").write_bytes(b"newer")
    assert list(map(network_of, gathered(config))) == [b"old", b"newer"]


@pytest.mark.slow
def test_a_resumed_engine_keeps_the_network_that_it_played_with(tmp_path):
    engines = [with_own_network(tmp_path, name) for name in "ab"]
    config = write_config(tmp_path, engines, adjudication={"max_plies": 20}, concurrency=1)
    tourney.run(config, max_games=1)
    (tmp_path / "b" / "eval" / "nn.bin").write_bytes(b"newer")
    assert network_of(gathered(config)[1]) == b"b"
    assert tourney.run(config, max_games=2).games == 2
    assert network_of(gathered(config, fresh=True)[1]) == b"newer"
    old = move_to_old(journal_of(config).parent)
    assert network_of(gathered(config, overrides={"log": str(old)})[1]) == b"b"


def test_a_copy_that_was_cut_short_is_made_again(tmp_path, monkeypatch):
    engines = [
        with_own_network(tmp_path, n) | {"options": {"EvalDir": f"{n}/eval"}, "force": True}
        for n in "ab"
    ]
    config = write_config(tmp_path, engines)
    with monkeypatch.context() as killed:
        killed.setattr(snapshots.shutil, "copy", lambda *_: 1 / 0)
        killed.setattr(snapshots.shutil, "rmtree", lambda *_, **__: None)
        with pytest.raises(ZeroDivisionError):
            gathered(config)
    spec, _ = gathered(config)
    assert locate.named_path(spec, spec.options["EvalDir"]).is_relative_to(tmp_path / "logs")
    assert not list(tmp_path.glob("logs/t/snapshots/.*"))


@pytest.mark.slow
def test_no_other_engine_is_certified_first_while_the_best_lacks_its_network(tmp_path):
    (tmp_path / "best.nnue").write_bytes(b"best")
    offered = "--option", "Net type string"
    engines = [
        mock("best", *offered, options={"Net": "best.nnue"}),
        mock("second", "--resign-at", 3),
        mock("third", "--resign-at", 2),
    ]
    config = write_config(tmp_path, engines, ranking={"top": 1, "delta": 0.5}, concurrency=1)
    assert tourney_json("run", config)["order"][0] == "best"
    (tmp_path / "best.nnue").unlink()
    result = tourney_json("run", config, expect=3)
    assert result["state"] == "unreliable"
    assert "absent" in [warning["kind"] for warning in result["warnings"]]
