"""The lmfit engine: it fits the constants of given forms, the user's own or the catalogue's."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf, isfinite

import numpy as np

from eqsmith.data.dataset import Dataset
from eqsmith.data.study import Study
from eqsmith.fitting.engines.folding import fold
from eqsmith.fitting.engines.templates.catalogue import FORMS, POWER_LAW, form_name
from eqsmith.fitting.engines.templates.reading import (
    Template,
    catalogue_form,
    read_template,
    reserved_names,
    unused_name,
    words,
)
from eqsmith.fitting.engines.templates.separable import fit_surface, read_factors, refit
from eqsmith.fitting.engines.templates.starts import fit_template
from eqsmith.fitting.sampling import sample_rows
from eqsmith.fitting.task import Candidate, Constant, Task, free_numbers
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.evaluator import Floats, evaluate
from eqsmith.formulas.expression import Num, Var, names_in, size, substitute
from eqsmith.formulas.record import Note

_STARTS = 12
_LEAST_STARTS = 6
_MAX_ROWS = 2000
# A form that is named without an argument is tried on this many features.
_FEATURES = 4
_MAX_POWERS = 12


def search(task: Task) -> list[Candidate]:
    study = task.study
    dataset = sample_rows(task.dataset, _MAX_ROWS, task.seed)
    starts = max(_LEAST_STARTS, round(_STARTS * study.effort))
    candidates = []
    for _, template in _typed(dataset, study):
        fit = fit_template(template, dataset.columns, dataset.y, starts, task.seed, task.heartbeat)
        if isfinite(fit.loss):
            candidates.append(template.candidate(fit.values))
    reference = _reference(task)
    if study.separable and (separable := fit_surface(task, reference, starts)):
        candidates.append(refit(separable, dataset))
    asked = study.template or study.separable
    names = [name for name in map(form_name, study.template) if name] if asked else list(FORMS)
    for template in _catalogue(names, dataset, reference):
        if asked or size(template.expression) <= study.max_size:
            fit = fit_template(template.within(study), dataset.columns, dataset.y, 1, task.seed, task.heartbeat)
            if isfinite(fit.loss):
                candidates.append(template.within(study).candidate(fit.values))
    return candidates


def check_templates(dataset: Dataset, study: Study, *, alone: bool) -> tuple[Note, ...]:
    """Refuse what cannot be read. A template that cannot be fitted is noted, or refused if nothing else is left."""
    if not (study.template or study.separable or study.start or study.bounds):
        return ()
    sample = sample_rows(dataset, _MAX_ROWS, study.seed)
    typed = list(_typed(sample, study))
    named = [name for name in map(form_name, study.template) if name]
    forms = [template for _, template in typed] + list(_catalogue(named, sample, Template(Num(1.0), {})))
    if study.separable:
        forms += [form for factor in read_factors(sample, study) for form in factor.forms]
    _check_constants([form.within(study) for form in forms], study)
    failures = [
        f"No constants were found with which the template '{text}' gives every test a "
        f"{'positive ' if sample.y.min() > 0 else ''}value. Look for a root, logarithm or power of an input that is "
        "zero or negative, or give starting values."
        for text, template in typed
        if not isfinite(fit_template(template, sample.columns, sample.y, _LEAST_STARTS, study.seed).loss)
    ]
    if alone and not study.separable and len(failures) == len(study.template) > 0:
        raise InputError(failures[0])
    return tuple(Note("template", failure) for failure in failures)


def _typed(dataset: Dataset, study: Study) -> Iterator[tuple[str, Template]]:
    for text in study.template:
        if form_name(text):
            continue
        template = read_template(text, dataset)
        if not template.constants:
            raise InputError(f"The template '{text}' has no constant to fit. To judge it, use `eqsmith check`.")
        if not template.own_scale:
            template = template.scaled(reserved_names(dataset), dataset.reference if template.bare else None)
        yield text, template.within(study)


def _check_constants(templates: Sequence[Template], study: Study) -> None:
    known = {name: constant for template in templates for name, constant in template.constants.items()}
    for name in (*study.start, *study.bounds):
        if name not in known:
            listed = f"Those are: {', '.join(known)}." if known else "There is no template."
            raise InputError(f"'{name}' has a start or bounds but is not a constant of a template. {listed}")
        low, high = known[name].low, known[name].high
        if not (low <= high and low < inf and high > -inf):
            raise InputError(f"The bounds of '{name}' must be two numbers, the smaller first.")
        if name in study.start and not (isfinite(study.start[name]) and low <= study.start[name] <= high):
            raise InputError(f"'{name}' cannot start at {study.start[name]:g}: its bounds are {low:g} and {high:g}.")


def _reference(task: Task) -> Template:
    """The user's reference as typed; or a first search's, with its scale left out and its other numbers named."""
    if task.dataset.reference is not None:
        return Template(task.dataset.reference, {})
    if not np.all(evaluate(task.reference, task.dataset.columns) > 0):
        return Template(Num(1.0), {})
    shape = fold(task.reference, ()).shape.expression
    numbers: dict[str, Constant] = {}
    expression = free_numbers(shape, numbers) if names_in(shape) else shape
    taken = reserved_names(task.dataset) | {word for text in task.study.separable for word in words(text)}
    names = {key: unused_name(f"k{place}", taken) for place, key in enumerate(numbers, 1)}
    named = substitute(expression, {key: Var(name) for key, name in names.items()})
    return Template(named, {names[key]: constant for key, constant in numbers.items()})


def _catalogue(names: Sequence[str], dataset: Dataset, reference: Template) -> Iterator[Template]:
    """The named forms on the features that the reference leaves most unexplained."""
    if not names:
        return
    taken = reserved_names(dataset) | set(reference.constants)
    base = evaluate(reference.expression, {**dataset.columns, **{n: c.value for n, c in reference.constants.items()}})
    index = dataset.y / np.where(base > 0, base, 1.0)
    for name in names:
        if name == POWER_LAW:
            # The law covers what a first search's reference would, so only the user's is kept.
            typed = index if dataset.reference is not None else dataset.y
            ranked = [Var(feature) for feature in _ranked(dataset, typed, positive=True)]
            for count in range(1, len(ranked) + 1):
                yield catalogue_form(name, ranked[:count], taken).scaled(taken, dataset.reference)
            continue
        for feature in _ranked(dataset, index, positive=False)[:_FEATURES]:
            form = catalogue_form(name, [Var(feature)], taken)
            scaled = form.scaled(taken, reference.expression)
            yield replace(scaled, constants={**scaled.constants, **reference.constants})


def _ranked(dataset: Dataset, index: Floats, *, positive: bool) -> list[str]:
    """Features in the order in which a forward regression takes them. None is negative; with `positive`, none zero."""
    columns = {name: dataset.columns[name] for name in dataset.searchable}
    left = {
        name: np.log(column) if column.min() > 0 else column / column.max()
        for name, column in columns.items()
        if np.ptp(column) > 0 and (column.min() > 0 if positive else column.min() >= 0)
    }
    left = {name: column - column.mean() for name, column in left.items()}
    wanted = np.log(index) if index.min() > 0 else index
    ranked: list[str] = []
    while left and len(ranked) < _MAX_POWERS:
        units = {name: column / np.linalg.norm(column) for name, column in left.items()}
        ranked.append(max(units, key=lambda name: np.float32(abs(units[name] @ wanted))))
        taken = units[ranked[-1]]
        left = {name: column - (column @ taken) * taken for name, column in left.items()}
        left = {name: column for name, column in left.items() if column.std() > 1e-8}
    return ranked
