"""Take back a sent decision with another. Comments and CC entries cannot be taken back."""

import secrets
from typing import Any

from triage_tui.errors import TriageError
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.decisions import load_decisions, state_of
from triage_tui.mirror.reports import load_report
from triage_tui.model import Decision, Report, Stage, Verdict
from triage_tui.sources.bugzilla_json import FIELD_NAMES


def last_sent(mirror: Mirror, report_id: int) -> Decision:
    sent = load_decisions(mirror, "report_id = ? AND stage = 'sent'", [report_id])
    if not sent:
        raise TriageError(f"No sent decision on {report_id} is left to revert. `triage sent` lists them.")
    return sent[-1]


def reversal_of(mirror: Mirror, sent: Decision, comment: str | None = None) -> Decision:
    """The decision, not yet stored, that reopens the bug or puts its fields back."""
    if sent.stage is not Stage.SENT:
        raise TriageError(f"Only a sent decision can be reverted, and this one is {sent.stage}.")
    pending = "stage IN ('staged', 'sending', 'conflict') AND json_extract(seen, '$.reverts') = ?"
    if load_decisions(mirror, pending, [sent.tag]):
        raise TriageError(f"Reverting the decision on {sent.report_id} is already staged. Push it.")
    report = load_report(mirror, sent.report_id)
    if sent.verdict is Verdict.DUPLICATE:
        if report.dupe_of != sent.other_id:
            raise TriageError(f"{report.id} is no longer a duplicate of {sent.other_id}: nothing to revert.")
        changes = {"status": _open_status(mirror, report, sent)}
        usual = f"Reopening: this is not a duplicate of bug {sent.other_id} after all."
    else:
        changes = _former_values(mirror, report, sent)
        usual = "Taking back my earlier change."
    return Decision(
        report_id=report.id,
        verdict=Verdict.ACTION,
        stage=Stage.STAGED,
        label="Revert",
        changes=changes,
        comment=usual if comment is None else comment,
        seen=state_of(report) | {"reverts": sent.tag},
        tag=secrets.token_hex(6),
    )


def _next_statuses(mirror: Mirror, report: Report) -> dict[str, bool]:
    """Each status that the workflow allows next, and whether it is open."""
    statuses = mirror.meta("workflow", {}).get("statuses", {})
    moves = statuses.get(report.status, {}).get("can_change_to", [])
    return {name: statuses[name]["is_open"] for name in moves if name in statuses}


def _open_status(mirror: Mirror, report: Report, sent: Decision) -> str:
    """The former status if the workflow allows it, since names differ by site."""
    allowed = [name for name, is_open in _next_statuses(mirror, report).items() if is_open]
    former = sent.receipt.get("before", sent.seen).get("status")
    if not allowed:
        raise TriageError(f"The tracker's workflow has no way from {report.status} to an open status.")
    # A bug that was once confirmed should not look new again.
    return min(allowed, key=lambda name: (name != former, name == "UNCONFIRMED"))


def _former_values(mirror: Mirror, report: Report, sent: Decision) -> dict[str, Any]:
    before = sent.receipt.get("before", {})
    later = {change.field for change in report.history if change.when > sent.receipt.get("changed", 0)}
    changes: dict[str, Any] = {}
    for field, value in sent.changes.items():
        if field not in before or field == "flags" or before[field] == value:
            continue
        if FIELD_NAMES.get(field, field) in later:
            raise TriageError(
                f"The {field} of {report.id} has been changed again since, so it is left alone."
            )
        if isinstance(value, dict):
            added = [item for item in value.get("add") or value.get("set") or () if item not in before[field]]
            dropped = [item for item in before[field] if item in value.get("remove", ()) or "set" in value]
            changes[field] = {"add": dropped, "remove": added}
        else:
            changes[field] = before[field]
    if not report.is_open and before.get("resolution") == "" and changes.keys() & {"status", "resolution"}:
        changes.pop("resolution", None)
        changes["status"] = _open_status(mirror, report, sent)
    elif changes.get("status") not in _next_statuses(mirror, report):
        changes.pop("status", None)
    if not changes:
        raise TriageError(
            f"The decision on {report.id} set nothing that can be put back. Comments and flags stay,"
            " and so does a status from which the workflow has no way back."
        )
    return changes
