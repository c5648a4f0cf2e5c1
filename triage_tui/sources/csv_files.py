"""Find the header and the rows of a table, however a tracker or a spreadsheet saved it."""

import csv
import io
from collections import deque
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import IO, NamedTuple

from triage_tui.sources.columns import Columns
from triage_tui.sources.csv_rows import to_entry
from triage_tui.sources.entries import BadFile, Raw, Refused
from triage_tui.sources.limits import MAX_RECORD_BYTES, MEGABYTE, TOO_LARGE
from triage_tui.sources.streams import Source

_SEPARATORS = ",;\t|"
_MAX_TITLE_LINES = 50


class _Header(NamedTuple):
    line: int
    separator: str
    is_padded: bool
    columns: Columns


class _Lines:
    """Lines for the csv module, kept until their row is done so that a broken row can give them back."""

    def __init__(self, stream: IO[str]) -> None:
        self._stream = stream
        self._returned: deque[str] = deque()
        self._size = 0
        self.row: list[str] = []
        self.first = 1

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line = self._returned.popleft() if self._returned else self._stream.readline(MAX_RECORD_BYTES)
        if not line:
            raise StopIteration
        self._size += len(line)
        if self._size >= MAX_RECORD_BYTES:
            raise BadFile(f"{TOO_LARGE}; look for a quote that is not closed", self.first)
        self.row.append(line)
        return line

    def start_row(self) -> None:
        self.first += len(self.row)
        self.row, self._size = [], 0

    def keep_only(self, count: int) -> None:
        self._returned.extendleft(reversed(self.row[count:]))
        del self.row[count:]


def read_csv(source: Source, given: Mapping[str, str], notes: list[str]) -> Iterator[Raw | Refused]:
    csv.field_size_limit(MAX_RECORD_BYTES)
    lines = _Lines(source.text())
    header = _find_header(lines, given)
    columns = header.columns
    if columns.unused:
        notes.append(f"Columns not read: {_listing(columns.unused)}. --column FIELD=HEADER maps one.")
    rows = csv.reader(lines, delimiter=header.separator, skipinitialspace=header.is_padded, strict=True)
    is_recovering = False
    while True:
        lines.start_row()
        try:
            row = next(rows)
        except StopIteration:
            return
        except csv.Error:
            # A quote that is never closed must not swallow the rows after it.
            lines.keep_only(1)
            row = lines.row[0].rstrip("\r\n").split("\t")
            if header.separator != "\t" or len(row) != columns.width:
                yield Refused(lines.first, "a quote is not closed, or is not doubled inside a quoted cell")
                is_recovering = True
                continue
        if not any(map(str.strip, row)):
            continue
        if columns.repeats_header(row):
            columns = Columns(row, given)
        elif any(map(str.strip, row[columns.width :])):
            advice = f"quote any cell that holds {header.separator!r}"
            yield Refused(lines.first, f"the row has {len(row)} cells, not {columns.width}; {advice}")
        elif len(row) < columns.named_width and (is_recovering or not lines.row[-1].endswith(("\n", "\r"))):
            yield Refused(lines.first, f"the row is cut short, with {len(row)} of {columns.width} cells")
        else:
            is_recovering = False
            yield Raw(lines.first, (columns.format, columns.cells(row)), to_entry)


def _find_header(lines: _Lines, given: Mapping[str, str]) -> _Header:
    """The first line that names an id and a title. Leaves `lines` just after it."""
    tried = []
    for number, line in enumerate(islice(lines, _MAX_TITLE_LINES), 1):
        for separator in _SEPARATORS:
            if separator in line and len(line) < MEGABYTE:
                cells = next(csv.reader(io.StringIO(line), delimiter=separator, skipinitialspace=True), [])
                is_padded = line.count(f"{separator} ") >= len(cells) - 1
                tried.append(_Header(number, separator, is_padded, Columns(cells, given)))
        usable = [header for header in tried if header.line == number and not header.columns.missing]
        if usable:
            return max(usable, key=lambda header: len(header.columns.places))
    if not tried or "\0" in "".join(lines.row):
        raise BadFile("it is not a JSON, XML or CSV export")
    best = max(tried, key=lambda header: (len(header.columns.places), header.columns.width > 1, -header.line))
    raise BadFile(
        f"no column was found for {best.columns.missing}. The columns are {_listing(best.columns.headers)}."
        " Name the right ones, as in --column id=Ticket --column summary=Subject",
        best.line,
    )


def _listing(names: list[str], most: int = 12) -> str:
    shown = ", ".join(name[:40] for name in names[:most])
    return shown + (f" and {len(names) - most} more" if len(names) > most else "")
