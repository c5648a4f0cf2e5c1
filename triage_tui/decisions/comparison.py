"""Two reports made ready to stand side by side."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from triage_tui.decisions.fixes import Closure, closure_of
from triage_tui.decisions.lacks import Lack, master_lacks
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.groups import linked_groups
from triage_tui.mirror.reports import load_report
from triage_tui.model import Crash, Report, Trace

if TYPE_CHECKING:
    from triage_tui.ranking.finder import Finder

# Shared words are marked in this much of each text; the rest is shown plain.
_MARKED_CHARACTERS = 6000


class Thread(NamedTuple):
    """One trace, with where in its report it was found."""

    source: str
    trace: Trace


class Side(Struct):
    """`shared` holds spans of `text_of(report)`. The thread most like the other side's is first."""

    report: Report
    threads: list[Thread]
    shared: list[tuple[int, int]] = []


class Comparison(Struct):
    """`closure` and `lacks` describe `master`, the end of the right side's chain."""

    left: Side
    right: Side
    master: Report
    closure: Closure | None
    lacks: list[Lack]


def text_of(report: Report) -> str:
    return f"{report.summary}\n{report.description}"


def side_of(report: Report, crashes: Sequence[Crash]) -> Side:
    return Side(report, [Thread(crash.source, trace) for crash in crashes for trace in crash.traces])


def compare(
    mirror: Mirror, finder: "Finder", report: Report, crashes: list[Crash], other_id: int
) -> Comparison:
    other = load_report(mirror, other_id)
    other_crashes = finder.crashes(other_id)
    group = linked_groups(mirror, [other_id]).get(other_id)
    master, master_crashes = other, other_crashes
    if group and group.head != other_id:
        master, master_crashes = load_report(mirror, group.head), finder.crashes(group.head)

    lacks = master_lacks(report, crashes, master, master_crashes)
    crashes, other_crashes = _closest_first(crashes, other_crashes)
    left, right = side_of(report, crashes), side_of(other, other_crashes)
    texts = (text_of(side.report)[:_MARKED_CHARACTERS] for side in (left, right))
    left.shared, right.shared = finder.shared_words(*texts)
    return Comparison(left, right, master, closure_of(master, report), lacks)


def _closest_first(left: list[Crash], right: list[Crash]) -> tuple[list[Crash], list[Crash]]:
    if not (left and right):
        return left, right

    def overlap(pair: tuple[Crash, Crash]) -> float:
        first, second = (set(crash.traces[0].frames) for crash in pair)
        return len(first & second) / max(len(first | second), 1)

    best_left, best_right = max(((a, b) for a in left for b in right), key=overlap)
    return sorted(left, key=lambda c: c is not best_left), sorted(right, key=lambda c: c is not best_right)
