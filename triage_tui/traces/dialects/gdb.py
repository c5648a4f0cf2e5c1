"""gdb and what wraps it (bug-buddy, Apport, ABRT, KCrash, kgdb), and look-alikes such as `coredumpctl`."""

import re
from collections.abc import Iterator

from triage_tui.traces.blocks import THREAD, Blame, Block, Run, numbered_runs
from triage_tui.traces.names import native_name

NAME = "gdb"
HINTS = {"#": r"#\d++\s++(?:0x|<|[^\n]{1,200}?\s\((?:\)|\w+=))"}

# The name takes in the lines of a folded frame, up to the bracket that opens its arguments.
_FRAME = re.compile(
    r"\n#(?P<number>\d{1,6})[ \t]++(?>(?P<address>0x[0-9a-fA-F]++\s++(?:in\s++)?)?)"
    r"(?:(?P<name>[\w:.~@?]{1,300}+)\s\(|(?P<line>(?!#)[^\n]{0,2000}+)(?=(?P<folded>(?:\n[^#\n][^\n]{0,500}+){0,2})))"
    r"(?=(?P<rest>[^\n]{0,40}))"
)
_ARGUMENTS = re.compile(r"\)|\w+=|\.\.\.|\n")
_CALL = re.compile(r"\s\((?:\)|\w+=)")
_PLACE = re.compile(r" (?:at|from) \S.*| \+ ?\d+.*")
_HANDLER = "<signal handler called>"
_RECEIVED = re.compile(r'\nThread (\d+)(?: "[^"\n]*")? received signal|\[Current thread is (\d+)')
_SWITCHED = re.compile(r"received signal[^\n]{0,100}+\n{1,3}\[Switching to (Thread \w+|LWP \d+)")


def parse(text: str) -> Iterator[Block]:
    crashed = _crashed_thread(text)
    blocks = [_block(run, crashed) for run in numbered_runs(_FRAME, text) if any(map(_is_sure, run.matches))]
    # Loading a core, `up` and `frame` each print one frame of a stack again.
    in_stacks = {frame for block in blocks if len(block.frames) > 1 for frame in block.frames}
    for block in blocks:
        if block.label or len(block.frames) != 1 or block.frames[0] not in in_stacks:
            yield block


def _crashed_thread(text: str) -> str:
    """Words that only the crashed thread's heading has, or "" if no thread is named."""
    named = _RECEIVED.search(text)
    # A debugger that a crash handler attached has a current thread too, but a chance one.
    if named and (named[1] or "terminated with signal" in text):
        return f"Thread {named[1] or named[2]} ("
    switched = _SWITCHED.search(text)
    return switched[1] if switched else ""


def _is_sure(match: re.Match[str]) -> bool:
    """Whether a line could not be a numbered step or a bug number."""
    if match["address"]:
        return True
    if match["name"]:
        return bool(_ARGUMENTS.match(match["rest"]))
    call = _CALL.search(match["line"])
    symbol = match["line"][: call.start()] if call else " "
    return (
        "::" in symbol or " " not in symbol or symbol.endswith(("]", ">")) or symbol.startswith("operator ")
    )


def _block(run: Run, crashed: str) -> Block:
    label = run.label(THREAD)
    if " received signal" in label:
        label = ""
    frames: list[str] = []
    blame = Blame.SIGNALLED if "[KCrash" in run.heading[-40:] else Blame.NONE
    for match in run.matches:
        if match["line"] and match["line"].startswith(_HANDLER):
            frames, blame = [], Blame.SIGNALLED
        elif _is_sure(match) and (name := native_name(match["name"] or _symbol(match))):
            frames.append(name)
    return Block(run.start, frames, label, Blame.NAMED if crashed and crashed in label else blame)


def _symbol(match: re.Match[str]) -> str:
    line = match["line"]
    call = _CALL.search(line) or _CALL.search(line + match["folded"])
    if line.startswith("n/a"):
        return ""
    return (line + match["folded"])[: call.start()] if call else _PLACE.sub("", line)
