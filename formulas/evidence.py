"""What is known about one formula: statistics, proofs, trends and design values."""

from dataclasses import dataclass, field
from typing import Literal

from eqsmith.formulas.expression import Expr
from eqsmith.formulas.quantities import Feature


@dataclass(frozen=True, kw_only=True)
class Statistics:
    """Predictions against tests. None stands for a figure that these rows do not define."""

    n: int
    undefined: int = 0  # rows with no prediction; they count against MAPE and the shares
    mean: float | None = None  # of test/predicted
    cov: float | None = None
    mape: float | None = None  # percent
    a20: float | None = None  # shares run from 0 to 1
    within10: float | None = None
    unsafe: float | None = None  # share predicted above the test
    r2: float | None = None  # 1 - SSE/SST
    r2_pearson: float | None = None
    rmse: float | None = None
    rmse_doubt: float | None = None  # of a headline: rmse over and times this is its 90% confidence range
    mae: float | None = None
    k: float | None = None
    k_prime: float | None = None
    penalised_rmse: float | None = None
    spread: float | None = None  # standard deviation of predictions over that of tests
    ks_p: float | None = None  # Kolmogorov-Smirnov test of the residuals for normality
    ad_p: float | None = None  # Anderson-Darling likewise


Claim = Literal["finite", "positive", "increasing", "decreasing", "at_most", "at_least", "dimensions"]
Outcome = Literal["proved", "refuted", "undecided"]


@dataclass(frozen=True, kw_only=True)
class Proof:
    """The verdict on one claim over the tested domain."""

    claim: Claim
    outcome: Outcome
    message: str  # one plain sentence
    subject: str = ""  # the input, or the text of the bound
    required: bool = True  # False for a direction that is only reported
    point: dict[str, float] | None = None  # inputs of a counterexample


@dataclass(frozen=True)
class Trend:
    """How test/predicted drifts with an input, by rank correlation."""

    input: str
    correlation: float
    significant: bool


@dataclass(frozen=True)
class StudyBias:
    """Test/predicted within one study."""

    study: str
    n: int
    mean: float | None
    mape: float | None


@dataclass(frozen=True, kw_only=True)
class DesignValue:
    """A value to design with, in the target's unit."""

    name: str  # such as "V_d"
    label: str  # such as "Design resistance"
    expression: Expr  # in the formula's names, the steps, and the target's name for the mean prediction
    share_below: float  # of held-out tests
    share_allowed: float


@dataclass(frozen=True, kw_only=True)
class Design:
    """A calibration by one standard.

    Each value is a pure factor times the mean prediction. Steps are pure numbers too, written in the
    formula's inputs, features and lookups and in earlier steps; their names clash with none of those.
    `parameters` are for reading only, and the notes must be shown wherever the values are.
    """

    standard: str
    parameters: dict[str, float]  # b, V_delta, gamma_M, phi, Omega, ...
    enter: dict[str, Literal["mean", "nominal"]]  # which value of each input to enter
    steps: tuple[Feature, ...] = ()  # such as V_rt at the entered point, in order of calculation
    values: tuple[DesignValue, ...] = ()  # empty where the tests refute them
    notes: tuple[str, ...] = field(default=())
