"""AISI S100-16 K2.1.1: the resistance factor and the safety factor from tests."""

import math
from dataclasses import replace

import numpy as np
from scipy.special import ndtr

from eqsmith.fitting.design.sample import Sample, short
from eqsmith.fitting.statistics import correlation
from eqsmith.formulas.evidence import Design

STANDARD = "AISI S100 chapter K"
FEWEST = 3
_LEAST_V_P, _V_Q, _LEAST_CORRELATION = 0.065, 0.21, 0.8
_OMEGA_TIMES_PHI = 1.6
# For each method: its factor's name, C_phi, and beta_0 for a member and for a connection.
_METHODS = {"LRFD": ("phi", 1.52, (2.5, 3.5)), "LSD": ("phi_LSD", 1.42, (3.0, 4.0))}


def correction(n: int) -> float:
    """C_P, for the number of tests."""
    return 5.7 if n == FEWEST else (1 + 1 / n) * (n - 1) / (n - 3)


def aisi_design(
    sample: Sample, material: tuple[float, float], fabrication: tuple[float, float], connection: bool = False
) -> Design:
    """`material` and `fabrication` are each a mean factor and its coefficient of variation."""
    design = Design(standard=STANDARD, parameters={}, enter=dict.fromkeys(sample.inputs, "nominal"))
    n = len(sample)
    if n < FEWEST:
        return replace(design, notes=(f"It needs {FEWEST} or more tests.",))
    p_m = float(sample.ratios.mean())
    v_p = max(float(sample.ratios.std(ddof=1)) / p_m, _LEAST_V_P)
    c_c = correlation(sample.tests, sample.predicted)
    parameters = {"n": n, "P_m": p_m, "V_P": v_p, "C_P": correction(n), "C_c": c_c}
    if c_c < _LEAST_CORRELATION or not math.isfinite(v_p):
        reason = (
            f"Tests and predictions have a correlation of {c_c:.2f}, and the standard asks for {_LEAST_CORRELATION}."
        )
        return replace(design, parameters={"n": n, "C_c": c_c}, notes=(reason,))

    mean = material[0] * fabrication[0] * p_m
    variance = material[1] ** 2 + fabrication[1] ** 2 + correction(n) * v_p**2
    sigma = math.sqrt(math.log1p(variance))
    values, notes = [], [*sample.notes]

    def borne_out(method: str, kind: str, factor: float) -> float:
        """Add the value as far as the tests bear it out, and return its factor."""
        # The standard names no fractile. This is the one that its own lognormal resistance implies.
        allowed = float(ndtr(np.log(factor / p_m) / sigma + sigma / 2))
        cut = sample.cut(factor, allowed)
        if cut < 1:
            notes.append(sample.cut_note(f"{method} strength", factor, allowed, cut))
        if cut * factor:
            values.append(sample.value(method, f"{kind}, {method}", short(cut * factor), allowed))
        return cut * factor

    for method, (symbol, c_phi, indices) in _METHODS.items():
        phi = c_phi * mean * math.exp(-indices[connection] * math.sqrt(variance + _V_Q**2))
        if phi := borne_out(method, "Design strength", phi):
            parameters[symbol] = phi
            if method == "LRFD" and (allowable := borne_out("ASD", "Allowable strength", phi / _OMEGA_TIMES_PHI)):
                parameters["Omega"] = 1 / allowable
    notes.append(
        f"For a {'connection' if connection else 'member'}, with M_m = {material[0]:g}, V_M = {material[1]:g}, "
        f"F_m = {fabrication[0]:g} and V_F = {fabrication[1]:g}. "
        "Outside cold-formed steel the factors are indicative only."
    )
    notes.append("These take nominal inputs: with mean strengths entered, they are too high.")
    return replace(design, parameters=parameters, values=tuple(values), notes=tuple(notes))
