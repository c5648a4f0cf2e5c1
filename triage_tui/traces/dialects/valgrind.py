"""Valgrind: `at 0x4C2B: function (file.c:12)`, then `by 0x4005: caller (in /lib/library.so)`."""

import re
from collections.abc import Iterator

from triage_tui.traces.blocks import Block, runs
from triage_tui.traces.names import native_name

NAME = "valgrind"
HINTS = {"0x": r"by 0x"}

_FRAME = re.compile(r"\n(?:at|by) 0x[0-9A-F]+: (?P<name>[^\n]{1,2000})")
_LABEL = re.compile(r"\n\w")


def parse(text: str) -> Iterator[Block]:
    for run in runs(_FRAME, text, lambda gap: "(" not in gap or gap.count("\n") > 2):
        yield Block(run.start, run.names(native_name), run.label(_LABEL))
