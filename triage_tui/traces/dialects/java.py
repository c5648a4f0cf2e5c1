"""Exceptions and thread dumps of the JVM and Android: `at a.b.Class.method(Class.java:12)`."""

import re
from collections.abc import Iterator
from functools import lru_cache

from triage_tui.traces.blocks import Blame, Block, interrupts, runs
from triage_tui.traces.names import NAME_CACHE

NAME = "java"

# What follows the opening bracket. A terminal may have folded it anywhere.
LOCATION = (
    r"(?:[\w$\n-]{0,120}+\.(?!js\b)[a-z\n]{1,9}+(?::[-\d\n]*+|(?=[)(]))|Native\s+Method|Unknown\s+Source"
    r"|(?:SourceFile|PG|Unknown|null)(?::-?\d+|(?=\)))|<generated>|:\d+(?=\)))"
)
_FRAME = re.compile(
    r"(?:\n(?:at\s++)?|at(?<!\wat)\s++)(?P<name>[\w$.<>/@-]{1,400}+(?:(?<!\wat)\n(?!at\s)[\w$.<>]{1,200}+(?=\())??)"
    rf"\s?\({LOCATION}\)?"
)
_NEW_STACK = re.compile(r'Caused by|Suppressed:|\n"|\n\.\.\. ?\d+ (?:more|common)|\nThread \d')
_MONITOR = re.compile(r"\n- (?:locked|waiting|parking|eliminated)[^\n]*")
_LABEL = re.compile(r'\n"[^\n"]+"|\nThread \d|\.\w*(?:Exception|Error|Throwable|Failure)\b|Caused by')
_THROWN = re.compile(r"\.\w*(?:Exception|Error)\b[^\n]*\Z")
_LOADER = re.compile(r"^.*/(?!0x|\d+\.)|/(?:0x)?[0-9a-f]+(?=\.)")

HINTS = {"(": r"\((?:[\w$-]{1,120}+\.(?:java|kt|scala|groovy|clj)|Native|Unknown|SourceFile|PG:|:\d)"}


def parse(text: str) -> Iterator[Block]:
    for run in runs(_FRAME, text, _separates):
        # Prose and test summaries name single frames too.
        first = run.matches[0][0]
        if (
            len(run.matches) > 1
            or first.startswith("\nat")
            or (first[0] == "a" and _THROWN.search(run.heading))
        ):
            blame = Blame.NAMED if "FATAL EXCEPTION" in run.heading else Blame.NONE
            yield Block(run.start, run.names(_name), run.label(_LABEL), blame)


def _separates(gap: str) -> bool:
    gap = _MONITOR.sub("", gap)
    return bool(_NEW_STACK.search(gap)) or interrupts(gap)


@lru_cache(maxsize=NAME_CACHE)
def _name(symbol: str) -> str:
    name = symbol.replace("\n", "")
    if "/" in name:
        name = _LOADER.sub("", name)
    return name if "." in name else ""
