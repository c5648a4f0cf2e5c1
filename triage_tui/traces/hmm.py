"""Score a stack under many groups' hidden Markov models at once (Ebrahimi et al., with smoothing).

As published, a frame that a group never had gives it a score of minus infinity. Here every state
also emits from the background, the frames of the whole tracker, and may move to any other state.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from triage_tui.traces.encoding import Encoded, Floats, Frequency, find_among, shares

DEFAULT_STATES = 20
FEWEST_TRACES = 4

# Turns a share of reports into a share of frames.
_FRAMES_PER_REPORT = 20
# So many steps cannot leave the range of a double.
_STEPS_PER_SCALING = 16


class Model(NamedTuple):
    """`emissions` has a row for each function of the sorted `alphabet`, and a column for each state."""

    alphabet: Encoded
    start: NDArray[np.floating]
    transitions: NDArray[np.floating]
    emissions: NDArray[np.floating]


class Smoothing(NamedTuple):
    """The background's share of emissions, the uniform share of transitions, and the decay with depth."""

    background: float = 0.5
    uniform: float = 0.1
    depth: float = 1.0


DEFAULT_SMOOTHING = Smoothing()


def background_of(stack: Encoded, frequency: Frequency, reports: int) -> Floats:
    """The probability of each frame in a stack of no particular group."""
    return shares(stack, frequency, reports) / _FRAMES_PER_REPORT


class Batch:
    """One or more models with the same number of states."""

    def __init__(self, models: Sequence[Model], smoothing: Smoothing = DEFAULT_SMOOTHING) -> None:
        self._smoothing = smoothing
        alphabets, starts, transitions, emissions = zip(*models, strict=True)
        self._functions = np.concatenate(alphabets)
        self._owners = np.repeat(np.arange(len(models)), [len(alphabet) for alphabet in alphabets])
        self._emissions = np.concatenate(emissions)
        kept, spread = 1 - smoothing.uniform, smoothing.uniform / len(starts[0])
        self._start = kept * np.array(starts, float) + spread
        self._transitions = kept * np.array(transitions, float) + spread

    def scores(self, stack: Encoded, background: Floats) -> Floats:
        return _weighted_mean(self.log_ratios(stack, background), self._smoothing)

    def log_ratios(self, stack: Encoded, background: Floats) -> Floats:
        """The forward pass: log P(frame | frames above it) / P(frame), by frame and model."""
        functions, first, symbols = np.unique(stack, return_index=True, return_inverse=True)
        rows, columns = find_among(self._functions, functions)
        share = self._smoothing.background
        ratios = np.full((len(functions), *self._start.shape), share)
        own = self._emissions[rows] * ((1 - share) / background[first])[columns, None]
        ratios[columns, self._owners[rows]] = own + share

        totals = np.empty((len(stack), len(self._start)))
        predicted, forward, ones = (
            self._start.copy(),
            np.empty_like(self._start),
            np.ones(len(self._start[0])),
        )
        for step, symbol in enumerate(symbols.tolist()):
            if step % _STEPS_PER_SCALING == 0:
                predicted /= (predicted @ ones)[:, None]
            np.multiply(predicted, ratios[symbol], out=forward)
            np.dot(forward, ones, out=totals[step])
            np.matmul(forward[:, None], self._transitions, out=predicted[:, None])
        np.log(totals, out=totals)
        steps = np.diff(totals, axis=0, prepend=0)
        steps[::_STEPS_PER_SCALING] = totals[::_STEPS_PER_SCALING]
        return steps


def one_state_scores(
    stack: Encoded,
    background: Floats,
    frames: Encoded,
    lengths: NDArray,
    smoothing: Smoothing = DEFAULT_SMOOTHING,
) -> Floats:
    """A model with one state is its group's frame counts, so it needs no fitting.

    `frames` holds each group's stacks end to end, and `lengths` counts each group's frames.
    """
    functions, symbols = np.unique(stack, return_inverse=True)
    rows, columns = find_among(frames, functions)
    owners = np.repeat(np.arange(len(lengths)), lengths)[rows]
    counts = np.bincount(columns * len(lengths) + owners, minlength=len(functions) * len(lengths))
    own = counts.reshape(len(functions), len(lengths))[symbols] / np.maximum(lengths, 1)
    share = smoothing.background
    return _weighted_mean(np.log((1 - share) * own / background[:, None] + share), smoothing)


def _weighted_mean(log_ratios: Floats, smoothing: Smoothing) -> Floats:
    """The innermost frames count most. Above 0, the group explains the stack better than chance."""
    weights = np.arange(1.0, len(log_ratios) + 1) ** -smoothing.depth
    return weights @ log_ratios / weights.sum()
