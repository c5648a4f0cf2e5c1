"""Recognise a table's columns by their usual names."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

from triage_tui.errors import TriageError
from triage_tui.sources.entries import BUGZILLA, JIRA, Format
from triage_tui.sources.jira import is_duplicate_link
from triage_tui.sources.values import clean

# Best first. Letter case, spaces and punctuation do not count.
_USUAL_NAMES = {
    "id": "bug id, issue id, work item id, number, issue number, bug number, ticket number, iid, ticket id,"
    " report id, defect id, case id, case number, id, #, no, nr, ticket, bug, issue",
    "key": "issue key, work item key, key",
    "summary": "summary, short desc, title, subject, issue title, bug title, short description, headline,"
    " synopsis, short short desc, name",
    "description": "description, body, long description, long desc, issue description, bug description,"
    " details, repro steps, steps to reproduce, text, content",
    "comment": "comment, comments, comment body",
    "product": "product, project name, project, team project, project key, repository",
    "component": "component, components, area path, area, module, category",
    "version": "version, affects version, affects versions, affected version, versions, found in",
    "milestone": "target milestone, milestone, fix version, fix versions, target version",
    "priority": "priority",
    "severity": "severity, bug severity",
    "type": "issue type, work type, work item type, bug type, type, tracker",
    "op_sys": "op sys, os, operating system",
    "platform": "rep platform, platform, hardware",
    "status": "status, bug status, state",
    "status_category": "status category",
    "resolution": "resolution, state reason, close reason",
    "dupe_of": "dupe of, duplicate of, dup of, dup id, dupe id, duplicate id, duplicated issue,"
    " master id, master",
    "creator": "reporter, creator, author, created by, reported by, submitter, opened by, author username",
    "assignee": "assignee, assigned to, assignees, owner",
    "created": "created, opendate, opened, creation time, creation ts, creation date, created at, created on,"
    " created date, created time, date created, created at utc, opened at, date opened, reported, date"
    " reported, submitted, date submitted, filed, date",
    "changed": "updated, changeddate, changed, last change time, delta ts, updated at, updated on,"
    " updated date, updated at utc, last updated, last modified, modified, date modified",
    "resolved": "resolved, cf last resolved, last resolved, resolved at, resolved date, resolved time,"
    " resolution date, closed at, closed on, closed date, closed at utc, date closed",
    "keywords": "keywords, labels, label, tags",
    "flags": "flagtypes name, flags",
    "whiteboard": "status whiteboard, whiteboard",
    "alias": "alias",
    "security": "security level",
}
FIELDS = tuple(_USUAL_NAMES)
# The fields that the cells of Jira's link columns and of custom columns are filed under.
OUTWARD, INWARD, CUSTOM = "outward", "inward", "custom:"

_LINK = re.compile(r"(outward|inward) (?:issue|work item) link \((.*)\)", re.IGNORECASE)
_CUSTOM_FIELD = re.compile(r"custom field \((.*)\)", re.IGNORECASE)
_CUSTOM_NAMES = {
    "environment": "environment",
    "crashsignature": "cf_crash_signature",
    "cfcrashsignature": "cf_crash_signature",
}


def _bare(name: str) -> str:
    """Jira's "Component/s" is "components", and a data frame's "Comment.2" is "comment"."""
    return re.sub(r"\.[0-9]+$|[^\w#]|_", "", unicodedata.normalize("NFKC", name).strip().casefold())


_NAMES = {field: [_bare(name) for name in names.split(",")] for field, names in _USUAL_NAMES.items()}
_FIELD_OF = {name: field for field, names in _NAMES.items() for name in names} | {_bare(f): f for f in FIELDS}


def parse_columns(options: Iterable[str]) -> dict[str, str]:
    """Each option is FIELD=HEADER. A field may go by any of its usual names."""
    columns = {}
    for option in options:
        name, _, header = option.partition("=")
        if not header.strip() or _bare(name) not in _FIELD_OF:
            raise TriageError(f"{option!r} is not FIELD=HEADER, where FIELD is one of {', '.join(FIELDS)}.")
        columns[_FIELD_OF[_bare(name)]] = header.strip()
    return columns


class Columns:
    """Where each field is in a row. Jira repeats a column for each comment, label or link."""

    def __init__(self, headers: list[str], given: Mapping[str, str]) -> None:
        self.headers = [header.strip(" \t\ufeff") for header in headers]
        self.width = len(headers)
        self.named_width = max((place + 1 for place, header in enumerate(self.headers) if header), default=0)
        by_name: dict[str, list[int]] = {}
        for place, header in enumerate(self.headers):
            by_name.setdefault(_bare(header), []).append(place)
        self.format = _format(by_name)
        self.places = {field: by_name[_bare(name)] for field, name in given.items() if _bare(name) in by_name}
        self.missing = " or ".join(
            f"{name!r} (--column {f})" for f, name in given.items() if f not in self.places
        )
        for name in given.values():
            by_name.pop(_bare(name), None)
        for field, names in _NAMES.items():
            usual = next((name for name in names if name in by_name), None)
            if usual and field not in given and not (field == "key" and "id" in given):
                self.places[field] = by_name.pop(usual)
        self.unused = []
        for name, places in by_name.items():
            if field := _other_field(self.headers[places[0]], name):
                self.places[field] = places
            elif name and name not in _FIELD_OF and not self.format.tracker:
                self.unused.append(self.headers[places[0]])
        self._identifier = self.places.get("key") or self.places.get("id")
        lacking = [
            what
            for what, found in (("the id", self._identifier), ("the title", self.places.get("summary")))
            if not found
        ]
        self.missing = self.missing or " or ".join(lacking)

    def cells(self, row: list[str]) -> dict[str, list[str]]:
        """The cells that are not blank, for each field that the row reaches."""
        return {
            field: [clean(cell) for place in places if place < len(row) and (cell := row[place]).strip()]
            for field, places in self.places.items()
            if places[0] < len(row)
        }

    def repeats_header(self, row: list[str]) -> bool:
        """Exports that were joined end to end each bring a header, perhaps with other columns."""
        names = [
            self.headers[self.places["summary"][0]],
            *(self.headers[place] for place in self._identifier or ()),
        ]
        return any(name in row for name in names) and {cell.strip(" \t\ufeff") for cell in row}.issuperset(
            names
        )


def _format(names: Mapping[str, object]) -> Format:
    if "issuekey" in names or "workitemkey" in names:
        return Format("Jira CSV", JIRA)
    if "bugid" in names and any(
        name in names for name in ("shortdesc", "shortshortdesc", "changed", "opened")
    ):
        return Format("Bugzilla CSV", BUGZILLA)
    return Format("CSV", "")


def _other_field(header: str, bare: str) -> str:
    header = unicodedata.normalize("NFKC", clean(header))
    if link := _LINK.fullmatch(header):
        return link[1].lower() if is_duplicate_link(link[2]) else ""
    if custom := _CUSTOM_FIELD.fullmatch(header):
        return CUSTOM + custom[1].lower()
    if bare in _CUSTOM_NAMES:
        return CUSTOM + _CUSTOM_NAMES[bare]
    return CUSTOM + header.lower() if header.lower().startswith("cf_") else ""
