"""Fit an entry to what the mirror holds, so that a thin export never erases what a richer one stored."""

import binascii

from msgspec.structs import replace

from triage_tui.mirror.database import Mirror
from triage_tui.mirror.local_times import ZONE_SPREAD
from triage_tui.mirror.reports import load_report
from triage_tui.model import DUPLICATE, Attachment, Comment, Record, Report
from triage_tui.sources.entries import Entry, File
from triage_tui.sources.values import clean
from triage_tui.times import DAY


def complete(mirror: Mirror, entry: Entry, old: Report | None) -> None:
    """Make `entry.record` ready to store. `old` is the stored report's header."""
    record = entry.record
    if entry.files and (attachments := [found for file in entry.files if (found := _attachment(file))]):
        record["attachments"] = attachments
    if old is None:
        return
    if entry.lacks_zone:
        _keep_exact_times(record, old)
    _keep_whole_addresses(record, old)
    if entry.may_hide_duplicate and _is_same_closing(record, old):
        record["resolution"] = DUPLICATE
    if record.get("comments") == []:
        del record["comments"]
    if "comments" in record:
        _keep_unseen_comments(mirror, record, old)
    if "some_comments" in record or "attachments" in record:
        _keep_texts(record, load_report(mirror, old.id))


def with_reply(mirror: Mirror, report_id: int, reply: Comment) -> Record:
    """The record that adds a GitHub comment, and the master that it may name."""
    from triage_tui.sources.github import duplicate_named

    report = load_report(mirror, report_id)
    earlier = [comment for comment in report.comments if comment.count]
    replies = sorted(
        [*(c for c in earlier if (c.created, c.creator) != (reply.created, reply.creator)), reply],
        key=lambda comment: comment.created or 0,
    )
    thread = [comment for comment in report.comments if not comment.count]
    thread += [replace(comment, count=count) for count, comment in enumerate(replies, 1)]
    record: Record = {"id": report_id, "comments": thread}
    if not report.is_open:
        texts = [comment.text for comment in thread]
        record.update(duplicate_named(texts, report.url, is_duplicate=report.resolution == DUPLICATE))
    return record


def _attachment(file: File) -> Attachment | None:
    """Only text that may hold a trace is kept."""
    from triage_tui.traces.attachments import may_hold_trace, text_of

    text = file.text
    if not text and may_hold_trace(file.name, file.content_type, len(file.base64) * 3 // 4):
        try:
            text = text_of(binascii.a2b_base64(file.base64))
        except ValueError:
            return None
    return Attachment(file.key, file.name, clean(text), file.created, file.is_private) if text else None


def _keep_exact_times(record: Record, old: Report) -> None:
    created, resolved = record.get("created"), record.get("resolved")
    if created and old.created and abs(created - old.created) <= ZONE_SPREAD:
        # The filing time shows how far the file's clock is off, which the order of changes depends on.
        shift = round((old.created - created) / 900) * 900 if created % DAY else 0
        record["created"] = old.created
        if changed := record.get("changed"):
            record["changed"] = changed + shift
    changed = record.get("changed")
    if changed and old.changed and changed == old.changed - old.changed % 60:
        record["changed"] = old.changed
    if resolved and old.resolved and abs(resolved - old.resolved) <= ZONE_SPREAD:
        record["resolved"] = old.resolved


def _keep_whole_addresses(record: Record, old: Report) -> None:
    """Bugzilla cuts the domain off for those who are not logged in."""
    if old.creator.startswith(f"{record.get('creator')}@"):
        record["creator"] = old.creator
    if old.assignee.startswith(f"{record.get('assignee')}@"):
        record["assignee"] = old.assignee


def _is_same_closing(record: Record, old: Report) -> bool:
    resolved = record.get("resolved")
    is_same_time = not (resolved and old.resolved) or resolved == old.resolved
    return old.resolution == DUPLICATE and record.get("is_open") is False and is_same_time


def _keep_unseen_comments(mirror: Mirror, record: Record, old: Report) -> None:
    """Deleting a comment moves the last change, and an export made without the right omits private ones."""
    is_unchanged = old.changed is not None and record.get("changed") == old.changed
    stored = mirror.rows(
        "SELECT count FROM comments WHERE report_id = ? AND (? OR is_private)", [old.id, is_unchanged]
    )
    if unseen := {count for (count,) in stored} - {comment.count for comment in record["comments"]}:
        record["comments"] += [c for c in load_report(mirror, old.id).comments if c.count in unseen]


def _keep_texts(record: Record, old: Report) -> None:
    if "attachments" in record:
        by_key = {attachment.key: attachment for attachment in (*old.attachments, *record["attachments"])}
        record["attachments"] = list(by_key.values())
    if "some_comments" in record:
        stored = {comment.count: comment for comment in old.comments}
        record["some_comments"] = _fitted(record["some_comments"], stored)


def _fitted(comments: list[Comment], stored: dict[int, Comment]) -> list[Comment]:
    """A reply takes the place of the stored one that it is, and otherwise goes after the last."""
    counts: dict[object, int] = {comment.text.strip(): count for count, comment in stored.items() if count}
    counts |= {(c.created, c.creator): count for count, c in stored.items() if count and c.created}
    last, fitted = max(stored, default=0), []
    for comment in comments:
        count = comment.count and (
            counts.get(comment.text.strip()) or counts.get((comment.created, comment.creator))
        )
        if count is None:
            count = last = last + 1
        old = stored.get(count, comment)
        fitted.append(
            Comment(
                count,
                comment.text or old.text,
                old.creator or comment.creator,
                old.created or comment.created,
                old.is_private or comment.is_private,
            )
        )
    return fitted
