"""lldb: ``frame #1: 0x0001 module`function(arguments) + 12 at file.c:34``."""

import re
from collections.abc import Iterator

from triage_tui.traces.blocks import THREAD, Blame, Block, numbered_runs
from triage_tui.traces.names import native_name

NAME = "lldb"
HINTS = {"#": r"frame #\d"}

_FRAME = re.compile(
    r"frame #(?P<number>\d{1,6}):\s(?:0x[0-9a-f]+\s?)?(?:[^\n`]{1,100}`(?P<name>[^\n]{1,2000}))?"
)
_PLACE = re.compile(r" \+ \d+.*| at \S+:\d+.*| \[(?:opt|inlined|artificial)\]")
_FAULT = re.compile(r"stop reason = (?:EXC_|signal (?!SIGSTOP)|hit program assert)")


def parse(text: str) -> Iterator[Block]:
    found = list(numbered_runs(_FRAME, text))
    # On stopping, lldb prints the top frame alone.
    tops = {run.matches[0]["name"] for run in found if len(run.matches) > 1}
    for run in found:
        if len(run.matches) > 1 or run.matches[0]["name"] not in tops:
            blame = Blame.NAMED if _FAULT.search(run.heading[-400:]) else Blame.NONE
            yield Block(run.start, run.names(_name), run.label(THREAD), blame)


def _name(symbol: str) -> str:
    """Older versions write `host [inlined] function`, and then the host again as the next frame."""
    host, _, inlined = symbol.partition(" [inlined] ")
    return native_name(_PLACE.sub("", host if not inlined or inlined.startswith(("at ", "[")) else inlined))
