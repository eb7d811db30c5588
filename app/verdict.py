"""What `eqsmith check` concludes, for a program and for a reader."""

from dataclasses import asdict
from typing import Any

from eqsmith.export import account
from eqsmith.export.formats import fixed, number, one_line, share, with_unit
from eqsmith.formulas.evidence import Claim, Proof, Statistics
from eqsmith.formulas.record import Record

_KINDS: dict[Claim, str] = {
    "finite": "undefined",
    "positive": "negative",
    "increasing": "not_monotonic",
    "decreasing": "not_monotonic",
    "at_most": "exceeds_bound",
    "at_least": "exceeds_bound",
    "dimensions": "dimensions",
}


def findings(record: Record) -> list[Proof]:
    """Each required claim that was not proved, and dimensions that disagree."""
    return [
        proof
        for proof in record.shown.proofs
        if (proof.required and proof.outcome != "proved") or (proof.claim, proof.outcome) == ("dimensions", "refuted")
    ]


def as_json(record: Record, *, design_asked: bool = False) -> dict[str, Any]:
    """The statistics and the findings. Other keys appear only where options asked for them."""
    entry = record.shown
    found = [
        {
            "kind": "undecided" if proof.outcome == "undecided" else _KINDS[proof.claim],
            "message": proof.message,
            "point": proof.point,
        }
        for proof in findings(record)
    ]
    designs = [
        {
            **{key: getattr(design, key) for key in ("standard", "parameters", "enter", "notes")},
            "steps": {step.name: str(step.expression) for step in design.steps},
            "values": [{**asdict(value), "expression": str(value.expression)} for value in design.values],
        }
        for design in entry.designs
    ]
    asked = {
        "independent": _figures(entry.independent),
        "comparisons": {comparison.name: _figures(comparison.statistics) for comparison in record.comparisons},
        "designs": designs,
        "design_missing": entry.design_missing if design_asked else (),
    }
    return {**_figures(entry.in_sample), "findings": found, **{key: part for key, part in asked.items() if part}}


def _figures(statistics: Statistics | None) -> dict[str, float | None]:
    return {name: getattr(statistics, name) for name in ("n", "mean", "cov", "mape", "a20")} if statistics else {}


def design_paragraphs(record: Record) -> list[list[str]]:
    """Each calibration as the lines that an engineer can calculate from, then what any other still needs."""
    paragraphs = [
        [
            f"{design.standard}: {account.design_parameters(design)}",
            account.design_entry(design) if design.values else "",
            *(f"  {item.name} = {item.expression}" for item in design.steps if design.values),
            *(f"  {value.name} = {value.expression}" for value in design.values),
            *map(account.design_check, design.values),
            *design.notes,
        ]
        for design in record.shown.designs
    ]
    return [*paragraphs, [account.still_needed(record)]]


def closing_lines(record: Record) -> list[str]:
    """The further statistics, where a direction turns, trends, the studies that stand out, and the verdict."""
    entry = record.shown
    error = "Test/predicted" if entry.in_sample and entry.in_sample.mean is not None else "Test - predicted"
    lines = _further_statistics(entry.in_sample, entry.formula.target.unit) if entry.in_sample else []
    lines += [x.message for x in entry.proofs if x.point and not x.required]
    lines += [
        f"{error} {'rises' if trend.correlation > 0 else 'falls'} with {trend.input} "
        f"(rank correlation {trend.correlation:+.2f})."
        for trend in entry.trends
        if trend.significant
    ] or [f"{error} has no significant trend with any input."]
    means = sorted((bias.mean, bias.study) for bias in entry.biases if bias.mean is not None)
    if len(means) > 1:
        (low, lowest), (high, highest) = means[0], means[-1]
        lines.append(f"By study, its mean runs from {low:.2f} ({lowest}) to {high:.2f} ({highest}).")
    found = findings(record)
    verdict = f"Verdict: {len(found) or 'no'} finding{'s' * (len(found) != 1)}."
    return [*map(one_line, lines), "", verdict, *(f"- {one_line(proof.message)}" for proof in found)]


def _further_statistics(score: Statistics, unit: str) -> list[str]:
    lines = [
        f"Within 10%: {share(score.within10)}; R² as a squared correlation: {fixed(score.r2_pearson, 3)}; "
        f"k: {fixed(score.k, 3)}; k': {fixed(score.k_prime, 3)}; "
        f"penalised RMSE: {with_unit(number(score.penalised_rmse), unit)}."
    ]
    if score.ks_p is not None and score.ad_p is not None:
        ks, ad = (f"= {p:.2g}" if p >= 0.001 else "< 0.001" for p in (score.ks_p, score.ad_p))
        lines.append(f"Normality of the residuals: Kolmogorov-Smirnov p {ks}, Anderson-Darling p {ad}.")
    return lines
