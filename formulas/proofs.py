"""Proofs about a formula over its tested domain."""

import numpy as np

from eqsmith.formulas import intervals as iv
from eqsmith.formulas.constraints import Constraints
from eqsmith.formulas.evidence import Proof
from eqsmith.formulas.expression import Call, Expr, Neg, Num, Power, Product, Sum, Var, children, literal
from eqsmith.formulas.formula import Formula


def _span(node: Expr, box: dict[str, iv.Span]) -> iv.Span:
    parts = [_span(child, box) for child in children(node)]
    result = parts[0] if parts else iv.PI
    match node:
        case Num(value):
            return iv.exactly(value)
        case Var(name):
            return box[name]
        case Neg():
            return -result
        case Sum():
            result = sum(parts[1:], result)
        case Product(_, divides):
            for part, divisor in zip(parts[1:], divides[1:], strict=True):
                result = result / part if divisor else result * part
        case Power(_, exponent):
            fixed = literal(exponent)
            if result.lo < 0 and (fixed is None or fixed % 1):
                raise ArithmeticError
            result = iv.varying_power(*parts) if fixed is None else iv.power(result, fixed)
        case Call("min" | "max" as function):
            pick = min if function == "min" else max
            result = iv.Span(pick(part.lo for part in parts), pick(part.hi for part in parts))
        case Call(function):
            if (function == "sqrt" and result.lo < 0) or (function in ("asin", "acos") and abs(result).hi > 1):
                raise ArithmeticError
            result = iv.FUNCTIONS[function](result)
    if not result.is_bounded:
        raise ArithmeticError
    return result


def prove_required(formula: Formula, constraints: Constraints) -> tuple[Proof, ...]:
    """Finite, positive and whatever was declared, stopping at the first that is not proved."""
    box = {
        quantity.name: iv.between(quantity.low, quantity.high)
        for quantity in (*formula.inputs, *formula.features)
        if quantity.low is not None and quantity.high is not None
    }
    box |= {k.name: iv.between(min(k.coefficients.values()), max(k.coefficients.values())) for k in formula.lookups}
    try:
        with np.errstate(all="ignore"):
            span = _span(formula.expression, box)
    except ArithmeticError:
        return (Proof(claim="finite", outcome="undecided", message="It could not be proved finite."),)
    proofs = [Proof(claim="finite", outcome="proved", message="It is finite.")]
    if constraints.positive and span.lo <= 0:
        proofs.append(Proof(claim="positive", outcome="undecided", message="It could not be proved positive."))
    elif constraints.increasing or constraints.decreasing or constraints.bounds:
        proofs.append(Proof(claim="increasing", outcome="undecided", message="The declared claims are undecided."))
    elif constraints.positive:
        proofs.append(Proof(claim="positive", outcome="proved", message="It is positive."))
    return tuple(proofs)
