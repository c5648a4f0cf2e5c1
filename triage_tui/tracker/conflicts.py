"""Bugzilla has no collision check, so a decision is checked against fresh reads before it is sent."""

from itertools import pairwise
from typing import Any

from triage_tui import times
from triage_tui.errors import TriageError
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.decisions import load_decisions, state_of
from triage_tui.mirror.reports import load_headers
from triage_tui.model import Decision, Report, Verdict
from triage_tui.sources.bugzilla.client import Client
from triage_tui.sources.bugzilla.search import Bug
from triage_tui.tracker.download import copy_reports

_LONGEST_CHAIN = 50
# Bugzilla stamps the note on a master a moment after the duplicate.
_NOTE_DELAY_SECONDS = 2


class Conflict(TriageError):
    """`findings` are kept with the decision, for when the user stands by it."""

    def __init__(self, message: str, **findings: Any) -> None:
        super().__init__(message)
        self.findings = findings


def check_unchanged(mirror: Mirror, decision: Decision, report: Report) -> None:
    """Raises unless the report is as the user saw it, but for this mirror's own writes."""
    seen, now = decision.seen, state_of(report)
    writes = load_decisions(
        mirror, "stage IN ('sent', 'reverted') AND ? IN (report_id, other_id)", [decision.report_id]
    )
    since = seen.get("changed") or 0
    own = [write for write in writes if write.receipt.get("changed", -1) >= since]
    edited_by_us = any(write.report_id == report.id for write in own)
    status_differs = any(seen.get(field, now[field]) != now[field] for field in ("status", "resolution"))
    is_resolved = decision.verdict is Verdict.DUPLICATE and report.resolution
    if is_resolved and (status_differs or not seen.get("overrule")):
        outcome = f"a duplicate of {report.dupe_of}" if report.dupe_of else report.resolution
        raise Conflict(f"{report.id} has been resolved as {outcome}.", seen=now)

    news = [(change.when, change.who, change.field) for change in report.history if change.when > since]
    # A comment can share its second with the last change that the user saw.
    last_seen = (since, seen.get("comments", now["comments"]))
    news += [
        (comment.created or 0, comment.creator, "a comment")
        for comment in report.comments
        if (comment.created or 0, comment.count) > last_seen
    ]
    foreign = [event for event in news if not _is_own(event[0], report.id, own)]
    if (
        foreign
        or len({who for _, who, _ in news}) > 1
        or (report.changed != since and not _is_own(report.changed or 0, report.id, own))
        or (status_differs and not edited_by_us)
    ):
        what = ", ".join(dict.fromkeys(f"{field} by {who}" for _, who, field in (foreign or news)[-5:]))
        when = f"last on {times.to_date(report.changed)}"
        raise Conflict(f"{report.id} has changed since you decided: {what or when}.", seen=now)


def check_master(mirror: Mirror, client: Client, report: Report, master_id: int) -> None:
    """Raises unless the master, just read, ends its chain. Links that this mirror sent are no surprise."""
    chain = [master_id]
    while True:
        master = load_headers(mirror, [chain[-1]]).get(chain[-1])
        if master is None:
            raise Conflict(f"The master {chain[-1]} is now private or deleted.")
        if report.id in chain or master.dupe_of in chain or len(chain) > _LONGEST_CHAIN:
            raise Conflict(f"This would make a loop: {' > '.join(map(str, [report.id, *chain]))}.")
        if master.dupe_of is None:
            break
        chain.append(master.dupe_of)
        copy_reports(mirror, client, chain[-1:])
    sent = "SELECT 1 FROM decisions WHERE stage = 'sent' AND report_id = ? AND other_id = ?"
    if not all(mirror.value(sent, link) for link in pairwise(chain)):
        message = f"The master {master_id} is now a duplicate of {chain[-1]}, which a retry would link to."
        raise Conflict(message, new_master=chain[-1])


def already_holds(changes: dict[str, Any], bug: Bug) -> bool:
    """Whether a bug has all the values that a PUT of `changes` would give it."""
    return all(field in bug and _holds(value, bug[field]) for field, value in changes.items())


def overwritten(bug: Bug, changes: dict[str, dict[str, str]]) -> list[str]:
    """The values that a PUT replaced although the read just before it did not show them."""
    return [
        f"{field} {change['removed'] or '(empty)'}"
        for field, change in changes.items()
        if field in bug
        and not isinstance(bug[field], list | bool)
        and str(bug[field] or "") != change["removed"]
    ]


def _is_own(moment: int, report_id: int, writes: list[Decision]) -> bool:
    return any(
        0 <= moment - write.receipt["changed"] <= (0 if write.report_id == report_id else _NOTE_DELAY_SECONDS)
        for write in writes
    )


def _holds(wanted: Any, actual: Any) -> bool:
    if isinstance(wanted, dict) and isinstance(actual, list):
        added, removed = set(wanted.get("add", ())), set(wanted.get("remove", ()))
        return (
            added <= set(actual) and not removed & set(actual) and {*wanted.get("set", actual)} == {*actual}
        )
    if isinstance(wanted, list) and isinstance(actual, list):
        return all(_has_item(item, actual) for item in wanted)
    return bool(actual == wanted or actual == [wanted])


def _has_item(item: Any, actual: list[Any]) -> bool:
    if not isinstance(item, dict):
        return item in actual
    flag = {key: item[key] for key in ("name", "status", "requestee") if key in item}
    return any(flag.items() <= other.items() for other in actual)
