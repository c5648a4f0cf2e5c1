"""Crash reports in JSON: Socorro's processed crashes, and Apple's `.ips` files."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from triage_tui.traces.blocks import MAX_LABEL, Blame, Block
from triage_tui.traces.names import native_name

NAME = "json"
HINTS = {'"': r'"frames"\s*:'}

_THREADS = re.compile(r'"threads"\s*:\s*(?=\[)')
_ONE_THREAD = re.compile(r'"crashing_thread"\s*:\s*(?=\{)')
_CRASHED = re.compile(r'"(?:crashing_thread|faultingThread)"\s*:\s*(\d{1,6})')
_MAX_TRIES = 3


def parse(text: str) -> Iterator[Block]:
    crashed = _CRASHED.search(text)
    for start, threads in _values(_THREADS, text):
        for number, thread in enumerate(threads):
            named = crashed and int(crashed[1]) == number
            yield _block(start, thread, f"Thread {number}", Blame.NAMED if named else Blame.NONE)
    # This copy of the crashed thread may be cut short, but it is all that some reports have.
    if not (crashed and any(_values(_THREADS, text))):
        for start, thread in _values(_ONE_THREAD, text):
            yield _block(start, thread, "Crashing thread", Blame.NAMED)


def _values(key: re.Pattern[str], text: str) -> Iterator[tuple[int, Any]]:
    """Only the value has to be whole, so the report may be cut off or stand among prose."""
    for match in islice(key.finditer(text), _MAX_TRIES):
        try:
            yield match.start(), json.JSONDecoder(strict=False).raw_decode(text, match.end())[0]
        except (ValueError, RecursionError):
            continue


def _block(start: int, thread: Any, label: str, blame: Blame) -> Block:
    calls = [call for frame in _objects(thread, "frames") for call in (*_objects(frame, "inlines"), frame)]
    names = [native_name(_text(call, "function", "symbol")) for call in calls]
    label = f"{label} {_text(thread, 'thread_name', 'name', 'queue')}".strip()
    return Block(start, [name for name in names if name], label[:MAX_LABEL], blame)


def _objects(parent: Any, key: str) -> list[dict[str, Any]]:
    children = parent.get(key) if isinstance(parent, dict) else None
    return [child for child in children if isinstance(child, dict)] if isinstance(children, list) else []


def _text(parent: Any, *keys: str) -> str:
    values = (parent.get(key) for key in keys) if isinstance(parent, dict) else ()
    # JSON can spell half a surrogate pair, which nothing can store.
    return next(
        (value[:2000].encode(errors="replace").decode() for value in values if isinstance(value, str)), ""
    )
