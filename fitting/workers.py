"""Running independent jobs on threads or on a Dask cluster. Results do not depend on which."""

import re
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

from joblib import Parallel, delayed, parallel_config
from threadpoolctl import threadpool_limits

from eqsmith.fitting.engines import stop_engines
from eqsmith.fitting.task import carry_on
from eqsmith.formulas.errors import InputError

T = TypeVar("T")
Heartbeat = Callable[[], None]
_UNMUTED_BY_A_WIPE = r"sklearn.(utils.parallel|gaussian_process|neural_network)"


class _Stopped(Exception):
    """Ends a job whose run was interrupted or has failed."""


@contextmanager
def workers(jobs: int | None, scheduler: str = "") -> Iterator[Heartbeat]:
    """Send joblib's work to `jobs` threads or to a cluster. Yields the heartbeat for jobs to call."""
    stopped = threading.Event()

    def heartbeat() -> None:
        if stopped.is_set():
            raise _Stopped

    with ExitStack() as stack:
        stack.enter_context(_warning_filters_kept())
        stack.callback(stop_engines)
        stack.callback(stopped.set)
        # A kernel runs for about a millisecond, and would then wait five for a thread that is in Python.
        stack.callback(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1e-4)
        # Threads inside BLAS would only compete with ours, and would change the order of sums.
        stack.enter_context(threadpool_limits(1, "blas"))
        if scheduler:
            _connect(scheduler, stack)
        else:
            # The kernels and XGBoost release the GIL, and threads share one copy of the table.
            stack.enter_context(parallel_config("threading", n_jobs=jobs or -1))
        yield carry_on if scheduler else heartbeat


@contextmanager
def _warning_filters_kept() -> Iterator[None]:
    """scikit-learn's forests on two threads can wipe the process's warning filters, and then warn about it."""
    show = warnings.showwarning

    def show_others(message: Warning | str, category: type[Warning], filename: str, *details: Any) -> None:
        if not re.search(_UNMUTED_BY_A_WIPE, filename):
            show(message, category, filename, *details)

    with warnings.catch_warnings():
        warnings.showwarning = show_others  # type: ignore[assignment]
        yield


def _connect(scheduler: str, stack: ExitStack) -> None:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs Dask: pip install 'dask[distributed]'.") from error
    try:
        stack.enter_context(Client(scheduler, timeout=10))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {scheduler}: {error}") from error
    stack.enter_context(parallel_config("dask", n_jobs=-1))


def run_all(jobs: Sequence[Callable[[], T]], on_done: Callable[[], None] = carry_on) -> list[T]:
    results = []
    for result in Parallel(return_as="generator", batch_size=1)(delayed(job)() for job in jobs):
        results.append(result)
        on_done()
    return results
