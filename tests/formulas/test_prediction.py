"""`Formula.predict`: inputs found under any spelling, in any units."""

import numpy as np
import pandas as pd
import pint
import pytest

from eqsmith.formulas.errors import InputError, RangeWarning
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.parser import parse_stored
from eqsmith.formulas.quantities import Feature, Interval, Lookup, Variable

FORMULA = Formula(
    target=Variable(name="V", unit="kN"),
    expression=parse_stored("k*0.17*sqrt(fc)*A/1000"),
    inputs=(
        Variable(name="b", header="b [mm]", unit="mm", low=100, high=400),
        Variable(name="d", header="d [mm]", unit="mm", low=100, high=900),
        Variable(name="fc", header="f'c (MPa)", unit="MPa", low=20, high=80),
        Variable(name="L", header="L [m]", unit="m", low=1, high=5),
        Variable(name="shape", header="Shape", categories=("Round", "Square")),
    ),
    features=(Feature(name="A", unit="mm2", expression=parse_stored("b*d"), low=1e4, high=2e5),),
    lookups=(Lookup("k", "shape", {"Round": 0.8, "Square": 1.0}),),
    interval=Interval(0.7, 1.4),
)
MEMBER = {"b": 200, "d": 300, "fc": 25, "shape": "Square"}  # 51 kN


def changed(without, **others):
    return {name: value for name, value in MEMBER.items() if name != without} | others


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "member",
    [
        MEMBER,
        changed("fc", **{"f'c (MPa)": 25, "Remark": "x"}),
        changed("fc", **{"FC [psi]": 3625.9434}),
        changed("d", **{"d (m)": 0.3}),
        changed("shape", Shape=" square"),
    ],
)
def test_inputs_are_found_by_name_or_header_and_converted(member):
    assert FORMULA.predict(pd.DataFrame([member])) == pytest.approx([51])


def test_a_pint_quantity_is_converted():
    assert FORMULA.predict(changed("d", d=pint.Quantity(np.array([30, 60]), "cm"))) == pytest.approx([51, 102])


@pytest.mark.parametrize(
    ("member", "message"),
    [
        (changed("d", **{"d [MPa]": 300}), "cannot be converted to mm"),
        (changed("d", **{"d [cubits]": 300}), "cannot be converted to mm"),
        (changed("fc", **{"fc (tsf)": 260}), r"no column for fc \[MPa\]"),
        (changed("d", D=300), r"no column for d \[mm\]"),
        (changed("d", **{"d [m]": 0.3, "d [in]": 12}), "could each be d"),
        (changed("d", d="deep"), "holds the text 'deep'"),
        (changed("shape", shape="Oval"), r"never tested.*Round and Square"),
    ],
)
def test_what_cannot_be_predicted_is_refused(member, message):
    with pytest.raises(InputError, match=message):
        FORMULA.predict(pd.DataFrame([member]))


@pytest.mark.parametrize(("others", "culprit"), [({"fc": 90}, "fc"), ({"L": 6}, "L"), ({"b": 400, "d": 900}, "A")])
def test_a_member_outside_the_tests_is_flagged(others, culprit):
    with pytest.warns(RangeWarning, match=f"^{culprit} is outside the tested range"):
        FORMULA.predict(MEMBER | others)
    assert FORMULA.predict_table(MEMBER | others)["in_range"].tolist() == [False]


def test_a_member_that_lacks_an_input_gets_no_number():
    table = FORMULA.predict_table(MEMBER | {"fc": [25, np.nan], "L": np.nan})
    assert table.loc[0].tolist() == [pytest.approx(51), pytest.approx(35.7), pytest.approx(71.4), "kN", True]
    assert table.loc[1, ["predicted", "lower", "upper"]].isna().all()
    assert not table["in_range"][1]
