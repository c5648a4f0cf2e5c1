"""Spell values the mirror's way, whichever tracker they come from."""

import re
from functools import lru_cache

from triage_tui.errors import TriageError
from triage_tui.model import DUPLICATE, FIXED

MAX_ID = 2**63 - 1
PLACEHOLDERS = ("", "--", "---")

_SURROGATE = re.compile("[\ud800-\udfff]")
_RESOLUTIONS = {
    **dict.fromkeys(("duplicate", "duplicated"), DUPLICATE),
    **dict.fromkeys(("fixed", "done", "completed"), FIXED),
    **dict.fromkeys(PLACEHOLDERS, ""),
}


class BadRecord(TriageError):
    """One record cannot be read. Those around it still can."""


def clean(text: str) -> str:
    """Unix line ends, and visible marks for the two things that SQLite cannot hold in text."""
    if "\r" in text:
        text = re.sub("\r+\n?", "\n", text)
    if "\0" in text:
        text = text.replace("\0", "\N{SYMBOL FOR NULL}")
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


@lru_cache(maxsize=256)
def resolution_of(spelling: str) -> str:
    name = clean(spelling).strip()
    return _RESOLUTIONS.get(name.lower(), name)
