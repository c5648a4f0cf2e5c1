"""Crash reports on Mozilla's Socorro: the links to them, and their stacks."""

import json
import re
from typing import Any

from triage_tui import times
from triage_tui.model import Attachment, Comment
from triage_tui.sources.bugzilla.replies import NotTheApi, expected_shape
from triage_tui.sources.bugzilla.transport import Transport

KEY_PREFIX = "bp-"
# Socorro allows 100 calls a minute.
SPACING_SECONDS = 0.65
_KEPT_SECONDS = 190 * times.DAY
_LINK = re.compile(r"(?:bp-|/report/index/)([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{6}[0-9]{6})\b")
_FRAME_FIELDS = ("frame", "function", "module", "module_offset", "offset", "file", "line", "inlines")


def linked_crashes(comments: list[Comment]) -> dict[str, Comment]:
    """The first comment that links to each crash report, by the report's bp- name."""
    links: dict[str, Comment] = {}
    for comment in sorted(comments, key=lambda comment: comment.is_private):
        for crash_id in _LINK.findall(comment.text):
            links.setdefault(KEY_PREFIX + crash_id, comment)
    return links


def as_attachment(key: str, link: Comment, text: str) -> Attachment:
    """As old, and as private, as the comment that links to it."""
    return Attachment(key, key, text, link.created, link.is_private)


def has_expired(key: str) -> bool:
    """A name ends in its date as YYMMDD, and reports are kept for six months."""
    return key[-6:] < times.to_date(times.now() - _KEPT_SECONDS).replace("-", "")[2:]


def read_crash(socorro: Transport, key: str) -> str | None:
    """The signature and stacks as JSON, or None if Socorro does not have the report."""
    query = {"crash_id": key.removeprefix(KEY_PREFIX)}
    try:
        crash = socorro.read("api/ProcessedCrash/", params=query, spacing=SPACING_SECONDS)
    except NotTheApi as failure:
        if failure.status in (400, 404):
            return None
        raise
    with expected_shape(socorro.url):
        threads = (crash.get("json_dump") or {}).get("threads") or []
        stacks = {
            "signature": crash["signature"],
            "crashing_thread": crash.get("crashing_thread"),
            "json_dump": {"threads": [_stack(thread) for thread in threads]},
        }
    return json.dumps(stacks, indent=1)


def _stack(thread: dict[str, Any]) -> dict[str, Any]:
    """Without registers and memory, which are most of a report."""
    frames = [
        {key: frame[key] for key in _FRAME_FIELDS if frame.get(key)} for frame in thread.get("frames", ())
    ]
    return {"thread_name": thread.get("thread_name"), "frames": frames}
