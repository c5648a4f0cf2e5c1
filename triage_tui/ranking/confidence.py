"""How likely it is that a report duplicates a group.

P(group) = P(the report duplicates something in its pool) x the group's softmax share. The first factor is a
logistic model of the best group, fitted on duplicates and originals alike, on top of the tracker's base rate.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from triage_tui.ranking.index.postings import WEEK, creator_tag
from triage_tui.ranking.listwise import minimise
from triage_tui.ranking.overlap import Floats
from triage_tui.ranking.probe import Probe
from triage_tui.ranking.timeline import MISSING
from triage_tui.times import DAY

# A candidate is worth a look from STRONG up, and folded away below WEAK.
STRONG = 0.3
WEAK = 0.03

# Newer reports are not triaged yet, so they say nothing about the share of duplicates.
_SETTLED_AFTER = 30 * DAY
_SETTLED_REPORTS = 2000
_USUAL_RATE, _USUAL_RATE_WEIGHT = 0.08, 100
_HIGHEST = 0.99
_SETTLED_DUPLICATES = """
SELECT count(*), count(master_id) FROM (
    SELECT id FROM reports WHERE created < :settled ORDER BY created DESC LIMIT :reports
) LEFT JOIN links ON report_id = id AND linked < :known
"""


class Context(NamedTuple):
    """What is known of a query before any candidate: the log odds of a duplicate, and its reporter's past."""

    base_odds: float
    experience: float
    has_reporter: float


class Verdict(NamedTuple):
    """A pool as the logistic model sees it, and whether its best group was right."""

    inputs: Floats
    base_odds: float
    share: float
    is_right: bool
    weight: float


def context_of(probe: Probe) -> Context:
    week, rates = probe.filed // WEEK, probe.index.base_rates
    if week not in rates:
        known = {"settled": week * WEEK - _SETTLED_AFTER, "reports": _SETTLED_REPORTS, "known": week * WEEK}
        reports, duplicates = probe.mirror.rows(_SETTLED_DUPLICATES, known)[0]
        # An export without master ids shows no duplicates, though the tracker has them.
        weight = reports if duplicates else 0
        rates[week] = (duplicates + _USUAL_RATE * _USUAL_RATE_WEIGHT) / (weight + _USUAL_RATE_WEIGHT)
    creator = probe.labels["creator"]
    earlier = probe.index.postings.count(creator_tag(creator), probe.filed - 1) if creator != MISSING else 0
    return Context(
        float(np.log(rates[week] / (1 - rates[week]))), float(np.log1p(earlier)) / 2, creator != MISSING
    )


def shares_of(scores: Floats) -> Floats:
    odds = np.exp(scores.astype(float) - scores.max())
    return odds / odds.sum()


def inputs_of(best_row: Floats, scores: Floats, context: Context) -> Floats:
    """`best_row` holds the best group's standardised features."""
    shares = shares_of(scores)
    lead = (scores.max() - np.median(scores)) / 4
    pool = [
        1,
        scores.max() / 4,
        lead,
        np.log(shares.max()),
        shares.max(),
        context.experience,
        context.has_reporter,
    ]
    return np.concatenate([pool, best_row.clip(-6, 12) / 4])


def confidences(inputs: Floats, scores: Floats, base_odds: float, model: Floats) -> Floats:
    return shares_of(scores) * _HIGHEST * _logistic(inputs @ model + base_odds)


def fit(verdicts: Sequence[Verdict], start: Floats, pull: float) -> Floats:
    inputs, base_odds, shares, is_right, weights = map(np.array, zip(*verdicts, strict=True))

    def loss(model: Floats) -> tuple[float, Floats]:
        gate = _logistic(inputs @ model + base_odds)
        chance = np.maximum(_HIGHEST * shares * gate, 1e-12)
        likelihood = np.where(is_right, chance, 1 - chance)
        slope = np.where(is_right, -1, chance / (1 - chance)) * (1 - gate)
        return float(-weights @ np.log(likelihood)), (weights * slope) @ inputs

    # The intercept follows the tracker freely.
    pulls = np.full(len(start), pull)
    pulls[0] = min(pull, 1)
    return minimise(loss, start, pulls)


def _logistic(odds: Floats) -> Floats:
    return (1 + np.tanh(odds / 2)) / 2
