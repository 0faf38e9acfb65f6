import os
import sys

import pytest

# The tests start many Python processes. Where an image turns the bytecode cache off, each
# would compile tourney again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
# The matrices are small, so more threads would only spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(autouse=True, scope="session")
def key_outside_the_home_folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TOURNEY_KEY_FILE", str(tmp_path_factory.mktemp("state") / "key"))
        yield
