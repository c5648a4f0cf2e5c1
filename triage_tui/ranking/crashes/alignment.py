"""Rank groups by how well their stacks align with the query's."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from triage_tui.ranking.overlap import Floats
from triage_tui.ranking.pool import Pool
from triage_tui.ranking.probe import Probe
from triage_tui.ranking.ranker import Detail, Ranker, Weights
from triage_tui.times import DAY
from triage_tui.traces import alignment
from triage_tui.traces.encoding import Encoded, is_signature, shares, telling

_POOL_FRAMES = 20
_POOL_STACKS = 120
# Below this, two stacks share only frames that are common or far from the crash.
_LEAST_ALIGNMENT = 0.03
_DECAY_WITH_DAYS = 0.08


class StackScores(NamedTuple):
    """Each report's best stack against the query's best, from 0 to 1. `starts` cuts them into groups."""

    alignment: Floats
    cosine: Floats
    starts: NDArray[np.intp]


class Closeness(NamedTuple):
    """`days` lie between the query and each group's nearest report."""

    stacks: StackScores
    days: Floats


def pick_by_stack(probe: Probe, limit: int) -> list[int]:
    """The reports that share the query's rarest and innermost frames."""
    index, settings, picked = probe.index, alignment.DEFAULT_SETTINGS, []
    for stack in probe.stacks:
        frames, depths = np.unique(telling(stack), return_index=True)
        # A frame that only the query holds can find nothing.
        useful = index.frame_frequencies(frames) > (not probe.query.is_draft)
        frames, depths = frames[useful], depths[useful]
        idf = -np.log(shares(frames, index.frame_frequencies, index.totals.with_stacks))
        weights = idf**settings.rarity / (depths + 1) ** settings.depth
        heaviest = np.argsort(-weights, kind="stable")[:_POOL_FRAMES]
        clauses = index.postings.weighted("frames", frames[heaviest], weights[heaviest])
        picked += probe.best(clauses, limit // len(probe.stacks))
    return picked


def stack_scores(pool: Pool) -> StackScores:
    probe = pool.probe
    best = np.zeros((2, len(pool.ids)))
    stored = probe.index.stacks(pool.ids, probe.moment) if probe.stacks else []
    if stored:
        row_of = {report_id: row for row, report_id in enumerate(pool.ids)}
        rows = [row_of[report_id] for report_id, _ in stored]
        stacks = _weighted(probe, [stack for _, stack in stored])
        for query in probe.stacks:
            for by_report, by_stack in zip(best, stacks.score(query), strict=True):
                np.maximum.at(by_report, rows, by_stack)
    return StackScores(best[0], best[1], pool.starts)


def alike_groups(stacks: StackScores) -> NDArray[np.bool_]:
    return np.maximum.reduceat(stacks.alignment, stacks.starts) >= _LEAST_ALIGNMENT


def stack_reasons(probe: Probe, report_ids: Sequence[int]) -> dict[int, str]:
    """For those of the reports whose stacks are at all like the query's, how they are alike."""
    stored = probe.index.stacks(report_ids, probe.moment) if probe.stacks else []
    if not stored:
        return {}
    stacks = _weighted(probe, [stack for _, stack in stored])
    scores = np.array([stacks.score(query).alignment for query in probe.stacks])
    best = {stored[place][0]: place for place in scores.max(axis=0).argsort(kind="stable")}
    return {
        report_id: _likeness(
            probe.stacks[scores[:, place].argmax()], np.frombuffer(stored[place][1], np.uint32)
        )
        for report_id, place in best.items()
        if scores[:, place].max() >= _LEAST_ALIGNMENT
    }


def end_to_end(stacks: Sequence[bytes]) -> tuple[Encoded, NDArray[np.intp]]:
    """Stored stacks as one array, and their lengths."""
    frames = np.frombuffer(b"".join(stacks), np.uint32)
    return frames, np.fromiter(map(len, stacks), np.intp, len(stacks)) // frames.itemsize


def _weighted(probe: Probe, stacks: Sequence[bytes]) -> alignment.Pool:
    index = probe.index
    return alignment.Pool(*end_to_end(stacks), index.frame_frequencies, index.totals.with_stacks)


def _likeness(query: Encoded, other: Encoded) -> str:
    signatures = is_signature(query) + is_signature(other)
    ours, theirs = telling(query).tolist(), telling(other).tolist()
    shortest = min(len(ours), len(theirs))
    top = next((depth for depth in range(shortest) if ours[depth] != theirs[depth]), shortest)
    if signatures == 2:
        return "same crash signature" if ours == theirs else "similar crash signature"
    if signatures:
        return "crash signature tops the stack" if top == shortest else "crash signature is in the stack"
    if ours == theirs:
        return "same stack"
    if top > 1:
        return f"top {top} frames match"
    shared = f"{len(set(ours) & set(theirs))} of {len(set(ours))} frames"
    return f"same top frame, {shared} shared" if top else f"{shared} shared"


class Alignment(Ranker[Closeness]):
    """Old bugs often have the very same stack, so among like stacks the nearer in time comes first."""

    name = "alignment"
    columns = ()

    def pick(self, probe: Probe, limit: int) -> Iterable[int]:
        return pick_by_stack(probe, max(_POOL_STACKS, 2 * limit))

    def evidence(self, pool: Pool) -> Closeness:
        filed = pool.probe.filed
        apart = np.minimum.reduceat(np.abs(pool.filed - filed), pool.starts)
        for place, group in pool.linked_places():
            apart[place] = min(abs(when - filed) for when in group.filed)
        return Closeness(stack_scores(pool), apart / DAY)

    def score(self, evidence: Closeness, weights: Weights) -> Floats:
        likeness = np.maximum.reduceat(evidence.stacks.alignment, evidence.stacks.starts)
        return np.where(
            alike_groups(evidence.stacks), likeness * (1 + evidence.days) ** -_DECAY_WITH_DAYS, -np.inf
        )

    def details(self, pool: Pool, evidence: Closeness, weights: Weights, places: list[int]) -> list[Detail]:
        return stack_details(pool, evidence.stacks, places)


def stack_details(pool: Pool, stacks: StackScores, places: list[int]) -> list[Detail]:
    """Each group's best aligned report, with its score and reason."""
    rows = [pool.best_row(place, stacks.alignment) for place in places]
    reasons = stack_reasons(pool.probe, [pool.ids[row] for row in rows])
    return [
        Detail(
            pool.ids[row],
            [reasons.get(pool.ids[row], "few frames shared")],
            {"trace": float(stacks.alignment[row])},
        )
        for row in rows
    ]
