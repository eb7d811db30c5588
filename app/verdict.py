"""What `eqsmith check` concludes, for a program and for a reader."""

from dataclasses import asdict
from typing import Any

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


def as_json(record: Record) -> dict[str, Any]:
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
    }
    return {**_figures(entry.in_sample), "findings": found, **{key: part for key, part in asked.items() if part}}


def _figures(statistics: Statistics | None) -> dict[str, float | None]:
    return {name: getattr(statistics, name) for name in ("n", "mean", "cov", "mape", "a20")} if statistics else {}


def closing_lines(record: Record) -> list[str]:
    """Trends, the studies that stand out, and the verdict."""
    entry = record.shown
    error = "Test/predicted" if entry.in_sample and entry.in_sample.mean is not None else "Test - predicted"
    lines = [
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
    if not found:
        return [*lines, "", "Verdict: no findings."]
    return [*lines, "", f"Verdict: {len(found)} finding{'s' * (len(found) > 1)}.", *(f"- {x.message}" for x in found)]
