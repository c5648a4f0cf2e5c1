"""How likely it is that a report duplicates a group.

P(group) = P(the report duplicates something in its pool) x the group's softmax share. The first factor is a
logistic model of the best group, fitted on duplicates and originals alike, on top of the tracker's base rate.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from triage_tui.ranking.index.postings import WEEK
from triage_tui.ranking.listwise import minimise
from triage_tui.ranking.overlap import Floats
from triage_tui.ranking.pool import Pool
from triage_tui.ranking.probe import Probe
from triage_tui.ranking.timeline import CLOSED_AS_DUPLICATE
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
    """The log odds of a duplicate on this tracker, and the log share of duplicates among like reports."""

    base_odds: float
    duplicates_nearby: float


class Judged(NamedTuple):
    """A pool as the logistic model sees it, whether it held the right group, and whether that came first."""

    inputs: Floats
    base_odds: float
    share: float
    has_right: bool
    is_right: bool
    weight: float


def context_of(pool: Pool, likeness: Floats) -> Context:
    """`likeness` runs from 0 to 1, for each report of the pool."""
    nearby = np.average(pool.states["outcome"] == CLOSED_AS_DUPLICATE, weights=np.exp(4 * likeness))
    rate = _base_rate(pool.probe)
    return Context(float(np.log(rate / (1 - rate))), float(np.log(nearby + 0.02)))


def _base_rate(probe: Probe) -> float:
    week, rates = probe.filed // WEEK, probe.index.base_rates
    if week not in rates:
        known = {"settled": week * WEEK - _SETTLED_AFTER, "reports": _SETTLED_REPORTS, "known": week * WEEK}
        reports, duplicates = probe.mirror.rows(_SETTLED_DUPLICATES, known)[0]
        # An export without master ids shows no duplicates, though the tracker has them.
        weight = reports if duplicates else 0
        rates[week] = (duplicates + _USUAL_RATE * _USUAL_RATE_WEIGHT) / (weight + _USUAL_RATE_WEIGHT)
    return rates[week]


def shares_of(scores: Floats) -> Floats:
    odds = np.exp(scores.astype(float) - scores.max())
    return odds / odds.sum()


def inputs_of(best_row: Floats, scores: Floats, context: Context) -> Floats:
    """`best_row` holds the best group's standardised features."""
    shares = shares_of(scores)
    pool = [1, scores.max() / 4, np.log(shares.max()), context.duplicates_nearby]
    return np.concatenate([pool, best_row.clip(-6, 12) / 4])


def confidences(inputs: Floats, scores: Floats, base_odds: float, model: Floats) -> Floats:
    return shares_of(scores) * _HIGHEST * _logistic(inputs @ model + base_odds)


def loss_of(pools: Sequence[Judged]) -> Callable[[Floats], tuple[float, Floats]]:
    """The mean of two log losses, with its slope: of the first factor, and of the best group's chance."""
    inputs, base_odds, shares, has_right, is_right, weights = map(np.array, zip(*pools, strict=True))

    def loss(model: Floats) -> tuple[float, Floats]:
        in_pool = _logistic(inputs @ model + base_odds).clip(1e-9, 1 - 1e-9)
        chance = _HIGHEST * shares * in_pool
        likelihood = np.where(is_right, chance, 1 - chance) * np.where(has_right, in_pool, 1 - in_pool)
        slope = np.where(is_right, -1, chance / (1 - chance)) * (1 - in_pool) + in_pool - has_right
        return float(-weights @ np.log(likelihood)) / 2, (weights * slope) @ inputs / 2

    return loss


def fit(pools: Sequence[Judged], start: Floats, pull: float) -> Floats:
    # The intercept follows the tracker more freely than the rest.
    pulls = np.full(len(start), pull)
    pulls[0] /= 30
    return minimise(loss_of(pools), start, pulls)


def _logistic(odds: Floats) -> Floats:
    return (1 + np.tanh(odds / 2)) / 2
