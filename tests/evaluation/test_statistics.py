import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from triage_tui.evaluation.calibration import Suggestion, calibrate
from triage_tui.evaluation.metrics import NOT_FOUND, mean_average_precision, recall_at
from triage_tui.evaluation.scores import score
from triage_tui.evaluation.statistics import compare, magnitude

samples = st.lists(st.integers(0, 8).map(float), min_size=1, max_size=30)


def test_metrics_by_hand():
    ranks = [1, 2, 10, 1001, NOT_FOUND]
    assert [recall_at(ranks, k) for k in (1, 5, 10)] == [0.2, 0.4, 0.6]
    assert mean_average_precision(ranks) == pytest.approx((1 + 1 / 2 + 1 / 10) / 5)


@given(samples, samples)
def test_u_and_delta_agree_with_brute_force_and_scipy(before, after):
    pairs = [(a > b) - (a < b) for a in after for b in before]
    found = compare(before, after)

    assert found.cliffs_delta == pytest.approx(sum(pairs) / len(pairs))
    assert found.u == pairs.count(1) + pairs.count(0) / 2
    if len({*before, *after}) > 1:
        assert found.p == pytest.approx(stats.mannwhitneyu(before, after, alternative="two-sided").pvalue)


def test_p_agrees_with_counting_every_arrangement():
    # Of the 35 ways to pick three values of seven, two are as extreme as the three largest.
    assert compare([1, 2, 3, 4], [5, 6, 7]).p == pytest.approx(2 / 35)


def test_identical_values_are_no_change():
    found = compare([0.0] * 20, [0.0] * 30)
    assert (found.p, found.cliffs_delta, found.significant) == (1, 0, False)


def test_an_empty_side_gives_a_message_and_no_figures():
    found = compare([1.0], [], "duplicate")
    assert found.missing == "There is no duplicate after the change."
    assert (found.p, found.cliffs_delta, found.after.median, found.before.median) == (None, None, None, 1)


def test_magnitudes_include_their_upper_limits():
    names = [magnitude(delta) for delta in (0.147, -0.148, 0.33, 0.474, -0.475)]
    assert names == ["negligible", "small", "small", "medium", "large"]


def test_intervals_agree_with_scipy_and_differences_are_paired():
    ranks = np.random.default_rng(1).integers(1, 30, 400).astype(float)
    better = np.where(np.arange(400) < 8, 1.0, ranks)
    estimates, [difference] = score({"old": ranks.tolist(), "new": better.tolist()}, seed=0)

    expected = stats.bootstrap([1 / ranks], np.mean, method="percentile", random_state=2).confidence_interval
    assert estimates["old"]["map"].interval == pytest.approx(expected, abs=0.003)
    assert (difference.ranker, difference.losses, difference.wins + difference.ties) == ("new", 0, 400)
    # The rankers' own intervals overlap, yet one is never worse than the other.
    assert estimates["new"]["map"].interval[0] < estimates["old"]["map"].interval[1]
    assert difference.metrics["map"].interval[0] > 0


def test_sampled_originals_count_by_their_weight():
    suggestions = [Suggestion(0.9, True), Suggestion(0.9, False), Suggestion(0.01, True)]
    found = calibrate([*suggestions, Suggestion(0.01, False, weight=17)], duplicates=3)

    assert [(band.reports, band.observed) for band in found.reliability] == [(2, 1 / 18), (2, 0.5)]
    surest, everything = found.precision_coverage
    assert (surest.checked, surest.promised, surest.precision, surest.coverage) == (0.1, 0.9, 0.5, 1 / 3)
    assert (everything.checked, everything.precision, everything.coverage) == (1, 0.1, 2 / 3)
