"""Threads that rank and search, so that the screen never waits."""

import time
from collections import OrderedDict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from threading import Condition, Thread
from typing import Any, TypeVar

from triage_tui.decisions.desk import Desk
from triage_tui.decisions.survey import Survey
from triage_tui.mirror.database import Mirror
from triage_tui.progress import Progress

_Result = TypeVar("_Result")
_PAUSE_SECONDS = 0.03


@dataclass(eq=False)
class _Job:
    steps: Callable[[Desk], Iterator[Any]]
    receive: Callable[[Any], object]


class DeskWorker:
    """Runs jobs in turn on a desk of its own, and hands their results to the screen's thread.

    A job has a slot. A newer job in that slot replaces it, and what it had found is never delivered.
    """

    def __init__(
        self,
        home: Path,
        survey: Survey,
        *,
        call_on_screen: Callable[..., object],
        fail: Callable[[Exception], None],
        progress: Progress,
        must_wait: Callable[[], bool] = lambda: False,
    ) -> None:
        self._call_on_screen = call_on_screen
        self._fail = fail
        self._must_wait = must_wait
        self._progress = progress
        self._open_stage: tuple[str, int] | None = None
        self._jobs: dict[str, _Job] = {}
        self._waiting: OrderedDict[str, tuple[_Job, Iterator[Any] | None]] = OrderedDict()
        self._changed = Condition()
        self._is_stopped = False
        Thread(target=self._run, args=(home, survey), daemon=True).start()

    @property
    def is_busy(self) -> bool:
        return bool(self._jobs)

    def submit(self, slot: str, job: Callable[[Desk], _Result], receive: Callable[[_Result], object]) -> None:
        def one_step(desk: Desk) -> Iterator[_Result]:
            yield job(desk)

        self.submit_steps(slot, one_step, receive)

    def submit_steps(
        self,
        slot: str,
        steps: Callable[[Desk], Iterator[_Result | None]],
        receive: Callable[[_Result], object],
        *,
        can_wait: bool = False,
    ) -> None:
        """Every value but None is delivered. Unless it `can_wait`, the first step jumps the line."""
        with self._changed:
            job = self._jobs[slot] = _Job(steps, receive)
            self._waiting[slot] = (job, None)
            self._waiting.move_to_end(slot, last=can_wait)
            self._changed.notify()

    def cancel(self, slot: str) -> None:
        with self._changed:
            self._jobs.pop(slot, None)
            self._waiting.pop(slot, None)

    def stop(self) -> None:
        with self._changed:
            self._is_stopped = True
            self._changed.notify()

    def _run(self, home: Path, survey: Survey) -> None:
        desk = None
        while turn := self._next_turn():
            slot, job, steps = turn
            try:
                desk = desk or Desk(Mirror(home), survey, self._note_progress)
                steps = steps or job.steps(desk)
                result = next(steps)
            except StopIteration:
                self._call_on_screen(self._finish, slot, job)
            except Exception as failure:
                self._call_on_screen(self._finish, slot, job, failure)
            else:
                self._close_stage()
                if result is not None:
                    self._call_on_screen(self._deliver, slot, job, result)
                with self._changed:
                    if self._jobs.get(slot) is job:
                        self._waiting[slot] = (job, steps)
        if desk:
            desk.mirror.close()

    def _note_progress(self, stage: str, done: int, total: int | None) -> None:
        self._open_stage = (stage, total) if total and done < total else None
        self._progress(stage, done, total)

    def _close_stage(self) -> None:
        """Work that has ended without saying so must not stay on screen as nearly done."""
        if self._open_stage:
            stage, total = self._open_stage
            self._note_progress(stage, total, total)

    def _next_turn(self) -> tuple[str, _Job, Iterator[Any] | None] | None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._is_stopped)
                if self._is_stopped:
                    return None
                if not self._must_wait():
                    slot = next(iter(self._waiting))
                    return slot, *self._waiting.pop(slot)
            time.sleep(_PAUSE_SECONDS)

    def _deliver(self, slot: str, job: _Job, result: Any) -> None:
        if self._jobs.get(slot) is job and not self._is_stopped:
            try:
                job.receive(result)
            except Exception as failure:
                self._fail(failure)

    def _finish(self, slot: str, job: _Job, failure: Exception | None = None) -> None:
        if self._jobs.get(slot) is job and not self._is_stopped:
            del self._jobs[slot]
            if failure:
                self._fail(failure)
