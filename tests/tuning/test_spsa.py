import pytest

from tourney.log.session import LoggedTunedOption, LoggedTuning
from tourney.tuning.spsa import Spsa, as_text, default_rate


def tuning(whole=False, rounds=5000, step=4.0):
    option = LoggedTunedOption(start=50, min=0, max=100, step=step, whole=whole)
    return LoggedTuning(engine="e", options={"A": option}, rounds=rounds, rate=0.002)


@pytest.mark.parametrize("k", [1, 700, 5000])
def test_the_schedule_is_fishtests(k):
    c = 4 * 5000**0.101 / k**0.101
    a = 0.002 * 4**2 * (500 + 5000) ** 0.602 / (500 + k) ** 0.602
    spsa = Spsa(tuning(), seed=1)
    plus, minus = spsa.sides({"A": 50}, k - 1)
    sign = 1 if plus["A"] > 50 else -1
    assert (plus["A"], minus["A"]) == pytest.approx((50 + sign * c, 50 - sign * c), abs=0.005)
    assert spsa.moved({"A": 50}, k - 1, 2)["A"] == pytest.approx(50 + sign * 2 * a / c)


def test_the_default_rate_is_fishtests_for_a_tuning_of_its_size():
    assert default_rate(30_000, 1) == pytest.approx(0.002, rel=0.15)


def test_whole_values_stay_in_range_and_are_rounded_without_bias():
    spsa = Spsa(tuning(whole=True, step=1), seed=1)
    played = [side["A"] for n in range(2000) for side in spsa.sides({"A": 50.3}, n)]
    assert {type(value) for value in played} == {int}
    assert sum(played) / len(played) == pytest.approx(50.3, abs=0.03)
    assert max(side["A"] for n in range(99) for side in spsa.sides({"A": 99.9}, n)) == 100
    assert max(spsa.moved({"A": 100}, n, 2)["A"] for n in range(9)) == 100


def test_an_engine_is_sent_plain_numbers():
    assert list(map(as_text, (100, 100.0, 1e-7, -0.0, -2.5))) == [
        "100",
        "100",
        "0.0000001",
        "0",
        "-2.5",
    ]
