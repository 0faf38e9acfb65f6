"""Which engine processes are started, kept and ended."""

import asyncio
import contextlib
import errno
import os
import sys
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import psutil
import pytest

from tests.admission.support import admit_all, first_time, scripted, traced
from tests.helpers import Heard, NamedHost, logged, mock, mock_spec, write_config
from tests.runner.fakes import field_of
from tourney import system
from tourney.cluster.pool import ClusterPool
from tourney.config.loading import ConfigSource, load
from tourney.engines import loaded
from tourney.engines.check.detection import detect_protocols
from tourney.engines.conditions import Conditions
from tourney.engines.hardware import Hardware
from tourney.engines.identity import guard
from tourney.engines.identity.guard import EngineSetup
from tourney.engines.loaded import EngineProcesses, Footprint
from tourney.engines.process.reaper import Reaper
from tourney.errors import InputError
from tourney.games.registry import start_position
from tourney.games.rules import Opening, Rules
from tourney.play.job import Job
from tourney.runner import capacity, file_watch, follow
from tourney.runner.run import run_ranking
from tourney.runner.setup import RunOptions
from tourney.system import processes
from tourney.system.control_groups import Memory

SHOGI, GB = Rules("shogi"), 2**30
SHORT = {"ranking": {"sorter": "round-robin", "rounds": 1}, "adjudication": {"max_plies": 10}}
# As it starts, an engine notes how many are alive, and its device.
CENSUS = """
import psutil
os.makedirs("alive", exist_ok=True); open(f"alive/{os.getpid()}", "w").close()
def lives(pid):
    try: return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.Error: return False
note = f"{sum(map(lives, os.listdir('alive')))} {os.environ.get('GPU')}"
open(f"alive/{os.getpid()}", "w").write(note)
"""


def counting(folder, names, **keys):
    first = CENSUS.replace("alive", (folder / "alive").as_posix())
    return [scripted(folder, first, "--seed", name, name=name, **keys) for name in names]


def starts(folder):
    return [text.split() for path in folder.glob("alive/*") if (text := path.read_text())]


def run(path, said=None, **options):
    return run_ranking(path, RunOptions(**options), Heard(said))


@pytest.mark.slow
def test_max_loaded_holds_at_every_start_and_lowers_the_concurrency(tmp_path):
    path, said = write_config(tmp_path, counting(tmp_path, "abc"), max_loaded=3, **SHORT), []
    run(path, said)
    assert len(logged(path)) == 6
    assert max(int(alive) for alive, _ in starts(tmp_path)) == 3
    assert any("lowered from 2 to 1: max_loaded is 3" in line for line in said)


@pytest.mark.slow
def test_max_loaded_holds_while_a_newcomer_is_checked(tmp_path, monkeypatch):
    monkeypatch.setattr(follow, "POLL_SECONDS", 0.05)
    monkeypatch.setattr(file_watch, "SETTLE_SECONDS", 0.2)
    engines = counting(tmp_path, "abc")
    path = write_config(tmp_path, engines[:2], max_loaded=2, **SHORT)

    def execute(main):
        async def until_six_games():
            running = asyncio.ensure_future(main)
            for games in (2, 6):
                while len(logged(path)) < games and not running.done():
                    await asyncio.sleep(0.05)
                if games == 2 and not running.done():
                    write_config(tmp_path, engines, max_loaded=2, **SHORT)
            running.cancel()
            return await running

        return system.run(asyncio.wait_for(until_six_games(), 120))

    run_ranking(path, RunOptions(follow=True), Heard(), execute)
    assert len(logged(path)) == 6
    assert max(int(alive) for alive, _ in starts(tmp_path)) == 2


@pytest.mark.slow
def test_max_loaded_holds_while_a_protocol_is_detected(tmp_path):
    spec = load(write_config(tmp_path, counting(tmp_path, "ab"))).engines[0]
    assert "chess" in system.run(detect_protocols(spec, max_loaded=2))
    assert max(int(alive) for alive, _ in starts(tmp_path)) <= 2


@pytest.mark.slow
def test_each_slot_has_its_device_and_another_list_continues_the_log(tmp_path):
    engines = counting(tmp_path, "ab", env={"GPU": "gpu{device}"})
    path = write_config(tmp_path, engines, devices=[0, 1], **SHORT)
    run(path)
    started = Counter(gpu for _, gpu in starts(tmp_path))
    assert started.keys() == {"gpu0", "gpu1"} and started["gpu1"] >= 3  # a check, and a slot's two
    write_config(tmp_path, engines, devices=["7"], concurrency=1, **SHORT)
    run(path, overrides={"rounds": 2})
    assert len(logged(path)) == 4
    assert Counter(gpu for _, gpu in starts(tmp_path))["gpu7"] >= 4


@pytest.mark.slow
def test_a_device_that_does_not_work_is_refused_before_the_first_game(tmp_path):
    offered = "--option", "Gpu type spin default 0 min 0 max 1"
    engines = [mock("a", *offered, options={"Gpu": "{device}"}), mock("b")]
    path = write_config(tmp_path, engines, devices=["1", "2"], **SHORT)
    with pytest.raises(InputError, match="on '2', engine 'a' option 'Gpu' takes"):
        run(path)


@pytest.mark.parametrize(
    ("keys", "env", "problem"),
    [
        ({"max_loaded": 1}, {}, "a game needs two engines"),
        ({"devices": ["0"]}, {}, "no engine is told its device"),
        ({}, {"GPU": "{device}"}, "needs a line such as devices"),
    ],
)
def test_mistakes(tmp_path, keys, env, problem):
    _, problems = ConfigSource(
        write_config(tmp_path, [mock("a", env=env), mock("b")], **keys)
    ).load()
    assert len(problems) == 1 and problem in problems[0]


@pytest.mark.slow
def test_an_engine_starts_once_for_its_check_unless_its_fair_options_were_wrong(tmp_path):
    def engine(name, hash_default):
        offered = f"Hash type spin default {hash_default} min 1 max 999"
        return mock(name, "--option", offered, "--record", tmp_path / name)

    field = [engine("a", 256), engine("b", 16), engine("c", 64)]
    ready = admit_all(tmp_path, field, max_loaded=2)  # so one is checked at a time
    assert [each.spec.options.get("Hash") for each in ready] == ["16", None, "16"]
    assert all(each.logged.signature for each in ready)
    told = [(tmp_path / name).read_text().splitlines() for name in "abc"]
    again = sys.platform != "linux"  # with no trace, its record may be a file that it learns from
    assert [lines.count("usi") - again for lines in told] == [2, 1, 1]
    assert all("setoption name Hash value 16" in told[n] for n in (0, 2))


REMEMBERS = """
import itertools
count, choice = itertools.count(), random.Random.choice
random.Random.choice = lambda self, moves: moves[next(count) % len(moves)]
"""


@pytest.mark.slow
@pytest.mark.parametrize(("first", "keys"), [("", 1), (REMEMBERS, 2)])
def test_limits_share_a_process_only_if_the_engine_forgets_earlier_games(tmp_path, first, keys):
    one = scripted(tmp_path, first, "--option", "X type spin default 0 min 0 max 9")
    engines = [one | {"name": str(n), "limits": {"nodes": n}} for n in (1000, 9000)]
    engines.append(engines[0] | {"name": "x", "options": {"X": 1}})
    ready = admit_all(tmp_path, engines)
    assert all(each.logged.signature for each in ready)
    *by_limits, by_option = (EngineSetup(e.known, Conditions(SHOGI)).process_key for e in ready)
    assert len(set(by_limits)) == keys
    assert by_option not in by_limits


@pytest.mark.slow
def test_a_shared_process_plays_by_the_limit_of_the_engine_that_it_stands_for(tmp_path):
    spec = mock_spec("0", "--record", tmp_path / "told")
    specs = [replace(spec, name=str(n), limits=replace(spec.limits, depth=n)) for n in (1, 2, 3, 4)]
    assert alive_after(specs, ["12", "34"], forgets=True) == 2
    searches = [line for line in (tmp_path / "told").read_text().splitlines() if "go" in line]
    assert searches == [f"go depth {n}" for n in (1, 2, 3, 4)]


def alive_after(specs, pairs, **facts):
    async def main():
        before = set(psutil.Process().children())
        host = NamedHost(specs, Conditions(SHOGI, max_plies=2), **facts)
        try:
            for pair in pairs:
                await host.play(Job(*pair, 0, Opening(start_position(SHOGI), (), 0)))
            new = set(psutil.Process().children()) - before
            return sum("mock_engine" in " ".join(each.cmdline()) for each in new)
        finally:
            await host.close()

    return system.run(main())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("free", "on_gpu", "alive"), [(50 * GB, False, 4), (5 * GB, False, 2), (50 * GB, True, 2)]
)
def test_idle_engines_are_kept_only_while_there_is_known_to_be_room(
    monkeypatch, free, on_gpu, alive
):
    monkeypatch.setattr(system, "memory", lambda: Memory(64 * GB, free))
    specs = [mock_spec(name, "--seed", name) for name in "abcd"]
    assert alive_after(specs, ["ab", "bc", "dc"], footprint=Footprint(GB, on_gpu)) == alive


@pytest.mark.parametrize(
    ("keys", "slots"), [({}, 1), ({"devices": [0, 1]}, 2), ({"max_loaded": 12}, 6)]
)
def test_engines_on_a_gpu_play_one_game_a_device_unless_told_what_fits(
    tmp_path, monkeypatch, keys, slots
):
    monkeypatch.setattr(system, "core_count", lambda: 16)
    env = {"GPU": "{device}"} if "devices" in keys else {}
    path = write_config(tmp_path, [mock("a", env=env), mock("b")], **keys)
    field = field_of(path)
    on_gpu = replace(field.engines[0].check, footprint=Footprint(on_gpu=True))
    field = replace(field, engines=(replace(field.engines[0], check=on_gpu), field.engines[1]))
    assert capacity.concurrency(replace(load(path), concurrency=None), field) == slots


def test_a_mapped_driver_shows_that_an_engine_uses_a_gpu(monkeypatch):
    own = psutil.Process()
    assert not system.uses_gpu(own)
    assert sys.platform == "darwin" or any("psutil" in p for p in processes.mapped_files(own))
    for path in ("/usr/lib/libcuda.so.550", "/dev/dri/renderD128", r"C:\Windows\nvcuda64.dll"):
        monkeypatch.setattr(processes, "mapped_files", lambda _, path=path: [path])
        assert system.uses_gpu(own)


@pytest.mark.parametrize(
    ("groups", "names"),
    [
        ("0::/\n", ("memory.max", "memory.current", "memory.stat", "inactive_file")),
        (
            "4:memory:/\n",
            (
                "memory/memory.limit_in_bytes",
                "memory/memory.usage_in_bytes",
                "memory/memory.stat",
                "total_inactive_file",
            ),
        ),
    ],
)
def test_a_container_has_only_its_own_memory(tmp_path, groups, names):
    stat = f"anon 5\n{names[3]} 60\n{names[3].replace('inactive', 'active')} 40\n"
    files = dict(zip(names, ("1000\n", "700\n", stat), strict=False))
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert system.memory(tmp_path) == (1000, 400)


def test_the_workers_of_one_machine_share_its_cap_and_its_devices():
    async def main():
        pool, present = ClusterPool(1, Hardware(9, ("a", "b", "c")), "", ()), {}
        pool._monitor = lambda member: asyncio.sleep(9)
        for arriving in (["x1", "x2", "y1"], ["x3"]):
            present |= {n: {"name": n, "host": n[0], "nthreads": 4} for n in arriving}
            pool._update_workers(present)
        present["x4"] = present.pop("x1") | {"name": "x4"}
        pool._update_workers(present)
        return {m.name: (m.slots, m.hardware) for m, _ in pool._monitors.values()}

    assert system.run(main()) == {
        "x2": (2, Hardware(5, ("c", "a"))),
        "x3": (0, Hardware(0)),
        "x4": (2, Hardware(4, ("b", "a"))),
        "y1": (4, Hardware(9, ("a", "b", "c", "a"))),
    }


LEARNS = """
import atexit
sys.argv += ["--seed", open("learnt").read()]
atexit.register(lambda: open("learnt", "a").write("x"))
"""


@traced
@pytest.mark.slow
def test_an_engine_that_learns_as_it_quits_has_no_signature(tmp_path):
    (tmp_path / "learnt").write_text("x")
    assert first_time(tmp_path, scripted(tmp_path, LEARNS)).logged.signature is None


NEEDS_SMALL_HASH = """
class Told:
    def reconfigure(self, **_): pass
    def __iter__(self):
        is_small = False
        for line in sys.__stdin__:
            is_small |= line.endswith("value 16\\n")
            assert is_small or "isready" not in line, "out of memory"
            yield line
sys.stdin = Told()
"""


@pytest.mark.slow
def test_an_engine_that_starts_only_with_its_fair_hash_size_is_admitted(tmp_path):
    offered = "Hash type spin default {} min 1 max 9999"
    large = scripted(tmp_path, NEEDS_SMALL_HASH, "--option", offered.format(9999))
    small = mock("small", "--option", offered.format(16))
    ready, _ = admit_all(tmp_path, [large, small], max_loaded=2)
    assert ready.spec.options == {"Hash": "16"}


class FakeEngine:
    reusable, process, has_quit = True, SimpleNamespace(pid=os.getpid()), False

    def __init__(self, seconds_to_quit=0):
        self._seconds_to_quit = seconds_to_quit

    def can_play_again(self):
        return True

    async def quit(self, grace):
        await asyncio.sleep(self._seconds_to_quit)
        self.has_quit = True


def with_idle(engine, then):
    """What `then` returns, given the processes among which this one is idle."""

    async def main():
        async with contextlib.aclosing(EngineProcesses(1)) as processes:
            async with processes.starting(Footprint()) as keep:
                keep(engine)
            processes.release(("key", None), engine)
            return await then(processes)

    return system.run(asyncio.wait_for(main(), 20))


@pytest.mark.parametrize(("cpu_a_look", "is_kept"), [(0, True), (1, False)])
def test_an_idle_engine_that_keeps_a_cpu_busy_is_ended(monkeypatch, cpu_a_look, is_kept):
    looks = []
    monkeypatch.setattr(loaded, "_REST", 0.001)
    monkeypatch.setattr(system, "cpu_seconds", lambda _: looks.append(1) or cpu_a_look * len(looks))

    async def after_two_looks(processes):
        while len(looks) < 2:
            await asyncio.sleep(0.001)
        return bool(processes.idle_keys())

    assert with_idle(FakeEngine(), after_two_looks) == is_kept


@pytest.mark.parametrize(("seconds", "has_quit"), [(0.01, True), (999, False)])
def test_a_game_waits_for_an_engine_to_exit_but_not_for_ever(monkeypatch, seconds, has_quit):
    monkeypatch.setattr(loaded, "_LONGEST_EXIT", 0.05 if seconds > 1 else 10)
    engine = FakeEngine(seconds)

    async def begin_a_game(processes):
        processes.discard_idle(("key", None))
        await processes.settle()
        return engine.has_quit

    assert with_idle(engine, begin_a_game) == has_quit


@pytest.mark.slow
def test_idle_engines_make_way_for_one_that_cannot_start_beside_them(monkeypatch):
    spawn, children = Reaper.spawn, []

    def at_most_three(self, *arguments):
        if sum(child.poll() is None for child in children) >= 3:
            raise OSError(errno.EAGAIN, "too many processes")
        children.append(spawn(self, *arguments))
        return children[-1]

    monkeypatch.setattr(Reaper, "spawn", at_most_three)
    monkeypatch.setattr(guard, "_RETRY_PAUSES", (0, 0, 0))
    specs = [mock_spec(name, "--seed", name) for name in "abcd"]
    assert alive_after(specs, ["ab", "cd"]) == 2
