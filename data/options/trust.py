"""Options for validation and design values."""

from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Interval

from eqsmith.data.options import option

Scatter = Annotated[float, Interval(ge=0, lt=1)]
Factor = Annotated[float, Interval(ge=0.2, le=5)]


@dataclass(frozen=True, kw_only=True)
class ComparisonOptions:
    """Comparisons"""

    compare: tuple[str, ...] = option(
        (), "A formula, or the name of a published one, to score on the same rows.", "NAME=FORMULA"
    )
    test_table: str = option("", "An independent table to score.", "TABLE")


@dataclass(frozen=True, kw_only=True)
class ValidationOptions(ComparisonOptions):
    """Validation"""

    split: tuple[Literal["random", "leave-one-study-out", "repeated", "stratified"], ...] = option(
        (),
        "Also validate this way: random, leave-one-study-out, repeated or stratified. Each split is a new search.",
        "KIND",
        commas=True,
    )
    repeats: Annotated[int, Interval(ge=1, le=1000)] = option(10, "The number of repeated or stratified splits.", "N")
    test_share: Annotated[float, Interval(ge=0.05, le=0.5)] = option(
        0.2, "The share of rows that each of those holds out.", "X"
    )


@dataclass(frozen=True, kw_only=True)
class DesignOptions:
    """Design values"""

    resistance: bool = option(False, "Declare the target a resistance.")
    cov: dict[str, Scatter] = option(
        {}, "The scatter of an input in production, such as fc=0.15; zero is allowed.", "NAME=COV", commas=True
    )
    nominal: dict[str, Factor] = option(
        {},
        "For EN 1990, enter this input at its nominal value, whose mean is RATIO times that, such as fy=1.1.",
        "NAME=RATIO",
        commas=True,
    )
    same_laboratories: bool = option(False, "Accept design values from an error for the same laboratories only.")
    material_mean: Factor | None = option(None, "For AISI S100, the material factor M_m, such as 1.10.", "X")
    material_cov: Scatter | None = option(None, "Its coefficient of variation V_M, such as 0.10.", "X")
    fabrication_mean: Factor | None = option(None, "For AISI S100, the fabrication factor F_m, such as 1.00.", "X")
    fabrication_cov: Scatter | None = option(None, "Its coefficient of variation V_F, such as 0.05.", "X")
    connection: bool = option(False, "For AISI S100, use the reliability index of a connection, not of a member.")
