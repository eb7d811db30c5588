"""The Tests sheet: each test with its live prediction, live statistics and a chart."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xlsxwriter.utility import xl_range_abs

from eqsmith.data.scored import ScoredTests, has_ratios, spaced
from eqsmith.export import account
from eqsmith.export.formats import NO_VALUE, one_line, titled
from eqsmith.export.workbook.cells import DASH, Calculation, Value
from eqsmith.export.workbook.sheet import GREY, NAVY, RULE, Book, Sheet, cell_format, number_format, row_formulas

# The statistics and the chart stand to the left of the table.
_PANEL = (27, 18, 20, 2)
_TEST, _RATIO, _RESIDUAL = "the test", "the ratio", "the residual"


def write_tests(book: Book, calculation: Calculation, tests: ScoredTests | None) -> None:
    if tests is None:
        sheet = Sheet(book, "Tests", [100])
        sheet.masthead(calculation.record, "This workbook holds no test rows. The About sheet has the statistics.")
    else:
        _Tests(book, calculation, tests).write()


class _Tests(Sheet):
    def __init__(self, book: Book, calculation: Calculation, tests: ScoredTests) -> None:
        super().__init__(book, "Tests", [*_PANEL, 7, 24 if tests.studies is not None else 12, *[12] * 6])
        self.calculation, self.tests = calculation, tests
        self.record, self.target = calculation.record, calculation.formula.target
        self.chosen = spaced(len(tests.y), account.MAX_SHOWN_TESTS)
        self.count = len(self.chosen)
        self.y = tests.y[self.chosen]
        inputs = {name: column[self.chosen] for name, column in tests.columns.items()}
        self.values = calculation.values(inputs, self.count)
        self.predicted = np.broadcast_to(calculation.formula.evaluate(inputs), self.count)
        self.has_ratios = has_ratios(tests.y)
        self.columns: dict[str, int] = {}

    def write(self) -> None:
        self.masthead(self.record, account.headline(self.record), account.shown_tests_note(len(self.tests.y)))
        self.gap()
        self.header, self.first = self.row, self.row + 1
        self.last = self.header + self.count
        self.grid.set_row(self.header, 48)
        self._table()
        self._statistics()
        self._chart()
        self.grid.freeze_panes(self.first, 0)
        self.grid.set_landscape()
        self.grid.repeat_rows(self.header)

    def _table(self) -> None:
        tests, target, calculation = self.tests, self.target, self.calculation
        prediction = calculation.cells[target.name]
        result = cell_format(prediction, target, self.values[target.name][0])
        self._data("the row", "Row", tests.rows, width=7)
        if tests.studies is not None:
            self._data("the study", "Study", tests.studies, width=24)
        self._data(_TEST, titled(f"Test {target.name}", target.unit), tests.y)
        live = {
            target.name: (titled("Predicted", target.unit), prediction.template, result),
            **self._errors(result),
        }
        for key in live:
            self._add_column(key, live[key][0], 15)
        if (held_out := tests.held_out.get(self.record.size)) is not None:
            self._data("the held out", titled("Held-out prediction", target.unit), held_out, num_format=result)
        if tests.folds is not None:
            self._data("the fold", "Fold", tests.folds, width=7)
        for variable in calculation.formula.inputs:
            self._data(variable.name, titled(variable.name, variable.unit), tests.columns[variable.name])
        for cell in calculation.of_role("step"):
            live[cell.key] = (cell.label, cell.template, cell_format(cell, target, self.values[cell.key][0]))
            self._add_column(cell.key, titled(cell.label, cell.unit))
        formulas = row_formulas(calculation, self.columns)
        for key, (_, template, format_) in live.items():
            formula_of, style = formulas(template), self.style("number", num_format=format_)
            for row, value in enumerate(self.values[key], self.first):
                self.calculate(row, self.columns[key], formula_of(row), value, style)

    def _errors(self, result_format: str) -> dict[str, tuple[str, str, str]]:
        """The title, template and number format of each column that sets a prediction against its test."""
        test, predicted = self.calculation.mark(_TEST), self.calculation.mark(self.target.name)
        # As in the record, a test with no prediction counts as one predicted to be zero.
        self.values[_RESIDUAL] = (self.y - np.nan_to_num(self.predicted)).tolist()
        title = titled("Test minus predicted", self.target.unit)
        errors = {_RESIDUAL: (title, f"{test}-N({predicted})", result_format)}
        if not self.has_ratios:
            return errors
        with np.errstate(all="ignore"):
            self.values[_RATIO] = [_or_dash(ratio) for ratio in (self.y / self.predicted).tolist()]
        return {_RATIO: ("Test / predicted", f"IFERROR({test}/N({predicted}),{DASH})", "0.000"), **errors}

    def _add_column(self, key: str, title: str, width: float = 13, align: str = "right") -> int:
        column = self.columns[key] = len(_PANEL) + len(self.columns)
        self.grid.set_column(column, column, width)
        self.put(
            self.header, column, title, self.style("heading", text_wrap=True, align=align, indent=int(align == "left"))
        )
        return column

    def _data(self, key: str, title: str, values: NDArray[Any], width: float = 13, **changes: Any) -> None:
        is_text = values.dtype.kind not in "fiu"
        column = self._add_column(key, title, width, "left" if is_text else "right")
        style = self.style("label", indent=1) if is_text else self.style("number", **changes)
        for row, value in enumerate(values[self.chosen].tolist(), self.first):
            self.put(row, column, value, style)

    def _area(self, key: str) -> str:
        return xl_range_abs(self.first, self.columns[key], self.last, self.columns[key])

    def _statistics(self) -> None:
        held_out, unit = self.record.shown.held_out, self.target.unit
        titles = [f"{account.in_sample_label(self.record)}, live", account.held_out_label(self.record) * bool(held_out)]
        self.put(self.header, 0, "Statistic", self.style("heading"))
        for column, title in enumerate(titles, 1):
            self.put(self.header, column, title, self.style("heading", text_wrap=True, align="right"))
        self.row = self.first
        for field, (label, formula, value, format_) in self._figures(unit).items():
            style = self.style("number", num_format=format_)
            self.put(self.row, 0, label, self.style("label"))
            self.calculate(self.row, 1, f"=IFERROR({formula},{DASH})", _or_dash(value), style)
            stored = getattr(held_out, field, None)
            self.put(self.row, 2, stored / 100 if field == "mape" and stored else stored, style)
            self.row += 1

    def _figures(self, unit: str) -> dict[str, tuple[str, str, float, str]]:
        """The label, formula, value and number format of each statistic, by its name in the record."""
        test, residual = self._area(_TEST), self._area(_RESIDUAL)
        n, errors = f"COUNT({test})", np.array(self.values[_RESIDUAL])
        figures = {"n": ("Tests", n, float(self.count), "0")}
        with np.errstate(all="ignore"):
            if self.has_ratios:
                ratio, ratios = self._area(_RATIO), np.array([x for x in self.values[_RATIO] if x != NO_VALUE])
                mean = ratios.sum() / np.float64(len(ratios))
                cov = ratios.std(ddof=1) / abs(mean) if len(ratios) > 1 else math.nan
                a20 = f'COUNTIFS({ratio},">="&0.799999999999,{ratio},"<="&1.200000000001)/{n}'
                mape = f"SUMPRODUCT(ABS({residual}/{test}))/{n}"
                figures |= {
                    "mean": ("Mean of test/predicted", f"AVERAGE({ratio})", mean, "0.000"),
                    "cov": ("CoV of test/predicted", f"STDEV({ratio})/ABS(AVERAGE({ratio}))", cov, "0.000"),
                    "mape": ("Mean absolute error (MAPE)", mape, np.abs(errors / self.y).mean(), "0.0%"),
                    "a20": ("Within 20% (a20)", a20, (np.abs(ratios - 1) <= 0.2 + 1e-12).sum() / self.count, "0%"),
                }
            r2, rmse = 1 - np.mean(errors**2) / self.y.var(), np.sqrt(np.mean(errors**2))
        size = number_format(float(rmse))
        return figures | {
            "r2": ("R²", f"1-SUMSQ({residual})/DEVSQ({test})", r2, "0.000"),
            "rmse": (titled("RMSE", unit), f"SQRT(SUMSQ({residual})/{n})", rmse, size),
            "mae": (titled("MAE", unit), f"SUMPRODUCT(ABS({residual}))/{n}", np.abs(errors).mean(), size),
        }

    def _chart(self) -> None:
        top, target = self.row + 1, self.target
        scale = _scale(np.concatenate([self.y, self.predicted[np.isfinite(self.predicted)]]))
        # The ends of the line of equality lie under the chart.
        for row, end in enumerate((scale["min"], scale["max"]), top + 1):
            self.put(row, 1, end, self.style("plain", num_format=";;;"))
        ends = ["Tests", top + 1, 1, top + 2, 1]
        chart = self.book.workbook.add_chart({"type": "scatter"})
        points = {
            "name": "Tests",
            "categories": f"=Tests!{self._area(_TEST)}",
            "values": f"=Tests!{self._area(target.name)}",
            "marker": {"type": "circle", "size": 4, "fill": {"color": "#3B6CB7"}, "border": {"color": NAVY}},
        }
        chart.add_series(points)
        line = {"line": {"color": GREY, "width": 1}, "marker": {"type": "none"}}
        chart.add_series({"name": "Predicted = test", "categories": ends, "values": ends, **line})
        for set_axis, word in ((chart.set_x_axis, "Test"), (chart.set_y_axis, "Predicted")):
            name = one_line(titled(f"{word} {target.name}", target.unit))
            gridlines = {"visible": True, "line": {"color": RULE, "width": 0.5}}
            look = {"num_format": "General", "name_font": {"bold": False}, "major_gridlines": gridlines}
            set_axis({"name": name, "crossing": "min", **scale, **look})
        simulated = ", simulated" * self.record.provenance.simulated
        title = (
            f"Predicted against test, {'in-sample' if self.record.shown.origin.was_fitted else 'all tests'}{simulated}"
        )
        chart.set_title({"name": title, "name_font": {"size": 11, "color": NAVY}})
        chart.set_legend({"none": True})
        chart.set_chartarea({"border": {"color": RULE}})
        chart.set_size({"width": 7 * sum(_PANEL[:3]) + 14, "height": 440})
        self.grid.insert_chart(top, 0, chart, {"description": title})


def _scale(values: NDArray[Any]) -> dict[str, float]:
    """Round ends for both axes, which are logarithmic where the values span decades."""
    low, high = float(values.min()), float(values.max())
    if low > 0 and high > 30 * low:
        below, above = (10.0 ** math.floor(math.log10(end)) for end in (low, high))
        top = next(above * step for step in (2, 5, 10) if above * step >= high)
        return {"min": below * (5 if low >= 5 * below else 1), "max": top, "log_base": 10}
    low, high = min(low, 0), max(high, 0)
    step = 10.0 ** math.floor(math.log10(high - low or 1))
    step /= 2 if high - low < 4 * step else 1
    return {"min": step * math.floor(low / step), "max": step * math.ceil(high / step), "major_unit": step}


def _or_dash(value: float) -> Value:
    return float(value) if math.isfinite(value) else NO_VALUE
