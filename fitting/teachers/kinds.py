"""The kinds of teacher: each one's library class, default settings and the ranges that tuning tries."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from eqsmith.data.options.models import Setting


@dataclass(frozen=True)
class Range:
    """Whole numbers if `low` is one."""

    low: float
    high: float
    log: bool = False

    def at(self, share: float) -> float:
        """The value that lies `share` of the way up."""
        value = self.low * (self.high / self.low) ** share if self.log else self.low + share * (self.high - self.low)
        return round(value) if isinstance(self.low, int) else float(f"{value:.3g}")


@dataclass(frozen=True, kw_only=True)
class Kind:
    maker: str  # module:name
    defaults: Mapping[str, Setting]
    ranges: Mapping[str, Range]
    plumbing: Mapping[str, Any] = field(default_factory=dict)  # one thread, no output, no files
    seed_setting: str = "random_state"
    max_rows: int = 20_000  # a larger table is sampled
    tree_shap: bool = True
    optional: bool = False  # its library is not installed with eqsmith

    @property
    def module(self) -> str:
        return self.maker.partition(":")[0]

    def build(self, settings: Mapping[str, Setting], seed: int) -> Any:
        make = getattr(import_module(self.module), self.maker.partition(":")[2])
        seeded = {self.seed_setting: seed} if self.seed_setting else {}
        return make(**{**settings, **self.plumbing, **seeded})


DEFAULT = "xgboost"
_TREES = Range(30, 500, log=True)
_RATE = Range(0.02, 0.3, log=True)
_DEPTH = Range(2, 8)
_LEAF = Range(1, 20, log=True)
_SHARE = Range(0.5, 1.0)
_L2 = Range(0.1, 30.0, log=True)

KINDS = {
    "xgboost": Kind(
        maker="xgboost:XGBRegressor",
        # Trained in every fold of every run, so small: few, shallow trees on few bins.
        defaults={
            "n_estimators": 120,
            "max_depth": 4,
            "learning_rate": 0.08,
            "subsample": 0.8,
            "colsample_bytree": 0.8,
            "min_child_weight": 3,
            "reg_lambda": 3.0,
            "max_bin": 64,
        },
        ranges={
            "n_estimators": _TREES,
            "max_depth": _DEPTH,
            "learning_rate": _RATE,
            "subsample": _SHARE,
            "colsample_bytree": _SHARE,
            "reg_lambda": _L2,
        },
        plumbing={"n_jobs": 1, "verbosity": 0},
    ),
    "decision-tree": Kind(
        maker="sklearn.tree:DecisionTreeRegressor",
        defaults={"max_depth": 6, "min_samples_leaf": 5},
        ranges={"max_depth": Range(2, 14), "min_samples_leaf": _LEAF},
    ),
    "random-forest": Kind(
        maker="sklearn.ensemble:RandomForestRegressor",
        defaults={"n_estimators": 100, "min_samples_leaf": 2, "max_features": 0.5},
        ranges={"max_depth": Range(3, 24), "min_samples_leaf": _LEAF, "max_features": Range(0.2, 1.0)},
        plumbing={"n_jobs": 1},
        max_rows=10_000,
    ),
    "gradient-boosting": Kind(
        maker="sklearn.ensemble:GradientBoostingRegressor",
        defaults={"n_estimators": 120, "max_depth": 4, "learning_rate": 0.08, "min_samples_leaf": 3},
        ranges={"n_estimators": _TREES, "max_depth": _DEPTH, "learning_rate": _RATE, "min_samples_leaf": _LEAF},
        max_rows=10_000,
    ),
    "adaboost": Kind(
        maker="eqsmith.fitting.teachers.assembled:adaboost",
        defaults={"n_estimators": 60, "max_depth": 6, "learning_rate": 0.3},
        ranges={"n_estimators": Range(20, 200, log=True), "max_depth": Range(2, 10), "learning_rate": _RATE},
        max_rows=10_000,
        tree_shap=False,  # it takes a weighted median of its trees, not a sum
    ),
    "lightgbm": Kind(
        maker="lightgbm:LGBMRegressor",
        defaults={"n_estimators": 150, "num_leaves": 12, "learning_rate": 0.07, "min_child_samples": 5},
        ranges={
            "n_estimators": _TREES,
            "num_leaves": Range(4, 64, log=True),
            "learning_rate": _RATE,
            "subsample": _SHARE,
            "colsample_bytree": _SHARE,
            "reg_lambda": _L2,
        },
        # Without subsample_freq it ignores subsample.
        plumbing={"n_jobs": 1, "verbose": -1, "force_col_wise": True, "subsample_freq": 1, "importance_type": "gain"},
        optional=True,
    ),
    "catboost": Kind(
        maker="catboost:CatBoostRegressor",
        defaults={"iterations": 250, "depth": 5, "learning_rate": 0.08, "border_count": 64},
        ranges={"iterations": _TREES, "depth": _DEPTH, "learning_rate": _RATE, "l2_leaf_reg": _L2},
        plumbing={"thread_count": 1, "verbose": False, "allow_writing_files": False},
        optional=True,
    ),
    "svr": Kind(
        maker="sklearn.svm:SVR",
        defaults={"C": 1.0, "gamma": "scale", "epsilon": 0.03},
        ranges={
            "C": Range(0.03, 100.0, log=True),
            "gamma": Range(0.01, 10.0, log=True),
            "epsilon": Range(0.003, 0.3, log=True),
        },
        seed_setting="",
        max_rows=4000,
        tree_shap=False,
    ),
    "gaussian-process": Kind(
        maker="eqsmith.fitting.teachers.assembled:GaussianProcess",
        defaults={"nu": 1.5, "min_noise": 1e-6},
        ranges={"min_noise": Range(1e-6, 0.5, log=True)},
        max_rows=2000,
        tree_shap=False,
    ),
    "neural-network": Kind(
        maker="eqsmith.fitting.teachers.assembled:neural_network",
        defaults={"width": 16, "layers": 1, "alpha": 0.1, "max_iter": 300},
        ranges={"width": Range(4, 64, log=True), "layers": Range(1, 2), "alpha": Range(1e-4, 10.0, log=True)},
        max_rows=10_000,
        tree_shap=False,
    ),
}
