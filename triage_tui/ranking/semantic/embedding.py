"""Turn embeddings on or off, and keep them level with the mirror: newest first, and resumable.

A report is embedded as filed, so that its vector holds nothing from after any moment that sees it.
"""

import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from xxhash import xxh32_intdigest

from triage_tui.mirror.database import AMONG, Connection, Mirror, json_ids
from triage_tui.mirror.past import as_filed
from triage_tui.mirror.reports import load_reports
from triage_tui.progress import Progress, silent
from triage_tui.ranking.semantic.encoder import DEFAULT_MODEL, load_encoder, locate, texts_of
from triage_tui.ranking.semantic.vectors import FILE_NAME, SETTING
from triage_tui.ranking.timeline import clock

_BATCH = 200
_TABLES = """
CREATE TABLE IF NOT EXISTS meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS vectors (
    report_id INTEGER PRIMARY KEY, filed INTEGER, text_hash INTEGER, vector BLOB
);
CREATE INDEX IF NOT EXISTS vectors_by_time ON vectors (filed);
CREATE TABLE IF NOT EXISTS waiting (report_id INTEGER PRIMARY KEY, filed INTEGER);
"""


def turn_on(mirror: Mirror, model: str | None = None) -> None:
    """The only place that downloads anything."""
    name = model or (mirror.meta(SETTING) or {}).get("model", DEFAULT_MODEL)
    folder = locate(name)
    load_encoder(str(folder))
    mirror.set_meta(
        SETTING, {"model": str(folder) if Path(name).expanduser().is_dir() else name, "folder": str(folder)}
    )


def turn_off(mirror: Mirror) -> None:
    mirror.set_meta(SETTING, None)
    _delete(mirror)


def catch_up(mirror: Mirror, progress: Progress = silent, most: int | None = None) -> int:
    """Embeds at most so many waiting reports, and returns how many still wait."""
    setting = mirror.meta(SETTING)
    if not setting:
        return 0
    with _open(mirror, setting["model"]) as store:
        _queue_changes(mirror, store)
        waiting = [row[0] for row in store.rows("SELECT report_id FROM waiting ORDER BY filed DESC, 1 DESC")]
        chosen = waiting[:most]
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            for start in range(0, len(chosen), _BATCH):
                batch = chosen[start : start + _BATCH]
                _embed(mirror, store, batch, setting["folder"], threads)
                progress("Embedding", start + len(batch), len(chosen))
        mirror.set_meta("embedded", store.value("SELECT count(*) FROM vectors"))
    return len(waiting) - len(chosen)


def _open(mirror: Mirror, model: str) -> Connection:
    """Vectors that are damaged, or of another model or mirror, are dropped."""
    source = [model, mirror.meta("identity")]
    try:
        with Connection(mirror.home / FILE_NAME) as store:
            is_usable = store.meta("source") == source and store.meta("revision", 0) <= mirror.revision
    except sqlite3.DatabaseError:
        is_usable = False
    if not is_usable:
        _delete(mirror)
    store = Connection(mirror.home / FILE_NAME)
    with store.transaction():
        store.db.executescript(_TABLES)
        store.set_meta("source", source)
    return store


def _delete(mirror: Mirror) -> None:
    for path in mirror.home.glob(f"{FILE_NAME}*"):
        path.unlink()


def _queue_changes(mirror: Mirror, store: Connection) -> None:
    changed = mirror.rows(
        "SELECT revision, report_id, created, id IS NULL FROM revisions LEFT JOIN reports ON id = report_id"
        " WHERE revision > ? ORDER BY revision",
        [store.meta("revision", 0)],
    )
    if not changed:
        return
    store.db.execute("PRAGMA secure_delete = ON")
    with store.transaction():
        write = store.db.conn.executemany
        write("INSERT OR REPLACE INTO waiting VALUES (?, ?)", [row[1:3] for row in changed if not row[3]])
        write("DELETE FROM vectors WHERE report_id = ?", [row[1:2] for row in changed if row[3]])
        store.set_meta("revision", changed[-1][0])


def _embed(
    mirror: Mirror, store: Connection, ids: list[int], folder: str, threads: ThreadPoolExecutor
) -> None:
    among = f"report_id {AMONG}"
    known = set(store.rows(f"SELECT report_id, filed, text_hash FROM vectors WHERE {among}", [json_ids(ids)]))
    stale = {}
    for report in map(as_filed, load_reports(mirror, ids).values()):
        texts = texts_of(report.summary, report.description)
        row = (report.id, clock(report.created), xxh32_intdigest(texts[1].encode()))
        if row not in known:
            stale[row] = texts
    vectors = list(threads.map(load_encoder(folder).encode, stale.values())) if stale else []
    with store.transaction():
        rows = [(*row, vector) for row, vector in zip(stale, vectors, strict=True)]
        store.db.conn.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?, ?)", rows)
        store.db.execute(f"DELETE FROM waiting WHERE {among}", [json_ids(ids)])
