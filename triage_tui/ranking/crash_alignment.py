"""Rank groups by how well their stacks align with the query's."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from triage_tui.ranking.overlap import Floats
from triage_tui.ranking.pool import Pool
from triage_tui.ranking.probe import Probe
from triage_tui.ranking.ranker import Detail, Ranker, Weights
from triage_tui.traces import alignment

_POOL_FRAMES = 24
_POOL_STACKS = 150


class StackScores(NamedTuple):
    """Each report's best stack against the query's best, from 0 to 1. `starts` cuts them into groups."""

    alignment: Floats
    cosine: Floats
    starts: NDArray[np.intp]


def pick_by_stack(probe: Probe, limit: int) -> list[int]:
    """The reports that share the query's rarest and innermost frames."""
    index, picked = probe.index, []
    for stack in probe.stacks:
        frames, depths = np.unique(stack, return_index=True)
        rarity = np.log((index.totals.with_stacks + 1) / np.maximum(index.frame_frequencies(frames), 0.5))
        weights = np.maximum(rarity, 0.01) / np.sqrt(depths + 1)
        heaviest = np.argsort(-weights, kind="stable")[:_POOL_FRAMES]
        clauses = index.postings.weighted("frames", frames[heaviest], weights[heaviest])
        picked += probe.best(clauses, limit // len(probe.stacks))
    return picked


def stack_scores(pool: Pool) -> StackScores:
    probe, index = pool.probe, pool.probe.index
    best = np.zeros((2, len(pool.ids)))
    stored = index.stacks(pool.ids, probe.moment) if probe.stacks else []
    if stored:
        row_of = {report_id: row for row, report_id in enumerate(pool.ids)}
        rows = [row_of[report_id] for report_id, _ in stored]
        frames = np.frombuffer(b"".join(stack for _, stack in stored), np.uint32)
        lengths = np.array([len(stack) for _, stack in stored]) // frames.itemsize
        stacks = alignment.Pool(frames, lengths, index.frame_frequencies, index.totals.with_stacks)
        for query in probe.stacks:
            for by_report, by_stack in zip(best, stacks.score(query), strict=True):
                np.maximum.at(by_report, rows, by_stack)
    return StackScores(best[0], best[1], pool.starts)


class Alignment(Ranker[StackScores]):
    name = "alignment"
    columns = ()

    def pick(self, probe: Probe, limit: int) -> Iterable[int]:
        return pick_by_stack(probe, max(_POOL_STACKS, 2 * limit))

    def evidence(self, pool: Pool) -> StackScores:
        return stack_scores(pool)

    def score(self, evidence: StackScores, weights: Weights) -> Floats:
        scores = np.maximum.reduceat(evidence.alignment, evidence.starts)
        return np.where(scores > 0, scores, -np.inf)

    def details(self, pool: Pool, evidence: StackScores, weights: Weights, places: list[int]) -> list[Detail]:
        rows = [pool.best_row(place, evidence.alignment) for place in places]
        return [
            Detail(pool.ids[row], ["similar stack"], {"trace": float(evidence.alignment[row])})
            for row in rows
        ]
