"""Read each file in batches, so that memory stays flat and other writers never wait long."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from triage_tui.mirror.database import Mirror
from triage_tui.mirror.identity import OtherTracker
from triage_tui.progress import Progress, silent
from triage_tui.sources.entries import BadFile, Entry, Refused, Skipped
from triage_tui.sources.limits import MEGABYTE
from triage_tui.sources.reading import Options, read_entries
from triage_tui.sources.spool import Spool
from triage_tui.sources.streams import Source
from triage_tui.tracker.importing.inputs import files_in, label_of, open_file, total_size
from triage_tui.tracker.importing.outcome import Outcome
from triage_tui.tracker.importing.writer import FileWriter, Fragment, add_fragments

_BATCH_REPORTS = 500
_BATCH_BYTES = 4 * MEGABYTE
_MOST_REFUSALS_IN_A_ROW = 1000


def import_files(
    mirror: Mirror,
    paths: Sequence[Path],
    *,
    options: Options = Options(),  # noqa: B008
    same_tracker: bool = False,
    progress: Progress = silent,
    tell: Callable[[str], None] = lambda refusal: None,
) -> Outcome:
    """Store the reports in files, folders or "-". The caller then refreshes what is derived from them.

    A bad record or file is passed to `tell` and counted, and the others are kept. `same_tracker`
    is the user's word that the files come from the mirror's tracker.
    """
    outcome = Outcome(tell)
    files = files_in(paths, mirror.home, outcome)
    total, done = total_size(files), 0
    fragments: Spool[Fragment] = Spool()
    with closing(fragments):
        for path in files:
            writer = FileWriter(mirror, label_of(path), outcome, fragments, is_trusted=same_tracker)
            done += _import_file(
                path,
                writer,
                options,
                lambda read, done=done: progress(
                    "Reading kB", (done + read) // 1000, total and total // 1000
                ),  # type: ignore[misc]
            )
        add_fragments(mirror, fragments.drain(), outcome)
    return outcome


def _import_file(path: Path, writer: FileWriter, options: Options, advance: Callable[[int], None]) -> int:
    """Returns the number of bytes read."""
    outcome, source = writer.outcome, None
    try:
        opened = open_file(path)
    except OSError as fault:
        outcome.refuse_file(f"{writer.label}: {fault.strerror}.")
        return 0
    try:
        with opened as file:
            try:
                source = Source(file, options.encoding)
                for batch in _batches(read_entries(source, options, outcome.notes), source, writer):
                    writer.write(batch)
                    advance(source.packed_bytes)
            except BadFile as fault:
                kept = " The reports before that were kept." if writer.has_written else ""
                outcome.refuse_file(f"{writer.place(fault.line)}: {fault}.{kept}")
            writer.finish()
    except OtherTracker as refusal:
        writer.take_back()
        outcome.refuse_file(f"{writer.label}: {refusal}. If it is the same tracker, add --same-tracker.")
    if source and source.encoding and not (source.encoding.startswith("utf") or options.encoding):
        outcome.notes.append(
            f"{writer.label} is not UTF-8 and was read as {source.encoding}."
            " If its letters look wrong, import it again with --encoding."
        )
    return source.packed_bytes if source else 0


def _batches(
    entries: Iterable[Entry | Skipped | Refused], source: Source, writer: FileWriter
) -> Iterator[list[Entry]]:
    batch: list[Entry] = []
    started_at = refusals = 0
    try:
        for entry in entries:
            if isinstance(entry, Skipped):
                writer.outcome.skipped[entry.what] += 1
            elif isinstance(entry, Refused):
                writer.refuse(entry.line, entry.cause)
                refusals += 1
                if refusals >= _MOST_REFUSALS_IN_A_ROW:
                    raise BadFile(f"stopped after {refusals:,} bad records in a row", entry.line)
            else:
                batch.append(entry)
                refusals = 0
                if len(batch) >= _BATCH_REPORTS or source.unpacked_bytes - started_at > _BATCH_BYTES:
                    yield batch
                    batch, started_at = [], source.unpacked_bytes
    except BadFile:
        yield batch
        raise
    yield batch
