"""Time and memory as users meet them: `python -m benchmarks.scale TABLE TARGET`. Run it on an idle machine."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.report import markdown

SHAPES = ((1_000, 10), (10_000, 10), (100_000, 10), (1_000_000, 10), (1_000, 30), (1_000, 100))
LARGE = (100_000, 10)
COMMAND = (sys.executable, "-m", "eqsmith")
# A child's peak memory starts from its parent's, so a small parent does the measuring.
_TIMER = (
    "import resource, subprocess, sys, time; start = time.perf_counter();"
    "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
    "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)
_ESTIMATOR = (
    "import sys, eqsmith, pandas; X = pandas.read_csv(sys.argv[1]); y = X.pop('V'); source = X.pop('source');"
    "eqsmith.FormulaRegressor().fit(X, y, groups=source)"
)


def timed(*command: str | Path, **environment: str) -> tuple[float, int]:
    """Seconds on the clock, and peak memory in MB."""
    found = subprocess.check_output([sys.executable, "-c", _TIMER, *command], env=os.environ | environment)
    seconds, kilobytes = found.split()
    return float(seconds), int(kilobytes) // 1024


def simulated_table(rows: int, inputs: int, path: Path) -> None:
    """Five inputs matter, and the scatter is 10%."""
    rng = np.random.default_rng(0)
    x = rng.uniform(1, 10, (inputs, rows)).round(3)
    table = pd.DataFrame({f"x{index}": column for index, column in enumerate(x)})
    table["source"] = [f"S{study}" for study in rng.integers(50, size=rows)]
    table["V"] = (x[0] * np.sqrt(x[1]) * (1 + x[2] / x[3]) / x[4] ** 0.3 * rng.lognormal(0, 0.1, rows)).round(3)
    table.to_csv(path, index=False)


def growth(folder: Path) -> Iterator[list[str]]:
    table = folder / "simulated.csv"
    for rows, inputs in SHAPES:
        simulated_table(rows, inputs, table)
        estimator = timed(sys.executable, "-c", _ESTIMATOR, table)
        whole = timed(*COMMAND, "fit", table, "--target", "V", "--out", folder / f"{rows}x{inputs}")
        yield [f"{rows:,} x {inputs}", _cell(estimator), _cell(whole)]


def waiting(table: str, target: str, folder: Path) -> Iterator[list[str]]:
    large = folder / "large.csv"
    simulated_table(*LARGE, large)
    small_runs, large_runs = _commands(table, target, folder / "small"), _commands(large, "V", folder / "large")
    fit = small_runs["`fit --jobs 2`"]
    yield ["first `fit`, which compiles", _cell(timed(*fit, NUMBA_CACHE_DIR=str(folder / "empty cache"))), ""]
    for label, command in small_runs.items():
        yield [label, _cell(sorted(timed(*command) for _ in range(3))[1]), _cell(timed(*large_runs[label]))]
    stops = (max(_stopping(runs["`fit --jobs 2`"], x) for x in (1, 2, 4, 6, 8)) for runs in (small_runs, large_runs))
    yield ["Ctrl-C, the slowest of five moments", *(f"{seconds:.1f} s" for seconds in stops)]


def _commands(table: str | Path, target: str, folder: Path) -> dict[str, tuple[str | Path, ...]]:
    fit = (*COMMAND, "fit", table, "--target", target, "--force", "--out", folder / "fit")
    record = folder / "fit" / "formula.json"
    return {
        "`--help`": (*COMMAND, "--help"),
        "`fit --jobs 1`": (*fit, "--jobs", "1"),
        "`fit --jobs 2`": (*fit, "--jobs", "2"),
        "`inspect`": (*COMMAND, "inspect", table),
        "`check`": (*COMMAND, "check", record, table, "--target", target),
        "`predict`": (*COMMAND, "predict", record, table),
        "`export`": (*COMMAND, "export", record, "--force", "--out", folder / "export"),
    }


def _cell(measured: tuple[float, int]) -> str:
    return "{:.1f} s, {} MB".format(*measured)


def _stopping(command: tuple[str | Path, ...], after: float) -> float:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        time.sleep(after)
        start = time.perf_counter()
        process.send_signal(signal.SIGINT)
    return time.perf_counter() - start


if __name__ == "__main__":
    # A job in the background ignores Ctrl-C, and its children would too.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with TemporaryDirectory() as scratch:
        header = ["Command", Path(sys.argv[1]).stem, "{:,} x {}, simulated".format(*LARGE)]
        print(markdown(header, waiting(sys.argv[1], sys.argv[2], Path(scratch))), flush=True)
        print(markdown(["Rows x inputs", "`FormulaRegressor.fit`", "`eqsmith fit`"], growth(Path(scratch))))
