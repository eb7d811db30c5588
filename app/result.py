"""What `fit` and `check` return."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from eqsmith import __version__
from eqsmith.data.dataset import Dataset
from eqsmith.data.scored import ScoredTests
from eqsmith.data.study import Study
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.record import Provenance, Record


@dataclass(frozen=True, repr=False)
class Result:
    record: Record
    tests: ScoredTests | None = None
    study: Study | None = None

    @property
    def formula(self) -> Formula:
        return self.record.formula

    def save(self, out: str | PathLike[str] | None = None, *, force: bool = False, no_data: bool = False) -> Path:
        """Write every file, or none, and return the folder. Without `out`, a new folder is made."""
        from eqsmith.export.folder import write_files

        folder = None if out is None else Path(out)
        return write_files(self.record, self.tests, self.study, folder, force=force, no_data=no_data)

    def __repr__(self) -> str:
        return "\n".join([str(self.formula), *self._account()])

    def _repr_latex_(self) -> str:
        return self.formula._repr_latex_()

    def _repr_html_(self) -> str:
        from html import escape

        from eqsmith.export.typeset import mathml

        return "".join(f"<p>{part}</p>" for part in (mathml(self.formula), *map(escape, self._account())))

    def _account(self) -> list[str]:
        from eqsmith.export import account

        return list(filter(None, (account.simulated_label(self.record), account.headline(self.record))))


def provenance_of(dataset: Dataset, study: Study) -> Provenance:
    return Provenance(
        version=__version__,
        title=study.title,
        table=dataset.table_name,
        sha256=dataset.sha256,
        rows=len(dataset),
        seed=study.seed,
        simulated=study.simulated,
    )
