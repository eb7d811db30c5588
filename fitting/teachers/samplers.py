"""Optuna's proposals for the next trials, as points of the unit cube."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import optuna
from optuna.distributions import FloatDistribution
from optuna.trial import TrialState
from scipy.stats import norm, rankdata
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern

from eqsmith.formulas.evaluator import Floats

_CANDIDATES = 2000
# Settings closer than this share of the cube's diagonal are expected to score alike.
_LENGTHS = (0.1, 0.2, 0.4, 0.8)
_NOISE = 0.02


class Proposals:
    def __init__(self, sampler: str, names: Sequence[str], random_trials: int, seed: int) -> None:
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        self._space: dict[str, Any] = dict.fromkeys(names, FloatDistribution(0.0, 1.0))
        self._study = optuna.create_study(
            sampler=ExpectedImprovement(self._space, random_trials, seed)
            if sampler == "gp"
            else optuna.samplers.TPESampler(seed=seed, n_startup_trials=random_trials)
        )
        self._open: list[optuna.Trial] = []

    def ask(self, count: int) -> list[dict[str, float]]:
        self._open = [self._study.ask(self._space) for _ in range(count)]
        return [trial.params for trial in self._open]

    def tell(self, errors: Sequence[float]) -> None:
        for trial, error in zip(self._open, errors, strict=True):
            self._study.tell(trial, error)


class ExpectedImprovement(optuna.samplers.RandomSampler):
    """Bayesian optimisation on scikit-learn's Gaussian process. Optuna's own sampler needs PyTorch."""

    def __init__(self, space: dict[str, Any], random_trials: int, seed: int) -> None:
        super().__init__(seed)
        self._space = space
        self._random_trials = random_trials
        self._random = np.random.default_rng(seed)

    def infer_relative_search_space(self, study: Any, trial: Any) -> dict[str, Any]:
        return self._space

    def sample_relative(self, study: Any, trial: Any, search_space: dict[str, Any]) -> dict[str, Any]:
        done = study.get_trials(deepcopy=False, states=(TrialState.COMPLETE,))
        if len(done) < self._random_trials:
            return {}
        pending = [other for other in study.get_trials(deepcopy=False, states=(TrialState.RUNNING,)) if other.params]
        points = np.array([[other.params[name] for name in search_space] for other in (*done, *pending)])
        # Normal scores, so that one wild setting cannot flatten the differences among good ones.
        scores = norm.ppf(rankdata([other.value for other in done]) / (len(done) + 1))
        # A pending trial counts as middling, which spreads a batch out.
        process = _fit(points, np.pad(scores, (0, len(pending))))
        near_best = points[scores.argmin()] + self._random.normal(0, 0.1, (_CANDIDATES // 4, len(search_space)))
        candidates = np.vstack([self._random.random((_CANDIDATES, len(search_space))), near_best.clip(0, 1)])
        mean, deviation = process.predict(candidates, return_std=True)
        gain = (scores.min() - mean) / deviation
        best = np.argmax(deviation * (gain * norm.cdf(gain) + norm.pdf(gain)))
        return dict(zip(search_space, candidates[best].tolist(), strict=True))


def _fit(points: Floats, scores: Floats) -> Any:
    kernels = (Matern(length * np.sqrt(points.shape[1]), "fixed", nu=2.5) for length in _LENGTHS)
    processes = (GaussianProcessRegressor(kernel, alpha=_NOISE).fit(points, scores) for kernel in kernels)
    return max(processes, key=lambda process: process.log_marginal_likelihood_value_)
