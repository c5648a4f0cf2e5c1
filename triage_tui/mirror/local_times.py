"""Remember which last changes came without a time zone, so that they cannot outdate the true time."""

from collections.abc import Iterable

from triage_tui.mirror.database import Mirror
from triage_tui.model import Record, Report
from triage_tui.times import DAY, HOUR

# How far apart two exports can put one moment when either lacks its time zone.
ZONE_SPREAD = DAY + 2 * HOUR


def could_be_one_moment(one: int, other: int) -> bool:
    """Allows for a missing zone, missing seconds, or a date without its time."""
    is_zone_apart = (one // 60 - other // 60) % 15 == 0
    return abs(one - other) <= ZONE_SPREAD and (is_zone_apart or one % DAY == 0 or other % DAY == 0)


def mark_local(mirror: Mirror, records: Iterable[Record]) -> None:
    rows = [(record["id"], record["changed"]) for record in records if record.get("changed")]
    with mirror.transaction():
        mirror.db.conn.executemany("INSERT OR REPLACE INTO local_times VALUES (?, ?)", rows)


def corrects(mirror: Mirror, record: Record, stored: Report) -> bool:
    """Whether a record that knows its zone shows the same last change as the stored, local one."""
    local = mirror.value("SELECT changed FROM local_times WHERE report_id = ?", [stored.id])
    return (
        local is not None and local == stored.changed and could_be_one_moment(local, record["changed"] or 0)
    )
