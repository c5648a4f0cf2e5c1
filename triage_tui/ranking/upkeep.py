"""Bring everything derived up to date after an import or a sync."""

import sqlite3
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager, suppress

from triage_tui.errors import TriageError
from triage_tui.mirror.database import Mirror
from triage_tui.progress import Progress, silent
from triage_tui.ranking import training
from triage_tui.ranking.crashes.models import refit_models
from triage_tui.ranking.finder import Finder
from triage_tui.ranking.index.catch_up import open_index
from triage_tui.ranking.semantic import embedding

# A first sync should not turn into an hour of embedding; `triage embed` does the rest.
_MOST_EMBEDDED = 5000
# Below this backlog, indexing afterwards is as quick, and leaves the index in fewer pieces.
_WORTH_STARTING = 12_000


def refresh(mirror: Mirror, progress: Progress = silent, train: bool = True) -> None:
    with closing(Finder(mirror, progress, wait=True)) as finder:
        # A model that has gone missing must not stop the morning's sync. `triage embed` names the fault.
        with suppress(TriageError):
            embedding.catch_up(mirror, progress, _MOST_EMBEDDED)
        if train:
            refit_models(mirror, finder.index, progress)
        if train and training.is_due(mirror):
            training.train(finder, progress)


@contextmanager
def indexing_alongside(mirror: Mirror, progress: Progress = silent) -> Iterator[None]:
    """Index what a large import has stored while it reads on. `refresh` does the rest, and names faults."""
    ended, failed = threading.Event(), threading.Event()

    def watched(stage: str, done: int, total: int | None) -> None:
        if failed.is_set():
            raise CancelledError
        progress(stage, done, total)

    def keep_up(indexed: int) -> None:
        with suppress(CancelledError, TriageError, OSError, sqlite3.Error), Mirror(mirror.home) as own:
            while not ended.wait(0.1):
                if own.revision - indexed >= _WORTH_STARTING:
                    with closing(open_index(own, watched)) as index:
                        indexed = index.totals.revision

    thread = threading.Thread(target=keep_up, args=[mirror.revision], daemon=True)
    thread.start()
    try:
        yield
        ended.set()
        thread.join()
    finally:
        failed.set()
        ended.set()
        thread.join()
