"""CrashGraph (Kim et al.), the HMM paper's baseline: each group is the graph of its call pairs."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from triage_tui.traces.encoding import Encoded, Floats

Call = tuple[int, int]


class CrashGraphs:
    def __init__(self, groups: Sequence[Iterable[Encoded]]) -> None:
        graphs = [{call for stack in stacks for call in _calls(stack)} for stacks in groups]
        self._sizes = np.array([len(graph) for graph in graphs])
        self._groups_with: dict[Call, list[int]] = defaultdict(list)
        for place, graph in enumerate(graphs):
            for call in graph:
                self._groups_with[call].append(place)

    def scores(self, stack: Encoded) -> Floats:
        """The calls that the stack shares with each group, over the smaller of the two graphs."""
        calls = _calls(stack)
        owners = np.array([place for call in calls for place in self._groups_with.get(call, ())], np.intp)
        shared = np.bincount(owners, minlength=len(self._sizes))
        return shared / np.maximum(np.minimum(self._sizes, len(calls)), 1)


def _calls(stack: Encoded) -> set[Call]:
    return set(pairwise(stack.tolist()))
