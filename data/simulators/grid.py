"""What the simulated tables have in common."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
import pandas as pd

from eqsmith.formulas.evaluator import Floats


def factorial(levels: Mapping[str, Sequence[float]]) -> pd.DataFrame:
    """A row for every combination of the levels, the last column varying fastest."""
    return pd.DataFrame(product(*levels.values()), columns=list(levels), dtype=float)


def recorded(values: Floats) -> Floats:
    """Values to six figures, so that the last bits of a machine's arithmetic never reach a table."""
    return np.array([float(f"{value:.6g}") for value in values])
