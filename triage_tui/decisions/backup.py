"""Export and restore decisions, the only part of a mirror that cannot be fetched again."""

import json

import msgspec
from msgspec import Struct

from triage_tui.errors import TriageError
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.decisions import add_decisions, load_decisions, update_decision
from triage_tui.mirror.reports import load_headers
from triage_tui.model import Decision, Stage, Verdict

_FORMAT = 1
_UNSENT = (Stage.STAGED, Stage.CONFLICT, Stage.UNDONE)
_LEFT_THE_MIRROR = (Stage.SENDING, Stage.SENT, Stage.REVERTED)
_PAIRED = (Verdict.DUPLICATE, Verdict.NOT_DUPLICATE, Verdict.RELATED)


class _Backup(Struct):
    """`filed` holds each report's filing time, by which another tracker's numbers are recognised."""

    triage_decisions: int
    filed: dict[int, int]
    decisions: list[Decision]


def export_decisions(mirror: Mirror) -> str:
    decisions = load_decisions(mirror)
    reports = load_headers(mirror, {decision.report_id for decision in decisions})
    filed = {report.id: report.created for report in reports.values() if report.created is not None}
    return json.dumps(msgspec.to_builtins(_Backup(_FORMAT, filed, decisions)), indent=1) + "\n"


def restore_decisions(mirror: Mirror, text: str) -> tuple[int, int]:
    """Add the decisions that the mirror lacks. Returns how many were restored, and how many it had."""
    backup = _read(text)
    _check_same_tracker(mirror, backup)
    restored = 0
    with mirror.transaction():
        known = {decision.tag: decision for decision in load_decisions(mirror)}
        for decision in backup.decisions:
            own = known.get(decision.tag)
            if own is None:
                known[decision.tag] = add_decisions(mirror, [decision])[0]
            elif own.stage in _UNSENT and decision.stage in _LEFT_THE_MIRROR:
                # Sent from the other copy: it must not be sent again from this one.
                update_decision(mirror, msgspec.structs.replace(decision, id=own.id))
            else:
                continue
            restored += 1
    return restored, len(backup.decisions) - restored


def _read(text: str) -> _Backup:
    try:
        backup = msgspec.json.decode(text, type=_Backup)
    except (msgspec.DecodeError, RecursionError) as problem:
        raise TriageError(f"This is not a file from `triage decisions export`: {problem}.") from None
    if backup.triage_decisions > _FORMAT:
        raise TriageError("These decisions were exported by a newer triage. Upgrade triage.")
    for place, decision in enumerate(backup.decisions, 1):
        numbers = (decision.report_id, decision.other_id, decision.until, decision.created)
        lacks_other = decision.verdict in _PAIRED and decision.other_id in (None, decision.report_id)
        if lacks_other or not decision.tag or any(abs(number or 0) >= 2**63 for number in numbers):
            raise TriageError(f"Decision {place} in the file is damaged. Nothing was restored.")
    return backup


def _check_same_tracker(mirror: Mirror, backup: _Backup) -> None:
    # An export without time zones can be up to a day off.
    gaps = [
        abs(report.created - backup.filed[report.id])
        for report in load_headers(mirror, backup.filed).values()
        if report.created is not None
    ]
    if 2 * sum(gap > 86_400 for gap in gaps) > len(gaps):
        raise TriageError(
            "These decisions were made on another tracker: its reports were filed at other times."
            " Choose that tracker's mirror with --home."
        )
