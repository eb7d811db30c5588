"""Runs PySR for eqsmith, in any Python that has PySR. It is a script and imports nothing of eqsmith.

Each line of its input is a JSON request of plain arrays; each line of its output lists the equations found.
Julia cannot be interrupted in a search, so a small parent passes the requests on, and kills the searcher
when its own input closes or it is told to stop.
"""

from __future__ import annotations

import inspect
import json
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

# conda-forge's PySR finds Julia and its packages only through the variables that these scripts set.
ACTIVATE = 'for script in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do . "$script" >&2 </dev/null; done; exec "$@"'


def supervise() -> None:
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        # A run under nohup ignores some of these, and so must its worker.
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), lambda number, _: sys.exit(128 + number))
    command = [sys.executable, str(Path(__file__).resolve()), "serve"]
    environment = dict(os.environ, JULIA_NUM_THREADS="1", PYTHON_JULIACALL_THREADS="1")
    prefix = Path(sys.prefix)
    if os.name == "posix" and (prefix / "etc/conda/activate.d").is_dir():
        environment.update(CONDA_PREFIX=str(prefix), PATH=f"{prefix / 'bin'}:{os.environ.get('PATH', os.defpath)}")
        command = ["bash", "-c", ACTIVATE, "bash", *command]
    with tempfile.TemporaryDirectory(prefix="eqsmith-pysr-") as folder:
        environment["TMPDIR"] = folder
        searcher: Any = subprocess.Popen(command, stdin=subprocess.PIPE, cwd=folder, env=environment)
        # The searcher now holds the only open end, so eqsmith sees at once if it dies.
        os.dup2(2, 1)
        try:
            with suppress(OSError):
                for request in sys.stdin.buffer:
                    searcher.stdin.write(request)
                    searcher.stdin.flush()
        finally:
            searcher.kill()
            searcher.wait()


def serve() -> None:
    # Julia gets neither pipe: it would print into the replies, and make the wait for a request end at once.
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    for request in requests:
        print(json.dumps(search(**json.loads(request))), file=replies, flush=True)


def search(
    x: list[list[float]], y: list[float], weights: list[float], max_size: int, iterations: int, seed: int
) -> list[str]:
    from pysr import PySRRegressor  # noqa: I001 (Julia must load before NumPy's libraries)
    import numpy as np

    if "parallelism" in inspect.signature(PySRRegressor.__init__).parameters:
        by_release: dict[str, Any] = {"parallelism": "serial", "ncycles_per_iteration": 300}
    else:
        by_release = {"procs": 0, "multithreading": False, "ncyclesperiteration": 300}
    model = PySRRegressor(
        binary_operators=["+", "-", "*", "/", "^"],
        unary_operators=["sqrt"],
        constraints={"^": (-1, 1)},
        maxsize=max_size,
        niterations=iterations,
        populations=12,
        batching=False,
        precision=64,
        print_precision=17,
        deterministic=True,
        random_state=seed,
        temp_equation_file=True,
        verbosity=0,
        progress=False,
        **by_release,
    )
    model.fit(np.array(x), np.array(y), weights=np.array(weights))
    return [str(equation) for equation in model.equations_["equation"]]


if __name__ == "__main__":
    if sys.argv[1:] == ["probe"]:
        print("found" if getattr(find_spec("pysr"), "origin", None) else "absent")  # a bare folder has no origin
    elif sys.argv[1:] == ["serve"]:
        serve()
    else:
        supervise()
