"""What Jira's formats share."""

import re

from triage_tui.model import DUPLICATE, Record
from triage_tui.sources.values import outcome_of, state_of

_DUPLICATE = re.compile("dupli[ck]|doublon", re.IGNORECASE)


def is_duplicate_link(link_type: str) -> bool:
    """Sites may rename or translate the type that Jira calls Duplicate."""
    return bool(_DUPLICATE.search(link_type))


def leads_to_master(wording: str, is_outward: bool) -> bool:
    """Outward is "duplicates" unless a site has swapped the two wordings."""
    wording = wording.strip().lower()
    return wording.endswith(("duplicates", "duplicate of")) or (is_outward and not wording.endswith(" by"))


def with_outcome(record: Record, status: str | None, resolution: str | None, category: str) -> Record:
    """Workflows without resolutions show the outcome only in the status and its category."""
    if status is not None:
        record["status"] = state_of(status)
    if resolution is not None:
        record["resolution"] = outcome_of(resolution)
    if record.get("status") == DUPLICATE:
        record["resolution"] = DUPLICATE
    if category.lower() == "done":
        record["is_open"] = False
    return record
