"""Judging a teacher's settings on studies held out from its training rows, and searching for better ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from eqsmith.data.dataset import Dataset, Ints
from eqsmith.data.options.models import Setting
from eqsmith.data.study import Study
from eqsmith.fitting.folds import main_folds
from eqsmith.fitting.sampling import sample_rows
from eqsmith.fitting.teachers.kinds import KINDS, Range
from eqsmith.fitting.teachers.options import for_teacher, settings_for, trials_for
from eqsmith.fitting.teachers.teacher import train
from eqsmith.fitting.workers import Heartbeat, run_all
from eqsmith.formulas.expression import Expr

Trial = dict[str, Setting]
Space = Mapping[str, Range | tuple[Setting, ...]]

# Trials are proposed this many at a time whatever the number of workers, so that it cannot change the result.
_BATCH = 4
_RANDOM_TRIALS = 8
_MAX_ROWS = 10_000


@dataclass(frozen=True)
class Judge:
    """Cross-validates by study. Every teacher and trial meets the same folds."""

    dataset: Dataset
    folds: Ints  # 0 for a row that is never held out
    reference: Expr
    seed: int
    heartbeat: Heartbeat

    @classmethod
    def of(cls, dataset: Dataset, reference: Expr, study: Study, seed: int, heartbeat: Heartbeat) -> Self:
        sample = sample_rows(dataset, _MAX_ROWS, seed)
        folds = main_folds(sample, seed)
        return cls(sample, np.where(folds <= study.tune_folds, folds, 0), reference, seed, heartbeat)

    def errors(self, name: str, trials: Sequence[Mapping[str, Setting]]) -> list[float]:
        """For each trial the MAPE, or the mean absolute error of a signed target."""
        folds = np.unique(self.folds[self.folds > 0])
        totals = run_all([partial(self._total_error, name, settings, fold) for settings in trials for fold in folds])
        errors = np.reshape(totals, (len(trials), len(folds))).sum(axis=1) / np.count_nonzero(self.folds)
        # Rounded so that the last bits, which depend on the units, cannot break a tie.
        return [float(f"{error:.8g}") for error in errors]

    def _total_error(self, name: str, settings: Mapping[str, Setting], fold: int) -> float:
        self.heartbeat()
        held = self.folds == fold
        training, tests = self.dataset.take(np.flatnonzero(~held)), self.dataset.take(np.flatnonzero(held))
        predicted = train(name, settings, training, self.reference, self.seed).predict(tests.columns)
        misses = np.abs(np.where(np.isfinite(predicted), predicted, 0.0) - tests.y)
        return float(np.sum(100 * misses / tests.y if self.dataset.y.min() > 0 else misses))


def run_trials(name: str, judge: Judge, study: Study) -> tuple[list[Trial], list[float]]:
    """What each trial changed, and its error. Without tuning there is one trial, which changes nothing."""
    base, fixed = settings_for(name, study), for_teacher(name, study.teacher_settings)
    listed, wanted = for_teacher(name, study.tune_over), trials_for(name, study)
    space: Space = listed or {setting: span for setting, span in KINDS[name].ranges.items() if setting not in fixed}
    trials: list[Trial] = []
    errors: list[float] = []

    def run(batch: Sequence[Trial]) -> list[float]:
        trials.extend(batch)
        errors.extend(judge.errors(name, [base | trial for trial in batch]))
        return errors[-len(batch) :]

    if not (wanted and listed):
        # The defaults go first, so that a short search cannot end on something worse.
        run([{setting: base[setting] for setting in space if setting in base}])
    if not space or len(trials) >= wanted:
        return trials, errors
    if study.sampler == "grid":
        run(_grid(space, wanted - len(trials), judge.seed))
        return trials, errors

    from eqsmith.fitting.teachers.samplers import Proposals

    proposals = Proposals(study.sampler, tuple(space), _RANDOM_TRIALS, judge.seed)
    while len(trials) < wanted:
        points = proposals.ask(min(_BATCH, wanted - len(trials)))
        proposals.tell(run([{key: _at(space[key], share) for key, share in point.items()} for point in points]))
    return trials, errors


def _at(choices: Range | tuple[Setting, ...], share: float) -> Setting:
    if isinstance(choices, Range):
        return choices.at(share)
    return choices[min(int(share * len(choices)), len(choices) - 1)]


def _grid(space: Space, most: int, seed: int) -> list[Trial]:
    """The whole grid, or a sample of it. A range gives its ends and its middle."""
    from sklearn.model_selection import ParameterGrid, ParameterSampler

    values = {
        setting: list(dict.fromkeys(map(choices.at, (0, 0.5, 1)) if isinstance(choices, Range) else choices))
        for setting, choices in space.items()
    }
    grid = ParameterGrid(values)
    return list(grid if len(grid) <= most else ParameterSampler(values, most, random_state=seed))
