"""Bytes to text, in the encodings that people's tools save."""


def decode_text(data: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32 by its byte order mark, else UTF-8, else Windows-1252."""
    from bs4 import UnicodeDammit

    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
