"""Write records into the mirror."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from xxhash import xxh3_64_intdigest

from triage_tui.mirror.database import AMONG, Mirror, json_ids
from triage_tui.mirror.reports import COLUMNS, JSON_COLUMNS, load_headers
from triage_tui.model import DUPLICATE, Record, Report

_COLUMN_SET = frozenset(COLUMNS)
_LISTS = ("comments", "history", "attachments")
# For sources that do not say whether a report is open.
_CLOSED_STATUSES = frozenset(
    {"RESOLVED", "VERIFIED", "CLOSED", "DONE", "FIXED", "COMPLETED", "DUPLICATE", "INVALID", "WONTFIX"}
    | {"REJECTED", "DECLINED", "CANCELED", "CANCELLED", "WON'T FIX", "WON'T DO"}
)
# No report loses these, so a blank one is a gap in the source.
_NEVER_CLEARED = ("summary", "created", "changed", "creator")
_INSERTS = {
    "reports": f"reports ({', '.join(COLUMNS)}, fingerprint) VALUES ({'?, ' * len(COLUMNS)}?)",
    "comments": "comments VALUES (?, ?, ?, ?, ?, ?)",
    "history": "history VALUES (?, ?, ?, ?, ?, ?, ?)",
    "attachments": "attachments VALUES (?, ?, ?, ?, ?, ?)",
    "links": "links VALUES (?, ?, ?)",
    "revisions": "revisions (report_id) VALUES (?)",
}


def store(mirror: Mirror, records: Sequence[Record], *, keep_newer: bool = True) -> Counter[str]:
    """Apply records in one transaction, and count them as added, updated, unchanged or older.

    A live server is right whatever its clock did, so sync turns `keep_newer` off.
    """
    counts: Counter[str] = Counter()
    with mirror.transaction():
        run: dict[int, Record] = {}
        for record in records:
            if record["id"] in run:
                counts += _store_distinct(mirror, run, keep_newer)
                run = {}
            run[record["id"]] = record
        return counts + _store_distinct(mirror, run, keep_newer)


def set_master(mirror: Mirror, report: Report, master_id: int | None) -> None:
    """Change only the link of a stored report."""
    links = _link_rows(msgspec.structs.replace(report, dupe_of=master_id))
    with mirror.transaction():
        mirror.db.conn.execute("UPDATE reports SET dupe_of = ? WHERE id = ?", [master_id, report.id])
        mirror.db.conn.execute("DELETE FROM links WHERE report_id = ?", [report.id])
        mirror.db.conn.executemany(f"INSERT INTO {_INSERTS['links']}", links)
        mirror.db.conn.execute(f"INSERT OR REPLACE INTO {_INSERTS['revisions']}", [report.id])


def is_older(record: Record, stored: Report) -> bool:
    changed = record.get("changed")
    return changed is not None and stored.changed is not None and changed < stored.changed


def remove(mirror: Mirror, ids: Iterable[int]) -> None:
    """Erase reports with all their text. Decisions about them stay."""
    rows = [(report_id,) for report_id in ids]
    mirror.db.execute("PRAGMA secure_delete = ON")
    with mirror.transaction():
        mirror.db.conn.executemany("DELETE FROM reports WHERE id = ?", rows)
        for table in (*_LISTS, "links", "local_times"):
            mirror.db.conn.executemany(f"DELETE FROM {table} WHERE report_id = ?", rows)
        mirror.db.conn.executemany(
            "DELETE FROM drawn_links WHERE stated_by = :id AND (source_id = :id OR target_id = :id)",
            [{"id": report_id} for (report_id,) in rows],
        )
        mirror.db.conn.executemany(f"INSERT OR REPLACE INTO {_INSERTS['revisions']}", rows)


def _store_distinct(mirror: Mirror, records: dict[int, Record], keep_newer: bool) -> Counter[str]:
    stored = load_headers(mirror, records)
    fingerprints = dict(
        mirror.rows(f"SELECT id, fingerprint FROM reports WHERE id {AMONG}", [json_ids(stored)])
    )
    counts: Counter[str] = Counter()
    rows: dict[str, list[tuple[Any, ...]]] = {table: [] for table in _INSERTS}
    for report_id, record in records.items():
        old = stored.get(report_id)
        fingerprint = xxh3_64_intdigest(msgspec.msgpack.encode(record)) >> 1
        if fingerprints.get(report_id) == fingerprint:
            counts["unchanged"] += 1
        elif keep_newer and old and is_older(record, old):
            counts["older"] += 1
        else:
            counts["updated" if old else "added"] += 1
            if old:
                for table in ("links", *(name for name in _LISTS if name in record)):
                    mirror.db.conn.execute(f"DELETE FROM {table} WHERE report_id = ?", [report_id])
            _add_rows(rows, _merged(old, record), record, fingerprint)
    for table, values in rows.items():
        mirror.db.conn.executemany(f"INSERT OR REPLACE INTO {_INSERTS[table]}", values)
    return counts


def _merged(old: Report | None, record: Record) -> Report:
    fields: dict[str, Any] = {key: value for key, value in record.items() if key in _COLUMN_SET}
    if old:
        fields |= {name: getattr(old, name) for name in _NEVER_CLEARED if not fields.get(name)}
    # A source without master ids still shows that a duplicate was reopened.
    if (
        "resolution" in record
        and record["resolution"] != DUPLICATE
        and old
        and old.resolution != record["resolution"]
    ):
        fields.setdefault("dupe_of", None)
    custom = (old.custom if old else {}) | record.get("custom", {})
    fields["custom"] = {name: value for name, value in custom.items() if value is not None}
    report = msgspec.structs.replace(old, **fields) if old else Report(**fields)
    state = (report.status.upper(), report.resolution)
    if "is_open" not in record and not (old and state == (old.status.upper(), old.resolution)):
        report.is_open = not report.resolution and state[0] not in _CLOSED_STATUSES
    return report


def _add_rows(
    rows: dict[str, list[tuple[Any, ...]]], report: Report, record: Record, fingerprint: int
) -> None:
    report_id = report.id
    plain = msgspec.structs.astuple(report)[: len(COLUMNS) - len(JSON_COLUMNS)]
    encoded = [msgspec.json.encode(getattr(report, column)).decode() for column in JSON_COLUMNS]
    rows["reports"].append((*plain, *encoded, fingerprint))
    rows["revisions"].append((report_id,))
    rows["comments"] += [
        (report_id, comment.count, comment.creator, comment.created, int(comment.is_private), comment.text)
        for comment in (*record.get("comments", ()), *record.get("some_comments", ()))
    ]
    rows["history"] += [
        (report_id, place, change.when, change.who, change.field, change.removed, change.added)
        for place, change in enumerate(record.get("history", ()))
    ]
    rows["attachments"] += [
        (report_id, file.key, file.name, file.created, file.is_private, file.text)
        for file in record.get("attachments", ())
    ]
    rows["links"] += _link_rows(report)


def _link_rows(report: Report) -> list[tuple[int, int, int]]:
    if report.dupe_of is None or report.dupe_of == report.id:
        return []
    # History never names the master, so only the last resolution can date the link.
    return [(report.id, report.dupe_of, report.resolved or report.changed or report.created or 0)]
