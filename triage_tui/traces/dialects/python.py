"""Python's tracebacks, and the thread dumps of `faulthandler`."""

import re
from collections.abc import Iterator

from triage_tui.traces.blocks import MAX_LABEL, Blame, Block, outermost_first, runs

NAME = "python"
HINTS = {'"': r'",\sline\s\d'}

_FRAME = re.compile(
    r'File\s"[^"]{1,500}",\sline\s\d+(?P<comma>,?)\sin\s(?P<name><[\w ]{1,60}>|[\w.?]{1,200})'
)
_NEW_STACK = re.compile(r"most\s+recent\s+call|\n[\w.]{0,200}(?:Error|Exception)(?::|\n)")
_CHAINED = re.compile(r"During handling of the above|was the direct cause of")
_RAISED = re.compile(r"\n((?:\w+\.)*[A-Z]\w*(?:: [^\n]*)?)(?=\n)")
_THREAD = re.compile(r"[Tt]hread 0x")
_SOURCE_LINES = 12


def parse(text: str) -> Iterator[Block]:
    chain: list[Block] = []
    for run in runs(_FRAME, text, lambda gap: _NEW_STACK.search(gap) or gap.count("\n") > _SOURCE_LINES):
        if not _CHAINED.search(run.heading):
            yield from outermost_first(chain)
            chain = []
        names, last = run.names(lambda name: name.strip("?")), run.matches[-1]
        if last["comma"]:
            raised = _RAISED.search(text, last.end(), last.end() + 1000)
            chain.append(Block(run.start, names[::-1], raised[1][:MAX_LABEL] if raised else ""))
        else:
            blame = Blame.NAMED if "Current thread" in run.heading else Blame.NONE
            yield Block(run.start, names, run.label(_THREAD), blame)
    yield from outermost_first(chain)
