"""What ranking has found out about each report, kept so that queues need not rank it again."""

from collections.abc import Sequence, Set
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

from triage_tui.model import Decision

if TYPE_CHECKING:
    from triage_tui.decisions.cases import Case


class Assessment(NamedTuple):
    """`tests` holds the ranked search tests that the report passes, such as "is:likely"."""

    confidence: float
    tests: frozenset[str]
    involved: frozenset[int]


class Reach(NamedTuple):
    """A change outdates the cases of the `decided` reports, and all that involve a `relinked` one."""

    decided: Set[int] = frozenset()
    relinked: Set[int] = frozenset()
    is_everything: bool = False

    def spares(self, report_id: int, involved: Set[int]) -> bool:
        return not self.is_everything and report_id not in self.decided and self.relinked.isdisjoint(involved)


EVERYTHING = Reach(is_everything=True)


def reach_of(batch: Sequence[Decision] | None) -> Reach:
    """None stands for a change that is not known, such as a sync."""
    if batch is None or any("replaced" in decision.seen for decision in batch):
        return EVERYTHING
    pairs = [(each.report_id, each.other_id) for each in batch if each.other_id is not None]
    return Reach(
        {decision.report_id for decision in batch}, {report_id for pair in pairs for report_id in pair}
    )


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
            "is:regression": any(match.is_strong and match.is_regression for match in offered),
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

    def outdate(self, reach: Reach) -> None:
        with self._lock:
            self.epoch += 1
            self._current = {
                each for each in self._current if reach.spares(each, self.assessments[each].involved)
            }
