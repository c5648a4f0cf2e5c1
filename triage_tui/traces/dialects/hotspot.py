"""The JVM's own crash log: `C  [libzip.so+0x4d0]  inflate+0x60`, then `j  java.util.Class.method()V+0`."""

import re
from collections.abc import Iterator

from triage_tui.traces.blocks import Block, runs
from triage_tui.traces.names import native_name

NAME = "hotspot"
HINTS = {"0x": r" frame(?:s: \(J=|(?<=Problematic frame):)"}

_FRAME = re.compile(
    r"\n(?:# )?(?:[CV] ++\[[^\]\n]{1,200}\] *+|[Cv] ++(?=0x|~)|[jJ] ++(?:\d+%? (?:[Cc]\d )? *+)?(?=\w+\.))"
    r"(?P<name>[^\n]{0,2000}+)"
)
_OFFSET = re.compile(r"\+0x[0-9a-f]+ *$|^~.*")


def parse(text: str) -> Iterator[Block]:
    blocks = [
        Block(run.start, run.names(lambda symbol: native_name(_OFFSET.sub("", symbol))))
        for run in runs(_FRAME, text, str.strip)
        if re.search(r"(?:Problematic frame|Native frames|Java frames):", run.heading[-200:])
    ]
    # The header names the top frame, which the full stack then repeats.
    repeated = len(blocks) > 1 and blocks[0].frames == blocks[1].frames[:1]
    yield from blocks[repeated:]
