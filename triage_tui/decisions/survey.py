"""What ranking has found out about each report, kept so that queues need not rank it again."""

from collections.abc import Set
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from triage_tui.decisions.cases import Case


class Assessment(NamedTuple):
    """`tests` holds the ranked search tests that the report passes, such as "is:likely"."""

    confidence: float
    tests: frozenset[str]
    involved: frozenset[int]


class Survey:
    """Shared between threads. An outdated assessment is still shown until its successor is ready."""

    def __init__(self) -> None:
        self.assessments: dict[int, Assessment] = {}
        self.epoch = 0
        self._current: set[int] = set()
        self._lock = Lock()

    def is_current(self, report_id: int) -> bool:
        return report_id in self._current

    def note(self, case: "Case", epoch: int) -> None:
        """`epoch` is the survey's when ranking began: a change since then makes the result outdated."""
        offered = [match for match in case.matches if not (match.is_weak or match.is_related)]
        passes = {
            "is:likely": any(match.is_strong for match in offered),
            "is:regression": any(
                match.is_regression for match in offered if match.is_strong or match is offered[0]
            ),
            "is:revisit": case.has_news,
        }
        assessment = Assessment(
            max((match.candidate.confidence or 0.0 for match in offered), default=0.0),
            frozenset(test for test, passed in passes.items() if passed),
            frozenset(case.involved),
        )
        with self._lock:
            self.assessments[case.report.id] = assessment
            if epoch == self.epoch:
                self._current.add(case.report.id)

    def outdate(self, changed: Set[int] | None = None) -> None:
        """After a decision on the `changed` reports, or with None after a sync."""
        with self._lock:
            self.epoch += 1
            self._current = {
                report_id
                for report_id in self._current
                if changed is not None and changed.isdisjoint(self.assessments[report_id].involved)
            }
