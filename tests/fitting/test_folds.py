import numpy as np
import pytest

from eqsmith.data.prepare import from_arrays
from eqsmith.data.study import make_study
from eqsmith.fitting.folds import main_folds, other_splits
from eqsmith.formulas.errors import InputError


def specimens(studies=20):
    """Every specimen was tested twice."""
    random = np.random.default_rng(0)
    x = np.repeat(random.uniform(1, 9, (200, 2)), 2, axis=0)
    groups = np.repeat(np.arange(200) % studies, 2)
    return from_arrays(x, x[:, 0] * random.uniform(0.9, 1.1, 400), groups), groups


def test_studies_stay_whole_in_folds_of_like_size():
    dataset, studies = specimens()
    folds = main_folds(dataset, 0)
    assert np.bincount(folds).tolist() == [0, 80, 80, 80, 80, 80]
    assert all(len(set(folds[studies == study])) == 1 for study in range(20))
    assert (folds == main_folds(dataset, 0)).all()
    assert (folds != main_folds(dataset, 1)).any()


def test_no_further_split_by_default():
    assert other_splits(specimens()[0], make_study()) == {}


@pytest.mark.parametrize(
    ("kind", "count", "size"),
    [("random", 5, 80), ("leave-one-study-out", 20, 20), ("repeated", 3, 60), ("stratified", 3, 60)],
)
def test_no_split_separates_twins(kind, count, size):
    (splits,) = other_splits(specimens()[0], make_study(split=kind, repeats=3, test_share=0.15)).values()
    assert len({tuple(held) for held in splits}) == count
    for held in splits:
        assert len(held) == size
        assert set(held) == set(held ^ 1)


def test_a_stratified_split_takes_alike_from_every_level_of_strength():
    dataset, _ = specimens()
    (splits,) = other_splits(dataset, make_study(split="stratified")).values()
    for held in splits:
        counts, _ = np.histogram(dataset.y[held], np.quantile(dataset.y, np.linspace(0, 1, 5)))
        assert np.abs(counts - 20).max() <= 4


def test_leaving_out_a_study_needs_studies():
    with pytest.raises(InputError, match="five or more studies"):
        other_splits(specimens(studies=3)[0], make_study(split="leave-one-study-out"))
