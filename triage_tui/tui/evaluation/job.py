"""One study, running in a thread of its own."""

from collections.abc import Callable
from pathlib import Path
from threading import Event, Thread
from typing import Any

from triage_tui.evaluation.studies import Choices, run_study
from triage_tui.mirror.database import Mirror


class _Cancelled(BaseException):
    """Not an Exception, so that nothing on the way out takes it for a failure."""


class Job:
    """The screen reads `progress` when it likes. Unless cancelled, the thread calls `finished`."""

    def __init__(self, home: Path, study: str, choices: Choices, finished: Callable[["Job"], object]) -> None:
        self.progress: tuple[str, int, int | None] = ("Starting", 0, None)
        self.result: Any = None
        self.failure: Exception | None = None
        self._cancelled = Event()
        Thread(target=self._run, args=(home, study, choices, finished), daemon=True).start()

    @property
    def is_running(self) -> bool:
        return self.result is None and self.failure is None and not self._cancelled.is_set()

    def cancel(self) -> None:
        self._cancelled.set()

    def _run(self, home: Path, study: str, choices: Choices, finished: Callable[["Job"], object]) -> None:
        try:
            with Mirror(home) as mirror:
                self.result = run_study(mirror, study, choices, self._note)
        except _Cancelled:
            return
        except Exception as failure:
            self.failure = failure
        if not self._cancelled.is_set():
            finished(self)

    def _note(self, stage: str, done: int, total: int | None) -> None:
        if self._cancelled.is_set():
            raise _Cancelled
        self.progress = stage, done, total
