"""Spell values the mirror's way, whichever tracker they come from."""

import re
import unicodedata
from functools import lru_cache
from typing import Any, TypeVar

import msgspec

from triage_tui.errors import TriageError
from triage_tui.model import DUPLICATE, FIXED
from triage_tui.sources.limits import MAX_DEPTH, TOO_DEEP

# Larger numbers lose digits in most readers of JSON.
MAX_ID = 2**53 - 1
PLACEHOLDERS = ("", "--", "---")

_Shape = TypeVar("_Shape")
_SURROGATE = re.compile("[\ud800-\udfff]")
# Spreadsheets add thousands separators, and data frames a decimal point.
_NUMBER = re.compile(r"(?:bug ?)?#?([0-9]{1,30}|[0-9]{1,3}(?:,[0-9]{3})+)(?:[.,]0{1,2})?", re.IGNORECASE)
_NAME = re.compile(r"(?=.*[0-9]|[a-f]{6,}$)\w[\w.:/#-]{0,99}", re.IGNORECASE)
_PROJECT_KEY = re.compile(r"[a-z][a-z0-9_]*-[0-9]+", re.IGNORECASE)
_RESOLUTIONS = {
    **dict.fromkeys(("duplicate", "duplicated"), DUPLICATE),
    **dict.fromkeys(("fixed", "done", "completed"), FIXED),
    **dict.fromkeys(PLACEHOLDERS, ""),
}


class BadRecord(TriageError):
    """One record cannot be read. Those around it still can."""


def checked(value: Any, shape: type[_Shape]) -> _Shape:
    """JSON as a typed value. The refusal names the path to what does not fit."""
    try:
        return msgspec.convert(value, shape, strict=False)
    except (msgspec.ValidationError, UnicodeError) as fault:
        raise BadRecord(str(fault)[:1].lower() + str(fault)[1:]) from None


def clean(text: str) -> str:
    """Unix line ends, and visible marks for the two things that SQLite cannot hold in text."""
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        text = text.replace("\0", "\N{SYMBOL FOR NULL}")
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def listed(text: str) -> list[str]:
    """The items of "one, two"."""
    return [item.strip() for item in text.split(",") if item.strip()]


def quoted(value: object) -> str:
    """A value as a message shows it."""
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


@lru_cache(maxsize=256)
def resolution_of(spelling: str) -> str:
    name = clean(spelling).strip()
    return _RESOLUTIONS.get(name.lower(), name)


def state_of(spelling: str) -> str:
    """A status in capitals, since one tracker's exports spell it in several ways."""
    return unicodedata.normalize("NFKC", clean(spelling)).strip().removesuffix(".").upper()


def outcome_of(spelling: str) -> str:
    """A resolution in capitals. Jira writes "Unresolved" for none."""
    name = resolution_of(state_of(spelling))
    return "" if name == "UNRESOLVED" else name


def milestone_of(spelling: str) -> str:
    return "" if spelling in PLACEHOLDERS else spelling


def id_or_key(spelling: str) -> int | str:
    """A number, or a name such as HDFS-123."""
    text = unicodedata.normalize("NFKC", spelling).strip()
    if number := _NUMBER.fullmatch(text):
        value = int(number[1].replace(",", ""))
        return value if value <= MAX_ID else str(value)
    if not _NAME.fullmatch(text):
        raise BadRecord(f"{quoted(text)} is not an id: expected a number, or a key such as HDFS-123")
    return text.upper() if _PROJECT_KEY.fullmatch(text) else text


def custom_value(value: Any, depth: int = 0) -> Any:
    """A custom field's value, or None for one that is empty."""
    if isinstance(value, str):
        return None if value in PLACEHOLDERS else clean(value)
    if depth > MAX_DEPTH:
        raise BadRecord(TOO_DEEP)
    if isinstance(value, list):
        return [custom_value(item, depth + 1) for item in value] or None
    if isinstance(value, dict):
        return {clean(key): custom_value(item, depth + 1) for key, item in value.items()} or None
    return str(value) if isinstance(value, int) and abs(value) > MAX_ID else value
