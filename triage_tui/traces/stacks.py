"""The one list of frames by which a crash is matched."""

import re
from functools import lru_cache
from itertools import chain, groupby, islice

from triage_tui.model import Crash

MAX_STACK = 100

_EXCEPTION_DIALECTS = frozenset({"java", "dotnet", "python", "javascript"})
_ALIAS = re.compile(
    r"^(?:IA__|\*?__GI_(?:__)?|__interceptor_)|\.(?:isra|part|constprop|cold|llvm|lto_priv)\b.*"
)
_GENERATED_NUMBER = re.compile(r"(?<=Accessor)\d+|(?<=\$Proxy)\d+|(?<=\$\$Lambda)\$\d+|(?<=__)[0-9A-F]+\b")


def stack_of(crash: Crash) -> list[str]:
    """The primary trace, then the other exceptions of its chain. Recursion is collapsed."""
    if not crash.traces:
        return []
    primary = crash.traces[0]
    traces = [primary]
    if primary.dialect in _EXCEPTION_DIALECTS:
        traces = [trace for trace in crash.traces if trace.dialect == primary.dialect]
    frames = map(matching_name, chain.from_iterable(trace.frames for trace in traces))
    return [frame for frame, _ in islice(groupby(frames), MAX_STACK)]


@lru_cache(maxsize=1 << 16)
def matching_name(frame: str) -> str:
    """A name without the parts that differ between builds of the same code."""
    return _GENERATED_NUMBER.sub("", _ALIAS.sub("", frame)) or frame
