"""Textbook laws as simulated tables: 300 rows with 1% noise, judged on clean rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmarks.problems import Problem

ROWS = 300
CLEAN_ROWS = 1000


@dataclass(frozen=True)
class Law:
    name: str
    text: str
    ranges: dict[str, tuple[float, float]]  # an input that the text lacks is irrelevant


LAWS = (
    Law("Euler buckling", "9.8696*E*I/L^2", {"E": (7e4, 21e4), "I": (1e6, 1e8), "L": (2e3, 8e3), "fy": (235, 460)}),
    Law("Beam deflection", "0.01302*w*L^4/(E*I)", {"w": (5, 40), "L": (3e3, 9e3), "E": (3e4, 2e5), "I": (5e7, 9e8)}),
    Law("Concrete shear", "0.17*sqrt(fc)*b*d", {"fc": (20, 80), "b": (150, 500), "d": (200, 900), "L": (2e3, 8e3)}),
    Law(
        "Size effect in shear",
        "0.18*(1 + sqrt(200/d))*cbrt(rho*fc)*b*d",
        {"d": (100, 1200), "rho": (0.3, 3), "fc": (20, 90), "b": (150, 600), "fy": (400, 600)},
    ),
    Law(
        "Flexural capacity",
        "As*fy*(d - 0.59*As*fy/(fc*b))",
        {"As": (500, 3000), "fy": (300, 550), "d": (300, 700), "fc": (20, 50), "b": (250, 400)},
    ),
    Law("Squash load", "0.85*fc*Ac + fy*As", {"fc": (20, 80), "Ac": (4e4, 2e5), "fy": (235, 550), "As": (2e3, 15e3)}),
    Law(
        "Rankine column",
        "fy*A/(1 + 0.00013*(L/r)^2)",
        {"fy": (235, 460), "A": (2e3, 2e4), "L": (1e3, 6e3), "r": (30, 120)},
    ),
    Law("Moment amplification", "M/(1 - P/Pe)", {"M": (10, 200), "P": (50, 700), "Pe": (1e3, 3e3), "h": (200, 600)}),
    Law("Hollow shaft", "5.093*T*D/(D^4 - d^4)", {"T": (1e5, 5e6), "D": (60, 100), "d": (20, 52)}),
    Law("Thick cylinder", "p*(b^2 + a^2)/(b^2 - a^2)", {"p": (5, 80), "a": (40, 90), "b": (110, 200)}),
    Law("Von Mises stress", "sqrt(s^2 + 3*t^2)", {"s": (20, 300), "t": (10, 170), "E": (7e4, 21e4)}),
    Law("Stress intensity", "1.985*s*sqrt(a)", {"s": (20, 300), "a": (0.001, 0.05), "t": (5, 40), "T": (250, 320)}),
    Law("Hall-Petch", "70 + 23.4/sqrt(d)", {"d": (0.003, 0.25), "t": (1, 20)}),
    Law("Manning flow", "R^(2/3)*sqrt(S)/n", {"R": (0.2, 4), "S": (1e-4, 0.02), "n": (0.011, 0.05), "T": (5, 25)}),
    Law(
        "Orifice flow",
        "0.863*A*sqrt((p1 - p2)/rho)",
        {"A": (1e-4, 0.01), "p1": (3e5, 6e5), "p2": (1e5, 25e4), "rho": (700, 1200)},
    ),
    Law("Springs in series", "k1*k2/(k1 + k2)", {"k1": (10, 200), "k2": (10, 200), "m": (1, 50)}),
    Law(
        "Radiation",
        "5.67e-8*e*A*(T1^4 - T2^4)",
        {"e": (0.2, 0.95), "A": (0.5, 10), "T1": (550, 1000), "T2": (280, 480)},
    ),
    Law("Damped frequency", "0.15915*sqrt(k*(1 - z^2)/m)", {"k": (1e3, 1e5), "m": (10, 500), "z": (0.05, 0.8)}),
    Law("Creep growth", "phi*t^0.6/(10 + t^0.6)", {"phi": (1.3, 4), "t": (3, 2000), "b": (200, 600)}),
    Law("Tendon friction", "P*exp(-mu*theta)", {"P": (500, 5e3), "mu": (0.1, 0.5), "theta": (0.1, 3), "A": (500, 3e3)}),
    Law("Arrhenius rate", "A*exp(-0.1203*Ea/T)", {"A": (1, 50), "Ea": (5e3, 15e3), "T": (280, 600)}),
    Law("Charging capacitor", "V*(1 - exp(-t/(R*C)))", {"V": (3, 24), "t": (0.2, 4), "R": (0.5, 2), "C": (0.5, 2)}),
    Law("Abrams' law", "96.5*exp(-2.1*w/c)", {"w": (140, 220), "c": (250, 500), "sand": (600, 900)}),
    Law(
        "Pipe heat loss",
        "6.283*k*L*dT/ln(r2/r1)",
        {"k": (0.03, 0.2), "L": (1, 30), "dT": (20, 200), "r1": (20, 50), "r2": (65, 200)},
    ),
    Law(
        "Consolidation",
        "Cc*H*log10(s1/s0)/(1 + e0)",
        {"Cc": (0.1, 0.6), "H": (1, 8), "s1": (150, 600), "s0": (40, 110), "e0": (0.5, 1.8)},
    ),
    Law("Standard fire", "20 + 345*log10(8*t + 1)", {"t": (1, 180), "b": (200, 500)}),
    Law("Mohr-Coulomb", "c + s*tan(phi)", {"c": (5, 80), "s": (20, 400), "phi": (0.25, 0.85), "w": (10, 40)}),
    Law("Projectile range", "0.10194*v^2*sin(2*theta)", {"v": (5, 60), "theta": (0.15, 1.4), "m": (0.1, 10)}),
    Law(
        "Stirrups at an angle",
        "A*fy*z/(s*tan(theta))",
        {"A": (50, 300), "fy": (300, 550), "z": (200, 900), "s": (75, 300), "theta": (0.38, 1.2)},
    ),
    Law("Power factor", "1.732*V*I*cos(phi)", {"V": (200, 700), "I": (5, 200), "phi": (0.1, 1.3), "f": (50, 60)}),
)


def simulate(law: Law, rows: int, noise: float, rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    from eqsmith.formulas.evaluator import evaluate
    from eqsmith.formulas.parser import parse

    columns = {name: rng.uniform(low, high, rows) for name, (low, high) in law.ranges.items()}
    truth = evaluate(parse(law.text, law.ranges), columns)
    return pd.DataFrame(columns), truth * (1 + noise * rng.standard_normal(rows))


def law_problem(law: Law, seed: int, noise: float = 0.01) -> Problem:
    rng = np.random.default_rng([seed, LAWS.index(law)])
    return Problem(law.name, 0, *simulate(law, ROWS, noise, rng), None, *simulate(law, CLEAN_ROWS, 0, rng), is_law=True)
