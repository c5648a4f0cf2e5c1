"""Score stacks against a query by their paired frames (after FaST, Rodrigues et al.) and by tf-idf."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from triage_tui.traces.encoding import Encoded, Floats, Frequency, ends_signature, find_among, shares


class Settings(NamedTuple):
    """A frame weighs idf^rarity / position^depth. A pair loses up to half as its positions `shift` apart."""

    depth: float = 0.7
    rarity: float = 2.0
    shift: float = 0.02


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
# Stacks lighter than this hold only frames that everybody has, so they cannot score much.
_LEAST_WEIGHT = 1.0
# Different bugs can share a signature, so it never counts as much as a whole stack.
_SAME_SIGNATURE, _SIGNATURE_ON_TOP = 0.8, 0.7


class Pool:
    """Weighted stacks of under 256 frames each, ready for any number of queries.

    `frames` holds the stacks end to end, and `reports` counts the tracker's reports that have a stack.
    """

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
        self._signatures = self._owners[ends_signature(self._functions)]

        idf = -np.log(shares(self._functions, frequency, reports))
        self._weights = (
            np.repeat(idf**settings.rarity, self._counts) * ((_PLACES + 1.0) ** -settings.depth)[self._places]
        )
        self._totals = self._sum(np.repeat(self._owners, self._counts), self._weights)
        self._tf_idf = (1 + np.log(np.maximum(_PLACES, 1)))[self._counts] * idf
        self._norms = np.sqrt(self._sum(self._owners, self._tf_idf**2))

    def score(self, query: Encoded) -> Scores:
        asked = Pool(query, np.array([len(query)]), self._frequency, self._reports, self._settings)
        ours, theirs = find_among(self._functions, asked._functions)
        products = self._sum(self._owners[ours], self._tf_idf[ours] * asked._tf_idf[theirs])

        # Pair the k-th occurrences of each shared function.
        pairs = np.minimum(self._counts[ours], asked._counts[theirs])
        occurrence = np.arange(pairs.sum()) - np.repeat(np.cumsum(pairs) - pairs, pairs)
        here = np.repeat(self._starts[ours], pairs) + occurrence
        there = np.repeat(asked._starts[theirs], pairs) + occurrence
        owners = np.repeat(self._owners[ours], pairs)
        weights, asked_weights = self._weights[here], asked._weights[there]
        shifts = np.abs(self._places[here] - asked._places[there])
        closeness = ((1 + np.exp(-self._settings.shift * _PLACES)) / 2)[shifts]
        aligned = _ratio(
            self._sum(owners, (weights + asked_weights) * closeness), self._totals + asked._totals
        )

        # A signature and a whole stack agree as far as the signature's frames are found at the stack's top.
        signatures = self._signatures
        if len(asked._signatures):
            among_signatures = _SAME_SIGNATURE * aligned[signatures]
            aligned = _SIGNATURE_ON_TOP * _ratio(
                self._sum(owners, asked_weights / (1 + shifts)), asked._totals
            )
            aligned[signatures] = among_signatures
        elif len(signatures):
            on_top = _ratio(self._sum(owners, weights / (1 + shifts)), self._totals)
            aligned[signatures] = _SIGNATURE_ON_TOP * on_top[signatures]
        return Scores(aligned, _ratio(products, self._norms * asked._norms))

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
    return np.minimum(part / np.maximum(whole, _LEAST_WEIGHT), 1)
