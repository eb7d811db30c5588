"""From a table to the tests of a study."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from eqsmith.data.dataset import Dataset, with_range
from eqsmith.data.grouping import group_rows, study_column, study_labels
from eqsmith.data.reading import read_table
from eqsmith.data.reading.table import Table, split_names
from eqsmith.data.study import Study
from eqsmith.data.typed import adopt, derive, typed_bound, typed_formula, typed_reference
from eqsmith.formulas.constraints import Constraints
from eqsmith.formulas.formula import Formula, with_features
from eqsmith.formulas.quantities import Variable

__all__ = ["adopt", "from_arrays", "prepare", "prepare_like", "typed_formula"]


def prepare(table: Table, study: Study, *, judging: Sequence[str | Formula] = ()) -> Dataset:
    target = table.column(study.target, "--target")
    source = study_column(table, study.group)
    named = [table.column(name) for name in split_names(study.inputs, table.columns) if name not in study.derive]
    chosen = named or [c for c in table.columns if c.is_numeric and c not in (target, source)]
    y, *inputs = [with_range(Variable(name=c.name, header=c.header, unit=c.unit), c.numbers) for c in (target, *chosen)]
    features = derive(study.derive, inputs, y)
    columns = with_features({column.name: column.numbers for column in chosen}, features)
    studies = study_labels(source) if source else None
    grouping = group_rows([column.numbers for column in chosen], target.numbers, studies, table.rows)
    dataset = Dataset(
        target=y,
        inputs=tuple(inputs),
        features=tuple(with_range(feature, columns[feature.name]) for feature in features),
        columns=columns,
        y=target.numbers,
        groups=grouping.groups,
        rows=table.rows,
        studies=studies,
        by_study=grouping.by_study,
        searchable=tuple(columns),
        constraints=Constraints(positive=bool((target.numbers > 0).all())),
        notes=tuple(grouping.notes),
        table_name=table.name,
    )
    bounds = [typed_bound(text, dataset, True)[0] for text in study.at_most]
    bounds += [typed_bound(text, dataset, False)[0] for text in study.at_least]
    up, down = (tuple(split_names(names, inputs)) for names in (study.increasing, study.decreasing))
    return replace(
        dataset,
        reference=typed_reference(study.reference, dataset)[0] if study.reference else None,
        constraints=replace(dataset.constraints, increasing=up, decreasing=down, bounds=tuple(bounds)),
    )


def prepare_like(table: Table, dataset: Dataset, study: Study) -> Dataset:
    return prepare(table, replace(study, inputs=tuple(variable.name for variable in dataset.inputs)))


def from_arrays(X: Any, y: Any, groups: Any = None, study: Study | None = None) -> Dataset:
    frame = X.copy() if isinstance(X, pd.DataFrame) else pd.DataFrame(X).add_prefix("x")
    frame["y"] = np.asarray(y)
    if groups is not None:
        frame["source"] = np.asarray(groups)
    study = replace(study or Study(), target="y")
    return prepare(read_table(frame, study), study)
