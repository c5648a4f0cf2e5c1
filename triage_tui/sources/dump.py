"""A report in the shape of Bugzilla's REST API, which `bugzilla_json` reads back to the same report."""

from itertools import groupby
from typing import Any

from triage_tui import times
from triage_tui.model import Attachment, Change, Comment, Report
from triage_tui.sources.bugzilla_json import TEXT_KEYS, TIME_KEYS

_REST_NAMES = {field: key for key, field in TEXT_KEYS.items()}


def to_bug(report: Report) -> dict[str, Any]:
    others = {name: value for name, value in report.custom.items() if not name.startswith("cf_")}
    return {
        "id": report.id,
        "alias": [report.alias] if report.alias else [],
        **{key: getattr(report, field) for key, field in TEXT_KEYS.items()},
        **{name: getattr(report, name) for name in ("resolution", "dupe_of", "is_open", "is_private")},
        **{key: times.to_iso(getattr(report, field)) for key, field in TIME_KEYS.items()},
        "keywords": report.keywords,
        "flags": report.flags,
        **{name: value for name, value in report.custom.items() if name not in others},
        "custom": others,
        "comments": [_comment_json(comment) for comment in report.comments],
        "history": _history_json(report.history),
        "attachments": [_attachment_json(attachment) for attachment in report.attachments],
    }


def _comment_json(comment: Comment) -> dict[str, Any]:
    return {
        "count": comment.count,
        "creator": comment.creator,
        "creation_time": times.to_iso(comment.created),
        "text": comment.text,
    } | ({"is_private": True} if comment.is_private else {})


def _history_json(history: list[Change]) -> list[dict[str, Any]]:
    return [
        {
            "when": times.to_iso(when),
            "who": who,
            "changes": [
                {"field_name": _REST_NAMES.get(c.field, c.field), "removed": c.removed, "added": c.added}
                for c in changes
            ],
        }
        for (when, who), changes in groupby(history, lambda change: (change.when, change.who))
    ]


def _attachment_json(attachment: Attachment) -> dict[str, Any]:
    return {
        "id": attachment.key,
        "file_name": attachment.name,
        "creation_time": times.to_iso(attachment.created),
        "is_private": attachment.is_private,
        "text": attachment.text,
    }
