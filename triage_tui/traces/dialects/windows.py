"""`module!function`, as WinDbg, Visual Studio and Breakpad's stack walker print it."""

import re
from collections.abc import Iterator

from triage_tui.traces.blocks import THREAD, Blame, Block, runs
from triage_tui.traces.names import native_name

NAME = "windows"
HINTS = {"!": r"!(?<=\w!)[A-Za-z_]"}

_FRAME = re.compile(
    r"\n(?>(?:[0-9a-f`]{1,17}+[ \t]++|: |\(Inline(?: Function)?\) [-` ]*+){0,9})"
    r"(?:(?P<module>[\w.+-]{1,100}+)!(?P<name>[\w~`<+-][^\n]{0,2000}+)|[\w.-]{1,100}+ ?\+ ?0x[0-9a-f]+)"
)
_PLACE = re.compile(r" ?\+ ?0x[0-9a-f]+.*| \[[^\]]*[:@] \d+.*|\s+Line \d+.*|\t.*")
_EVIDENCE = re.compile(r"\.(?:dll|exe|so|dylib)\b[\d.]*!|\+ ?0x", re.I)
_REGISTERS = re.compile(r"\n(?:\w{1,3} = 0x|Found by|\[)[^\n]*")


def parse(text: str) -> Iterator[Block]:
    for run in runs(_FRAME, text, lambda gap: _REGISTERS.sub("", gap).strip()):
        if len(run.matches) > 1 and any(_EVIDENCE.search(match[0]) for match in run.matches):
            label = run.label(THREAD)
            names = run.names(lambda symbol: native_name(_PLACE.sub("", symbol)))
            yield Block(run.start, names, label, Blame.NAMED if "crashed" in label else Blame.NONE)
