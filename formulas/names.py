"""Headers to names and units, and finding the column that a user means."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches
from typing import Protocol, TypeVar

from eqsmith.formulas.errors import InputError
from eqsmith.formulas.expression import Expr
from eqsmith.formulas.parser import MAX_CHARACTERS, parse
from eqsmith.formulas.units import PURE, is_known, spelled

MAX_NAME = 60
_MAX_HEADER = 300  # what is read of a header; the rest is prose

_BRACKETED = re.compile(r"\[([^\[\]]*)\]|\(((?:[^()]|\([^()]*\))*)\)|\{([^{}]*)\}")
_TRAILING_UNIT = re.compile(
    r"(?:\s+in\s+|\s*[,/]\s*|\s+)((?:[mc]m|[kMG]Pa|kN|MN|N/|[pk]si|kip|kg/|°[CF]|мм|МПа|кН)\S*)$|[\s,_]*(%)$",
    re.IGNORECASE,
)
# In round brackets these letters are as often a symbol, as in "Depth (h)", unless the words say otherwise.
_DOUBTFUL = {
    **dict.fromkeys(("s", "h", "d", "min"), r"time|\bage\b|duration|period|resistance|rating|^t(?:\b|_)"),
    **dict.fromkeys(("k", "c", "f"), r"temp|^t(?:\b|_)"),
    **dict.fromkeys(("tf", "kp"), r"load|force|capacity|^[pvn]"),
    "j": "energy",
    "m": r"^(?!.*(?:ratio|factor|coefficient|slope|exponent|mass))",
    "n": r"^(?!.*(?:number|count|\bno\b))",
    "ft": r"^(?!.*(?:strength|stress|tensi))",
    "g": "mass|weight",
    **dict.fromkeys(("l", "w", "1", "bar", "dm", "ms", "of", "second", "none"), r"$^"),
    "lb": r"load|force|capacity|strength|shear|weight|^[pvnf]",
    "sec": r"time|duration|period|^t(?:\b|_)",
}
_COUNTS = ("cycles", "pcs", "nos", "blows", "ton", "tons", "tonne", "tonnes")
_PRIMES = re.compile("['`´\u2018\u2019\u2032\u02b9\u02bc]")
_EAST_ASIAN = re.compile("[\u3040-\u9fff\uac00-\ud7af]+")
_PLAIN_MARKS = str.maketrans("【】\u2212", "[]-")
_WORD = re.compile(r"[^\W\d²³][^\W²³]*")


class Labelled(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def header(self) -> str: ...


L = TypeVar("L", bound=Labelled)


def split_header(header: str) -> tuple[str, str]:
    """The words of a header and its unit. Square brackets hold a unit even if it is unknown."""
    text = re.sub("(?<=10)(?=[⁻¹²³⁴⁵⁶⁷⁸⁹])", "^", _PRIMES.sub("'", header[:_MAX_HEADER]))
    text = " ".join(unicodedata.normalize("NFKC", text).translate(_PLAIN_MARKS).split())
    for match in reversed(list(_BRACKETED.finditer(text))):
        words = f"{text[: match.start()]} {text[match.end() :]}".strip()
        inner = match[match.lastindex or 0].strip()
        inner = inner[1:-1].strip() if re.fullmatch(r"\([^()]*\)", inner) else inner
        if match[1] is not None:
            if not inner:
                return words, ""
            if is_known(inner) or (words and not re.fullmatch(r"[\d\s,-]+", inner)):
                return words, spelled(inner)
        elif not re.search(r"[/*^_]$", text[: match.start()]) and _is_unit(inner, words):
            return words, spelled(inner)
    trailing = _TRAILING_UNIT.search(text)
    if (
        trailing
        and trailing.start()
        and is_known(unit := trailing[1] or trailing[2])
        and not re.search(r"/\s*cm$", text)
    ):
        return text[: trailing.start()], spelled(unit)
    return text, ""


def _is_unit(inner: str, words: str) -> bool:
    if context := _DOUBTFUL.get(inner.lower()):
        return is_known(inner) and bool(re.search(context, words, re.IGNORECASE))
    if re.fullmatch(r"[a-zA-Z] ?/ ?[a-zA-Z]", inner):  # L/d is a slenderness, not litres a day
        return inner in ("N/m", "m/m", "m/s", "g/L")
    multiple = re.fullmatch(r"[x×*]? ?10(?:\^-?\d+|0+) ?(.+)", inner)
    return is_known(multiple[1] if multiple else inner) or inner.lower() in _COUNTS


def header_of_key(key: object) -> str:
    """The header of a DataFrame's column. The last of several levels may be a unit."""
    parts = [str(part) for part in (key if isinstance(key, tuple) else (key,))]
    parts = [part for part in parts if part and not re.match(r"Unnamed: \d+", part)]
    if len(parts) > 1 and len(parts[-1]) > 1 and is_known(parts[-1]):
        parts[-1] = f"[{parts[-1]}]"
    return " ".join(parts)


def stated_unit(cell: str) -> str:
    """The unit in a cell of a row of units, such as `mm` or `(MPa)`."""
    inner = cell.strip().removeprefix("in ")
    while match := _BRACKETED.fullmatch(inner):
        inner = match[match.lastindex or 0].strip()
    return PURE if inner in ("\u2013", "\u2014") else spelled(inner)


def tidy_label(text: str) -> str:
    """A cell's text on one line, in one Unicode form, without colour codes or control characters."""
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    if text.isprintable():
        return text
    return "".join(filter(str.isprintable, re.sub(r"\x1b\[[\d;]*m", "", text))).strip()


def make_name(words: str) -> str:
    """An identifier: `f'c` is fc, `web width` is web_width, and Greek is spelt out. It may be empty."""
    text = unicodedata.normalize("NFKC", _PRIMES.sub("", words[:_MAX_HEADER]))
    if text.strip() == "#":
        return "No"
    text = "".join(map(_spelled_letter, text))
    parts = re.findall(r"[^\W_]+", "".join(c if f"a{c}".isidentifier() else " " for c in text))
    name = "_".join(parts)
    if name and not name[0].isidentifier():
        name = f"x{name}"
    return name[:MAX_NAME].rstrip("_")


def _spelled_letter(letter: str) -> str:
    greek = re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (?:FINAL )?(\w+)", unicodedata.name(letter, ""))
    if not greek:
        return "_Delta_" if letter == "∆" else "_phi_" if letter in "Øø∅⌀" else letter
    word = greek[2].lower().replace("lamda", "lambda")
    return f"_{word.capitalize() if greek[1] == 'CAPITAL' else word}_"


def name_and_unit(header: str) -> tuple[str, str]:
    """`d [mm]` gives d and mm. A symbol in brackets is the name: `Section depth (h) [in.]` gives h and in."""
    words, unit = split_header(header)
    # In "混凝土强度 fc" the symbol is the name, and the rest explains it.
    if make_name(rest := _EAST_ASIAN.sub(" ", words))[:1].isalpha() and not rest.strip()[:1].isdigit():
        words = rest.strip()
    symbol = re.fullmatch(r"(?=.*\w{4}).{5,}\((\w{1,2}|[^\W\d]\w{0,4}[\d_]\w{0,4})\)", words)
    return make_name(symbol[1] if unit and symbol and not symbol[1][0].isdigit() else words), unit


def distinct(names: Iterable[str], taken: Collection[str] = ()) -> list[str]:
    """The names with repeats numbered: d, d_2, d_3."""
    wanted = list(names)
    used, result = set(taken), []
    for name in wanted:
        free, count = name, 1
        while free in used or (count > 1 and free in wanted):
            count += 1
            free = f"{name}_{count}"
        used.add(free)
        result.append(free)
    return result


def candidates(asked: str, columns: Sequence[L]) -> list[L]:
    """The columns that fit best: by name, by header, by the header's words, and then in any case."""
    asked = " ".join(asked.split())
    if found := [column for column in columns if column.name == asked]:
        return found
    headers = [" ".join(column.header.split()) for column in columns]
    if found := [column for column, header in zip(columns, headers, strict=True) if asked and header == asked]:
        return found
    words, unit = split_header(asked)
    wanted = make_name(words)
    splits = [split_header(header) for header in headers]
    for fold in (str, str.casefold):
        found = [
            column
            for column, (own_words, own_unit) in zip(columns, splits, strict=True)
            if wanted
            and fold(wanted) in (fold(column.name), fold(make_name(own_words)))
            and (not unit or own_unit in ("", unit))
        ]
        if found:
            return found
    return []


def find(asked: str, columns: Sequence[L], role: str) -> L:
    """The one column that `asked` means. `role` says where it was asked for, such as "--target"."""
    # Round brackets that hold no known unit are part of the name, but P still finds "P (t)".
    found = candidates(asked, columns) or [c for c in columns if asked and c.header.partition("(")[0].strip() == asked]
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f"'{asked}' in {role} could be {listed([c.name for c in found], 'or')}. Give one of these.")
    raise InputError(f"'{asked}' in {role} is not a column. {suggestion(asked, columns)}")


def suggestion(asked: str, columns: Sequence[Labelled]) -> str:
    spellings = {text.casefold(): column.name for column in columns for text in (column.header, column.name)}
    close = get_close_matches(asked.casefold()[:_MAX_HEADER], spellings, n=1, cutoff=0.5)
    close = close or [text for text in spellings if asked and text.startswith(asked.casefold())]
    known = f"The columns are {listed([column.name for column in columns], most=30)}."
    return f"Did you mean '{spellings[close[0]]}'? {known}" if close else known


def listed(items: Sequence[object], last: str = "and", most: int = 12) -> str:
    """`a, b and c`, cut short after `most`."""
    words = [str(item) for item in items[:most]]
    if len(items) > most:
        words.append(f"{len(items) - most:,} more")
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def respelled(text: str, names: Collection[str]) -> str:
    """Formula text with `f'c` and Greek letters written as the names that those headers were given."""

    def respell(word: re.Match[str]) -> str:
        name = make_name(word[0])
        return name if word[0] not in names and name in names else word[0]

    if len(text) > MAX_CHARACTERS:
        return text
    return _WORD.sub(respell, re.sub(rf"(?<=[^\W\d]){_PRIMES.pattern}", "", text))


def names_typed(text: str, names: Collection[str]) -> list[str]:
    """Those of `names` that stand in a formula's text, whether or not it parses."""
    words = re.findall(rf"(?<![\w.])({_WORD.pattern})(?!\w*\s*\()", respelled(text, names))
    return [word for word in dict.fromkeys(words) if word in names]


def parse_typed(text: str, names: Collection[str], *, free_names: bool = False) -> Expr:
    """Parse a formula in which a column may be spelt as in its header."""
    return parse(respelled(text, names), names, free_names=free_names)
