"""Compare two samples, and say how sure a mean is."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

SIGNIFICANCE = 0.01
RESAMPLES = 2000
_MAGNITUDES = ((0.147, "negligible"), (0.33, "small"), (0.474, "medium"))

Interval = tuple[float, float]


class Distribution(Struct, frozen=True):
    """`marks` are the 5th, 25th, 50th, 75th and 95th percentiles. An empty sample has only its `n`."""

    n: int
    median: float | None = None
    mean: float | None = None
    marks: tuple[float, ...] = ()


class Comparison(Struct, frozen=True):
    """A measure before and after. Where there is no test, `missing` says why."""

    before: Distribution
    after: Distribution
    u: float | None = None
    p: float | None = None
    significant: bool | None = None
    cliffs_delta: float | None = None
    magnitude: str | None = None
    missing: str | None = None


def describe(values: Sequence[float]) -> Distribution:
    if not len(values):
        return Distribution(0)
    marks = tuple(np.percentile(values, (5, 25, 50, 75, 95)).tolist())
    return Distribution(len(values), marks[2], float(np.mean(values)), marks)


def compare(before: Sequence[float], after: Sequence[float], needed: str = "value") -> Comparison:
    """A two-sided Mann-Whitney U test, and Cliff's delta: positive when the values after are larger."""
    described = describe(before), describe(after)
    empty = [side for side, values in (("before", before), ("after", after)) if not len(values)]
    if empty:
        return Comparison(*described, missing=f"There is no {needed} {' or '.join(empty)} the change.")

    from scipy.stats import mannwhitneyu

    test = mannwhitneyu(after, before, alternative="two-sided")
    # When every value is the same, the ranks have no variance and the sides cannot differ.
    u, p = float(test.statistic), 1.0 if len({*before, *after}) == 1 else float(test.pvalue)
    pairs = len(before) * len(after)
    delta = (2 * u - pairs) / pairs
    return Comparison(*described, u, p, p < SIGNIFICANCE, delta, magnitude(delta))


def magnitude(delta: float) -> str:
    """The thresholds that Rakha et al. use."""
    return next((name for limit, name in _MAGNITUDES if abs(delta) <= limit), "large")


def resampled_means(values: NDArray[np.float64], rng: np.random.Generator) -> NDArray[np.float64]:
    """Bootstrap the last axis. All rows share each draw, so differences between rows are paired."""
    count = values.shape[-1]
    draws = (np.bincount(rng.integers(count, size=count), minlength=count) for _ in range(RESAMPLES))
    return np.stack([values @ draw for draw in draws], axis=-1) / count


def interval(resampled: NDArray[np.float64]) -> Interval:
    """The middle 95% of a bootstrap distribution."""
    low, high = np.percentile(resampled, (2.5, 97.5)).tolist()
    return low, high
