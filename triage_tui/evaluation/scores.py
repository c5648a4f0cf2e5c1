"""Sum up the ranks that rankers gave to the same queries."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
from msgspec import Struct

from triage_tui.evaluation.metrics import CUTOFFS, per_query
from triage_tui.evaluation.statistics import Interval, interval, resampled_means

METRICS = (*(f"recall@{k}" for k in CUTOFFS), "map")
HEADLINE = ("recall@1", "recall@5", "recall@10", "recall@20", "map")


class Estimate(Struct, frozen=True):
    """A mean over queries, with its 95% bootstrap interval."""

    value: float
    interval: Interval


class Difference(Struct, frozen=True):
    """`ranker` minus `baseline`, query by query. A win is a query that `ranker` ranked better."""

    ranker: str
    baseline: str
    metrics: dict[str, Estimate]
    wins: int
    ties: int
    losses: int


def score(
    ranks: Mapping[str, Sequence[float]], seed: int
) -> tuple[dict[str, dict[str, Estimate]], list[Difference]]:
    """Each ranker's metrics, and each pair's differences with the better ranker first."""
    values = np.array([[per_query(found, metric) for metric in METRICS] for found in ranks.values()])
    means = dict(zip(ranks, values.mean(axis=-1), strict=True))
    resampled = dict(zip(ranks, resampled_means(values, np.random.default_rng(seed)), strict=True))
    differences = []
    for ranker, baseline in combinations(sorted(ranks, key=lambda name: -means[name][-1]), 2):
        gains = _estimates(means[ranker] - means[baseline], resampled[ranker] - resampled[baseline])
        ours, theirs = np.array(ranks[ranker]), np.array(ranks[baseline])
        wins, ties, losses = (int(tally.sum()) for tally in (ours < theirs, ours == theirs, ours > theirs))
        differences.append(Difference(ranker, baseline, {m: gains[m] for m in HEADLINE}, wins, ties, losses))
    return {ranker: _estimates(means[ranker], resampled[ranker]) for ranker in ranks}, differences


def _estimates(means: np.ndarray, resampled: np.ndarray) -> dict[str, Estimate]:
    return {
        metric: Estimate(float(means[row]), interval(resampled[row])) for row, metric in enumerate(METRICS)
    }
