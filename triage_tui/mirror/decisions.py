"""Store and read the user's decisions."""

import secrets
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from triage_tui import times
from triage_tui.mirror.database import Mirror
from triage_tui.model import Decision, Report

_JSON_COLUMNS = ("changes", "seen", "receipt")


def add_decisions(mirror: Mirror, decisions: Iterable[Decision]) -> list[Decision]:
    """Store decisions as one batch, and return them with their ids and tags."""
    batch = secrets.token_hex(6)
    added = []
    with mirror.transaction():
        for decision in decisions:
            stamped = msgspec.structs.replace(
                decision,
                id=None,
                created=decision.created or times.now(),
                batch=decision.batch or batch,
                tag=decision.tag or secrets.token_hex(6),
            )
            stamped.id = mirror.db.table("decisions").insert(_row(stamped)).last_rowid
            added.append(stamped)
    return added


def update_decision(mirror: Mirror, decision: Decision) -> None:
    with mirror.transaction():
        mirror.db.table("decisions").insert(_row(decision), replace=True)


def load_decisions(mirror: Mirror, where: str = "1", parameters: Sequence[Any] = ()) -> list[Decision]:
    """The decisions that an SQL condition selects, oldest first."""
    columns = Decision.__struct_fields__
    found = []
    for row in mirror.rows(
        f"SELECT {', '.join(columns)} FROM decisions WHERE {where} ORDER BY id", parameters
    ):
        fields = dict(zip(columns, row, strict=True))
        fields |= {column: msgspec.json.decode(fields[column]) for column in _JSON_COLUMNS}
        found.append(msgspec.convert(fields, Decision))
    return found


def state_of(report: Report) -> dict[str, Any]:
    """What a decision's `seen` is compared with. `comments` is the count of the last one."""
    comments = max((comment.count for comment in report.comments), default=0)
    return {
        "changed": report.changed,
        "status": report.status,
        "resolution": report.resolution,
        "comments": comments,
    }


def _row(decision: Decision) -> dict[str, Any]:
    row: dict[str, Any] = msgspec.to_builtins(decision)
    return row
