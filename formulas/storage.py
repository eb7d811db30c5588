"""`formula.json`: the record as versioned plain text."""

import json
from dataclasses import replace
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from eqsmith.formulas.errors import InputError
from eqsmith.formulas.expression import Expr, Pi, Var, map_children, names_in
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.record import Record

FORMAT = 1
MAX_BYTES = 200_000_000


@cache
def _adapter() -> TypeAdapter[Record]:
    return TypeAdapter(Record)


def record_json(record: Record) -> str:
    """The shown formula stands at the top; each formula of the front lists its expression and what differs."""
    stored = json.loads(_adapter().dump_json(record))
    shown = dict(stored["front"][record.front.index(record.shown)]["formula"])
    for entry in stored["front"]:
        own = entry["formula"].items()
        entry["formula"] = {key: value for key, value in own if value != shown[key] or key == "expression"}
    return json.dumps({"format": FORMAT, **shown, **stored}, indent=1, ensure_ascii=False) + "\n"


def read_record(path: str | PathLike[str]) -> Record:
    file = Path(path)
    try:
        if file.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES // 10**6} MB")
        return _record(json.loads(file.read_bytes()))
    except OSError as error:
        raise InputError(f"Cannot open {file}: {error.strerror}.") from error
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise InputError(f"{file} is not a valid formula.json: {place}: {first['msg']}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"Cannot read {file} as a formula.json: {error}.") from error


def load(path: str | PathLike[str]) -> Formula:
    """The formula of a `formula.json`."""
    return read_record(path).formula


def _record(stored: Any) -> Record:
    match stored:
        case {"format": int(version)} if version > FORMAT:
            raise ValueError(f"it has format {version} and this eqsmith reads up to {FORMAT}; upgrade eqsmith")
        case {"format": int(), "front": list(front)}:
            for entry in front:
                match entry:
                    case {"formula": dict(own)}:
                        entry["formula"] = {**stored, **own}
        case _:
            raise ValueError("it has no format number or no front")
    record = _adapter().validate_python(stored)
    record = replace(record, front=tuple(replace(entry, formula=_bound(entry.formula)) for entry in record.front))
    scored = {
        entry.formula.size: given["formula"]["expression"] for entry, given in zip(record.front, front, strict=True)
    }
    if record.size not in scored or scored[record.size] != stored.get("expression"):
        raise ValueError("its expression is not the one that was scored; judge an edited formula with `eqsmith check`")
    return record


def _bound(formula: Formula) -> Formula:
    """The formula with its names checked. They reach generated code, so each must be a plain name."""
    names = [item.name for items in (formula.inputs, formula.lookups, formula.features) for item in items]
    for name in (formula.target.name, *names):
        if not name.isidentifier():
            raise ValueError(f"'{name}' is not a usable name")

    def bind(node: Expr) -> Expr:
        # A column called pi wins over the constant, as it did when the formula was typed.
        return Var("pi") if node == Pi() and "pi" in names else map_children(node, bind)

    formula = replace(
        formula,
        expression=bind(formula.expression),
        features=tuple(replace(feature, expression=bind(feature.expression)) for feature in formula.features),
        ratios=tuple(replace(ratio, expression=bind(ratio.expression)) for ratio in formula.ratios),
        regions=tuple(replace(region, coordinates=tuple(map(bind, region.coordinates))) for region in formula.regions),
    )
    expressions = [formula.expression, *(item.expression for item in formula.features)]
    expressions += [ratio.expression for ratio in formula.ratios]
    expressions += [axis for region in formula.regions for axis in region.coordinates]
    for expression in expressions:
        if unknown := [name for name in names_in(expression) if name not in names]:
            raise ValueError(f"it uses '{unknown[0]}', which is not among its inputs")
    return formula
