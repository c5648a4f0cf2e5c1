"""Where one bag of a query meets the same bag of every report in a pool."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from triage_tui.ranking.bags import ENTRY, Bag, Keys

Floats = NDArray[np.floating]


def ratio(part: Floats, whole: Floats | np.floating) -> Floats:
    """0 where there is no whole."""
    return part / np.maximum(whole, 1e-9)


class Overlap:
    """`asked` are the query's entries and `held` the pool's, end to end.

    Each match has a `term` (its place in `asked`), an `owner` (a report's place in the pool) and, in
    `found`, that report's entry.
    """

    def __init__(self, query: Bag, blobs: Sequence[bytes], idf: Callable[[Keys], Floats]) -> None:
        joined = b"".join(blobs)
        self._idf = idf
        self.size = len(blobs)
        self.asked, self.held = query.view(ENTRY), np.frombuffer(joined, ENTRY)
        self._packed = np.frombuffer(joined, "<u4")
        self.sizes = np.fromiter(map(len, blobs), np.intp, self.size) // ENTRY.itemsize
        self._ends = self.sizes.cumsum()

        # A table on the low 16 bits spares nine entries in ten the binary search.
        keys = np.ascontiguousarray(self.asked["key"])
        sieve = np.zeros(1 << 16, bool)
        sieve[keys.astype(np.uint16)] = True
        likely = sieve.take(np.frombuffer(joined, "<u2")[2::4]).nonzero()[0]
        likely_keys = self._packed[1::2][likely]
        terms = keys[:-1].searchsorted(likely_keys)
        matches = keys[terms] == likely_keys
        self.term, self.places = terms[matches], likely[matches]
        self.owner = np.repeat(np.arange(self.size), np.diff(self.places.searchsorted(self._ends), prepend=0))
        self.found = np.frombuffer(joined, "<u8")[self.places].view(ENTRY)

    @cached_property
    def idf(self) -> Floats:
        """Of each asked key."""
        return self._idf(self.asked["key"])

    @cached_property
    def held_idf(self) -> Floats:
        return self._idf(self.held["key"])

    @cached_property
    def lengths(self) -> Floats:
        """Each report's terms in summary and description, as two rows."""
        # One sum serves all three counts, as when the bag was made.
        totals = self.sum_held(self._packed[::2])
        return np.array([totals >> 8 & 0xFF, totals >> 16], float)

    def sum_matches(self, values: Floats) -> Floats:
        return np.bincount(self.owner, values, self.size).astype(float, copy=False)

    def max_matches(self, values: Floats) -> Floats:
        highest = np.zeros(self.size, values.dtype)
        np.maximum.at(highest, self.owner, values)
        return highest

    def sum_held(self, values: NDArray) -> NDArray:
        sums = np.zeros(self.size, values.dtype)
        filled = self.sizes > 0
        sums[filled] = np.add.reduceat(values, (self._ends - self.sizes)[filled], dtype=values.dtype)
        return sums
