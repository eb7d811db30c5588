"""The calculator, typed into as a person would."""

import math
import re
from dataclasses import replace

import numpy as np
import pytest

from eqsmith.export import checks
from eqsmith.export.report.page import page_html
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.parser import parse
from eqsmith.formulas.prediction import in_range
from eqsmith.formulas.quantities import Interval, Variable

BEAM = {"d": "400", "bw": "200", "a": "800", "fc": "40", "rho_l": "1.6", "rho_v": "0.2"}
# The sample formula by hand: (1.6*40)^(1/3) is 4.
CAPACITY = 0.00021 * 200 * 400 * (1 + math.sqrt(0.5)) * 4 * 1.18 / 2**0.7


def enter(page, **texts):
    for name, text in texts.items():
        page.get_by_label(name, exact=True).fill("")
        page.keyboard.type(text)


def opened(open_page, record):
    return open_page(page_html(record, None, []).encode())


def exact(locator):
    return [float(cell.get_attribute("data-value")) for cell in locator.all()]


@pytest.fixture
def page(open_page, sample_run):
    page = opened(open_page, sample_run()[0])
    enter(page, **BEAM)
    page.get_by_label("shape").select_option(label="rectangular")
    return page


def test_value_interval_and_design_values(page):
    assert page.inner_text("#mean") == "83.33" == f"{CAPACITY:.4g}"
    assert exact(page.locator("#lower, #upper")) == pytest.approx([0.81 * CAPACITY, 1.24 * CAPACITY], rel=1e-12)
    q = math.sqrt(math.log(1 + 0.06**2 + 0.02**2 + 0.13**2))
    designs = [1.01 * CAPACITY * math.exp(-k * q - q * q / 2) for k in (1.64, 3.04)]
    assert exact(page.locator(".design output")) == pytest.approx(designs, rel=1e-12)
    answer = page.inner_text(".answer")
    assert "Mean prediction, not a design value" in answer
    assert "mean values of fc" in answer
    assert page.inner_text("#flag") == "Within the tested range; not checked: L"
    page.get_by_label("shape").select_option(label="T")
    assert exact(page.locator("#mean")) == pytest.approx([1.15 * CAPACITY], rel=1e-12)


def test_members_outside_the_tests_are_flagged(page):
    for changed, flag in [
        ({"L": "3000"}, "Within the tested range"),
        ({"L": "60000"}, "Outside the tested range: L"),  # an input that the formula dropped
        ({"L": "6500"}, checks.OUTSIDE_REGION),
        ({"L": "", "fc": "150"}, "Outside the tested range: fc"),
        ({"fc": "40", "a": "2000"}, "Outside the tested range: a_d"),
        ({"a": "800", "bw": "500"}, "Outside the tested range: bw/d"),
    ]:
        enter(page, **changed)
        assert page.inner_text("#flag") == flag
        assert exact(page.locator("#mean"))[0] > 0
    assert "1.25, outside" in page.inner_text("#results")


def test_bad_entries_never_give_a_number(page):
    for name, text, flag in [
        ("rho_v", "", "Missing input: rho_v"),
        ("rho_v", "  ", "Missing input: rho_v"),
        ("fc", "forty", "Not a number: fc"),
        ("fc", "0x28", "Not a number: fc"),
        ("fc", "4 0", "Not a number: fc"),
        ("fc", "1e999", "Not a number: fc"),
        ("L", "long", "Not a number: L"),
        ("a", "1,200", "Not a number: a (write 1500 or 1.5, not 1,500)"),
        ("d", "-400", checks.UNDEFINED),
    ]:
        enter(page, **{name: text})
        assert page.inner_text("#flag") == flag
        shown = page.locator("#calculator output, .contributions td").all_text_contents()
        assert not re.search(r"\d", "".join(shown))
        enter(page, **{name: BEAM.get(name, "")})
    page.get_by_label("shape").select_option(index=0)
    assert page.inner_text("#flag") == "Missing input: shape"
    assert page.get_attribute("#mean", "data-value") == ""


def test_numbers_as_people_type_them(page):
    enter(page, rho_l="1,6", rho_v="0,200", d=" 4e2 ", fc="+40.")
    assert exact(page.locator("#mean")) == pytest.approx([CAPACITY], rel=1e-12)


def test_buttons(page):
    page.click("#clear")
    assert page.inner_text("#flag").startswith("Missing input: d, bw, a")
    page.click("#example")
    assert page.inner_text("#flag").startswith("Within the tested range")


def test_contributions_multiply_up_to_the_value(page):
    factors = exact(page.locator(".contributions td[data-value]"))
    assert exact(page.locator("#start"))[0] * math.prod(factors) == pytest.approx(CAPACITY, rel=1e-12)
    page.click("#example")
    enter(page, fc=str(8 * float(page.get_by_label("fc").input_value())))
    assert exact(page.locator(".contributions td[data-value]")) == pytest.approx([1, 1, 1, 2, 1, 1, 1])


def test_flags_agree_with_predict(page, sample_run):
    record, tests = sample_run()
    rng = np.random.default_rng(0)
    numeric = {name: column for name, column in tests.columns.items() if name != "shape"}
    members = {name: np.append(column, column * rng.lognormal(0, 0.12, 120)) for name, column in numeric.items()}
    flags = page.evaluate(
        """members => members[0][1].map((_, row) => {
          for (const [name, column] of members) document.getElementsByName(name)[0].value = column[row];
          document.getElementById("member").dispatchEvent(new Event("input"));
          return document.getElementById("flag").textContent;
        })""",
        [[name, column.tolist()] for name, column in members.items()],
    )
    inside = [not flag.startswith("Outside") for flag in flags]
    assert inside == in_range(record.formula, members).tolist()
    assert all(inside[:120])
    assert flags == checks.flags(record.formula, members | {"shape": np.full(240, "T")}, 240)
    assert {checks.SPARSE, checks.OUTSIDE_REGION, checks.INSIDE} < set(flags)


def test_a_signed_formula_without_tests(open_page, record_of):
    inputs = (Variable(name="x"), Variable(name="z"))
    formula = Formula(target=Variable(name="M"), expression=parse("3*x - 5*z", ["x", "z"]), inputs=inputs)
    page = opened(open_page, record_of(replace(formula, interval=Interval(-2, 3, relative=False))))
    enter(page, x="−2", z="3")
    assert exact(page.locator("#mean, #lower, #upper")) == [-21, -23, -18]
    assert exact(page.locator(".contributions td[data-value]")) == pytest.approx([-9, -10])
    assert page.inner_text("#flag") == checks.NO_RANGE
