"""Find the records in Bugzilla's and Jira's XML. No DTD is read and no entity is expanded."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from html.entities import html5
from typing import IO, Any
from xml.etree.ElementTree import TreeBuilder
from xml.parsers import expat

from triage_tui.sources import bugzilla_xml, jira_xml
from triage_tui.sources.entries import BadFile, Raw
from triage_tui.sources.limits import (
    MAX_DEPTH,
    MAX_RECORD_BYTES,
    MAX_XML_TAG_BYTES,
    MAX_XML_TAGS,
    MEGABYTE,
    TOO_DEEP,
    TOO_LARGE,
)
from triage_tui.sources.streams import Source
from triage_tui.sources.xml_text import hide_forbidden

_PIECE = MEGABYTE // 4
_AFTER_DOCUMENT = re.compile(r"</(?:bugzilla|rss)>")
_BEFORE_DOCUMENT = re.compile(r"(?:[^<]+|<!--.*?-->)*+", re.DOTALL)


def read_xml(source: Source) -> Iterator[Raw]:
    """Several documents may follow each other, as `cat` joins them."""
    document, line = None, 1
    for piece in _pieces(source.text()):
        if document is None:
            before = _BEFORE_DOCUMENT.match(piece).end()  # type: ignore[union-attr]
            line += piece.count("\n", 0, before)
            if not (piece := piece[before:]):
                continue
            document = _Document(line)
        yield from document.feed(hide_forbidden(piece))
        line += piece.count("\n")
        if document.has_ended:
            document = None
    if document:
        yield from document.feed("", is_last=True)


def _pieces(stream: IO[str]) -> Iterator[str]:
    """Each ends where no character reference is cut in two, and no later than its document."""
    rest = ""
    while more := stream.read(_PIECE):
        text, start = rest + more, 0
        for end in _AFTER_DOCUMENT.finditer(text):
            yield text[start : end.end()]
            start = end.end()
        cut = max(start, text.rfind(">") + 1, text.rfind(" "), len(text) - _PIECE)
        yield text[start:cut]
        rest = text[cut:]
    yield rest


class _Document:
    def __init__(self, first_line: int) -> None:
        self.has_ended = False
        self._lines_before = first_line - 1
        self._depth = self._unfinished = self._tags = self._parsed = self._stalled = 0
        self._record_tag = ""
        self._convert: Callable[..., Any] = jira_xml.to_entry
        self._builder = TreeBuilder()
        self._record_start = (0, 0)
        self._found: list[Raw] = []
        self._parser = expat.ParserCreate()
        self._parser.buffer_text = True
        self._parser.StartElementHandler = self._start_outside
        self._parser.EndElementHandler = self._end_outside
        self._parser.EntityDeclHandler = self._refuse_entity
        self._parser.SkippedEntityHandler = self._named_character

    def feed(self, text: str, *, is_last: bool = False) -> Iterator[Raw]:
        fault = None
        self._unfinished += len(text)
        self._tags += text.count("<")
        try:
            self._parser.Parse(text, is_last)
        except expat.ExpatError as error:
            cause = "it is cut short" if is_last else expat.ErrorString(error.code)
            fault = BadFile(
                f"not valid XML: {cause}; save the export again", self._lines_before + error.lineno
            )
        except BadFile as error:
            fault = error
        found, self._found = self._found, []
        yield from found
        if fault:
            raise fault
        self._check_limits(len(text))

    def _check_limits(self, fed: int) -> None:
        # The parser starts an unfinished tag afresh with each piece, which takes quadratic time.
        # From version 2.6 it puts some attempts off, and then gives its place as -1.
        parsed = max(self._parser.CurrentByteIndex, self._parsed)
        self._parsed, self._stalled = parsed, self._stalled + fed if parsed == self._parsed else 0
        if self._stalled > MAX_XML_TAG_BYTES:
            raise BadFile(
                f"a tag is larger than the limit of {MAX_XML_TAG_BYTES // MEGABYTE} MB", self._line()
            )
        if self._tags > MAX_XML_TAGS:
            raise BadFile(f"a record has more tags than the limit of {MAX_XML_TAGS:,}", self._line())
        if self._unfinished > MAX_RECORD_BYTES:
            raise BadFile(f"{TOO_LARGE}; export it without attachment data", self._record_start[1] or None)

    def _line(self) -> int:
        return self._lines_before + self._parser.CurrentLineNumber

    def _start_outside(self, tag: str, attributes: dict[str, str]) -> None:
        if not self._depth:
            self._choose_format(tag, attributes)
        if tag != self._record_tag:
            self._descend()
            return
        self._record_start, self._builder = (self._depth, self._line()), TreeBuilder()
        self._parser.StartElementHandler, self._parser.EndElementHandler = self._start, self._end
        self._parser.CharacterDataHandler = self._builder.data
        self._start(tag, attributes)

    def _choose_format(self, root: str, attributes: dict[str, str]) -> None:
        if root in ("bugzilla", "bugs", "bug"):
            self._record_tag = "bug"
            self._convert = partial(bugzilla_xml.to_entry, site=attributes.get("urlbase", ""))
        elif root in ("rss", "channel", "item"):
            self._record_tag = "item"
        elif root.lower() == "html":
            raise BadFile("it is a web page, not an export; log in and export as XML, JSON or CSV")
        else:
            raise BadFile(f"<{root[:40]}> starts neither Bugzilla's XML (<bugzilla>) nor Jira's (<rss>)")

    def _end_outside(self, tag: str) -> None:
        self._depth -= 1
        self.has_ended = not self._depth and tag in ("bugzilla", "rss")

    def _descend(self) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise BadFile(TOO_DEEP, self._line())

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._descend()
        self._builder.start(tag, attributes)

    def _end(self, tag: str) -> None:
        self._depth -= 1
        element = self._builder.end(tag)
        if self._depth == self._record_start[0]:
            self._found.append(Raw(self._record_start[1], element, self._convert))
            self._unfinished = self._tags = 0
            self._parser.StartElementHandler = self._start_outside
            self._parser.EndElementHandler = self._end_outside
            self._parser.CharacterDataHandler = None

    def _refuse_entity(self, name: str, *declaration: object) -> None:
        raise BadFile(
            f"it declares the entity {name[:40]!r}, which no export does; entities are not expanded",
            self._line(),
        )

    def _named_character(self, name: str, is_parameter: bool) -> None:
        """Under a DOCTYPE, the parser would drop &nbsp; and its like without a word."""
        if self._parser.CharacterDataHandler:
            self._builder.data(html5.get(f"{name};", f"&{name};"))
