"""Address, thread, memory and leak sanitizers: `#0 0x55d1 in function /path/file.c:64:12`."""

import re
from collections.abc import Iterator

from triage_tui.traces.blocks import Block, numbered_runs
from triage_tui.traces.names import native_name

NAME = "sanitizer"
HINTS = {"#": r"#\d (?:0x[0-9a-f]++\s|[A-Za-z_][^\n]{0,500}?\+0x)"}

_FRAME = re.compile(
    r"\n#(?P<number>\d{1,4}) (?>(?:0x[0-9a-f]+\s+(?:in\s)?)?)"
    r"(?P<name>[^\n]{0,2000}+(?:\n/[^\s]{1,400}+(?=\n))?)"
)
# gdb writes " at " before a file.
_PLACE = re.compile(
    r"(?:^|\s)(?<!\sat\s)(?:(?:[^\s()]+:\d+(?::\d+)?|<null>|\S+\.(?:c|cc|cpp|h|rs))(?: \(\S+\+0x[0-9a-f]+\))?"
    r"|\(\S+\+0x[0-9a-f]+\)|\(<unknown module>\))(?: \(BuildId: \w+\))? *$"
)
_LABEL = re.compile(r"Sanitizer: |runtime error|(?:by|from) (?:main )?thread|(?:here|from):|created by")


def parse(text: str) -> Iterator[Block]:
    for run in numbered_runs(_FRAME, text):
        places = [_PLACE.search(match["name"]) for match in run.matches]
        sure = sum(
            bool(place and "0x" in match[0] and ") at " not in match[0])
            for match, place in zip(run.matches, places, strict=True)
        )
        if 2 * sure > len(places):
            symbols = (
                match["name"][: place.start() if place else None]
                for match, place in zip(run.matches, places, strict=True)
            )
            yield Block(run.start, [name for name in map(native_name, symbols) if name], run.label(_LABEL))
