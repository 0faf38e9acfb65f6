import random

import numpy as np
import pytest

from tourney.errors import InputError
from tourney.simulation.matrix import MAX_BYTES, from_elo, read_matrix

MU = np.array([[0.5, 0.6, 0.75], [0.4, 0.5, 0.55], [0.25, 0.45, 0.5]])
PLAIN = "0.5,0.6,0.75\n0.4,0.5,0.55\n0.25,0.45,0.5\n"
NAMED = ",A,B,C\nA,0.5,0.6,0.75\nB,0.4,0.5,0.55\nC,0.25,0.45,0.5\n"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "m.csv").write_bytes(text.encode(encoding))
        return read_matrix(tmp_path / "m.csv")

    return read


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (PLAIN, "123"),
        (",B,sum,C,A\nA,0.6,1.85,0.75,0.5\nB,0.5,1.45,0.55,0.4\nC,0.45,1.2,0.5,0.25\n", "ABC"),
        (NAMED + "Total,1.15,1.55,1.8\n", "ABC"),
        (NAMED, "ABC"),
        ("A,B,C\n" + PLAIN, "ABC"),
        (NAMED.split("\n", 1)[1], "ABC"),
        ("engine" + NAMED, "ABC"),
        ("Results of 2026,,,\n,,,\n" + NAMED + "\n\nSource: our club\n", "ABC"),
        ("Results\n" + PLAIN, "123"),
        ("Results, May\n" + NAMED.replace(",", ";").replace(".", ",") + "Source: club\n", "ABC"),
        (NAMED.replace("\n", "\r\n\r\n"), "ABC"),
        (NAMED.replace("\n", "\r"), "ABC"),
        (NAMED.replace("B", "B\0"), ["A", "B\0", "C"]),
        (NAMED.replace(",", "\t"), "ABC"),
        (NAMED.replace(",", ";").replace(".", ","), "ABC"),
        (NAMED.replace("0.5,", ",").replace("0.5\n", "\n"), "ABC"),
        ("".join(f",{line},\n" for line in NAMED.splitlines()), "ABC"),
        (PLAIN.replace(",", "  "), "123"),
        (",0.6,0.75\n0.4,,0.55\n0.25,0.45,\n", "123"),
        ("-,60%,75%\n40%,-,55%\n25%,45 %,-\n", "123"),
        ("50,60,75\n40,50,55\n25,45,50\n", "123"),
        ('"0,5","0,6","0,75"\n"0,4","0,5","0,55"\n"0,25","0,45","0,5"\n', "123"),
        (",0,1,2\n0,0.5,0.6,0.75\n1,0.4,0.5,0.55\n2,0.25,0.45,0.5\n", "012"),
        (NAMED.replace("A", "15").replace("B", "16.1").replace("C", "17"), ["15", "16.1", "17"]),
        (NAMED.replace("A", "水匠").replace("B", '"技巧, 2"'), ["水匠", "技巧, 2", "C"]),
    ],
)
def test_a_table_as_spreadsheets_save_it(read, text, names):
    matrix = read(text)
    assert matrix.mu == pytest.approx(MU)
    assert matrix.names == tuple(names)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark(read, encoding):
    assert read(NAMED.replace("A", "水匠"), encoding).names == ("水匠", "B", "C")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("3000,2900.5,2700", "123"),
        ("3000\n2900.5\n2700\n", "123"),
        ("3000\n2900,5\n2700\n", "123"),
        ("3000 2900.5 2700", "123"),
        ("A 1,3000\nB 2,2900.5\nC 3,2700\n\nSource: our club\n", ["A 1", "B 2", "C 3"]),
        ("Elo,name,games\n3000,A,10\n2900.5,B,20\n2700,C,30\n\nAs of May\n", "ABC"),
        ("elo\n0\n-99.5\n-300\n", "123"),
        ("A,B,C\n3000,2900.5,2700\n", "ABC"),
        ("name;elo\nA;3000\nB;2900,5\nC;2700\n", "ABC"),
        ("rank,name,elo\n1,A,3000\n2,B,2900.5\n3,C,2700\n", "ABC"),
        ('A,"3,000.0"\nB,"2,900.5"\nC,"2,700.0"\n', "ABC"),
    ],
)
def test_a_list_of_ratings(read, text, names):
    matrix = read(text)
    assert matrix.mu == pytest.approx(from_elo([3000, 2900.5, 2700]).mu)
    assert matrix.names == tuple(names)


def test_elo_has_its_usual_scale():
    assert from_elo([400, 0]).mu[0, 1] == pytest.approx(10 / 11)


def test_rounding_is_forgiven_and_evened_out(read):
    assert read("0.5,0.667\n0.334,0.5").mu[0, 1] == pytest.approx(0.6665)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no numbers"),
        (PLAIN.replace("0.4,0.5,0.55", "0.4,0.5"), "line 2, column 2: the matrix is not square"),
        (PLAIN.rsplit("\n", 2)[0], "line 1, column 3: the matrix is not square"),
        (NAMED.replace("0.45", "0.35"), r"line 3, column 4 \(B against C, 0.55\).*complementary"),
        (
            NAMED.replace("0.75", "0.1").replace("0.25", "0.9"),
            "line 4, column 2.*A beats B beats C",
        ),
        (PLAIN.replace("0.55", "lots"), 'line 2, column 3: expected a number, and found "lots"'),
        (PLAIN.replace("0.6", ""), "line 1, column 2: expected a number"),
        (PLAIN.replace("0.6", "1e999"), "line 1, column 2: expected a number"),
        (PLAIN.replace("0.6", "1.6"), "line 1, column 2.*from 0 to 1"),
        (PLAIN.replace("0.5,0.6", "0.7,0.6"), "line 1, column 1.*diagonal"),
        ("name,elo\nA,\nB,2900\nC,2700\n", "line 2, column 2: expected a number"),
        ("A,n/a\nB,2900\nC,2700\n", "line 1, column 2: expected a number"),
        ("A,3000\nB,2900\nC,?\n", "line 3, column 2: expected a number"),
        ('A,"3,000"\nB,"2,900"\n', "line 1, column 2.*thousands"),
        ("0.5,0.6,0.75", "look like scores"),
        ("3000", "from 2 to 500"),
        ("3000\n" * 600, "limit of 500"),
        pytest.param("0" * (MAX_BYTES + 1), "limit of 8 MB", id="huge"),
        pytest.param('"' + "0" * 200_000, "m.csv", id="endless cell"),
    ],
)
def test_mistakes_are_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match="cannot be read"):
        read_matrix(tmp_path / "absent.csv")


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
def test_a_damaged_file_gives_a_message_or_a_lawful_matrix(read):
    rng = random.Random(1)
    scraps = [*',;\t|\n\r" .-%#019e\0²٣水', "", "nan", "1e308", "elo", "total", "0.5", "A", "\n\n"]
    samples = [PLAIN, NAMED, "name,elo\nA,3000\nB,2900.5\nC,2700\n", "3000 2900", "1,2\n1,2\n"]
    accepted = 0
    for _ in range(3000):
        text = rng.choice(samples)
        for _ in range(rng.randint(1, 5)):
            at = rng.randint(0, len(text))
            text = text[:at] + rng.choice(scraps) + text[at + rng.choice([0, 0, 1, 4, 15]) :]
        try:
            matrix = read(text)
        except InputError:
            continue
        accepted += 1
        k = len(matrix.names)
        assert matrix.mu.shape == (k, k), repr(text)
        assert ((matrix.mu >= 0) & (matrix.mu <= 1)).all(), repr(text)
        assert np.allclose(matrix.mu + matrix.mu.T, 1), repr(text)
    assert 100 < accepted < 2900
