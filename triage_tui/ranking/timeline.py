"""A report's state after each of its events, as rows of numbers, so that any moment is one lookup."""

import zlib
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from triage_tui.mirror.past import changes_of
from triage_tui.model import DUPLICATE, FIXED, Report

FIELDS = ("product", "component", "version", "priority", "severity", "type")
# `since` is the time of the event, `closed` that of the closing (0 while open). Fields hold labels, and so
# does `who`, the person behind the event.
STATE = np.dtype([(name, "<u4") for name in ("since", "replies", "closed", "outcome", *FIELDS, "who")])
States = NDArray[np.void]

MISSING = 0
OPEN, CLOSED_AS_FIXED, CLOSED_AS_DUPLICATE, CLOSED_OTHERWISE = range(4)
_OUTCOMES = {"": OPEN, FIXED: CLOSED_AS_FIXED, DUPLICATE: CLOSED_AS_DUPLICATE}
_PLACEHOLDERS = frozenset(
    {"", "-", "--", "---", "n/a", "none", "undecided", "unfiled", "unknown", "unspecified", "untriaged"}
)
_COLUMNS = {field: place for place, field in enumerate(FIELDS, 4)}
_LAST_SECOND = 2**32 - 1


@lru_cache(maxsize=65536)
def label_of(value: str) -> int:
    """A field's value as a number. Placeholders are missing, so that two of them are never equal."""
    folded = value.strip().casefold()
    return MISSING if folded in _PLACEHOLDERS else zlib.crc32(folded.encode(errors="replace")) or 1


def clock(time: int | None) -> int:
    """A time that fits a state. 0 stands for unknown."""
    return min(max(time or 0, 0), _LAST_SECOND)


def timeline_of(report: Report) -> States:
    """The first row is the report as filed."""
    changes = changes_of(report)
    at_filing = {change.field: change.removed for change in reversed(changes)}
    filed = clock(report.created)
    row = [filed, 0, 0, OPEN, *[label_of(at_filing.get(field, getattr(report, field))) for field in FIELDS]]
    row.append(label_of(report.creator))
    events = [(change.when, change.who, change.field, change.added) for change in changes]
    events += [
        (reply.created or report.changed or 0, reply.creator, "reply", "")
        for reply in report.comments
        if reply.count
    ]
    events.sort(key=lambda event: event[0])
    rows = row.copy()
    for when, who, field, value in events:
        row[0], row[-1] = max(clock(when), filed), label_of(who)
        if field == "reply":
            row[1] += 1
        elif field == "resolution":
            row[2:4] = row[0] if value else 0, _OUTCOMES.get(value, CLOSED_OTHERWISE)
        elif field in _COLUMNS:
            row[_COLUMNS[field]] = label_of(value)
        rows += row
    return np.array(rows, "<u4").view(STATE)


def states_before(timelines: States, starts: NDArray[np.intp], moment: int) -> States:
    """Each report's last state before `moment`, or its first. `starts` cuts the joined timelines."""
    earlier = np.add.reduceat(timelines["since"] < min(moment, _LAST_SECOND), starts, dtype=np.intp)
    return timelines[starts + np.maximum(earlier - 1, 0)]
