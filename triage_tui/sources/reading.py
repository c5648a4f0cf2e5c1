"""Tell an export's format from its content, and read it record by record."""

import re
from collections.abc import Iterator, Mapping
from contextlib import closing
from datetime import tzinfo

from msgspec import Struct

from triage_tui.sources.dates import DateOrder, Dates
from triage_tui.sources.entries import BadFile, Entry, Raw, Refused, Skipped
from triage_tui.sources.limits import TOO_DEEP
from triage_tui.sources.spool import Spool
from triage_tui.sources.streams import Source
from triage_tui.sources.values import BadRecord

# A browser puts this sentence above XML that is copied from its window.
_XML = re.compile(rb"\s*(This XML file does not appear[^<]*)?<[?!a-zA-Z]")
# The first lines may be damaged. JSON inside a CSV cell has doubled quotes, so it does not match.
_JSON = re.compile(rb'\s*(\{\s*["}]|\[[\s\[]*+([{\]]|\Z))|(.*+\n){1,5}\[?\s*+\{\s*+"\w+" ?:')


class Options(Struct, frozen=True):
    """What the user says where a file cannot. `columns` maps a field to a CSV header."""

    columns: Mapping[str, str] = {}
    date_order: DateOrder | None = None
    zone: tzinfo | None = None
    encoding: str | None = None


def read_entries(source: Source, options: Options, notes: list[str]) -> Iterator[Entry | Skipped | Refused]:
    """Raises `BadFile` where the rest cannot be read. Adds to `notes` what the user should know.

    Records with a date such as 03/04/2021 wait until a later date settles the order.
    """
    dates = Dates(options.date_order, options.zone)
    waiting: Spool[Raw] = Spool()
    doubt = Refused(0, "")
    with closing(waiting):
        for raw in _raw_records(source, options, notes):
            if isinstance(raw, Refused):
                yield raw
                continue
            entry = _convert(raw, dates)
            if not dates.guessed:
                yield entry
                continue
            if not waiting:
                doubt = Refused(raw.line, dates.guessed)
            waiting.append(raw)
            if dates.order:
                dates.guessed = ""
                yield from (_convert(earlier, dates) for earlier in waiting.drain())
        if waiting:
            raise BadFile(
                f"the date {doubt.cause} is ambiguous, and no other shows whether the day or the month comes"
                " first; say which with --date-order dmy or --date-order mdy",
                doubt.line,
            )


def _raw_records(source: Source, options: Options, notes: list[str]) -> Iterator[Raw | Refused]:
    """Each reader is imported only when needed, since most imports are small."""
    if not source.head.strip():
        raise BadFile("it is empty; check the command or download that wrote it")
    try:
        if _XML.match(source.head):
            from triage_tui.sources.xml_files import read_xml

            yield from read_xml(source)
        elif _JSON.match(source.head):
            from triage_tui.sources.json_files import read_json

            yield from read_json(source)
        else:
            from triage_tui.sources.csv_files import read_csv

            yield from read_csv(source, options.columns, notes)
    except UnicodeDecodeError:
        raise BadFile(
            "its text is neither UTF-8 nor Windows-1252; name its encoding with --encoding"
        ) from None


def _convert(raw: Raw, dates: Dates) -> Entry | Skipped | Refused:
    dates.lacked_zone = False
    try:
        entry = raw.convert(raw.value, dates)
    except BadRecord as fault:
        return Refused(raw.line, str(fault))
    except RecursionError:
        return Refused(raw.line, TOO_DEEP)
    if isinstance(entry, Entry):
        entry.line, entry.lacks_zone = raw.line, dates.lacked_zone
    return entry
