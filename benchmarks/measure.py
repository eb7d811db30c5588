"""Run one method on problems and keep each result in a file, so that a long run can resume."""

import json
import re
import sys
import time
import warnings
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import peers
from benchmarks.problems import Problem, capped_error

PEERS: dict[str, peers.Method] = {
    "Operon": partial(peers.operon, log_target=False, log_inputs=False),
    "Operon ln y": partial(peers.operon, log_target=True, log_inputs=False),
    "Operon ln y, ln x": partial(peers.operon, log_target=True, log_inputs=True),
    "PySR": peers.pysr,
    "gplearn": peers.gplearn,
    "XGBoost": peers.xgboost,
}


def result_path(results: Path, method: str, problem: Problem, seed: int) -> Path:
    return results / (re.sub(r"[^\w.]+", "-", f"{method} {problem.name} {seed} {problem.fold}") + ".json")


def measure(name: str, method: peers.Method, jobs: Iterable[tuple[Problem, int]], results: Path) -> None:
    """Run the jobs that have no result yet. An untimed first fit keeps imports and compilation out."""
    warm = False
    for problem, seed in jobs:
        path = result_path(results, name, problem, seed)
        if path.exists():
            continue
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            if not warm:
                warm = bool(list(method(problem, seed)))
            start = time.process_time()
            formulas = list(method(problem, seed))
            seconds = time.process_time() - start
        front = [
            {
                "size": found.size,
                "text": found.text,
                "fitted": capped_error(problem.y, found.fitted),
                "held": capped_error(problem.held_y, found.held),
            }
            for found in formulas
        ]
        job = {"method": name, "problem": problem.name, "seed": seed, "rows": len(problem.held_y)}
        path.write_text(json.dumps({**job, "seconds": seconds, "front": front}))
        print(f"{name}: {problem.name}, seed {seed}, fold {problem.fold}: {seconds:.1f} s", file=sys.stderr)


def send(jobs: Iterable[tuple[Problem, int]]) -> str:
    """Jobs as JSON, for a peer that runs under another interpreter."""
    return json.dumps([(vars(problem), seed) for problem, seed in jobs], default=lambda rows: np.asarray(rows).tolist())


def _received(text: str) -> Iterable[tuple[Problem, int]]:
    for fields, seed in json.loads(text):
        frames = {key: pd.DataFrame(fields[key]) for key in ("inputs", "held_inputs")}
        targets = {key: np.array(fields[key]) for key in ("y", "held_y")}
        yield Problem(**{**fields, **frames, **targets}), seed


if __name__ == "__main__":
    measure(sys.argv[1], PEERS[sys.argv[1]], _received(sys.stdin.read()), Path(sys.argv[2]))
