"""Retrieval metrics over ranks. A rank starts at 1, and is infinite where the group was not found."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

DEEPEST_RANK = 1000
CUTOFFS = range(1, 21)
NOT_FOUND = float("inf")


def hits(ranks: ArrayLike, k: int) -> NDArray[np.float64]:
    return (np.asarray(ranks, dtype=float) <= k).astype(float)


def reciprocal_ranks(ranks: ArrayLike) -> NDArray[np.float64]:
    return hits(ranks, DEEPEST_RANK) / np.asarray(ranks, dtype=float)


def recall_at(ranks: ArrayLike, k: int) -> float:
    return float(hits(ranks, k).mean())


def recall_curve(ranks: ArrayLike) -> tuple[float, ...]:
    """Recall@1 to Recall@20."""
    return tuple(recall_at(ranks, k) for k in CUTOFFS)


def mean_average_precision(ranks: ArrayLike) -> float:
    """A query has one right group, so its average precision is 1 / rank. Misses count as 0."""
    return float(reciprocal_ranks(ranks).mean())


def per_query(ranks: ArrayLike, metric: str) -> NDArray[np.float64]:
    """The values whose mean is `metric`: "map" or "recall@K"."""
    return reciprocal_ranks(ranks) if metric == "map" else hits(ranks, int(metric.removeprefix("recall@")))
