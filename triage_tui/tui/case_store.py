"""Cases ranked ahead of the cursor, so that the next report is ready when the user arrives."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from triage_tui.decisions.desk import Desk
from triage_tui.decisions.survey import EVERYTHING, Reach
from triage_tui.errors import UnknownReport
from triage_tui.tui.widgets.case_pane import Prepared, prepare
from triage_tui.tui.workers import DeskWorker

_KEPT = 32


class CaseStore:
    """`on_ready` hears of every case that arrives, whichever report it is for."""

    def __init__(self, worker: DeskWorker, on_ready: Callable[[Prepared], None]) -> None:
        self._worker = worker
        self._on_ready = on_ready
        self._ready: dict[int, Prepared] = {}
        self._asked: set[int] = set()

    def get(self, report_id: int) -> Prepared | None:
        return self._ready.get(report_id)

    def fetch(self, ids: Sequence[int], ranker: str) -> None:
        """Rank those that are missing, in order, and no others."""
        self._cancel(self._asked.difference(ids))
        for report_id in ids:
            if report_id not in self._ready and report_id not in self._asked:
                self._asked.add(report_id)
                job = partial(_rank, report_id, ranker)
                self._worker.submit_steps(f"case {report_id}", job, self._receive, can_wait=True)

    def outdate(self, reach: Reach = EVERYTHING) -> None:
        self._cancel(set(self._asked))
        self._ready = {
            report_id: prepared
            for report_id, prepared in self._ready.items()
            if reach.spares(report_id, prepared[0].involved)
        }

    def _cancel(self, ids: set[int]) -> None:
        self._asked -= ids
        for report_id in ids:
            self._worker.cancel(f"case {report_id}")

    def _receive(self, prepared: Prepared) -> None:
        if len(self._ready) >= _KEPT:
            del self._ready[next(iter(self._ready))]
        self._ready[prepared[0].report.id] = prepared
        self._asked.discard(prepared[0].report.id)
        self._on_ready(prepared)


def _rank(report_id: int, ranker: str, desk: Desk) -> Iterator[Prepared]:
    # A sync may have removed the report since it was listed.
    with suppress(UnknownReport):
        yield prepare(desk, desk.case(report_id, ranker))
