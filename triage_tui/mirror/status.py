"""What a mirror holds. Every figure comes from an index, so it is quick at any size."""

from msgspec import Struct

from triage_tui.mirror.database import Mirror
from triage_tui.mirror.origins import origins
from triage_tui.model import Stage

_IS_DUPLICATE = "resolution = 'DUPLICATE' OR dupe_of IS NOT NULL"


class Status(Struct, kw_only=True):
    """`linked` duplicates name a master, and `with_master` of those have it in the mirror."""

    home: str
    tracker: str
    reports: int
    open: int
    duplicates: int
    linked: int
    with_master: int
    undated: int
    oldest: int | None
    newest: int | None
    synced: int | None
    decisions: int
    staged: int
    conflicts: int
    trained: list[str]
    trained_at: int | None


def status_of(mirror: Mirror) -> Status:
    stages = dict(
        mirror.rows("SELECT stage, count(*) FROM decisions WHERE stage != ? GROUP BY stage", [Stage.UNDONE])
    )
    training = mirror.meta("trained", {})
    return Status(
        home=str(mirror.home),
        tracker=mirror.meta("bugzilla_url") or _imported_from(mirror),
        reports=mirror.value("SELECT count(*) FROM reports"),
        open=mirror.value("SELECT count(*) FROM reports WHERE is_open"),
        duplicates=mirror.value(f"SELECT count(*) FROM reports WHERE {_IS_DUPLICATE}"),
        linked=mirror.value("SELECT count(*) FROM links"),
        with_master=mirror.value("SELECT count(*) FROM links JOIN reports ON reports.id = master_id"),
        undated=mirror.value("SELECT count(*) FROM reports WHERE created IS NULL"),
        oldest=mirror.value("SELECT min(created) FROM reports"),
        newest=mirror.value("SELECT max(created) FROM reports"),
        synced=mirror.meta("synced"),
        decisions=sum(stages.values()),
        staged=stages.get(Stage.STAGED, 0) + stages.get(Stage.SENDING, 0),
        conflicts=stages.get(Stage.CONFLICT, 0),
        trained=list(training.get("editions", ())),
        trained_at=training.get("at"),
    )


def _imported_from(mirror: Mirror) -> str:
    names = (", ".join(filter(None, sites)) or tracker for tracker, sites in origins(mirror).items())
    return ", ".join(filter(None, names))
