"""Published and code formulas. A name here is also the one that `check` and `--compare` accept.

Each is an ordinary `Formula`, so it can be called: `ec4_circular(D=200, t=5, L=600, fy=350, fc=40)`.
"""

from collections.abc import Mapping
from types import MappingProxyType

from eqsmith.formulas.formula import Formula
from eqsmith.formulas.published.bamboo import bamboo_forest, bamboo_xgboost
from eqsmith.formulas.published.buckling import buckling_one_term
from eqsmith.formulas.published.cfst import (
    cfst_eq8,
    cfst_eq8_author,
    cfst_eq9,
    cfst_eq9_author,
    cfst_eq10,
    cfst_eq10_author,
)
from eqsmith.formulas.published.composite_codes import (
    aisc360_circular,
    aisc360_double_skin,
    aisc360_rectangular,
    ec4_circular,
    ec4_double_skin,
    ec4_rectangular,
)
from eqsmith.formulas.published.corbels import (
    corbel_aci318,
    corbel_foster,
    corbel_hagberg,
    corbel_russo,
    corbel_solanki_sabnis,
)
from eqsmith.formulas.published.fire import fire_gep

__all__ = [
    "FORMULAS",
    "aisc360_circular",
    "aisc360_double_skin",
    "aisc360_rectangular",
    "bamboo_forest",
    "bamboo_xgboost",
    "buckling_one_term",
    "cfst_eq8",
    "cfst_eq8_author",
    "cfst_eq9",
    "cfst_eq9_author",
    "cfst_eq10",
    "cfst_eq10_author",
    "corbel_aci318",
    "corbel_foster",
    "corbel_hagberg",
    "corbel_russo",
    "corbel_solanki_sabnis",
    "ec4_circular",
    "ec4_double_skin",
    "ec4_rectangular",
    "fire_gep",
]

FORMULAS: Mapping[str, Formula] = MappingProxyType(
    {name: value for name, value in globals().items() if isinstance(value, Formula)}
)
