"""Options that steer the search."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Ge, Interval

from eqsmith.data.options import option


@dataclass(frozen=True, kw_only=True)
class SearchOptions:
    """Search"""

    max_size: Annotated[int, Interval(ge=1, le=100)] = option(30, "The most operands plus operators.", "N")
    effort: Annotated[float, Interval(gt=0, le=1000)] = option(1.0, "Scales the work of the search.", "X")
    reference: str = option("", "A simple capacity, such as 'fc*Ac', that the formula multiplies.", "FORMULA")
    dimensionless: bool = option(False, "Search in dimensionless groups, for a formula valid in any units.")
    seed: Annotated[int, Interval(ge=0, lt=2**31)] = option(0, "The seed of all randomness.", "N")
    jobs: Annotated[int, Ge(-1)] | None = option(None, "The number of workers; all cores if not given.", "N")
    scheduler: str = option("", "Send the work to this Dask scheduler.", "ADDRESS")
