"""Runs an example: its tables, study files and results gather in one folder, which is delivered whole."""

import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from importlib import import_module
from importlib.resources import files
from pathlib import Path
from typing import Any

import pandas as pd

import eqsmith
from eqsmith.data.study import Study
from eqsmith.data.study_file import study_for
from eqsmith.export.folder import staged
from eqsmith.fitting.teachers.options import how_to_install, is_installed
from eqsmith.formulas.record import Record
from eqsmith.studies.page import Fit, Page

RECIPE_FOLDER = "recipe"
COMPARISON_FILE = "comparison.html"


@dataclass
class Workspace:
    name: str
    folder: Path
    full: bool
    options: dict[str, Any]  # the user's, for every fit
    announce: Callable[[str], None] | None
    fits: list[Fit] = field(default_factory=list)  # the files of the first are at the top
    omissions: list[str] = field(default_factory=list)  # what could not be run, and why

    def table(self, file: str, frame: pd.DataFrame) -> None:
        """Put a table where the study files look for it."""
        frame.to_csv(self._recipe(file), index=False, lineterminator="\n")

    def study(self, file: str, full: str = "") -> Study:
        """One of the example's study files. With --full, the file `full` overrides its settings."""
        path = self._copy(file)
        changes = tomllib.loads(self._copy(full).read_text(encoding="utf-8")) if full else {}
        study = study_for(path, **((changes if self.full else {}) | self.options))
        return replace(study, teacher=self._installed(study.teacher))

    def fit(self, file: str, *, full: str = "", pick: Callable[[Record], int] | None = None) -> Fit:
        """`eqsmith fit` on that study. `pick` gives the size of the formula to write."""
        study = self.study(file, full)
        if self.announce:
            self.announce(study.title)
        options = dict(vars(study))
        result = eqsmith.fit(options.pop("table"), progress=self.announce is not None, **options)
        if pick:
            result = replace(result, record=result.record.pick(pick(result.record)))
        place = Path(file).stem if self.fits else "."
        saved = result.save(self.folder / place, force=True)
        self.fits.append(Fit(result, place, frozenset(figure.stem for figure in saved.glob("figures/*.svg"))))
        return self.fits[-1]

    def _copy(self, file: str) -> Path:
        path = self._recipe(file)
        path.write_bytes(files(f"eqsmith.studies.{self.name}").joinpath(file).read_bytes())
        return path

    def _recipe(self, file: str) -> Path:
        (self.folder / RECIPE_FOLDER).mkdir(exist_ok=True)
        return self.folder / RECIPE_FOLDER / file

    def _installed(self, teachers: tuple[str, ...]) -> tuple[str, ...]:
        absent = [name for name in teachers if not is_installed(name)]
        note = f"Left out, as not installed: {', '.join(absent)}. {how_to_install(*absent)}"
        if absent and note not in self.omissions:
            self.omissions.append(note)
        return tuple(name for name in teachers if name not in absent)


def run_example(
    name: str,
    out: Path | None = None,
    *,
    force: bool = False,
    full: bool = False,
    announce: Callable[[str], None] | None = None,
    **options: Any,
) -> Workspace:
    """Write an example's folder, or nothing. With `announce`, it gets each fit's title and progress is shown."""
    with staged(out, force, f"{name}-example") as stage:
        work = Workspace(name, stage.folder, full, options, announce)
        page: Page = import_module(f"eqsmith.studies.{name}").run(work)
        closing = page.section("About this page")
        closing.say(
            "Mean and CoV are of test/predicted. The paper's figures are for its own table and split.",
            f"The folder {RECIPE_FOLDER} holds the tables and the commented study files: copy one for your own tests.",
        )
        closing.bullets(work.omissions)
        (work.folder / COMPARISON_FILE).write_text(page.html(), encoding="utf-8")
    work.folder = stage.destination
    return work
