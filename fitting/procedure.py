"""The whole way from tests to a shortlist of formulas. Validation repeats all of it in each fold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from eqsmith.data.dataset import Dataset
from eqsmith.data.study import Study
from eqsmith.fitting.categories import Categories
from eqsmith.fitting.choice import Shortlist, rank
from eqsmith.fitting.distillation import distillation_set
from eqsmith.fitting.engines import engines_for
from eqsmith.fitting.engines.native import scout
from eqsmith.fitting.finishing import Finisher, with_numbers_folded, within_bounds
from eqsmith.fitting.loss import K
from eqsmith.fitting.sampling import sample_rows
from eqsmith.fitting.task import Candidate, Task, carry_on
from eqsmith.fitting.teachers import Teacher, train_teachers
from eqsmith.formulas.expression import Expr, Num, size

SEARCH_ROWS = 2000


@dataclass(frozen=True)
class Discovery:
    shortlist: Shortlist
    untaught: Shortlist  # from the first search, which had no teacher
    teachers: tuple[Teacher, ...]
    reference: Expr
    teacher_weight: float
    categories: Categories


def discover(dataset: Dataset, study: Study, heartbeat: Callable[[], None] = carry_on) -> Discovery:
    categories = Categories.of(dataset)
    sample = sample_rows(dataset, SEARCH_ROWS, study.seed)
    on_sample, on_all = Finisher(sample, categories), Finisher(dataset, categories)
    plain = categories.divided_out(sample)
    searched = replace(study, max_size=max(1, study.max_size - 2 * len(categories.lookups)))

    def shortlist(candidates: Sequence[Candidate], max_size: int) -> Shortlist:
        variants = (held for candidate in candidates for held in within_bounds(with_numbers_folded(candidate), dataset))
        fitting = (x for x in variants if x.template or size(categories.to_print(x.expression)) <= max_size)
        return Shortlist(rank(fitting, on_sample), on_all, on_sample.loss.size_price)

    scouted = scout(plain, searched, study.seed, heartbeat)
    untaught = shortlist(scouted, study.max_size)
    reference = dataset.reference or _reference(untaught, K.get("refsize", 15))
    teachers = train_teachers(categories.divided_out(dataset), reference, study, study.seed, heartbeat) if K["teach"] else ()
    weight = K["teach"]
    predict = teachers[0].predict if weight else None
    if K.get("com"):
        from eqsmith.formulas.evaluator import evaluate
        from eqsmith.formulas.expression import as_expr, substitute
        best = sorted(untaught.ranked, key=lambda e: e.score + K.get("cp", 0.5) * untaught.size_price * e.size)[: K["com"]]
        members = [substitute(e.candidate.expression, {n: as_expr(c.value) for n, c in e.candidate.constants.items()}) for e in best]
        own = teachers[0].predict
        def predict(cols):
            with np.errstate(all="ignore"):
                logs = np.log([evaluate(m, cols) * np.ones(len(next(iter(cols.values())))) for m in members])
                return np.exp((1 - K["xw"]) * np.nanmedian(logs, axis=0) + K["xw"] * np.log(own(cols)))
    distilled = distillation_set(plain, predict, weight, study.seed)
    task = Task(
        dataset=plain,
        study=searched,
        **distilled._asdict(),
        reference=reference,
        teacher=predict,
        seed=study.seed,
        scouted=scouted,
        heartbeat=heartbeat,
    )
    candidates = [candidate for engine in engines_for(study) for candidate in engine(task)]
    K["last"] = predict, distilled
    return Discovery(shortlist(candidates, study.max_size), untaught, teachers, reference, weight, categories)


def _reference(untaught: Shortlist, max_size: int) -> Expr:
    from eqsmith.formulas.expression import as_expr, substitute

    small = [entry for entry in untaught.ranked if entry.size <= max_size and entry.score < np.inf]
    if not small:
        return Num(1.0)
    best = min(small, key=lambda entry: entry.score + untaught.size_price * entry.size).candidate
    return substitute(best.expression, {name: as_expr(constant.value) for name, constant in best.constants.items()})
