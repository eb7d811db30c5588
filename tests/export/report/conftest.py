"""A real browser, and a run that has the data for every figure."""

from dataclasses import replace

import numpy as np
import pytest

from eqsmith.export.report import report_files
from eqsmith.fitting.statistics import score
from eqsmith.formulas import insight
from eqsmith.formulas.parser import parse


@pytest.fixture(scope="module")
def tab(chromium):
    api = pytest.importorskip("playwright.sync_api")
    with api.sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(offline=True)
        events = []
        page.on("pageerror", lambda error: events.append(str(error)))
        page.on("console", lambda message: events.append(message.text))
        page.on("request", lambda request: events.append(request.url))
        yield page, events


@pytest.fixture
def open_page(tab, tmp_path):
    """Opens a page from a file. The test fails on any script error or further request."""
    page, events = tab
    events.clear()
    file = tmp_path / "report.html"

    def opened(html, width=1280, height=800):
        file.write_bytes(html)
        page.emulate_media(media="screen")
        page.set_viewport_size({"width": width, "height": height})
        page.goto(file.as_uri())
        return page

    yield opened
    assert set(events) == {file.as_uri()}


def _teaching(record, tests, rng):
    predictions, scores = {}, []
    for name, scatter in (("xgboost", 0.14), ("gaussian-process", 0.11), ("decision-tree", 0.3)):
        predicted = predictions[name] = tests.y * np.exp(rng.normal(0, scatter, len(tests.y)))
        trials = tuple({"max_depth": float(depth), "eta": eta} for depth in (2, 4, 6) for eta in (0.03, 0.1, 0.3))
        own = insight.TeacherScore(
            name=name,
            held_out=score(tests.y, predicted),
            fitted=score(tests.y, np.sqrt(predicted * tests.y)),
            fold_r2=tuple(score(tests.y[tests.folds == k], predicted[tests.folds == k]).r2 for k in range(1, 6)),
            settings={"max_depth": 4, "kernel": "rbf"},
            tuning=tuple(rng.uniform(11, 18, len(trials))) * (name == "xgboost"),
            trials=trials * (name == "xgboost"),
            importances={"d": rng.random(), "fc": rng.random(), "a": rng.random()},
        )
        scores.append(own)
    predictions["gaussian-process" + insight.LOWER] = predictions["gaussian-process"] * 0.84
    predictions["gaussian-process" + insight.UPPER] = predictions["gaussian-process"] * 1.19
    return replace(record.teaching, scores=tuple(scores)), predictions


def _explanations(formula, tests, rng):
    numeric = {name: column for name, column in tests.columns.items() if column.dtype.kind == "f"}
    held = {name: float(np.median(column)) for name, column in numeric.items()}

    def teacher(**varied):
        mean = formula.evaluate({**held, **varied, "shape": np.array("rectangular")})
        return mean * np.exp(rng.normal(0, 0.02, mean.shape))

    spans = {name: np.linspace(column.min(), column.max(), 12) for name, column in numeric.items()}
    sweeps = tuple(
        insight.Sweep(
            input=name,
            held={other: value for other, value in held.items() if other != name},
            values=tuple(span),
            teacher=(None, *teacher(**{name: span[1:]})),
            tested=tuple(1 < place < 9 for place in range(12)),
        )
        for name, span in spans.items()
    )
    d, fc = np.meshgrid(spans["d"], spans["fc"])
    surface = insight.Surface(
        x="d",
        y="fc",
        held={name: value for name, value in held.items() if name not in ("d", "fc")},
        x_values=tuple(spans["d"]),
        y_values=tuple(spans["fc"]),
        teacher=tuple(map(tuple, teacher(d=d, fc=fc))),
        tested=tuple(map(tuple, d + 4 * fc < 900)),
    )
    powers = {"d": 1.5, "bw": 1.0, "a": -0.7, "fc": 1 / 3, "rho_l": 1 / 3}
    shap = {name: power * np.log(numeric[name] / held[name]) for name, power in powers.items()}
    for values in shap.values():
        values[::7] = np.nan
    means = {name: float(np.nanmean(np.abs(values))) for name, values in shap.items()}
    correlations = tuple(map(tuple, np.corrcoef([*numeric.values(), tests.y])))
    explanations = insight.Explanations(
        names=(*numeric, "V"),
        pearson=correlations,
        spearman=correlations,
        inflation={"d": 7.5, "bw": None, "fc": 1.1},
        importances=tuple(
            insight.Importance(method, means, dict.fromkeys(means, 0.02) if method == "permutation" else {})
            for method in ("permutation", "SHAP", "built-in")
        ),
        shap_base=float(np.log(np.median(tests.y))),
        shap_of="the logarithm of the teacher's prediction",
        shap_logarithmic=True,
        interactions={"d": "fc", "a": "a_d"},
        sweeps=sweeps,
        surface=surface,
        audit=(
            insight.DirectionAudit("a", None, "decreasing", "decreasing"),
            insight.DirectionAudit("fc", "increasing", "mixed", "increasing"),
        ),
    )
    return explanations, shap


@pytest.fixture(scope="session")
def full_run(sample_run):
    """Simulated beams with hostile names, and made-up teachers, explanations, genes and constants."""
    record, tests = sample_run(hostile=True)
    rng = np.random.default_rng(3)
    teaching, predictions = _teaching(record, tests, rng)
    explanations, shap = _explanations(record.formula, tests, rng)
    names = list(tests.columns)
    origin = insight.Origin(
        engine="gep",
        template="a1*d^a2 + a3",
        constants=tuple(
            insight.FittedConstant(*constant) for constant in (("a1", 0.21, 0.02), ("a2", -0.7, 0.4), ("a3", 1, None))
        ),
        genes=(
            insight.Gene(parse("sqrt(fc - 2*rho_l)*bw/(d^0.25 + pi)", names), 0.8),
            insight.Gene(parse("-3*max(a, -d)", names), 0.2),
        ),
    )
    record = replace(
        record,
        front=(*record.front[:-1], replace(record.shown, origin=origin)),
        teaching=teaching,
        explanations=explanations,
        comparisons=(replace(record.comparisons[0], name="</script><b> $x^$ ../"),),
    )
    return record, replace(tests, teachers=predictions, shap=shap)


@pytest.fixture(scope="session")
def full_files(full_run):
    return report_files(*full_run)
