"""A report as it stood at an earlier moment."""

import msgspec

from triage_tui.model import Change, Report

# Fields whose history entries hold whole values. Keywords and flags log differences instead.
_WHOLE_FIELDS = frozenset(
    {"summary", "product", "component", "version", "milestone", "priority", "severity", "type"}
    | {"op_sys", "platform", "status", "resolution", "assignee", "whiteboard"}
)
UNLOGGED_OPEN_STATUS = "NEW"


def changes_of(report: Report) -> list[Change]:
    """Field edits, oldest first. A resolution that the history does not log is dated as well as it can be."""
    changes = [change for change in report.history if change.field in _WHOLE_FIELDS]
    if report.resolution and not any(change.field == "resolution" and change.added for change in changes):
        when = report.resolved or report.changed or report.created or 0
        changes.append(Change(when, "", "resolution", "", report.resolution))
        if not any(change.field == "status" for change in changes):
            changes.append(Change(when, "", "status", UNLOGGED_OPEN_STATUS, report.status))
    return sorted(changes, key=lambda change: change.when)


def as_of(report: Report, moment: int) -> Report:
    """The report just before `moment`, or as filed if it was not filed before then."""
    # Reports moved between trackers can carry events older than themselves.
    cutoff = moment if (report.created or 0) < moment else float("-inf")
    changes = changes_of(report)
    fields = {change.field: change.removed for change in reversed(changes) if change.when >= cutoff}
    resolutions = [c.when for c in changes if c.field == "resolution" and c.added and c.when < cutoff]
    past = msgspec.structs.replace(report, **fields)
    past.summary = past.summary or report.summary
    past.is_open = not past.resolution if "resolution" in fields else report.is_open
    past.resolved = resolutions[-1] if resolutions else None
    if (report.resolved or report.changed or report.created or 0) >= cutoff:
        past.dupe_of = None
    past.history = [change for change in report.history if change.when < cutoff]
    past.comments = [
        c for c in report.comments if c.count == 0 or (c.created or report.changed or 0) < cutoff
    ]
    # A file attached on the filing form carries the filing time.
    attached_by = max(cutoff, (report.created or 0) + 1)
    past.attachments = [a for a in report.attachments if (a.created or report.changed or 0) < attached_by]
    past.custom = report.custom | {
        change.field: change.removed
        for change in reversed(report.history)
        # A field that has been cleared since is no longer in `custom`.
        if change.when >= cutoff and (change.field in report.custom or change.field.startswith("cf_"))
    }
    events = [
        report.created,
        past.resolved,
        *(c.when for c in past.history),
        *(c.created for c in past.comments),
    ]
    past.changed = max((when for when in events if when is not None), default=None)
    return past


def as_filed(report: Report) -> Report:
    return as_of(report, report.created or 0)
