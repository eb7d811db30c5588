"""Corbels from invented laboratories, each with a bias of its own.

The study's tests are not public. Every choice here is an assumption, made to resemble its ranges. The table
shows how random folds leak between laboratories; it says nothing about real corbels or about the baselines.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from eqsmith.data.simulators.grid import recorded

SOURCE_SIZES = (8,) * 20 + (15,) * 15 + (26,) * 5
LABORATORY_SCATTER, TEST_SCATTER = 0.10, 0.08
HEADERS = (
    *("b [mm]", "h [mm]", "d [mm]", "a [mm]", "w [mm]", "fc [MPa]"),
    *("As [mm2]", "fy [MPa]", "Ah [mm2]", "fyh [MPa]", "N [kN]", "V [kN]"),
)


def simulate(seed: int = 0) -> pd.DataFrame:
    """515 simulated corbels from 40 invented sources."""
    random = np.random.default_rng(seed)
    rows = [row for number, count in enumerate(SOURCE_SIZES, 1) for row in _series(number, count, random)]
    table = pd.DataFrame(rows, columns=HEADERS).apply(recorded)
    labels = [f"SIMULATED-{number:02}" for number in range(1, len(SOURCE_SIZES) + 1)]
    table.insert(0, "source", np.repeat(labels, SOURCE_SIZES))
    return table


def capacity(b: float, d: float, a: float, fc: float, tie: float, stirrups: float) -> float:
    """A plastic strut and tie, in kN. `tie` is As*fy less the horizontal load and `stirrups` is Ah*fyh, in N."""
    strut = 0.5 * (30 / fc) ** 0.2 * (75000 / (b * d)) ** 0.05 * fc * b * d
    depth = np.minimum(0.6, (tie + 0.5 * stirrups) / strut)
    return strut * (np.sqrt((a / d) ** 2 + depth * (2 - depth)) - a / d) / 1000


def _series(number: int, count: int, random: np.random.Generator) -> Iterator[tuple[float, ...]]:
    def around(median: float, scatter: float) -> float:
        return median * random.lognormal(0, scatter)

    while True:
        d, b = around(330, 0.35), around(210, 0.35)
        if 130 <= d <= 1000 and 51 <= b <= 600 and 14100 <= b * d <= 336000:
            break
    fy, fyh = random.uniform(330, 560), random.uniform(300, 500)
    bias = around(1, LABORATORY_SCATTER)
    usual_fc = np.clip(around(36, 0.35), 18, 110)
    usual_span = np.clip(around(0.45, 0.4), 0.15, 1.4)
    usual_steel = np.clip(around(0.009, 0.5), 0.003, 0.03)

    while count:
        fc, span, main = around(usual_fc, 0.15), around(usual_span, 0.4), around(usual_steel, 0.4)
        web = around(0.004, 0.5) if number % 2 == 0 and random.random() < 0.7 else 0.0
        main_ok = 0.001 <= main <= 0.065 and 0.00823 <= main * fy / fc <= 0.628
        web_ok = web <= 0.0305 and web * fyh / fc <= 0.284
        if 14.548 <= fc <= 132 and 0.114 <= span <= 1.693 and main_ok and web_ok:
            As, Ah = main * b * d, web * b * d
            pull = random.uniform(0, 0.5) * As * fy if number % 5 == 0 else 0.0
            V = capacity(b, d, span * d, fc, As * fy - pull, Ah * fyh) * bias * around(1, TEST_SCATTER)
            yield b, d / 0.9, d, span * d, 0.25 * d, fc, As, fy, Ah, fyh, pull / 1000, V
            count -= 1
