"""Bugs as Bugzilla's REST API gives them, with or without their comments and history."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from triage_tui import times
from triage_tui.model import Change, Comment, Record
from triage_tui.sources.values import MAX_ID, PLACEHOLDERS, BadRecord, clean, resolution_of

_TEXTS = {
    **{name: name for name in ("summary", "product", "component", "version", "priority", "severity")},
    **{name: name for name in ("type", "op_sys", "platform", "status", "whiteboard", "creator")},
    "assigned_to": "assignee",
    "target_milestone": "milestone",
}
_TIMES = {"creation_time": "created", "last_change_time": "changed", "cf_last_resolved": "resolved"}
FIELD_NAMES = _TEXTS | {
    "bug_status": "status",
    "short_desc": "summary",
    "bug_severity": "severity",
    "rep_platform": "platform",
    "status_whiteboard": "whiteboard",
    "bug_type": "type",
    "flagtypes.name": "flags",
}

_Id = Annotated[int, Meta(ge=1, le=MAX_ID)]


class _Comment(Struct, gc=False):
    text: str | None = None
    count: Annotated[int, Meta(ge=0, le=MAX_ID)] | None = None
    creator: str | None = None
    author: str | None = None
    creation_time: str | None = None
    time: str | None = None
    is_private: bool | None = None


class _Change(Struct, gc=False):
    field_name: str
    removed: str | None = None
    added: str | None = None


class _Edit(Struct, gc=False):
    when: str
    changes: list[_Change]
    who: str | None = None


class _Flag(Struct, gc=False):
    name: str
    status: str = ""
    requestee: str | None = None


class _Bug(Struct, gc=False):
    """The fields that are more than text."""

    id: _Id
    dupe_of: _Id | None = None
    alias: list[str] | str | None = None
    is_open: bool | None = None
    groups: list[Any] | None = None
    keywords: list[str] | None = None
    flags: list[_Flag | str] | None = None
    comments: list[_Comment] | None = None
    history: list[_Edit] | None = None


def to_record(bug: dict[str, Any]) -> Record:
    """Raises `BadRecord`, which names the field at fault."""
    try:
        typed = msgspec.convert(bug, _Bug, strict=False)
        record: Any = {"id": typed.id}
        for key, value in bug.items():
            if key in _TEXTS:
                record[_TEXTS[key]] = _text(value)
            elif key in _TIMES:
                record[_TIMES[key]] = _time(value)
            elif key.startswith("cf_"):
                record.setdefault("custom", {})[key] = None if value in (*PLACEHOLDERS, []) else value
        if "resolution" in bug:
            record["resolution"] = resolution_of(_text(bug["resolution"]))
        if "dupe_of" in bug:
            record["dupe_of"] = typed.dupe_of
        if "alias" in bug:
            record["alias"] = _text(typed.alias[:1] if isinstance(typed.alias, list) else typed.alias)
        if record.get("milestone") in PLACEHOLDERS:
            record["milestone"] = ""
        if typed.is_open is not None:
            record["is_open"] = typed.is_open
        if typed.groups is not None:
            record["is_private"] = bool(typed.groups)
        if typed.keywords is not None:
            record["keywords"] = [clean(word) for word in typed.keywords]
        if typed.flags is not None:
            record["flags"] = [clean(_flag(flag)) for flag in typed.flags]
        if typed.comments is not None:
            record["comments"] = [_comment(place, comment) for place, comment in enumerate(typed.comments)]
        if typed.history is not None:
            record["history"] = _history(typed.history)
    except ValueError as fault:
        raise BadRecord(str(fault)) from None
    return record


def _text(value: Any) -> str:
    """Red Hat's components and versions are lists."""
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    return "" if value is None else clean(str(value))


def _time(value: str | None) -> int | None:
    return times.from_iso(value) if value else None


def _flag(flag: _Flag | str) -> str:
    if isinstance(flag, str):
        return flag
    return flag.name + flag.status + (f"({flag.requestee})" if flag.requestee else "")


def _comment(place: int, comment: _Comment) -> Comment:
    return Comment(
        place if comment.count is None else comment.count,
        clean(comment.text or ""),
        clean(comment.creator or comment.author or ""),
        _time(comment.creation_time or comment.time),
        bool(comment.is_private),
    )


def _history(edits: list[_Edit]) -> list[Change]:
    changes = []
    for edit in edits:
        when, who = times.from_iso(edit.when), clean(edit.who or "")
        for change in edit.changes:
            field = FIELD_NAMES.get(change.field_name, change.field_name)
            spell = resolution_of if field == "resolution" else clean
            changes.append(Change(when, who, field, spell(change.removed or ""), spell(change.added or "")))
    return changes
