"""Compiled building blocks. `exp` and `ln` are written out, since libm's calls block vectorisation."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.event import Event, Listener, install_listener
from numba.extending import register_jitable

from eqsmith.formulas.evaluator import Floats

F = TypeVar("F", bound=Callable[..., Any])

# Stands for ln 0: any exponent that we accept still gives exactly 0.
LN_ZERO = -1e6
_LN2 = 0.6931471805599453
_SETTINGS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"reassoc", "contract", "arcp", "nsz"}, "_nrt": False}
_KERNELS: set[object] = set()


def kernel(function: F) -> F:
    """Compile a function that Python calls, and cache it on disk."""
    compiled = numba.njit(cache=True, nogil=True, **{**_SETTINGS, "no_cfunc_wrapper": True})(function)
    _KERNELS.add(compiled)
    return cast(F, compiled)


def leaf(function: F) -> F:
    """Compile a function for kernels to call. It counts no references, so it cannot allocate."""
    return register_jitable(**_SETTINGS)(function)


@contextmanager
def when_compiling(report: Callable[[int, int], None]) -> Iterator[None]:
    """Report the kernels done and their number, if they have to be compiled."""
    done: set[object] = set()

    class Watch(Listener):
        def on_start(self, event: Event) -> None:
            report(len(done), len(_KERNELS))

        def on_end(self, event: Event) -> None:
            done.update({event.data["dispatcher"]} & _KERNELS)
            self.on_start(event)

    with install_listener("numba:compile", Watch()):
        yield


@leaf
def exp(x: float) -> float:
    """To 1e-11; exactly 0 below -700, and capped above 700."""
    held = -700.0 if x < -700.0 else 700.0 if x > 700.0 else x
    twos = np.floor(held / _LN2 + 0.5)
    r = held - twos * _LN2
    tail = 1 / 120 + r * (1 / 720 + r * (1 / 5040 + r * (1 / 40320 + r / 362880)))
    series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * tail))))
    scale = np.int64((np.int64(np.int32(twos)) + 1023) << 52).view(np.float64)
    return 0.0 if x < -700.0 else series * scale


@leaf
def ln_abs(x: float) -> float:
    """To 1e-12; LN_ZERO at 0."""
    bits = np.float64(abs(x)).view(np.int64)
    twos = (bits - 0x3FE6A09E667F3BCD) >> 52  # leaves a mantissa between sqrt(1/2) and sqrt(2)
    mantissa = np.int64(bits - (twos << 52)).view(np.float64)
    s = (mantissa - 1) / (mantissa + 1)
    q = s * s
    series = 2 * s * (1 + q * (1 / 3 + q * (1 / 5 + q * (1 / 7 + q * (1 / 9 + q * (1 / 11 + q / 13))))))
    return LN_ZERO if x == 0 else series + np.int32(twos) * _LN2


@leaf
def dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@leaf
def cholesky(gram: Floats, count: int, damping: float, lower: Floats) -> None:
    """Factor the lower triangle of `gram`, with its diagonal raised by the share `damping`."""
    for i in range(count):
        for j in range(i + 1):
            rest = gram[i, j]
            for k in range(j):
                rest -= lower[i, k] * lower[j, k]
            if j < i:
                lower[i, j] = rest / lower[j, j]
            else:
                lower[i, i] = np.sqrt(abs(rest) + damping * abs(gram[i, i]) + 1e-14)


@leaf
def solve(lower: Floats, count: int, right: Floats, solution: Floats) -> None:
    for i in range(count):
        rest = right[i]
        for k in range(i):
            rest -= lower[i, k] * solution[k]
        solution[i] = rest / lower[i, i]
    for i in range(count - 1, -1, -1):
        rest = solution[i]
        for k in range(i + 1, count):
            rest -= lower[k, i] * solution[k]
        solution[i] = rest / lower[i, i]
