"""The loss that every ranker is tuned on: how little of a softmax over the pool the right groups get."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from triage_tui.ranking.overlap import Floats


def softmax_loss(scores: Floats, right: NDArray[np.bool_], starts: NDArray[np.intp]) -> tuple[float, Floats]:
    """The summed loss of the lists that begin at `starts`, and its slope along each score."""
    sizes = np.diff(starts, append=len(scores))
    shifted = scores - np.maximum.reduceat(scores, starts).repeat(sizes)
    odds = np.exp(np.maximum(shifted, -60))
    everything, wanted = np.add.reduceat(odds, starts), np.add.reduceat(odds * right, starts)
    slope = odds * (1 / everything.repeat(sizes) - right / wanted.repeat(sizes))
    return float(np.log(everything / wanted).sum(dtype=float)), slope


def list_starts(sizes: Sequence[int]) -> NDArray[np.intp]:
    return np.cumsum([0, *sizes[:-1]], dtype=np.intp)


def minimise(
    loss: Callable[[Floats], tuple[float, Floats]],
    start: Floats,
    pull: float | Floats,
    bounds: Sequence[tuple[float | None, float | None]] | None = None,
    rounds: int = 100,
) -> Floats:
    """L-BFGS on a loss and its slope. An L2 `pull` towards `start` keeps a few examples from straying."""
    from scipy.optimize import minimize

    def regularised(point: Floats) -> tuple[float, Floats]:
        value, slope = loss(point)
        return value + float((pull * (point - start) ** 2).sum()) / 2, slope + pull * (point - start)

    options = {"maxiter": rounds, "ftol": 1e-5}
    found: Floats = minimize(
        regularised, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options
    ).x
    return found
