"""Which attachments are worth reading for traces, and their text."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from io import BytesIO
from pathlib import PurePosixPath
from typing import IO, Any

from triage_tui.errors import TriageError
from triage_tui.sources.decoding import decode_text

MAX_FILE_BYTES = 24 << 20
MAX_PACKED_BYTES = 4 << 20
MAX_TEXT_BYTES = 24 << 20
MAX_ZIP_MEMBERS = 50

_TEXT_SUFFIXES = frozenset(
    {"", ".txt", ".text", ".log", ".out", ".err", ".crash", ".ips", ".json", ".trace", ".stack", ".bt"}
    | {".backtrace", ".stacktrace", ".gdb", ".asan", ".panic", ".dmesg", ".logcat"}
)
_SOURCE_SUFFIXES = frozenset(
    {".patch", ".diff", ".c", ".cc", ".cpp", ".h", ".cs", ".java", ".js", ".py", ".rs", ".go", ".css"}
    | {".html", ".htm", ".xhtml", ".xml", ".xul", ".svg", ".csv"}
)
_PACKED_SUFFIXES = frozenset({".gz", ".bz2", ".xz", ".zip"})
_PACKED_TYPES = ("/gzip", "/x-gzip", "/x-bzip2", "/x-bzip", "/x-xz", "/zip", "/x-zip-compressed")
_OPENERS: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
# RuntimeError is zipfile's word for a password or an unknown method.
_DAMAGE = (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_CHUNK_BYTES = 1 << 13


def may_hold_trace(name: str, content_type: str = "", size: int = 0) -> bool:
    """Logs and crash reports, packed or not. Patches, sources, media and large files are not."""
    path = PurePosixPath(name.lower())
    suffix, content_type = path.suffix, content_type.partition(";")[0].strip().lower()
    if suffix in _PACKED_SUFFIXES:
        return size <= MAX_PACKED_BYTES and may_hold_trace(path.stem if suffix != ".zip" else "")
    if content_type.endswith(_PACKED_TYPES):
        return size <= MAX_PACKED_BYTES and not suffix
    if (
        size > MAX_FILE_BYTES
        or suffix in _SOURCE_SUFFIXES
        or content_type.endswith(("patch", "diff", "request"))
    ):
        return False
    if content_type.startswith(("image/", "video/", "audio/")):
        return False
    # Rotated logs and kernel dumps end in a number, as in "core.txt.0".
    return suffix in _TEXT_SUFFIXES or suffix[1:].isdigit() or content_type in ("text/plain", "text/x-log")


def read_text(file: IO[bytes]) -> str:
    """The text of a file that the user named. One that cannot be read in full is refused."""
    data = file.read(MAX_FILE_BYTES + 1)
    contents = list(_contents(data)) if len(data) <= MAX_FILE_BYTES else [data]
    if sum(map(len, contents)) >= MAX_TEXT_BYTES:
        raise TriageError(f"The text is over {MAX_TEXT_BYTES >> 20} MB. Give only the part around the crash.")
    text = _decoded(contents)
    if data and not text:
        raise TriageError(
            "The file is binary or damaged. Give a text or log; for a core dump, its backtrace."
        )
    return text


def text_of(data: bytes) -> str:
    """Unpacked and cut at `MAX_TEXT_BYTES`. A binary file gives "", and a damaged one what can be read."""
    return _decoded(_contents(data))


def _decoded(contents: Iterable[bytes]) -> str:
    texts = map(decode_text, filter(None, contents))
    return "\n\n".join(text for text in texts if text and "\0" not in text[:1024])


def _contents(data: bytes) -> Iterator[bytes]:
    if data.startswith(b"PK\x03\x04"):
        yield from _members(data)
    elif opener := next((opener for magic, opener in _OPENERS.items() if data.startswith(magic)), None):
        with opener(BytesIO(data)) as stream:
            yield _read(stream, MAX_TEXT_BYTES)
    else:
        yield data[:MAX_TEXT_BYTES]


def _members(data: bytes) -> Iterator[bytes]:
    room = MAX_TEXT_BYTES
    with suppress(*_DAMAGE), zipfile.ZipFile(BytesIO(data)) as archive:
        # zipfile unpacks the other methods without a limit on the output.
        methods = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        members = [m for m in archive.infolist() if m.compress_type in methods and m.file_size]
        for member in [m for m in members if may_hold_trace(m.filename)][:MAX_ZIP_MEMBERS]:
            with suppress(*_DAMAGE), archive.open(member) as stream:
                content = _read(stream, room)
                room -= len(content)
                yield content


def _read(stream: IO[bytes], limit: int) -> bytes:
    content = bytearray()
    with suppress(*_DAMAGE):
        while chunk := stream.read(min(_CHUNK_BYTES, limit - len(content))):
            content += chunk
    return bytes(content)
