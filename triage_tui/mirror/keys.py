"""Ids for reports that a file names only by a key such as HDFS-123."""

import re
from collections.abc import Iterable

from xxhash import xxh3_64_intdigest

from triage_tui.mirror.database import AMONG, Mirror, json_ids

# Above any tracker's own ids, and below the largest that JSON's readers keep whole.
FIRST_KEYED_ID = 2**52

_SERIAL = re.compile(r"(.*?)([1-9][0-9]{0,6})?", re.DOTALL)
_ID_COLUMNS = (
    *(
        f"{table}.report_id"
        for table in ("comments", "history", "attachments", "links", "local_times", "decisions")
    ),
    *("reports.id", "links.master_id", "decisions.other_id"),
    *("drawn_links.source_id", "drawn_links.target_id"),
)


def keyed_id(key: str) -> int:
    """The same in every mirror. A project's reports keep their order, far from those of other projects."""
    project, serial = _SERIAL.fullmatch(key.upper()).groups("0")  # type: ignore[union-attr]
    return FIRST_KEYED_ID + (xxh3_64_intdigest(project.encode()) + int(serial)) % FIRST_KEYED_ID


def ids_of_keys(mirror: Mirror, keys: Iterable[str]) -> dict[str, int]:
    """The mirrored reports among `keys`, by their key in capitals."""
    rows = mirror.rows(f"SELECT alias, id FROM reports WHERE alias != '' AND alias {AMONG}", [json_ids(keys)])
    return {alias.upper(): report_id for alias, report_id in rows}


def adopt_real_ids(mirror: Mirror, real_ids: dict[str, int]) -> None:
    """Move whatever stands under a key's stand-in id to the tracker's own id, decisions included."""
    moves = {keyed_id(key): real_id for key, real_id in real_ids.items()}
    in_use = mirror.rows(
        "SELECT value FROM json_each(?) WHERE value IN (SELECT id FROM reports)"
        " OR EXISTS (SELECT 1 FROM links WHERE master_id = value)"
        " OR EXISTS (SELECT 1 FROM drawn_links WHERE source_id = value)"
        " OR EXISTS (SELECT 1 FROM drawn_links WHERE target_id = value)",
        [json_ids(moves)],
    )
    with mirror.transaction():
        for (stand_in,) in in_use:
            _renumber(mirror, stand_in, moves[stand_in])


def _renumber(mirror: Mirror, old: int, new: int) -> None:
    held = [row[0] for row in mirror.rows("SELECT id FROM reports WHERE id IN (?, ?)", [old, new])]
    if len(held) == 2:
        return
    duplicates = mirror.rows("SELECT report_id FROM links WHERE master_id = ?", [old])
    execute = mirror.db.conn.executemany
    execute("UPDATE reports SET dupe_of = ? WHERE id = ?", [(new, report_id) for (report_id,) in duplicates])
    execute(
        "UPDATE OR REPLACE drawn_links SET stated_by = :new"
        " WHERE stated_by = :old AND (source_id = :old OR target_id = :old)",
        [{"old": old, "new": new}],
    )
    for table, column in (name.split(".") for name in _ID_COLUMNS):
        execute(f"UPDATE OR REPLACE {table} SET {column} = ? WHERE {column} = ?", [(new, old)])
    moved = [(old,), (new,)] if old in held else []
    execute("INSERT OR REPLACE INTO revisions (report_id) VALUES (?)", [*moved, *duplicates])
