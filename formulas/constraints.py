"""What a formula is required to obey."""

from dataclasses import dataclass

from eqsmith.formulas.expression import Expr


@dataclass(frozen=True)
class Bound:
    text: str  # as typed
    expression: Expr  # in inputs and features; gives the target's unit
    upper: bool


@dataclass(frozen=True, kw_only=True)
class Constraints:
    positive: bool = True  # as the target is
    increasing: tuple[str, ...] = ()
    decreasing: tuple[str, ...] = ()
    bounds: tuple[Bound, ...] = ()
