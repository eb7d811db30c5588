"""What a study's options make of each column: target, study, input or nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

from eqsmith.data.grouping import study_column
from eqsmith.data.mentioned import mentioned_columns, template_columns
from eqsmith.data.reading.table import Column, Table, split_names
from eqsmith.data.study import Study
from eqsmith.data.typed import derive
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.names import listed, make_name
from eqsmith.formulas.quantities import Feature, Variable


@dataclass(frozen=True)
class Roles:
    target: Column
    source: Column | None  # names the study
    features: tuple[Feature, ...]
    named: list[Column]  # the inputs that the user gave to the search
    required: list[Column]  # those, and the columns that typed formulas use
    categorical: list[Column]  # among the required
    spare: list[Column] | None  # to choose default inputs from; None if --inputs is given


def assign_roles(table: Table, study: Study, judging: Sequence[str | Formula]) -> Roles:
    if not study.target:
        numeric = [column.name for column in table.columns if column.is_numeric]
        raise InputError(
            f"Name the column to predict with --target. The columns of numbers are {listed(numeric, most=30)}."
        )
    target = table.column(study.target, "--target")
    others = [column for column in table.columns if column is not target]
    features = derive(study.derive, [_as_variable(column) for column in others], _as_variable(target))
    feature_names = {feature.name for feature in features}

    def columns_in(items: Sequence[str], role: str) -> list[Column]:
        names = [name for name in split_names(items, table.columns) if name not in study.derive]
        found = [table.column(name, role) for name in names if make_name(name) not in feature_names]
        if target in found:
            raise InputError(f"{target.name} is the target, so it cannot be in {role} too.")
        return list(dict.fromkeys(found))

    named = columns_in(study.inputs, "--inputs")
    coded = columns_in(study.category, "--category")
    directed = [*columns_in(study.increasing, "--increasing"), *columns_in(study.decreasing, "--decreasing")]
    mentioned = mentioned_columns(others, features, study, judging)
    in_templates = template_columns(others, study)
    excluded = columns_in(study.exclude, "--exclude")
    if both := [column.name for column in excluded if column in named]:
        raise InputError(f"{listed(both)} cannot be in both --inputs and --exclude.")
    if study.inputs:
        if stray := [column.name for column in in_templates if column not in (*named, *mentioned)]:
            raise InputError(
                f"The template uses {listed(stray)}, which is a column but not in --inputs. "
                "Add it there, or give the constant another name."
            )
        if not judging and (stray := [column.name for column in directed if column not in (*named, *mentioned)]):
            raise InputError(f"A direction is declared for {listed(stray)}, which is not in --inputs.")
    else:
        named = [*in_templates, *directed]
    named = list(dict.fromkeys([*named, *coded]))
    required = list(dict.fromkeys([*named, *mentioned, *directed]))
    source = study_column(table, study.group, [target, *required])
    if source is target:
        raise InputError(f"{target.name} is the target, so it cannot be in --group too.")
    # A column of numbers with many slips in it is still no list of categories.
    categorical = [
        c for c in required if c in coded or (c.has_text.any() and not c.is_numeric and not (c.count and c.unit))
    ]
    spare = [column for column in others if column not in (source, *excluded, *named, *categorical)]
    return Roles(target, source, features, named, required, categorical, None if study.inputs else spare)


def _as_variable(column: Column) -> Variable:
    return Variable(name=column.name, header=column.header, unit=column.unit)
