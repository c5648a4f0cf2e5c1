"""How a closed candidate ended, and whether a new report should already have had its fix."""

import re

from msgspec import Struct

from triage_tui import times
from triage_tui.decisions.versions import holds_fix, parse_versions
from triage_tui.model import FIXED, Comment, Report

_FIXED_IN = re.compile(
    r"(?<!not )(?<!n't )\b(?:fixed|fix is|fix will be|resolved|released|shipped) (?:in|with|for)\b"
    r"[^\n0-9.,;:]{0,30}?(?:\w\.\w[^\n0-9.,;:]{0,20}?)?\bv?([0-9]+(?:\.[0-9]+)+)",
    re.IGNORECASE,
)
_FIX_FIELDS = ("cf_fixed_in", "cf_versionfixedin")
_MOZILLA_STATUS = re.compile(r"cf_status_(?:firefox|thunderbird)_?([0-9]+)")
# The closing comment and the resolution are one edit, but not every tracker stamps them alike.
_SAME_EDIT = 5 * 60


class Closure(Struct, frozen=True):
    """`version` is where the fix went, or "" if nobody said."""

    resolution: str
    when: int | None
    version: str
    comment: Comment | None
    is_regression: bool


def closure_of(master: Report, report: Report) -> Closure | None:
    if master.is_open:
        return None
    replies = [
        comment for comment in master.comments if comment.count and not comment.text.startswith("*** ")
    ]
    closed = master.resolved or master.changed
    until_closed = [reply for reply in replies if (reply.created or 0) <= (closed or 2**62) + _SAME_EDIT]
    version = _fix_version(master, replies, closed) if master.resolution == FIXED else ""
    return Closure(
        master.resolution or master.status,
        master.resolved,
        version,
        until_closed[-1] if until_closed else None,
        _should_hold_fix(report, master, version),
    )


def _fix_version(master: Report, replies: list[Comment], closed: int | None) -> str:
    named = [str(master.custom[field]) for field in _FIX_FIELDS if master.custom.get(field)]
    named += [
        release[1]
        for field, value in master.custom.items()
        if value in ("fixed", "verified") and (release := _MOZILLA_STATUS.fullmatch(field))
    ]
    if named or parse_versions(master.milestone):
        return ", ".join(named) or master.milestone
    # Older comments may speak of a fix that did not hold.
    recent = [reply.text for reply in replies if (reply.created or 2**62) >= (closed or 0) - times.DAY]
    mentioned = [version for text in recent for version in _FIXED_IN.findall(text)]
    return ", ".join(dict.fromkeys(mentioned)) or master.milestone


def _should_hold_fix(report: Report, master: Report, fix_version: str) -> bool:
    fixed_in, reported = parse_versions(fix_version), parse_versions(report.version)
    filed_before_fix = report.created and master.resolved and report.created <= master.resolved
    # Products number their versions apart.
    if not fixed_in or filed_before_fix or report.product != master.product:
        return False
    return any(holds_fix(version, fixed_in) for version in reported)
