"""What teachers and engines tell beyond the formula itself. It holds no test row."""

from dataclasses import dataclass, field
from typing import Literal

from eqsmith.formulas.evidence import Statistics
from eqsmith.formulas.expression import Expr

Matrix = tuple[tuple[float, ...], ...]
Curve = tuple[float | None, ...]  # None where the inputs describe no possible member
Direction = Literal["increasing", "decreasing", "mixed", "flat"]

# A teacher with intervals has two more entries among the held-out predictions: its name with these endings.
LOWER, UPPER = " lower", " upper"
INTERVAL_LEVEL = 0.9


@dataclass(frozen=True, kw_only=True)
class TeacherScore:
    """One teacher on the same folds as the formula."""

    name: str
    held_out: Statistics
    fitted: Statistics | None = None
    fold_r2: tuple[float, ...] = ()
    settings: dict[str, float | str] = field(default_factory=dict)
    tuning: tuple[float, ...] = ()  # the error of each trial, in order: MAPE, or MAE for a signed target
    trials: tuple[dict[str, float | str], ...] = ()  # the settings that each trial tried
    importances: dict[str, float] = field(default_factory=dict)  # the model's own, for the strength index
    coverage: float | None = None  # share of held-out tests inside the teacher's own intervals


@dataclass(frozen=True, kw_only=True)
class Teaching:
    """How the recommended formula relates to the teacher that it was distilled from."""

    teacher: str
    reference: Expr | None  # the teacher learnt ln(target/reference)
    scores: tuple[TeacherScore, ...]
    fidelity: Statistics  # the formula against the teacher's predictions
    weight: float  # of teacher-labelled points in the search; 0 where the teacher was of no use
    helped: bool


@dataclass(frozen=True)
class Importance:
    method: str  # "permutation", "SHAP" or "built-in"
    values: dict[str, float]
    spread: dict[str, float] = field(default_factory=dict)
    measure: str = ""  # what the values are, in words


@dataclass(frozen=True, kw_only=True)
class Sweep:
    """One input varied with the others held."""

    input: str
    held: dict[str, float]
    values: tuple[float, ...]
    teacher: Curve
    tested: tuple[bool, ...]  # whether each point is inside the tested region
    lower: Curve = ()  # the teacher's own interval, if it has one
    upper: Curve = ()


@dataclass(frozen=True, kw_only=True)
class Surface:
    """Two inputs varied with the others held; a row for each of `y_values`."""

    x: str
    y: str
    held: dict[str, float]
    x_values: tuple[float, ...]
    y_values: tuple[float, ...]
    teacher: tuple[Curve, ...]
    tested: tuple[tuple[bool, ...], ...]


@dataclass(frozen=True)
class DirectionAudit:
    input: str
    declared: Direction | None
    teacher: Direction
    formula: Direction


@dataclass(frozen=True, kw_only=True)
class Explanations:
    """SHAP values belong to rows, so they are kept with the tests; only their summary is here."""

    names: tuple[str, ...]  # of the rows and columns of the correlations
    pearson: Matrix
    spearman: Matrix
    inflation: dict[str, float | None]  # variance inflation factors; None where infinite
    importances: tuple[Importance, ...] = ()
    shap_base: float | None = None
    shap_of: str = ""  # what the values add up to, in words
    shap_logarithmic: bool = False  # they add up to ln of the prediction, so exp(value) is a factor
    shap_withheld: str = ""  # the reason, if they were
    interactions: dict[str, str] = field(default_factory=dict)  # each input's strongest partner
    sweeps: tuple[Sweep, ...] = ()
    surface: Surface | None = None
    audit: tuple[DirectionAudit, ...] = ()


@dataclass(frozen=True)
class Gene:
    expression: Expr
    share: float  # of the mean absolute output of all genes


@dataclass(frozen=True)
class FittedConstant:
    name: str
    value: float
    standard_error: float | None  # None where the tests do not determine it


@dataclass(frozen=True, kw_only=True)
class Origin:
    """Where a formula came from."""

    engine: str  # or "typed", or "published"
    template: str = ""
    constants: tuple[FittedConstant, ...] = ()
    genes: tuple[Gene, ...] = ()

    @property
    def was_fitted(self) -> bool:
        """If not, its error on the whole table is its honest one."""
        return self.engine not in ("typed", "published")
