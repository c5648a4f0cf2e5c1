"""Open the index level with the mirror, whatever happened to it since it was last used."""

import os
import signal
import threading
from collections import deque
from collections.abc import Generator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from triage_tui.errors import TriageError
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.reports import load_reports
from triage_tui.progress import Progress, silent
from triage_tui.ranking.index import update
from triage_tui.ranking.index.damage import DamagedIndex
from triage_tui.ranking.index.entry import Entry, entry_of
from triage_tui.ranking.index.store import Index

if TYPE_CHECKING:
    from concurrent.futures import Future

FOLDER = "index"
_BATCH = 250
# A commit every so many reports bounds what an interruption costs.
_BATCHES_PER_COMMIT = 240
_WORTH_PROCESSES = 4000
_MOST_PROCESSES = 4


def open_index(
    mirror: Mirror,
    progress: Progress = silent,
    *,
    wait: bool = True,
    rebuild: bool = False,
    in_processes: bool = True,
) -> Index:
    """Without `wait`, an index that another process is updating is returned as it stands."""
    index = None if rebuild else _usable(mirror)
    if index and is_level(index, mirror) and not index.totals.writing:
        return index
    from filelock import FileLock, Timeout

    lock = FileLock(mirror.home / "index.lock")
    try:
        lock.acquire(blocking=wait or index is None or not index.totals.reports)
    except Timeout:
        assert index
        return index
    try:
        if index:
            index.close()
        try:
            return _levelled(mirror, progress, rebuild, in_processes=in_processes)
        except DamagedIndex:
            return _levelled(mirror, progress, rebuild=True, in_processes=in_processes)
    except DamagedIndex as failure:
        # tantivy reports a full disk like any other fault.
        raise TriageError(
            f"The index could not be written: {failure}. Check that the disk has room."
        ) from failure
    finally:
        lock.release()


def is_level(index: Index, mirror: Mirror) -> bool:
    return index.totals.revision == mirror.revision


def _usable(mirror: Mirror) -> Index | None:
    try:
        index = Index(mirror.home / FOLDER)
    except DamagedIndex:
        return None
    totals = index.totals
    is_whole = totals.writing or totals.documents == index.postings.documents
    # A database restored from a backup numbers its revisions again, and holds an older mark.
    is_ours = totals.identity == mirror.meta("identity") and totals.revision <= mirror.meta("indexed", 0)
    if is_whole and is_ours:
        return index
    index.close()
    return None


def _levelled(mirror: Mirror, progress: Progress, rebuild: bool, in_processes: bool) -> Index:
    # Opened afresh: another process may have changed it while we waited for the lock.
    index = None if rebuild else _usable(mirror)
    if index is None:
        update.create(mirror.home / FOLDER, mirror.meta("identity"))
        index = Index(mirror.home / FOLDER)
    changed = mirror.rows(
        "SELECT revision, report_id FROM revisions WHERE revision > ? ORDER BY revision",
        [index.totals.revision],
    )
    reports = mirror.value("SELECT count(*) FROM reports")
    mirror.set_meta("indexed", changed[-1][0] if changed else index.totals.revision)
    parts = [changed[start : start + _BATCH] for start in range(0, len(changed), _BATCH)]

    def batches() -> Generator[tuple[list[int], list[Entry]]]:
        ids = [[report_id for _, report_id in part] for part in parts]
        with closing(_entries_by_part(mirror.home, ids, in_processes)) as entries:
            for done, batch in enumerate(zip(ids, entries, strict=True)):
                progress("Indexing", done * _BATCH, len(changed))
                yield batch

    try:
        with closing(batches()) as waiting:
            for start in range(0, len(parts), _BATCHES_PER_COMMIT):
                last_revision = parts[start : start + _BATCHES_PER_COMMIT][-1][-1][0]
                update.apply(index, islice(waiting, _BATCHES_PER_COMMIT), last_revision, reports)
    except BaseException:
        index.close()
        raise
    # An open screen watches the mirror for writes, and must learn that the index has moved on too.
    mirror.set_meta("index_levelled", index.totals.revision)
    return index


def _entries(home: Path, ids: list[int]) -> list[Entry]:
    with Mirror(home) as mirror:
        return [entry_of(report) for report in load_reports(mirror, ids).values()]


def _entries_by_part(home: Path, parts: list[list[int]], in_processes: bool) -> Generator[list[Entry]]:
    processes = min(os.cpu_count() or 1, _MOST_PROCESSES)
    if len(parts) * _BATCH < _WORTH_PROCESSES or processes == 1 or not in_processes:
        yield from (_entries(home, part) for part in parts)
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    with ProcessPoolExecutor(processes, get_context("spawn"), initializer=_follow_parent) as workers:
        # A short queue keeps memory flat when writing is the slower side.
        running: deque[Future[list[Entry]]] = deque()
        for part in parts:
            running.append(workers.submit(_entries, home, part))
            if len(running) > 4 * processes:
                yield running.popleft().result()
        yield from (future.result() for future in running)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    from multiprocessing import parent_process

    def wait() -> None:
        parent = parent_process()
        assert parent
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()
