""".NET stacks without "at", from debuggers and crash services: `Class.Method (x=1) in File.cs:2`."""

import re
from collections.abc import Iterator

from triage_tui.traces.blocks import EXCEPTION, Block, interrupts, runs
from triage_tui.traces.dialects.dotnet import method_name

NAME = "dotnet"
HINTS = {"(": r"\)(?: \[0x0| in(?: ?\n| [/<]| \w:\\| [\w.]+:\d)|[\w.]++(?<=\.cs):)"}

_FRAME = re.compile(
    r"\n(?:#\d+ )?(?P<name>[A-Za-z_]\w*+\.[^\s(]{1,1000}+) ?\([^\n]{0,2000}?\)"
    r"(?: \[0x\w+\][^\n]*| in(?: ?(?=\n)| [^\n]{1,400}?:(?:line )?\d+)|[\w.]{1,200}\.cs:\d+)"
)


def parse(text: str) -> Iterator[Block]:
    for run in runs(_FRAME, text, interrupts):
        # A mail program may have folded the line after the "at" of an ordinary trace.
        if len(run.matches) > 1 and not run.heading.rstrip().endswith("at"):
            yield Block(run.start, run.names(method_name), run.label(EXCEPTION))
