"""What a study adds to its tests: the reference, the constraints, dimensionless groups and notation."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from eqsmith.data.dataset import Dataset, Q
from eqsmith.data.dimensionless import with_groups
from eqsmith.data.reading.table import split_names
from eqsmith.data.study import Study
from eqsmith.data.typed import feature_notes, typed_bound, typed_reference
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.names import find, listed, make_name, tidy_label
from eqsmith.formulas.quantities import Variable


def steered(dataset: Dataset, study: Study, offered: Collection[str]) -> Dataset:
    """`offered` are the numeric inputs and features that the formula may use."""
    notes = [*dataset.notes, *feature_notes(study.derive, dataset)]
    reference = None
    if study.reference:
        reference, own = typed_reference(study.reference, dataset)
        notes += own
    bounds = []
    for texts, upper in ((study.at_most, True), (study.at_least, False)):
        for text in texts:
            bound, own = typed_bound(text, dataset, upper)
            bounds.append(bound)
            notes += own
    increasing = _directed(study.increasing, dataset, "--increasing")
    decreasing = _directed(study.decreasing, dataset, "--decreasing")
    if both := [name for name in increasing if name in decreasing]:
        raise InputError(f"{listed(both)} cannot be in both --increasing and --decreasing.")
    constraints = replace(dataset.constraints, increasing=increasing, decreasing=decreasing, bounds=tuple(bounds))
    dataset = replace(dataset, reference=reference, constraints=constraints, notes=tuple(notes))
    return _with_notation(with_groups(dataset, offered) if study.dimensionless else dataset, study)


def _directed(items: Sequence[str], dataset: Dataset, role: str) -> tuple[str, ...]:
    names = []
    for asked in split_names(items, dataset.inputs):
        if any(feature.name == make_name(asked) for feature in dataset.features):
            raise InputError(f"{asked} in {role} is a derived feature. Name the inputs that it is calculated from.")
        variable = find(asked, dataset.inputs, role)
        if variable.categories:
            raise InputError(f"{variable.name} in {role} holds text, which has no direction.")
        names.append(variable.name)
    return tuple(dict.fromkeys(names))


def _with_notation(dataset: Dataset, study: Study) -> Dataset:
    known = [dataset.target, *dataset.inputs, *(Variable(name=feature.name) for feature in dataset.features)]
    symbols = {find(name, known, "--symbol").name: symbol for name, symbol in study.symbol.items()}
    meanings = {find(name, known, "--describe").name: tidy_label(text) for name, text in study.describe.items()}

    def marked(quantity: Q) -> Q:
        name = quantity.name
        return replace(
            quantity, symbol=symbols.get(name, quantity.symbol), description=meanings.get(name, quantity.description)
        )

    return replace(
        dataset,
        target=marked(dataset.target),
        inputs=tuple(map(marked, dataset.inputs)),
        features=tuple(map(marked, dataset.features)),
    )
