"""The separable fit: reference * (phi_1*phi_2)^power, with each factor fitted to the teacher's surface.

The surface is the teacher's strength index over two features, with the other inputs held. The curves along
one feature are scaled to one peak and pooled, and that feature's factor is fitted to them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from eqsmith.data.dataset import Dataset
from eqsmith.data.study import Study
from eqsmith.fitting.engines.algebra import times
from eqsmith.fitting.engines.templates.catalogue import FORMS, UNSET
from eqsmith.fitting.engines.templates.reading import (
    Template,
    catalogue_form,
    read_template,
    reserved_names,
    unused_name,
)
from eqsmith.fitting.engines.templates.starts import descend, fit_template
from eqsmith.fitting.members import members, steps, typical_member, varying_inputs
from eqsmith.fitting.task import Candidate, Constant, Task
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.evaluator import Floats, evaluate
from eqsmith.formulas.expression import Expr, Var, size

_POINTS = 21
# A longer form of the catalogue must cut the squared error by this much for each node.
_PER_NODE = 1.01


@dataclass(frozen=True)
class Factor:
    forms: tuple[Template, ...]  # the one typed, or all of the catalogue
    driver: str  # an input that moves this factor and not the other


def read_factors(dataset: Dataset, study: Study) -> tuple[Factor, Factor]:
    if len(study.separable) != 2:
        raise InputError("Give --separable twice, with a feature or a form for each factor: 'e/h' and 'L/h', say.")
    if dataset.y.min() <= 0:
        raise InputError("A separable fit multiplies reduction factors, so it needs a positive target.")
    typed = [read_template(text, dataset) for text in study.separable]
    first_own, second_own = (set(template.constants if template.own_scale else ()) for template in typed)
    if shared := sorted(first_own & second_own):
        raise InputError(f"Both separable factors have a constant '{shared[0]}'. Give each its own names.")
    needs = [dataset.formula(template.expression).needs(template.expression) for template in typed]
    taken = reserved_names(dataset) | first_own | second_own
    factors = []
    for text, template, own, other in zip(study.separable, typed, needs, needs[::-1], strict=True):
        drivers = [name for name in varying_inputs(dataset) if name in own - other]
        if not drivers:
            raise InputError(f"The separable factor '{text}' needs an input that varies and that the other one lacks.")
        if template.constants:
            forms = [template if template.own_scale else read_template(text, dataset, taken)]
        else:
            forms = [catalogue_form(name, [template.expression], taken) for name in FORMS]
        taken |= {name for form in forms for name in form.constants}
        # The input that the user gave a span for, else one that is not held, else the first.
        drivers.sort(key=lambda name: (name not in study.span, name in study.hold))
        factors.append(Factor(tuple(form.within(study) for form in forms), drivers[0]))
    return factors[0], factors[1]


def fit_surface(task: Task, reference: Template, starts: int) -> Candidate | None:
    """The formula with the constants of the teacher's surface; None if a factor cannot be fitted."""
    dataset, study = task.dataset, task.study
    first, second = read_factors(dataset, study)
    down, across = (steps(factor.driver, _POINTS, dataset, study) for factor in (first, second))
    columns = members(dataset, typical_member(dataset, study) | {first.driver: down[:, None], second.driver: across})
    known = {name: constant.value for name, constant in reference.constants.items()}
    with np.errstate(all="ignore"):
        index = (task.teacher(columns) / evaluate(reference.expression, columns | known)).reshape(_POINTS, _POINTS)
    surface = np.ma.masked_where(~(np.isfinite(index) & (index > 0)), index)
    if not surface.count():
        return None
    usable = ~np.ma.getmaskarray(surface).ravel()
    columns = {name: column[usable] for name, column in columns.items()}

    # One factor peaks at 1. The other, fitted last, makes up the peak of the surface.
    factors = (first, second)
    carrier = 0 if first.forms[0].own_scale or not second.forms[0].own_scale else 1
    fits, scale = {}, 1.0
    for axis in (1 - carrier, carrier):
        peak = scale * surface.max() ** (1 / study.separable_power) if axis == carrier else 1.0
        curves = (peak * surface / surface.max(axis=axis, keepdims=True)).compressed()
        fitted = _best_form(factors[axis].forms, columns, curves, task, starts)
        if fitted is None:
            return None
        fits[axis], scale = fitted

    constants = {**reference.constants, **fits[0].constants, **fits[1].constants}
    both = times(fits[0].expression, fits[1].expression)
    shape = both if study.separable_power == 1 else both**study.separable_power
    leading: Expr = reference.expression
    if not factors[carrier].forms[0].own_scale:
        name = unused_name("a", {*reserved_names(dataset), *constants})
        constants = {name: Constant(scale**study.separable_power), **constants}
        leading = times(Var(name), leading)
    whole = Template(times(leading, shape), constants)
    return whole.candidate({name: constant.value for name, constant in constants.items()})


def refit(candidate: Candidate, dataset: Dataset) -> Candidate:
    """With the constants taken from the surface's to the tests'."""
    template = Template(candidate.expression, candidate.constants)
    start = {name: constant.value for name, constant in candidate.constants.items()}
    return template.candidate(descend(template, start, dataset.columns, dataset.y).values)


def _best_form(
    forms: Sequence[Template], columns: dict[str, Floats], y: Floats, task: Task, starts: int
) -> tuple[Candidate, float] | None:
    """The form that fits best, and the multiple of it that does if it has no scale of its own."""
    fits = []
    for form in forms:
        scale = unused_name("scale", {*reserved_names(task.dataset), *form.constants})
        scaled = replace(
            form, expression=times(Var(scale), form.expression), constants={scale: Constant(UNSET), **form.constants}
        )
        fitted, count = (form, starts) if form.own_scale else (scaled, 2)
        fit = fit_template(fitted, columns, y, count, task.seed, task.heartbeat)
        if np.isfinite(fit.loss):
            cost = (fit.loss + 1e-12) * _PER_NODE ** size(form.expression)
            fits.append((cost, form.candidate(fit.values), fit.values.get(scale, 1.0)))
    return min(fits, key=lambda fit: fit[0])[1:] if fits else None
