"""Crash reports and call stacks of macOS and iOS: `1  AppKit  0x7ff8 -[NSApplication run] + 586`."""

import re
from collections.abc import Iterator

from triage_tui.traces.blocks import Blame, Block, numbered_runs
from triage_tui.traces.names import native_name

NAME = "apple"
HINTS = {"0x": r"0x(?<=\s0x)[0-9a-f]{6,16}+\s"}

_FRAME = re.compile(
    r"\n(?P<number>\d{1,4})[ \t]++(?P<module>[^\s:]{1,80}+(?: [^\s:]{1,40}+){0,3}?)\s++0x[0-9a-f]{6,16}+"
    r"(?:[ \t]++|\n(?=[^\n]{1,300}? \+ \d)(?!\d)|(?=\n))(?P<name>[^\n]{0,2000}+)"
)
_OFFSET = re.compile(r" \+(?: \d+.*| ?$)| \((?:in |[\w+.-]+:\d+\)).*| in \S+ on Line \d+")
_LABEL = re.compile(
    r"\nThread \d+(?! name| crashed with)|Last Exception Backtrace|Specific Backtrace|throw call stack"
)
_CRASHED = re.compile(r"(?:Crashed Thread|Triggered by Thread): +(\d+)")


def parse(text: str) -> Iterator[Block]:
    named = _CRASHED.search(text)
    for run in numbered_runs(_FRAME, text):
        frames = [match for match in run.matches if not match["module"].startswith("Thread ")]
        label = run.label(_LABEL)
        if len(frames) > 1 or any(_OFFSET.search(match["name"]) for match in frames):
            crashed = "Crashed" in label or (named and label.replace(":", " ").split()[1:2] == [named[1]])
            names = [name for match in frames if (name := _name(match))]
            yield Block(run.start, names, label, Blame.NAMED if crashed else Blame.NONE)


def _name(match: re.Match[str]) -> str:
    symbol = _OFFSET.sub("", match["name"])
    # Without symbols, the offset counts from the start of the module.
    return "" if symbol in (match["module"], "_mh_execute_header") else native_name(symbol)
