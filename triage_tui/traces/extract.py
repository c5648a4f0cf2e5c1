"""Find the traces of a text, and the crashes of a report."""

import re
from collections.abc import Callable
from functools import cache

from triage_tui.model import Crash, Report, Trace
from triage_tui.traces.blocks import Block, Dialect
from triage_tui.traces.dialects import DIALECTS
from triage_tui.traces.signatures import signature_crashes
from triage_tui.traces.unwrap import bare_lines, without_markup

# Raise this when parsing or clean-up changes, so that stored traces are rebuilt.
VERSION = 8
MAX_FRAMES = 300
MAX_TRACES = 200
MAX_CRASHES = 12


def find_traces(text: str) -> list[Trace]:
    """Every distinct stack, the one that crashed first and the rest in the order of the text."""
    text = without_markup(text)
    suspects = [d for key, hints in _hints() if key in text for search, d in hints if search(text)]
    if not suspects:
        return []
    text = bare_lines(text)
    readers: dict[int, str] = {}
    found: list[tuple[Block, str]] = [
        (block, dialect.NAME)
        for dialect in DIALECTS
        if dialect in suspects
        for block in dialect.parse(text)
        if readers.setdefault(block.start, dialect.NAME) == dialect.NAME and block.frames
    ]
    if not found:
        return []
    found.sort(key=lambda item: item[0].start)
    primary = max(found, key=lambda item: item[0].blame)
    causes = (item for item in found if item[0].start == primary[0].start)
    traces: dict[tuple[str, ...], Trace] = {}
    for block, name in (primary, *causes, *found):
        frames = tuple(block.frames[:MAX_FRAMES])
        traces.setdefault(frames, Trace(frames, name, block.label))
        if len(traces) == MAX_TRACES:
            break
    return list(traces.values())


def crashes_of(report: Report) -> list[Crash]:
    """The earliest distinct crashes of the description, comments, attachments and signature fields."""
    filed = report.created or 0
    undated = report.changed or filed
    crashes = [
        Crash(
            tuple(traces),
            f"comment {comment.count}" if comment.count else "description",
            max(filed, comment.created or undated) if comment.count else filed,
            comment.is_private,
        )
        for comment in report.comments
        if (traces := find_traces(comment.text))
    ]
    crashes += [
        Crash(tuple(traces), f"attachment {file.name}", max(filed, file.created or undated), file.is_private)
        for file in report.attachments
        if (traces := find_traces(file.text))
    ]
    crashes += signature_crashes(report)
    # Replies quote the trace that they answer.
    distinct: dict[object, Crash] = {}
    for crash in sorted(crashes, key=lambda crash: crash.appeared):
        distinct.setdefault((crash.is_private, *(trace.frames for trace in crash.traces)), crash)
    return list(distinct.values())[:MAX_CRASHES]


@cache
def _hints() -> list[tuple[str, list[tuple[Callable[[str], object], Dialect]]]]:
    """The dialects' hints by key, so that one substring test rules out several."""
    hints: dict[str, list[tuple[Callable[[str], object], Dialect]]] = {}
    for dialect in DIALECTS:
        for key, pattern in dialect.HINTS.items():
            hints.setdefault(key, []).append((re.compile(pattern).search, dialect))
    return list(hints.items())
