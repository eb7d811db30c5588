"""An example's comparison with its paper, as Markdown. Every figure of ours is read from a result."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import eqsmith
from eqsmith.export import account
from eqsmith.export.formats import fixed, listed, number, percent, share
from eqsmith.formulas.evidence import Statistics
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.insight import TeacherScore
from eqsmith.result import Result

_FIGURES: dict[str, Callable[[Statistics], str]] = {
    "MAPE": lambda score: percent(score.mape, 2),
    "Mean": lambda score: fixed(score.mean, 3),
    "CoV": lambda score: fixed(score.cov, 4),
    "Within 10%": lambda score: share(score.within10, 1),
    "R²": lambda score: fixed(score.r2, 4),
    "RMSE": lambda score: number(score.rmse, 3),
}


class Page:
    def __init__(self, title: str, paper: str, *introduction: str) -> None:
        self.blocks = [f"# {title}", f"A comparison with: {paper}.", *introduction]

    def say(self, *sentences: str) -> None:
        self.blocks.append(" ".join(filter(None, sentences)))

    def bullets(self, items: Iterable[str]) -> None:
        self.blocks.append("\n".join(f"- {item}" for item in items))

    def heading(self, text: str) -> None:
        self.blocks.append(f"## {text}")

    def table(self, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        self.blocks.append("\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)))

    def formula(self, result: Result) -> None:
        """A section on one fit: its formula, and what was proved of it."""
        record = result.record
        self.heading(account.title(record))
        self.equation(result.formula)
        self.say(f"Size {record.size}.", account.basis(record), account.units_caveat(result.formula))
        required = [proof for proof in record.shown.proofs if proof.required]
        self.bullets(f"{proof.outcome.capitalize()}: {proof.message}" for proof in required)

    def equation(self, formula: Formula) -> None:
        units = ", ".join(f"{item.name} [{item.unit}]" for item in (formula.target, *formula.used_inputs))
        lines = [str(formula), *(f"{item.name} = {item.expression}" for item in formula.used_features), units]
        self.blocks.append("\n".join(["```text", *lines, "```"]))

    def scores(self, result: Result, paper: Mapping[str, str] = {}, *, teachers: bool = True) -> None:
        """The formula, its teachers and the published formulas. `paper` is what the paper reports, by row."""
        record, entry = result.record, result.record.shown
        held_out = account.held_out_label(record)
        rows = [
            ("This formula", held_out, entry.held_out),
            *(("This formula", *other) for other in (record.validation.others if record.validation else {}).items()),
            ("This formula", "In-sample", entry.in_sample),
            ("This formula", "Independent table", entry.independent),
            *((teacher.name, held_out, teacher.held_out) for teacher in teachers_of(result) if teachers),
            *((other.name, _coverage(other.statistics), other.statistics) for other in record.comparisons),
        ]
        self.table(
            ["Model", "Scored on", *_FIGURES, *(["The paper, on its data"] if paper else [])],
            (
                [
                    name,
                    scope,
                    *(figure(score) for figure in _FIGURES.values()),
                    *([paper.get(name, "")] if paper else []),
                ]
                for name, scope, score in rows
                if score
            ),
        )

    def shap(self, result: Result, paper: str) -> None:
        """The order of importance by SHAP, beside the paper's."""
        record = result.record
        assert record.explanations and record.teaching
        values = next((item.values for item in record.explanations.importances if item.method == "SHAP"), None)
        if values is None:
            self.say("SHAP values were withheld:", record.explanations.shap_withheld)
            return
        order = ", ".join(sorted(values, key=lambda name: -values[name]))
        self.say(f"Order by mean absolute SHAP value ({record.teaching.teacher}): {order}. In the paper: {paper}.")

    def faults(self, label: str, formula: str | Formula, like: Result) -> None:
        """What `eqsmith check` finds in a formula, on the table of a fit and under the same requirements."""
        study = like.study
        assert study
        shared = ("target", "inputs", "derive", "increasing", "decreasing", "at_most", "at_least", "simulated")
        checked = eqsmith.check(formula, study.table, **{option: getattr(study, option) for option in shared})
        faults = [proof for proof in checked.record.shown.proofs if proof.required and proof.outcome != "proved"]
        self.say(f"`eqsmith check` on {label}, with the same requirements{':' if faults else ', proves them all.'}")
        self.bullets(f"{proof.outcome.capitalize()}: {proof.message}" for proof in faults)

    def close(self, results: Mapping[str, Result], omissions: Sequence[str]) -> None:
        if omissions:
            self.heading("Not run")
            self.bullets(omissions)
        self.heading("Files")
        self.bullets(
            f"[{account.title(result.record)}]({folder}/report.html): the report, with figures and a calculator"
            for folder, result in results.items()
        )
        self.say(
            "Each report has the workbook and the other usual files beside it.",
            "The folder `recipe` holds the tables and the commented study files: copy one for your own tests.",
            "Mean and CoV are of test/predicted, and RMSE is in the target's unit.",
        )

    def markdown(self) -> str:
        return "\n\n".join(filter(None, self.blocks)) + "\n"


def teachers_of(result: Result) -> tuple[TeacherScore, ...]:
    return result.record.teaching.scores if result.record.teaching else ()


def tuning(result: Result, paper: int) -> str:
    """How the tuning of this run compares with the paper's budget."""
    names = [teacher.name for teacher in teachers_of(result)]
    trials = max(len(teacher.tuning) for teacher in teachers_of(result))
    shortfall = f"; the paper, and `--full`, run {paper}" if trials < paper else ", as in the paper"
    return f"Tuning of {listed(names)} ran {trials} trials inside each fold{shortfall}."


def _coverage(score: Statistics) -> str:
    return "All rows" + (f" ({score.undefined} undefined)" if score.undefined else "")
