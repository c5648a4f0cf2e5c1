"""Rust's backtraces: `3: crate::module::function`, with the address in the full form."""

import re
from collections.abc import Iterator

from triage_tui.traces.blocks import Block, numbered_runs
from triage_tui.traces.names import native_name

NAME = "rust"
HINTS = {"::": r"[01]: +(?:0x[0-9a-f]+ - |<?[\w\[\]]+::|rust_begin)"}

_FRAME = re.compile(
    r"\n(?P<number>\d{1,4}): +(?:0x[0-9a-f]+ - )?"
    r"(?P<name>[\w$.]{1,200}+(?= *\n)|(?:<|[\w\[\]]{1,100}+(?:::|<))[^\n]{1,1000})"
)
_LABEL = re.compile(r"panicked at")


def parse(text: str) -> Iterator[Block]:
    for run in numbered_runs(_FRAME, text):
        paths = sum("::" in match["name"] for match in run.matches)
        if paths > 1 or (paths and "backtrace" in run.heading[-100:]):
            yield Block(run.start, run.names(native_name), run.label(_LABEL))
