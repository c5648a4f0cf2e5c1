"""Jira issues from the REST API: version 2 of Server and Cloud, and Cloud's version 3."""

from typing import Any

from msgspec import Struct

from triage_tui.model import Change, Comment, Record
from triage_tui.sources.dates import Dates
from triage_tui.sources.entries import JIRA, Entry, Format, Name, name_from, named, put_thread
from triage_tui.sources.jira import is_duplicate_link, leads_to_master, with_outcome
from triage_tui.sources.markup import document_text
from triage_tui.sources.values import checked, clean, outcome_of, state_of

FORMAT = Format("Jira JSON", JIRA)

_TEXTS = {
    "summary": "summary",
    "project": "product",
    "components": "component",
    "versions": "version",
    "fixVersions": "milestone",
    "priority": "priority",
    "issuetype": "type",
    "assignee": "assignee",
    "creator": "creator",
    "reporter": "creator",
}
_TIMES = {"created": "created", "updated": "changed", "resolutiondate": "resolved"}
# Only fields whose entries hold whole values. Components and versions log one item at a time.
_LOGGED = {
    **{name: name for name in ("summary", "priority", "status", "resolution", "assignee")},
    "project": "product",
    "issuetype": "type",
}
_SPELLINGS = {"status": state_of, "resolution": outcome_of}
_LABELS = ("displayName", "name", "value", "key", "accountId")


class _Linked(Struct, gc=False):
    key: str = ""
    id: int | str = ""


class _LinkType(Struct, gc=False):
    name: str = ""
    inward: str = ""
    outward: str = ""


class _Link(Struct, gc=False, rename="camel"):
    type: _LinkType
    outward_issue: _Linked | None = None
    inward_issue: _Linked | None = None


class _Comment(Struct, gc=False, rename="camel"):
    body: Any = None
    author: Any = None
    created: Any = None
    visibility: Any = None
    jsd_public: bool = True


class _Comments(Struct, gc=False, rename="camel"):
    comments: list[_Comment] = []
    start_at: int = 0
    total: int = 0


class _Item(Struct, gc=False, rename="camel"):
    field: str
    from_string: str | None = None
    to_string: str | None = None


class _Edit(Struct, gc=False):
    items: list[_Item]
    created: Any = None
    author: Any = None


class _Changelog(Struct, gc=False):
    histories: list[_Edit] = []
    total: int = 0


class _Fields(Struct, gc=False):
    summary: str | None = None
    labels: list[str] | None = None
    issuelinks: list[_Link] | None = None
    comment: _Comments | None = None


class _Issue(Struct, gc=False):
    fields: _Fields
    key: str = ""
    id: int | str = ""
    self: str = ""
    names: dict[str, str] = {}
    changelog: _Changelog | None = None


def to_entry(value: dict[str, Any], dates: Dates) -> Entry:
    issue, fields = checked(value, _Issue), value["fields"]
    record = named(_header(fields, dates), name_from(issue.key, str(issue.id)))
    record["custom"] = _custom_fields(fields, issue.names)
    site, is_address, _ = issue.self.partition("/rest/")
    if is_address and issue.key:
        record["url"] = clean(f"{site}/browse/{issue.key}")
    if issue.fields.labels is not None:
        record["keywords"] = [clean(label) for label in issue.fields.labels]
    page = issue.fields.comment or _Comments(total=1)
    replies = [_comment(count, c, dates) for count, c in enumerate(page.comments, page.start_at % 2**31 + 1)]
    description = _text(fields["description"]) if "description" in fields else None
    put_thread(record, description, replies, whole=len(replies) >= page.total)
    if issue.changelog and len(issue.changelog.histories) >= issue.changelog.total:
        record["history"] = _history(issue.changelog.histories, dates)
    entry = Entry(record, FORMAT)
    if issue.fields.issuelinks is not None:
        entry.duplicates, entry.duplicated_by = _links(issue.fields.issuelinks)
    return entry


def _header(fields: dict[str, Any], dates: Dates) -> Record:
    record: Any = {}
    for key, field in _TEXTS.items():
        if key in fields:
            record[field] = _text(fields[key]).strip() or record.get(field, "")
    record |= {field: dates.read(fields[key]) for key, field in _TIMES.items() if key in fields}
    if "security" in fields:
        record["is_private"] = bool(fields["security"])
    status = fields.get("status")
    category = status.get("statusCategory") if isinstance(status, dict) else None
    return with_outcome(
        record,
        _text(status) if "status" in fields else None,
        _text(fields["resolution"]) if "resolution" in fields else None,
        str(category.get("key", "")) if isinstance(category, dict) else "",
    )


def _custom_fields(fields: dict[str, Any], names: dict[str, str]) -> dict[str, str | None]:
    """Jira gives their names only on request."""
    return {
        clean(names.get(key, key)).lower(): None if value is None else _text(value).strip(", ") or None
        for key, value in fields.items()
        if key.startswith(("customfield_", "environment"))
    }


def _text(value: Any) -> str:
    """Plain or rich text, or the name of a person, version, status and the like, or a list of those."""
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    if isinstance(value, dict):
        is_document = value.get("type") == "doc"
        value = document_text(value) if is_document else next(filter(None, map(value.get, _LABELS)), None)
    return "" if value is None else clean(str(value))


def _comment(count: int, comment: _Comment, dates: Dates) -> Comment:
    is_private = bool(comment.visibility) or not comment.jsd_public
    return Comment(count, _text(comment.body), _text(comment.author), dates.read(comment.created), is_private)


def _history(edits: list[_Edit], dates: Dates) -> list[Change]:
    changes = []
    for edit in edits:
        when = dates.read(edit.created)
        for item in edit.items:
            if when and (field := _LOGGED.get(item.field.lower())):
                spell = _SPELLINGS.get(field, clean)
                removed, added = spell(item.from_string or ""), spell(item.to_string or "")
                changes.append(Change(when, _text(edit.author), field, removed, added))
    # Cloud lists the newest first.
    return sorted(changes, key=lambda change: change.when)


def _links(links: list[_Link]) -> tuple[list[Name], list[Name]]:
    masters: list[Name] = []
    duplicates: list[Name] = []
    for link in links:
        other = link.outward_issue or link.inward_issue
        if other and is_duplicate_link(link.type.name):
            wording = link.type.outward if link.outward_issue else link.type.inward
            is_master = leads_to_master(wording, link.outward_issue is not None)
            (masters if is_master else duplicates).append(name_from(other.key, str(other.id)))
    return masters, duplicates
