"""`eqsmith inspect`, run as a user runs it."""

import json

import pytest

TABLE = "Shear tests\n\nNo;Author;d [mm];f'c (Mpa);V (KN)\n1;Kani;200;0;50\n2;;300;30,5;-\n3;Tan;400;41,5;90\n"


@pytest.fixture
def table(tmp_path):
    (tmp_path / "tests.csv").write_text(TABLE, encoding="utf-8")
    return tmp_path / "tests.csv"


def test_the_json_document(table, cli):
    assert json.loads(cli("inspect", table, "--json").stdout) == {
        "rows": 3,
        "columns": [
            {"header": "No", "name": "No", "unit": "", "count": 3, "mean": pytest.approx(2)},
            {"header": "Author", "name": "Author", "unit": "", "count": 0, "mean": None},
            {"header": "d [mm]", "name": "d", "unit": "mm", "count": 3, "mean": pytest.approx(300)},
            {"header": "f'c (Mpa)", "name": "fc", "unit": "MPa", "count": 3, "mean": pytest.approx(24)},
            {"header": "V (KN)", "name": "V", "unit": "kN", "count": 2, "mean": pytest.approx(70)},
        ],
    }


def test_it_shows_what_was_understood_even_where_a_fit_would_stop(table, cli):
    shown = cli("inspect", table, "--target", "V")
    text = " ".join(shown.stdout.split())
    assert shown.returncode == 0
    for part in (
        "Header row: 3",
        "V (KN) V kN 2 1 50 to 90 target",
        "Study column: Author, with 2 studies",
        "a serial number: No",
        "fc is zero in 1 row (row 4)",
        "A fit would stop: Too few rows",
    ):
        assert part in text


def test_bad_input_exits_2_with_one_line(table, cli):
    shown = cli("inspect", table, "--header-row", "2")
    assert (shown.returncode, shown.stdout, shown.stderr.count("\n")) == (2, "", 1)
    assert "row 2, which is empty" in shown.stderr
