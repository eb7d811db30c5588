"""A reinforced concrete beam in the ISO 834 fire: section temperatures, then the sectional capacity.

The fire curve, the strength reductions and the force balance are the study's. The thermal properties,
boundaries, bar layout and yield strength are assumptions. The section is heated below and on both sides.
"""

from collections.abc import Sequence
from functools import cache
from typing import Literal

import numpy as np
import pandas as pd

from eqsmith.data.simulators.grid import factorial, recorded
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.evaluator import Floats

Mode = Literal["steady", "transient"]

TIMES = (0, 5, *range(10, 130, 10))  # min
CELL = 10.0  # mm
AMBIENT = 20.0  # deg C
YIELD_STRENGTH = 365.0  # MPa; reproduces the largest capacity in the study
BARS = 4
CONDUCTIVITY = 1.0  # W/(m.K)
HEAT_CAPACITY = 2.3e6  # J/(m3.K)
TIME_STEP = 5.0  # s


def simulate(mode: Mode = "steady") -> pd.DataFrame:
    """144 simulated sections at 14 times, without noise.

    Steady heat flow resembles the study's data; transient heat flow is how a beam really warms.
    """
    table = factorial(
        {
            "bw [mm]": (250, 500, 1000),
            "d [mm]": (280, 380),
            "deff [mm]": (20, 50, 90),
            "Ast [mm2]": (226.19, 603.19, 1017.88, 1526.81),
            "fc [MPa]": (13.33, 20),
            "t [min]": TIMES,
        }
    )
    sections = table.to_numpy()[:: len(TIMES), :-1]
    table["Mr [kN.m]"] = recorded(np.concatenate([capacity(*section, mode=mode) for section in sections]))
    return table


def capacity(
    bw: float, d: float, deff: float, Ast: float, fc: float, *, mode: Mode, times: Sequence[int] = TIMES
) -> Floats:
    """The moment capacity in kN.m after each of the rising `times`, in minutes."""
    if mode not in ("steady", "transient"):
        raise InputError(f"The heat flow is 'steady' or 'transient', not {mode!r}.")
    heat = _steady if mode == "steady" else _transient
    field = heat(round((d + deff) / CELL), round(bw / CELL), tuple(times))
    steel = _steel_factor(_bar_temperatures(field, bw, d, deff)).mean(axis=1) * YIELD_STRENGTH * Ast
    rows = 0.85 * fc * CELL**2 * _concrete_factor(field).sum(axis=2)
    tops = CELL * np.arange(rows.shape[1])
    # Rows fill from the top, the last in part, until they balance the steel or reach half the depth.
    unbalanced = steel[:, None] - (rows.cumsum(axis=1) - rows)
    needed = np.divide(unbalanced, rows, out=np.ones_like(rows), where=rows > 0)
    filled = np.clip(np.minimum(needed, (d / 2 - tops) / CELL), 0, 1)
    return (filled * rows * (d - tops - filled * CELL / 2)).sum(axis=1) / 1e6


def gas_temperature(minutes: float | Floats) -> Floats:
    """ISO 834, in deg C."""
    return np.asarray(AMBIENT + 345 * np.log10(8 * minutes + 1))


def _steel_factor(T: Floats) -> Floats:
    return np.select([T <= 350, T <= 700, T <= 1200], [1, 1.899 - 0.00257 * T, 0.24 - 0.0002 * T])


def _concrete_factor(T: Floats) -> Floats:
    return np.select([T <= 100, T <= 400, T <= 900], [1, 1.067 - 0.00067 * T, 1.44 - 0.0016 * T])


def _bar_temperatures(field: Floats, bw: float, d: float, deff: float) -> Floats:
    """Bilinear interpolation between cell centres: a row for each time, a column for each bar."""
    depths, offsets = (CELL * (np.arange(count) + 0.5) for count in field.shape[1:])
    weights = np.maximum(1 - np.abs(depths - d) / CELL, 0)
    bars = np.linspace(deff, bw - deff, BARS)
    return np.array([np.interp(bars, offsets, weights @ section) for section in field])


@cache
def _steady(rows: int, columns: int, times: tuple[int, ...]) -> Floats:
    """Temperatures by time, row from the top and column, with each cell the mean of its neighbours."""
    # Beyond a face the neighbour is 2*face - cell, so sines diagonalise the operator in each direction.
    (down, down_rates), (across, across_rates) = _sine_modes(rows), _sine_modes(columns)
    heated = np.zeros((rows, columns))
    heated[-1] += 2
    heated[:, [0, -1]] += 2
    share = down @ (down.T @ heated @ across / np.add.outer(down_rates, across_rates)) @ across.T
    return AMBIENT + np.multiply.outer(gas_temperature(np.array(times, dtype=float)) - AMBIENT, share)


def _sine_modes(cells: int) -> tuple[Floats, Floats]:
    """Orthonormal eigenvectors, as columns, and eigenvalues of the second difference between fixed faces."""
    waves = np.pi * np.arange(1, cells + 1) / cells
    modes = np.sin(np.outer(np.arange(cells) + 0.5, waves))
    return modes / np.linalg.norm(modes, axis=0), 2 - 2 * np.cos(waves)


@cache
def _transient(rows: int, columns: int, times: tuple[int, ...]) -> Floats:
    """Temperatures by time, row from the top and column, from explicit steps. The top is insulated."""
    size = CELL / 1000
    faces = np.zeros((rows, columns))
    faces[-1] += 1
    faces[:, [0, -1]] += 1
    surface = np.nonzero(faces)
    exposure = faces[surface]
    field = np.full((rows, columns), AMBIENT)
    fields, done = [], 0
    for minutes in times:
        steps = round(60 * minutes / TIME_STEP)
        for gas in gas_temperature((np.arange(done, steps) + 0.5) * TIME_STEP / 60):
            flux = _conduction(field) * (CONDUCTIVITY / size)
            skin = field[surface]
            flux[surface] += exposure * (gas - skin) / (1 / _film(gas, skin) + size / (2 * CONDUCTIVITY))
            field = field + flux * (TIME_STEP / (HEAT_CAPACITY * size))
        fields.append(field)
        done = steps
    return np.array(fields)


def _conduction(field: Floats) -> Floats:
    """The sum of each cell's differences from its neighbours."""
    total = np.zeros_like(field)
    down, across = field[1:] - field[:-1], field[:, 1:] - field[:, :-1]
    total[:-1] += down
    total[1:] -= down
    total[:, :-1] += across
    total[:, 1:] -= across
    return total


def _film(gas: float, skin: Floats) -> Floats:
    """Convection plus radiation at an emissivity of 0.7, in W/(m2.K)."""
    hot, cool = gas + 273.15, skin + 273.15
    return 25 + 0.7 * 5.67e-8 * (hot**2 + cool**2) * (hot + cool)
