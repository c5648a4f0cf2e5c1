"""Masters from Jira's Duplicate links, which either end may state and people often draw backwards."""

from collections.abc import Iterable
from typing import NamedTuple

from triage_tui.mirror.database import Mirror, json_ids
from triage_tui.mirror.reports import load_headers
from triage_tui.mirror.store import set_master
from triage_tui.model import DUPLICATE, FIXED, Report

_TOUCHING = """
WITH wanted AS (SELECT value FROM json_each(?))
SELECT * FROM drawn_links WHERE source_id IN wanted UNION SELECT * FROM drawn_links WHERE target_id IN wanted
"""


class Drawn(NamedTuple):
    """The ids at the other end of one report's links. None where its export does not show them."""

    duplicates: list[int] | None
    duplicated_by: list[int] | None


class _Link(NamedTuple):
    """`source` duplicates `target`, according to the export of `stated_by`."""

    source: int
    target: int
    stated_by: int


def apply_drawn_links(mirror: Mirror, stored: dict[int, Drawn]) -> None:
    """Record the links of reports that were just stored, and settle the masters at both ends."""
    known = set(_touching(mirror, stored))
    stated = {link for report_id, drawn in stored.items() for link in _links_of(report_id, drawn)}
    withdrawn = {link[:2] for link in known - stated if _is_shown(link, stored.get(link.stated_by))}
    with mirror.transaction():
        mirror.db.conn.executemany("DELETE FROM drawn_links WHERE source_id = ? AND target_id = ?", withdrawn)
        mirror.db.conn.executemany("INSERT OR IGNORE INTO drawn_links VALUES (?, ?, ?)", stated)
        _settle(mirror, {end for link in known | stated for end in link[:2]}, withdrawn)


def _links_of(report_id: int, drawn: Drawn) -> list[_Link]:
    links = [_Link(report_id, other, report_id) for other in drawn.duplicates or ()]
    links += [_Link(other, report_id, report_id) for other in drawn.duplicated_by or ()]
    return [link for link in links if link.source != link.target]


def _is_shown(link: _Link, drawn: Drawn | None) -> bool:
    """Whether the new export would show this link if it still stood."""
    if drawn is None:
        return False
    return (drawn.duplicates if link.source == link.stated_by else drawn.duplicated_by) is not None


def _touching(mirror: Mirror, ids: Iterable[int]) -> list[_Link]:
    return [_Link(*row) for row in mirror.rows(_TOUCHING, [json_ids(ids)])]


def _settle(mirror: Mirror, ids: set[int], withdrawn: set[tuple[int, int]]) -> None:
    links_at: dict[int, list[_Link]] = {}
    for link in _touching(mirror, ids):
        links_at.setdefault(link.source, []).append(link)
        links_at.setdefault(link.target, []).append(link)
    reports = load_headers(mirror, ids | links_at.keys())
    for report in filter(None, map(reports.get, ids)):
        links = links_at.get(report.id, [])
        was_drawn = any(report.dupe_of in link[:2] for link in links) or not withdrawn.isdisjoint(
            {(report.id, report.dupe_of), (report.dupe_of, report.id)}
        )
        is_restated = any(link.source == link.stated_by == report.id for link in links)
        # A master that another export gave outright yields only to the report's own links.
        if report.dupe_of is None or was_drawn or is_restated:
            master = _master(report, links, reports)
            if master != report.dupe_of:
                set_master(mirror, report, master)


def _master(report: Report, links: list[_Link], reports: dict[int, Report]) -> int | None:
    """An open or fixed report is no duplicate, whatever its links say."""
    masters = [link.target for link in links if link.source == report.id]
    if report.resolution == FIXED or (report.is_open and report.status):
        return None
    if not masters and report.resolution == DUPLICATE:
        others = (link.source for link in links)
        masters = [
            other for other in others if other not in reports or reports[other].resolution != DUPLICATE
        ]
    elif report.resolution != DUPLICATE:
        masters = [
            other for other in masters if other not in reports or reports[other].resolution != DUPLICATE
        ]
    return min(masters, key=lambda other: (other not in reports, other), default=None)
