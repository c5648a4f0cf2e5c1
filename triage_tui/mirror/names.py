"""The names by which people know reports: numbers, keys such as HDFS-123, and URLs."""

import re
from urllib.parse import parse_qs, urlsplit

from triage_tui.errors import UnknownReport
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.keys import FIRST_KEYED_ID
from triage_tui.mirror.origins import site_of
from triage_tui.mirror.reports import load_headers
from triage_tui.model import Report
from triage_tui.sources.values import clean

_NUMBER = re.compile(r"(?:bug\s*)?#?([0-9]{1,18})", re.IGNORECASE)
_PROJECT_KEY = re.compile(r"[A-Z][A-Z0-9_]*-[0-9]+")


class OtherSite(UnknownReport):
    """An address on another tracker. Fetching its number from this one would not help."""


def name_of(report: Report) -> str:
    """What the user sees and types. Bugzilla's free-form aliases do not replace its numbers."""
    is_key = _PROJECT_KEY.fullmatch(report.alias) and not report.alias.startswith("CVE-")
    return report.alias if is_key or (report.alias and report.id >= FIRST_KEYED_ID) else str(report.id)


def names_of(mirror: Mirror, ids: list[int]) -> list[str]:
    """A master may be missing from the mirror, and a stand-in id would mean nothing to the user."""
    reports = load_headers(mirror, ids)
    return [
        name_of(reports[i])
        if i in reports
        else f"{i if i < FIRST_KEYED_ID else 'a report'} (not in the mirror)"
        for i in ids
    ]


def link_to(mirror: Mirror, report: Report) -> str:
    """The report's web page, or "" where the source named no site."""
    site = mirror.meta("bugzilla_url")
    address = f"{site.rstrip('/')}/show_bug.cgi?id={report.id}" if site else report.url
    return address if address.startswith(("http://", "https://")) else ""


def parse_name(typed: str) -> int | str:
    """The number or alias in what a user typed or pasted."""
    name = typed.strip()
    if "/" in name or "?" in name:
        try:
            url = urlsplit(name)
        except ValueError:
            return name
        query = parse_qs(url.query)
        name = (query.get("id") or query.get("selectedIssue") or [url.path.rstrip("/").rpartition("/")[2]])[0]
    number = _NUMBER.fullmatch(name)
    return int(number[1]) if number else name


def find_id(mirror: Mirror, typed: str) -> int:
    name = parse_name(typed)
    found: int | None = mirror.value(
        "SELECT id FROM reports WHERE id = ?"
        " UNION ALL SELECT id FROM reports WHERE alias = ? AND alias != ''",
        [name if isinstance(name, int) else None, clean(str(name))],
    )
    if found is None:
        raise UnknownReport(
            f"Report {typed.strip()} is not in the mirror. Check the id, or import or sync it."
        )
    _check_site(mirror, typed, found)
    return found


def _check_site(mirror: Mirror, typed: str, report_id: int) -> None:
    """Another tracker's address may hold a number that this one has too."""
    if pasted := site_of(typed.strip()):
        own = site_of(link_to(mirror, load_headers(mirror, [report_id])[report_id]))
        if own and own != pasted:
            raise OtherSite(
                f"That address is on {pasted}, and this mirror's report is on {own}."
                " If they are one tracker, give the id alone."
            )
