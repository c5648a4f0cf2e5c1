"""Rank groups by how well their hidden Markov models explain the query's stack."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from triage_tui.mirror.groups import FOREVER
from triage_tui.ranking.crashes.alignment import (
    StackScores,
    alike_groups,
    end_to_end,
    pick_by_stack,
    stack_details,
    stack_scores,
)
from triage_tui.ranking.crashes.models import background, load_models, stacks_of_groups
from triage_tui.ranking.overlap import Floats
from triage_tui.ranking.pool import Pool
from triage_tui.ranking.probe import Probe
from triage_tui.ranking.ranker import Detail, Ranker, Weights
from triage_tui.traces import hmm

_POOL_STACKS = 150


class Likelihoods(NamedTuple):
    """`hmm` has a score a group. `stacks` tells which member to show."""

    hmm: Floats
    stacks: StackScores


def hmm_scores(pool: Pool, places: Sequence[int]) -> Floats:
    """One score for each group at `places`; NaN where it or the query has no stack.

    A group without a current model is scored by the one-state model of the stacks that it had then.
    """
    probe = pool.probe
    scores = np.full(len(places), np.nan)
    if not probe.stacks:
        return scores
    groups = [pool.group(place) for place in places]
    stacks = stacks_of_groups(probe.index, [group.members for group in groups], probe.moment)
    large = {g.head: own for g, own in zip(groups, stacks, strict=True) if len(own) >= hmm.FEWEST_TRACES}
    # Even having a model that fits an earlier moment would betray that the group never grew afterwards.
    models = load_models(probe.index, large) if large and probe.moment == FOREVER else {}
    rows_by_states: dict[int, list[int]] = {}
    for row, group in enumerate(groups):
        if group.head in models:
            rows_by_states.setdefault(len(models[group.head].start), []).append(row)
    batches = [
        (rows, hmm.Batch([models[groups[row].head] for row in rows])) for rows in rows_by_states.values()
    ]

    frames, lengths = end_to_end([b"".join(own) for own in stacks])
    for query in probe.stacks:
        chance = background(probe.index, query)
        explained = hmm.one_state_scores(query, chance, frames, lengths)
        for rows, batch in batches:
            explained[rows] = batch.scores(query, chance)
        scores = np.fmax(scores, explained)
    return np.where(lengths > 0, scores, np.nan)


class Hmm(Ranker[Likelihoods]):
    name = "hmm"
    columns = ()

    def pick(self, probe: Probe, limit: int) -> Iterable[int]:
        return pick_by_stack(probe, max(_POOL_STACKS, 2 * limit))

    def evidence(self, pool: Pool) -> Likelihoods:
        return Likelihoods(hmm_scores(pool, range(len(pool.heads))), stack_scores(pool))

    def score(self, evidence: Likelihoods, weights: Weights) -> Floats:
        return np.where(alike_groups(evidence.stacks) & ~np.isnan(evidence.hmm), evidence.hmm, -np.inf)

    def details(self, pool: Pool, evidence: Likelihoods, weights: Weights, places: list[int]) -> list[Detail]:
        return [
            detail._replace(scores={"hmm": float(evidence.hmm[place]), **detail.scores})
            for place, detail in zip(places, stack_details(pool, evidence.stacks, places), strict=True)
        ]
