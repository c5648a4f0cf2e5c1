"""Open the index level with the mirror, whatever happened to it since it was last used."""

from collections.abc import Generator
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path

from triage_tui.errors import TriageError
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.reports import load_reports
from triage_tui.progress import Progress, silent
from triage_tui.ranking import processes
from triage_tui.ranking.index import update
from triage_tui.ranking.index.damage import DamagedIndex
from triage_tui.ranking.index.entry import Entry, entry_of
from triage_tui.ranking.index.store import Index

FOLDER = "index"
_BATCH = 250
# A commit every so many reports bounds what an interruption costs.
_BATCHES_PER_COMMIT = 240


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
        shared = in_processes and len(changed) >= processes.FEWEST_REPORTS
        with closing(processes.mapped(partial(_entries, mirror.home), ids, shared=shared)) as entries:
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
