"""Starting, asking and stopping the one PySR worker that all folds share."""

import atexit
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from eqsmith.fitting.task import carry_on
from eqsmith.formulas.errors import InputError

SETTING = "EQSMITH_PYSR_PYTHON"
_SCRIPT = str(Path(__file__).with_name("worker.py"))
_HOW_TO_GET = (
    "Run pip install pysr, which fetches Julia on first use. Or run micromamba create -y -p DIR "
    f"-c conda-forge pysr=0.16.8 python=3.11 julia=1.9 'scikit-learn<1.6' 'pandas<2.3' "
    f"and set {SETTING}=DIR/bin/python."
)
_INTERRUPTED = (130, -signal.SIGINT)
# On a cluster nobody says that the run is over.
_IDLE_SECONDS = 300
_LOG_TAIL = 2000


class PySRError(InputError):
    """The worker failed or crashed."""


def interpreter() -> str:
    given = os.environ.get(SETTING) or sys.executable
    found = shutil.which(str(Path(given).expanduser()))
    if found is None:
        raise InputError(f"{SETTING} is '{given}', which is not a program. Set it to the Python that has PySR.")
    return found


def check_installed() -> None:
    python = interpreter()
    try:
        probe = subprocess.run([python, _SCRIPT, "probe"], stdin=subprocess.DEVNULL, capture_output=True, check=False)
    except OSError as error:
        raise InputError(f"Cannot run {python}, which {SETTING} names: {error.strerror}.") from error
    if probe.stdout.split()[-1:] != [b"found"]:
        raise InputError(f"The engine pysr needs PySR, which {python} does not have. {_HOW_TO_GET}")


class _Process:
    """The worker ends when its input closes, which also happens however our own process ends."""

    def __init__(self) -> None:
        self._log: IO[bytes] = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the process)
        self._popen: Any = subprocess.Popen(
            [interpreter(), _SCRIPT], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log
        )

    def ask(self, request: dict[str, Any]) -> list[str] | None:
        """The equations, or None if the worker is gone."""
        with suppress(OSError):
            self._popen.stdin.write(json.dumps(request).encode() + b"\n")
            self._popen.stdin.flush()
        reply = self._popen.stdout.readline()
        return json.loads(reply) if reply.endswith(b"\n") else None

    def close(self) -> tuple[int, str]:
        """The exit status and the last words of the worker."""
        with suppress(OSError):
            self._popen.stdin.close()
        status = self._popen.wait()
        with self._log, self._popen.stdout:
            self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - _LOG_TAIL))
            lines = self._log.read().decode(errors="replace").strip().splitlines()
        return status, lines[-1] if lines else "it left no message"


class Worker:
    """Serves the threads in turn, and starts the process when it is first needed."""

    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._process: _Process | None = None
        self._failure: BaseException | None = None
        self._idle: threading.Timer | None = None

    def search(self, request: dict[str, Any], heartbeat: Callable[[], None] = carry_on) -> list[str]:
        earlier = self._failure
        with self._turn:
            # What ended the search ahead of this one, Ctrl-C above all, ends this one too.
            if self._failure is not None and self._failure is not earlier:
                raise self._failure
            if self._idle:
                self._idle.cancel()
            try:
                heartbeat()
                equations = self._ask(request)
                heartbeat()
            except BaseException as failure:
                if isinstance(failure, PySRError | KeyboardInterrupt):
                    self._failure = failure
                self._close()
                raise
            self._idle = threading.Timer(_IDLE_SECONDS, self.stop)
            self._idle.daemon = True
            self._idle.start()
            return equations

    def stop(self) -> None:
        """End the process, unless another run is using it."""
        if self._turn.acquire(blocking=False):
            try:
                self._close()
            finally:
                self._turn.release()

    def _ask(self, request: dict[str, Any]) -> list[str]:
        # After a crash a fresh worker gets the same request, so the result is as if there had been none.
        for _ in range(2):
            self._process = self._process or _Process()
            if (equations := self._process.ask(request)) is not None:
                return equations
            status, last_words = self._close()
            if status in _INTERRUPTED:
                raise KeyboardInterrupt
        raise PySRError(f"PySR failed twice in {interpreter()}: {last_words}")

    def _close(self) -> tuple[int, str]:
        if self._idle:
            self._idle.cancel()
        process, self._process = self._process, None
        return process.close() if process else (0, "")


WORKER = Worker()
atexit.register(WORKER.stop)
