"""Record verdicts. Each call stores one batch, which is undone as a whole.

Reports are passed as the user saw them, so that what happened since then can be noticed.
"""

from collections.abc import Sequence

from triage_tui import times
from triage_tui.decisions.filters import parse_span
from triage_tui.decisions.news import snapshot
from triage_tui.errors import TriageError
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.decisions import add_decisions, load_decisions, update_decision
from triage_tui.mirror.groups import linked_groups
from triage_tui.mirror.names import name_of
from triage_tui.mirror.reports import load_headers, load_report
from triage_tui.model import DUPLICATE, Decision, Report, Stage, Verdict

SETTLING = (Verdict.DUPLICATE, Verdict.NEW, Verdict.ACTION)


def mark_duplicates(
    mirror: Mirror, reports: Sequence[Report], master_id: int, comment: str = ""
) -> list[Decision]:
    """Stage reports as duplicates of the end of `master_id`'s chain."""
    return record(mirror, [(report, _duplicate(report, master_id, comment)) for report in reports])


def mark_master(mirror: Mirror, report: Report, other: Report) -> list[Decision]:
    """The other way round: `other` becomes a duplicate of `report`, which is thereby a bug of its own."""
    own_bug = Decision(report_id=report.id, verdict=Verdict.NEW)
    return record(mirror, [(report, own_bug), (other, _duplicate(other, report.id))])


def mark(
    mirror: Mirror,
    reports: Sequence[Report],
    verdict: Verdict,
    *,
    other_id: int | None = None,
    comment: str = "",
    until: int | None = None,
) -> list[Decision]:
    """A verdict that stays in the mirror: new bug, not this one, related, snooze or note."""
    if verdict is Verdict.NOTE and not comment.strip():
        raise TriageError("The note is empty, so nothing was stored.")
    decided = [
        (
            report,
            Decision(report_id=report.id, verdict=verdict, other_id=other_id, comment=comment, until=until),
        )
        for report in reports
    ]
    return record(mirror, decided)


def record(mirror: Mirror, decided: Sequence[tuple[Report, Decision]]) -> list[Decision]:
    """Check and store decisions, all or none."""
    stored: list[Decision] = []
    with mirror.transaction():
        for shown, decision in decided:
            current = load_report(mirror, shown.id)
            if decision.verdict in SETTLING and shown.is_open and not current.is_open:
                raise TriageError(f"{settled_text(mirror, current)} Nothing was stored.")
            if decision.other_id == shown.id:
                raise TriageError(f"{name_of(shown)} cannot be linked with itself. Name another report.")
            decision.seen = snapshot(mirror, shown, current)
            if replaced := _withdraw_contradicted(mirror, decision):
                decision.seen["replaced"] = replaced
            if decision.verdict is Verdict.DUPLICATE and decision.other_id is not None:
                decision.other_id = end_of_chain(mirror, current, decision.other_id)
            # One at a time, so that each link is checked against those before it.
            decision.batch = stored[0].batch if stored else ""
            stored += add_decisions(mirror, [decision])
    return stored


def end_of_chain(mirror: Mirror, report: Report, master_id: int) -> int:
    """The report to link to. Refuses a link that exists already or would close a loop."""
    group = linked_groups(mirror, [master_id]).get(master_id)
    if group is None:
        return master_id
    if report.id in group.members:
        name, master = name_of(report), name_of(load_report(mirror, master_id))
        if group.head == report.id:
            raise TriageError(f"{master} is a duplicate of {name}, so this would make a loop.")
        raise TriageError(f"{name} and {master} are already in one duplicate group.")
    return group.head


def settled_text(mirror: Mirror, report: Report) -> str:
    outcome = f"{report.status} {report.resolution}".strip() or "closed"
    if report.dupe_of is not None and report.resolution == DUPLICATE:
        outcome += f" of {display_name(mirror, report.dupe_of)}"
    return f"The tracker has settled {name_of(report)}: {outcome}."


def display_name(mirror: Mirror, report_id: int) -> str:
    """Decisions and links outlive the reports that they name."""
    report = load_headers(mirror, [report_id]).get(report_id)
    return name_of(report) if report else str(report_id)


def snooze_end(typed: str) -> int | None:
    """None means until there is new activity, which also ends any other snooze."""
    typed = typed.strip()
    if typed.lower() in ("", "activity"):
        return None
    try:
        end = times.now() + seconds if (seconds := parse_span(typed)) else times.from_iso(typed)
    except ValueError:
        raise TriageError(
            f"Cannot snooze until {typed}. Give a length (3d, 2w), a date (2030-01-31) or `activity`."
        ) from None
    if end <= times.now():
        raise TriageError(f"{typed} is not in the future. Give a later date, or a length such as 3d.")
    return end


def _duplicate(report: Report, master_id: int, comment: str = "") -> Decision:
    return Decision(
        report_id=report.id,
        verdict=Verdict.DUPLICATE,
        stage=Stage.STAGED,
        other_id=master_id,
        comment=comment,
    )


def _withdraw_contradicted(mirror: Mirror, decision: Decision) -> dict[str, str]:
    """Withdraw the unsent decisions that this one overrules. Returns their stages by tag, for undo."""
    withdrawn = {}
    unsent = "report_id = ? AND stage IN ('local', 'staged', 'conflict', 'exported')"
    for earlier in load_decisions(mirror, unsent, [decision.report_id]):
        if _contradicts(decision, earlier):
            withdrawn[earlier.tag] = earlier.stage.value
            earlier.stage = Stage.UNDONE
            update_decision(mirror, earlier)
    return withdrawn


def _contradicts(later: Decision, earlier: Decision) -> bool:
    if earlier.verdict is Verdict.DUPLICATE:
        return later.verdict in (Verdict.DUPLICATE, Verdict.NEW) or later.other_id == earlier.other_id
    if earlier.verdict is Verdict.ACTION:
        return later.verdict is Verdict.ACTION and later.label == earlier.label
    return earlier.other_id is not None and later.other_id == earlier.other_id
