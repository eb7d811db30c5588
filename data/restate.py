"""The rows of a run in the units of a restated formula."""

from collections.abc import Mapping
from dataclasses import replace

from eqsmith.data.scored import ScoredTests
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.units import convert


def restate_tests(
    tests: ScoredTests, before: Formula, after: Formula, sizes: Mapping[int, int] | None = None
) -> ScoredTests:
    """`sizes` maps the old sizes of the front to the new; without it only this formula keeps its predictions."""
    sizes = sizes or {before.size: after.size}
    old, new = ((*formula.inputs, *formula.features) for formula in (before, after))
    units = {first.name: (first.unit, second.unit) for first, second in zip(old, new, strict=True)}

    def result(values: Floats) -> Floats:
        return convert(values, before.target.unit, after.target.unit)

    return replace(
        tests,
        columns={name: convert(values, *units.get(name, ("", ""))) for name, values in tests.columns.items()},
        y=result(tests.y),
        held_out={sizes[size]: result(values) for size, values in tests.held_out.items() if size in sizes},
        teachers={name: result(values) for name, values in tests.teachers.items()},
        # For a positive target they are parts of a logarithm.
        shap=tests.shap if tests.y.min() > 0 else {name: result(values) for name, values in tests.shap.items()},
    )
