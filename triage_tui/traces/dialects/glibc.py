"""The C library's `backtrace_symbols`, as Mono and Xorg print it: `libc.so.6(abort+0x17b) [0x7f3a]`."""

import re
from collections.abc import Iterator

from triage_tui.traces.blocks import Block, interrupts, runs

NAME = "glibc"
HINTS = {"0x": r"\[0x(?:(?<=\)\[0x)|(?<=\) \[0x))0*+[0-9a-f]{6}"}

_FRAME = re.compile(
    r"\n(?:\d{1,3}: )?(?:[^\s(\[]{1,300}+ ?(?:\((?P<name>[A-Za-z_][\w.]{0,500}+)?(?:\+0x[0-9a-f]+)?\) ?)?)?"
    r"\[0x[0-9a-f]+\] *(?=\n)"
)


def parse(text: str) -> Iterator[Block]:
    for run in runs(_FRAME, text, interrupts):
        if len(run.matches) > 1:
            yield Block(run.start, run.names(str))
