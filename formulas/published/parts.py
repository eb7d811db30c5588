"""How a published formula is written down: its inputs, then one line for each sub-term."""

from collections.abc import Iterable

from eqsmith.formulas.formula import Formula
from eqsmith.formulas.parser import parse
from eqsmith.formulas.quantities import Feature, Limit, Variable


def variable(name: str, unit: str, description: str, low: float | None = None, high: float | None = None) -> Variable:
    bounds = [None if bound is None else float(bound) for bound in (low, high)]
    return Variable(
        name=name, unit=unit, header=f"{name} [{unit}]", description=description, low=bounds[0], high=bounds[1]
    )


def term(name: str, unit: str, text: str, description: str, symbol: str = "") -> Feature:
    return Feature(
        name=name, unit=unit, expression=parse(text, free_names=True), description=description, symbol=symbol
    )


def scope(text: str, low: float, high: float, unit: str = "-") -> Limit:
    """The range of a ratio or a sub-term in which a formula applies."""
    return Limit(parse(text, free_names=True), float(low), float(high), unit)


def published(
    target: Variable,
    text: str,
    *,
    source: str,
    inputs: Iterable[Variable],
    terms: Iterable[Feature] = (),
    scopes: Iterable[Limit] = (),
    consistent: bool = False,
) -> Formula:
    inputs, terms = tuple(inputs), tuple(terms)
    return Formula(
        target=target,
        expression=parse(text, [quantity.name for quantity in (*inputs, *terms)]),
        inputs=inputs,
        features=terms,
        ratios=tuple(scopes),
        consistent=consistent,
        source=source,
    )
