"""List past decisions in words, and undo them."""

from collections.abc import Sequence
from difflib import get_close_matches

from triage_tui import times
from triage_tui.decisions.verdicts import display_name, end_of_chain
from triage_tui.decisions.workflow import known_values
from triage_tui.errors import TriageError
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.decisions import load_decisions, update_decision
from triage_tui.mirror.names import name_of
from triage_tui.mirror.reports import load_headers
from triage_tui.model import Decision, Stage, Verdict

STAGE_WORDS = {
    Stage.LOCAL: "local only",
    Stage.STAGED: "staged",
    Stage.SENDING: "being sent",
    Stage.SENT: "sent",
    Stage.EXPORTED: "exported",
    Stage.CONFLICT: "in conflict",
    Stage.REVERTED: "reverted",
    Stage.UNDONE: "undone",
}
_UNDOABLE = "stage IN ('local', 'staged', 'conflict', 'exported')"


def standing_decisions(mirror: Mirror, report_id: int) -> list[Decision]:
    return load_decisions(mirror, "report_id = ? AND stage NOT IN ('undone', 'reverted')", [report_id])


def staged_count(mirror: Mirror) -> int:
    count: int = mirror.value(
        "SELECT count(*) FROM decisions WHERE stage IN ('staged', 'sending', 'conflict')"
    )
    return count


def undo(mirror: Mirror, decision_id: int | None = None) -> list[Decision]:
    """Undo a decision with the rest of its batch: by default the latest that the tracker has not got."""
    with mirror.transaction():
        if decision_id is None:
            decision_id = mirror.value(f"SELECT max(id) FROM decisions WHERE {_UNDOABLE}")
            if decision_id is None:
                has_sent = mirror.value("SELECT 1 FROM decisions WHERE stage = 'sent'")
                advice = (
                    " Revert what was sent on the push screen, or with `triage revert`." if has_sent else ""
                )
                raise TriageError(f"There is nothing to undo.{advice}")
        in_batch = "batch = (SELECT batch FROM decisions WHERE id = ?)"
        undone = load_decisions(mirror, f"{in_batch} AND {_UNDOABLE}", [decision_id])
        if not undone:
            raise TriageError(_why_not_undoable(mirror, decision_id))
        for decision in undone:
            decision.stage = Stage.UNDONE
            update_decision(mirror, decision)
        for decision in undone:
            for tag, stage in decision.seen.get("replaced", {}).items():
                _reinstate(mirror, tag, Stage(stage))
        return undone


def describe(mirror: Mirror, decision: Decision) -> str:
    """Such as "duplicate of 640"."""
    other = display_name(mirror, decision.other_id) if decision.other_id is not None else ""
    wakes = f"{times.to_date(decision.until)} or " if decision.until else ""
    changes = ", ".join(
        value if field in decision.label else f"{field} {value}"
        for field, value in decision.changes.items()
        if isinstance(value, str)
    )
    return {
        Verdict.DUPLICATE: f"duplicate of {other}",
        Verdict.NOT_DUPLICATE: f"not a duplicate of {other}",
        Verdict.RELATED: f"related to {other}",
        Verdict.NEW: "new bug",
        Verdict.SNOOZE: f"snoozed until {wakes}new activity",
        Verdict.NOTE: f"note: {decision.comment}",
        Verdict.ACTION: f"{decision.label}: {changes or ', '.join(decision.changes) or 'comment'}",
    }[decision.verdict]


def summarise(mirror: Mirror, batch: Sequence[Decision]) -> str:
    """One line for a batch, which says whether the tracker will hear of it."""
    last = batch[-1]
    alike = [decision for decision in batch if decision.verdict is last.verdict]
    subject = f"{len(alike)} reports" if len(alike) > 1 else display_name(mirror, last.report_id)
    return f"{subject}: {describe(mirror, last)} ({STAGE_WORDS[last.stage]})"


def cautions(mirror: Mirror, batch: Sequence[Decision]) -> list[str]:
    """What the user should know about decisions just staged."""
    found = []
    for decision in batch:
        reports = load_headers(mirror, {decision.report_id, decision.other_id or decision.report_id})
        report = reports[decision.report_id]
        for tag in decision.seen.get("replaced", ()):
            found += [
                f"It replaces: {describe(mirror, old)}." for old in load_decisions(mirror, "tag = ?", [tag])
            ]
        if decision.stage is Stage.STAGED and not report.is_open:
            found.append(
                f"The tracker has already settled {name_of(report)} as {report.resolution or report.status}."
            )
        if decision.stage is Stage.STAGED and len({each.is_private for each in reports.values()}) > 1:
            found.append("This links a private report with a public one; push will ask again.")
        if (component := decision.changes.get("component")) and "product" not in decision.changes:
            found += _doubts_about(mirror, component, report.product)
    return list(dict.fromkeys(found))


def reminders(mirror: Mirror, decisions: Sequence[Decision]) -> list[str]:
    """One report's decisions, the latest first."""
    return [f"You: {describe(mirror, each)} ({STAGE_WORDS[each.stage]})" for each in reversed(decisions)]


def outcome_of(mirror: Mirror, batch: Sequence[Decision]) -> str:
    return " ".join([summarise(mirror, batch), *cautions(mirror, batch)])


def _doubts_about(mirror: Mirror, component: str, product: str) -> list[str]:
    """A component without reports may be a new one, so it is not refused."""
    known = known_values(mirror, "component", product)
    if component in known or not known:
        return []
    nearest = "".join(f" Did you mean {name}?" for name in get_close_matches(str(component), known, 1))
    return [f"No report has the component {component}.{nearest}"]


def _reinstate(mirror: Mirror, tag: str, stage: Stage) -> None:
    for decision in load_decisions(mirror, "tag = ? AND stage = 'undone'", [tag]):
        report = load_headers(mirror, [decision.report_id]).get(decision.report_id)
        if report and decision.verdict is Verdict.DUPLICATE and decision.other_id is not None:
            try:
                end_of_chain(mirror, report, decision.other_id)
            except TriageError:
                continue  # Later links have made it a loop, or needless.
        decision.stage = stage
        update_decision(mirror, decision)


def _why_not_undoable(mirror: Mirror, decision_id: int) -> str:
    stage = mirror.value("SELECT stage FROM decisions WHERE id = ?", [decision_id])
    if stage is None:
        return f"There is no decision {decision_id}. `triage decisions list` shows their numbers."
    if stage in (Stage.SENT, Stage.SENDING):
        return "That decision has gone to the tracker. Revert it on the push screen, or with `triage revert`."
    return f"That decision is already {STAGE_WORDS[Stage(stage)]}."
