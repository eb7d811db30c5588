"""Dimensional analysis of an expression, and the unit factors that a consistent one needs."""

from collections.abc import Mapping
from math import isfinite

from eqsmith.formulas.evaluator import evaluate
from eqsmith.formulas.expression import Call, Expr, Neg, Num, Power, Product, Sum, Var, literal, names_in
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.units import Measure, Powers, factors, measure, product, tidy_factor, unit_text


class Inconsistent(Exception):
    """The dimensions of an expression do not agree. The message says where."""


class UnknownUnit(Inconsistent):
    """A name has no unit, or only a label, so the dimensions cannot be judged."""


def is_consistent(formula: Formula) -> bool | None:
    """Whether the formula holds in any units, its numbers being pure. None where units are unknown."""
    fault = _fault(formula)
    return None if isinstance(fault, UnknownUnit) else fault is None


def dimension_fault(formula: Formula) -> str:
    """Why the formula is not shown to be consistent, as a clause; empty if it is."""
    return str(_fault(formula) or "")


def _fault(formula: Formula) -> Inconsistent | None:
    units = {variable.name: variable.unit for variable in formula.inputs}
    units |= {lookup.name: "-" for lookup in formula.lookups}
    try:
        wanted = unit_powers(formula.target.name, formula.target.unit)
        for variable in formula.used_inputs:
            if not variable.categories:
                unit_powers(variable.name, variable.unit)
        for feature in formula.used_features:
            units[feature.name] = unit_text(with_factors(feature.expression, units)[1])
        in_unit(formula.expression, units, wanted)
    except Inconsistent as fault:
        return fault
    return None


def unit_powers(name: str, unit: str) -> Powers:
    powers = factors(unit)
    if powers is None:
        raise UnknownUnit(f"the unit of {name}, '{unit}', is not known" if unit else f"{name} has no stated unit")
    return powers


def in_unit(expression: Expr, units: Mapping[str, str], wanted: Powers) -> Expr:
    """The expression with the factors that make it give `wanted` from names in `units`."""
    converted, own = with_factors(expression, units)
    if (factor := factor_between(own, wanted)) is None and literal(expression) != 0:
        raise Inconsistent(f"it gives {_shown(own)} where {_shown(wanted)} is needed")
    return scaled(converted, factor or 1.0)


def with_factors(node: Expr, units: Mapping[str, str]) -> tuple[Expr, Powers]:
    """The expression with factors wherever unlike units meet, and the unit that it then has."""
    match node:
        case Var(name):
            return node, unit_powers(name, units[name])
        case Neg(operand):
            inner, unit = with_factors(operand, units)
            return Neg(inner), unit
        case Sum(terms):
            parts, unit = _alike(terms, units, "adds")
            return Sum(parts), unit
        case Call("min" | "max" as function, arguments):
            parts, unit = _alike(arguments, units, "compares")
            return Call(function, parts), unit
        case Product(members, divides):
            pairs = [with_factors(member, units) for member in members]
            unit = {}
            for (_, own), divisor in zip(pairs, divides, strict=True):
                unit = product(unit, own, -1 if divisor else 1)
            return Product(tuple(part for part, _ in pairs), divides), unit
        case Power(base, exponent) if not names_in(exponent) and isfinite(power := float(evaluate(exponent, {}))):
            inner, unit = with_factors(base, units)
            return Power(inner, exponent), product({}, unit, power)
        case Power(base, exponent):
            return Power(_pure(base, units, "a varying power"), _pure(exponent, units, "an exponent")), {}
        case Call("sqrt" | "cbrt" | "abs" | "step" as function, (argument,)):
            inner, unit = with_factors(argument, units)
            return Call(function, (inner,)), product(
                {}, unit, {"sqrt": 1 / 2, "cbrt": 1 / 3, "abs": 1, "step": 0}[function]
            )
        case Call(function, (argument,)):
            return Call(function, (_pure(argument, units, function),)), {}
    return node, {}


def _pure(node: Expr, units: Mapping[str, str], use: str) -> Expr:
    converted, unit = with_factors(node, units)
    if (factor := factor_between(unit, {})) is None:
        raise Inconsistent(f"{use} needs a pure number, and {node} is in {_shown(unit)}")
    return scaled(converted, factor)


def _alike(parts: tuple[Expr, ...], units: Mapping[str, str], verb: str) -> tuple[tuple[Expr, ...], Powers]:
    """The parts in one unit. Zero has every dimension."""
    pairs = [with_factors(part, units) for part in parts]
    stated = [unit for part, unit in pairs if literal(part) != 0] or [{}]
    common = {} if {} in stated else stated[0]
    converted = []
    for part, unit in pairs:
        factor = 1.0 if literal(part) == 0 else factor_between(unit, common)
        if factor is None:
            raise Inconsistent(f"it {verb} {_shown(common)} and {_shown(unit)}")
        converted.append(scaled(part, factor))
    return tuple(converted), common


def factor_between(source: Powers, wanted: Powers) -> float | None:
    """What turns a number in `source` into one in `wanted`; None if their dimensions differ."""
    left_over = product(source, wanted, -1)
    if not left_over:
        return 1.0
    try:
        ratio = measure(left_over) or Measure(1.0, {})
    except OverflowError:
        return None
    return None if ratio.dimension else tidy_factor(ratio.scale)


def scaled(node: Expr, factor: float) -> Expr:
    """The node times a factor, written as an engineer would: `fc*Ac/1000`, `1000*L`."""
    if factor == 1:
        return node
    if isinstance(node, Neg):
        return Neg(scaled(node.operand, factor))
    if factor < 1 and len(repr(inverse := tidy_factor(1 / factor))) <= len(repr(factor)) + 2:
        return node / inverse
    if isinstance(node, Product):
        return Product((Num(factor), *node.factors), (False, *node.divides))
    return Num(factor) * node


def _shown(unit: Powers) -> str:
    return unit_text({symbol: round(power, 3) for symbol, power in unit.items()}) if unit else "a pure number"
