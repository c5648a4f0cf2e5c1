"""Android's native tombstones: `#00 pc 0002c1a8  /system/lib/libc.so (function+40)`."""

import re
from collections.abc import Iterator

from triage_tui.traces.blocks import Block, numbered_runs
from triage_tui.traces.names import native_name

NAME = "android"
HINTS = {"#": r"#\d+ +pc "}

_FRAME = re.compile(
    r"#(?P<number>\d{2,3}) +pc (?:0x)?[0-9a-f]{4,16}[ \t]*+[^\s(]{0,400}+(?: \((?:offset 0x\w+|deleted)\))*"
    r"(?:\s+\((?!BuildId)(?P<name>[^\n]{1,1000}?)(?:\+\d+)?\)(?= \(BuildId| *\n))?"
)
_LABEL = re.compile(r'tid: \d|\n"[^\n"]+"')


def parse(text: str) -> Iterator[Block]:
    for run in numbered_runs(_FRAME, text):
        yield Block(run.start, run.names(native_name), run.label(_LABEL))
