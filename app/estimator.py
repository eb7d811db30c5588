"""The search as a scikit-learn estimator: no nested validation and no files."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from eqsmith.data.prepare import from_arrays
from eqsmith.data.study import make_study
from eqsmith.formulas.dimensions import is_consistent
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.formula import Formula


class FormulaRegressor(RegressorMixin, BaseEstimator):
    """Finds a short formula that is proved finite, and positive if the target is, over the tested ranges.

    The parameters are the options of `eqsmith fit`. After `fit`, `formula_` is the chosen formula
    and `front_` holds the best one of each size.
    """

    def __init__(
        self,
        max_size: int = 30,
        *,
        effort: float = 1.0,
        engine: Any = None,
        teacher: Any = None,
        template: Any = None,
        tune: int = 0,
        derive: Any = None,
        reference: str | None = None,
        increasing: Any = None,
        decreasing: Any = None,
        at_most: Any = None,
        at_least: Any = None,
        random_state: Any = 0,
        n_jobs: int | None = 1,
    ) -> None:
        self.max_size = max_size
        self.effort = effort
        self.engine = engine
        self.teacher = teacher
        self.template = template
        self.tune = tune
        self.derive = derive
        self.reference = reference
        self.increasing = increasing
        self.decreasing = decreasing
        self.at_most = at_most
        self.at_least = at_least
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """`groups` names each row's study, so that the choice is made for studies not seen."""
        from eqsmith.fitting import engines
        from eqsmith.fitting.procedure import discover
        from eqsmith.fitting.workers import workers

        options = self.get_params()
        seed, jobs = options.pop("random_state"), options.pop("n_jobs")
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31 - 1)
        study = make_study(**options, seed=int(seed) % 2**31, jobs=jobs or 1)
        numbers, target = validate_data(self, X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=2)
        named = hasattr(self, "feature_names_in_")
        inputs = pd.DataFrame(numbers, columns=self.feature_names_in_) if named else numbers
        dataset = from_arrays(inputs, pd.Series(target, name=getattr(y, "name", None)), groups, study)
        engines.check_options(dataset, study)
        with workers(study.jobs):
            self._shortlist = discover(dataset, study).shortlist
            self.formula_ = self._described(self._shortlist.choice().formula)
        return self

    @property
    def front_(self) -> tuple[Formula, ...]:
        """By rising size. They are refitted, rounded and proved when first asked for."""
        check_is_fitted(self)
        return tuple(self._described(entry.formula) for entry in self._shortlist.front())

    def _described(self, formula: Formula) -> Formula:
        from eqsmith.fitting.applicability import with_applicability

        formula = with_applicability(formula, self._shortlist.finisher.dataset)
        return replace(formula, consistent=bool(is_consistent(formula)))

    def predict(self, X: Any) -> Floats:
        """Mean predictions. Warns for members outside the tests."""
        check_is_fitted(self)
        numbers = validate_data(self, X, dtype=np.float64, reset=False)
        names = (variable.name for variable in self.formula_.inputs)
        return self.formula_.predict(dict(zip(names, numbers.T, strict=True)))
