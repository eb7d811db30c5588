"""Options that choose teachers, engines and explanations."""

from dataclasses import dataclass

from eqsmith.data.options import option


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    """Teachers and engines"""

    engine: tuple[str, ...] = option((), "native (the default), pysr, gep, gplearn or lmfit.", "NAME", commas=True)
    template: tuple[str, ...] = option((), "A form to fit, such as 'a*x^b'.", "FORMULA")
    teacher: str = option("xgboost", "The model to distil.", "NAME")
    tune: int = option(0, "Tune the teacher with this many trials.", "N")
    explain: bool = option(False, "Add the slow explanations, SHAP among them.")
