import math
from dataclasses import replace

import psutil
import pytest

from tests.helpers import gather, ladder, unchecked_field, write_config
from tourney import system
from tourney.runner import capacity
from tourney.system import cpus

V1 = "4:memory:/job\n3:cpu,cpuacct:/job\n"


@pytest.mark.parametrize(
    ("groups", "files", "expected"),
    [
        ("0::/\n", {"cpu.max": "250000 100000\n"}, 2.5),
        ("0::/\n", {"cpu.max": "max 100000\n"}, math.inf),
        ("0::/a/b\n", {"a/cpu.max": "200000 100000", "a/b/cpu.max": "800000 100000"}, 2),
        (V1, {"cpu/cpu.cfs_quota_us": "300000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 3),
        (V1, {"cpu/job/cpu.cfs_quota_us": "-1\n", "cpu/job/cpu.cfs_period_us": "1000\n"}, math.inf),
        (None, {}, math.inf),
    ],
)
def test_the_quota_is_the_lowest_of_our_control_groups(tmp_path, groups, files, expected):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | ({"proc/self/cgroup": groups} if groups else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert cpus.cpu_quota(tmp_path) == expected


@pytest.mark.parametrize(("quota", "cores"), [(0.5, 1), (2.5, 2), (100, 64), (math.inf, 64)])
def test_a_quota_lowers_the_default_concurrency(tmp_path, monkeypatch, quota, cores):
    monkeypatch.setattr(cpus, "usable_cpus", lambda: list(range(64)))
    monkeypatch.setattr(cpus, "cpu_quota", lambda: quota)
    assert system.core_count() == cores
    config, _ = gather(write_config(tmp_path, ladder()))
    unset = replace(config, concurrency=None)
    assert capacity.concurrency(unset, unchecked_field(config)) == cores


def test_every_usable_cpu_is_offered_once():
    assert sorted(system.cpus_by_preference()) == system.usable_cpus()
    assert 1 <= len(system.usable_cpus()) <= psutil.cpu_count()
