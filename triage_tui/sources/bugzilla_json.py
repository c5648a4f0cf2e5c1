"""Bugs as Bugzilla's REST API gives them, with or without their comments and history."""

from collections.abc import Callable
from typing import Annotated, Any

from msgspec import Meta, Struct

from triage_tui.model import Change, Comment, Record
from triage_tui.sources.dates import Dates
from triage_tui.sources.entries import Entry, File, Format, in_order, put_thread
from triage_tui.sources.values import (
    MAX_ID,
    BadRecord,
    checked,
    clean,
    custom_value,
    listed,
    milestone_of,
    quoted,
    resolution_of,
)

# Dumps of any tracker take this shape, so it does not show the kind of tracker.
FORMAT = Format("Bugzilla JSON", "")

TEXT_KEYS = {
    **{name: name for name in ("summary", "product", "component", "version", "priority", "severity")},
    **{name: name for name in ("type", "op_sys", "platform", "status", "whiteboard", "creator")},
    "assigned_to": "assignee",
    "target_milestone": "milestone",
    "web_url": "url",
}
TIME_KEYS = {"creation_time": "created", "last_change_time": "changed", "cf_last_resolved": "resolved"}
# XML, and history before Bugzilla 4.4, use the database's names.
FIELD_NAMES = TEXT_KEYS | {
    "bug_status": "status",
    "short_desc": "summary",
    "bug_severity": "severity",
    "rep_platform": "platform",
    "status_whiteboard": "whiteboard",
    "bug_type": "type",
    "reporter": "creator",
    "flagtypes.name": "flags",
}
_SPELLINGS: dict[str, Callable[[str], str]] = {
    "resolution": resolution_of,
    "milestone": lambda text: milestone_of(clean(text)),
}

_Count = Annotated[int, Meta(ge=0, le=MAX_ID)]
_Time = str | float | None


class _Comment(Struct, gc=False):
    text: str | None = None
    body: str | None = None
    count: _Count | None = None
    creator: str | None = None
    author: str | None = None
    creation_time: _Time = None
    time: _Time = None
    is_private: bool | None = None


class _Change(Struct, gc=False):
    field_name: str
    removed: str | int | None = None
    added: str | int | None = None


class _Edit(Struct, gc=False):
    when: str | float
    changes: list[_Change]
    who: str | None = None


class _Flag(Struct, gc=False):
    name: str
    status: str = ""
    requestee: str | None = None


class _Attachment(Struct, gc=False):
    id: int | str = ""
    file_name: str = ""
    content_type: str = ""
    creation_time: _Time = None
    is_private: bool = False
    data: str | None = None
    text: str | None = None


class _Bug(Struct, gc=False):
    """The fields that need more checking than plain text does."""

    id: _Count
    summary: str | None = None
    description: str | None = None
    dupe_of: _Count | None = None
    alias: list[str] | str | None = None
    is_open: bool | None = None
    is_private: bool | None = None
    groups: list[Any] | None = None
    keywords: list[str] | str | None = None
    flags: list[_Flag | str] | None = None
    custom: dict[str, Any] = {}
    comments: list[_Comment] | int | None = None
    history: list[_Edit] | None = None
    attachments: list[_Attachment] | None = None


def to_record(bug: dict[str, Any]) -> Record:
    """Without attachments. Raises `BadRecord`, which names the value at fault."""
    return to_entry(bug, Dates()).record


def to_entry(bug: dict[str, Any], dates: Dates) -> Entry:
    typed = checked(bug if bug.get("dupe_of") != "" else bug | {"dupe_of": None}, _Bug)
    record = _header(bug, typed, dates)
    if isinstance(typed.comments, list):
        record["comments"] = _comments(typed.comments, dates)
    elif typed.description is not None:
        put_thread(record, clean(typed.description), [], whole=False)
    if typed.history is not None:
        record["history"] = _history(typed.history, dates)
    return Entry(record, FORMAT, files=_files(typed.attachments, dates) if typed.attachments else None)


def flag_text(name: str, status: str, requestee: str | None) -> str:
    """As Bugzilla's history writes it: needinfo?(someone)."""
    return name + status + (f"({requestee})" if requestee else "")


def _header(bug: dict[str, Any], typed: _Bug, dates: Dates) -> Record:
    record: Any = {"id": typed.id}
    custom = {clean(name): custom_value(value) for name, value in typed.custom.items()}
    for key, value in bug.items():
        if key in TEXT_KEYS:
            record[TEXT_KEYS[key]] = clean(value) if isinstance(value, str) else _text(key, value)
        elif key in TIME_KEYS:
            record[TIME_KEYS[key]] = dates.read(value)
        elif key.startswith("cf_"):
            custom[clean(key)] = custom_value(value)
    if custom:
        record["custom"] = custom
    if "resolution" in bug:
        record["resolution"] = resolution_of(_text("resolution", bug["resolution"]))
    if "dupe_of" in bug:
        record["dupe_of"] = typed.dupe_of or None
    if "alias" in bug:
        record["alias"] = _text("alias", typed.alias[:1] if isinstance(typed.alias, list) else typed.alias)
    if "milestone" in record:
        record["milestone"] = milestone_of(record["milestone"])
    if typed.is_open is not None:
        record["is_open"] = typed.is_open
    if typed.groups is not None or typed.is_private is not None:
        record["is_private"] = bool(typed.groups or typed.is_private)
    if typed.keywords is not None:
        words = typed.keywords
        record["keywords"] = (
            listed(clean(words)) if isinstance(words, str) else [clean(word) for word in words]
        )
    if typed.flags is not None:
        record["flags"] = [
            clean(flag if isinstance(flag, str) else flag_text(flag.name, flag.status, flag.requestee))
            for flag in typed.flags
        ]
    return record


def _text(key: str, value: Any) -> str:
    """Red Hat's components and versions are lists, and old servers give people as objects."""
    if isinstance(value, list):
        return ", ".join(_text(key, item) for item in value)
    if isinstance(value, dict):
        if "name" not in value:
            raise BadRecord(f"{key} should be text, not {quoted(value)}")
        return _text(key, value["name"])
    return "" if value is None else clean(str(value))


def _comments(comments: list[_Comment], dates: Dates) -> list[Comment]:
    return in_order(
        [
            Comment(
                place if comment.count is None else comment.count,
                clean(comment.text or comment.body or ""),
                clean(comment.creator or comment.author or ""),
                dates.read(comment.creation_time or comment.time),
                comment.is_private or False,
            )
            for place, comment in enumerate(comments)
        ]
    )


def _history(edits: list[_Edit], dates: Dates) -> list[Change]:
    changes = []
    for edit in edits:
        when, who = dates.read(edit.when), clean(edit.who or "")
        if when is None:
            raise BadRecord("an entry of the history has no time")
        for change in edit.changes:
            field = FIELD_NAMES.get(change.field_name) or clean(change.field_name)
            spell = _SPELLINGS.get(field, clean)
            removed, added = spell(str(change.removed or "")), spell(str(change.added or ""))
            changes.append(Change(when, who, field, removed, added))
    return changes


def _files(attachments: list[_Attachment], dates: Dates) -> list[File]:
    return [
        File(
            clean(str(file.id or place)),
            clean(file.file_name),
            file.content_type,
            dates.read(file.creation_time),
            file.is_private,
            file.data or "",
            file.text or "",
        )
        for place, file in enumerate(attachments)
        if file.data or file.text
    ]
