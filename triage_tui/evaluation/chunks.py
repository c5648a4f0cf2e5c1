"""Tune and test rankers on one-year chunks, and compare the chunks before a change with those after."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from triage_tui.evaluation.metrics import NOT_FOUND, per_query
from triage_tui.evaluation.periods import SIDES
from triage_tui.evaluation.replay import with_progress
from triage_tui.evaluation.statistics import Comparison, Interval, compare, interval, resampled_means
from triage_tui.progress import Progress
from triage_tui.ranking.examples import Case, gather, outcome
from triage_tui.ranking.finder import Finder
from triage_tui.ranking.ranker import Example, Ranker, Weights

# Each is compared with the one before it.
CHUNK_RANKERS = ("bm25f", "rep", "blend")
CHUNK_METRICS = ("recall@5", "recall@10", "map")
TUNING_QUERIES = 200

Array = NDArray[np.float64]


class Contrast(Struct, frozen=True):
    """`chunks` compares one value a chunk, as the paper does.

    `change` is after minus before with every tested query counted once, and `interval` comes from
    resampling those queries. Unlike the p-value, it does not take overlapping chunks for independent.
    """

    chunks: Comparison
    change: float | None = None
    interval: Interval | None = None


Contrasts = dict[str, dict[str, Contrast]]


@dataclass(eq=False)
class Chunk:
    side: str
    start: int
    end: int
    queries: list[Case]
    ranks: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))

    @property
    def tuning_queries(self) -> int:
        return min(TUNING_QUERIES, len(self.queries) // 2)

    @property
    def tested(self) -> list[Case]:
        return self.queries[self.tuning_queries :]


def run_chunks(finder: Finder, ranker: Ranker[Any], chunks: Sequence[Chunk], progress: Progress) -> None:
    """Fill in a ranker's ranks in every chunk, in one pass through time.

    A query's pool is gathered once for all the chunks that hold it, and kept only until those are tuned.
    """
    holders: dict[int, list[Chunk]] = defaultdict(list)
    for chunk in chunks:
        for case in chunk.queries:
            holders[case.report_id].append(chunk)
    cases = sorted({case.report_id: case for chunk in chunks for case in chunk.queries}.values())
    waiting: dict[Chunk, list[Example]] = defaultdict(list)
    weights: dict[Chunk, Weights] = {}
    for case in with_progress(cases, f"Tuning and testing {ranker.name} on chunks", progress):
        [example] = gather(finder, ranker, [case])
        for chunk in holders[case.report_id]:
            if chunk in weights:
                chunk.ranks[ranker.name].append(outcome(ranker, example, weights[chunk]).rank or NOT_FOUND)
                continue
            waiting[chunk].append(example)
            if len(waiting[chunk]) == chunk.tuning_queries:
                weights[chunk] = ranker.fit(waiting.pop(chunk))


def contrast_chunks(
    chunks: Sequence[Chunk], rankers: Sequence[str], seed: int
) -> tuple[Contrasts, Contrasts]:
    """Each ranker's performance, and its relative improvement over the ranker before it."""
    rng = np.random.default_rng(seed)
    by_chunk: dict[str, Array] = {}
    by_query: dict[str, Array] = {}
    for side in SIDES:
        by_chunk[side], values = _measured([chunk for chunk in chunks if chunk.side == side], rankers)
        # The real sample comes first, and its resamples follow.
        by_query[side] = np.concatenate([values.mean(-1, keepdims=True), resampled_means(values, rng)], -1)

    def contrasts(ranker: int, baseline: int | None = None) -> dict[str, Contrast]:
        return {
            metric: _contrast(
                _chosen(by_chunk, ranker, baseline, row), _chosen(by_query, ranker, baseline, row)
            )
            for row, metric in enumerate(CHUNK_METRICS)
        }

    performance = {ranker: contrasts(place) for place, ranker in enumerate(rankers)}
    improvement = {
        f"{rankers[b]}_over_{rankers[a]}": contrasts(b, a) for a, b in pairwise(range(len(rankers)))
    }
    return performance, improvement


def _measured(chunks: Sequence[Chunk], rankers: Sequence[str]) -> tuple[Array, Array]:
    """Ranker x metric x chunk, and ranker x metric x query: a query's mean over the chunks that tested it."""
    values = [np.array([[per_query(c.ranks[r], m) for m in CHUNK_METRICS] for r in rankers]) for c in chunks]
    ids = [query.report_id for chunk in chunks for query in chunk.tested]
    _, place, times_tested = np.unique(ids, return_inverse=True, return_counts=True)
    totals = np.apply_along_axis(lambda row: np.bincount(place, row), -1, np.concatenate(values, axis=-1))
    return np.stack([value.mean(axis=-1) for value in values], axis=-1), totals / times_tested


def _chosen(sides: Mapping[str, Array], ranker: int, baseline: int | None, metric: int) -> dict[str, Array]:
    """A ranker's values, or its improvement. NaN marks an improvement over a baseline that found nothing."""
    if baseline is None:
        return {side: values[ranker, metric] for side, values in sides.items()}
    bases = {side: values[baseline, metric] for side, values in sides.items()}
    return {
        side: sides[side][ranker, metric] / np.where(base > 0, base, np.nan) - 1
        for side, base in bases.items()
    }


def _contrast(by_chunk: Mapping[str, Array], by_query: Mapping[str, Array]) -> Contrast:
    before, after = (by_chunk[side][~np.isnan(by_chunk[side])].tolist() for side in SIDES)
    comparison = compare(before, after, "chunk in which the baseline found anything")
    changes = by_query["after"] - by_query["before"]
    if np.isnan(changes).any():
        return Contrast(comparison)
    return Contrast(comparison, float(changes[0]), interval(changes[1:]))
