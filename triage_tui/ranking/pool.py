"""The reports that a query is compared with, in their groups, as they stood at the query's moment."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from triage_tui.mirror.groups import FOREVER, Group, linked_groups
from triage_tui.ranking.bm25f import Matches, matches_of
from triage_tui.ranking.overlap import Floats, Overlap
from triage_tui.ranking.probe import Probe
from triage_tui.ranking.timeline import MISSING, STATE, States, label_of, states_before


class Roles(NamedTuple):
    """Which reports a person filed, and which they had replied to or edited."""

    filed: NDArray[np.bool_]
    took_part: NDArray[np.bool_]


class Pool:
    """A group's reports lie side by side in `ids`, beginning at its place in `starts`.

    `columns` names what the ranker will read of each report: "timeline", and bags.
    """

    def __init__(self, probe: Probe, picked: Iterable[int], columns: tuple[str, ...]) -> None:
        self.probe = probe
        ids = set(picked) - probe.excluded
        linked = linked_groups(probe.mirror, ids, probe.moment)
        ids.update(group.head for group in linked.values())
        rows = probe.index.rows(ids, columns, probe.moment)
        if probe.moment != FOREVER:
            filing = (probe.moment, probe.report.id)
            rows = {report_id: row for report_id, row in rows.items() if (row[0], report_id) < filing}

        order = sorted((linked[i].head if i in linked else i, i) for i in rows)
        self._linked = linked
        self.ids = [report_id for _, report_id in order]
        self.heads, self.starts = np.unique(
            np.array([head for head, _ in order], np.int64), return_index=True
        )
        by_column = list(zip(*map(rows.__getitem__, self.ids), strict=True)) or [()] * (len(columns) + 1)
        self.filed = np.array(by_column[0], np.int64)
        self._columns = dict(zip(columns, by_column[1:], strict=True))
        self._overlaps: dict[str, Overlap] = {}
        self._matches: dict[str, Matches] = {}

    def group(self, place: int) -> Group:
        head = int(self.heads[place])
        return self._linked.get(head) or Group(head, (head,), (int(self.filed[self.starts[place]]),))

    def linked_places(self) -> list[tuple[int, Group]]:
        """The groups of two or more, with their places."""
        linked = self._linked
        return [(place, linked[head]) for place, head in enumerate(self.heads.tolist()) if head in linked]

    def rows_of(self, place: int) -> slice:
        return slice(
            self.starts[place], self.starts[place + 1] if place + 1 < len(self.starts) else len(self.ids)
        )

    def best_row(self, place: int, scores: Floats) -> int:
        rows = self.rows_of(place)
        return int(rows.start + scores[rows].argmax())

    def overlap(self, view: str) -> Overlap:
        if view not in self._overlaps:
            asked = getattr(self.probe.bags, "words" if view == "replies" else view)
            self._overlaps[view] = Overlap(asked, self._columns[view], self.probe.index.idf)
        return self._overlaps[view]

    def matches(self, view: str) -> Matches:
        if view not in self._matches:
            self._matches[view] = matches_of(self.overlap(view), self.probe.index.mean_lengths(view))
        return self._matches[view]

    @cached_property
    def group_of_row(self) -> NDArray[np.intp]:
        return np.repeat(np.arange(len(self.heads)), np.diff(self.starts, append=len(self.ids)))

    @cached_property
    def group_sizes(self) -> NDArray[np.intp]:
        """All members count, in the pool or not."""
        sizes = np.ones(len(self.heads), np.intp)
        for place, group in self.linked_places():
            sizes[place] = len(group.members)
        return sizes

    @cached_property
    def head_rows(self) -> NDArray[np.intp]:
        rows = self.starts.copy()
        is_head = np.equal(self.ids, self.heads[self.group_of_row]).nonzero()[0]
        rows[self.group_of_row[is_head]] = is_head
        return rows

    def states_before(self, moment: int) -> States:
        return states_before(*self._timelines, moment)

    @cached_property
    def states(self) -> States:
        return self.states_before(self.probe.moment)

    def roles_of(self, person: str, moment: int) -> Roles:
        """Only replies and edits before `moment` count."""
        events, starts = self._timelines
        is_theirs = (events["who"] == label_of(person)) & (events["who"] != MISSING)
        filed = is_theirs[starts]
        is_theirs[starts] = False
        return Roles(filed, np.logical_or.reduceat(is_theirs & (events["since"] < moment), starts))

    @cached_property
    def _timelines(self) -> tuple[States, NDArray[np.intp]]:
        blobs = self._columns["timeline"]
        sizes = np.fromiter(map(len, blobs), np.intp, len(blobs)) // STATE.itemsize
        return np.frombuffer(b"".join(blobs), STATE), sizes.cumsum() - sizes
