"""V8's `at name (file:1:2)`, Firefox's and Safari's `name@file:1:2`, and browser consoles."""

import re
from collections.abc import Iterator

from triage_tui.traces.blocks import EXCEPTION, Block, interrupts, runs

NAME = "javascript"
HINTS = {":": r":(?://[^/\s]{0,99}+/[^\s:]{0,300}+:\d|\d(?<=\.js:\d)|(?<=[a-z>]:)\d++:\d|\d++:\d++\))"}

_V8 = re.compile(
    r"""
    \nat\s (?: (?P<name> [^\n()]{1,200}? (?:\(anonymous[ ]function\))? (?:[ ]\[as[ ][^\]\n]{1,80}\])? ) \s
               \( (?: [^\n()]{1,500}? (?::\d+:\d+|\.js:\d+) | <anonymous> | native | index[ ]\d+
                    | unknown[ ]source | eval[ ]at[ ][^\n]{1,800} ) \)
             | (?:async[ ])? [^\s()]{1,500}? :\d+:\d+ )
    [^\n]{0,4} (?=\n)
    """,
    re.VERBOSE,
)
_GECKO = re.compile(
    r"""
    \n (?=[^\n@]{0,600}+@)
    (?P<name> (?:[\w. ]{1,60}\*)? [\w$.<>/\[\]#*-]{0,200}+ | (?:global|eval|module)[ ]code | \(anonymous\) )
    (?:\([^\n]{0,300}\))? (?:@|[ ]@[ ])
    (?: (?: [\w-]++:/ | / | debugger[ ]eval | (?>[\w./-]{1,200}?\.(?:[mc]?js|[jt]sx?|html?)) )
        [^\n]{0,500}? :\d+
      | \[native[ ]code\] )
    [ \t]*+ (?=\n)
    """,
    re.VERBOSE,
)
_CONSOLE = re.compile(
    r"\n(?P<name>[\w$.]{0,200}+(?:\(anonymous function\)[\w$.]{0,80})?)"
    r"[ \t]++[\w./-]{1,200}\.js:\d+[ \t]*+(?=\n)"
)
_DECORATION = re.compile(r"^(?:async |new )+| \[as [^\]]*\]$|^.*\*|(?:/?<)+$")
_ANONYMOUS = re.compile(r"<anonymous>$|anonymous function\)$|^\(anonymous\)$|^(?:global|eval|module) code$")


def parse(text: str) -> Iterator[Block]:
    for frame, mark, fewest in ((_V8, "\nat", 1), (_GECKO, "@", 1), (_CONSOLE, ".js:", 3)):
        for run in runs(frame, text, interrupts) if mark in text else ():
            if len(run.matches) >= fewest:
                yield Block(run.start, run.names(_name), run.label(EXCEPTION))


def _name(symbol: str) -> str:
    name = _DECORATION.sub("", symbol)
    return "" if _ANONYMOUS.search(name) else name
