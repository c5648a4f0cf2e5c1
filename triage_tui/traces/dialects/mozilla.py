"""The table of top frames that Socorro pastes into a bug: number, module, function, source."""

import re
from collections.abc import Iterator

from triage_tui.traces.blocks import Block, numbered_runs
from triage_tui.traces.names import native_name

NAME = "mozilla"

_MODULE = r"(?:[\w.+-]{1,80}?\.(?:dll|so|dylib|exe)[\d.]*|XUL)[ \t]"
_FRAME = re.compile(
    r"\n(?:Ø[ \t]++)?(?P<number>\d{1,3})[ \t]++(?:Ø[ \t]++)?(?P<module>\S{1,80}+)"
    r"(?:[ \t]++(?P<name>[^\n]{1,2000}+))?"
)
_BINARY = re.compile(rf"{_MODULE}\s*+(?!0x)")
_SOURCE = re.compile(r"(?:\t|  ).*| (?:\S+:\d+|[^\s(]*/\S+)\s*$")
_TITLE = re.compile(r"Top \d+ frames|Frame\s+Module\s+Signature")

HINTS = {
    "0": rf"0(?<![^\s>]0)[ \t]++(?:{_MODULE}|[?@Ø]|[\w-]++[ \t]++\w+?(?:::|_|@|<))",
    " frames of": r"Top \d+ frames",
}


def parse(text: str) -> Iterator[Block]:
    for run in numbered_runs(_FRAME, text, repeats=True):
        rows = _table(run.matches)
        binaries = sum(bool(_BINARY.match(text, row.start("module"))) for row in rows)
        names = [name for row in rows if (name := native_name(_SOURCE.sub("", row["name"] or "")))]
        titled = _TITLE.search(run.heading[-100:])
        if titled or (binaries > 1 and any("::" in name or "_" in name for name in names)):
            yield Block(run.start, names, run.label(_TITLE))


def _table(rows: list[re.Match[str]]) -> list[re.Match[str]]:
    """Leave out later lines of prose that happen to start with a number."""
    for place in range(1, len(rows)):
        if (
            int(rows[place]["number"]) > int(rows[place - 1]["number"]) + 1
            and rows[place].start() > rows[place - 1].end()
        ):
            return rows[:place]
    return rows
