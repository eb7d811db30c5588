"""Buckingham groups from the units of the inputs, chosen as an engineer would name them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from eqsmith.data.dataset import Dataset, with_range
from eqsmith.formulas.dimensions import dimension_fault, in_unit, unit_powers
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.evaluator import Floats, evaluate
from eqsmith.formulas.expression import Expr, Num, Product, Var, call
from eqsmith.formulas.names import distinct, listed
from eqsmith.formulas.quantities import Feature, Quantity
from eqsmith.formulas.record import Note
from eqsmith.formulas.units import PURE, is_known, measure, same_dimension

Monomial = dict[str, Fraction]

# What others of the same dimension are measured against, best first.
_YARDSTICKS = (
    "d|d_?(?:eff|avg|1)|.*effective_depth.*",
    "D|Do|.*diameter",
    "h|H|.*depth.*",
    "f_?c\\w*|.*concrete.*",
    "b|B",
    "[fF]_?y\\w*",
)
_WIDTH = re.compile(r"b_?w?|B|u_?0|b_?[0o]|(?i:.*width.*)")
_THICKNESS = re.compile(r"t_?[a-z\d]?|(?i:.*thickness.*)")


def with_groups(dataset: Dataset, offered: Collection[str]) -> Dataset:
    """The dataset with only pure numbers to search in, and a reference that has the target's dimension.

    `offered` includes inputs with one value throughout: a modulus that never varies still sets a scale.
    """
    quantities = [q for q in (*dataset.inputs, *dataset.features) if q.name in offered]
    if unstated := [
        q.name for q in (dataset.target, *quantities) if not isinstance(q, Feature) and not is_known(q.unit)
    ]:
        raise InputError(
            f"--dimensionless needs a known unit for {listed(unstated)}. "
            f"Give each with --unit, such as --unit {unstated[0]}=mm, or --unit {unstated[0]}=- for a pure number."
        )
    pure = [q.name for q in quantities if same_dimension(q.unit, PURE)]
    # A ratio of two Celsius temperatures changes with the unit.
    dimensional = [q for q in quantities if q.name not in pure and (own := measure(q.unit)) and not own.offset]
    dimensional.sort(key=_preference)
    basis = _independent([q for q in dimensional if dataset.columns[q.name].min() > 0])
    units = {q.name: q.unit for q in (*dataset.inputs, *dataset.features)}
    columns, groups, grouped = dict(dataset.columns), list[Feature](), set(pure)
    for quantity in (q for q in dimensional if q not in basis):
        if (group := _group(quantity, basis, dimensional, dataset)) is None:
            continue
        grouped.update(group)
        expression = in_unit(_expression(group), units, {})
        values = evaluate(expression, columns)
        if not any(_is_same(values, other) for other in (np.ones(len(values)), *map(columns.__getitem__, pure))):
            words = sorted(group, key=lambda name: group[name] < 0)
            (name,) = distinct(
                ["_".join(words) if len(words) == 2 else f"{quantity.name}_rel"], [*columns, dataset.target.name]
            )
            columns[name] = values
            groups.append(with_range(Feature(name=name, unit=PURE, expression=expression), values))
            pure.append(name)
    reference = _reference(dataset, basis, dimensional, units)
    grouped.update(dataset.formula(reference).needs(reference))
    notes = list(dataset.notes)
    if spare := [q.name for q in quantities if q.name not in grouped]:
        notes.append(Note("left_out", f"No dimensionless group holds {listed(spare)}, so the formula cannot."))
    return replace(
        dataset,
        features=(*dataset.features, *groups),
        columns=columns,
        searchable=tuple(name for name in pure if np.ptp(columns[name])),
        reference=reference,
        dimensionless=True,
        notes=tuple(notes),
    )


def _preference(quantity: Quantity) -> tuple[int, bool, int, bool]:
    """Lengths, then stresses, then the rest; and within each, the usual yardstick first."""
    kind = next((rank for rank, unit in enumerate(("mm", "MPa")) if same_dimension(quantity.unit, unit)), 2)
    ranks = (rank for rank, pattern in enumerate(_YARDSTICKS) if re.fullmatch(pattern, quantity.name))
    return kind, isinstance(quantity, Feature), next(ranks, len(_YARDSTICKS)), bool(_THICKNESS.fullmatch(quantity.name))


def _powers_giving(wanted: Quantity, basis: Sequence[Quantity]) -> Monomial | None:
    """The product of powers of the basis that has the wanted dimension, if there is one."""
    goal, *dimensions = (own.dimension if (own := measure(q.unit)) else {} for q in (wanted, *basis))
    axes = sorted({axis for dimension in (goal, *dimensions) for axis in dimension})
    if not goal or not basis:
        return None if goal else {}
    matrix = np.array([[dimension.get(axis, 0) for dimension in dimensions] for axis in axes], dtype=float)
    vector = np.array([goal.get(axis, 0) for axis in axes], dtype=float)
    powers = [Fraction(power).limit_denominator(60) for power in np.linalg.lstsq(matrix, vector)[0]]
    if not np.allclose(matrix @ np.array(powers, dtype=float), vector, rtol=0, atol=1e-9):
        return None
    return {q.name: power for q, power in zip(basis, powers, strict=True) if power}


def _independent(quantities: Sequence[Quantity]) -> list[Quantity]:
    basis: list[Quantity] = []
    for quantity in quantities:
        if _powers_giving(quantity, basis) is None:
            basis.append(quantity)
    return basis


def _scale(wanted: Quantity, basis: list[Quantity], others: list[Quantity], dataset: Dataset) -> Monomial | None:
    """What a quantity is measured against: for a force fc*b*d, not fc*d^2, where there is a width."""
    if (powers := _powers_giving(wanted, basis)) is None:
        return None
    lengths = [q.name for q in others if same_dimension(q.unit, "mm") and dataset.columns[q.name].min() > 0]
    depth = next((name for name in lengths if powers.get(name, 0) >= 2), None)
    width = next((name for name in lengths if name != depth and _WIDTH.fullmatch(name)), None)
    if not (depth and width):
        return dict(reversed(powers.items()))
    rest = {name: power for name, power in powers.items() if name != depth}
    return {**rest, width: Fraction(1), depth: powers[depth] - 1}


def _group(quantity: Quantity, basis: list[Quantity], others: list[Quantity], dataset: Dataset) -> Monomial | None:
    alike = [q for q in others if same_dimension(q.unit, quantity.unit) and dataset.columns[q.name].min() > 0]
    if alike and alike[0] is not quantity:
        if quantity in alike and _THICKNESS.fullmatch(quantity.name):
            # D/t, and Di/ti for an inner tube.
            own = next((q for q in alike if q.name == "D" + quantity.name[1:]), alike[0])
            return {own.name: Fraction(1), quantity.name: Fraction(-1)}
        return {quantity.name: Fraction(1), alike[0].name: Fraction(-1)}
    scale = _scale(quantity, basis, others, dataset)
    return None if scale is None else {quantity.name: Fraction(1), **{name: -power for name, power in scale.items()}}


def _expression(monomial: Monomial) -> Expr:
    def factor(name: str, power: Fraction) -> Expr:
        if power == Fraction(1, 2):
            return call("sqrt", Var(name))
        exponent = Num(float(power.numerator))
        return (
            Var(name)
            if power == 1
            else Var(name) ** (exponent if power.denominator == 1 else exponent / power.denominator)
        )

    def side(sign: int) -> Expr | None:
        parts = tuple(factor(name, sign * power) for name, power in monomial.items() if sign * power > 0)
        return Product(parts, (False,) * len(parts)) if len(parts) > 1 else next(iter(parts), None)

    above, below = side(1) or Num(1.0), side(-1)
    return above / below if below else above


def _is_same(group: Floats, other: Floats) -> bool:
    """Whether a group only repeats a pure number that is there already, as a/d does a column a_d."""
    if not other.any() or ((group == 0) != (other == 0)).any():
        return not group.any()
    ratios = group[other != 0] / other[other != 0]
    return bool(np.ptp(ratios) <= (1e-9 if np.ptp(other) == 0 else 0.02) * np.abs(ratios).max())


def _reference(dataset: Dataset, basis: list[Quantity], others: list[Quantity], units: dict[str, str]) -> Expr:
    target = dataset.target
    if dataset.reference is not None:
        if fault := dimension_fault(dataset.formula(dataset.reference)):
            raise InputError(f"--dimensionless needs a dimensionally consistent --reference, but {fault}.")
        return dataset.reference
    if (scale := _scale(target, basis, others, dataset)) is None:
        raise InputError(
            f"No product of the positive inputs has the dimension of {target.name} [{target.unit}], "
            "so no formula in them is dimensionally consistent. Check their units, or drop --dimensionless."
        )
    return in_unit(_expression(scale), units, unit_powers(target.name, target.unit))
