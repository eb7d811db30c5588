"""Forms that recur in structural design. Each is 1 at x = 0, but for the power law, and falls from there."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import inf

from eqsmith.fitting.task import Constant
from eqsmith.formulas.expression import Expr
from eqsmith.formulas.parser import parse

POWER_LAW = "power_law"
# Where no value is given, the starting values come from the data.
UNSET = float("nan")
_SCALE = Constant(UNSET, 0.0, inf)


@dataclass(frozen=True)
class Form:
    text: str  # in x
    constants: Mapping[str, Constant]

    @property
    def expression(self) -> Expr:
        return parse(self.text, free_names=True)


FORMS = {
    POWER_LAW: Form("x^p", {"p": Constant(0.5)}),
    "decay": Form("r + (1 - r)/(1 + (x/x0)^n)", {"r": Constant(0.1), "x0": _SCALE, "n": Constant(1.0, 0.0, inf)}),
    "rankine": Form("1/(1 + (x/x0)^2)", {"x0": _SCALE}),
    # The next two are the smaller root of a quadratic, written so that no large terms cancel.
    "perry_robertson": Form(
        "2/(1 + alpha*x/x0 + (x/x0)^2 + sqrt((1 + alpha*x/x0 + (x/x0)^2)^2 - 4*(x/x0)^2))",
        {"alpha": Constant(0.3, 0.0, inf), "x0": _SCALE},
    ),
    "ylinen": Form(
        "2/(1 + (x/x0)^2 + sqrt((1 + (x/x0)^2)^2 - 4*c*(x/x0)^2))", {"x0": _SCALE, "c": Constant(0.8, 0.0, 1.0)}
    ),
    "size_effect": Form("1/sqrt(1 + x/x0)", {"x0": _SCALE}),
}


def form_name(text: str) -> str:
    """The form that the text names, in any case and with hyphens or spaces, else ""."""
    name = text.strip().lower().replace("-", "_").replace(" ", "_")
    return name if name in FORMS else ""
