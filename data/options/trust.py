"""Options for validation and design values."""

from dataclasses import dataclass

from eqsmith.data.options import option


@dataclass(frozen=True, kw_only=True)
class ValidationOptions:
    """Validation"""

    compare: tuple[str, ...] = option((), "A formula to score on the same rows.", "NAME=FORMULA")
    test_table: str = option("", "An independent table to score.", "TABLE")


@dataclass(frozen=True, kw_only=True)
class DesignOptions:
    """Design values"""

    resistance: bool = option(False, "Declare the target a resistance.")
    cov: dict[str, float] = option(
        {}, "The scatter of an input in production, such as fc=0.15.", "NAME=COV", commas=True
    )
