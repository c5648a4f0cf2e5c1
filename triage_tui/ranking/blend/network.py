"""The scoring function: a linear model of the features, plus one small hidden layer for their interplay."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from triage_tui.ranking.listwise import list_starts, minimise, softmax_loss
from triage_tui.ranking.overlap import Floats
from triage_tui.ranking.ranker import Weights

# A pool's feature table, and which of its rows are right.
Lesson = tuple[NDArray[np.float32], NDArray[np.bool_]]

TYPICAL_ROWS = 10
_HARD_ROWS, _RANDOM_ROWS = 40, 15
_NETWORKS, _UNITS_EACH = 4, 12
_LINEAR_PULL, _HIDDEN_PULL = 15.0, 90.0
_ADAPTING_PULL = 60.0


class Network(NamedTuple):
    """score = z . linear + relu(z . hidden + bias) . output, where z is the standardised features."""

    mean: Floats
    spread: Floats
    linear: Floats
    hidden: Floats
    bias: Floats
    output: Floats

    @classmethod
    def of(cls, weights: Weights) -> "Network":
        return cls(*(np.asarray(weights[name], np.float32) for name in cls._fields))

    def weights(self) -> Weights:
        return {name: np.round(array.astype(float), 5).tolist() for name, array in self._asdict().items()}

    def standardised(self, table: Floats) -> Floats:
        return (table - self.mean) / self.spread

    def units(self, z: Floats) -> Floats:
        return np.maximum(z @ self.hidden + self.bias, 0)

    def scores(self, table: Floats) -> Floats:
        z = self.standardised(table)
        return z @ self.linear + self.units(z) @ self.output

    def contributions(self, table: Floats, rows: list[int]) -> Floats:
        """Splits each row's lead over the pool's average among its features (DeepLIFT's rescale rule)."""
        z = self.standardised(table)
        # A small pool says little about the average, so a few typical rows (all zeros) join it.
        average = z.sum(axis=0) / (len(z) + TYPICAL_ROWS)
        before, after = average @ self.hidden + self.bias, z[rows] @ self.hidden + self.bias
        passed = (np.maximum(after, 0) - np.maximum(before, 0)) / np.where(after == before, 1, after - before)
        return (z[rows] - average) * (self.linear + (passed * self.output) @ self.hidden.T)


def adapted(prior: Network, lessons: Sequence[Lesson]) -> Network:
    """Refits the last layer, which is convex, under a pull towards the prior."""
    sample = _Sample(prior, lessons)
    inputs = np.hstack([sample.z, prior.units(sample.z)])
    last = _fit_linear(sample, inputs, np.concatenate([prior.linear, prior.output]), _ADAPTING_PULL)
    return prior._replace(linear=last[: len(prior.linear)], output=last[len(prior.linear) :])


def from_scratch(lessons: Sequence[Lesson], networks: int = _NETWORKS) -> Network:
    """The average of a few small networks, which is itself one wider network."""
    rows = np.concatenate([table[::7] for table, _ in lessons])
    size = rows.shape[1]
    none = np.zeros(0, np.float32)
    linear = Network(
        rows.mean(axis=0), rows.std(axis=0) + 0.03, np.zeros(size), np.zeros((size, 0)), none, none
    )
    # The first round, on random rows, only serves to find the hard ones.
    for _ in range(2):
        sample = _Sample(linear, lessons)
        linear = linear._replace(linear=_fit_linear(sample, sample.z, np.zeros(size), _LINEAR_PULL))
    if not networks:
        return linear
    fitted = [_fit_network(sample, linear, seed) for seed in range(networks)]
    return linear._replace(
        linear=np.mean([network.linear for network in fitted], axis=0),
        hidden=np.hstack([network.hidden for network in fitted]),
        bias=np.concatenate([network.bias for network in fitted]),
        output=np.concatenate([network.output for network in fitted]) / networks,
    )


class _Sample:
    """Each pool's right and best-scoring rows, and a few of the rest that are weighted to stand for all."""

    def __init__(self, network: Network, lessons: Sequence[Lesson]) -> None:
        random = np.random.default_rng(0)
        tables, rights, offsets = [], [], []
        for table, right in lessons:
            order = np.lexsort((random.random(len(right)), -network.scores(table), ~right))
            rest = order[_HARD_ROWS:]
            drawn = random.permutation(rest)[:_RANDOM_ROWS]
            kept = np.concatenate([order[:_HARD_ROWS], drawn])
            offset = np.zeros(len(kept), np.float32)
            offset[_HARD_ROWS:] = np.log(max(len(rest), 1) / max(len(drawn), 1))
            tables.append(table[kept])
            rights.append(right[kept])
            offsets.append(offset)
        self.z = network.standardised(np.concatenate(tables))
        self._right, self._offset = np.concatenate(rights), np.concatenate(offsets)
        self._starts = list_starts([len(right) for right in rights])

    def loss(self, scores: Floats) -> tuple[float, Floats]:
        value, slope = softmax_loss(scores + self._offset, self._right, self._starts)
        return value, slope.astype(np.float32)


def _fit_linear(sample: _Sample, inputs: Floats, start: Floats, pull: float) -> Floats:
    def loss(point: Floats) -> tuple[float, Floats]:
        value, slope = sample.loss(inputs @ point.astype(np.float32))
        return value, slope @ inputs

    return minimise(loss, start.astype(float), pull).astype(np.float32)


def _fit_network(sample: _Sample, linear: Network, seed: int) -> Network:
    size, z = len(linear.linear), sample.z
    sizes = [size, size * _UNITS_EACH, _UNITS_EACH, _UNITS_EACH]
    pulls = np.repeat([_LINEAR_PULL, _HIDDEN_PULL, 0.1, _HIDDEN_PULL], sizes)

    def unpacked(point: Floats) -> Network:
        direct, hidden, bias, output = np.split(point.astype(np.float32), np.cumsum(sizes)[:-1])
        return linear._replace(linear=direct, hidden=hidden.reshape(size, -1), bias=bias, output=output)

    def loss(point: Floats) -> tuple[float, Floats]:
        network = unpacked(point)
        units = network.units(z)
        value, slope = sample.loss(z @ network.linear + units @ network.output)
        by_unit = (units > 0) * slope[:, None] * network.output
        slopes = np.concatenate([slope @ z, (z.T @ by_unit).ravel(), by_unit.sum(axis=0), slope @ units])
        return value + float(pulls @ point**2) / 2, slopes + pulls * point

    start = np.random.default_rng(seed).normal(0, 0.1, sum(sizes))
    start[:size] = linear.linear
    return unpacked(minimise(loss, start, pull=0))
