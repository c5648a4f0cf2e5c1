"""What has happened to a report since the user decided on it."""

from collections.abc import Sequence
from typing import Any

import msgspec

from triage_tui.mirror.database import Mirror
from triage_tui.mirror.decisions import state_of
from triage_tui.model import Crash, Decision, Report


def snapshot(mirror: Mirror, shown: Report, current: Report) -> dict[str, Any]:
    """What the user saw, by the tracker's own clock: the mirror may be hours or years behind ours."""
    # A queue's row has no comments, so those that the mirror holds count as seen.
    seen = state_of(msgspec.structs.replace(shown, comments=shown.comments or current.comments))
    return seen | {"newest": mirror.value("SELECT max(created) FROM reports")}


def news_since(
    decision: Decision,
    report: Report,
    crashes: Sequence[Crash],
    strong_matches: Sequence[Report],
    own_tags: Sequence[str],
) -> list[str]:
    """Such as ["a reply", "a trace"]. Comments that hold one of `own_tags` are the user's own."""
    seen = decision.seen
    news = []
    if any((match.created or 0) > (seen.get("newest") or float("inf")) for match in strong_matches):
        news.append("a strong candidate")
    if any(crash.appeared > (seen.get("changed") or float("inf")) for crash in crashes):
        news.append("a trace")
    later = [
        comment.text for comment in report.comments if comment.count > seen.get("comments", float("inf"))
    ]
    if any(not text.startswith("*** ") and not any(tag in text for tag in own_tags) for text in later):
        news.append("a reply")
    return news
