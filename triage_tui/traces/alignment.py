"""Score stacks against a query by their paired frames (after FaST, Rodrigues et al.) and by tf-idf."""

from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh32_intdigest

Encoded = NDArray[np.uint32]
Floats = NDArray[np.float64]
# For each frame, the number of reports that have it.
Frequency = Callable[[Encoded], NDArray]


class Settings(NamedTuple):
    """How fast a frame's weight falls with its depth and its frequency, and a pair's with its shift."""

    depth: float = 1.0
    frequency: float = 30.0
    shift: float = 0.05


class Scores(NamedTuple):
    """One value from 0 to 1 for each stack."""

    alignment: Floats
    cosine: Floats


class Row(NamedTuple):
    """A line of a diff. A side is None where only the other stack has the frame."""

    left: str | None
    right: str | None

    @property
    def same(self) -> bool:
        return self.left == self.right


DEFAULT_SETTINGS = Settings()
_PLACES = np.arange(256)
# Among a handful of reports, two that share a frame do not make it a common one.
_PRIOR_REPORTS = 200


def encode(frames: Iterable[str]) -> Encoded:
    return np.array([xxh32_intdigest(frame.encode(errors="replace")) for frame in frames], np.uint32)


def score_stacks(
    query: Encoded, frames: Encoded, lengths: NDArray, frequency: Frequency, reports: int
) -> Scores:
    """`frames` holds the stacks end to end, and `reports` counts the reports that have a stack."""
    return Pool(frames, lengths, frequency, reports).score(query)


class Pool:
    """Weighted stacks of under 256 frames each, ready for any number of queries."""

    def __init__(
        self,
        frames: Encoded,
        lengths: NDArray,
        frequency: Frequency,
        reports: int,
        settings: Settings = DEFAULT_SETTINGS,
    ) -> None:
        self._frequency, self._reports, self._settings = frequency, reports, settings
        self.size = len(lengths)
        lengths = np.asarray(lengths, np.int64)
        # One sort puts each stack's occurrences of a function side by side, in order of depth.
        offsets = (np.arange(self.size) << 40) - (np.cumsum(lengths) - lengths)
        keys = np.repeat(offsets, lengths) + np.arange(len(frames)) + (frames.astype(np.int64) << 8)
        keys.sort()
        self._places = keys & 255
        keys >>= 8
        self._starts = np.flatnonzero(np.diff(keys, prepend=-1))
        self._counts = np.diff(self._starts, append=len(keys))
        keys = keys[self._starts]
        self._functions, self._owners = keys.astype(np.uint32), keys >> 32

        share = np.maximum(frequency(self._functions), 1) / (reports + _PRIOR_REPORTS)
        rarity = np.exp(-settings.frequency * share)
        self._weights = np.repeat(rarity, self._counts) * ((_PLACES + 1.0) ** -settings.depth)[self._places]
        self._totals = self._sum(np.repeat(self._owners, self._counts), self._weights)
        self._tf_idf = (1 + np.log(np.maximum(_PLACES, 1)))[self._counts] * -np.log(share)
        self._norms = np.sqrt(self._sum(self._owners, self._tf_idf**2))

    def score(self, query: Encoded) -> Scores:
        asked = Pool(query, np.array([len(query)]), self._frequency, self._reports, self._settings)
        ours, theirs = self._shared(asked._functions)
        products = self._sum(self._owners[ours], self._tf_idf[ours] * asked._tf_idf[theirs])

        # Pair the k-th occurrences of each shared function.
        pairs = np.minimum(self._counts[ours], asked._counts[theirs])
        occurrence = np.arange(pairs.sum()) - np.repeat(np.cumsum(pairs) - pairs, pairs)
        here = np.repeat(self._starts[ours], pairs) + occurrence
        there = np.repeat(asked._starts[theirs], pairs) + occurrence
        closeness = (1 + np.exp(-self._settings.shift * _PLACES)) / 2
        shifts = np.abs(self._places[here] - asked._places[there])
        earned = (self._weights[here] + asked._weights[there]) * closeness[shifts]
        paired = self._sum(np.repeat(self._owners[ours], pairs), earned)
        return Scores(
            _ratio(paired, self._totals + asked._totals), _ratio(products, self._norms * asked._norms)
        )

    def _shared(self, functions: Encoded) -> tuple[NDArray, NDArray]:
        """Where the sorted `functions` occur here, and which of them each is."""
        sieve = np.zeros(1 << 16, bool)
        sieve[functions.astype(np.uint16)] = True
        likely = np.flatnonzero(sieve.take(self._functions.astype(np.uint16)))
        places = np.searchsorted(functions[:-1], self._functions[likely])
        found = functions[places] == self._functions[likely]
        return likely[found], places[found]

    def _sum(self, owners: NDArray, values: NDArray) -> Floats:
        return np.bincount(owners, values, self.size).astype(np.float64, copy=False)


def align(left: Sequence[str], right: Sequence[str]) -> list[Row]:
    """Both stacks in order, with the frames that they share on the same rows."""
    rows: list[Row] = []
    for kind, start, end, other_start, other_end in SequenceMatcher(None, left, right, False).get_opcodes():
        if kind == "equal":
            rows += [Row(frame, frame) for frame in left[start:end]]
        else:
            rows += [Row(frame, None) for frame in left[start:end]]
            rows += [Row(None, frame) for frame in right[other_start:other_end]]
    return rows


def _ratio(part: Floats, whole: Floats) -> Floats:
    return np.minimum(part / np.maximum(whole, np.finfo(float).tiny), 1)
