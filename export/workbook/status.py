"""The flag of a member as spreadsheet formulas: hidden lists of its faults, and the cell that reads them."""

from collections import defaultdict

from eqsmith.export import checks
from eqsmith.export.formats import NO_VALUE
from eqsmith.export.workbook.cells import DASH, Calculation, Cell, Value
from eqsmith.export.workbook.printer import quoted
from eqsmith.formulas.formula import Columns
from eqsmith.formulas.printer import number_text
from eqsmith.formulas.quantities import Limit, Variable

STATUS = "the status"
OK, OUTSIDE, FEW_TESTS = "OK", "Outside", "Few tests"
_LONGEST_FORMULA = 8000  # Excel's limit is 8,192

# A condition, and the text to show if it holds.
Case = tuple[str, str]


def first_case(cases: list[Case], otherwise: str) -> str:
    for condition, text in reversed(cases):
        otherwise = f"IF({condition},{text},{otherwise})"
    return otherwise


class Status:
    """Adds its cells to a calculation."""

    def __init__(self, calculation: Calculation) -> None:
        self.calculation = calculation
        self.formula = calculation.formula
        self._mark = calculation.mark
        self._lists: dict[str, tuple[str, set[str]]] = {}  # of each cell: its lead, and the labels up to its end
        for lead, faults in self._faults().items():
            self._add_list(lead, faults)
        calculation.add(Cell(key=STATUS, role="status", template=self._template(), label="Check"), "status")

    def values(self, columns: Columns) -> dict[str, Value]:
        """What every cell shows for one member, whose given inputs are numbers or tested categories."""
        shown = {key: column[0] for key, column in self.calculation.values(columns, 1).items()}
        named = defaultdict(list, {checks.OUTSIDE_RANGE: checks.outside_labels(self.formula, columns, 1)[0]})
        for variable in self.formula.inputs:
            if variable.name not in columns:
                named[self._if_blank(variable)].append(checks.shortened(variable.name))
        for key, (lead, labels) in self._lists.items():
            shown[key] = ", ".join([NO_VALUE, *(label for label in named[lead] if label in labels)])
        return shown | {STATUS: checks.flags(self.formula, columns, 1)[0]}

    def is_outside(self, key: str, limit: Limit) -> str:
        """An undefined value is outside too, once all of its inputs are given."""
        value, (low, high) = self._mark(key), (f"{bound:.15G}" for bound in limit.bounds)
        needed = self.formula.needs(limit.expression)
        given = [item.name for item in self.formula.inputs if item.name in needed and not item.categories]
        otherwise = "FALSE" if given in ([key], []) else self.calculation.all_numbers(given)
        return f"IF(ISNUMBER({value}),OR({value}<{low},{value}>{high}),{otherwise})"

    def is_wrong(self, variable: Variable) -> str:
        """Neither blank nor a number or, for a text input, a tested category."""
        cell = self._mark(variable.name)
        right = self.calculation.known_category(variable.name) if variable.categories else f"ISNUMBER({cell})"
        return f"NOT(OR(ISBLANK({cell}),{right}))"

    def is_beyond(self, key: str, distance: float) -> str:
        return f"N({self._mark(key)})>{number_text(distance).upper()}"

    def _if_blank(self, variable: Variable) -> str:
        return checks.MISSING if variable in self.formula.used_inputs else checks.NOT_CHECKED

    def _faults(self) -> dict[str, list[Case]]:
        faults = defaultdict(list)
        for variable in self.formula.inputs:
            label = checks.shortened(variable.name)
            faults[self._if_blank(variable)].append((f"ISBLANK({self._mark(variable.name)})", label))
            wrong = checks.UNKNOWN_CATEGORY if variable.categories else checks.NOT_A_NUMBER
            faults[wrong].append((self.is_wrong(variable), label))
        for key, limit in self.calculation.limits:
            faults[checks.OUTSIDE_RANGE].append((self.is_outside(key, limit), checks.limit_label(limit)))
        return faults

    def _add_list(self, lead: str, faults: list[Case]) -> None:
        """A dash, then each label whose condition holds. A long list runs on over several cells."""
        pieces = [f'&IF({condition},{quoted(", " + label)},"")' for condition, label in faults]
        template, title = DASH, lead.strip(";: ").capitalize()
        for count, piece in enumerate(pieces, 1):
            template += piece
            if count == len(pieces) or len(template + pieces[count]) > _LONGEST_FORMULA:
                cell = Cell(key=f"{title} {count}", role="helper", template=template, label=title)
                self._lists[self.calculation.add(cell, f"list {title.lower()}")] = (
                    lead,
                    {label for _, label in faults[:count]},
                )
                template = self._mark(cell.key)

    def _naming(self, lead: str) -> list[Case]:
        lists = [self._mark(key) for key, (own, _) in self._lists.items() if own == lead]
        return [(f"LEN({last})>1", f"{quoted(lead)}&MID({last},4,32000)") for last in lists[-1:]]

    def _template(self) -> str:
        regions = list(zip(self.calculation.distances, self.formula.regions, strict=True))
        unchecked = "".join(f'&IF({condition},{text},"")' for condition, text in self._naming(checks.NOT_CHECKED))
        cases = [
            *self._naming(checks.MISSING),
            *self._naming(checks.NOT_A_NUMBER),
            *self._naming(checks.UNKNOWN_CATEGORY),
            (f"NOT(ISNUMBER({self._mark(self.formula.target.name)}))", quoted(checks.UNDEFINED)),
            *self._naming(checks.OUTSIDE_RANGE),
            *((self.is_beyond(key, region.limit), quoted(checks.OUTSIDE_REGION)) for key, region in regions),
            *((self.is_beyond(key, region.sparse), quoted(checks.SPARSE) + unchecked) for key, region in regions),
        ]
        return first_case(cases, quoted(checks.all_clear(self.formula)) + unchecked)
