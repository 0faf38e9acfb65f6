from tests.helpers import OLD_LOGS, ladder, write_config
from tests.views.support import console, unwrapped
from tourney.tools.estimate import estimate
from tourney.views.terminal.planning import print_sprt_estimate


def shown(target, elo=None):
    screen = console()
    print_sprt_estimate(estimate(target, {}, elo), screen)
    return unwrapped(screen.file.getvalue())


def test_a_test_that_has_not_begun(tmp_path):
    ranking = {"sorter": "sprt", "elo0": 0, "elo1": 5}
    config = write_config(tmp_path, ladder()[:2], ranking=ranking, limits={"byoyomi": 1})
    text = shown(config, [30, 0])
    assert "as under H0 +0.0 5% 26,000" in text
    assert "50% 42,000" in text
    assert "as guessed +30.0 100%" in text


def test_a_test_that_has_decided():
    assert shown(OLD_LOGS / "v1-sprt") == "The test has already passed, after 20 games."
