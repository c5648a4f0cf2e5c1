"""Exceptions and thread dumps of the JVM and Android: `at a.b.Class.method(Class.java:12)`."""

import re
from collections.abc import Iterator
from functools import lru_cache

from triage_tui.traces.blocks import Blame, Block, Run, interrupts, runs
from triage_tui.traces.names import NAME_CACHE

NAME = "java"
HINTS = {"(": r"\((?:[\w$-]{1,120}+\.(?:java|kt|scala|groovy|clj)|Native|Unknown|SourceFile|PG:|:\w)"}

# What follows the opening bracket. A terminal may have folded it anywhere.
LOCATION = (
    r"(?:[\w$\n-]{0,120}+\.(?!js\b)[a-z\n]{1,9}+(?::[-\d\n]++|(?=\)|\(Compiled))"
    r"|Native\s+[Mm]ethod|Unknown\s+Source"
    r"|[\w$]{0,80}+:(?:[\w.@]{1,80}:)?-?\d+(?=\))|(?:SourceFile|Unknown|<generated>)(?=\)))"
)
# These names are Java's even where the line was cut short.
PACKAGE = r"(?:javax?|jdk|sun|org|com|android)\.[a-z]"
_FRAME = re.compile(
    rf"""
    (?: \n (?:[Aa]t\s++){{0,2}} | at(?<!\wat)\s++ )
    (?: (?P<known>(?={PACKAGE})) | )
    (?P<name> [\w$.<>/@-]{{1,400}}+ (?: (?<!\wat)\n(?!at\s) [\w$.<>]{{1,200}}+ (?=\() )?? )
    [\s!]? \( (?: {LOCATION}\)? | (?(known) [\w$.:]{{0,120}}+ (?=[ ]*\n) | (?!) ) )
    """,
    re.VERBOSE,
)
_CAUSE = re.compile(r"Caused by|Suppressed:")
_NEW_STACK = re.compile(rf'{_CAUSE.pattern}|\n"|\n\.\.\. ?\d+ (?:more|common)|\nThread \d')
_MONITOR = re.compile(r"\n- (?:locked|waiting|parking|sleeping|eliminated)[^\n]*")
_LABEL = re.compile(r'\n"[^\n"]+"|\nThread \d|\.[\w$]{0,99}(?:Exception|Error|Throwable|Failure)\b|Caused by')
_SURE = re.compile(r"^\s?[Aa]t\s|:\d+\)|Native M|Unknown S")
_THROWN = re.compile(r"\.\w{0,99}(?:Exception|Error)\b")
_LOADER = re.compile(r"^.*/(?!0x|\d+\.)|/(?:0x)?[0-9a-f]+(?=\.)")


def parse(text: str) -> Iterator[Block]:
    chain = None
    for run in filter(_is_trace, runs(_FRAME, text, _separates)):
        if chain is None or not _CAUSE.search(run.heading, 0, 200):
            chain = run.start
        blame = Blame.NAMED if "FATAL EXCEPTION" in run.heading else Blame.NONE
        yield Block(chain, run.names(_name), run.label(_LABEL), blame)


def _is_trace(run: Run) -> bool:
    """Prose and test summaries name single frames too."""
    first = run.matches[0][0]
    if first.startswith("\nat"):
        return True
    if len(run.matches) > 1:
        return any(_SURE.search(match[0]) for match in run.matches)
    return first.startswith("at") and bool(_THROWN.search(run.heading.rpartition("\n")[2]))


def _separates(gap: str) -> bool:
    gap = _MONITOR.sub("", gap)
    return bool(_NEW_STACK.search(gap)) or interrupts(gap)


@lru_cache(maxsize=NAME_CACHE)
def _name(symbol: str) -> str:
    name = symbol.replace("\n", "")
    if "/" in name:
        name = _LOADER.sub("", name)
    return name if "." in name else ""
