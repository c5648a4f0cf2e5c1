"""Go's panics and goroutine dumps: a call on one line, its file on the next."""

import re
from collections.abc import Iterator

from triage_tui.traces.blocks import Block, runs

NAME = "go"
HINTS = {"(": r"\.go:\d"}

_FRAME = re.compile(
    r"\n(?P<name>[^\s(]{1,300}+(?:\(\*?[^\s()]{1,200}\)\.[^\s(]{1,200}+)?)\([^()]{0,600}\)"
    r"\s++[^\n]{1,400}?\.(?:go|s):\d+[^\n]*"
)
_GOROUTINE = re.compile(r"goroutine \d+ [^\n]{0,80}\[|runtime stack:")


def parse(text: str) -> Iterator[Block]:
    for run in runs(_FRAME, text, lambda gap: _GOROUTINE.search(gap) or "created by" in gap):
        label = run.label(_GOROUTINE)
        if label or len(run.matches) > 1:
            yield Block(run.start, run.names(lambda name: name.replace("[...]", "")), label)
