"""Whether a ranker's confidence in its top candidate can be taken at its word."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from msgspec import Struct

_BAND_EDGES = (0.0, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.85, 1.0)
_SHARES_CHECKED = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 1.0)


class Suggestion(NamedTuple):
    """The top candidate for one new report. A sampled report stands for `weight` reports."""

    confidence: float
    is_right: bool
    weight: float = 1.0


class Band(Struct, frozen=True):
    """The suggestions with a confidence from `low` to `high`. `reports` counts those really ranked."""

    low: float
    high: float
    reports: int
    promised: float
    observed: float


class Cut(Struct, frozen=True):
    """What checking only the surest `checked` share of new reports gives.

    `coverage` is the share of all duplicates that are caught so.
    """

    checked: float
    threshold: float
    promised: float
    precision: float
    coverage: float


class Calibration(Struct, frozen=True):
    reliability: list[Band]
    precision_coverage: list[Cut]


def calibrate(suggestions: Sequence[Suggestion], duplicates: int) -> Calibration:
    confidence, right, weight = np.array(suggestions, dtype=float).T

    def promised_and_observed(chosen: np.ndarray) -> tuple[float, float]:
        promised, observed = np.average([confidence[chosen], right[chosen]], axis=1, weights=weight[chosen])
        return float(promised), float(observed)

    band_of = np.digitize(confidence, _BAND_EDGES[1:-1])
    bands = [
        Band(low, high, int(inside.sum()), *promised_and_observed(inside))
        for band, (low, high) in enumerate(pairwise(_BAND_EDGES))
        if (inside := band_of == band).any()
    ]
    # Reports of equal confidence are checked together, so the order of the input cannot matter.
    thresholds = -np.quantile(-confidence, _SHARES_CHECKED, weights=weight, method="inverted_cdf")
    cuts = []
    for threshold in dict.fromkeys(thresholds.tolist()):
        checked = confidence >= threshold
        share, caught = weight[checked].sum() / weight.sum(), right[checked].sum() / duplicates
        cuts.append(Cut(float(share), threshold, *promised_and_observed(checked), float(caught)))
    return Calibration(bands, cuts)
