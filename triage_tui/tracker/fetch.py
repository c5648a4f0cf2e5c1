"""Fetch a report that the user names, if the mirror lacks it."""

import re

from triage_tui.errors import UnknownReport
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.names import OtherSite, find_id, parse_name

_ALIAS = re.compile(r"\w[\w.:+-]{0,39}")
_LARGEST_ID = 2**31 - 1


def find_or_fetch(mirror: Mirror, typed: str) -> int:
    """Also fetches the masters that the report leads to. A mirror made from files has no server to ask."""
    try:
        return find_id(mirror, typed)
    except OtherSite:
        raise
    except UnknownReport:
        name = parse_name(typed)
        may_exist = name <= _LARGEST_ID if isinstance(name, int) else _ALIAS.fullmatch(name)
        if not may_exist or mirror.meta("server") is None:
            raise
    return _fetch(mirror, typed.strip(), name)


def _fetch(mirror: Mirror, typed: str, name: int | str) -> int:
    # Only a miss pays for loading httpx.
    from triage_tui.sources.bugzilla import address
    from triage_tui.sources.bugzilla.bugs import read_bug
    from triage_tui.tracker.connection import connect
    from triage_tui.tracker.download import copy_reports
    from triage_tui.tracker.reconcile import fetch_masters
    from triage_tui.tracker.state import load_state

    site = mirror.meta("bugzilla_url")
    if "://" in typed and address.host_of(address.base_url(typed)) != address.host_of(site):
        raise UnknownReport(f"That address is not on {site}, which this mirror follows.")
    with connect(mirror) as client:
        bug = read_bug(client, name, {"include_fields": "id"})
        if bug is None:
            raise UnknownReport(f"Report {name} does not exist on {site}, or is private. Check the id.")
        copy_reports(mirror, client, [bug["id"]])
        fetch_masters(mirror, client, load_state(mirror))
    return find_id(mirror, str(bug["id"]))
