"""Levenberg-Marquardt on the loss of `fitting.loss`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eqsmith.fitting.engines.native.passes import Rows, backward, forward, line_of
from eqsmith.fitting.engines.native.tree import TERM, Tree
from eqsmith.fitting.engines.native.vectors import cholesky, dot, leaf, solve
from eqsmith.formulas.evaluator import Floats

_MAX_STEPS = 20


class Fit(NamedTuple):
    """What to fit, and the space to do it in. The tests come first, sorted by study."""

    target: Floats
    weights: Floats  # they add up to 1
    study_starts: NDArray[np.int64]
    forgiven: Floats  # by study
    bend: float  # the loss turns from squared to absolute at a residual of this size
    residuals: Floats
    roots: Floats  # square roots of the present robust weights
    jacobian: Floats  # a weighted line for each constant, then the weighted residuals
    gram: Floats
    lower: Floats
    step: Floats
    saved: Floats
    work: Floats  # one number: the work done so far


@leaf
def discount(line: Floats, fit: Fit) -> None:
    for study in range(len(fit.forgiven)):
        own = line[fit.study_starts[study] : fit.study_starts[study + 1]]
        offset = 0.0
        for i in range(len(own)):
            offset += own[i]
        offset *= fit.forgiven[study]
        for i in range(len(own)):
            own[i] -= offset


@leaf
def loss_of(tree: Tree, rows: Rows, fit: Fit) -> float:
    fit.work[0] += len(tree) + 4
    if not forward(tree, rows):
        return np.inf
    total, target, weights, output, residuals = 0.0, fit.target, fit.weights, rows.output, fit.residuals
    for i in range(len(target)):
        residuals[i] = target[i] - output[i]
    discount(residuals, fit)
    for i in range(len(target)):
        total += weights[i] * 2 * residuals[i] ** 2 / (1 + np.sqrt(1 + (residuals[i] / fit.bend) ** 2))
    return total if total < 1e100 else np.inf


@leaf
def linearise(tree: Tree, rows: Rows, fit: Fit) -> int:
    """Fill the Jacobian and its Gram matrix after `loss_of`. Returns the number of constants."""
    backward(tree, rows)
    roots, weights, residuals = fit.roots, fit.weights, fit.residuals
    for i in range(len(roots)):
        roots[i] = np.sqrt(weights[i] / np.sqrt(1 + (residuals[i] / fit.bend) ** 2))
    count = 0
    for node in range(len(tree)):
        if not tree[node].free:
            continue
        line = fit.jacobian[count]
        count += 1
        if tree[node].kind == TERM:
            slopes = rows.slopes[node]
            for i in range(len(roots)):
                line[i] = slopes[i]
        else:
            slopes, base = rows.slopes[tree[node].parent], rows.logs[line_of(tree, node, rows)]
            for i in range(len(roots)):
                line[i] = slopes[i] * base[i]
        discount(line, fit)
        for i in range(len(roots)):
            line[i] *= roots[i]
    line = fit.jacobian[count]
    for i in range(len(roots)):
        line[i] = roots[i] * residuals[i]
    for a in range(count + 1):
        for b in range(a + 1):
            fit.gram[a, b] = dot(fit.jacobian[a], fit.jacobian[b])
    fit.work[0] += len(tree) + count * count / 4
    return count


@leaf
def _move(tree: Tree, fit: Fit, share: float) -> None:
    index = 0
    for node in range(len(tree)):
        if tree[node].free:
            tree[node].value = fit.saved[node] + share * fit.step[index]
            index += 1


@leaf
def descend(tree: Tree, rows: Rows, fit: Fit, bar: float) -> float:
    """Fit the constants in place and return the loss; give up once it cannot get under `bar`."""
    loss, damping = loss_of(tree, rows, fit), 1e-5
    if loss == np.inf:
        return loss
    for steps in range(_MAX_STEPS):
        count = linearise(tree, rows, fit)
        for node in range(len(tree)):
            fit.saved[node] = tree[node].value
        cholesky(fit.gram, count, 1e-7, fit.lower)
        solve(fit.lower, count, fit.gram[count], fit.step)
        promised = dot(fit.step[:count], fit.gram[count])
        if not loss - (2.0 if steps < 4 else 1.3) * promised < bar:
            return np.inf
        if promised < 3e-4 * loss or loss < 1e-20:
            break
        trial = np.inf
        for _ in range(6):
            cholesky(fit.gram, count, damping, fit.lower)
            solve(fit.lower, count, fit.gram[count], fit.step)
            longest = 2.0
            for index in range(count):
                longest = max(longest, abs(fit.step[index]))
            _move(tree, fit, 2.0 / longest)
            trial = loss_of(tree, rows, fit)
            if trial < loss:
                break
            damping = max(10 * damping, 1e-3)
        if not trial < loss:
            _move(tree, fit, 0.0)
            break
        damping /= 10
        settled = loss - trial < 3e-4 * loss
        loss = trial
        if settled:
            break
    return loss
