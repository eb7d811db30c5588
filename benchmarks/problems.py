"""The yardstick: real tables split by study. It imports no eqsmith, so PySR's interpreter can load it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold

YARDSTICK = (
    "cfst_circular",
    "cfst_rectangular",
    "cfst_circular_eccentric",
    "flat_slab_punching",
    "rc_deep_beam_shear",
    "frp_rc_beam_shear",
    "rc_column_lateral_us_units",
    "frp_concrete_bond",
)
# The engine is not tuned on these.
CONFIRMATION = (
    "cfst_double_skin",
    "uci_concrete_strength",
    "corroded_beam_shear",
    "rebar_bond_scc",
    "sfrc_corbel_shear",
)
SIZES = (20, 30)


@dataclass(frozen=True)
class Problem:
    name: str
    fold: int
    inputs: pd.DataFrame
    y: np.ndarray
    groups: np.ndarray | None
    held_inputs: pd.DataFrame
    held_y: np.ndarray
    is_law: bool = False


def table_problems(folder: Path, name: str) -> Iterator[Problem]:
    """Three unshuffled folds by study, or by identical inputs where the table names no study."""
    table = pd.read_csv(folder / f"{name}.csv")
    y = table.pop(table.columns[-1]).to_numpy(float)
    studies = table.pop("source").to_numpy(object) if "source" in table else None
    inputs = table.astype(float)
    groups = inputs.groupby(list(inputs)).ngroup() if studies is None else studies
    for fold, (train, held) in enumerate(GroupKFold(3).split(inputs, y, groups)):
        known = None if studies is None else studies[train]
        yield Problem(name, fold, inputs.iloc[train], y[train], known, inputs.iloc[held], y[held])


def capped_error(y: np.ndarray, predicted: np.ndarray) -> float:
    """MAPE in percent, with each row's error capped at 100% and an undefined one counted as 100%."""
    with np.errstate(all="ignore"):
        return 100 * float(np.fmin(np.abs(predicted / y - 1), 1).mean())
