"""Stacks as arrays of hashes, and how common each frame is."""

from collections.abc import Callable, Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh32_intdigest

from triage_tui.traces.stacks import SIGNATURE_END, is_boilerplate

Encoded = NDArray[np.uint32]
Floats = NDArray[np.float64]
# For each frame, the number of reports that have it.
Frequency = Callable[[Encoded], NDArray]

# Among a handful of reports, two that share a frame do not make it a common one.
_PRIOR_REPORTS = 50
_BOILERPLATE_SHARE = 0.9


def encode(frames: Iterable[str]) -> Encoded:
    """The lowest bit of a hash marks boilerplate."""
    return np.array(list(map(_hash, frames)), np.uint32)


def telling(stack: Encoded) -> Encoded:
    return stack[stack & 1 == 0]


def ends_signature(frames: Encoded) -> NDArray[np.bool_]:
    return frames == _hash(SIGNATURE_END)


def is_signature(stack: Encoded) -> bool:
    return bool(ends_signature(stack[-1:]).any())


def shares(frames: Encoded, frequency: Frequency, reports: int) -> Floats:
    """The share of reports that have each frame, among the `reports` with a stack."""
    counted = np.maximum(frequency(frames), 1) / (reports + _PRIOR_REPORTS)
    return np.minimum(counted + (frames & 1), _BOILERPLATE_SHARE)


def find_among(frames: Encoded, functions: Encoded) -> tuple[NDArray, NDArray]:
    """Where the sorted `functions` occur in `frames`, and which of them each is."""
    sieve = np.zeros(1 << 16, bool)
    sieve[functions.astype(np.uint16)] = True
    likely = np.flatnonzero(sieve.take(frames.astype(np.uint16)))
    places = np.searchsorted(functions[:-1], frames[likely])
    found = functions[places] == frames[likely]
    return likely[found], places[found]


@lru_cache(maxsize=1 << 16)
def _hash(frame: str) -> int:
    return xxh32_intdigest(frame.encode(errors="replace")) & ~1 | is_boilerplate(frame)
