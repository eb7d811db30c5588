"""A formula, and everything recorded about it, in SI or US units."""

from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass, replace
from math import log
from typing import Any, TypeVar

from eqsmith.formulas.errors import InputError
from eqsmith.formulas.evidence import Design, Proof, Statistics
from eqsmith.formulas.expression import names_in
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.insight import Explanations, Origin, Surface, Sweep, Teaching
from eqsmith.formulas.names import listed, split_header
from eqsmith.formulas.quantities import Feature, Limit, Quantity, Variable
from eqsmith.formulas.record import Note, Record
from eqsmith.formulas.rescaling import Scales, pulled_out, rescaled
from eqsmith.formulas.units import conversion, factors, is_known, product, unit_text

Q = TypeVar("Q", bound=Quantity)

# For each system, a unit and then the symbols that become it.
_SYSTEMS = {
    "si": "mm: in | m: ft yd | N: lbf | kN: kip kgf tf | MPa: psi ksi | GPa: Msi | kPa: psf ksf | kN/m3: pcf"
    " | kN/m: klf plf | kg: lbm | °C: °F",
    "us": "in: mm cm dm μm | ft: m km | lbf: N daN kgf | kip: kN MN tf | psi: MPa kPa Pa bar | ksi: GPa"
    " | kip.ft: kNm MNm | lbf.ft: Nm J | lbf.in: Nmm | kip.in: kNmm kNcm | lbm: kg g | °F: °C K",
}
_USUAL = {"lbf/in2": "psi", "kip/in2": "ksi", "kN.mm": "kN.m", "mm.kN": "kN.m", "m.kN": "kN.m", "kN/cm2": "MPa"}


def unit_in(system: str, unit: str) -> str:
    """The counterpart of a unit. Labels, pure numbers and units of the system stay as they are."""
    entries = (entry.split(":") for entry in _SYSTEMS[system].split("|"))
    counterparts = {symbol: new.strip() for new, symbols in entries for symbol in symbols.split()}
    own = factors(unit) or {}
    if not own.keys() & counterparts.keys():
        return unit
    powers: dict[str, float] = {}
    for symbol, power in own.items():
        powers = product(powers, factors(counterparts.get(symbol, symbol)), power)
    return _USUAL.get(text := unit_text(powers), text)


def restate(record: Record, system: str) -> Record:
    """The record in "si" or "us" units. The front keeps its order, but a size may grow by a unit factor."""
    if system not in _SYSTEMS:
        raise InputError(f"The units must be si or us, not '{system}'.")
    formula = record.formula
    quantities = [formula.target, *(variable for variable in formula.used_inputs if not variable.categories)]
    unstated = [quantity.name for quantity in quantities if not is_known(quantity.unit)]
    if len(unstated) == len(quantities):
        raise InputError("The formula has no stated units, so it cannot be restated. Fit it again with --unit.")
    change = _Change(formula, system)
    if not change.scales:
        return record
    front = {}
    # If two formulas come to one size, the one that is shown or recommended stays.
    for entry in sorted(record.front, key=lambda own: (own is record.shown, own.formula.size == record.recommended)):
        new = _Change(entry.formula, system).of(entry)
        front[new.formula.size] = (entry.formula.size, new)
    sizes = {old: new for new, (old, _) in front.items()}
    notes = [*record.notes, Note("units", f"Restated in {system.upper()} units. Typed formulas keep the table's.")]
    if unstated:
        notes.append(Note("units", f"No unit is known for {listed(unstated)}, which stay as in the table."))
    return replace(
        record,
        front=tuple(front[size][1] for size in sorted(front)),
        size=sizes[record.size],
        recommended=sizes.get(record.recommended, sizes[record.size]),
        validation=change.of(record.validation),
        comparisons=change.of(record.comparisons),
        teaching=change.of(record.teaching),
        explanations=change.of(record.explanations),
        notes=tuple(notes),
    )


def restated_sizes(before: Record, after: Record) -> dict[int, int]:
    """The new size of each formula of the front that is still there."""
    for system in _SYSTEMS:
        formulas = {entry.formula.size: _Change(entry.formula, system).of(entry.formula) for entry in before.front}
        if formulas[before.size] == after.formula:
            kept = [entry.formula for entry in after.front]
            return {size: formula.size for size, formula in formulas.items() if formula in kept}
    return {entry.formula.size: entry.formula.size for entry in before.front}


class _Change:
    """Converts any part of a record that belongs to one formula."""

    def __init__(self, formula: Formula, system: str) -> None:
        self.system = system
        self.target = formula.target
        own = (formula.target, *formula.inputs, *formula.features)
        self.units = {quantity.name: unit_in(system, quantity.unit) for quantity in own}
        scales = {q.name: conversion(self.units[q.name], q.unit) for q in own if self.units[q.name] != q.unit}
        if scales.get(self.target.name, (1, 0))[1]:
            # Ratios of test to prediction would change with the zero of a temperature scale.
            del scales[self.target.name]
            self.units[self.target.name] = self.target.unit
        self.scales: Scales = scales
        self.result = scales.get(self.target.name, (1.0, 0.0))

    def of(self, part: Any) -> Any:
        if isinstance(part, tuple):
            return tuple(map(self.of, part))
        if isinstance(part, dict):
            return {key: self.of(item) for key, item in part.items()}
        own: Mapping[type, Callable[[Any], Any]] = {
            Formula: lambda formula: _Change(formula, self.system).formula(formula),
            Statistics: self.statistics,
            Proof: self.proof,
            Design: lambda design: replace(design, steps=tuple(map(self.feature, design.steps))),
            Origin: self.origin,
            Sweep: self.sweep,
            Surface: self.surface,
        }
        if type(part) in own:
            return own[type(part)](part)
        if not is_dataclass(part) or isinstance(part, type):
            return part
        part = replace(part, **{field.name: self.of(getattr(part, field.name)) for field in fields(part)})
        if isinstance(part, Teaching) and part.reference:
            return replace(part, reference=rescaled(part.reference, self.scales, self.result))
        return self.explanations(part) if isinstance(part, Explanations) else part

    def value(self, name: str, number: Any) -> Any:
        if name not in self.scales or number is None:
            return number
        factor, offset = self.scales[name]
        return float(f"{(number - offset) / factor:.15g}")

    def values(self, name: str, numbers: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(self.value(name, number) for number in numbers)

    def point(self, point: Mapping[str, float]) -> dict[str, float]:
        return {name: self.value(name, number) for name, number in point.items()}

    def quantity(self, quantity: Q) -> Q:
        if quantity.name not in self.scales:
            return quantity
        low, high = self.values(quantity.name, (quantity.low, quantity.high))
        quantity = replace(quantity, unit=self.units[quantity.name], low=low, high=high)
        if isinstance(quantity, Variable) and quantity.header:
            return replace(quantity, header=f"{split_header(quantity.header)[0]} [{quantity.unit}]")
        return quantity

    def feature(self, feature: Feature) -> Feature:
        expression = rescaled(feature.expression, self.scales, self.scales.get(feature.name, (1.0, 0.0)))
        return replace(self.quantity(feature), expression=expression)

    def ratio(self, ratio: Limit) -> Limit:
        expression, factor = pulled_out(ratio.expression, self.scales)
        top, bottom, *_ = (*(factors(self.units.get(name, "")) for name in names_in(expression)), None, None)
        unit = ratio.unit if top is None or bottom is None else unit_text(product(top, bottom, -1))
        return Limit(expression, ratio.low / factor, ratio.high / factor, unit)

    def formula(self, formula: Formula) -> Formula:
        interval = formula.interval
        if interval and not interval.relative:
            lower, upper = self.values(self.target.name, (interval.lower, interval.upper))
            interval = replace(interval, lower=lower, upper=upper)
        return replace(
            formula,
            target=self.quantity(formula.target),
            expression=rescaled(formula.expression, self.scales, self.result),
            inputs=tuple(map(self.quantity, formula.inputs)),
            features=tuple(map(self.feature, formula.features)),
            ratios=tuple(map(self.ratio, formula.ratios)),
            regions=tuple(
                replace(region, coordinates=tuple(rescaled(axis, self.scales) for axis in region.coordinates))
                for region in formula.regions
            ),
            interval=interval,
        )

    def statistics(self, scores: Statistics) -> Statistics:
        rmse, mae, penalised = self.values(self.target.name, (scores.rmse, scores.mae, scores.penalised_rmse))
        return replace(scores, rmse=rmse, mae=mae, penalised_rmse=penalised)

    def proof(self, proof: Proof) -> Proof:
        if not proof.point:
            return proof
        message = f"{proof.message} These numbers are in the units that it had before it was restated."
        return replace(proof, point=self.point(proof.point), message=message)

    def origin(self, origin: Origin) -> Origin:
        """A template's constants belong to the table's units."""
        genes = tuple(replace(gene, expression=rescaled(gene.expression, self.scales)) for gene in origin.genes)
        return replace(origin, constants=(), genes=genes)

    def sweep(self, sweep: Sweep) -> Sweep:
        teacher, lower, upper = (self.values(self.target.name, c) for c in (sweep.teacher, sweep.lower, sweep.upper))
        values = self.values(sweep.input, sweep.values)
        return replace(sweep, held=self.point(sweep.held), values=values, teacher=teacher, lower=lower, upper=upper)

    def surface(self, surface: Surface) -> Surface:
        return replace(
            surface,
            held=self.point(surface.held),
            x_values=self.values(surface.x, surface.x_values),
            y_values=self.values(surface.y, surface.y_values),
            teacher=tuple(self.values(self.target.name, row) for row in surface.teacher),
        )

    def explanations(self, explanations: Explanations) -> Explanations:
        base = explanations.shap_base
        if base is not None:
            base = base - log(self.result[0]) if explanations.shap_logarithmic else base / self.result[0]
        # For a signed target, importances are in its unit.
        is_positive = (self.target.low or 0) > 0
        importances = tuple(own for own in explanations.importances if is_positive or own.method == "built-in")
        return replace(explanations, shap_base=base, importances=importances)
