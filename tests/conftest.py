import pytest


@pytest.fixture(autouse=True, scope="session")
def key_outside_the_home_folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TOURNEY_KEY_FILE", str(tmp_path_factory.mktemp("state") / "key"))
        yield
