import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score
from statsmodels.stats.proportion import proportion_confint

from gridsift.study.scores import beats_guessing, score, threshold_table, verdicts


def test_scores_agree_with_the_libraries():
    y, predicted = np.random.default_rng(0).choice(3, (2, 200), p=[0.7, 0.2, 0.1])
    scored = score(y, predicted)
    assert scored.balanced_accuracy == pytest.approx(balanced_accuracy_score(y, predicted))
    wilson = proportion_confint((y == predicted).sum(), 200, method="wilson")
    assert scored.interval == pytest.approx(wilson, abs=1e-4)


def test_copies_of_a_row_do_not_narrow_the_interval():
    y, predicted = np.random.default_rng(0).integers(0, 2, (2, 40))
    units = np.repeat(np.arange(40), 25)
    copied = score(y[units], predicted[units], units)
    assert copied.interval == pytest.approx(score(y, predicted).interval, abs=0.005)


def test_a_few_units_that_agree_leave_the_interval_wide():
    y, units = np.zeros(3500, dtype=int), np.arange(3500) // 500
    low, high = score(y, (np.arange(3500) % 20 == 0).astype(int), units).interval
    assert low < 0.7 < 0.95 < high


@pytest.mark.parametrize("size", [2, 3, 30])
def test_units_with_their_classes_in_one_order_can_show_skill(size):
    rows = np.arange(300)
    y = rows % size * min(size, 3) // size
    assert beats_guessing(y, y[None], rows // size)
    assert not beats_guessing(y, np.random.default_rng(0).permutation(y)[None], rows // size)


def test_the_threshold_table_counts_each_outcome():
    y, probabilities = np.array([0, 0, 1, 1]), np.array([[9, 1], [3, 7], [4, 6], [2, 8]]) / 10
    table = threshold_table(y, probabilities.argmax(axis=1), probabilities.max(axis=1), 2)
    rows = {row.threshold: row for row in table}
    assert (rows[0].answered, rows[0].accuracy) == (1, 0.75)
    assert (rows[0.7].misses, rows[0.7].false_alarms, rows[0.7].withheld) == (
        [1, 0],
        [0, 1],
        [0, 1],
    )
    assert (rows[0.75].answered, rows[0.75].accuracy, rows[0.99].accuracy) == (0.5, 1, None)


def test_a_verdict_follows_the_mean_probabilities():
    probabilities = np.array([[0.4, 0.6], [0.4, 0.6], [1, 0], [1, 0]])
    assert verdicts(np.array([0, 0, 0, 1]), probabilities, np.array([5, 5, 5, 9])).tolist() == [
        1,
        0,
    ]


def test_answers_below_a_guess_do_not_beat_it():
    y = np.arange(3).repeat(200)
    answers = np.where(np.arange(600) % 5, 3, y)  # never a class of the test rows, or right
    assert not beats_guessing(y, answers[None], np.arange(600))
