"""Units as engineers write them. Spelling is settled here; Pint supplies dimensions and factors."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from threading import Lock
from typing import Any

from eqsmith.formulas.errors import InputError

PURE = "-"
Powers = Mapping[str, float]

# Our symbol, Pint's name, other spellings. Only these count as units: left to itself Pint
# reads "kn" as knots, "a" as years and "P" as poise.
_UNITS = """
    mm millimeter millimetre millimetres millimeters мм | cm centimeter centimetre centimetres centimeters см
    m meter metre metres meters м | km kilometer | dm decimeter | μm micrometer um micron microns
    in inch inches | ft foot feet | yd yard
    N newton newtons Н | kN kilonewton kilonewtons кН | MN meganewton МН | daN decanewton
    lbf force_pound lb lbs pound pounds | kip kip kips klbf | kgf force_kilogram kp | tf force_metric_ton
    Pa pascal Па | kPa kilopascal кПа | MPa megapascal megapascals МПа | GPa gigapascal ГПа | bar bar
    psi psi | ksi ksi | Msi megapsi | psf force_pound/foot**2 | ksf kip/foot**2 | pcf force_pound/foot**3
    kNm kilonewton*meter кНм | Nm newton*meter | Nmm newton*millimeter | MNm meganewton*meter
    kNmm kilonewton*millimeter | kNcm kilonewton*centimeter | klf kip/foot | plf force_pound/foot
    kg kilogram кг | g gram | lbm pound | L liter litre litres | J joule | kJ kilojoule | MJ megajoule
    W watt | kW kilowatt | Hz hertz | s second sec seconds | ms millisecond | min minute mins minutes
    h hour hr hrs hours | day day d days | week week weeks | month month months | year year yr yrs years
    K kelvin | °C degree_Celsius degC ºC oC celsius C | °F degree_Fahrenheit degF ºF oF fahrenheit F
    deg degree degrees ° | rad radian radians | mrad milliradian
    % percent pct | ‰ 0.001*count permille | με 1e-6*count microstrain
"""
_ENTRIES = [entry.split() for entry in re.split(r"[|\n]", _UNITS) if entry.strip()]
_PINT = {symbol: pint_name for symbol, pint_name, *_ in _ENTRIES}
_SPELLINGS = {spelling: entry[0] for entry in _ENTRIES for spelling in entry}
# Case matters where it is all that tells two units apart.
_ANY_CASE = {
    spelling.lower(): symbol
    for spelling, symbol in _SPELLINGS.items()
    if len(spelling) > 1 and spelling not in ("MN", "Nm", "ms", "oC", "oF", "MJ")
}
_PURE_WORDS = {"-", "--", "/", "1", "ratio", "none", "dimensionless", "unitless", "nondimensional"}
_FACTOR = re.compile(
    r"(?P<word>°? ?[^\W\d_]+|[%‰°])\.?(?:(?:\^|\*\*)\(?(?P<power>-?\d+(?:\.\d+)?)\)?|(?P<digit>-?\d))?[-.*·⋅×\s]*"
)
_LOADING = Lock()


@dataclass(frozen=True)
class Measure:
    """What a unit is in SI base units."""

    scale: float
    dimension: Powers
    offset: float = 0.0  # of a temperature scale


def _symbol(word: str) -> str | None:
    word = word.replace(" ", "")
    return _SPELLINGS.get(word) or _ANY_CASE.get(word.lower())


def _tidy(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).translate(str.maketrans("\u2212\u2013\u2014\u2044", "---/"))
    text = re.sub(r"\b([kKMG]) (?=N\b|Pa\b)", r"\1", text)
    text = re.sub(r"^k(?=[-.·*](?:ft|in)\b)|(?<=^(?:ft|in)[-.·*])k$", "kip", text)
    text = re.sub(r"^sq\.? ?([a-z]+)\.?$", r"\g<1>2", text)
    return re.sub(r"\s*(/|\*\*|\^)\s*", r"\1", " ".join(text.split()))


@cache
def factors(unit: str) -> Powers | None:
    """The symbols of a unit with their powers, or None for a label or no unit."""
    text = _tidy(unit)
    if text.lower() in _PURE_WORDS:
        return {}
    found: dict[str, float] = {}
    for level, part in enumerate(text.split("/")):
        part = part[1:-1] if part.startswith("(") and part.endswith(")") else part
        if level == 0 and part == "1":
            continue
        matches = list(_FACTOR.finditer(part))
        if not part or "".join(match[0] for match in matches) != part:
            return None
        for match in matches:
            if (symbol := _symbol(match["word"])) is None:
                return None
            power = float(match["power"] or match["digit"] or 1)
            found[symbol] = found.get(symbol, 0) + (-power if level else power)
    # Older papers give stresses in kg/cm2.
    return {"kgf": 1, "cm": -2} if found == {"kg": 1, "cm": -2} else product(found)


def is_known(unit: str) -> bool:
    return factors(unit) is not None


def spelled(unit: str) -> str:
    """The usual spelling: `Mpa` is MPa and `kips` is kip. An unknown unit stays as it is."""
    text = _tidy(unit)
    if not is_known(text):
        return " ".join(unit.split())
    if text.lower() in _PURE_WORDS:
        return PURE
    text = re.sub(r"°? ?[^\W\d_]+|°", lambda word: " " * word[0].startswith(" ") + (_symbol(word[0]) or ""), text)
    return re.sub(r"\.(?=$|[-/^*)\s])|(?<=in)\.(?=\d)", "", text)


def product(first: Powers, second: Powers | None = None, power: float = 1.0) -> dict[str, float]:
    """The powers of first*second^power."""
    total = dict(first)
    for key, value in (second or {}).items():
        total[key] = total.get(key, 0.0) + value * power
    return {key: value for key, value in total.items() if abs(value) > 1e-9}


def unit_text(powers: Powers) -> str:
    """The text that `factors` reads back as these powers."""

    def side(sign: int) -> str:
        sizes = {symbol: round(sign * power, 12) for symbol, power in powers.items() if sign * power > 0}
        return ".".join(
            symbol + ("" if size == 1 else f"{size:g}" if size in range(10) else f"^{size:.12g}")
            for symbol, size in sizes.items()
        )

    above, below = side(1), side(-1)
    if not below:
        return above or PURE
    return f"{above or 1}/" + (f"({below})" if sum(power < 0 for power in powers.values()) > 1 else below)


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()


@cache
def _measure_of_symbol(symbol: str) -> Measure:
    with _LOADING:
        registry = _registry()
        if symbol in ("°C", "°F"):
            zero = registry.Quantity(0.0, _PINT[symbol]).to_base_units()
            step = registry.Quantity(1.0, "delta_" + _PINT[symbol]).to_base_units()
            return Measure(step.magnitude, dict(step.dimensionality), zero.magnitude)
        base = registry.Quantity(_PINT[symbol]).to_base_units()
        return Measure(float(base.magnitude), dict(base.dimensionality))


def measure(unit: str | Powers) -> Measure | None:
    """None for a label or no unit."""
    powers = factors(unit) if isinstance(unit, str) else unit
    if powers is None:
        return None
    if list(powers.values()) == [1]:
        return _measure_of_symbol(next(iter(powers)))
    scale, dimension = 1.0, dict[str, float]()
    for symbol, power in powers.items():
        part = _measure_of_symbol(symbol)
        scale, dimension = scale * part.scale**power, product(dimension, part.dimension, power)
    return Measure(scale, dimension)


def same_dimension(unit_a: str, unit_b: str) -> bool:
    """Whether one converts to the other. A label matches itself only, and no unit matches nothing."""
    if unit_a == unit_b:
        return bool(unit_a)
    if not (is_known(unit_a) and is_known(unit_b)):
        return False
    a, b = measure(unit_a), measure(unit_b)
    return a is not None and b is not None and not product(a.dimension, b.dimension, -1)


def tidy_factor(factor: float) -> float:
    """A unit factor without the noise of its calculation: 0.001, not 0.0009999999999999998."""
    short = float(f"{factor:.9g}")
    return short if abs(short - factor) <= 1e-13 * abs(factor) else float(f"{factor:.15g}")


def conversion(source: str, wanted: str) -> tuple[float, float]:
    """The factor and then the offset that turn a number in `source` into one in `wanted`."""
    if source == wanted:
        return 1.0, 0.0
    a, b = (measure(source), measure(wanted)) if same_dimension(source, wanted) else (None, None)
    # Pint holds angles to be pure numbers, but degrees never convert to percent.
    angles = {bool({"deg", "rad", "mrad"} & set(factors(unit) or ())) for unit in (source, wanted) if unit != PURE}
    if a is None or b is None or len(angles) > 1:
        raise InputError(f"{source} cannot be converted to {wanted}")
    return tidy_factor(a.scale / b.scale), tidy_factor((a.offset - b.offset) / b.scale)


def convert(values: Any, source: str, wanted: str) -> Any:
    factor, offset = conversion(source, wanted)
    return values if (factor, offset) == (1, 0) else values * factor + offset
