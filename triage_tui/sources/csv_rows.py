"""A row of any tracker's table, once its cells are sorted by field."""

import re
from contextlib import suppress
from typing import Any

from triage_tui.model import DUPLICATE, Comment, Record
from triage_tui.sources.columns import CUSTOM, INWARD, OUTWARD
from triage_tui.sources.dates import Dates
from triage_tui.sources.entries import JIRA, Entry, Format, Name, name_from, named, put_thread
from triage_tui.sources.jira import with_outcome
from triage_tui.sources.values import BadRecord, custom_value, listed, milestone_of

_Cells = dict[str, list[str]]

_TEXTS = (
    *("summary", "product", "component", "version", "milestone", "priority", "severity", "type"),
    *("op_sys", "platform", "creator", "assignee", "whiteboard", "alias"),
)
_NO_MASTER = re.compile(r"[-0.]*|\[\]|null|none|nan|#?n/a", re.IGNORECASE)
_JIRA_COMMENT = re.compile(r"([^;\n]{0,30}[0-9]:[0-9]{2}[^;\n]{0,20}); ?([^;\n]*);(.*)", re.DOTALL)


def to_entry(row: tuple[Format, _Cells], dates: Dates) -> Entry:
    table, cells = row
    record = named(_header(cells, dates), _own_name(cells))
    # A column of bare numbers counts the comments.
    texts = [text for text in cells.get("comment", ()) if not text.strip().isdigit()]
    replies = [_comment(count, text, dates) for count, text in enumerate(texts, 1)]
    description = "\n\n".join(cells["description"]) if "description" in cells else None
    put_thread(record, description, replies, whole=table.tracker == JIRA and bool(description and replies))
    entry = Entry(record, table, duplicates=_names(cells, OUTWARD), duplicated_by=_names(cells, INWARD))
    if (masters := _names(cells, "dupe_of")) is not None:
        record["dupe_of"] = masters[0].id if masters else None
        if masters:
            entry.master_key = masters[0].key
            record["resolution"] = record.get("resolution") or DUPLICATE
    return entry


def _header(cells: _Cells, dates: Dates) -> Record:
    record: Any = {field: _joined(cells[field]) for field in _TEXTS if field in cells}
    for field in ("created", "changed", "resolved"):
        if field in cells:
            record[field] = dates.read(cells[field][0]) if cells[field] else None
    for field in ("keywords", "flags"):
        if field in cells:
            record[field] = listed(",".join(cells[field]))
    if "milestone" in record:
        record["milestone"] = milestone_of(record["milestone"])
    if "security" in cells:
        record["is_private"] = bool(cells["security"])
    record["custom"] = {
        field.removeprefix(CUSTOM): custom_value(_joined(values))
        for field, values in cells.items()
        if field.startswith(CUSTOM)
    }
    status, resolution = (
        _joined(cells[field]) if field in cells else None for field in ("status", "resolution")
    )
    return with_outcome(record, status, resolution, _joined(cells.get("status_category", [])))


def _own_name(cells: _Cells) -> Name:
    """Of a key and a number, one is enough: a spreadsheet may have turned the other into 1.23E+07."""
    spellings = [*cells.get("key", [])[:1], *cells.get("id", [])[:1]]
    for some in (spellings, spellings[:1]):
        with suppress(BadRecord):
            return name_from(*some)
    return name_from(*spellings[-1:])


def _names(cells: _Cells, field: str) -> list[Name] | None:
    if field not in cells:
        return None
    spellings = [part.strip() for cell in cells[field] for part in re.split(r";|, |,(?![0-9]{3}\b)", cell)]
    return [name_from(spelling) for spelling in spellings if not _NO_MASTER.fullmatch(spelling)]


def _comment(count: int, cell: str, dates: Dates) -> Comment:
    """Jira writes "date;author;text"."""
    if parts := _JIRA_COMMENT.fullmatch(cell):
        with suppress(BadRecord):
            return Comment(count, parts[3], parts[2], dates.read(parts[1]))
    return Comment(count, cell)


def _joined(values: list[str]) -> str:
    return ", ".join([value.strip() for value in values])
