"""The whole way from tests to a shortlist of formulas. Validation repeats all of it in each fold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from eqsmith.data.dataset import Dataset
from eqsmith.data.study import Study
from eqsmith.fitting.categories import Categories
from eqsmith.fitting.choice import Ranked, Shortlist, rank
from eqsmith.fitting.distillation import distillation_set, teacher_weight
from eqsmith.fitting.engines import engines_for
from eqsmith.fitting.engines.native import scout
from eqsmith.fitting.finishing import Finisher, with_numbers_folded, within_bounds
from eqsmith.fitting.sampling import sample_rows
from eqsmith.fitting.task import Candidate, Task, carry_on
from eqsmith.fitting.teachers import Teacher, train_teachers
from eqsmith.formulas.expression import Expr, Num, size

# A larger table is sampled for the search, and for the constants of all formulas but the chosen one.
SEARCH_ROWS = 2000
FRONT_ROWS = 20_000
_REFERENCE_SIZE = 15


@dataclass(frozen=True)
class Discovery:
    shortlist: Shortlist
    untaught: Shortlist  # from the first search, which had no teacher
    teachers: tuple[Teacher, ...]
    reference: Expr  # as it is shown
    teacher_weight: float
    categories: Categories


def discover(dataset: Dataset, study: Study, heartbeat: Callable[[], None] = carry_on) -> Discovery:
    categories = Categories.of(dataset)
    on_sample, on_many, on_all = (
        Finisher(dataset, sample_rows(dataset, rows, study.seed), categories, heartbeat)
        for rows in (SEARCH_ROWS, FRONT_ROWS, len(dataset))
    )
    plain = categories.divided_out(on_sample.tests)
    searched = replace(study, max_size=max(1, study.max_size - 2 * len(categories.lookups)))

    def ranked(candidates: Sequence[Candidate]) -> list[Ranked]:
        variants = (held for candidate in candidates for held in within_bounds(with_numbers_folded(candidate), dataset))
        small = (x for x in variants if x.template or size(categories.to_print(x.expression)) <= study.max_size)
        return rank(small, on_sample)

    scouted = scout(plain, searched, study.seed, heartbeat)
    untaught = Shortlist(ranked(scouted), on_sample)
    # Trees cannot extrapolate, so a small formula carries the scale of a member for them.
    small = None if dataset.reference else untaught.best(min(_REFERENCE_SIZE, study.max_size // 2))
    # Rounding depends on the units, and nothing that steers the search may.
    reference = small.unrounded if small else dataset.reference or Num(1.0)
    teachers = train_teachers(categories.divided_out(dataset), reference, study, study.seed, heartbeat)
    weight = teacher_weight(untaught.least_loss)
    task = Task(
        dataset=plain,
        study=searched,
        **distillation_set(plain, teachers[0].predict, weight, study.seed)._asdict(),
        reference=reference,
        teacher=teachers[0].predict,
        seed=study.seed,
        scouted=scouted,
        heartbeat=heartbeat,
    )
    candidates = [candidate for engine in engines_for(study) for candidate in engine(task)]
    shortlist = Shortlist(ranked(candidates), on_many, on_all if len(dataset) > FRONT_ROWS else None)
    return Discovery(
        shortlist, untaught, teachers, small.formula.expression if small else reference, weight, categories
    )
