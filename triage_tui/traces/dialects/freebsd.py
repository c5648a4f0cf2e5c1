"""FreeBSD's panics: `#1 0xffff at vpanic+0x126`, or the debugger's `vpanic() at vpanic+0x126`."""

import re
from collections.abc import Iterator

from triage_tui.traces.blocks import Block, runs

NAME = "freebsd"
HINTS = {"0x": r" at [\w.]+\+0x"}

_FRAME = re.compile(
    r"\n(?:#\d{1,3} 0x[0-9a-f]+|[\w.]{1,100}+\([^()\n]{0,200}\)) at (?P<name>[A-Za-z_][\w.]{0,100}+)"
    r"(?:\+0x[0-9a-f]+|(?=/frame| *\n))[^\n]*"
)
_NEW_STACK = re.compile(r"backtrace|Tracing (?:pid|command)|\npanic:|\ndb[:>]")
_LABEL = re.compile(r"\npanic:|Tracing (?:pid|command)")


def parse(text: str) -> Iterator[Block]:
    for run in runs(_FRAME, text, _NEW_STACK.search):
        if any("+0x" in match[0] for match in run.matches):
            yield Block(run.start, run.names(str), run.label(_LABEL))
