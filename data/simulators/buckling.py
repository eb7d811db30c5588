"""Lateral-torsional buckling of a steel beam with an unbonded tendon, by the study's Rayleigh-Ritz method.

The sign of the study's Eq. 6 and its warping constant are corrected. The grid, and loads at the third
points, are assumptions. Loads act at the centroid; units inside are N and mm.
"""

from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from eqsmith.data.simulators.grid import factorial, recorded
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.published.buckling import SECTION

Loading = Literal["midspan", "third points"]

# Where each load stands, as a share of the span, and the reaction per unit of load.
LOADINGS = {"midspan": (1 / 2, 1 / 2), "third points": (1 / 3, 1.0)}


def simulate() -> pd.DataFrame:
    """2,200 simulated beams without noise: Qc is one load at midspan, Qp each of two at the third points."""
    table = factorial(
        {
            "L [m]": range(10, 21),
            "e [mm]": range(160, 320, 20),
            "Dn [-]": range(1, 6),
            "H0 [kN]": (50, 100, 200, 300, 400),
        }
    )
    inputs = table.to_numpy().T
    table["Qc [kN]"] = recorded(buckling_load(*inputs))
    table["Qp [kN]"] = recorded(buckling_load(*inputs, loading="third points"))
    return table


def buckling_load(
    L: ArrayLike, e: ArrayLike, Dn: ArrayLike, H0: ArrayLike, *, loading: Loading = "midspan", terms: int = 5
) -> Floats:
    """The elastic buckling load in kN, for a span in m, an eccentricity in mm and a prestress in kN."""
    span, offset, deviators, prestress = (np.reshape(x, (-1, 1, 1)) for x in np.broadcast_arrays(L, e, Dn, H0))
    span, prestress = 1000.0 * span, 1000.0 * prestress
    E, G, A, Ac, I3, I2, J, Iw = (SECTION[name] for name in ("E", "G", "A", "Ac", "I3", "I2", "J", "Iw"))
    place, reaction = LOADINGS[loading]

    waves = np.pi * np.arange(1, terms + 1) / span
    slope = span / 2 * waves**2 * np.eye(terms)
    zero = np.zeros_like(slope)
    elastic = np.block([[E * I2 * waves**2 * slope, zero], [zero, (E * Iw * waves**2 + G * J) * slope]])
    chords = np.array([_chords(int(count) + 1, terms) for count in deviators.ravel()]) / span
    coupling = offset * (slope - chords)
    tendon = np.block([[chords - slope, coupling], [coupling, offset**2 * chords - (I2 + I3) / A * slope]])
    bending = zero + _bending(place, reaction, terms)
    moment = np.block([[zero, bending], [bending.mT, zero]])

    # The tendon force grows with the load.
    growth = offset * reaction * place * (1 - place) * span * (E * Ac + prestress)
    growth /= E * I3 + E * Ac * (offset**2 + I3 / A)
    whitening = np.linalg.inv(np.linalg.cholesky(elastic + prestress * tendon))
    largest = np.linalg.eigvalsh(-whitening @ (moment + growth * tendon) @ whitening.mT)[:, -1]
    return 1 / largest / 1000


def _chords(segments: int, terms: int) -> Floats:
    """The span times the stiffness, per unit of force, of a tendon that runs straight between deviators."""
    at_deviators = np.sin(np.pi * np.outer(np.arange(segments + 1) / segments, np.arange(1, terms + 1)))
    steps = np.diff(at_deviators, axis=0)
    return segments * steps.T @ steps


def _bending(place: float, reaction: float, terms: int) -> Floats:
    """The work of the bending moment per unit of load: a row for each term of sway, a column for each of twist."""

    def cosine_share(order: int) -> float:
        if order == 0:
            return place * (1 - place)
        return 0.0 if order % 2 else 2 * (np.cos(order * np.pi * place) - 1) / (order * np.pi) ** 2

    orders = range(1, terms + 1)
    shares = [[j**2 * (cosine_share(j + k) - cosine_share(abs(j - k))) for k in orders] for j in orders]
    return np.pi**2 * reaction / 2 * np.array(shares)
