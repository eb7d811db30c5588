"""The worker's life, against a stand-in for PySR that takes the parameters of its release 2.7.2."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from eqsmith.fitting.engines import check_options, pysr, stop_engines
from eqsmith.fitting.engines.pysr.client import SETTING
from eqsmith.formulas.errors import InputError

STAND_IN = """
import os, pathlib, sys, time

os.set_blocking(0, False)  # as Julia does
HOME = pathlib.Path(__file__).parent
with (HOME / "starts").open("a") as starts:
    print(os.getpid(), file=starts)


class PySRRegressor:
    def __init__(self, *, binary_operators, unary_operators, constraints, maxsize, niterations, populations,
                 ncycles_per_iteration, batching, precision, print_precision, parallelism, deterministic,
                 random_state, temp_equation_file, verbosity, progress):
        assert (precision, parallelism, deterministic) == (64, "serial", True)

    def fit(self, X, y, *, weights):
        assert "eqsmith" not in sys.modules
        print("Julia talks on standard output", flush=True)
        mode = (HOME / "mode").read_text()
        if mode == "hang":
            time.sleep(600)
        if mode == "crash" or (mode == "crash once" and len((HOME / "starts").read_text().split()) == 1):
            print("signal (11): Segmentation fault", file=sys.stderr, flush=True)
            os._exit(139)
        factor = float(y[0] / (X[0, 0] ** 0.5 * X[0, 1] * X[0, 2]))
        self.equations_ = {"equation": ["sqrt(x0 - 1.0)", f"((x0 ^ 0.5) * x1) * (x2 / {1 / factor!r})"]}
"""
WAITING_RUN = """
from concurrent.futures import ThreadPoolExecutor
from eqsmith.fitting.engines.pysr.client import WORKER
request = dict(x=[[1.0]], y=[1.0], weights=[1.0], max_size=7, iterations=1, seed=0)
with ThreadPoolExecutor(3) as pool:
    list(pool.map(WORKER.search, [request] * 3))
"""


@pytest.fixture
def home(tmp_path, monkeypatch):
    (tmp_path / "pysr.py").write_text(STAND_IN)
    (tmp_path / "mode").write_text("")
    (tmp_path / "starts").write_text("")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv(SETTING, sys.executable)
    yield tmp_path
    stop_engines()


@pytest.fixture
def table():
    fc, b, d = np.random.default_rng(0).uniform([20, 100, 150], [80, 400, 900], (30, 3)).T
    return pd.DataFrame({"fc": fc, "b": b, "d": d, "V": 0.17 * np.sqrt(fc) * b * d})


def started(home):
    return [int(pid) for pid in (home / "starts").read_text().split()]


def is_alive(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


def eventually(condition):
    for _ in range(1200):
        if condition():
            return True
        time.sleep(0.05)
    return False


def test_one_worker_serves_all_threads_and_its_scaling_is_undone(home, table, task_for, values_of):
    task = task_for(table, engine="pysr")
    check_options(task.dataset, task.study)
    with ThreadPoolExecutor(4) as pool:
        fronts = list(pool.map(pysr.search, [task] * 4))
    for found, _reference_alone in fronts:
        assert values_of(found, {"fc": 25, "b": 200, "d": 300}) == pytest.approx(51000, rel=1e-6)
    (pid,) = started(home)
    stop_engines()
    assert not is_alive(pid)


def test_a_crash_is_made_good_by_a_fresh_worker(home, table, task_for):
    (home / "mode").write_text("crash once")
    assert len(pysr.search(task_for(table, engine="pysr"))) == 2
    assert len(started(home)) == 2


def test_a_lasting_crash_spares_the_other_engines_or_else_is_explained(home, table, task_for, caplog):
    (home / "mode").write_text("crash")
    assert pysr.search(task_for(table, engine="pysr,native")) == []
    assert "goes on without PySR" in caplog.text
    with pytest.raises(InputError, match="Segmentation fault"):
        pysr.search(task_for(table, engine="pysr"))


@pytest.mark.parametrize("ending", ["Ctrl-C", "killed"])
def test_a_busy_worker_does_not_outlive_the_run(home, ending):
    (home / "mode").write_text("hang")
    with subprocess.Popen(
        [sys.executable, "-c", WAITING_RUN],
        start_new_session=True,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        try:
            assert eventually(lambda: started(home))
            if ending == "Ctrl-C":
                os.killpg(run.pid, signal.SIGINT)
                assert eventually(lambda: run.poll() is not None)
        finally:
            run.kill()
    (pid,) = started(home)
    assert eventually(lambda: not is_alive(pid))


def test_without_pysr_the_message_says_how_to_get_it(tmp_path, monkeypatch, table, prepared):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path], check=True)
    monkeypatch.setenv(SETTING, str(tmp_path / "bin" / "python"))
    with pytest.raises(InputError, match="micromamba create"):
        check_options(*prepared(table, engine="pysr"))
    monkeypatch.setenv(SETTING, str(tmp_path))
    with pytest.raises(InputError, match="not a program"):
        check_options(*prepared(table, engine="pysr"))
