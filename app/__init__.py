"""Short design formulas from tables of structural tests."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from eqsmith.checking import check
    from eqsmith.estimator import FormulaRegressor
    from eqsmith.fit_table import fit
    from eqsmith.formulas.errors import InputError, RangeWarning
    from eqsmith.formulas.formula import Formula
    from eqsmith.formulas.storage import load
    from eqsmith.result import Result

__version__ = "0.1.0"
__all__ = ["Formula", "FormulaRegressor", "InputError", "RangeWarning", "Result", "check", "fit", "load"]

# This module runs on every import of a subpackage, so the public names load on first use.
_HOMES = {
    "Formula": "formulas.formula",
    "FormulaRegressor": "estimator",
    "InputError": "formulas.errors",
    "RangeWarning": "formulas.errors",
    "Result": "result",
    "check": "checking",
    "fit": "fit_table",
    "load": "formulas.storage",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'eqsmith' has no attribute '{name}'")
    return getattr(import_module(f"eqsmith.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
