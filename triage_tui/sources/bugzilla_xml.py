"""Bugs from Bugzilla's `show_bug.cgi?ctype=xml`."""

from typing import Any
from xml.etree.ElementTree import Element

from triage_tui.model import Comment, Record
from triage_tui.sources.bugzilla_json import FIELD_NAMES, flag_text
from triage_tui.sources.dates import Dates
from triage_tui.sources.entries import BUGZILLA, Entry, File, Format, Skipped, in_order, name_from
from triage_tui.sources.values import BadRecord, custom_value, listed, milestone_of, quoted, resolution_of
from triage_tui.sources.xml_text import text_of, value_of

FORMAT = Format("Bugzilla XML", BUGZILLA)

_TIMES = {"creation_ts": "created", "delta_ts": "changed", "cf_last_resolved": "resolved"}


def to_entry(bug: Element, dates: Dates, site: str) -> Entry | Skipped:
    if bug.get("error"):
        return Skipped("bug that the server marked as private or missing")
    record = _header(bug, dates)
    if site:
        record["url"] = f"{site.rstrip('/')}/show_bug.cgi?id={record['id']}"
    if comments := [
        _comment(place, comment, dates) for place, comment in enumerate(bug.findall("long_desc"))
    ]:
        record["comments"] = in_order(comments)
    files = [_file(file, dates) for file in bug.findall("attachment") if file.find("data") is not None]
    return Entry(record, FORMAT, files=files)


def _header(bug: Element, dates: Dates) -> Record:
    record: Any = {"id": _number(bug.find("bug_id"))}
    custom: dict[str, list[str]] = {}
    for element in bug:
        if element.tag in FIELD_NAMES:
            record[FIELD_NAMES[element.tag]] = value_of(element)
        elif element.tag in _TIMES:
            record[_TIMES[element.tag]] = dates.read(value_of(element))
        elif element.tag.startswith("cf_"):
            custom.setdefault(element.tag, []).append(value_of(element))
        elif element.tag == "resolution":
            record["resolution"] = resolution_of(value_of(element))
        elif element.tag == "dup_id" and value_of(element):
            record["dupe_of"] = _number(element)
        elif element.tag == "alias":
            record.setdefault("alias", value_of(element))
        elif element.tag == "keywords":
            record["keywords"] = listed(value_of(element))
    if "milestone" in record:
        record["milestone"] = milestone_of(record["milestone"])
    record["custom"] = {
        name: custom_value(items if items[1:] else items[0]) for name, items in custom.items()
    }
    # Flags and groups have no element when there are none, or when only some fields were asked for.
    is_full = bug.find("reporter_accessible") is not None
    flags = [
        flag_text(f.get("name", ""), f.get("status", ""), f.get("requestee")) for f in bug.findall("flag")
    ]
    if flags or is_full:
        record["flags"] = flags
    if (is_private := bug.find("group") is not None) or is_full:
        record["is_private"] = is_private
    return record


def _number(element: Element | None) -> int:
    number = name_from(value_of(element)).id
    if number is None:
        raise BadRecord(f"{quoted(value_of(element))} is not a bug's number")
    return number


def _comment(place: int, comment: Element, dates: Dates) -> Comment:
    count = comment.find("comment_count")
    return Comment(
        place if count is None else _number(count),
        text_of(comment.find("thetext")),
        value_of(comment.find("who")),
        dates.read(value_of(comment.find("bug_when"))),
        comment.get("isprivate") == "1",
    )


def _file(attachment: Element, dates: Dates) -> File:
    return File(
        value_of(attachment.find("attachid")),
        value_of(attachment.find("filename")),
        value_of(attachment.find("type")),
        dates.read(value_of(attachment.find("date"))),
        attachment.get("isprivate") == "1",
        attachment.findtext("data", ""),
    )
