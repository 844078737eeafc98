import itertools
import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from arena.referee.ranking import Placing, head_to_head, rank
from arena.wire.errors import ArenaError


def test_no_entrants_give_no_placings():
    assert rank([]) == []
    assert head_to_head([]).p_values.shape == (0, 0)


def test_before_any_drop_everyone_is_first_with_zero():
    assert rank([[], [], []]) == [Placing(1, 0.0, (0.0, 1.0), (1, 3))] * 3


def test_lone_entrant_is_certainly_first():
    (placing,) = rank([[0.25, 0.75]])
    assert (placing.rank, placing.score, placing.rank_range) == (1, 0.5, (1, 1))


def test_one_drop_orders_entrants_but_proves_nothing():
    assert rank([[0.0], [1.0]]) == [Placing(2, 0.0, (0.0, 1.0), (1, 2)), Placing(1, 1.0, (0.0, 1.0), (1, 2))]


def test_equal_means_share_a_rank_and_the_next_is_skipped():
    placings = rank([[0.0, 0.25], [1.0, 0.5], [0.75, 0.75], [1.0, 1.0]])
    assert [placing.rank for placing in placings] == [4, 2, 2, 1]


def test_rounding_error_does_not_split_a_tie():
    first, second = rank([[0.1 + 0.2] * 10, [0.3] * 10])
    assert first == second
    assert (first.rank, first.rank_range) == (1, (1, 2))


def test_one_cell_in_a_million_on_one_drop_breaks_a_tie():
    assert [placing.rank for placing in rank([[1.0] * 199 + [1 - 1e-6], [1.0] * 200])] == [2, 1]


def test_rounding_error_does_not_fake_a_variance():
    better, worse = [0.3, 0.7, 0.9, 0.4], [0.2, 0.6, 0.8, 0.3]
    assert len({a - b for a, b in zip(better, worse, strict=True)}) > 1
    assert head_to_head([better, worse]).p_values[0, 1] == 1 / 8
    assert rank([[0.1 + 0.2, 0.3]])[0].interval == pytest.approx(rank([[0.3, 0.3]])[0].interval)


@pytest.mark.parametrize(("drops", "ranges"), [(5, [(1, 2), (1, 2)]), (6, [(1, 1), (2, 2)])])
def test_constant_lead_is_clear_from_six_drops(drops, ranges):
    assert [placing.rank_range for placing in rank([[1.0] * drops, [0.0] * drops])] == ranges


def test_small_steady_lead_is_clear_although_drops_differ_widely():
    scores = [[0.12, 0.53, 0.92, 0.33, 0.72, 0.23], [0.1, 0.5, 0.9, 0.3, 0.7, 0.2]]
    assert [placing.rank_range for placing in rank(scores)] == [(1, 1), (2, 2)]


def test_rank_range_spans_the_entrants_that_cannot_be_told_apart():
    scores = [[0.9, 0.8, 0.85, 0.95] * 2, [0.8, 0.9, 0.9, 0.85] * 2, [0.1, 0.15, 0.1, 0.12] * 2]
    assert [placing.rank_range for placing in rank(scores)] == [(1, 2), (1, 2), (3, 3)]


@pytest.mark.parametrize("drops", [3, 12, 60])
def test_p_values_are_scipys_paired_t_with_a_floor_and_holms_correction(drops):
    scores = np.random.default_rng(drops).normal(np.linspace(0.3, 0.7, 5)[:, None], 0.05, (5, drops))
    tests = sorted(
        (max(stats.ttest_rel(scores[i], scores[j]).pvalue, stats.binomtest(drops, drops).pvalue), i, j)
        for i, j in itertools.combinations(range(5), 2)
    )
    pairs = head_to_head(scores.tolist())
    expected = 0
    for place, (raw, i, j) in enumerate(tests):
        expected = min(1, max(expected, raw * (len(tests) - place)))
        assert pairs.p_values[i, j] == pairs.p_values[j, i] == pytest.approx(expected, rel=1e-9)
        assert pairs.differences[i, j] == pytest.approx(np.mean(scores[i] - scores[j]))


def test_nearly_equal_differences_are_no_clearer_than_equal_ones():
    assert head_to_head([[1.0, 0.999, 1.0], [0.0] * 3]).p_values[0, 1] == 1 / 4


def test_drawn_drops_are_no_evidence():
    pairs = head_to_head([[1.0] * 5 + [0.5] * 3, [0.0] * 5 + [0.5] * 3])
    assert (pairs.wins.tolist(), pairs.p_values[0, 1]) == ([[0, 5], [0, 0]], 1 / 16)


def test_erratic_leader_never_has_a_worse_range_than_a_steady_second():
    erratic, steady, last = [1.0] * 7 + [0.0] * 3, [0.6] * 10, [0.5] * 10
    assert head_to_head([erratic, steady, last]).p_values[1, 2] < 0.05
    assert [placing.rank_range for placing in rank([erratic, steady, last])] == [(1, 3), (1, 3), (2, 3)]


def test_interval_is_students_clipped_to_possible_scores():
    middling, erratic = [0.4, 0.5, 0.45, 0.6], [0.0, 1.0, 1.0, 0.0]
    placings = rank([middling, erratic])
    assert placings[0].interval == pytest.approx(stats.ttest_1samp(middling, 0).confidence_interval())
    assert placings[1].interval == (0.0, 1.0)


@pytest.mark.parametrize("score", [0, 1])
def test_unvarying_scores_get_the_exact_binomial_interval_not_a_point(score):
    assert rank([[score] * 6])[0].interval == pytest.approx(stats.binomtest(6 * score, 6).proportion_ci())


LUCK = {
    "fine": lambda rng, shape: rng.normal(0.6, 0.1, shape).clip(0, 1),
    "skewed": lambda rng, shape: rng.beta(8, 1, shape),
    "tenths": lambda rng, shape: rng.binomial(10, 0.8, shape) / 10,
    "pass or fail": lambda rng, shape: rng.integers(0, 2, shape),
    "nothing or nearly all": lambda rng, shape: rng.integers(0, 2, shape) * rng.uniform(0.9, 1, shape),
}


@pytest.mark.parametrize("luck", LUCK)
@pytest.mark.parametrize("shape", [(2, 2), (2, 8), (8, 3), (30, 4), (8, 20)])
@pytest.mark.slow
def test_equal_agents_are_told_apart_in_about_five_percent_of_tournaments(luck, shape):
    rng = np.random.default_rng(0)
    false_alarms = [
        (head_to_head(LUCK[luck](rng, shape).tolist()).p_values < 0.05).any() for _ in range(1000)
    ]
    assert np.mean(false_alarms) <= 0.075  # 5%, and 3.5 standard errors of the simulation.


def test_thousand_entrants_are_ranked_by_mean_and_within_their_ranges():
    scores = np.random.default_rng(0).normal(np.linspace(0.3, 0.7, 1000)[:, None], 0.05, (1000, 50))
    placings = rank(scores.tolist())
    assert [placing.rank for placing in placings] == stats.rankdata(-scores.mean(axis=1), "min").tolist()
    assert all(placing.rank_range[0] <= placing.rank <= placing.rank_range[1] for placing in placings)


@pytest.mark.parametrize("scores", [[[0.5], [0.5, 0.5]], [[float("nan")]], [[1.5]], [[-0.1]]])
def test_impossible_scores_are_refused(scores):
    with pytest.raises(ArenaError, match="score"):
        rank(scores)


def test_importing_the_module_does_not_import_scipy():
    code = "import sys, arena.referee.ranking; print('scipy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
