"""Floods: open reports that look like one problem."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct

from triage_tui.decisions.desk import Desk
from triage_tui.decisions.likeness import Profiles
from triage_tui.decisions.search import Search
from triage_tui.mirror.groups import linked_groups
from triage_tui.mirror.reports import load_headers, load_reports
from triage_tui.model import Report

SMALLEST = 3
_BLOCK = 128


class Flood(Struct):
    """`preselected` members match `master` strongly. The others only look alike."""

    master: int
    members: list[int]
    preselected: list[int]
    is_crash: bool


def find_floods(desk: Desk, search: Search) -> list[Flood]:
    """The floods among the open reports of a search: crashes first, then the largest."""
    headers = load_headers(desk.mirror, desk.find_all(search))
    groups = linked_groups(desk.mirror, headers)
    ids = [
        report.id
        for report in sorted(headers.values(), key=lambda report: (report.created or 0, report.id))
        if report.is_open and (report.id not in groups or groups[report.id].head == report.id)
    ]
    return group_floods(profiles_of(desk, ids)) if len(ids) >= SMALLEST else []


def group_floods(profiles: Profiles) -> list[Flood]:
    """Each flood is one report and those like it. Chains of look-alikes would join unrelated problems."""
    alike, strong = [], []
    for start in range(0, len(profiles.ids), _BLOCK):
        likeness = profiles.against_all(np.arange(start, min(start + _BLOCK, len(profiles.ids))))
        alike += [np.flatnonzero(row) for row in likeness.is_alike]
        strong += [np.flatnonzero(row) for row in likeness.is_strong]

    floods = []
    is_free = np.ones(len(profiles.ids), bool)
    for centre in sorted(range(len(alike)), key=lambda row: -len(alike[row])):
        rows = alike[centre][is_free[alike[centre]]]
        if is_free[centre] and len(rows) >= SMALLEST:
            is_free[rows] = False
            # The earliest of those with the most strong matches.
            master = max(rows, key=lambda row: np.isin(strong[row], rows).sum())
            matches = np.intersect1d(strong[master], rows[rows != master])
            ids, is_crash = profiles.ids, bool(profiles.has_stack[rows].mean() >= 0.5)
            floods.append(Flood(int(ids[master]), ids[rows].tolist(), ids[matches].tolist(), is_crash))
    return sorted(floods, key=lambda flood: (not flood.is_crash, -len(flood.members)))


def profiles_of(desk: Desk, ids: Sequence[int]) -> Profiles:
    def reports() -> Iterator[Report]:
        for start in range(0, len(ids), _BLOCK):
            block = ids[start : start + _BLOCK]
            yield from filter(None, map(load_reports(desk.mirror, block).get, block))

    index = desk.finder.index
    return Profiles(index, ((report, index.crashes(report.id)) for report in reports()))
