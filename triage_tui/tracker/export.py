"""Write decisions to a file, for a mirror that has no server to send them to."""

import json
from pathlib import Path
from typing import Any

import msgspec

from triage_tui import times
from triage_tui.documents.csv import to_csv
from triage_tui.errors import TriageError
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.decisions import load_decisions, update_decision
from triage_tui.model import Stage
from triage_tui.tracker.outbox import Outgoing

_COLUMNS = (
    "id",
    "name",
    "decision",
    "dupe_of",
    "dupe_of_name",
    "changes",
    "comment",
    "is_private",
    "decided",
)


def as_row(entry: Outgoing) -> dict[str, Any]:
    """No text of the reports themselves, which may be private."""
    decision = entry.decision
    values = (
        decision.report_id,
        entry.name,
        decision.verdict.value,
        entry.changes.get("dupe_of"),
        entry.other_name,
        decision.changes,
        decision.comment,
        any(report and report.is_private for report in (entry.report, entry.other)),
        times.to_iso(decision.created),
    )
    return dict(zip(_COLUMNS, values, strict=True))


def render(entries: list[Outgoing], as_json: bool) -> str:
    rows = [as_row(entry) for entry in entries]
    if as_json:
        return json.dumps(rows, indent=1) + "\n"
    for row in rows:
        row["changes"] = json.dumps(row["changes"], ensure_ascii=False) if row["changes"] else ""
    return to_csv(_COLUMNS, [row.values() for row in rows])


def write(path: Path, text: str) -> None:
    """An earlier export may not have been applied yet, so it is never replaced."""
    try:
        with path.expanduser().open("x", encoding="utf-8", newline="") as file:
            file.write(text)
    except FileExistsError:
        raise TriageError(f"{path} exists already. Choose another name.") from None


def mark_exported(mirror: Mirror, entries: list[Outgoing]) -> None:
    with mirror.transaction():
        for entry in entries:
            decision = entry.decision
            if load_decisions(mirror, "id = ? AND stage = 'staged'", [decision.id]) == [decision]:
                exported = msgspec.structs.replace(
                    decision, stage=Stage.EXPORTED, receipt={"sent": times.now()}
                )
                update_decision(mirror, exported)
