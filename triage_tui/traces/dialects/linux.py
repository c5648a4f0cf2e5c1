"""Linux oopses and panics: the faulting function, then the `Call Trace` of `function+0x1a/0x30`."""

import re
from collections.abc import Iterator

from triage_tui.traces.blocks import Block, Run, runs

NAME = "linux"
HINTS = {"0x": r"\+0x[0-9a-f]++/0x"}

_ADDRESS = r"(?:\[<?[0-9a-f]{8,16}>?\] +)"
_FRAME = re.compile(
    rf"\n(?P<counter>(?:[RE]IP|NIP|pc) ?:? +(?:[0-9a-f]{{4}}:)?|(?:PC|EIP) is at )?"
    rf"(?:</?[A-Z]{{2,4}}> +)*\(?{_ADDRESS}{{0,2}}"
    r"\(?(?:\? [\w.]+|(?::\w+:)?(?P<name>[A-Za-z_][\w.]{0,100}+))"
    r"(?:\+0x[0-9a-f]+/0x[0-9a-f]+| [\w./-]{1,200}:\d+ \[inline\])[^\n]*"
)
_NEW_STACK = re.compile(r"Call [Tt]race|[Bb]acktrace:|end trace|(?:Allocated|Freed) by|cut here")
_LABEL = re.compile(r"BUG|WARNING:|Oops|Kernel panic|INFO: task|general protection|(?:Allocated|Freed) by")


def parse(text: str) -> Iterator[Block]:
    fault: Run | None = None
    found = False
    for run in runs(_FRAME, text, _NEW_STACK.search):
        if all(match["counter"] for match in run.matches):
            fault = run
            continue
        names, first = run.names(str), run
        # x86 names the faulting function only among the registers, above the call trace.
        if fault and "end trace" not in run.heading and "cut here" not in run.heading:
            first = fault
            names = [name for name in fault.names(str)[-1:] if name not in names[:1]] + names
        if len(names) > 1 or _NEW_STACK.search(run.heading[-100:]):
            yield Block(first.start, names, first.label(_LABEL))
            found = True
        fault = None
    if fault and not found:
        yield Block(fault.start, fault.names(str)[-1:], fault.label(_LABEL))
