"""Engineering notation from plain names: `rho_l` is a rho with the subscript l, and `fyv` an f with yv."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from eqsmith.export.formats import one_line
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.quantities import Quantity

_SMALL = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi"
_CAPITAL = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
GREEK = dict(zip(f"{_SMALL} omega {_CAPITAL}".split(), "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", strict=True))

# A column called pi, Pi or Xi is a p, P or X with a subscript; pi in Greek would pass for the constant.
_LETTERS = {name: letter for name, letter in GREEK.items() if name not in ("pi", "Pi", "Xi")} | {"eps": "ε"}
_GREEK_START = re.compile(rf"({'|'.join(name for name in _LETTERS if len(name) > 2)})([a-zA-Z]{{1,2}})")
# Letters after the first are a subscript unless they could be a word: fyv, Ktr and deff, but not age or slag.
_SUBSCRIPTED = re.compile(
    r"[A-Z][a-z]|[a-z][A-Za-z]|f[a-z]{2}|[A-Za-z](?:[^\W\d_aeioA-Z]{2}|[^\W\d_aeiouA-Z]{3}|eff?|eq|max|min|tot|ult)"
    r"|[\u0391-\u03c9][A-Za-z]{1,3}"
)
_WORDS = frozenset(["fly", "ash", "dry", "agg", "sum", "cut", "fit", "num", "frp", "ggbs", "ph"])


@dataclass(frozen=True)
class Symbol:
    """A base of one letter is set in italics, a longer one upright."""

    base: str
    subscript: str = ""
    raised: str = ""  # primes or a star


def symbol_of(name: str) -> Symbol:
    """The notation for one name. No letter of it is lost."""
    raised = "′" * name.count("'") + "*" * name.endswith("*")
    head, *tails = name.replace("'", "").removesuffix("*").split("_")
    if not all(part.isalnum() for part in (head, *(tail.replace(",", "").replace(".", "") for tail in tails))):
        return Symbol(name)
    letters = head.rstrip("0123456789") or head
    if letters in _LETTERS:
        base, rest = _LETTERS[letters], ""
    elif greek := _GREEK_START.fullmatch(letters):
        base, rest = _LETTERS[greek[1]], greek[2]
    elif len(letters) > 2 and tails and (letters in _WORDS or not _SUBSCRIPTED.fullmatch(letters)):
        return Symbol(name)  # words, as in coarse_agg
    elif len(letters) == 1 or (_SUBSCRIPTED.fullmatch(letters) and letters.lower() not in _WORDS):
        base, rest = letters[0], letters[1:]
    else:
        base, rest = letters, ""
    parts = [rest + head[len(letters) :], *(_LETTERS.get(tail, tail) for tail in tails)]
    return Symbol(base, ",".join(filter(None, parts)), raised)


def symbols(formula: Formula, others: Iterable[Quantity] = ()) -> dict[str, Symbol]:
    """A symbol for each name. Names that would look alike, as `fc` and `f_c` do, are spelled out."""
    quantities = (formula.target, *formula.inputs, *formula.features, *others)
    chosen = {lookup.name: symbol_of(lookup.name) for lookup in formula.lookups}
    chosen |= {quantity.name: symbol_of(_override(quantity.symbol) or quantity.name) for quantity in quantities}
    while alike := {symbol for symbol, count in Counter(chosen.values()).items() if count > 1}:
        chosen = {name: Symbol(name) if symbol in alike else symbol for name, symbol in chosen.items()}
    return chosen


def _override(symbol: str) -> str:
    """People who know LaTeX will write `\\rho_{l}` for `rho_l`."""
    plain = re.sub(r"_\{([\w,]+)\}", r"_\1", one_line(symbol))
    return re.sub(r"\\([A-Za-z]+)", lambda match: match[1] if match[1] in GREEK else match[0], plain)
