"""No secret reaches anything that tourney writes, prints or serves."""

import contextlib
import hashlib
import itertools
import os
import re
import shutil
import sys
from unittest.mock import patch

import pytest

from tests.helpers import MOCK, OLD_LOGS, mock, rewrite, tourney, write_config
from tests.views.web.test_access_token import get
from tourney.log.reading import read_games
from tourney.views.web.server import Server

pytestmark = pytest.mark.slow

SECRETS = {
    "inherited": "Qz7vLmX2wKp9",
    "env": "739146",
    "key": "Hn4tRw8yBc3d",
    "url": "Fj6sGu5eVa1x",
    "option": "Yk2oDi7qNz8m",
}
# A mock that repeats its secrets in its name, an option, a PV and a move, and on both streams.
TALKER = """
import os, sys, time

def tell(*secrets):
    for secret in secrets:
        for stream in (1, 2):
            os.write(stream, f"info string {secret}\\ninfo string split {secret[:6]}".encode())
            time.sleep(0.005)
            os.write(stream, f"{secret[6:]}\\n".encode())

class Input:
    def reconfigure(self, encoding):
        pass

    def __iter__(self):
        for line in sys.__stdin__:
            if line.startswith("setoption name Password"):
                secrets.append(line.split()[-1])
            if line.startswith("isready"):
                tell(*secrets)
                if "CRASH" in os.environ:
                    sys.exit(1)
            yield line

mock, _, key, url = sys.argv[1:]
secrets = [os.environ["COLOUR"], os.environ["DOOR"], key, url]
sys.stdin = Input()
sys.argv[1:] = ["--fault", "say", "--say", secrets[0], "--info", f"score cp 0 pv {secrets[0]}"]
sys.argv += ["--option", f"Password type string default {secrets[0]}"]
source = open(mock, encoding="utf-8").read()
exec(source.replace("id name Mock", f"id name {' '.join(secrets)}"))
"""


def talker(folder, secrets, **env):
    script = folder / "talker.py"
    script.write_text(TALKER)
    url = f"--server=db://me:{secrets['url']}@host/x"
    return {
        "name": "talker",
        "command": sys.executable,
        "args": [str(script), MOCK, "--api-key", secrets["key"], url],
        "env": {"DOOR": secrets["env"], **env},
        "options": {"Password": secrets["option"]},
    }


def printed(*args, secrets=SECRETS, env=(), **keys):
    with patch.dict(os.environ, env, COLOUR=secrets["inherited"]):
        done = tourney(*args, **keys)
    return done.stdout + done.stderr


def written(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {str(file): file.read_text("utf-8", "replace") for file in files}


def assert_no_secret(texts):
    halves = [half for secret in SECRETS.values() for half in (secret[:6], secret[-6:])]
    # A time or a checksum may hold the six digits by chance.
    leak = re.compile("|".join(rf"(?<![\da-f.]){h}(?!\d)" if h.isdigit() else h for h in halves))
    leaks = {
        place: text[max(0, found.start() - 60) : found.end()]
        for place, text in texts.items()
        if (found := leak.search(text))
    }
    assert not leaks


def views(log, out):
    """Of a log in which there is a forfeit."""
    texts = {}
    for command, *flags in (["status"], ["status", "--json"], ["verify"], ["rate"]):
        texts[f"{command} {flags}"] = printed(command, log, *flags)
    out.mkdir()
    texts["report"] = printed("report", log, "-o", out / "report.html")
    game = next(game for game in read_games(log) if game.detail)
    for form in ["jsonl", "csv", *(["pgn"] if game.start.count("/") == 7 else ["kifu", "csa"])]:
        texts[form] = printed("export", log, "--format", form, "-o", out / form)
    with contextlib.closing(Server(log, port=0)) as server:
        server.watcher.current()
        for page in ("", "report", "api/status", "games", f"games/{game.id}"):
            status, _, texts[f"/{page}".replace(game.id, "ID")] = get(server.url + page)
            assert status == 200
    return texts | written(out)


def test_a_run_and_every_view_of_it(tmp_path):
    config = write_config(tmp_path, [talker(tmp_path, SECRETS), mock("other")])
    log = tmp_path / "logs" / "t"
    texts = {"run": printed("run", config, "--traffic", "--max-games", 2, expect=3)}
    texts |= {"check": printed("check", config)} | views(log, tmp_path / "out") | written(log)
    assert_no_secret(texts)
    for place in ("/report", "/games/ID", str(log / "journal.jsonl"), str(log / "traffic.log")):
        assert "$COLOUR" in texts[place]


def test_the_views_of_an_old_log_that_holds_secrets(tmp_path):
    digest = hashlib.sha256(SECRETS["env"].encode()).hexdigest()[:12]
    said = f"refused {SECRETS['key']} and {SECRETS['option']}"

    def add_secrets(records):
        for record in records:
            if record["type"] == "session":
                settings = {"args": ["--api-key", SECRETS["key"]]}
                settings |= {"options.Password": SECRETS["option"], "env.DOOR": digest}
                for engine in record["engines"].values():
                    engine["identity"] |= settings
            if "forfeit" in record:
                record["forfeit"] |= {"detail": said, "conversation": [said], "stderr": [said]}

    log = shutil.copytree(OLD_LOGS / "v2-forfeits", tmp_path / "log")
    rewrite(log, add_secrets)
    texts = views(log, tmp_path / "out")
    assert_no_secret(texts)
    assert not any(digest in text for text in texts.values())
    assert "refused &lt;hidden&gt;" in texts["/games/ID"]


def test_the_messages_about_a_broken_or_a_changed_engine(tmp_path):
    config = write_config(tmp_path, [talker(tmp_path, SECRETS, CRASH="1"), mock("other")])
    texts = {"broken": printed("check", config, expect=2)}
    write_config(tmp_path, [talker(tmp_path, SECRETS), mock("other")])
    printed("run", config, "--max-games", 2, expect=3)
    longer = {kind: f"{secret}x" for kind, secret in SECRETS.items()}
    write_config(tmp_path, [talker(tmp_path, longer), mock("other")])
    texts["changed"] = printed("run", config, expect=2)
    assert_no_secret(texts)
    assert "$DOOR" in texts["broken"]
    assert all(word in texts["changed"] for word in ("args", "DOOR", "Password"))


def twin(secret):
    """Another secret with the one byte of a plain hash that a log gives away."""

    def byte(text):
        return hashlib.sha256(text.encode()).digest()[0]

    others = (f"{secret}{number}" for number in itertools.count())
    return next(other for other in others if byte(other) == byte(secret))


def test_no_hash_depends_on_the_secrets_alone(tmp_path):
    """Such a hash is the same under another user's key, and differs for other secrets."""

    def hashes(secrets, user):
        config = write_config(tmp_path, [talker(tmp_path, secrets), mock("other")])
        args = ("test", "talker", "other", "--config", config, "--max-games", 2)
        env = {"TOURNEY_KEY_FILE": str(tmp_path / user)}
        texts = {"test": printed(*args, secrets=secrets, expect=3, env=env, cwd=tmp_path)}
        texts |= written((tmp_path / "logs").rename(tmp_path / f"logs-{user}"))
        assert_no_secret(texts if secrets is SECRETS else {})
        return set(re.findall(r"(?<![\w.])[0-9a-f]{8,}\b", " ".join(texts.values())))

    for_every_user = hashes(SECRETS, "one") & hashes(SECRETS, "two")
    assert for_every_user
    assert for_every_user <= hashes({kind: twin(each) for kind, each in SECRETS.items()}, "three")
