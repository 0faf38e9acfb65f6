import hashlib
import json
import sys

import pytest

from tests.views.support import decoded, session
from tourney.engines import secrets

PLAIN = {
    "args": ["--api-key=481516", "--threads", "2"],
    "options.Password": "481516",
    "env.PIN": "481516",
}


@pytest.fixture
def machine(tmp_path, monkeypatch):
    def move_to(name):
        monkeypatch.setenv(secrets.KEY_FILE_VARIABLE, str(tmp_path / name / "key"))
        return tmp_path / name / "key"

    return move_to


def with_value(value):
    return json.loads(json.dumps(PLAIN).replace("481516", value))


def agreeing(first, second):
    return [secrets.same(first[key], second[key]) for key in PLAIN]


@pytest.mark.parametrize(
    "args",
    [
        ["--api-key=@@"],
        ["--password", "@@", "--hash", "64"],
        ["-token", "@@"],
        ["/pass", "@@"],
        ["--pin", "@@"],
        ["OPENAI_API_KEY=@@", "engine"],
        ["--url=https://ann:@@@example.org/x"],
        ["ann:@@@example.org"],
        ["https://@@@example.org"],
        ["wss://example.org/?depth=3&token=@@&x=1"],
        ["-H", "Authorization: @@"],
        ["-c", "exec engine --password @@ --hash 64"],
        ["-c", "engine --secret '@@' --hash 64"],
        ['{"model": "big", "apiKey": "@@"}'],
    ],
)
@pytest.mark.parametrize("secret", ["481516", "Zx-9_q.w"])
def test_a_secret_in_args_is_hidden_and_the_rest_is_shown(args, secret):
    plain = {"args": [arg.replace("@@", secret) for arg in args]}
    expected = {"args": [arg.replace("@@", secrets.HIDDEN) for arg in args]}
    assert list(secrets.in_args(plain["args"])) == [secret]
    assert secret not in str(secrets.logged(plain))
    assert secrets.shown(plain) == secrets.shown(secrets.logged(plain)) == expected


@pytest.mark.parametrize(
    "name",
    ["Password", "API Key", "ApiKey", "LicenseKey", "auth_token", "DBPASSWORD", "Key2", "PIN"],
)
def test_an_option_is_secret_by_its_name(name):
    assert secrets.in_value(name, "481516") == ["481516"]
    assert secrets.in_value(name, "two words") == ["two words"]


def test_ordinary_settings_are_logged_as_they_are():
    options = {
        "King Safety": "100",
        "Hash": "131072",
        "Passed Pawns": "1000",
        "Key Squares": "1200",
        "Pin": "25",
        "Pin Penalty": "1500",
        "MaxTokens": "4096",
        "Use Password": "false",
        "Monkey": "banana",
        "KeyFile": "id.pem",
        "SyzygyPath": r"C:\tb;D:\me@home",
        "Server": "https://example.org:8080/a?depth=3",
    }
    plain = {f"options.{name}": value for name, value in options.items()}
    plain |= {"args": ["ssh://ann@host", "--no-auth", "--uci", "--seed=481516"], "ponder": True}
    assert secrets.logged(plain) == secrets.shown(plain) == plain


def test_every_change_is_noticed_with_the_key():
    logged = secrets.logged(PLAIN)
    assert all(agreeing(logged, secrets.logged(PLAIN)))
    for number in range(600):
        assert not any(agreeing(logged, secrets.logged(with_value(f"{number:06}"))))


def test_without_the_key_nearly_every_change_is_noticed_and_no_value_is_singled_out(machine):
    logs = []
    for name in ("first", "second"):
        machine(name)
        logs.append(secrets.logged(PLAIN))
    machine("elsewhere")
    assert all(agreeing(logs[0], secrets.logged(PLAIN)))
    assert secrets.without_key(logs[0]) == secrets.without_key(logs[1])
    guesses = (secrets.logged({"env.PIN": str(n)})["env.PIN"] for n in range(480_000, 482_560))
    fitting = [g for g in guesses if all(secrets.same(log["env.PIN"], g) for log in logs)]
    assert 5 <= len(fitting) <= 20  # one in 256


def test_an_old_log_compares_exactly_and_is_not_shown():
    facts = PLAIN | {"env.PIN": hashlib.sha256(b"481516").hexdigest()[:12]}
    old = decoded(session("AB", identity=facts)).engines["A"].identity.facts()
    assert all(agreeing(old, secrets.logged(PLAIN)))
    for number in range(600):
        assert not any(agreeing(old, secrets.logged(with_value(f"{number:06}"))))
    assert secrets.shown(old).items() >= with_value(secrets.HIDDEN).items()


def test_a_setting_that_is_added_or_removed_differs():
    logged = secrets.logged(PLAIN)
    assert not any(secrets.same(value, None) for key, value in logged.items())
    assert not secrets.same(logged["args"], logged["args"][:1])


def test_the_key_is_made_only_for_a_secret_and_is_private_and_kept(machine):
    path = machine("home")
    secrets.logged({"options.Hash": "16"})
    assert not path.exists()
    logged = secrets.logged(PLAIN)
    assert sys.platform == "win32" or path.stat().st_mode & 0o777 == 0o600
    copy = machine("copy")
    copy.parent.mkdir()
    copy.write_bytes(path.read_bytes())
    assert secrets.logged(PLAIN) == logged


def test_a_home_that_cannot_be_written_raises_no_alarm(machine):
    logged = secrets.logged(PLAIN)
    machine("a file").parent.touch()
    assert all(agreeing(logged, secrets.logged(PLAIN)))
    assert not any(agreeing(logged, secrets.logged(with_value("000000"))))
