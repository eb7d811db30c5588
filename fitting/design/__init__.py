"""Design values from tests. Nothing is assumed for the user: what is not supplied is named, and no value is shown."""

from collections.abc import Sequence

import numpy as np

from eqsmith.data.dataset import Dataset
from eqsmith.data.study import Study
from eqsmith.fitting.design.aisi import aisi_design
from eqsmith.fitting.design.en1990 import en1990_design
from eqsmith.fitting.design.sample import Sample
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.evidence import Design, Proof
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.names import find, listed

_AISI_OPTIONS = ("material_mean", "material_cov", "fabrication_mean", "fabrication_cov")


def by_input(settings: dict[str, float], dataset: Dataset, option: str) -> dict[str, float]:
    """The settings of an option such as --cov, under the names of the inputs."""
    named: dict[str, float] = {}
    for asked, value in settings.items():
        if asked in (feature.name for feature in dataset.features):
            raise InputError(f"'{asked}' in {option} is a derived feature. Name the inputs that it is made of.")
        variable = find(asked, dataset.inputs, option)
        if variable.categories or variable.name in named:
            fault = "holds text" if variable.categories else "is named twice"
            raise InputError(f"'{variable.name}' in {option} {fault}.")
        named[variable.name] = value
    return named


def design_values(
    formula: Formula, proofs: Sequence[Proof], dataset: Dataset, study: Study, predicted: Floats | None
) -> tuple[tuple[Design, ...], tuple[str, ...]]:
    """The calibrations that the options allow, and what is missing for any other.

    `predicted` comes from formulas that did not see the row; it is None if there are no such predictions.
    """
    scatter = by_input(study.cov, dataset, "--cov")
    missing = _missing(formula, proofs, dataset, study, scatter)
    if predicted is None:
        missing.append(
            "held-out predictions, as the formula was fitted to these tests (give the design options to fit)"
        )
    factors = [getattr(study, name) for name in _AISI_OPTIONS]
    absent = [f"--{name.replace('_', '-')}" for name in _AISI_OPTIONS if getattr(study, name) is None]
    for_aisi = [f"for AISI S100 only, the material and fabrication factors ({listed(absent)})"] if absent else []
    if missing or predicted is None:
        return (), (*missing, *for_aisi)
    with np.errstate(all="ignore"):
        sample = Sample.of(formula, dataset, predicted)
        designs = [en1990_design(sample, scatter, by_input(study.nominal, dataset, "--nominal"))]
        if not absent:
            designs.append(aisi_design(sample, (factors[0], factors[1]), (factors[2], factors[3]), study.connection))
    return tuple(designs), tuple(for_aisi)


def _missing(
    formula: Formula, proofs: Sequence[Proof], dataset: Dataset, study: Study, scatter: dict[str, float]
) -> list[str]:
    if not (dataset.y > 0).all():
        return ["a target that is positive in every test"]
    missing = []
    if not study.resistance:
        missing.append("a declaration that the target is a resistance (--resistance)")
    unstated = [x.name for x in formula.used_inputs if not x.categories and x.name not in scatter]
    if unstated:
        missing.append(f"the scatter in production of {listed(unstated, most=100)} (--cov NAME=COV; zero is allowed)")
    if not (dataset.by_study or study.same_laboratories):
        missing.append(
            "five or more studies, or consent to an error for the same laboratories only (--same-laboratories)"
        )
    if any(proof.required and proof.outcome != "proved" for proof in proofs):
        missing.append("a formula that is proved finite and positive, and to obey all that was declared")
    return missing
