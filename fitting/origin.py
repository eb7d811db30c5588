"""Where a chosen formula came from: its engine, a template's constants, and the genes of GEP."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from eqsmith.data.dataset import Dataset
from eqsmith.fitting.constants import fit_constants
from eqsmith.fitting.task import Candidate
from eqsmith.formulas.evaluator import evaluate
from eqsmith.formulas.expression import as_expr, substitute
from eqsmith.formulas.insight import FittedConstant, Gene, Origin


def describe(candidate: Candidate, values: Mapping[str, float], dataset: Dataset) -> Origin:
    """`values` are the constants as printed."""
    return Origin(
        engine=candidate.engine,
        template=candidate.template,
        constants=_constants(candidate, values, dataset) if candidate.template else (),
        genes=_genes(candidate, values, dataset),
    )


def _constants(candidate: Candidate, values: Mapping[str, float], dataset: Dataset) -> tuple[FittedConstant, ...]:
    start = {name: replace(constant, value=values[name]) for name, constant in candidate.constants.items()}
    errors = fit_constants(candidate.expression, start, dataset.columns, dataset.y).errors
    return tuple(FittedConstant(name, values[name], errors.get(name)) for name in start)


def _genes(candidate: Candidate, values: Mapping[str, float], dataset: Dataset) -> tuple[Gene, ...]:
    numbers = {name: as_expr(value) for name, value in values.items()}
    genes = [substitute(gene, numbers) for gene in candidate.genes]
    outputs = [float(np.mean(np.abs(evaluate(gene, dataset.columns)))) for gene in genes]
    total = sum(outputs)
    return tuple(Gene(gene, output / total) for gene, output in zip(genes, outputs, strict=True)) if total > 0 else ()
