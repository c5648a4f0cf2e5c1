"""How many reports hold each key: a memory-mapped table, so that start-up reads none of it.

Keys that share their top bits share a count. With a thousand slots a report, few do.
"""

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from triage_tui.ranking.bags import Keys

_FEWEST_BITS, _MOST_BITS = 20, 24
_SLOTS_PER_REPORT = 1024


def slots_for(reports: int) -> int:
    return 1 << min(max((reports * _SLOTS_PER_REPORT).bit_length(), _FEWEST_BITS), _MOST_BITS)


class Frequencies:
    def __init__(self, counts: NDArray[np.int32]) -> None:
        self._counts = counts
        # Indexing a plain array skips the memmap class's Python hooks.
        self._table = np.asarray(counts)
        self._shift = np.uint32(33 - len(counts).bit_length())

    @classmethod
    def open(cls, path: Path, *, writable: bool = False) -> "Frequencies":
        return cls(np.load(path, mmap_mode="r+" if writable else "r"))

    @classmethod
    def empty(cls, reports: int) -> "Frequencies":
        return cls(np.zeros(slots_for(reports), np.int32))

    def __len__(self) -> int:
        return len(self._table)

    def __call__(self, keys: Keys) -> NDArray[np.int32]:
        return self._table.take(keys >> self._shift)

    def add(self, keys: Keys, step: int) -> None:
        np.add.at(self._table, keys >> self._shift, np.int32(step))

    def save(self, path: Path) -> None:
        if isinstance(self._counts, np.memmap):
            self._counts.flush()
            return
        with path.open("wb") as file:
            np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(self._table))
            # Unlike `np.save`, a plain write names a full disk as the cause.
            file.write(self._table.data)
            file.flush()
            os.fsync(file.fileno())
