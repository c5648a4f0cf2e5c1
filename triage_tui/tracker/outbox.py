"""The decisions that wait to be sent: exactly what each would send, and what holds it back."""

import json
from collections.abc import Collection, Iterator
from typing import Any

import msgspec
from msgspec import Struct

from triage_tui.errors import TriageError
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.decisions import load_decisions, update_decision
from triage_tui.mirror.names import find_id, name_of, parse_name
from triage_tui.mirror.reports import load_headers
from triage_tui.model import Decision, Report, Stage, Verdict
from triage_tui.tracker.privacy import quoted_secrets

MAX_COMMENT_LENGTH = 65_535
# `ids` would redirect the change to other bugs, and the rest would slip past the checks made here.
RESERVED_FIELDS = {"id", "ids", "dupe_of", "comment"}
_WAITING = "stage IN ('staged', 'sending', 'conflict')"


class Outgoing(Struct):
    """A report is None once it has left the mirror. `obstacle` says why the decision cannot be sent."""

    decision: Decision
    report: Report | None
    other: Report | None
    obstacle: str = ""

    @property
    def name(self) -> str:
        return name_of(self.report) if self.report else str(self.decision.report_id)

    @property
    def other_name(self) -> str:
        return name_of(self.other) if self.other else str(self.decision.other_id or "")

    @property
    def changes(self) -> dict[str, Any]:
        is_link = self.decision.verdict is Verdict.DUPLICATE
        return {"dupe_of": self.decision.other_id} if is_link else self.decision.changes

    @property
    def comment(self) -> str:
        """The tag shows, after a timeout or a crash, whether the comment was posted."""
        if not self.decision.comment.strip() and self.decision.verdict is not Verdict.DUPLICATE:
            return ""
        return f"{self.decision.comment.strip()}\n\n{tag_of(self.decision)}".lstrip()

    @property
    def body(self) -> dict[str, Any]:
        return self.changes | ({"comment": {"body": self.comment}} if self.comment else {})

    @property
    def effect(self) -> str:
        """Such as "duplicate of 640"."""
        if self.decision.verdict is Verdict.DUPLICATE:
            return f"duplicate of {self.other_name}"
        shown = (
            f"{field} = {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
            for field, value in self.changes.items()
        )
        return ", ".join(shown) or "comment"

    @property
    def exposure(self) -> str:
        """The warning for a link between a private and a public report, else ""."""
        if not (self.report and self.other) or self.report.is_private == self.other.is_private:
            return ""
        names = (self.name, self.other_name)
        private, public = names if self.report.is_private else reversed(names)
        return f"This links private {private} with public {public}, whose readers will see the link."

    @property
    def is_ready(self) -> bool:
        """An attempt that may have arrived is always followed up."""
        return not self.obstacle or self.decision.stage is Stage.SENDING

    @property
    def warnings(self) -> list[str]:
        is_unsure = self.decision.stage is Stage.SENDING
        doubt = "An earlier attempt may have arrived. That is checked first." if is_unsure else ""
        return [warning for warning in (self.obstacle, self.exposure, doubt) if warning]


def tag_of(decision: Decision) -> str:
    return f"[triage:{decision.tag}]"


def is_live(mirror: Mirror) -> bool:
    """False for a mirror made from files, whose decisions are exported instead."""
    return mirror.meta("server") is not None


def waiting(mirror: Mirror, *, exported_too: bool = False) -> list[Outgoing]:
    where = f"{_WAITING} OR stage = 'exported'" if exported_too else _WAITING
    return review(mirror, load_decisions(mirror, where))


def sent_log(mirror: Mirror) -> list[Outgoing]:
    """What was sent or exported, the latest first."""
    decisions = load_decisions(mirror, "stage IN ('sent', 'reverted', 'exported')")
    decisions.sort(key=lambda decision: (decision.receipt.get("sent", 0), decision.id), reverse=True)
    return with_reports(mirror, decisions)


def with_reports(mirror: Mirror, decisions: list[Decision]) -> list[Outgoing]:
    reports = load_headers(mirror, {each for d in decisions for each in (d.report_id, d.other_id) if each})
    return [Outgoing(d, reports.get(d.report_id), reports.get(d.other_id or 0)) for d in decisions]


def review(mirror: Mirror, decisions: list[Decision], among: Collection[int] | None = None) -> list[Outgoing]:
    """`among` limits the search for quoted private text to some reports."""
    entries = with_reports(mirror, decisions)
    secrets = quoted_secrets(mirror, {_public_text(entry) for entry in entries}, among)
    for entry in entries:
        entry.obstacle = _obstacle(entry, secrets.get(_public_text(entry)))
    return entries


def edit_comment(mirror: Mirror, decision_id: int | None, comment: str) -> None:
    with mirror.transaction():
        decision = _unsent(mirror, decision_id)
        decision.comment = comment.strip()
        update_decision(mirror, decision)


def withdraw(mirror: Mirror, decision_id: int | None) -> None:
    with mirror.transaction():
        update_decision(mirror, msgspec.structs.replace(_unsent(mirror, decision_id), stage=Stage.UNDONE))


def restage(mirror: Mirror, decision_id: int | None) -> None:
    """The user has read the conflict and stands by the decision, with the new master if there is one."""
    with mirror.transaction():
        decision = _unsent(mirror, decision_id)
        if decision.stage is not Stage.CONFLICT:
            raise TriageError(f"The decision on {decision.report_id} is not in conflict.")
        found = decision.receipt
        decision.other_id = found.get("new_master", decision.other_id)
        decision.seen |= found.get("seen", {}) | {"overrule": "seen" in found}
        decision.stage, decision.receipt = Stage.STAGED, {}
        update_decision(mirror, decision)


def unsent_on(mirror: Mirror, typed: str, *, in_conflict: bool = False) -> list[int]:
    """The ids of the decisions that wait on a report, which may have left the mirror."""
    name = parse_name(typed)
    stages = "('conflict')" if in_conflict else "('staged', 'conflict')"
    sql = f"SELECT id FROM decisions WHERE report_id = ? AND stage IN {stages} ORDER BY id"
    found = [row[0] for row in mirror.rows(sql, [name if isinstance(name, int) else find_id(mirror, typed)])]
    if not found:
        state = "in conflict" if in_conflict else "waiting"
        raise TriageError(f"No decision on {typed} is {state}. `triage push --dry-run` lists them all.")
    return found


def _unsent(mirror: Mirror, decision_id: int | None) -> Decision:
    found = load_decisions(mirror, "id = ? AND stage IN ('staged', 'conflict')", [decision_id])
    if not found:
        raise TriageError("That decision has been sent or undone, or is on its way, so it cannot be changed.")
    return found[0]


def _public_text(entry: Outgoing) -> str:
    """All that the decision would write where anyone can read it."""
    if entry.report and entry.report.is_private:
        return ""
    return "\n".join([entry.decision.comment, *_strings(entry.decision.changes)])


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _obstacle(entry: Outgoing, secret_source: int | None) -> str:
    decision = entry.decision
    if decision.stage is Stage.CONFLICT:
        return str(decision.receipt.get("conflict") or "It is in conflict with the tracker.")
    if secret_source is not None:
        return (
            f"Its text repeats something private from report {secret_source}, and {entry.name} is public."
            " Edit the comment."
        )
    if reserved := RESERVED_FIELDS.intersection(decision.changes):
        return f"An action cannot set {', '.join(sorted(reserved))}. Withdraw it, and correct the action."
    if len(entry.comment) > MAX_COMMENT_LENGTH:
        return f"Bugzilla takes at most {MAX_COMMENT_LENGTH:,} characters in a comment. Shorten it."
    return ""
