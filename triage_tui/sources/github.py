"""GitHub issues, from `gh issue list --json` or the REST API, and comments from the REST API."""

import re
from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from triage_tui.model import DUPLICATE, Comment, Record
from triage_tui.sources.dates import Dates
from triage_tui.sources.entries import GITHUB, Entry, Format, Skipped, put_thread
from triage_tui.sources.values import MAX_ID, BadRecord, checked, clean, outcome_of, quoted, state_of

FORMAT = Format("GitHub JSON", GITHUB)

_REST_NAMES = {
    "createdAt": "created_at",
    "updatedAt": "updated_at",
    "closedAt": "closed_at",
    "stateReason": "state_reason",
    "author": "user",
    "issueType": "type",
    "duplicateOf": "duplicate_of",
}
_TIMES = {"created_at": "created", "updated_at": "changed", "closed_at": "resolved"}
_PULL_REQUEST_KEYS = ("pull_request", "head", "headRefName", "baseRefName", "isDraft", "mergedAt")
_ADDRESS = re.compile(
    r"(https?://)(?:api\.)?([^/]+)/(?:api/v3/)?(?:repos/)?([^/]+/[^/]+)/(issues|pull)/([0-9]{1,15})"
)
_MENTION = (
    r"dup(?:licate|e)? of:? (?:issue )?"
    r"(?:(?P<repository>[\w.-]+/[\w.-]+)?#|https?://[^/\s]+/(?P<path>[\w.-]+/[\w.-]+)/issues/)"
    r"(?P<number>[0-9]{1,15})\b(?![^\n.]{0,80}\?)"
)
# A sentence that says so, not one that asks, doubts, denies or quotes it.
_LEAD_IN = r"(?:clos(?:ing|ed)(?: this)?(?: issue)? as|marking as|this(?: issue)? is|it's) (?:an? )?"
_STATED = re.compile(rf"(?:^|[.!,] )(?:{_LEAD_IN})?{_MENTION}", re.IGNORECASE | re.MULTILINE)
_MENTIONED = re.compile(rf"(?<!not )(?<!not a )\b{_MENTION}", re.IGNORECASE)
_QUOTED = re.compile(r"^>.*|```.*?```", re.MULTILINE)


class _Named(Struct, gc=False):
    """A person, label, milestone or type."""

    login: str | None = None
    name: str | None = None
    title: str | None = None


class _Comment(Struct, gc=False):
    body: str | None = None
    user: _Named | str | None = None
    created_at: str | float | None = None
    url: str = ""
    html_url: str = ""
    issue_url: str = ""


class _Master(Struct, gc=False):
    number: int
    url: str | None = None


class _Issue(Struct, gc=False):
    number: int
    title: str | None = None
    body: str | None = None
    state: str | None = None
    state_reason: str | None = None
    closed: bool | None = None
    url: str | None = None
    html_url: str | None = None
    user: _Named | str | None = None
    assignee: _Named | str | None = None
    assignees: list[_Named | str] | None = None
    labels: list[_Named | str] | None = None
    milestone: _Named | str | None = None
    type: _Named | str | None = None
    duplicate_of: _Master | None = None
    comments: list[dict[str, Any]] | int | None = None


def to_entry(value: dict[str, Any], dates: Dates) -> Entry | Skipped:
    given = _as_rest(value)
    if "number" not in given:
        return _reply(checked(given, _Comment), dates)
    issue = checked(given, _Issue)
    comments = (
        [checked(_as_rest(c), _Comment) for c in issue.comments] if isinstance(issue.comments, list) else []
    )
    address = _address(issue.html_url, issue.url, *(comment.url for comment in comments[:1]))
    if any(given.get(key) is not None for key in _PULL_REQUEST_KEYS) or (address and address[4] == "pull"):
        return Skipped("pull request")
    if not 0 <= issue.number <= MAX_ID:
        raise BadRecord(f"{quoted(issue.number)} is not an issue's number")

    record = _header(issue, given, dates)
    if address:
        record["url"] = clean(f"{address[1]}{address[2]}/{address[3]}/issues/{issue.number}")
    replies = [_comment(count, comment, dates) for count, comment in enumerate(comments, 1)]
    description = clean(issue.body or "") if "body" in given else None
    # `gh issue list` stops at 100 comments an issue.
    whole = issue.comments == 0 or (isinstance(issue.comments, list) and len(replies) != 100)
    put_thread(record, description, replies, whole=whole)
    record.update(_outcome(issue, given, record, [description or "", *(reply.text for reply in replies)]))
    return Entry(record, FORMAT, may_hide_duplicate=not whole and "dupe_of" not in record)


def duplicate_named(texts: Iterable[str], url: str, *, is_duplicate: bool) -> Record:
    """What the last "Duplicate of #N" in a closed issue says. Another repository's N is no master here."""
    pattern = _MENTIONED if is_duplicate else _STATED
    named = [
        found for text in texts if " of" in text.lower() for found in pattern.finditer(_QUOTED.sub("", text))
    ]
    if not named:
        return {}
    repository = named[-1]["repository"] or named[-1]["path"]
    is_here = not repository or f"/{repository}/issues/".lower() in url.lower()
    return {"resolution": DUPLICATE, "dupe_of": int(named[-1]["number"]) if is_here else None}


def _as_rest(value: dict[str, Any]) -> dict[str, Any]:
    """`gh` and GraphQL have other names, and GraphQL wraps its lists."""
    return {
        _REST_NAMES.get(key, key): item["nodes"] if isinstance(item, dict) and "nodes" in item else item
        for key, item in value.items()
        if not (key in ("comments", "labels", "assignees") and isinstance(item, dict) and "nodes" not in item)
    }


def _header(issue: _Issue, given: dict[str, Any], dates: Dates) -> Record:
    record: Any = {"id": issue.number, "summary": clean(issue.title or "").strip()}
    record |= {field: dates.read(given[key]) for key, field in _TIMES.items() if key in given}
    for key, field in (
        ("user", "creator"),
        ("milestone", "milestone"),
        ("type", "type"),
        ("assignee", "assignee"),
    ):
        if key in given:
            record[field] = _name(getattr(issue, key))
    if issue.assignees is not None:
        record["assignee"] = ", ".join(map(_name, issue.assignees)) or record.get("assignee", "")
    if issue.labels is not None:
        record["keywords"] = [_name(label) for label in issue.labels]
    return record


def _outcome(issue: _Issue, given: dict[str, Any], record: Record, texts: list[str]) -> Record:
    status = state_of(issue.state or "") or {True: "CLOSED", False: "OPEN", None: ""}[issue.closed]
    reason = outcome_of(issue.state_reason or "")
    if not status and "closed_at" in given:
        status = "CLOSED" if record["resolved"] else "OPEN"
    if status == "OPEN" or reason == "REOPENED":
        return {"status": "OPEN", "is_open": True, "resolution": ""}
    outcome: Record = {"status": status or "CLOSED", "is_open": False} if status or reason else {}
    if any(label.lower() == "duplicate" for label in record.get("keywords", ())):
        reason = DUPLICATE
    if reason:
        outcome["resolution"] = reason
    if issue.duplicate_of and 0 < issue.duplicate_of.number <= MAX_ID:
        own, theirs = _address(record.get("url")), _address(issue.duplicate_of.url)
        is_elsewhere = own and theirs and own[3].lower() != theirs[3].lower()
        return outcome | {
            "resolution": DUPLICATE,
            "dupe_of": None if is_elsewhere else issue.duplicate_of.number,
        }
    return outcome | duplicate_named(texts, record.get("url", ""), is_duplicate=reason == DUPLICATE)


def _reply(comment: _Comment, dates: Dates) -> Entry | Skipped:
    address = _address(comment.html_url, comment.issue_url)
    if not address:
        raise BadRecord(f"{quoted(comment.issue_url)} is not the address of an issue")
    if address[4] == "pull":
        return Skipped("pull request comment")
    url = clean(f"{address[1]}{address[2]}/{address[3]}/issues/{address[5]}")
    return Entry({"id": int(address[5]), "url": url}, FORMAT, reply=_comment(1, comment, dates))


def _comment(count: int, comment: _Comment, dates: Dates) -> Comment:
    return Comment(count, clean(comment.body or ""), _name(comment.user), dates.read(comment.created_at))


def _address(*urls: str | None) -> re.Match[str] | None:
    return next(filter(None, (_ADDRESS.match(url) for url in urls if url)), None)


def _name(named: _Named | str | None) -> str:
    if isinstance(named, _Named):
        named = named.login or named.title or named.name
    return clean(named or "")
