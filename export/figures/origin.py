"""Where the formula came from: the genes of GEP, and the constants of a template."""

from collections.abc import Iterator
from dataclasses import dataclass

from matplotlib.axes import Axes

from eqsmith.export.figures import marks
from eqsmith.export.figures.canvas import COLUMN, Canvas, Chart
from eqsmith.export.figures.style import BLUE, GREY, ORANGE, text_width
from eqsmith.export.figures.view import Labels
from eqsmith.export.formats import number, share
from eqsmith.formulas.expression import Call, Expr, Neg, Num, Power, Product, Sum, Var
from eqsmith.formulas.insight import FittedConstant, Gene
from eqsmith.formulas.printer import number_text

_LEVEL = 27


@dataclass(frozen=True)
class _Node:
    label: str
    branches: tuple["_Node", ...] = ()

    @property
    def width(self) -> float:
        return max(text_width(self.label) + 14, sum(branch.width for branch in self.branches))

    @property
    def depth(self) -> int:
        return 1 + max((branch.depth for branch in self.branches), default=0)


def genes(found: tuple[Gene, ...], labels: Labels) -> Iterator[Chart]:
    for place, gene in enumerate(found, 1):
        tree = _tree(gene.expression, labels)
        width = max(COLUMN, tree.width + 4)
        canvas = Canvas(_LEVEL * tree.depth + 4, width=width)
        axes = canvas.blank()
        _draw(axes, tree, (width - tree.width) / 2, 0)
        axes.set(xlim=(2, width - 2), ylim=(tree.depth - 0.5, -0.5))
        heading = f"Gene {place}: {share(gene.share)} of the output"
        yield Chart(f"gene-{place}", f"Expression tree of gene {place}", f"{gene.expression}", canvas, heading)
    if len(found) > 1:
        names = [f"Gene {place}" for place in range(1, len(found) + 1)]
        canvas, axes = Canvas.rows(names, "Share of the mean absolute output [%]", pitch=17)
        marks.labelled_bars(axes, [100 * gene.share for gene in found], [share(gene.share) for gene in found])
        yield Chart("gene-shares", "Shares of the genes", "How much each gene gives to the result.", canvas)


def constants(found: tuple[FittedConstant, ...], labels: Labels) -> Iterator[Chart]:
    if not found:
        return
    names = [f"{labels.symbol(constant.name)} = {marks.minus(number(constant.value))}" for constant in found]
    canvas, axes = Canvas.rows(names, "Standard error [% of the value]", pitch=17)
    errors = [constant.standard_error for constant in found]
    lengths = [
        0.0 if error is None else min(100.0, 100 * error / abs(constant.value)) if constant.value else 100.0
        for constant, error in zip(found, errors, strict=True)
    ]
    texts = ["undetermined" if error is None else f"± {number(error, 2)}" for error in errors]
    marks.labelled_bars(axes, lengths, texts, [ORANGE if length >= 50 else BLUE for length in lengths])
    axes.set_xlim(right=1.4 * max(lengths) or 1)
    caption = "A long bar marks a constant that the tests fix poorly. Bars end at 100%."
    yield Chart("constants", "Constants and standard errors", caption, canvas)


def _tree(node: Expr, labels: Labels) -> _Node:
    """With two branches to an operator, as a gene has them."""
    match node:
        case Num(value):
            return _Node(marks.minus(number_text(value)))
        case Neg(Num(value)):
            return _Node(marks.minus(number_text(-value)))
        case Var(name):
            return _Node(labels.symbol(name))
        case Neg(operand):
            return _Node("−", (_tree(operand, labels),))
        case Sum((first, *others)):
            rest = [("−", term.operand) if isinstance(term, Neg) else ("+", term) for term in others]
        case Product((first, *others), divides):
            rest = [("÷" if divisor else "×", factor) for factor, divisor in zip(others, divides[1:], strict=True)]
        case Power(first, exponent):
            rest = [("^", exponent)]
        case Call(function, arguments):
            return _Node(function, tuple(_tree(argument, labels) for argument in arguments))
        case _:
            return _Node("π")
    tree = _tree(first, labels)
    for sign, operand in rest:
        tree = _Node(sign, (tree, _tree(operand, labels)))
    return tree


def _draw(axes: Axes, node: _Node, left: float, level: int) -> float:
    """Draws a node above its branches, and gives its horizontal place."""
    start = left + (node.width - sum(branch.width for branch in node.branches)) / 2
    places = []
    for branch in node.branches:
        places.append(_draw(axes, branch, start, level + 1))
        start += branch.width
    x = (places[0] + places[-1]) / 2 if places else left + node.width / 2
    for place in places:
        axes.plot([x, place], [level, level + 1], color=GREY, linewidth=0.7)
    box = {"boxstyle": "round,pad=0.4", "fc": "#dcebf6" if places else "white", "ec": BLUE, "linewidth": 0.7}
    axes.text(x, level, node.label, ha="center", va="center", bbox=box)
    return x
