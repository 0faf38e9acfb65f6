"""The contract that every sorter keeps."""

import subprocess
import sys
from dataclasses import dataclass, replace

import numpy as np
import pytest

from tests.ranking.support import Table, exactly
from tourney.ranking.goal import Goal
from tourney.ranking.methods import SORTERS, Method
from tourney.ranking.sprt import Sprt
from tourney.simulation.matrix import from_elo


@dataclass(frozen=True)
class Case:
    method: Method
    goal: Goal = Goal()  # noqa: RUF009
    elo: tuple[int, ...] = (240, 0, 480, 120, 360)

    def table(self, **options) -> Table:
        return Table(from_elo(self.elo).mu, self.method, self.goal, **options)


CASES = {
    "frontier": Case(Method("frontier"), Goal(margin=10)),
    "frontier-agreement": Case(Method("frontier"), Goal(agreement=0.8)),
    "frontier-top": Case(Method("frontier"), Goal(top=2)),
    "iqs": Case(Method("iqs")),
    "iqs-agreement": Case(Method("iqs"), Goal(agreement=0.6)),
    "pac": Case(Method("pac")),
    "pac-fpru": Case(Method("pac", oracle="fpru")),
    "fpru": Case(Method("fpru")),
    "mallows-mpr": Case(Method("mallows-mpr")),
    "plpac-ampr": Case(Method("plpac-ampr"), elo=(200, 0, 600, 400)),
    "round-robin": Case(Method("round-robin"), Goal(margin=10)),
    "round-robin-fixed": Case(Method("round-robin", rounds=150)),
    "gauntlet": Case(Method("gauntlet", rounds=150), Goal(top=1), (300, 0, 100, 200)),
    "sprt": Case(Method("sprt", sprt=Sprt(0, 20, model="logistic")), elo=(60, 0)),
}
every_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)


def test_every_sorter_is_covered():
    assert {case.method.name for case in CASES.values()} == set(SORTERS)


@every_case
def test_it_ends_with_the_goal_certified_and_true(case):
    table = case.table().play()
    summary, elo = table.summary(), np.array(case.elo)
    assert table.sorter_driver.advance() == []
    assert summary.met or case.method.sprt
    assert not (summary.stronger & (elo[:, None] < elo)).any()
    assert table.sorter_driver.order == summary.order


@every_case
def test_its_own_order_is_right(case):
    order = (
        replace(case, method=replace(case.method, top_up=False)).table().play().sorter_driver.order
    )
    if case.goal.agreement == 1:
        places = case.goal.top
        assert list(order[:places]) == np.argsort(case.elo)[::-1][:places].tolist()
    assert sorted(order) == list(range(len(case.elo)))


@every_case
def test_what_it_reads_does_not_depend_on_when_results_arrive(case):
    rng, erratic = np.random.default_rng(0), case.table()

    def erratically(requests):
        pair = requests[rng.integers(len(requests))].pair
        return [(pair, erratic.length(pair) + int(rng.choice([1, 1, 2, 5, 40])))]

    tables = [case.table().play(), case.table().play(exactly), erratic.play(erratically)]
    assert all(table.sorter_driver.order for table in tables)
    assert (
        tables[0].sorter_driver.read == tables[1].sorter_driver.read == tables[2].sorter_driver.read
    )


@every_case
def test_a_replay_resumes_where_the_run_was(case):
    whole = case.table().play()
    interrupted = case.table().play(exactly, turns=6)
    resumed = case.table(streams=interrupted.streams)
    assert resumed.sorter_driver.advance() == interrupted.sorter_driver.advance()
    assert resumed.play().sorter_driver.read == whole.sorter_driver.read


@every_case
def test_its_wants_are_well_formed_and_little_is_played_in_vain(case):
    table = case.table()

    def checked(requests):
        assert table.sorter_driver.advance() == requests
        assert len({request.pair for request in requests}) == len(requests)
        assert any(request.upto > table.length(request.pair) for request in requests)
        for request in requests:
            assert request.pair[0] < request.pair[1]
            assert request.upto > request.read <= table.sorter_driver.read.get(request.pair, 0)
            assert request.limit == case.method.rounds
        return exactly(requests)

    table.play(checked)
    assert sum(map(len, table.streams.values())) <= 1.1 * table.rounds()


@pytest.mark.parametrize("name", [name for name in CASES if name != "sprt"])
def test_it_compares_several_pairs_at_once(name):
    widths = []
    CASES[name].table().play(lambda requests: widths.append(len(requests)) or exactly(requests))
    assert max(widths) > 1


@pytest.mark.parametrize("name", ["frontier", "round-robin"])
def test_a_straggler_does_not_become_the_only_pair_worth_playing(name):
    table = CASES[name].table()
    before = table.sorter_driver.advance()
    table.play(lambda requests: exactly(requests[1:]), turns=1)
    assert table.sorter_driver.advance() == before


def test_fixed_schedules_play_exactly_their_rounds():
    assert CASES["gauntlet"].table().play().sorter_driver.read == {
        (0, 1): 150,
        (0, 2): 150,
        (0, 3): 150,
    }
    assert list(CASES["round-robin-fixed"].table().play().sorter_driver.read.values()) == [150] * 10


def test_a_papers_sorter_is_topped_up_until_the_certificate_is_met():
    def table(top_up):
        mu = from_elo([0, 150, 300]).mu
        return Table(mu, Method("pac", top_up=top_up), Goal(field=10**9)).play()

    assert not table(False).summary().met
    assert table(True).summary().met


def test_running_a_sorter_does_not_import_scipy():
    modules = "tourney.simulation.simulator, tourney.ranking.conclusion"
    code = f"import sys, {modules}; sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
