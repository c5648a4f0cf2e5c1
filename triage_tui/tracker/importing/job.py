"""Read each file in batches, so that memory stays flat and other writers never wait long."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from triage_tui.mirror.database import Mirror
from triage_tui.mirror.origins import WAY_OUT, OtherTracker, mixture, origins
from triage_tui.progress import Progress, silent
from triage_tui.sources.entries import BadFile, Entry, Refused, Skipped
from triage_tui.sources.limits import MEGABYTE
from triage_tui.sources.reading import Options, read_entries
from triage_tui.sources.spool import Spool
from triage_tui.sources.streams import Source
from triage_tui.tracker.importing.gate import Gate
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
    meter = _Meter(progress, total_size(files))
    start, origins_before = mirror.revision, origins(mirror)
    fragments: Spool[Fragment] = Spool()
    with closing(fragments):
        for path in files:
            gate = Gate(mirror, start, is_trusted=same_tracker)
            _import_file(path, FileWriter(mirror, label_of(path), gate, outcome, fragments), options, meter)
        add_fragments(mirror, fragments.drain(), outcome)
    if origins(mirror) != origins_before and not same_tracker and (names := mixture(mirror)):
        outcome.notes.append(f"The mirror now mixes {', '.join(names)}, whose ids may clash. {WAY_OUT}.")
    return outcome


class _Meter:
    """Progress through all the files, by the bytes on disk."""

    def __init__(self, progress: Progress, total: int | None) -> None:
        self._progress, self._total = progress, total
        self.earlier_files = 0

    def show(self, source: Source) -> None:
        done = self.earlier_files + source.packed_bytes
        self._progress("Reading (kB)", done // 1000, self._total and self._total // 1000)


def _import_file(path: Path, writer: FileWriter, options: Options, meter: _Meter) -> None:
    outcome, source = writer.outcome, None
    try:
        opened = open_file(path)
    except OSError as fault:
        outcome.refuse_file(f"{writer.label}: {fault.strerror}.")
        return
    try:
        with opened as file:
            try:
                source = Source(file, options.encoding)
                for batch in _batches(read_entries(source, options, outcome.notes), source, writer):
                    writer.write(batch)
                    meter.show(source)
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
    meter.earlier_files += source.packed_bytes if source else 0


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
