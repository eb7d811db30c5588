"""Sample runs and random formulas, shared by the tests of every exported file."""

import subprocess
from dataclasses import replace
from io import BytesIO

import numpy as np
import openpyxl
import pytest

from eqsmith.data.dataset import with_range
from eqsmith.data.scored import ScoredTests
from eqsmith.fitting.statistics import score
from eqsmith.formulas.evidence import Design, DesignValue, Proof, StudyBias, Trend
from eqsmith.formulas.expression import UNARY_FUNCTIONS, Call, Neg, Num, Pi, Power, Product, Sum, Var, as_expr, call
from eqsmith.formulas.formula import Formula, with_features
from eqsmith.formulas.insight import Origin, TeacherScore, Teaching
from eqsmith.formulas.parser import parse
from eqsmith.formulas.quantities import Feature, Interval, Limit, Lookup, Region, Variable
from eqsmith.formulas.record import Assessment, Comparison, Note, Provenance, Record, Validation

# Names that some target language takes for a cell, a keyword, a function, a constant or each other.
AWKWARD_NAMES = (
    *("E", "I", "N", "S", "beta", "gamma", "lambda", "lambda_", "rho1", "phi1", "fc1", "R", "C", "C1_x", "RC", "R1C1"),
    *("d", "D", "_x", "rho_", "fc", "f_c", "e", "min", "abs", "sqrt", "math", "Math", "None", "TRUE", "class", "this"),
    *("var", "NaN", "constructor", "__proto__", "float", "value", "k_1", "ρ", "µ", "μ", "σ_c", "длина", "强度", "Höhe"),
)
HOSTILE_TEXTS = ("=1+1", "</script><b>", r"\input{x}", '"""', "Kim & Park #2", "rho_%")


def _random_expression(rng, names, depth):
    def pick(options):
        return options[rng.integers(len(options))]

    def operands():
        return tuple(_random_expression(rng, names, depth - 1) for _ in range(rng.integers(2, 4)))

    def operand():
        return _random_expression(rng, names, depth - 1)

    if depth == 0 or rng.random() < 0.1:
        constant = pick([Pi(), Num(2.0), Num(0.18), Num(1.25e-5), Num(12.5), Num(round(rng.uniform(0.1, 9), 3))])
        return Var(pick(names)) if rng.random() < 0.7 else constant
    match pick(["sum", "sum", "product", "product", "power", "power", "call", "call", "extreme", "negative"]):
        case "sum":
            return Sum(tuple(Neg(term) if rng.random() < 0.3 else term for term in operands()))
        case "product":
            factors = operands()
            return Product(factors, (False, *(bool(rng.random() < 0.5) for _ in factors[1:])))
        case "power":
            fixed = [*map(as_expr, (2, 3, -1, -2, 0, 0.5, 0.4, 0.2, -0.2)), Num(1.0) / 3, Num(2.0) / 3, -(Num(1.0) / 3)]
            return Power(operand(), pick([*fixed, Var(pick(names)), Neg(Var(pick(names)))]))
        case "call":
            function, argument = pick(UNARY_FUNCTIONS), operand()
            # A wave of a huge angle has no digits left to compare.
            bounded = function in ("sin", "cos", "tan")
            return Call(function, (call("atan", argument) * 0.9 if bounded else argument,))
        case "extreme":
            return Call(pick(["min", "max"]), operands())
    return Neg(operand())


def _random_formula(seed, points=12):
    rng = np.random.default_rng(seed)
    target, feature, *names = map(str, rng.choice(AWKWARD_NAMES, 6, replace=False))
    columns = {name: np.round(rng.uniform(0.2, 4, points), 3) for name in names}
    for column in columns.values():
        special = rng.random(points) < 0.25
        column[special] = rng.choice([0.0, -8.0, -0.7, 1.0], special.sum())
    formula = Formula(
        target=Variable(name=target, unit="kN"),
        expression=_random_expression(rng, [feature, *names], int(rng.integers(2, 5))),
        inputs=tuple(Variable(name=name, low=0.5, high=3.8) for name in names),
        features=(Feature(name=feature, expression=_random_expression(rng, names, 1)),),
    )
    return formula, columns


def _record_of(formula, **provenance):
    entry = Assessment(formula=formula, origin=Origin(engine="typed"))
    origin = Provenance(version="0.1.0", **provenance)
    return Record(front=(entry,), size=formula.size, recommended=formula.size, provenance=origin)


def _region(inputs, columns):
    axes = tuple(map(Region.coordinate, inputs))
    points = np.column_stack([np.log(columns[v.name]) if v.low > 0 else columns[v.name] for v in inputs])
    whitening = np.linalg.inv(np.linalg.cholesky(np.cov(points.T)))
    rows = tuple(tuple(map(float, row[: n + 1])) for n, row in enumerate(whitening))
    region = Region(axes, tuple(map(float, points.mean(0))), rows, 0.0, 0.0)
    distance = region.distance(columns)
    return replace(region, sparse=float(np.quantile(distance, 0.95)), limit=float(distance.max()) * (1 + 1e-9))


def _designs(names):
    scatter = Feature(name="V_rt", expression=parse("sqrt((0.15*0.4)^2 + (0.03*d/(d + 200))^2)", names))
    total = Feature(name="Q", expression=parse("sqrt(ln(1 + V_rt^2 + 0.13^2))", ["V_rt"]))
    values = tuple(
        DesignValue(
            name=name,
            label=label,
            expression=parse(f"1.01*V*exp(-{k}*Q - Q^2/2)", ["V", "Q"]),
            share_below=below,
            share_allowed=allowed,
        )
        for name, label, k, below, allowed in [
            ("V_k", "Characteristic resistance", 1.64, 0.042, 0.05),
            ("V_d", "Design resistance", 3.04, 0.0, 0.001),
        ]
    )
    design = Design(
        standard="EN 1990 Annex D",
        parameters={"b": 1.01, "V_delta": 0.13, "gamma_M": 1.22},
        enter={"fc": "mean", "d": "nominal"},
        steps=(scatter, total),
        values=values,
        notes=("The scatter of inputs in production was given by the user.",),
    )
    return (design,)


def _sample_run(rows=120, *, hostile=False):
    rng = np.random.default_rng(7)
    depth = np.round(np.exp(rng.uniform(np.log(150), np.log(900), rows)))
    columns = {
        "d": depth,
        "bw": np.round(depth * rng.uniform(0.3, 0.7, rows)),
        "a": np.round(depth * rng.uniform(1, 3, rows)),
        "fc": np.round(rng.uniform(20, 90, rows), 1),
        "rho_l": np.round(rng.uniform(0.5, 3, rows), 2),
        "rho_v": np.round(rng.uniform(0, 0.8, rows) * (rng.random(rows) < 0.6), 2),
        "L": np.round(depth * rng.uniform(6, 9, rows), -1),
        "shape": rng.choice(np.array(["rectangular", "=1+1" if hostile else "T"], dtype=object), rows),
    }
    units = {"d": "mm", "bw": "mm", "a": "mm", "fc": "MPa", "rho_l": "%", "rho_v": "%", "L": "mm", "shape": ""}
    headers = {name: f"{name} [{unit}]" if unit else name for name, unit in units.items()}
    headers |= dict(zip(units, HOSTILE_TEXTS, strict=False)) if hostile else {}
    shapes = tuple(sorted(set(columns["shape"])))
    inputs = tuple(
        with_range(
            Variable(name=name, unit=unit, header=headers[name], categories=shapes * (name == "shape")), columns[name]
        )
        for name, unit in units.items()
    )
    feature = Feature(name="a_d", unit="-", expression=parse("a/d", units), description="Shear span over depth")
    feature = with_range(feature, with_features(columns, (feature,))["a_d"])
    slender = columns["bw"] / columns["d"]
    names = [*units, "a_d", "k_shape"]
    texts = [
        "0.00215*bw*d",
        "0.00046*bw*d*sqrt(fc)/a_d^0.7",
        "0.00021*k_shape*bw*d*(1 + sqrt(200/d))*(rho_l*fc)^(1/3)*(1 + 0.9*rho_v)/a_d^0.7",
    ]
    base = Formula(
        target=Variable(name="V", unit="kN", header="V [kN]"),
        expression=parse(texts[-1], names),
        inputs=inputs,
        features=(feature,),
        lookups=(Lookup("k_shape", "shape", dict(zip(shapes, (1.15, 1.0), strict=True))),),
        ratios=(Limit(parse("bw/d", units), float(slender.min()), float(slender.max())),),
        regions=(_region(inputs[:6], columns), _region(inputs[:7], columns)),
        interval=Interval(0.81, 1.24),
    )
    labels = (
        [*HOSTILE_TEXTS] if hostile else ["Kong 1970", "Müller 1994", "Tan 1995", "Oh 2001", "Yang 2003", "Li 2010"]
    )
    group = rng.integers(len(labels), size=rows)
    studies = np.array(labels, dtype=object)[group]
    y = np.round(base.evaluate(columns) * np.exp(rng.normal(0, 0.12, rows)), 1)
    base = replace(base, target=with_range(base.target, y))
    front, held_out = [], {}
    for text in texts:
        formula = replace(base, expression=parse(text, names), lookups=base.lookups * ("k_shape" in text))
        predicted = formula.evaluate(columns)
        held = held_out[formula.size] = predicted * np.exp(rng.normal(0, 0.04, rows))
        by_study = {label: score(y[studies == label], held[studies == label]) for label in sorted(set(studies))}
        entry = Assessment(
            formula=formula,
            origin=Origin(engine="native"),
            in_sample=score(y, predicted),
            held_out=score(y, held),
            mape_range=(0.9 * score(y, held).mape, 1.1 * score(y, held).mape),
            proofs=(
                Proof(claim="finite", outcome="proved", message="It is finite over the tested ranges."),
                Proof(claim="positive", outcome="proved", message="It is positive over the tested ranges."),
            ),
            trends=(Trend("d", -0.08, False), Trend("fc", 0.24, True)),
            biases=tuple(StudyBias(label, own.n, own.mean, own.mape) for label, own in by_study.items()),
            designs=_designs(names) if text == texts[-1] else (),
        )
        front.append(entry)
    teacher = y * np.exp(rng.normal(0, 0.14, rows))
    record = Record(
        front=tuple(front),
        size=base.size,
        recommended=base.size,
        provenance=Provenance(
            version="0.1.0",
            title=" ".join(HOSTILE_TEXTS) if hostile else "Shear strength of beams",
            table="beams.csv",
            sha256="5f" * 32,
            rows=rows,
            simulated=True,
        ),
        validation=Validation(by_study=True, studies=len(labels), folds=5),
        comparisons=(Comparison("Simple rule", front[0].formula, front[0].in_sample),),
        teaching=Teaching(
            teacher="xgboost",
            reference=parse("bw*d", names),
            scores=(TeacherScore(name="xgboost", held_out=score(y, teacher)),),
            fidelity=score(teacher, base.evaluate(columns)),
            weight=0.3,
            helped=True,
        ),
        notes=(Note("dropped_rows", "Row 9 was left out: it has no value of fc.", (9,)),),
    )
    tests = ScoredTests(
        columns=columns,
        y=y,
        rows=np.delete(np.arange(2, rows + 3), 7),
        studies=studies,
        folds=group % 5 + 1,
        held_out=held_out,
        teachers={"xgboost": teacher},
    )
    return record, tests


@pytest.fixture(scope="session")
def random_formula():
    """`random_formula(seed)` gives a Formula with awkward names, and columns that hold undefined points."""
    return _random_formula


@pytest.fixture(scope="session")
def record_of():
    """`record_of(formula, **provenance)` gives the barest Record: no tests, statistics or proofs."""
    return _record_of


@pytest.fixture(scope="session")
def sample_run():
    """`sample_run(rows=120, hostile=False)` gives a rich Record and its ScoredTests, of simulated beams.

    It has a text input, a dropped input (L), a zero input, a feature, a ratio, regions and design values.
    With `hostile`, the headers, the studies, the title and one category are `hostile_texts`.
    """
    return _sample_run


@pytest.fixture(scope="session")
def hostile_texts():
    return HOSTILE_TEXTS


@pytest.fixture(scope="session")
def formula_of():
    """`formula_of("3*x + 5", x=(1, 9))` gives a Formula for y, whose inputs have those tested ranges or None."""

    def build(text, /, **ranges):
        ends = {name: map(float, span) if span else (None, None) for name, span in ranges.items()}
        inputs = tuple(Variable(name=name, low=low, high=high) for name, (low, high) in ends.items())
        return Formula(target=Variable(name="y"), expression=parse(text, list(ranges)), inputs=inputs)

    return build


@pytest.fixture
def short_batch(monkeypatch):
    """Spares a test the time of writing and reading hundreds of empty rows."""
    monkeypatch.setattr("eqsmith.export.workbook.batch.ROWS", 16)


@pytest.fixture(scope="session")
def recalculate(libreoffice, tmp_path_factory):
    """Takes workbooks as openpyxl holds them, which is without stored values, and gives LibreOffice's values."""
    profile = tmp_path_factory.mktemp("libreoffice").as_uri()

    def run(*books):
        folder = tmp_path_factory.mktemp("books")
        paths = [folder / f"{number}.xlsx" for number in range(len(books))]
        for book, path in zip(books, paths, strict=True):
            book.save(path)
        command = [libreoffice, f"-env:UserInstallation={profile}", "--headless", "--convert-to", "xlsx"]
        subprocess.run([*command, "--outdir", folder / "done", *paths], check=True, capture_output=True)
        return [openpyxl.load_workbook(folder / "done" / path.name, data_only=True) for path in paths]

    return run


class Workbooks:
    """Finds things in formula.xlsx as a reader would: by their labels."""

    @staticmethod
    def open(content, **settings):
        return openpyxl.load_workbook(BytesIO(content), **settings)

    @staticmethod
    def beside(sheet, label):
        """The cell to the right of the first label that is, or begins with the words, `label`."""
        return next(row[1] for row in sheet.iter_rows() if f"{row[0].value} ".startswith(f"{label} "))

    @staticmethod
    def column(sheet, title):
        """The cells under a title, with or without its unit, on the Batch or the Tests sheet."""
        header = next(row for row in sheet.iter_rows() if row[0].value in ("Member", "Statistic"))
        top = next(cell for cell in header[1:] if title in (cell.value, str(cell.value).partition(" [")[0]))
        return [sheet.cell(row, top.column) for row in range(top.row + 1, sheet.max_row + 1)]

    def paste(self, book, columns):
        for name, values in columns.items():
            for cell, value in zip(self.column(book["Batch"], name), list(values), strict=False):
                cell.value = value
        return book

    def read(self, sheet, title, count):
        return [cell.value for cell in self.column(sheet, title)[:count]]

    def numbers(self, sheet, title, count):
        return np.array([x if isinstance(x, int | float) else np.nan for x in self.read(sheet, title, count)])


@pytest.fixture(scope="session")
def books():
    return Workbooks()


@pytest.fixture(scope="session")
def function_in():
    """The one function that the text of a formula.py defines."""

    def load(source):
        module = {"__name__": "formula"}
        exec(compile(source, "formula.py", "exec"), module)
        (function,) = (item for item in module.values() if getattr(item, "__module__", "") == "formula")
        return function

    return load


@pytest.fixture(scope="session")
def compile_latex(pdflatex, tmp_path_factory):
    """Compiles a document, and gives the log and the path of the PDF."""

    def run(source):
        path = tmp_path_factory.mktemp("latex") / "formula.tex"
        path.write_text(source, encoding="utf-8")
        command = [pdflatex, "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", path.name]
        done = subprocess.run(command, cwd=path.parent, capture_output=True, check=False)
        log = done.stdout.decode(errors="replace")
        assert done.returncode == 0, log[-1500:]
        return log, path.with_suffix(".pdf")

    return run
