"""The tables and the figure of the benchmark page."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import geometric_mean

from matplotlib.figure import Figure

from benchmarks.laws import LAWS
from benchmarks.ours import EFFORTS, our_name
from benchmarks.problems import SIZES, YARDSTICK
from benchmarks.results import OPERON, RIVALS, Results, best_within
from eqsmith.formulas.expression import size
from eqsmith.formulas.parser import parse

CURVE_SIZES = (10, 15, *SIZES)
_LAW_ERROR, _LAW_LONGER = 0.5, 4


def markdown(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join("| " + " | ".join(map(str, line)) + " |\n" for line in lines)


def errors(results: Results, tables: Sequence[str]) -> str:
    peers = {
        "Operon, best set-up": OPERON,
        **{x: (x,) for x in ("PySR", "gplearn", "XGBoost") if results.has(x, tables)},
    }
    found = {
        (table, limit): [results.ours(table, limit), *(results.best_of(x, table, limit) for x in peers.values())]
        for table in tables
        for limit in SIZES
    }
    ratios = {key: [error / results.best_of(RIVALS, *key) for error in row] for key, row in found.items()}
    columns = range(1 + len(peers))
    rows = [
        [
            f"`{table}`",
            *(" / ".join(f"{found[table, limit][column]:.1f}" for limit in SIZES) for column in columns),
            " / ".join(f"{ratios[table, limit][0]:.2f}" for limit in SIZES),
        ]
        for table in tables
    ]
    means = (
        " / ".join(f"{geometric_mean(ratios[table, limit][column] for table in tables):.3f}" for limit in SIZES)
        for column in columns
    )
    return markdown(["Table", "eqsmith", *peers, "eqsmith / best peer"], [*rows, ["Over the best peer's", *means, ""]])


def _timed(results: Results) -> dict[str, list[str]]:
    """For each label, the method that stands for it at each size."""
    ours = {f"eqsmith, effort {effort:g}": [our_name(limit, effort) for limit in SIZES] for effort in EFFORTS}
    return ours | {peer: [peer] * len(SIZES) for peer in (*RIVALS, "XGBoost") if results.has(peer, YARDSTICK)}


def speeds(results: Results) -> str:
    rows = (
        [
            label,
            " / ".join(dict.fromkeys(f"{results.seconds(method, YARDSTICK):.2f}" for method in methods)),
            " / ".join(f"{results.ratio(x, YARDSTICK, limit):.2f}" for x, limit in zip(methods, SIZES, strict=True)),
        ]
        for label, methods in _timed(results).items()
    )
    return markdown(["Method", "CPU seconds a fit", "Error over the best peer's"], rows)


def laws(results: Results) -> str:
    names, rows = [law.name for law in LAWS], []
    for method in (x for x in (our_name(30), *RIVALS) if results.has(x, names)):
        missed = [
            law.name
            for law in LAWS
            for run in results.runs[method, law.name]
            if best_within(run, size(parse(law.text, law.ranges)) + _LAW_LONGER)["held"] > _LAW_ERROR
        ]
        runs = sum(len(results.runs[method, name]) for name in names)
        listed = ", ".join(missed) if len(missed) < 6 else ""
        rows.append([method, f"{runs - len(missed)} of {runs}", f"{results.seconds(method, names):.1f}", listed])
    return markdown(["Method", "Recovered", "CPU seconds a fit", "Missed, if few"], rows)


def draw(results: Results, path: Path) -> None:
    figure = Figure((10, 3.8), layout="constrained")
    by_size, by_time = figure.subplots(1, 2, sharey=True)
    ours = {"color": "black", "linewidth": 2.2, "marker": "o", "label": "eqsmith"}

    def error(method: str, limit: int) -> float:
        return geometric_mean(results.error(method, table, limit) for table in YARDSTICK)

    by_size.plot(CURVE_SIZES, [error(our_name(limit), limit) for limit in CURVE_SIZES], **ours)
    efforts = [our_name(30, effort) for effort in EFFORTS]
    by_time.plot([results.seconds(x, YARDSTICK) for x in efforts], [error(x, 30) for x in efforts], **ours)
    for peer in (x for x in (*RIVALS, "XGBoost") if results.has(x, YARDSTICK)):
        limits, is_formula = range(10, 31), peer in RIVALS
        label = peer if is_formula else f"{peer} (no formula)"
        (line,) = by_size.plot(limits, [error(peer, x) for x in limits], "-" if is_formula else ":", label=label)
        by_time.plot(results.seconds(peer, YARDSTICK), error(peer, 30), "s", color=line.get_color())
    by_size.set(xlabel="Size limit", ylabel="MAPE on unseen studies, %", xticks=range(10, 31, 5), ylim=(0, None))
    by_time.set(xlabel="CPU seconds a fit, at size 30", xscale="log")
    for axes in (by_size, by_time):
        axes.grid(alpha=0.3)
    figure.legend(*by_size.get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.savefig(path, dpi=110)
