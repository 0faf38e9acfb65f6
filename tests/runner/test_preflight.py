import pytest

from tests.helpers import Heard, admitted, mock, write_config
from tourney.config.loading import load
from tourney.errors import InputError
from tourney.runner import capacity
from tourney.runner.setup import say_setup

HASH = ("--option", "Hash type spin default 16 min 1 max 100000000")
THREADS = ("--option", "Threads type spin default 1 min 1 max 9999")


def check(folder, engine, **keys):
    """What is said of a config that is accepted."""
    said = []
    path = write_config(folder, [engine, mock("good")], **{"concurrency": 1, **keys})
    config, field = load(path), admitted(path, notify=said.append)
    slots = capacity.concurrency(config, field)
    warnings = say_setup(config, field, slots, Heard().emit)
    return "\n".join([*said, *(warning.text for warning in warnings)])


def in_probe(fault, **limits):
    return mock("odd", "--in-probe", "--fault", fault, limits=limits)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("engine", "expected"),
    [
        (in_probe("shallow", nodes=100_000), "limit nodes = 100000: it stopped at 20 nodes"),
        (in_probe("shallow", depth=12), "limit depth = 12: it stopped at depth 1"),
        (in_probe("no-nodes", tc="60+1", nodes=200_000), "nodes = 1000, it searched 300,000"),
        (in_probe("deep", nodes=100), "limit nodes = 100: it searched"),
        (in_probe("deep", depth=3), "limit depth = 3: it searched to depth 60"),
        (in_probe("hang", depth=3), "it searches on"),
        (in_probe("slow", byoyomi=0.1), "a larger time_margin"),
        (in_probe("crash", depth=1), "assertion failed in search"),
        (in_probe("say", depth=1), "gives no legal move"),
        (mock("odd", "--fault", "no-network"), "cannot load nn.bin"),
        (mock("odd", *HASH, options={"Hsah": 1}), "no option 'Hsah'; did you mean 'Hash'?"),
        (mock("odd", *HASH, options={"hash": 0}), "takes a whole number from 1 to"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_engine_is_refused(tmp_path, engine, expected):
    with pytest.raises(InputError) as caught:
        check(tmp_path, engine)
    assert "engine 'odd'" in str(caught.value)
    assert expected in str(caught.value)


@pytest.mark.slow
def test_an_engine_of_the_other_game_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"""'odd' does not start: no usiok.*game = "chess\""""):
        check(tmp_path, mock("odd", "--only", "uci"), timeouts={"startup": 3600})


@pytest.mark.slow
def test_a_mistake_that_a_family_shares_is_said_once(tmp_path):
    with pytest.raises(InputError) as caught:
        check(tmp_path, mock("{Hsah}", *HASH, sweep={"Hsah": [1, 2, 3]}))
    (problem,) = caught.value.problems
    assert problem.startswith("engine '1' (also '2' and '3') has no option 'Hsah'")


@pytest.mark.slow
def test_an_engine_that_loads_its_network_in_its_first_search_passes(tmp_path):
    assert check(tmp_path, in_probe("cold", nodes=1)) == ""


def test_force_overrides_a_refusal(tmp_path):
    engine = in_probe("deep", depth=3) | {"force": True}
    assert "playing as forced" in check(tmp_path, engine)


def test_force_stays_only_on_engines_whose_trial_searches_failed(tmp_path):
    engines = [
        in_probe("deep", depth=3) | {"name": "deep", "force": True},
        in_probe("say", depth=1) | {"force": True},
        mock("unknown option", options={"Hash": 1}, force=True),
    ]
    field = admitted(write_config(tmp_path, engines))
    assert [engine.known.failed_trial for engine in field.engines] == [True, True, False]


def test_openings_that_leave_no_move_are_refused(tmp_path):
    with pytest.raises(InputError, match="leaves the engines no move"):
        check(tmp_path, mock("a"), openings={"plies": 8}, adjudication={"max_plies": 8})


def test_a_long_time_control_is_probed_with_a_short_one(tmp_path):
    told = tmp_path / "told"
    check(tmp_path, mock("a", "--record", told, limits={"tc": "3600+30"}))
    assert "go btime 3000 wtime 3000 binc 500 winc 500" in told.read_text().splitlines()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("engine", "expected"),
    [
        (mock("odd", *THREADS, options={"Threads": 9999}), "9999 threads a game exceeds"),
        (mock("odd", *HASH, options={"Hash": 100_000_000}), "GB of memory"),
        (
            mock(
                "odd",
                "--option",
                "USI_OwnBook type check default false",
                options={"USI_OwnBook": True},
            ),
            "own opening book",
        ),
        (mock("odd", limits={"movetime": 100}), "seconds, not milliseconds"),
    ],
    ids=["threads", "memory", "book", "units"],
)
def test_a_warning(tmp_path, engine, expected):
    assert expected in check(tmp_path, engine)
