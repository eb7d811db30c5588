"""Numbers, units and users' text as every file shows them."""

import re
import unicodedata
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

from eqsmith.formulas.printer import number_text

NO_VALUE = "\u2013"
_RAISED = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")


def rounded(value: float, digits: int = 4) -> float:
    """To significant digits."""
    return float(f"{value:.{digits}g}")


def number(value: float | None, digits: int = 4) -> str:
    """To significant digits, without an exponent where a person would write none."""
    return NO_VALUE if value is None or value != value else _short(rounded(value, digits))


def fixed(value: float | None, decimals: int = 2) -> str:
    if value is None:
        return NO_VALUE
    return f"{value:.{decimals}f}" if abs(value) < 1e6 else number(value, 3)


def percent(value: float | None, decimals: int = 1) -> str:
    """A value that is already in percent."""
    return NO_VALUE if value is None else fixed(value, decimals) + "%"


def share(value: float | None, decimals: int = 0) -> str:
    """A share from 0 to 1, in percent."""
    return percent(None if value is None else 100 * value, decimals)


def unit_text(unit: str) -> str:
    """A unit for reading: mm2 and mm^2 become mm², and a pure number has none."""
    if unit == "-":
        return ""
    raised = re.sub(r"(?<=[^\W\d])(?:(?:\^|\*\*)(-?\d+)|(\d))(?![\w.])", _raise, one_line(unit))
    return raised.replace("*", "·")


def with_unit(text: str, unit: str) -> str:
    return f"{text} {unit_text(unit)}".rstrip()


def titled(label: str, unit: str) -> str:
    """The title of a column, as in "d [mm]"."""
    return f"{label} [{unit_text(unit)}]" if unit_text(unit) else label


def shown_range(low: float, high: float) -> tuple[float, float]:
    """A range rounded inwards, so that a value which looks inside it is inside it."""
    # Twelve digits first, so that the 0.30000000000000004 of a unit conversion stays 0.3.
    exact_low, exact_high = (Decimal(f"{end:.12g}") for end in (low, high))
    for digits in range(4, 13):
        inner_low = Context(digits, ROUND_CEILING).plus(exact_low)
        inner_high = Context(digits, ROUND_FLOOR).plus(exact_high)
        if inner_low < inner_high:
            break
    return float(inner_low), float(inner_high)


def range_text(low: float | None, high: float | None, unit: str = "") -> str:
    if low is None or high is None:
        return ""
    return with_unit(" to ".join(dict.fromkeys(map(_short, shown_range(low, high)))), unit)


def one_line(text: str) -> str:
    """A user's text without line breaks, or the control characters that XML and LaTeX refuse."""
    if not text.isprintable():
        text = "".join(" " if unicodedata.category(mark) in ("Cc", "Cf", "Cs", "Cn") else mark for mark in text)
    return " ".join(text.split())


def _short(value: float) -> str:
    if abs(value) >= 1e7:
        return f"{Decimal(repr(value)).normalize():e}".replace("e+", "e")
    return number_text(value + 0.0)


def _raise(match: re.Match[str]) -> str:
    return (match[1] or match[2]).translate(_RAISED)
