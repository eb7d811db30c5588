"""A task as the arrays that the kernels work on: centred, sorted by study, and free of units."""

import numpy as np

from eqsmith.data.dataset import Dataset, Ints
from eqsmith.fitting.engines.native.edits import MOVE
from eqsmith.fitting.engines.native.least_squares import Fit
from eqsmith.fitting.engines.native.moves import Planner
from eqsmith.fitting.engines.native.passes import NEGATIVE, VANISHES, Rows
from eqsmith.fitting.engines.native.pool import Probes
from eqsmith.fitting.engines.native.tree import MAX_NODES
from eqsmith.fitting.engines.native.vectors import LN_ZERO
from eqsmith.fitting.loss import Loss
from eqsmith.formulas.evaluator import Floats, evaluate
from eqsmith.formulas.expression import size
from eqsmith.formulas.formula import Columns, with_features

MAX_MOVES = 1024
_PROBES = 128


class Space:
    """`columns`, `y` and `weights` are of the dataset's tests and then of any further points."""

    def __init__(
        self, dataset: Dataset, columns: Columns, y: Floats, weights: Floats, rng: np.random.Generator
    ) -> None:
        self.dataset = dataset
        self.relative = dataset.constraints.positive
        self.names = [name for name in dataset.searchable if np.ptp(dataset.columns[name]) > 0]
        tested = self._stacked(dataset.columns)
        self.scales = np.array([np.exp(np.log(np.abs(x[x != 0])).mean()) for x in tested])
        low, high = tested.min(axis=1), tested.max(axis=1)
        self.traits = NEGATIVE * (low < 0) + VANISHES * ((low <= 0) & (high >= 0))

        loss = Loss.of(dataset)
        self.size_price = loss.size_price
        order = np.append(np.argsort(loss.studies, kind="stable"), np.arange(len(dataset), len(y)))
        columns = {name: column[order] for name, column in columns.items()}
        index = y[order] / self._reference(columns)
        self.scale = float(np.exp(np.log(index).mean()) if self.relative else index.std() or 1.0)
        self.rows = self._rows(columns)
        self.fit = _fit(self._output(y[order], columns), weights[order], loss)
        self.probes = self._probes(rng)
        self.planner = self._planner(self._stacked(columns) / self.scales[:, None], rng)

    def _count(self, columns: Columns) -> int:
        return len(next(iter(columns.values())))

    def _stacked(self, columns: Columns) -> Floats:
        return np.array([columns[name] for name in self.names]).reshape(len(self.names), self._count(columns))

    def _reference(self, columns: Columns) -> Floats:
        reference = self.dataset.reference
        return np.ones(self._count(columns)) * (1.0 if reference is None else evaluate(reference, columns))

    def _output(self, y: Floats, columns: Columns) -> Floats:
        """What a tree must give for the formula to give `y`."""
        scaled = y / self._reference(columns) / self.scale
        with np.errstate(divide="ignore"):
            return np.log(np.maximum(scaled, 0)) if self.relative else scaled

    def _rows(self, columns: Columns) -> Rows:
        values = self._stacked(columns) / self.scales[:, None]
        width, count = values.shape
        logs, signs = np.zeros((2, width + MAX_NODES, count))
        logs[:width] = np.log(np.abs(values), out=np.full_like(values, LN_ZERO), where=values != 0)
        signs[:width] = np.where(values < 0, -1, 1)
        floor, ceiling = np.full(count, -np.inf), np.full(count, np.inf)
        for bound in self.dataset.constraints.bounds:
            limit = self._output(evaluate(bound.expression, columns), columns)
            floor, ceiling = (floor, np.fmin(ceiling, limit)) if bound.upper else (np.fmax(floor, limit), ceiling)
        traits = np.concatenate([self.traits, np.zeros(MAX_NODES)]).astype(np.int64)
        by_node = np.zeros((2, MAX_NODES, count))
        return Rows(width, self.relative, logs, signs, traits, by_node[0], by_node[1], floor, ceiling, np.zeros(count))

    def _probes(self, rng: np.random.Generator) -> Probes:
        """Corners and inner points of the domain, and a step from each along each declared direction."""
        dataset, constraints = self.dataset, self.dataset.constraints
        count = 8 * _PROBES if dataset.features else _PROBES
        numeric = [variable.name for variable in dataset.inputs if not variable.categories]
        ranges = {name: (dataset.columns[name].min(), dataset.columns[name].max()) for name in numeric}
        places = np.clip(rng.uniform(-1, 2, (len(numeric), count)), 0, 1)
        points = {name: np.interp(place, (0, 1), ranges[name]) for name, place in zip(numeric, places, strict=True)}
        # Tested rows fill up where features leave few of these inside the domain.
        tested = rng.integers(len(dataset), size=_PROBES)
        points = with_features(
            {name: np.append(points[name], dataset.columns[name][tested]) for name in numeric}, dataset.features
        )
        kept = np.flatnonzero(dataset.has_features_in_range(points))[:_PROBES]
        parts = [{name: points[name][kept] for name in numeric}]
        pairs: list[tuple[Ints, Ints]] = []
        for name in (*constraints.increasing, *constraints.decreasing):
            if name in ranges:
                low, high = ranges[name]
                here = parts[0][name]
                step = np.where(here < high, 1e-3, -1e-3) * (high - low)
                own, moved = np.arange(len(kept)), np.arange(len(kept)) + len(parts) * len(kept)
                parts.append({**parts[0], name: np.clip(here + step, low, high)})
                rises = (step > 0) == (name in constraints.increasing)
                pairs.append((np.where(rises, own, moved), np.where(rises, moved, own)))
        columns = with_features(
            {name: np.concatenate([part[name] for part in parts]) for name in numeric}, dataset.features
        )
        lesser, greater = np.concatenate([np.zeros((2, 0), np.int64), *map(np.array, pairs)], axis=1)
        with np.errstate(all="ignore"):
            offsets = np.log(np.abs(self._reference(columns)))
        bound_size = sum(size(bound.expression) + 1 for bound in constraints.bounds)
        return Probes(self._rows(columns), lesser, greater, offsets[greater] - offsets[lesser], bound_size)

    def _planner(self, values: Floats, rng: np.random.Generator) -> Planner:
        width, count = values.shape
        reciprocals = np.divide(1, values, out=np.zeros_like(values), where=(self.traits[:, None] & VANISHES) == 0)
        shapes = np.where(self.traits[:, None] == 0, self.rows.logs[:width], values)
        shapes = shapes - shapes.mean(axis=1, keepdims=True)
        likeness = shapes @ shapes.T / (np.linalg.norm(shapes, axis=1) + 1e-300)
        np.fill_diagonal(likeness, -np.inf)
        gains, estimates, curvatures = np.zeros((3, 4 * width + 1))
        return Planner(
            atoms=np.vstack([values, reciprocals, np.ones(count)]),
            neighbours=likeness.argmax(axis=1) if width else np.zeros(0, np.int64),
            moves=np.zeros(MAX_MOVES, MOVE),
            offered=np.zeros(1, np.int64),
            dice=rng.random(MAX_MOVES),
            rolls=np.zeros(1, np.int64),
            site=np.zeros(count),
            lines=np.zeros((3, count)),
            gains=gains,
            estimates=estimates,
            curvatures=curvatures,
        )


def _fit(target: Floats, weights: Floats, loss: Loss) -> Fit:
    lines = MAX_NODES + 2
    gram, lower = np.zeros((2, lines, lines))
    return Fit(
        target=target,
        weights=weights / weights.sum(),
        study_starts=np.append(0, np.cumsum(np.bincount(loss.studies))),
        forgiven=loss.forgiven,
        bend=loss.bend,
        residuals=np.zeros(len(target)),
        roots=np.zeros(len(target)),
        jacobian=np.zeros((lines, len(target))),
        gram=gram,
        lower=lower,
        step=np.zeros(lines),
        saved=np.zeros(lines),
        work=np.zeros(1),
    )
