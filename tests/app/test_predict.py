"""`eqsmith predict`, run as a user runs it."""

import csv
import io

import pytest

from eqsmith.formulas.formula import Formula
from eqsmith.formulas.insight import Origin
from eqsmith.formulas.parser import parse_stored
from eqsmith.formulas.quantities import Interval, Variable
from eqsmith.formulas.record import Assessment, Provenance, Record
from eqsmith.formulas.storage import record_json


@pytest.fixture
def predict(tmp_path, cli):
    formula = Formula(
        target=Variable(name="V", unit="kN"),
        expression=parse_stored("0.034*sqrt(fc)*d"),
        inputs=(Variable(name="d", unit="mm", low=100, high=900), Variable(name="fc", unit="MPa", low=20, high=80)),
        interval=Interval(0.5, 2),
    )
    entry = Assessment(formula=formula, origin=Origin(engine="typed"))
    record = Record(front=(entry,), size=formula.size, recommended=formula.size, provenance=Provenance(version="0"))
    (tmp_path / "formula.json").write_text(record_json(record), encoding="utf-8")

    def run(text, *options):
        (tmp_path / "members.csv").write_text(text, encoding="utf-8")
        return cli("predict", tmp_path / "formula.json", tmp_path / "members.csv", *options)

    return run


def test_members_are_read_like_tests_and_converted(predict):
    done = predict("Level 2\n\nBeam;d;f'c\n;m;\n=B1;0,3;25\nB2;1,2;25\nB3;-;25\n")
    header, *rows = csv.reader(io.StringIO(done.stdout))
    assert header == ["Beam", "d [m]", "f'c", "predicted", "lower", "upper", "unit", "in_range"]
    assert [row[:2] for row in rows] == [["'=B1", "0.3"], ["B2", "1.2"], ["B3", "-"]]
    assert [float(cell) for row in rows[:2] for cell in row[3:6]] == pytest.approx([51, 25.5, 102, 204, 102, 408])
    assert rows[2][3:6] == ["", "", ""]
    assert [row[6:] for row in rows] == [["kN", "True"], ["kN", "False"], ["kN", "False"]]
    for note in ("converted from m to mm", "the formula's is taken: fc [MPa]", "100 to 900 mm: row 6", "design value"):
        assert note in done.stderr


def test_a_unit_may_be_given_as_an_option(predict):
    (row,) = csv.DictReader(io.StringIO(predict("d,fc\n30,25\n", "--unit", "d=cm").stdout))
    assert float(row["predicted"]) == pytest.approx(51)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("d [kN],fc\n300,25\n", "cannot be converted to mm"),
        ("depth,fc\n300,25\n", "no column for d [mm]"),
        ("d,fc\n300,25\n400,C30\n", "'C30' in row 3"),
    ],
)
def test_bad_members_exit_2_and_print_nothing(text, cause, predict):
    done = predict(text)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
