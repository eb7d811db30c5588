"""One trained teacher. It sees only scaled numbers, so that units cannot change what it learns."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, Self

import numpy as np

from eqsmith.data.dataset import Dataset
from eqsmith.data.options.models import Setting
from eqsmith.fitting.sampling import sample_rows
from eqsmith.fitting.teachers.kinds import KINDS
from eqsmith.formulas.evaluator import Floats, evaluate
from eqsmith.formulas.expression import Expr, Num, names_in
from eqsmith.formulas.formula import Columns
from eqsmith.formulas.insight import INTERVAL_LEVEL, LOWER, UPPER

# Scaled values lie on this grid, which hides the rounding error of a change of units.
_GRID = 2.0**-20
_FARTHEST = 1e6


@dataclass(frozen=True)
class Scale:
    """Maps the range of a column, or of its logarithm, to [-1, 1]."""

    log: bool
    middle: float
    half: float  # 0 for a constant column

    @classmethod
    def of(cls, values: Floats, *, log: bool, negligible: float) -> Self:
        low, high = np.log([values.min(), values.max()]) if log else (values.min(), values.max())
        return cls(log, float(low / 2 + high / 2), float(high / 2 - low / 2) if high - low > negligible else 0.0)

    @classmethod
    def of_input(cls, values: Floats) -> Self:
        positive = bool(values.min() > 0)
        return cls.of(values, log=positive, negligible=1e-12 * (1.0 if positive else np.abs(values).max()))

    def apply(self, values: Floats) -> Floats:
        if not self.half:
            return np.zeros(np.shape(values))
        with np.errstate(all="ignore"):
            scaled = ((np.log(np.maximum(values, 0)) if self.log else values) - self.middle) / self.half
        return np.round(np.clip(scaled, -_FARTHEST, _FARTHEST) / _GRID) * _GRID


@dataclass(frozen=True, kw_only=True)
class Teacher:
    """Learns the strength index: ln(y/reference), or y - reference for a signed target."""

    name: str
    settings: Mapping[str, Setting]
    reference: Expr
    relative: bool
    scales: Mapping[str, Scale]  # of the model's columns, in order
    index_scale: Scale
    model: Any  # None where there was nothing to learn
    tuning: tuple[float, ...] = ()  # the error of each trial
    trials: tuple[Mapping[str, Setting], ...] = ()

    def predict(self, columns: Columns) -> Floats:
        """The target in its unit; NaN where the reference or a feature is undefined."""
        return self._target(columns, self.index(columns))

    def predictions(self, columns: Columns) -> dict[str, Floats]:
        """The prediction under the teacher's name and, for a Gaussian process, the ends of its interval."""
        index = self.index(columns)
        indices = {self.name: index}
        if hasattr(self.model, "deviation"):
            deviation = self.model.deviation(np.nan_to_num(self.matrix(columns))) * self.index_scale.half
            margin = NormalDist().inv_cdf(0.5 + INTERVAL_LEVEL / 2) * deviation
            indices |= {self.name + LOWER: index - margin, self.name + UPPER: index + margin}
        return {label: self._target(columns, values) for label, values in indices.items()}

    def level(self, columns: Columns) -> Floats:
        """The prediction on the scale where effects add up."""
        return self.additive(self.predict(columns))

    def additive(self, values: Floats) -> Floats:
        """Values of the target on that scale: their logarithms, unless it is signed."""
        return np.log(np.where(values > 0, values, np.nan)) if self.relative else values

    @property
    def names(self) -> tuple[str, ...]:
        """Every column that a prediction reads."""
        return tuple(dict.fromkeys((*self.scales, *names_in(self.reference))))

    def index(self, columns: Columns) -> Floats:
        matrix = self.matrix(columns)
        if self.model is None or not len(matrix):
            return np.full(len(matrix), self.index_scale.middle)
        scaled = np.asarray(self.model.predict(np.nan_to_num(matrix)), dtype=np.float64)
        return np.where(np.isnan(matrix).any(axis=1), np.nan, self.index_scale.middle + self.index_scale.half * scaled)

    def matrix(self, columns: Columns) -> Floats:
        """What the model sees: a row for each member."""
        return _matrix(self.scales, columns)

    @property
    def importances(self) -> dict[str, float]:
        """The model's own importances as shares, if it has any."""
        own = getattr(self.model, "feature_importances_", None)
        if own is None or not np.sum(own) > 0:
            return {}
        return dict(zip(self.scales, (np.asarray(own, dtype=np.float64) / np.sum(own)).tolist(), strict=True))

    def _target(self, columns: Columns, index: Floats) -> Floats:
        reference = evaluate(self.reference, columns)
        with np.errstate(over="ignore"):
            return reference * np.exp(index) if self.relative else reference + index


def train(name: str, settings: Mapping[str, Setting], dataset: Dataset, reference: Expr, seed: int) -> Teacher:
    relative = bool(dataset.y.min() > 0)
    dataset = sample_rows(dataset, KINDS[name].max_rows, seed)
    base = evaluate(reference, dataset.columns)
    if not np.all(base > 0 if relative else np.isfinite(base)):
        # There is no index on these rows, so the teacher learns the target itself.
        base = np.array(1.0 if relative else 0.0)
        reference = Num(float(base))
    index = np.log(dataset.y / base) if relative else dataset.y - base
    index_scale = Scale.of(index, log=False, negligible=1e-12 * (1.0 if relative else np.abs(dataset.y).max()))
    scales = {column: Scale.of_input(dataset.columns[column]) for column in dataset.searchable}
    model = None
    if index_scale.half and any(scale.half for scale in scales.values()):
        model = KINDS[name].build(settings, seed)
        model.fit(_matrix(scales, dataset.columns), index_scale.apply(index))
    return Teacher(
        name=name,
        settings=dict(settings),
        reference=reference,
        relative=relative,
        scales=scales,
        index_scale=index_scale,
        model=model,
    )


def _matrix(scales: Mapping[str, Scale], columns: Columns) -> Floats:
    matrix = np.empty((max(map(np.size, columns.values()), default=1), len(scales)))
    for place, (name, scale) in enumerate(scales.items()):
        matrix[:, place] = scale.apply(columns[name])
    return matrix
