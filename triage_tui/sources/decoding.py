"""Bytes to text, in the encodings that people's tools save."""

from triage_tui.errors import TriageError

WINDOWS = "windows-1252"


def decode_text(data: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32 by its byte order mark, else UTF-8, else Windows-1252."""
    return decode_naming(data)[0]


def encoding_named(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise TriageError(f"{name!r} is not an encoding. Use a name such as cp1251 or shift_jis.") from None
    return name


def decode_naming(data: bytes, legacy: str = WINDOWS) -> tuple[str, str]:
    """The text and the encoding that gave it, which is a guess if neither UTF-8 nor `legacy` fits."""
    from bs4 import UnicodeDammit

    decoded = UnicodeDammit(data, user_encodings=["utf-8", legacy])
    return decoded.unicode_markup or "", decoded.original_encoding or ""
