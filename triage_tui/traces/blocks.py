"""What the dialects share: gathering frame lines into stacks, and reading the text above a stack."""

import re
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple, Protocol

MAX_LABEL = 120
_HEADING_REACH = 1500
_STRAY_LINES = 6

_EXCEPTION_END = re.compile(
    r"(?:Exception|Error|Throwable|Failure)\w{0,20}(?:\$\w{1,60})?(?::|[ \t]*\n| \(0x)"
)
EXCEPTION = re.compile(r"(?:Exception|Error|Throwable|Failure)(?! rethrown| stack)")
THREAD = re.compile(r"\n(?:\* )?[Tt]hread #?\d")


class Blame(IntEnum):
    """How surely a stack is the one that crashed."""

    NONE = 0
    SIGNALLED = 1
    NAMED = 2


class Block(NamedTuple):
    """A stack and its place in the text. The exceptions of a chain share one place, and stay together."""

    start: int
    frames: list[str]
    label: str = ""
    blame: Blame = Blame.NONE


class Dialect(Protocol):
    """A module in `dialects`."""

    NAME: str
    # A text is parsed only if it holds one of these keys, and that key's pattern is found in it.
    # Every comment is tested, with its quotes and prefixes, so start a pattern with a literal.
    HINTS: dict[str, str]

    def parse(self, text: str) -> Iterable[Block]:
        """Takes the result of `unwrap.bare_lines`. Must take time linear in the text."""


class Run(NamedTuple):
    """Consecutive frames, and the text between them and the frames before."""

    heading: str
    matches: list[re.Match[str]]

    @property
    def start(self) -> int:
        return self.matches[0].start()

    def names(self, clean: Callable[[str], str]) -> list[str]:
        return [name for match in self.matches if (symbol := match["name"]) and (name := clean(symbol))]

    def label(self, pattern: re.Pattern[str]) -> str:
        """The nearest line above the frames in which `pattern` is found."""
        found = [match.end() for match in pattern.finditer(self.heading)]
        if not found:
            return ""
        start = self.heading.rfind("\n", 0, found[-1]) + 1
        return self.heading[start : start + MAX_LABEL].partition("\n")[0].strip("*->: \t")


def runs(frame: re.Pattern[str], text: str, separates: Callable[[str], object]) -> Iterator[Run]:
    """Frames belong together unless the text between them `separates` them."""
    run, end = None, 0
    for match in frame.finditer(text):
        start, after = match.span()
        if run is None or (start != end and separates(_gap(text, end, start))):
            if run:
                yield run
            run = Run(_heading(text, end, start), [])
        run.matches.append(match)
        end = after
    if run:
        yield run


def numbered_runs(frame: re.Pattern[str], text: str, repeats: bool = False) -> Iterator[Run]:
    """A stack ends where the `number` stops rising. With `repeats`, inlined frames may share one."""
    run, end, last = None, 0, 0
    for match in frame.finditer(text):
        number = int(match["number"])
        goes_back = number < last or (number == last and not (repeats and match.start() == end))
        # A crash handler may hide a thread's first frames.
        if run is None or goes_back or (number > last + 1 and THREAD.search(text, end, match.start())):
            if run:
                yield run
            run = Run(_heading(text, end, match.start()), [])
        run.matches.append(match)
        end, last = match.end(), number
    if run:
        yield run


def interrupts(gap: str) -> bool:
    """Whether text between two frames is a new exception or paragraph, rather than stray log lines."""
    if _EXCEPTION_END.search(gap):
        return True
    lines = gap.split("\n")[1:-1]
    written = [line for line in lines if line]
    return len(written) > _STRAY_LINES or (bool(written) and ("" in lines or written[-1].endswith(":")))


def outermost_first(chain: list[Block]) -> list[Block]:
    """Reorder a chain that was printed cause first."""
    return [block._replace(start=chain[0].start) for block in reversed(chain)]


def _gap(text: str, end: int, start: int) -> str:
    """The rest of one frame's line, any whole lines, and whatever precedes the next frame on its line."""
    return text[end : start + (text[start] == "\n")]


def _heading(text: str, end: int, start: int) -> str:
    return text[max(end, start - _HEADING_REACH) : start]
