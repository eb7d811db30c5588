"""Teachers that scikit-learn supplies in parts."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.ensemble import AdaBoostRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from sklearn.neural_network import MLPRegressor
from sklearn.tree import DecisionTreeRegressor

from eqsmith.formulas.evaluator import Floats

# Each step of fitting a kernel holds a matrix of rows by rows for every input.
_KERNEL_ROWS = 250
_BLOCK_ROWS = 2000


def adaboost(max_depth: int, **settings: Any) -> Any:
    return AdaBoostRegressor(DecisionTreeRegressor(max_depth=max_depth), **settings)


def neural_network(width: int, layers: int, **settings: Any) -> Any:
    _allow_early_stop()
    return MLPRegressor(hidden_layer_sizes=(width,) * layers, **{"activation": "tanh", "solver": "lbfgs", **settings})


class GaussianProcess:
    """A Matern kernel with a length for each input, plus noise. The kernel is fitted on a sample of the rows."""

    def __init__(self, nu: float = 2.5, min_noise: float = 1e-6, random_state: int = 0) -> None:
        self.nu = nu
        self.min_noise = min_noise
        self.random_state = random_state

    def fit(self, x: Floats, y: Floats) -> Self:
        _allow_early_stop()
        lengths = Matern(np.ones(x.shape[1]), (0.05, 100.0), nu=self.nu)
        noise = WhiteKernel(max(0.1, self.min_noise), (self.min_noise, 10.0))
        kernel = ConstantKernel(1.0, (1e-3, 1e3)) * lengths + noise
        sample = np.random.default_rng(self.random_state).permutation(len(y))[:_KERNEL_ROWS]
        kernel = GaussianProcessRegressor(kernel, normalize_y=True).fit(x[sample], y[sample]).kernel_
        self.process_ = GaussianProcessRegressor(kernel, normalize_y=True, optimizer=None).fit(x, y)
        return self

    def predict(self, x: Floats) -> Floats:
        return np.concatenate([self.process_.predict(block) for block in _blocks(x)])

    def deviation(self, x: Floats) -> Floats:
        """The standard deviation of a new observation."""
        return np.concatenate([self.process_.predict(block, return_std=True)[1] for block in _blocks(x)])


def _allow_early_stop() -> None:
    """A spent budget of steps, or the endless length of an idle input, is expected and no cause for a warning.

    The filter stays, since `catch_warnings` is not safe among threads.
    """
    warnings.filterwarnings("ignore", category=ConvergenceWarning, module=r"sklearn\.(gaussian_process|neural_network)")


def _blocks(x: Floats) -> list[Floats]:
    return np.array_split(x, len(x) // _BLOCK_ROWS + 1)
