"""Issues from Jira's XML export, which is an RSS feed with its text rendered as HTML."""

from typing import Any
from xml.etree.ElementTree import Element

from triage_tui.model import Comment, Record
from triage_tui.sources.dates import Dates
from triage_tui.sources.entries import JIRA, Entry, Format, Name, name_from, named, put_thread
from triage_tui.sources.jira import is_duplicate_link, leads_to_master, with_outcome
from triage_tui.sources.markup import html_text
from triage_tui.sources.values import BadRecord, clean
from triage_tui.sources.xml_text import value_of

FORMAT = Format("Jira XML", JIRA)

_TEXTS = {
    **{name: name for name in ("summary", "priority", "type", "assignee")},
    "project": "product",
    "reporter": "creator",
    "link": "url",
}
_REPEATED = {"component": "component", "version": "version", "fixVersion": "milestone"}
_TIMES = {"created": "created", "updated": "changed", "resolved": "resolved"}


def to_entry(item: Element, dates: Dates) -> Entry:
    key = item.find("key")
    if key is None:
        raise BadRecord("the item has no <key>; export the issues from Jira's search as XML")
    # What an issue does not have is left out, and so is what `field=` did not ask for.
    is_full = item.find("customfields") is not None and item.find("votes") is not None
    record = named(_header(item, dates, is_full), _name(key))
    comments = item.findall("comments/comment")
    replies = [_comment(count, comment, dates) for count, comment in enumerate(comments, 1)]
    description = item.find("description")
    put_thread(record, None if description is None else _text(description), replies, whole=bool(replies))
    entry = Entry(record, FORMAT)
    if is_full or item.find("issuelinks") is not None:
        entry.duplicates, entry.duplicated_by = _links(item)
    return entry


def _header(item: Element, dates: Dates, is_full: bool) -> Record:
    elements = {element.tag: element for element in item}
    record: Any = {field: value_of(elements[tag]) for tag, field in _TEXTS.items() if tag in elements}
    record |= {field: dates.read(value_of(elements[tag])) for tag, field in _TIMES.items() if tag in elements}
    for tag, field in _REPEATED.items():
        if tag in elements or is_full:
            record[field] = ", ".join(map(value_of, item.findall(tag)))
    if "summary" not in record:
        record["summary"] = value_of(elements.get("title")).removeprefix(f"[{value_of(elements['key'])}] ")
    if "assignee" in elements and "-1" in elements["assignee"].attrib.values():
        record["assignee"] = ""
    if "labels" in elements:
        record["keywords"] = [value_of(label) for label in elements["labels"]]
    if "security" in elements or is_full:
        record["is_private"] = "security" in elements
    record["custom"] = _custom_fields(item)
    status, resolution, category = map(elements.get, ("status", "resolution", "statusCategory"))
    return with_outcome(
        record,
        None if status is None else value_of(status),
        None if resolution is None else "" if resolution.get("id") == "-1" else value_of(resolution),
        "" if category is None else category.get("key", ""),
    )


def _custom_fields(item: Element) -> dict[str, str | None]:
    environment = item.find("environment")
    fields = {} if environment is None else {"environment": _text(environment) or None}
    for field in item.findall("customfields/customfield"):
        values = filter(None, map(_text, field.iter("customfieldvalue")))
        fields[value_of(field.find("customfieldname")).lower()] = ", ".join(values) or None
    return fields


def _text(element: Element) -> str:
    return clean(html_text(value_of(element)))


def _name(key: Element) -> Name:
    return name_from(value_of(key), key.get("id", ""))


def _comment(count: int, comment: Element, dates: Dates) -> Comment:
    is_private = "grouplevel" in comment.attrib or "rolelevel" in comment.attrib
    return Comment(
        count, _text(comment), comment.get("author", ""), dates.read(comment.get("created")), is_private
    )


def _links(item: Element) -> tuple[list[Name], list[Name]]:
    masters: list[Name] = []
    duplicates: list[Name] = []
    for link_type in item.findall("issuelinks/issuelinktype"):
        if is_duplicate_link(value_of(link_type.find("name"))):
            for links in link_type:
                is_master = leads_to_master(links.get("description", ""), links.tag == "outwardlinks")
                (masters if is_master else duplicates).extend(map(_name, links.iter("issuekey")))
    return masters, duplicates
