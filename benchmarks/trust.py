"""Whether intervals, errors and design values hold up on real tests that a run never saw.

    python benchmarks/trust.py FOLDER [--effort 1] [--jobs N] [--only unseen_studies]

FOLDER holds CSV tables whose last column is the target. Those with a `source` column are used.
The script prints Markdown tables, and exits with 1 if a result is outside what eqsmith promises.
"""

import argparse
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binom
from sklearn.model_selection import GroupKFold

import eqsmith
from eqsmith.formulas.evaluator import evaluate
from eqsmith.formulas.formula import with_features
from eqsmith.formulas.names import name_and_unit

Tables = dict[str, pd.DataFrame]
SIGNIFICANCE = 0.05
KINDS = {"k": "Characteristic", "d": "Design", "LRFD": "LRFD", "ASD": "ASD", "LSD": "LSD"}
# No scatter of the inputs gives the highest values that a user can ask for.
FACTORS = {"material_mean": 1.0, "material_cov": 0.0, "fabrication_mean": 1.0, "fabrication_cov": 0.0}


def fit(frame: pd.DataFrame, settings: dict[str, Any], **options: Any) -> eqsmith.Result:
    inputs = [name_and_unit(header)[0] for header in frame.columns[:-1] if header != "source"]
    design = {"resistance": True, "cov": dict.fromkeys(inputs, 0.0), **FACTORS}
    return eqsmith.fit(frame, target=frame.columns[-1], inputs=inputs, **design, **settings, **options)


def show(header: Sequence[str], rows: Iterator[Sequence[object]]) -> None:
    print("\n| " + " | ".join(header) + " |\n|---" + "|--:" * (len(header) - 1) + "|")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def design_counts(result: eqsmith.Result, unseen: pd.DataFrame) -> Iterator[tuple[str, np.ndarray]]:
    """For each kind of value: the tests below it, the tests in range, and the count that it allows."""
    formula = result.formula
    inside = unseen[formula.predict_table(unseen)["in_range"].to_numpy()]
    columns = {name_and_unit(header)[0]: inside[header].to_numpy(float) for header in inside if header != "source"}
    values = {**formula.values(columns), formula.target.name: formula.evaluate(columns)}
    for design in result.record.shown.designs:
        for value in design.values:
            shown = evaluate(value.expression, with_features(values, design.steps))
            below = np.sum(columns[formula.target.name] < shown)
            yield value.name.rpartition("_")[2], np.array([below, len(inside), value.share_allowed * len(inside)])


def too_many(below: float, tests: float, allowed: float) -> bool:
    return bool(tests and binom.sf(round(below) - 1, round(tests), allowed / tests) < SIGNIFICANCE)


def unseen_studies(tables: Tables, settings: dict[str, Any]) -> bool:
    """Keep each fifth of the studies out of a whole run, and score its interval and design values on them."""
    shares, own = [], []

    def rows() -> Iterator[Sequence[object]]:
        for name, frame in tables.items():
            covered, tallies = [], {kind: np.zeros(3) for kind in KINDS}
            for kept, held in GroupKFold(5).split(frame, groups=frame["source"]):
                result, unseen = fit(frame.iloc[kept], settings), frame.iloc[held]
                band, tests = result.formula.predict_table(unseen), unseen.iloc[:, -1].to_numpy()
                covered += list((band["lower"].to_numpy() <= tests) & (tests <= band["upper"].to_numpy()))
                for kind, counts in design_counts(result, unseen):
                    tallies[kind] += counts
                for value in (value for design in result.record.shown.designs for value in design.values):
                    own.append(too_many(value.share_below * len(kept), len(kept), value.share_allowed * len(kept)))
            shares.append(np.mean(covered))
            cells = [f"{x[0]:.0f} ({x[2]:.1f}){'*' * too_many(*x)}" if x[1] else "withheld" for x in tallies.values()]
            yield name, len(covered), f"{shares[-1]:.1%}", f"{tallies['k'][1]:.0f}", *cells
        yield "Average", "", f"{np.mean(shares):.1%}", "", *[""] * len(KINDS)

    show(("Table", "Tests", "Inside the interval", "In range", *KINDS.values()), rows())
    print("\nTests in range below each value, with the count that it allows; * marks significantly more.")
    print(f"Of {len(own)} values shown, the runs' own held-out tests refute {sum(own)}.")
    return bool(0.85 <= np.mean(shares) <= 0.95) and not any(own)


def shuffled(tables: Tables, settings: dict[str, Any]) -> bool:
    """With the target shuffled, compare the headline with constants. MAPE depends much on which one is taken."""
    passes = []

    def rows() -> Iterator[Sequence[object]]:
        for name, frame in tables.items():
            target = frame.columns[-1]
            result = fit(frame.assign(**{target: np.random.default_rng(0).permutation(frame[target])}), settings)
            assert result.tests is not None and result.record.shown.held_out
            y, headline = result.tests.y, result.record.shown.held_out.mape or 0
            errors = [100 * np.mean(np.abs(constant / y - 1)) for constant in (np.exp(np.log(y).mean()), *y)]
            scatter = np.log(y / result.tests.held_out[result.record.size]).std() / np.log(y).std()
            passes.append(headline >= min(errors) and scatter > 0.99)
            mapes = (f"{error:.1f}%" for error in (headline, errors[0], min(errors)))
            yield name, result.formula.size, *mapes, f"{scatter:.3f}"

    show(("Table", "Size chosen", "Reported MAPE", "Geometric mean's", "Best constant's", "Scatter left"), rows())
    return all(passes)


def gap(tables: Tables, settings: dict[str, Any]) -> bool:
    """How much random folds flatter the procedure. Nothing is promised."""

    def rows() -> Iterator[Sequence[object]]:
        for name, frame in tables.items():
            record = fit(frame, settings, split="random").record
            assert record.validation and record.shown.held_out and record.shown.mape_range
            (random,), (low, high) = record.validation.others.values(), record.shown.mape_range
            yield name, f"{record.shown.held_out.mape:.1f}%", f"{low:.1f} to {high:.1f}%", f"{random.mape:.1f}%"

    show(("Table", "MAPE by study", "90% confidence", "MAPE by random folds"), rows())
    return True


MEASUREMENTS: dict[str, Callable[[Tables, dict[str, Any]], bool]] = {
    measure.__name__: measure for measure in (unseen_studies, shuffled, gap)
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--effort", type=float, default=1.0)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--only", action="append", choices=MEASUREMENTS)
    arguments = parser.parse_args()
    frames = {path.stem: pd.read_csv(path) for path in sorted(arguments.folder.glob("*.csv"))}
    tables = {name: frame for name, frame in frames.items() if "source" in frame}
    if not tables:
        parser.error(f"{arguments.folder} has no CSV table with a source column")
    settings = {"effort": arguments.effort, "jobs": arguments.jobs}
    failed = [name for name in arguments.only or MEASUREMENTS if not MEASUREMENTS[name](tables, settings)]
    print(f"\nOutside the promise: {', '.join(failed)}." if failed else "\nAll within the promise.")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
