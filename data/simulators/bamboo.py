"""A square, pin-ended bamboo column under eccentric load, as a fibre-section beam-column.

The study has no mechanical model, so the material law, the initial bow and the grid are assumptions.
Compression is positive; units are N and mm.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from eqsmith.data.simulators.grid import factorial, recorded
from eqsmith.formulas.evaluator import Floats

# Strains as multiples of fc/Ec: the end of the linear range, the start of the plateau, tensile rupture.
LINEAR, PLATEAU, RUPTURE = 0.6, 1.4, 1.8
CRUSHING_STRAIN = 0.02
BOW = 1 / 1000
STEPS = 200
BISECTIONS = 36


def simulate() -> pd.DataFrame:
    """432 simulated columns, without noise."""
    table = factorial(
        {
            "e [mm]": (0, 10, 25, 50, 75, 100),
            "l [mm]": range(400, 2000, 300),
            "h [mm]": (80, 100),
            "fc [MPa]": (50, 65, 80),
            "Ec [MPa]": (9500, 12000),
        }
    )
    return _with_capacity(table)


def simulate_independent() -> pd.DataFrame:
    """88 simulated columns off that grid, drawn from the ranges of the study's two independent series."""
    random = np.random.default_rng(0)
    series = [
        {
            "e [mm]": random.integers(0, largest_e, count, endpoint=True),
            "l [mm]": random.integers(*lengths, count, endpoint=True),
            "h [mm]": h,
            "fc [MPa]": fc,
            "Ec [MPa]": random.integers(9500, 12000, count, endpoint=True),
        }
        for count, largest_e, lengths, h, fc in ((45, 50, (800, 2000), 80, 49.3), (43, 120, (1000, 1900), 100, 51.4))
    ]
    return _with_capacity(pd.concat(map(pd.DataFrame, series), ignore_index=True))


def _with_capacity(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(**{"N [kN]": recorded(capacity(*table.to_numpy(float).T))})


def capacity(e: ArrayLike, length: ArrayLike, h: ArrayLike, fc: ArrayLike, Ec: ArrayLike) -> Floats:
    """The largest load in kN before the column crushes or its tension face ruptures."""
    e, length, h, fc, Ec = (np.reshape(column, (-1, 1)) for column in np.broadcast_arrays(e, length, h, fc, Ec))
    unit_strain = fc / Ec
    edge = CRUSHING_STRAIN * np.arange(1, STEPS + 1) / STEPS / unit_strain
    # At each edge strain, find the fall in strain across the section that balances the half-sine deflection.
    low, high = np.zeros_like(edge), 10 * edge
    for _ in range(BISECTIONS):
        fall = (low + high) / 2
        force, moment = _resultants(edge, fall)
        lever = (e + BOW * length) / h + fall * unit_strain * (length / (np.pi * h)) ** 2
        too_curved = moment > force * lever
        low, high = np.where(too_curved, low, fall), np.where(too_curved, fall, high)
    return _peak(force, fall - edge) * (fc * h**2).ravel() / 1000


def _resultants(edge: Floats, fall: Floats) -> tuple[Floats, Floats]:
    """Force over fc*h^2 and moment over fc*h^3: the sums over fibres, in the limit of thin fibres."""
    (area_top, first_top), (area_bottom, first_bottom) = _integrals(edge), _integrals(edge - fall)
    area = area_top - area_bottom
    return area / fall, (first_top - first_bottom - area * (edge - fall / 2)) / fall**2


def _integrals(strain: Floats) -> tuple[Floats, Floats]:
    """The integrals of stress, and of stress times strain, for a law that is linear, parabolic, then flat."""
    linear = np.minimum(strain, LINEAR)
    beyond = strain - linear
    span = PLATEAU - LINEAR
    # Past the linear range the stress falls short of fc by drop*(PLATEAU - strain)^2.
    drop = (1 - LINEAR) / span**2
    left = np.maximum(span - beyond, 0)
    cube = left * left * left
    shortfall = drop * (span**3 - cube) / 3
    shortfall_moment = PLATEAU * shortfall - drop * (span**4 - cube * left) / 4
    square = linear * linear
    return square / 2 + beyond - shortfall, square * linear / 3 + (strain * strain - square) / 2 - shortfall_moment


def _peak(force: Floats, tension: Floats) -> Floats:
    """The largest force on each path, which ends where the tensile strain reaches rupture."""
    peaks = []
    for path, strains in zip(force, tension, strict=True):
        broken = np.flatnonzero(strains > RUPTURE)
        if broken.size:
            step = slice(broken[0] - 1, broken[0] + 1)
            path = np.append(path[: broken[0]], np.interp(RUPTURE, strains[step], path[step]))
        peaks.append(path.max())
    return np.array(peaks)
