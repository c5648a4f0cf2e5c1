"""Write the mirror's changes into the index, so that a kill at any point leaves it repairable.

Posting lists are committed first, and writing them twice is harmless. Frequencies change in place, under
the `writing` mark: if the mark is still there at the next update, they are counted afresh.
"""

import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import tantivy

from triage_tui.mirror.database import AMONG, Connection, json_ids
from triage_tui.ranking.bags import ENTRY, Bags, title_keys
from triage_tui.ranking.index.damage import reporting_damage
from triage_tui.ranking.index.entry import Entry
from triage_tui.ranking.index.frequencies import Frequencies, slots_for
from triage_tui.ranking.index.postings import Postings, with_ids
from triage_tui.ranking.index.store import DATABASE, POSTINGS, TABLES, Index, Totals, frame_keys

_RECOUNTED_AT_ONCE = 2000


@reporting_damage()
def create(folder: Path, identity: str) -> None:
    """Replace whatever is in `folder` with an empty index."""
    shutil.rmtree(folder, ignore_errors=True)
    (folder / POSTINGS).mkdir(parents=True)
    Postings(folder / POSTINGS)
    totals = Totals(identity=identity, frequencies_file=_new_file_name())
    Frequencies.empty(0).save(folder / totals.frequencies_file)
    with Connection(folder / DATABASE) as terms, terms.transaction():
        terms.db.executescript(TABLES)
        terms.set_meta("totals", totals)


def apply(
    index: Index, batches: Iterable[tuple[list[int], list[Entry]]], revision: int, reports: int
) -> None:
    """Replace each batch's ids with its entries, reaching `revision` of a mirror with so many `reports`."""
    totals, terms = index.totals, index.terms
    was_cut_short = totals.writing
    recount = was_cut_short or slots_for(reports) != len(index.frequencies)
    totals.writing = True
    terms.set_meta("totals", totals)
    if recount:
        frequencies = _recounted(index, reports)
    else:
        frequencies = Frequencies.open(index.folder / totals.frequencies_file, writable=True)

    # Frames are text, and text that left the mirror must leave here too.
    terms.db.execute("PRAGMA secure_delete = ON")
    with terms.transaction():
        with _writing(index.postings) as writer:
            for ids, entries in batches:
                if _count(index, frequencies, ids, -1) or was_cut_short:
                    _delete(terms, writer, ids)
                _insert(terms, writer, entries)
                _count(index, frequencies, ids, +1)
        frequencies.save(index.folder / totals.frequencies_file)
        totals.writing, totals.revision, totals.documents = False, revision, index.postings.documents
        terms.set_meta("totals", totals)
    terms.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    index.frequencies = Frequencies.open(index.folder / totals.frequencies_file)
    for stale in set(index.folder.glob("*.npy")) - {index.folder / totals.frequencies_file}:
        with suppress(PermissionError):  # On Windows, while another process reads it.
            stale.unlink()


@contextmanager
def _writing(postings: Postings) -> Iterator[tantivy.IndexWriter]:
    writer = postings.writer()
    try:
        yield writer
        with reporting_damage():
            writer.commit()
            writer.garbage_collect_files()
    finally:
        # Also releases tantivy's lock, and drops what was not committed.
        with reporting_damage():
            writer.wait_merging_threads()
    postings.reload()


@reporting_damage()
def _delete(terms: Connection, writer: tantivy.IndexWriter, ids: list[int]) -> None:
    for table in ("reports", "editions", "stacks", "crashes"):
        terms.db.execute(f"DELETE FROM {table} WHERE report_id {AMONG}", [json_ids(ids)])
    writer.delete_documents_by_query(with_ids(ids))


@reporting_damage()
def _insert(terms: Connection, writer: tantivy.IndexWriter, entries: list[Entry]) -> None:
    insert = terms.db.conn.executemany
    insert("INSERT INTO reports VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (entry.report for entry in entries))
    insert("INSERT INTO editions VALUES (?, ?, ?, ?, ?, ?, ?)", (row for e in entries for row in e.editions))
    insert("INSERT INTO stacks VALUES (?, ?, ?, ?, ?)", (row for entry in entries for row in entry.stacks))
    insert("INSERT INTO crashes VALUES (?, ?, ?)", (row for entry in entries for row in entry.crashes))
    insert("INSERT OR IGNORE INTO labels VALUES (?, ?)", {label for e in entries for label in e.labels})
    for entry in entries:
        for document in entry.documents:
            writer.add_json(document)


def _count(index: Index, frequencies: Frequencies, ids: list[int], step: int) -> int:
    """Add the stored reports among `ids` to the frequencies and totals, or take them out. Says how many."""
    totals = index.totals
    rows = index.terms.rows(
        f"SELECT {', '.join(Bags._fields)} FROM reports WHERE report_id {AMONG}", [json_ids(ids)]
    )
    totals.reports += step * len(rows)
    for view, blobs in zip(Bags._fields, zip(*rows, strict=True), strict=False):
        entries = np.frombuffer(b"".join(blobs), ENTRY)
        frequencies.add(entries["key"], step)
        if view == "words":
            frequencies.add(title_keys(entries["key"][entries["summary"] > 0]), step)
        if view in totals.lengths:
            for place, field in enumerate(("summary", "description")):
                totals.lengths[view][place] += step * int(entries[field].sum())
    frames: dict[int, bytes] = {}
    for report_id, stack in index.stacks(ids):
        frames[report_id] = frames.get(report_id, b"") + stack
    totals.with_stacks += step * len(frames)
    for stacks in frames.values():
        frequencies.add(frame_keys(np.unique(np.frombuffer(stacks, np.uint32))), step)
    return len(rows)


def _recounted(index: Index, reports: int) -> Frequencies:
    """A new table in a new file, since readers may have the old one open."""
    totals, frequencies = index.totals, Frequencies.empty(reports)
    totals.frequencies_file = _new_file_name()
    totals.reports, totals.with_stacks, totals.lengths = 0, 0, Totals().lengths
    ids = [row[0] for row in index.terms.rows("SELECT report_id FROM reports")]
    for start in range(0, len(ids), _RECOUNTED_AT_ONCE):
        _count(index, frequencies, ids[start : start + _RECOUNTED_AT_ONCE], +1)
    return frequencies


def _new_file_name() -> str:
    return f"frequencies-{secrets.token_hex(4)}.npy"
