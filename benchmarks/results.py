"""The stored results, as errors and times by method and problem."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean, mean
from typing import Any

from benchmarks.ours import our_name
from benchmarks.sizes import merged_size

OPERON = ("Operon", "Operon ln y", "Operon ln y, ln x")
RIVALS = (*OPERON, "PySR", "gplearn")
_NO_FORMULA = {"size": 0, "fitted": 100.0, "held": 100.0}


class Results:
    def __init__(self, folder: Path) -> None:
        self.runs: dict[tuple[str, str], list[dict[str, Any]]] = defaultdict(list)
        for path in sorted(folder.glob("*.json")):
            run = json.loads(path.read_text())
            if run["method"] in OPERON:
                for entry in run["front"]:
                    # With logged inputs the outer exp only turns a sum into a product of powers.
                    entry["size"] = min(entry["size"], merged_size(entry["text"]) + (run["method"] == "Operon ln y"))
            self.runs[run["method"], run["problem"]].append(run)

    def error(self, method: str, problem: str, size: int) -> float:
        """Over held-out rows and seeds, of the formula that is best on the training rows within the size."""
        runs = self.runs[method, problem]
        return sum(best_within(run, size)["held"] * run["rows"] for run in runs) / sum(run["rows"] for run in runs)

    def ours(self, problem: str, size: int, effort: float = 1.0) -> float:
        return self.error(our_name(size, effort), problem, size)

    def best_of(self, methods: Sequence[str], problem: str, size: int) -> float:
        return min(self.error(method, problem, size) for method in methods if self.runs[method, problem])

    def ratio(self, method: str, problems: Sequence[str], size: int) -> float:
        """Error over the best peer's, as a geometric mean over the problems."""
        return geometric_mean(self.error(method, x, size) / self.best_of(RIVALS, x, size) for x in problems)

    def seconds(self, method: str, problems: Sequence[str]) -> float:
        return mean(run["seconds"] for problem in problems for run in self.runs[method, problem])

    def has(self, method: str, problems: Sequence[str]) -> bool:
        return all(self.runs[method, problem] for problem in problems)


def best_within(run: dict[str, Any], size: int) -> dict[str, Any]:
    fitting = (entry for entry in run["front"] if entry["size"] <= size)
    return min(fitting, key=lambda entry: entry["fitted"], default=_NO_FORMULA)
