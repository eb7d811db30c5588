"""The record of a run: everything that the files show, apart from the test rows."""

from dataclasses import dataclass, field, replace
from typing import Self

from eqsmith.formulas.errors import InputError
from eqsmith.formulas.evidence import Design, Proof, Statistics, StudyBias, Trend
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.insight import Explanations, Origin, Teaching


@dataclass(frozen=True, kw_only=True)
class Assessment:
    """One formula and the evidence that belongs to it."""

    formula: Formula
    origin: Origin
    in_sample: Statistics | None = None  # on all rows; for a typed formula, the only score
    held_out: Statistics | None = None  # of the procedure that found it, redone in each fold
    mape_range: tuple[float, float] | None = None  # 90% confidence range of the headline MAPE
    independent: Statistics | None = None  # on the test table
    proofs: tuple[Proof, ...] = ()
    trends: tuple[Trend, ...] = ()
    biases: tuple[StudyBias, ...] = ()
    designs: tuple[Design, ...] = ()
    design_missing: tuple[str, ...] = ()  # what the user must still supply for a design value


@dataclass(frozen=True, kw_only=True)
class Validation:
    """How the held-out rows were chosen."""

    by_study: bool  # if not, errors and intervals must be labelled "same laboratories only"
    studies: int = 0
    folds: int = 0  # none for a typed formula
    others: dict[str, Statistics] = field(default_factory=dict)  # the procedure under other splits


@dataclass(frozen=True)
class Comparison:
    """A code or published formula on the same rows."""

    name: str
    formula: Formula
    statistics: Statistics


@dataclass(frozen=True)
class Note:
    """Something that the user should know about the table or the run."""

    kind: str  # such as "dropped_rows", "repeated_rows", "left_out", "outlier" or "units"
    message: str  # names rows by number and quotes no test's values, so that it can be handed on
    rows: tuple[int, ...] = ()  # as the spreadsheet numbers them


@dataclass(frozen=True, kw_only=True)
class Provenance:
    version: str
    title: str = ""
    table: str = ""  # the file's name, without its folder
    sha256: str = ""
    rows: int = 0
    seed: int = 0
    simulated: bool = False  # if so, every file says it


@dataclass(frozen=True, kw_only=True)
class Record:
    front: tuple[Assessment, ...]  # by rising size, one for each
    size: int  # of the formula that the files show
    recommended: int  # the size that the run chose
    provenance: Provenance
    validation: Validation | None = None
    comparisons: tuple[Comparison, ...] = ()
    teaching: Teaching | None = None
    explanations: Explanations | None = None
    notes: tuple[Note, ...] = ()

    @property
    def shown(self) -> Assessment:
        return next(entry for entry in self.front if entry.formula.size == self.size)

    @property
    def formula(self) -> Formula:
        return self.shown.formula

    def pick(self, size: int) -> Self:
        """The same record, showing another formula of the front."""
        sizes = [entry.formula.size for entry in self.front]
        if size not in sizes:
            raise InputError(f"The front has no formula of size {size}. Its sizes are {', '.join(map(str, sizes))}.")
        return replace(self, size=size)
