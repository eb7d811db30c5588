"""eqsmith beside Operon, PySR, gplearn and XGBoost: `python -m benchmarks FOLDER_OF_TABLES`."""

import argparse
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks import report
from benchmarks.laws import LAWS, law_problem
from benchmarks.measure import PEERS, measure, result_path, send
from benchmarks.ours import EFFORTS, our_method
from benchmarks.problems import CONFIRMATION, SIZES, YARDSTICK, Problem, table_problems
from benchmarks.results import Results

Jobs = Sequence[tuple[Problem, int]]


def _run_pysr(interpreter: str, jobs: Jobs, results: Path) -> None:
    waiting = [job for job in jobs if not result_path(results, "PySR", *job).exists()]
    if waiting and not interpreter:
        print("PySR is left out: give --pysr.")
    elif waiting and interpreter:
        command = [*shlex.split(interpreter), "-m", "benchmarks.measure", "PySR", str(results)]
        subprocess.run(command, input=send(waiting), text=True, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, help="the folder that holds the thirteen tables")
    parser.add_argument("--seeds", type=int, default=3, help="on the yardstick; the other tables and the laws get one")
    parser.add_argument("--pysr", default="", help="a Python with PySR, such as 'micromamba run -p DIR python'")
    parser.add_argument("--slow-seeds", type=int, default=1, help="the same, for PySR and gplearn")
    parser.add_argument("--results", type=Path, default=Path("benchmarks/results"), help="a rerun resumes from here")
    options = parser.parse_args()
    results = options.results
    results.mkdir(parents=True, exist_ok=True)

    def jobs(names: Sequence[str], seeds: int) -> Jobs:
        return [(x, seed) for seed in range(seeds) for name in names for x in table_problems(options.tables, name)]

    yardstick, confirmation = jobs(YARDSTICK, options.seeds), jobs(CONFIRMATION, 1)
    fewer = jobs(YARDSTICK, options.slow_seeds)
    laws = [(law_problem(law, 0), 0) for law in LAWS]
    with threadpool_limits(1):
        for limit in report.CURVE_SIZES:
            for effort in EFFORTS if limit in SIZES else (1.0,):
                measure(*our_method(limit, effort), yardstick, results)
        for limit in SIZES:
            measure(*our_method(limit), confirmation, results)
        measure(*our_method(30), laws, results)
        for name in (name for name in PEERS if name != "PySR"):
            measure(name, PEERS[name], [*(fewer if name == "gplearn" else yardstick), *confirmation, *laws], results)
    _run_pysr(options.pysr, [*fewer, *confirmation, *laws], results)

    found = Results(results)
    tables = (report.errors(found, YARDSTICK), report.errors(found, CONFIRMATION), report.speeds(found))
    print(*tables, report.laws(found), sep="\n")
    report.draw(found, results / "benchmark.png")


main()
