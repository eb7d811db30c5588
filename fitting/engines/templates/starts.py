"""Fitting a template from many starts, so that the user need give none.

A start is drawn at the scale of the data, its linear constants are solved exactly, and it is improved by
redrawing a few constants at a time. lmfit then takes each start to its own minimum.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from math import inf

import numpy as np

from eqsmith.fitting.constants import ConstantFit, Residuals, fit_constants
from eqsmith.fitting.engines.algebra import exponents_in, typical
from eqsmith.fitting.engines.templates.reading import Template
from eqsmith.fitting.sampling import sample_positions
from eqsmith.fitting.task import Constant, carry_on
from eqsmith.formulas.evaluator import Floats, evaluate
from eqsmith.formulas.expression import Expr, Neg, Product, Sum, Var, call, children, names_in, substitute

_SCREENING_ROWS = 120
_FITTING_ROWS = 2000
_ROUNDS = 5
_REDRAWS = 20
_MAX_LINEAR = 12
_EXACT = 1e-22
_HUGE = 1e100  # a constant that the tests do not hold can run away
_DWINDLED = 1e-4
_EQUAL = 1 + 1e-5
_UNDEFINED_MISS = 10.0


def fit_template(
    template: Template,
    columns: Mapping[str, Floats],
    y: Floats,
    starts: int,
    seed: int,
    heartbeat: Callable[[], None] = carry_on,
) -> ConstantFit:
    """The best fit found. Its loss is infinite if no start gave every row a prediction."""
    rows = sample_positions(len(y), _FITTING_ROWS, seed)
    columns = {name: columns[name][rows] for name in names_in(template.expression) if name not in template.constants}
    screen = _Screen(template, columns, y[rows], seed)
    unset = [name for name in screen.exponents if np.isnan(template.constants[name].value)]

    def negative_exponents(fit: ConstantFit) -> int:
        return sum(fit.values[name] < 0 for name in unset)

    fits = []
    for start in screen.starts(starts):
        heartbeat()
        fits.append(descend(template, dict(zip(template.constants, start.tolist(), strict=True)), columns, y[rows]))
        if fits[-1].loss < _EXACT and not negative_exponents(fits[-1]):
            break
    # Of equal fits the earliest, the user's start above all; but x^-n fails at zero where its mirror image does not.
    level = min(fit.loss for fit in fits) * _EQUAL + _EXACT
    return min((fit for fit in fits if fit.loss <= level), key=negative_exponents)


def descend(template: Template, start: Mapping[str, float], columns: Mapping[str, Floats], y: Floats) -> ConstantFit:
    """A local fit. Coefficients first move in logarithms, where a power law is linear and scales are alike."""
    exponents = set(exponents_in(template.expression, template.constants))
    constants = dict(template.candidate(start).constants)
    logged = {
        name: Var(name)
        for name, constant in constants.items()
        if constant.value and constant.low in (0, -inf) and constant.high == inf and name not in exponents
    }
    relative = substitute(template.expression, {name: call("exp", u - 1) * start[name] for name, u in logged.items()})
    moved = fit_constants(relative, constants | dict.fromkeys(logged, Constant(1.0)), columns, y, max_steps=15).values
    with np.errstate(over="ignore"):
        moved |= {name: float(start[name] * np.exp(moved[name] - 1)) for name in logged}
    if not all(abs(value) < _HUGE for value in moved.values()):
        moved = dict(start)
    # In logarithms, one that needs the other sign only dwindles, to where its slope is lost in rounding.
    dwindled = [name for name in logged if constants[name].low < 0 and abs(moved[name]) < _DWINDLED * abs(start[name])]
    origins = [moved, moved | dict.fromkeys(dwindled, 0.0)] if dwindled else [moved]
    fits = (fit_constants(template.expression, template.candidate(origin).constants, columns, y) for origin in origins)
    return min(fits, key=lambda fit: fit.loss)


class _Screen:
    """Judges many sets of constants at once, on a few rows."""

    def __init__(self, template: Template, columns: Mapping[str, Floats], y: Floats, seed: int) -> None:
        self.expression, self.constants = template.expression, template.constants
        self.names = tuple(template.constants)
        # The extreme rows are where a root or a logarithm fails first.
        extremes = [pick(column) for column in columns.values() for pick in (np.argmin, np.argmax)]
        rows = np.union1d(sample_positions(len(y), _SCREENING_ROWS, seed), [*extremes, y.argmin()])
        self.columns, self.y = {name: column[rows] for name, column in columns.items()}, y[rows]
        self.residuals = Residuals(self.expression, self.names, self.columns, self.y)
        self.random = np.random.default_rng(seed)
        self.low, self.high = np.array([(c.low, c.high) for c in template.constants.values()]).T
        self.exponents = set(exponents_in(self.expression, self.names))
        self.scales = {name: self._scales(name) for name in self.names if name not in self.exponents}
        self.linear: list[str] = []
        for name, constant in template.constants.items():
            free = constant.low < constant.high and len(self.linear) < _MAX_LINEAR
            if free and _degree(self.expression, {*self.linear, name}) == 1:
                self.linear.append(name)

    def starts(self, count: int) -> Floats:
        """The given values first, then `count` independent starts, the best first."""
        given = np.array([constant.value for constant in self.constants.values()])
        completed = self._solved(np.where(np.isnan(given), self._draw(5 * _REDRAWS), given).clip(self.low, self.high))
        if not np.isnan(given).any():
            completed = given.clip(self.low, self.high)[None]
        first = completed[self._losses(completed).argmin()]
        current = self._draw(count)
        for _ in range(_ROUNDS):
            kept = np.repeat(current, _REDRAWS, axis=0)
            redrawn = self.random.random(kept.shape) < max(0.5 if len(self.names) < 8 else 0, 3 / len(self.names))
            redrawn[::_REDRAWS] = False
            trials = self._solved(np.where(redrawn, self._draw(len(kept)), kept))
            losses = self._losses(trials).reshape(count, _REDRAWS)
            current = trials.reshape(count, _REDRAWS, -1)[np.arange(count), losses.argmin(axis=1)]
        return np.vstack([first, current[losses.min(axis=1).argsort(kind="stable")]])

    def _losses(self, trials: Floats) -> Floats:
        misses = np.nan_to_num(self.residuals.of_each(trials), nan=_UNDEFINED_MISS).clip(-1e100, 1e100)
        return np.asarray((misses**2).mean(axis=1))

    def _draw(self, count: int) -> Floats:
        draws = np.empty((count, len(self.names)))
        for place, (name, constant) in enumerate(self.constants.items()):
            if name in self.exponents:
                values = self.random.normal(0.3, 1.0, count)
            else:
                signs = np.where(self.random.random(count) < 0.8, 1.0, -1.0)
                values = signs * self.random.choice(self.scales[name], count) * self.random.lognormal(0, 1.2, count)
            if np.isfinite(constant.high - constant.low):
                instead = self.random.uniform(constant.low, constant.high, count)
            else:
                instead = (
                    constant.high - np.abs(values) if np.isfinite(constant.high) else constant.low + np.abs(values)
                )
            draws[:, place] = np.where((constant.low <= values) & (values <= constant.high), values, instead)
        return draws

    def _scales(self, name: str) -> list[float]:
        """Magnitudes that would balance the columns beside the constant."""
        beside = _neighbourhood(self.expression, name, self.columns)
        sizes = [typical(evaluate(part, self.columns)) for part in _data_parts(beside, self.columns)]
        sizes += [float(np.prod(sizes))] if len(sizes) > 1 else []
        with np.errstate(all="ignore"):
            scales = np.power.outer(sizes, [1, 1, -1, -1, 2, -2, 0]).ravel()
        return [1.0, typical(self.y), *scales[np.isfinite(scales)].tolist()]

    def _solved(self, trials: Floats) -> Floats:
        """The trials with their linear constants at the best values for the others."""
        if not self.linear:
            return trials
        values = self.columns | {name: trials[:, [place]] for place, name in enumerate(self.names)}
        shape = (len(trials), len(self.y))
        weights = 1 / self.y if self.residuals.relative else 1.0

        def output(unit: str) -> Floats:
            chosen = {name: float(name == unit) for name in self.linear}
            return np.broadcast_to(evaluate(self.expression, values | chosen), shape)

        with np.errstate(all="ignore"):
            offset = output("")
            basis = _finite(np.stack([(output(name) - offset) * weights for name in self.linear], axis=2))
            lengths = np.abs(basis).max(axis=1, keepdims=True)
            lengths[lengths == 0] = 1
            wanted = _finite((self.y - offset) * weights)[:, :, None]
            solved = (np.linalg.pinv(basis / lengths, rcond=1e-10) @ wanted)[:, :, 0] / lengths[:, 0]
        trials = trials.copy()
        trials[:, [self.names.index(name) for name in self.linear]] = _finite(solved)
        return trials.clip(self.low, self.high)


def _finite(values: Floats) -> Floats:
    return np.nan_to_num(values, posinf=0.0, neginf=0.0)


def _degree(node: Expr, names: Collection[str]) -> int:
    """0 if the node is free of the names, 1 if it is linear in them, more otherwise."""
    degrees = [_degree(child, names) for child in children(node)]
    match node:
        case Var(name):
            return int(name in names)
        case Neg() | Sum():
            return max(degrees)
        case Product(_, divides):
            return sum(2 * degree if divisor else degree for degree, divisor in zip(degrees, divides, strict=True))
    return 2 * any(degrees)


def _neighbourhood(node: Expr, name: str, columns: Collection[str]) -> Expr:
    """The smallest part that holds both the constant and a column."""
    for child in children(node):
        names = names_in(child)
        if name in names and any(other in columns for other in names):
            return _neighbourhood(child, name, columns)
    return node


def _data_parts(node: Expr, columns: Collection[str]) -> Iterator[Expr]:
    """The largest parts that are made of columns alone. The columns of a product count as one part."""

    def is_data(part: Expr) -> bool:
        return bool(names_in(part)) and all(name in columns for name in names_in(part))

    if is_data(node):
        yield node
        return
    if isinstance(node, Product) and any(map(is_data, node.factors)):
        pairs = [pair for pair in zip(node.factors, node.divides, strict=True) if is_data(pair[0])]
        yield Product(tuple(factor for factor, _ in pairs), tuple(divides != pairs[0][1] for _, divides in pairs))
    for child in children(node):
        if not (isinstance(node, Product) and is_data(child)):
            yield from _data_parts(child, columns)
