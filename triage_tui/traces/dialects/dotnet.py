""".NET and Mono: `at Space.Class.Method (arguments) [0x00012] in File.cs:34`."""

import re
from collections.abc import Iterator
from functools import lru_cache

from triage_tui.traces.blocks import EXCEPTION, Block, Run, interrupts, outermost_first, runs
from triage_tui.traces.dialects.java import LOCATION, PACKAGE
from triage_tui.traces.names import NAME_CACHE

NAME = "dotnet"

# The runtime translates the word "at".
_TRANSLATED = "bei|à|en|em|in|w|v|a|bij|vid|ved|kohteessa|konum:|в|在|於|場所|위치:"
HINTS = {
    "(": r"at(?<!\wat)\s++(?:\(wrapper|[A-Za-z<][^\s(]{2,1000}+(?:(?<=,)|\s?\((?![\w$]++\.java|Native )))",
    "Exception": rf"\n[ \t>]*+(?:{_TRANSLATED}) [A-Z]\w*+\.",
    "System.": r"System\.[\w.]{0,80}Exception",
}

_OTHER_LOCATION = rf"{LOCATION}|native\)|<anonymous>|eval\sat|index\s\d|\w++://|[^\s()]{{0,300}}?:\d"
_FRAME = re.compile(
    rf"""
    (?: \n (?:at|{_TRANSLATED}) \s
      # Within a line, it follows a log prefix or is followed by an offset. Else it is prose.
      | at(?<!\wat)\s (?: (?<![a-zA-Z,][ ]at\s) | (?=[^\n]{{0,300}}?(?:[\[<]0x|:line\s\d)) ) )
    \s*+ (?:at\s)? (?:\(wrapper\s[\w-]+\)\s){{0,2}} (?!{PACKAGE}[\w$.<>]{{0,300}}+\()
    (?P<name> (?=[^\W\d]|<) (?> [^\s(]{{1,1000}} (?:(?<=,)[ ][^\s(]{{1,300}}){{0,8}} )
        (?: \n [\w.`+<>]{{1,200}}+ (?=[ ]?\() )?? )
    \s? \( (?!{_OTHER_LOCATION}) (?:[^()]{{0,1000}}+\))?
    (?: [ ] (?:[\[<](?:0x|IL)[^\]>\n]{{0,40}}[\]>][ ]?)? (?:in[ ][^\n]{{0,400}}?:(?:line[ ])?\d+[ ]?)? )?
    """,
    re.VERBOSE,
)
_LABEL = re.compile(rf'{EXCEPTION.pattern}|\n"[^\n"]+" tid')
_END_OF_INNER = re.compile(r"--- ?[^\n]{0,60}?(?:inner|intern|wewn|внутренн|内部|內部|내부)[^\n]{0,60}?--")
_RETHROWN = re.compile(
    r"--- ?(?![^\n]{0,20}managed)[^\n>]{10,120}--|Exception rethrown at \[\d+\]:|\nat <[^\n]*"
)
_GENERICS = re.compile(r"`\d+|\[[^\[\]]*\]|(?<=\w)<[^<>]*>")
_MORE_WORDS = re.compile(r"[,.;]? ?(?!in [/<]|in \w:)[A-Za-z]+[ ,]")
_MAX_NESTING = 8


def parse(text: str) -> Iterator[Block]:
    chain: list[Block] = []
    for run in runs(_FRAME, text, _separates):
        if not _END_OF_INNER.search(run.heading[:400]):
            yield from _labelled(chain)
            chain = []
        if chain or _is_trace(run):
            chain.append(Block(run.start, run.names(method_name), run.heading))
    yield from _labelled(chain)


def _is_trace(run: Run) -> bool:
    """Prose names methods too, so one frame alone needs its offset, or a line to itself."""
    first = run.matches[0]
    if len(run.matches) > 1 or "0x" in first[0] or ":line " in first[0]:
        return True
    in_sentence = not first[0].endswith("(") and _MORE_WORDS.match(first.string, first.end())
    return not in_sentence and (first[0].startswith("\nat") or "Exception:" in run.heading[-300:])


def _labelled(chain: list[Block]) -> list[Block]:
    """A chain has one heading, `Outer: message ---> Inner: message`, above the innermost stack."""
    if not chain:
        return []
    titles = [Run(part, []).label(_LABEL) for part in chain[0].label.split("--->")][-len(chain) :]
    titles = [""] * (len(chain) - len(titles)) + titles
    return [block._replace(label=title) for block, title in zip(outermost_first(chain), titles, strict=True)]


def _separates(gap: str) -> bool:
    if _END_OF_INNER.search(gap) or "End of managed" in gap:
        return True
    rest, markers = _RETHROWN.subn("", gap)
    return interrupts(re.sub(r"\n\s*\n", "\n", rest) if markers else rest)


@lru_cache(maxsize=NAME_CACHE)
def method_name(symbol: str) -> str:
    name = symbol.replace("\n", "")
    for _ in range(_MAX_NESTING):
        name, removed = _GENERICS.subn("", name)
        if not removed:
            break
    is_method = "." in name.rstrip(".") or ":" in name or name == "lambda_method"
    return name if is_method and "//" not in name else ""
