import pytest

from tourney.builds.counts import Bench, printed_bench, stated_count


@pytest.mark.parametrize(
    ("message", "count"),
    [
        ("Prune more\n\nBench: 1234567", 1234567),
        ("Prune more\r\n\r\nBench: 1234567\r\n", 1234567),
        ("Prune more\n\nbench 1234567\n\nCo-authored-by: B <b@example.org>", 1234567),
        ("Prune more\n\nBENCH : 1,234,567", 1234567),
        ("Prune more\n\nBench = 1_234_567 nodes", 1234567),
        ("Prune more\n\nBench: 1 234 567", 1234567),
        ("Prune more\n\n**Bench:** `1234567`", 1234567),
        ("Prune more\n\nBench: 1234567 (no change)", 1234567),
        ("Prune more\n\nBench: 1234567 nodes 900000 nps", 1234567),
        ("Prune more\n\nBench: 7654321 -> 1234567", 1234567),
        ("Prune more (bench 1234567)", 1234567),
        ("Prune more. Bench: 1234567 (#12)", 1234567),
        ("Merge the changes of main\nBench: 42", 42),
        ("Squashed\n\n* One\n\nBench: 111\n\n* Two\n\nBench: 222", 222),
        ("Bench: 222\nOld bench: 111", 222),
        ("Bench: 222\nARM bench: 111", 222),
        ('Revert "Prune more. Bench: 1234567"', None),
        ("Set the hash with ./engine bench 16 1 1024", None),
        ("Profile with bench 12", None),
        ("Bench: 3% faster", None),
        ("Increase the bench depth to 1000", None),
        ("http://openbench.example.org/test/12345/", None),
        ("Tested on OpenBench: 12345", None),
        ("Bench: 0", None),
        ("Bench: " + "9" * 5000, None),
    ],
    ids=lambda value: str(value)[-40:],
)
def test_the_count_that_a_message_states(message, count):
    assert stated_count(message) == count


@pytest.mark.parametrize(
    "output",
    [
        "1234 nodes 5678 nps",
        "[# 1]  20 cp  e2e4  99 nodes  88 nps\nOVERALL:  217 ms  1234 nodes  5678 nps\n",
        "info depth 9 nodes 99 nps 88\n===\nNodes searched  : 1234\r\nNodes/second    : 5678\r\n",
        "Nodes/second: 5678\nNodes searched: 1234\nTotal time (ms): 217",
        "time 217 nodes 1234 nps 5678",
        "Nodes: 1,234\nNPS: 5,678",
        "1234 nodes\n5678 nodes/second",
        "Time  : 217 ms\nNodes : 1234\nNPS   : 5678.4",
        "\x1b[32m1234\x1b[0m nodes \x1b[32m5678\x1b[0m nps\nbye",
    ],
)
def test_the_totals_that_a_bench_prints(output):
    assert printed_bench(output) == Bench(1234, 5678)


def test_a_bench_may_print_less():
    assert printed_bench("Nodes searched: 1234") == Bench(1234, None)
    assert printed_bench("Unknown command: 'bench'") is None
