"""Read reports from the mirror."""

from collections.abc import Iterable
from typing import Any

import msgspec

from triage_tui.errors import UnknownReport
from triage_tui.mirror.database import AMONG, Mirror, json_ids
from triage_tui.model import Attachment, Change, Comment, Report

JSON_COLUMNS = ("keywords", "flags", "custom")
COLUMNS = tuple(
    name for name in Report.__struct_fields__ if name not in ("comments", "history", "attachments")
)


def load_headers(mirror: Mirror, ids: Iterable[int]) -> dict[int, Report]:
    """Reports without their comments, history and attachments. Unknown ids are left out."""
    rows = mirror.rows(f"SELECT {', '.join(COLUMNS)} FROM reports WHERE id {AMONG}", [json_ids(ids)])
    return {row[0]: _header(row) for row in rows}


def load_reports(mirror: Mirror, ids: Iterable[int]) -> dict[int, Report]:
    """Whole reports. Unknown ids are left out."""
    reports = load_headers(mirror, ids)
    among = [json_ids(reports)]
    for report_id, count, text, creator, created, is_private in mirror.rows(
        "SELECT report_id, count, text, creator, created, is_private FROM comments"
        f" WHERE report_id {AMONG} ORDER BY report_id, count",
        among,
    ):
        reports[report_id].comments.append(Comment(count, text, creator, created, bool(is_private)))
    for report_id, *change in mirror.rows(
        "SELECT report_id, at, who, field, removed, added FROM history"
        f" WHERE report_id {AMONG} ORDER BY report_id, place",
        among,
    ):
        reports[report_id].history.append(Change(*change))
    for report_id, key, name, text, created, is_private in mirror.rows(
        f"SELECT report_id, key, name, text, created, is_private FROM attachments WHERE report_id {AMONG}",
        among,
    ):
        reports[report_id].attachments.append(Attachment(key, name, text, created, bool(is_private)))
    return reports


def load_report(mirror: Mirror, report_id: int) -> Report:
    found = load_reports(mirror, [report_id])
    if not found:
        raise UnknownReport(f"Report {report_id} is not in the mirror.")
    return found[report_id]


def _header(row: tuple[Any, ...]) -> Report:
    fields = dict(zip(COLUMNS, row, strict=True))
    for column in JSON_COLUMNS:
        fields[column] = msgspec.json.decode(fields[column])
    report = Report(**fields)
    report.is_open, report.is_private = bool(report.is_open), bool(report.is_private)
    return report
