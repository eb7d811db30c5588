"""An example's comparison with its paper, as one page. Every figure of ours is read from a result."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import eqsmith
from eqsmith.export import account
from eqsmith.export.formats import fixed, number, percent, share, titled
from eqsmith.export.report.page import environment
from eqsmith.formulas.evidence import Statistics
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.insight import TeacherScore
from eqsmith.formulas.names import listed
from eqsmith.result import Result

_STATISTICS: dict[str, Callable[[Statistics], str]] = {
    "MAPE": lambda score: percent(score.mape, 2),
    "Mean": lambda score: fixed(score.mean, 3),
    "CoV": lambda score: fixed(score.cov, 4),
    "Within 10%": lambda score: share(score.within10, 1),
    "R²": lambda score: fixed(score.r2, 4),
}
_REQUIREMENTS = ("target", "derive", "increasing", "decreasing", "at_most", "at_least", "simulated")


@dataclass(frozen=True)
class Fit:
    result: Result
    folder: str  # within the example's
    figures: frozenset[str]  # the names of those that were drawn


class Section:
    """A part of the page. Each method adds to its end."""

    fit: Fit | None = None

    def __init__(self, title: str) -> None:
        self.title = title
        self.blocks: list[tuple[str, Any]] = []

    def say(self, *sentences: str) -> None:
        self.blocks.append(("paragraph", " ".join(filter(None, sentences))))

    def bullets(self, items: Iterable[str]) -> None:
        self.blocks.append(("bullets", tuple(items)))

    def table(self, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        self.blocks.append(("table", account.Table(tuple(header), tuple(map(tuple, rows)))))


class FitSection(Section):
    """Opens with the formula of one fit, and what it was proved to obey."""

    fit: Fit

    def __init__(self, fit: Fit) -> None:
        self.fit, self.record = fit, fit.result.record
        super().__init__(account.title(self.record))
        self.bullets(
            f"{proof.outcome.capitalize()}: {proof.message}" for proof in self.record.shown.proofs if proof.required
        )

    @property
    def teachers(self) -> tuple[TeacherScore, ...]:
        return self.record.teaching.scores if self.record.teaching else ()

    def scores(self, paper: Mapping[str, str] = {}, *, teachers: bool = True) -> None:
        """The formula, its teachers and the published formulas. `paper` is what the paper reports, by row."""
        record, entry = self.record, self.record.shown
        held_out = account.lowered(account.held_out_label(record))
        others = record.validation.others if record.validation else {}
        rows = [
            ("This formula", held_out, entry.held_out),
            *(("This formula", account.lowered(label), score) for label, score in others.items()),
            ("This formula", "in-sample", entry.in_sample),
            ("This formula", "independent table", entry.independent),
            *((teacher.name, held_out, teacher.held_out) for teacher in self.teachers if teachers),
            *((other.name, _all_rows(other.statistics), other.statistics) for other in record.comparisons),
        ]
        header = ["Model, and what it is scored on", *_STATISTICS, titled("RMSE", record.formula.target.unit)]
        cells = [
            [f"{name}, {scope}", *(x(score) for x in _STATISTICS.values()), number(score.rmse, 3), paper.get(name, "")]
            for name, scope, score in rows
            if score
        ]
        self.table([*header, "In the paper"] if paper else header, (row if paper else row[:-1] for row in cells))

    def tuning(self, paper: int) -> None:
        """How the tuning of this run compares with the paper's budget."""
        names = [teacher.name for teacher in self.teachers if teacher.tuning]
        trials = max(len(teacher.tuning) for teacher in self.teachers)
        budget = f"; the paper, and --full, run {paper}" if trials < paper else ", as in the paper"
        self.say(f"The tuning of {listed(names)} ran {trials} trials each, inside every fold{budget}.")

    def shap(self, paper: str) -> None:
        """The order of importance by SHAP, beside the paper's."""
        found, teaching = self.record.explanations, self.record.teaching
        assert found and teaching
        values = next((item.values for item in found.importances if item.method == "SHAP"), None)
        if values is None:
            self.say("SHAP values were withheld:", found.shap_withheld)
            return
        order = ", ".join(sorted(values, key=lambda name: -values[name]))
        self.say(f"Order by mean absolute SHAP value ({teaching.teacher}): {order}. In the paper: {paper}.")

    def faults(self, label: str, formula: str | Formula, requirements: Fit | None = None) -> None:
        """What `eqsmith check` finds in a formula, on the table of a fit and under its requirements."""
        study = (requirements or self.fit).result.study
        assert study
        checked = eqsmith.check(formula, study.table, **{option: getattr(study, option) for option in _REQUIREMENTS})
        faults = [proof for proof in checked.record.shown.proofs if proof.required and proof.outcome != "proved"]
        self.say(f"Held to our formula's requirements, {label} {'falls short:' if faults else 'meets them all.'}")
        self.bullets(f"{proof.outcome.capitalize()}: {proof.message}" for proof in faults)

    def figures(self, *names: str) -> None:
        """Figures of the fit's report, which explains them."""
        self.blocks.append(("figures", [name for name in names if name in self.fit.figures]))


class Page:
    def __init__(self, title: str, paper: str, *introduction: str, simulated: str = "") -> None:
        """`simulated` says which tables are."""
        self.title, self.paper, self.simulated = title, paper, simulated
        self.sections = [Section("")]
        for paragraph in introduction:
            self.sections[0].say(paragraph)

    def section(self, title: str) -> Section:
        self.sections.append(Section(title))
        return self.sections[-1]

    def formula(self, fit: Fit) -> FitSection:
        self.sections.append(section := FitSection(fit))
        return section

    def html(self) -> str:
        template = files("eqsmith.studies").joinpath("comparison.html").read_text(encoding="utf-8")
        return environment().from_string(template).render(page=self)


def _all_rows(score: Statistics) -> str:
    return "all rows" + (f" ({score.undefined} undefined)" if score.undefined else "")
