"""What every file and the closing summary say about a formula, in the same plain words.

A function that has nothing to say returns an empty text.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from eqsmith.export.factors import used_lookups
from eqsmith.export.formats import NO_VALUE, fixed, number, one_line, percent, share, titled, with_unit
from eqsmith.formulas.evidence import Design, DesignValue, Outcome, Statistics
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.names import listed
from eqsmith.formulas.printer import number_text
from eqsmith.formulas.quantities import Interval, Lookup, Quantity, Variable
from eqsmith.formulas.record import Record

Set = TypeVar("Set")
MAX_SHOWN_TESTS = 10_000
SAME_LABORATORIES = "same laboratories only"
MEAN_PREDICTION = "Mean prediction"
NOT_A_DESIGN_VALUE = "The formula gives a mean prediction, not a design value: it holds no safety factor."
_LEADS: dict[Outcome, str] = {"proved": "Proved", "refuted": "Fails", "undecided": "Not proved"}


@dataclass(frozen=True)
class Table:
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Verdict:
    """A sentence about a claim. Any inputs that it names stand between its start and its end."""

    lead: str
    start: str
    inputs: tuple[str, ...] = ()
    end: str = ""

    def __str__(self) -> str:
        return f"{self.lead}: {self.start}{_all(self.inputs)}{self.end}".removeprefix(": ")

    def parts(self, symbol: Callable[[str], Set]) -> list[str | Set]:
        """As it reads under the heading of what was proved, with each input set by `symbol`."""
        parts: list[str | Set] = [f"{self.lead}: " * (self.lead in ("Fails", "Not proved")) + self.start]
        for place, name in enumerate(self.inputs, 1):
            parts += ["" if place == 1 else " and " if place == len(self.inputs) else ", ", symbol(name)]
        return [part for part in (*parts, self.end) if part]


def title(record: Record) -> str:
    target = record.formula.target
    default = f"Formula for {target.name}" + f", {target.description}" * bool(target.description)
    return one_line(record.provenance.title or default)


def simulated_label(record: Record) -> str:
    if not record.provenance.simulated:
        return ""
    return "Simulated data: this formula rests on a simulated table, not on real tests. Do not design with it."


def basis(record: Record) -> str:
    """Where the formula and its tests came from."""
    origin, formula = record.provenance, record.formula
    source = f"Source: {one_line(formula.source).rstrip('.')}." if formula.source else ""
    if not origin.rows:
        return source
    tests = f"{origin.rows:,} {'simulated ' if origin.simulated else ''}tests"
    if record.validation and record.validation.by_study:
        tests += f" from {record.validation.studies:,} studies"
    table = f" in {one_line(origin.table)}" if origin.table else ""
    return f"{source} {'Fitted to' if record.shown.origin.was_fitted else 'Checked against'} {tests}{table}.".strip()


def held_out_label(record: Record) -> str:
    by_study = record.validation is not None and record.validation.by_study
    return "Unseen studies" if by_study else f"Held-out tests, {SAME_LABORATORIES}"


def in_sample_label(record: Record) -> str:
    return "In-sample (the fitted tests)" if record.shown.origin.was_fitted else "All tests"


def headline_score(record: Record) -> Statistics | None:
    return record.shown.held_out or record.shown.in_sample


def headline_label(record: Record) -> str:
    """The tests that the headline error is taken on."""
    return held_out_label(record) if record.shown.held_out else in_sample_label(record)


def lowered(label: str) -> str:
    return label[:1].lower() + label[1:]


def headline_parts(record: Record) -> tuple[str, str]:
    """What the error to quote is of, and its figures."""
    entry, score = record.shown, headline_score(record)
    if score is None:
        return "Error", "This formula was not scored against tests here."
    if entry.held_out:
        where = f"Error on {lowered(held_out_label(record))}"
    else:
        where = "In-sample error" if record.shown.origin.was_fitted else f"Error on all {score.n:,} tests"
    return where, f"{_error(score, record.formula, entry.mape_range)}."


def headline(record: Record) -> str:
    where, figures = headline_parts(record)
    return f"{where}: {figures}" if headline_score(record) else figures


def validation_method(record: Record) -> str:
    """What the headline error means."""
    validation = record.validation
    if not record.shown.held_out or validation is None:
        unknown = "Tests that helped to derive the formula make it look better than it is on new ones."
        return unknown if record.shown.in_sample else ""
    redone = f"The whole search was redone in each of {validation.folds} folds and scored on"
    if validation.by_study:
        return f"{redone} studies that it never saw, so the error is that of the procedure which found this formula."
    return (
        f"{redone} tests that it never saw. The table names fewer than five studies, so errors and intervals "
        f"hold for the {SAME_LABORATORIES}; expect larger errors elsewhere."
    )


def interval_label(interval: Interval) -> str:
    return f"{share(interval.level)} interval" + ("" if interval.by_study else f" ({SAME_LABORATORIES})")


def interval_sentence(formula: Formula) -> str:
    interval = formula.interval
    if interval is None:
        return ""
    if interval.relative:
        span = f"{number(interval.lower, 3)} to {number(interval.upper, 3)} times the mean prediction"
    else:
        offsets = with_unit(f"{number(interval.lower, 3)} to {number(interval.upper, 3)}", formula.target.unit)
        span = f"{offsets} from the mean prediction"
    return f"{interval_label(interval)} for a new test: {span}."


def verdicts(record: Record) -> list[Verdict]:
    """Each claim that was required or that holds, with failures first, and then the inputs with no one direction."""
    proofs = sorted(record.shown.proofs, key=lambda proof: proof.outcome == "proved")
    # Sentences that differ only in their input become one.
    subjects: dict[tuple[Outcome, str, str], list[str]] = {}
    open_directions: dict[str, set[str]] = {}
    for proof in proofs:
        is_direction = proof.claim in ("increasing", "decreasing")
        if proof.required or proof.outcome == "proved":
            sentence = one_line(proof.message)
            start, named, end = sentence.partition(f" with {proof.subject} ")
            if named and is_direction:
                subjects.setdefault((proof.outcome, f"{start} with ", f" {end}"), []).append(proof.subject)
            else:
                subjects[proof.outcome, sentence, ""] = []
        elif is_direction:
            open_directions.setdefault(proof.subject, set()).add(proof.outcome)
    found = [
        Verdict(_LEADS[outcome], start, tuple(dict.fromkeys(names)), end)
        for (outcome, start, end), names in subjects.items()
    ]
    settled = {proof.subject for proof in proofs if proof.outcome == "proved" or proof.required}
    unsettled = {name: outcomes for name, outcomes in open_directions.items() if name not in settled}
    if mixed := tuple(name for name, outcomes in unsettled.items() if outcomes == {"refuted"}):
        found.append(Verdict("No one direction", "The formula rises in places and falls in others with ", mixed, "."))
    if undecided := tuple(name for name in unsettled if name not in mixed):
        found.append(
            Verdict("Not proved", "Whether the formula keeps one direction with ", undecided, " is undecided.")
        )
    return found or [Verdict("", "Nothing was proved about this formula here.")]


def proved(record: Record) -> tuple[str, ...]:
    return tuple(map(str, verdicts(record)))


def failures(record: Record) -> tuple[str, ...]:
    """The required claims that do not hold for certain. They go wherever the formula goes."""
    open_claims = (proof for proof in record.shown.proofs if proof.required and proof.outcome != "proved")
    return tuple(str(Verdict(_LEADS[proof.outcome], one_line(proof.message))) for proof in open_claims)


def units_caveat(formula: Formula) -> str:
    if formula.consistent:
        return "The formula is dimensionally consistent. As written, it takes and gives the stated units."
    if not any(variable.unit for variable in (formula.target, *formula.used_inputs)):
        return "No units were stated: the formula is valid only in the units of its table."
    return "The formula is valid in its stated units only."


def limits(record: Record, *, brief: bool = False) -> tuple[str, ...]:
    """What the person who signs must know. Unless `brief`, also what another run would need for a design value."""
    formula = record.formula
    sentences = [NOT_A_DESIGN_VALUE, units_caveat(formula)]
    if formula.limits:
        region = " and the tested region (the combinations that were tested)" if formula.regions else ""
        sentences.append(f"It applies only inside the tested ranges{region}, and to members like those tested.")
    else:
        sentences.append("No tested range is known, so no member can be flagged as outside it.")
    sentences.append(picked(record))
    sentences.append("" if brief else still_needed(record))
    return tuple(filter(None, sentences))


def picked(record: Record) -> str:
    if record.size == record.recommended:
        return ""
    return f"This formula of size {record.size} was picked from the front; the run chose size {record.recommended}."


def still_needed(record: Record) -> str:
    missing = "; ".join(one_line(item).rstrip(".") for item in record.shown.design_missing)
    return missing and f"Still needed for a design value: {missing}."


def coefficients(lookup: Lookup) -> str:
    """As in "1 for square; 1.04 for round"."""
    return "; ".join(f"{number_text(value)} for {one_line(label)}" for label, value in lookup.coefficients.items())


def as_text(formula: Formula) -> list[str]:
    """The formula as it would be typed, and then each name in it that is not an input."""
    return [
        str(formula),
        *(f"{feature.name} = {feature.expression}" for feature in formula.used_features),
        *(f"{lookup.name} = {coefficients(lookup)}" for lookup in used_lookups(formula)),
    ]


def meaning(quantity: Quantity) -> str:
    """The description, and the column's header where the name alone does not give it."""
    parts = [one_line(quantity.description)]
    if isinstance(quantity, Variable) and quantity.header:
        header = one_line(quantity.header)
        name = "[-_ ]".join(map(re.escape, quantity.name.split("_")))
        if not re.fullmatch(rf"{name} ?(\[[^]]*\]|\({re.escape(quantity.unit)}\))?", header):
            parts.append(f"column {header}" if parts[0] else header)
    return "; ".join(filter(None, parts))


def design_entry(design: Design) -> str:
    """Which value of each input to enter for a design value."""
    groups = {kind: [name for name, own in design.enter.items() if own == kind] for kind in ("mean", "nominal")}
    parts = [
        f"{kind} values of {'all inputs' if len(names) == len(design.enter) else _all(names)}"
        for kind, names in groups.items()
        if names
    ]
    return f"Enter {', and '.join(parts)}." if parts else ""


def design_parameters(design: Design) -> str:
    return ", ".join(f"{name} = {number(value)}" for name, value in design.parameters.items())


def design_check(value: DesignValue) -> str:
    below, allowed = share(value.share_below, 2), share(value.share_allowed, 2)
    return f"{one_line(value.label)}: {below} of tests fall below it (target {allowed})."


def provenance_rows(record: Record) -> tuple[tuple[str, str], ...]:
    origin = record.provenance
    rows = (
        ("Source", one_line(record.formula.source)),
        ("Source table", one_line(origin.table)),
        ("SHA-256", one_line(origin.sha256)),
        ("Tests used", f"{origin.rows:,}" if origin.rows else ""),
        ("Engine", one_line(record.shown.origin.engine) if record.shown.origin.was_fitted else ""),
        ("Seed", str(origin.seed) if record.shown.origin.was_fitted else ""),
        ("Formula size", f"{record.size} operands and operators"),
        ("Version", f"eqsmith {one_line(origin.version)}"),
    )
    return tuple(row for row in rows if row[1])


def shown_tests_note(total: int) -> str:
    return f"Only {MAX_SHOWN_TESTS:,} of the {total:,} tests are shown, evenly spaced." * (total > MAX_SHOWN_TESTS)


def statistics_table(record: Record) -> Table:
    """A row for each statistic; a column for the held-out, the in-sample and any independent tests."""
    entry = record.shown
    scores = {
        held_out_label(record): entry.held_out,
        in_sample_label(record): entry.in_sample,
        "Independent table": entry.independent,
    }
    return statistics_rows({label: score for label, score in scores.items() if score}, record.formula.target.unit)


def comparison_table(record: Record) -> Table:
    """A row for this formula, by its headline error, and for each formula that it was compared with."""
    scores = [
        (f"This formula, {lowered(headline_label(record))}", headline_score(record)),
        *((one_line(comparison.name), comparison.statistics) for comparison in record.comparisons),
    ]
    rows = tuple(
        (name, fixed(score.mean, 3), fixed(score.cov, 3), percent(score.mape), number(score.rmse))
        for name, score in scores
        if score
    )
    return Table(("Formula", "Mean ratio", "CoV", "MAPE", titled("RMSE", record.formula.target.unit)), rows)


def statistics_rows(scores: dict[str, Statistics], unit: str) -> Table:
    """Any scores side by side. A statistic that none of them defines is left out."""
    figures: dict[str, Callable[[Statistics], str]] = {
        "Tests": lambda score: f"{score.n:,}",
        "Tests with no prediction": lambda score: f"{score.undefined:,}" if score.undefined else NO_VALUE,
        "Mean of test/predicted": lambda score: fixed(score.mean, 3),
        "CoV of test/predicted": lambda score: fixed(score.cov, 3),
        "Mean absolute error (MAPE)": lambda score: percent(score.mape),
        "Within 20% (a20)": lambda score: share(score.a20),
        "Predicted above the test": lambda score: share(score.unsafe),
        "R²": lambda score: fixed(score.r2, 3),
        titled("RMSE", unit): lambda score: number(score.rmse),
        titled("MAE", unit): lambda score: number(score.mae),
    }
    rows = ((label, *map(figure, scores.values())) for label, figure in figures.items())
    return Table(("Statistic", *scores), tuple(row for row in rows if set(row[1:]) - {NO_VALUE}))


def _error(score: Statistics, formula: Formula, mape_range: tuple[float, float] | None = None) -> str:
    if score.mape is None or score.mean is None:
        text = f"RMSE {with_unit(number(score.rmse), formula.target.unit)}"
        if score.rmse and score.rmse_doubt:
            low, high = (number(score.rmse * score.rmse_doubt**power, 3) for power in (-1, 1))
            text += f" (90% confidence: {low} to {high})"
        text += f", R² {fixed(score.r2, 3)}"
    else:
        doubt = f" (90% confidence: {fixed(mape_range[0], 1)} to {percent(mape_range[1])})" if mape_range else ""
        text = f"MAPE {percent(score.mape)}{doubt}; test/predicted has mean {fixed(score.mean)}"
        text += f" and CoV {fixed(score.cov)}"
    return text + (f"; {score.undefined:,} of the tests got no prediction" if score.undefined else "")


def _all(names: Sequence[str]) -> str:
    return listed(names, most=len(names))
