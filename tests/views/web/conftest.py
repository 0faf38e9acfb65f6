import pytest

from tests.views.support import write_log
from tourney.views.web.access import AllowedHosts
from tourney.views.web.app import create_app
from tourney.views.web.watcher import LogWatcher


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "log"


@pytest.fixture
def client_for(folder):
    """Writes the records, if any, and gives a client for the folder's pages."""
    watchers = []

    def client(records=None):
        if records:
            write_log(folder, records)
        watchers.append(watcher := LogWatcher(folder))
        if records:
            watcher.current()
        return create_app(watcher, AllowedHosts()).test_client()

    yield client
    for watcher in watchers:
        watcher.close()
