"""How alike reports are, pair by pair.

A ranker's confidence cannot say this: among sixty twins it gives each a sixtieth.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from triage_tui.model import Crash, Report
from triage_tui.ranking.bags import ENTRY, bags_of
from triage_tui.ranking.index.store import Index, frame_keys
from triage_tui.traces.encoding import encode
from triage_tui.traces.stacks import is_boilerplate, stack_of

_TOP_FRAMES = 12
_Vector = tuple[NDArray[np.uint32], NDArray[np.floating]]


class Likeness(NamedTuple):
    """Cosines from 0 to 1. `stack` is NaN unless both reports have a trace."""

    summary: NDArray[np.floating]
    description: NDArray[np.floating]
    stack: NDArray[np.floating]
    same_product: NDArray[np.bool_]
    same_top_frame: NDArray[np.bool_]

    @property
    def text(self) -> NDArray[np.floating]:
        return (self.summary + self.description) / 2

    @property
    def is_alike(self) -> NDArray[np.bool_]:
        """Worth a look together."""
        text, stack = self.text, self.stack
        return (text >= 0.45) | ((stack >= 0.7) & (text >= 0.15)) | (stack >= 0.9) | self.is_strong

    @property
    def is_strong(self) -> NDArray[np.bool_]:
        """The same crash, or a copy. Similar words are never enough: most such series are fixed one by one.

        `benchmarks/floods.py` measures these thresholds.
        """
        stack = self.stack
        same_crash = self.same_top_frame & ((stack >= 0.99) | ((stack >= 0.7) & (self.text >= 0.3)))
        is_copy = (self.summary >= 0.999) & (self.description >= 0.9) & ~(stack < 0.9)
        return self.same_product & (same_crash | is_copy)


class Profiles:
    """The tf-idf vectors of some reports. Weights come from the whole tracker, where a flood is rare."""

    def __init__(self, index: Index, reports: Iterable[tuple[Report, Sequence[Crash]]]) -> None:
        ids, products, summaries, descriptions, stacks = [], [], [], [], []
        for report, crashes in reports:
            words = bags_of(report.summary, report.description).words.view(ENTRY)
            ids.append(report.id)
            products.append(report.product)
            summaries.append(_word_vector(index, words, "summary"))
            descriptions.append(_word_vector(index, words, "description"))
            stacks.append(_stack_vector(index, crashes))
        self.ids = np.array(ids)
        self._products = np.unique(products, return_inverse=True)[1]
        self._top_frames = np.array([keys[0] if len(keys) else 0 for keys, _ in stacks])
        self._summaries, self._descriptions, self._stacks = map(_matrix, (summaries, descriptions, stacks))
        self.has_stack = np.diff(self._stacks.indptr) > 0

    def against_all(self, rows: NDArray[np.integer]) -> Likeness:
        """One row for each of `rows`, and one column for each report."""
        summary, description, stack = (
            (matrix @ matrix[rows].T).T.toarray()
            for matrix in (self._summaries, self._descriptions, self._stacks)
        )
        stack[~np.outer(self.has_stack[rows], self.has_stack)] = np.nan
        same = (each[rows, None] == each for each in (self._products, self._top_frames))
        return Likeness(summary, description, stack, *same)


def _word_vector(index: Index, entries: NDArray[np.void], part: str) -> _Vector:
    present = entries[entries[part] > 0]
    keys = present["key"]
    return keys, index.idf(keys) * (1 + np.log(present[part].astype(np.float32)))


def _stack_vector(index: Index, crashes: Sequence[Crash]) -> _Vector:
    """The top frames of the first crash, those nearer the top counting for more."""
    frames = [frame for crash in crashes[:1] for frame in stack_of(crash) if not is_boilerplate(frame)]
    keys = frame_keys(encode(list(dict.fromkeys(frames))[:_TOP_FRAMES]))
    return keys, index.idf(keys) / np.sqrt(1 + np.arange(len(keys)))


def _matrix(vectors: Sequence[_Vector]) -> sparse.csr_array:
    keys, columns = np.unique(np.concatenate([keys for keys, _ in vectors]), return_inverse=True)
    weights = np.concatenate([weights / (np.linalg.norm(weights) or 1) for _, weights in vectors])
    starts = np.cumsum([0, *(len(keys) for keys, _ in vectors)])
    return sparse.csr_array(
        (weights.astype(np.float32), columns, starts), shape=(len(vectors), len(keys) + 1)
    )
