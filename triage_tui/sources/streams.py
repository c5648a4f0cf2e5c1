"""Any input as a stream of UTF-8: unpacked, decoded, and within the limits."""

import codecs
import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from itertools import chain
from typing import IO, Any

from triage_tui.sources.decoding import WINDOWS, decode_naming
from triage_tui.sources.entries import BadFile
from triage_tui.sources.limits import MAX_UNPACKED_BYTES, MAX_UNPACKING_RATIO, MEGABYTE, UNPACKED_AT_ANY_RATIO

_CHUNK_BYTES = MEGABYTE // 4
_NON_ASCII = bytes(range(128, 256))
_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]*encoding=["'](?!utf)([\w.-]+)""", re.IGNORECASE)
_OTHER_FILES = {
    b"PK\x03\x04": "a zip archive or an Excel workbook; unpack it, or save the sheet as CSV",
    b"\xd0\xcf\x11\xe0": "an Excel workbook; save the sheet as CSV",
    b"BZh9": "packed with bzip2; unpack it first",
    b"\xfd7zXZ": "packed with xz; unpack it first",
    b"\x28\xb5\x2f\xfd": "packed with zstd; unpack it first",
    b"%PDF-": "a PDF document; export the reports as CSV, JSON or XML",
}


class _Chunks(io.RawIOBase):
    """A readable file over pieces of bytes."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        return size


class Source:
    """One input, read once. `head` is the start of `utf8`, for telling its format.

    `packed_bytes` and `unpacked_bytes` count what was read so far. `encoding` names any encoding
    other than UTF-8 that was met. Lines that fit none are left as they are, for the reader to refuse.
    """

    def __init__(self, file: IO[bytes], encoding: str | None = None) -> None:
        self.packed_bytes = self.unpacked_bytes = 0
        self.encoding = ""
        first, chunks = _with_first(self._read(file))
        if first.startswith(b"\x1f\x8b"):
            first, chunks = _with_first(self._unpack(chunks))
        _refuse_other_files(first)
        self.head, chunks = _with_first(self._decode(first, self._count(chunks), encoding), MEGABYTE)
        self.utf8 = io.BufferedReader(_Chunks(chunks), _CHUNK_BYTES)

    def text(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(self.utf8, encoding="utf-8", newline="")

    def _read(self, file: IO[bytes]) -> Iterator[bytes]:
        while chunk := file.read(_CHUNK_BYTES // 4):
            self.packed_bytes += len(chunk)
            yield chunk

    def _unpack(self, packed: Iterator[bytes]) -> Iterator[bytes]:
        try:
            with gzip.open(io.BufferedReader(_Chunks(packed))) as unpacked:
                while chunk := unpacked.read1(_CHUNK_BYTES):
                    if self.unpacked_bytes > max(
                        UNPACKED_AT_ANY_RATIO, MAX_UNPACKING_RATIO * self.packed_bytes
                    ):
                        raise BadFile(
                            f"it unpacks to over {MAX_UNPACKING_RATIO} times its size, which is the limit;"
                            " if it is a real export, unpack it first"
                        )
                    yield chunk
        except (EOFError, gzip.BadGzipFile, zlib.error) as fault:
            raise BadFile(f"the gzip data is cut short or damaged ({fault}); get the file again") from None

    def _count(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            self.unpacked_bytes += len(chunk)
            if self.unpacked_bytes > MAX_UNPACKED_BYTES:
                raise BadFile(f"it holds more than the limit of {MAX_UNPACKED_BYTES >> 30} GB; split it")
            yield chunk

    def _decode(self, first: bytes, chunks: Iterator[bytes], given: str | None) -> Iterator[bytes]:
        pieces: Iterator[bytes]
        marked = json.detect_encoding(first)
        if marked in ("utf-8", "utf-8-sig") and (marked == "utf-8-sig" or not given):
            declared = _DECLARED_ENCODING.match(first)
            legacy = declared[1].decode().lower() if declared else WINDOWS
            pieces = (self._as_utf8(piece, legacy) for piece in _whole_characters(chunks))
        else:
            self.encoding = given if given and marked == "utf-8" else marked
            pieces = _transcoded(chunks, self.encoding)
        yield next(pieces, b"").removeprefix(codecs.BOM_UTF8)
        yield from pieces

    def _as_utf8(self, piece: bytes, legacy: str) -> bytes:
        """Line by line, since a file may be plain ASCII for long, or joined from several."""
        try:
            piece.decode()
        except UnicodeDecodeError:
            return b"".join(self._line_as_utf8(line, legacy) for line in piece.splitlines(keepends=True))
        return piece

    def _line_as_utf8(self, line: bytes, legacy: str) -> bytes:
        if line.isascii():
            return line
        text, encoding = decode_naming(line, legacy)
        if encoding != legacy:
            return line
        self.encoding = legacy
        return text.encode()


def _with_first(chunks: Iterator[bytes], size: int = 1024) -> tuple[bytes, Iterator[bytes]]:
    """Enough of the start to judge by, and the whole again. A fault in it is raised when it is reached."""
    first = b""
    try:
        while len(first) < size and (chunk := next(chunks, None)) is not None:
            first += chunk
    except BadFile as fault:
        if not first:
            raise
        chunks = _failing(fault)
    return first, chain([first], chunks)


def _failing(fault: BadFile) -> Iterator[bytes]:
    yield b""
    raise fault


def _refuse_other_files(first: bytes) -> None:
    for magic, what in _OTHER_FILES.items():
        if first.startswith(magic):
            raise BadFile(f"it is {what}")
    if first[257:263] in (b"ustar\0", b"ustar ") and b"\0" in first[:257]:
        raise BadFile("it is a tar archive; unpack it and import the folder")


def _whole_characters(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Pieces that end at a line's end if they hold one, and never inside a character."""
    rest = b""
    for chunk in chunks:
        piece = rest + chunk
        end = piece.rfind(b"\n") + 1 or len(piece.rstrip(_NON_ASCII)) or _last_character(piece)
        yield piece[:end]
        rest = piece[end:]
    yield rest


def _last_character(piece: bytes) -> int:
    """Where it starts, in UTF-8."""
    return next((place for place in range(len(piece) - 1, 0, -1) if piece[place] >= 0xC0), len(piece))


def _transcoded(chunks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    try:
        for text in codecs.iterdecode(chunks, encoding):
            yield text.encode()
    except UnicodeError:
        raise BadFile(f"it is not valid {encoding}; name its encoding with --encoding") from None
