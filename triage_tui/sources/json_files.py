"""Find the records in JSON: one a line, in an array, in an API's reply, or in many replies end to end."""

import io
import json
import re
from collections.abc import Iterator
from typing import IO, Any

import msgspec

from triage_tui.sources import bugzilla_json
from triage_tui.sources.dates import Dates
from triage_tui.sources.entries import BadFile, Entry, Raw, Refused, Skipped
from triage_tui.sources.limits import MAX_DEPTH, MAX_RECORD_BYTES, MEGABYTE, TOO_DEEP, TOO_LARGE
from triage_tui.sources.streams import Source
from triage_tui.sources.values import BadRecord, quoted

# Where the replies of REST, JSON-RPC, search and GraphQL APIs keep their records.
_WRAPPERS = frozenset({"bugs", "issues", "items", "result", "response", "data", "repository", "nodes"})
_IDENTIFIERS = frozenset({"id", "key", "number"})
_ERROR_KEYS = ("errorMessages", "message")
_WINDOW = MEGABYTE // 4
_SPACE = re.compile(r"[ \t\r\n\ufeff]*")
# Not strict: raw control characters in a string are kept.
_DECODER = json.JSONDecoder(strict=False)


def read_json(source: Source) -> Iterator[Raw | Refused]:
    return _by_line(source.utf8) if _has_a_value_a_line(source.head) else _Scanner(source.text()).records()


def _has_a_value_a_line(head: bytes) -> bool:
    lines = [line.rstrip() for line in head.split(b"\n", 50)[:-1] if line.strip()]
    if not lines or lines[0].lstrip().startswith(b"[") or lines[0].endswith((b"[", b"{")):
        return False
    return any(line.startswith(b"{") and line.endswith(b"}") and b"}\r{" not in line for line in lines)


def _by_line(stream: IO[bytes]) -> Iterator[Raw | Refused]:
    """The fast path. A damaged line costs only itself."""
    number = 0
    while line := stream.readline(MAX_RECORD_BYTES):
        number += 1
        if len(line) == MAX_RECORD_BYTES:
            yield Refused(number, TOO_LARGE)
            while line and not line.endswith(b"\n"):
                line = stream.readline(MEGABYTE)
        elif not line.isspace():
            try:
                value = msgspec.json.decode(line)
            except (ValueError, msgspec.DecodeError, RecursionError):
                value = None
            if isinstance(value, dict) and not _wraps(value):
                yield Raw(number, value, _convert)
            else:
                yield from _scan_line(line, number)


def _scan_line(line: bytes, number: int) -> Iterator[Raw | Refused]:
    """The standard parser also takes lone surrogates and NaN, and says more about a fault."""
    try:
        yield from _Scanner(io.StringIO(line.decode().rstrip()), number).records()
    except BadFile as fault:
        yield Refused(number, str(fault))
    except UnicodeDecodeError:
        yield Refused(number, "the text is neither UTF-8 nor Windows-1252")


def _wraps(value: dict[str, Any]) -> bool:
    return _IDENTIFIERS.isdisjoint(value) and any(name in _WRAPPERS or name.isdigit() for name in value)


class _Scanner:
    """Walks the arrays and wrappers of a stream, and leaves each record to the standard parser."""

    def __init__(self, stream: IO[str], line: int = 1) -> None:
        self._stream = stream
        self._text = ""
        self._place = self._counted = self._size = 0
        self._line = line

    def records(self) -> Iterator[Raw]:
        while self._peek():
            yield from self._walk(0)

    def _walk(self, depth: int) -> Iterator[Raw]:
        if depth > MAX_DEPTH:
            raise BadFile(TOO_DEEP, self._line_at(self._place))
        opening, line = self._peek(), self._line_at(self._place)
        if opening == "[":
            for _ in self._members("]"):
                yield from self._walk(depth + 1)
        elif opening != "{":
            yield Raw(line, self._value(), _convert)
        elif (record := self._record_in_window()) is not None:
            yield Raw(line, record, _convert)
        else:
            yield from self._walk_object(line, depth)

    def _record_in_window(self) -> dict[str, Any] | None:
        try:
            value, end = _DECODER.raw_decode(self._text, self._place)
        except (ValueError, RecursionError):
            return None
        if _wraps(value):
            return None
        self._place = end
        return value

    def _walk_object(self, line: int, depth: int) -> Iterator[Raw]:
        """A wrapper, or a record that did not fit in the window."""
        members: dict[str, Any] = {}
        wrapped, size = False, 0
        for _ in self._members("}"):
            if self._peek() != '"':
                raise self._fault("expected a name in double quotes", self._place)
            name = self._value()
            self._expect(":")
            if name in _WRAPPERS and self._peek() in "[{" and _IDENTIFIERS.isdisjoint(members):
                wrapped = True
                yield from self._walk(depth + 1)
            elif name.isdigit() and self._peek() == "{" and _IDENTIFIERS.isdisjoint(members):
                # Bugzilla's reply with comments lists them under the id of each bug.
                wrapped = True
                yield Raw(self._line_at(self._place), {"id": name} | self._value(), _convert)
            else:
                members[name] = self._value()
                size += len(name) + self._size
                if size > MAX_RECORD_BYTES:
                    raise BadFile(TOO_LARGE, line)
        if not wrapped:
            yield Raw(line, members, _convert)

    def _members(self, closing: str) -> Iterator[None]:
        self._place += 1
        while self._peek() != closing:
            yield
            if self._peek() != closing:
                self._expect(",")
        self._place += 1

    def _expect(self, mark: str) -> None:
        if self._peek() != mark:
            raise self._fault(f"expected {mark!r}", self._place)
        self._place += 1

    def _value(self) -> Any:
        self._peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._place)
            except json.JSONDecodeError as fault:
                cut_short = fault.msg.startswith("Unterminated") or fault.pos > len(self._text) - 16
                held, offset = len(self._text) - self._place, fault.pos - self._place
                if cut_short and held > MAX_RECORD_BYTES:
                    raise BadFile(TOO_LARGE, self._line_at(self._place)) from None
                if not (cut_short and self._read(min(held, MAX_RECORD_BYTES - held) + _WINDOW)):
                    raise self._fault(fault.msg.removesuffix(" at").lower(), self._place + offset) from None
            except RecursionError:
                raise BadFile(TOO_DEEP, self._line_at(self._place)) from None
            except ValueError:
                raise self._fault("a number has too many digits", self._place) from None
            else:
                self._size, self._place = end - self._place, end
                return value

    def _peek(self) -> str:
        """The next character that is not a space, with a window of text after it. "" at the end."""
        while True:
            self._place = _SPACE.match(self._text, self._place).end()  # type: ignore[union-attr]
            if len(self._text) - self._place >= _WINDOW // 2 or not self._read(_WINDOW):
                return self._text[self._place : self._place + 1]

    def _read(self, size: int) -> bool:
        more = self._stream.read(size)
        if more:
            self._line_at(self._place)
            self._text = self._text[self._place :] + more
            self._place = self._counted = 0
        return bool(more)

    def _line_at(self, place: int) -> int:
        self._line += self._text.count("\n", self._counted, place)
        self._counted = place
        return self._line

    def _fault(self, cause: str, place: int) -> BadFile:
        near = self._text[place : place + 30]
        is_cut = not near or cause.startswith("unterminated")
        detail = "it is cut short" if is_cut else f"{cause} near {near!r}"
        return BadFile(f"not valid JSON: {detail}", self._line_at(place))


def _convert(value: Any, dates: Dates) -> Entry | Skipped:
    """Each record shows its own tracker, so that one file may join the replies of several calls."""
    if not isinstance(value, dict):
        raise BadRecord(f"expected a JSON object, not {quoted(value)}")
    if "fields" in value and "summary" not in value:
        from triage_tui.sources import jira_json

        return jira_json.to_entry(value, dates)
    if "summary" not in value and ("number" in value or "issue_url" in value):
        from triage_tui.sources import github

        return github.to_entry(value, dates)
    if "id" in value:
        return bugzilla_json.to_entry(value, dates)
    if not value:
        return Skipped("empty record")
    if reply := next((value[key] for key in _ERROR_KEYS if key in value), None):
        raise BadRecord(f"this is the tracker's error message, not an export: {quoted(reply)}")
    raise BadRecord(f"the record has no id, number or key (it has {quoted(', '.join(value))})")
