"""Options that choose teachers, engines and explanations."""

from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Interval

from eqsmith.data.options import option

Setting = bool | int | float | str


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    """Teachers and engines"""

    teacher: tuple[str, ...] = option(
        (), "The model to distil: xgboost by default. Of several, or 'all', the best is taken.", "NAME", commas=True
    )
    distil: str = option("", "Of several teachers, the one to distil in place of the best.", "NAME")
    teacher_settings: dict[str, dict[str, Setting]] = option({}, "Fixed settings, by teacher.", cli=False)
    tune: Annotated[int, Interval(ge=0, le=10_000)] = option(0, "Tune each teacher with this many trials.", "N")
    tune_folds: Annotated[int, Interval(ge=1, le=5)] = option(5, "The inner folds that judge a trial.", cli=False)
    sampler: Literal["tpe", "gp", "grid"] = option("tpe", "How to choose the trials: tpe, gp or grid.", "NAME")
    tune_over: dict[str, dict[str, tuple[Setting, ...]]] = option(
        {}, "The values to try for each setting, by teacher.", cli=False
    )

    explain: bool = option(False, "Add the slow explanations, SHAP among them.")
    surface: tuple[str, ...] = option((), "The two inputs of the teacher's response surface.", "X,Y", commas=True)
    hold: dict[str, float] = option(
        {}, "Where sweeps and surfaces hold an input; its median if not given.", "NAME=VALUE", commas=True
    )
    span: dict[str, tuple[float, float]] = option({}, "The range of an input in sweeps and surfaces.", cli=False)

    engine: tuple[str, ...] = option((), "native (the default), pysr, gep, gplearn or lmfit.", "NAME", commas=True)
    template: tuple[str, ...] = option((), "A form to fit, such as 'a*x^b' or 'rankine(L/D)'.", "FORMULA")
    start: dict[str, float] = option({}, "The starting value of a template's constant.", "NAME=VALUE", commas=True)
    bounds: dict[str, tuple[float, float]] = option({}, "The bounds of a template's constant.", cli=False)
    separable: tuple[str, ...] = option(
        (), "Give twice: a feature or a form for each factor of a fit to the teacher's surface.", "FORMULA"
    )
    separable_power: Annotated[float, Interval(gt=0, le=10)] = option(
        1.0, "A fixed exponent on the product of the two factors.", cli=False
    )
    genes: Annotated[int, Interval(ge=1, le=10)] = option(2, "The number of genes of gep.", "N")
    head_length: Annotated[int, Interval(ge=1, le=30)] = option(5, "The head length of each gene.", "N")
    linking: Literal["+", "-", "*", "/"] = option("+", "The operator that joins the genes.", "OPERATOR")
    population: Annotated[int, Interval(ge=10, le=100_000)] = option(
        400, "The population of gep and gplearn.", cli=False
    )
