"""`estimate` on a log."""

from tests.helpers import journal_of
from tests.runner.fakes import FakePool, config_for, fake_run
from tourney.tools.estimate import estimate


def test_it_counts_the_evidence_through_common_opponents(tmp_path):
    elo = {"A": 0, "B": 10, "C": 20, "D": 30}
    config = config_for(tmp_path, elo, ranking={"assume": "elo", "margin": 150})
    assert fake_run(config, FakePool(elo)).state == "certified"
    (_, as_set), *_ = estimate(journal_of(config).parent, {}).forecasts
    assert as_set.games == 0
