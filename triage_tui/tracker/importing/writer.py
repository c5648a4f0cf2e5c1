"""Store one file's entries, unless they would overwrite reports that are not theirs."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from triage_tui.mirror import identity
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.drawn_links import apply_drawn_links
from triage_tui.mirror.identity import Likeness
from triage_tui.mirror.local_times import corrects, mark_local
from triage_tui.mirror.origins import WAY_OUT
from triage_tui.mirror.reports import load_headers
from triage_tui.mirror.store import is_older, remove, store
from triage_tui.model import Report
from triage_tui.sources.entries import JIRA, Entry
from triage_tui.sources.spool import Spool
from triage_tui.tracker.importing.gate import Gate
from triage_tui.tracker.importing.ids import assign_ids, drawn_links
from triage_tui.tracker.importing.merging import complete, with_reply
from triage_tui.tracker.importing.outcome import Outcome, how_many

_FRAGMENTS_AT_ONCE = 500


class Fragment(NamedTuple):
    """Comments or other parts of a report that may come in a later file."""

    place: str
    entry: Entry


class FileWriter:
    def __init__(
        self, mirror: Mirror, label: str, gate: Gate, outcome: Outcome, fragments: Spool[Fragment]
    ) -> None:
        self.label = label
        self.outcome = outcome
        self._mirror = mirror
        self._gate = gate
        self._fragments = fragments
        self._doubtful: dict[int, list[Entry]] = {}
        self._added = array("q")
        self._stored: Counter[str] = Counter()

    @property
    def has_written(self) -> bool:
        return bool(self._stored)

    def place(self, line: int | None) -> str:
        return f"{self.label}, line {line}" if line else self.label

    def refuse(self, line: int, cause: str) -> None:
        self.outcome.refuse_record(f"{self.place(line)}: {cause}.")

    def write(self, batch: list[Entry]) -> None:
        """All or nothing. Raises `OtherTracker`."""
        self._gate.check_origins(batch)
        with self._mirror.transaction():
            for run in _runs(batch):
                assign_ids(self._mirror, run)
                stored = load_headers(self._mirror, [entry.record["id"] for entry in run])
                self._store(self._admitted(run, stored), stored)

    def finish(self) -> None:
        """Raises `OtherTracker`, or else takes the titles that changed beyond recognition for edits."""
        self._gate.check(is_last=True)
        retitled = [entry for entries in self._doubtful.values() for entry in entries]
        for entry in retitled:
            with self._mirror.transaction():
                stored = load_headers(self._mirror, [entry.record["id"]])
                if entry is retitled[0] and stored:
                    clash = identity.clash(stored[entry.record["id"]], entry.record)
                    self.outcome.notes.append(
                        f"{self.label} gives {how_many(len(retitled), 'report')} a wholly new title,"
                        f" which was taken as an edit: {clash}."
                    )
                self._store([entry], stored)
        if self._stored:
            self._gate.remember_origins()
        self.outcome.stored += self._stored

    def take_back(self) -> None:
        """Remove what the file added before it showed that it is foreign."""
        if self._added:
            remove(self._mirror, self._added)

    def _admitted(self, run: list[Entry], stored: dict[int, Report]) -> list[Entry]:
        admitted, foreign = [], []
        for entry in run:
            report_id = entry.record["id"]
            old = stored.get(report_id)
            likeness = self._gate.likeness(entry, old) if old else Likeness.UNKNOWN
            if old and likeness == Likeness.OTHER:
                foreign.append((entry.line, identity.clash(old, entry.record)))
            elif entry.reply or not (old or entry.record.get("summary")):
                self._fragments.append(Fragment(self.place(entry.line), entry))
            elif likeness == Likeness.DOUBTFUL or report_id in self._doubtful:
                self._doubtful.setdefault(report_id, []).append(entry)
            else:
                admitted.append(entry)
        self._gate.check()
        for line, clash in foreign:
            self.refuse(line, f"another report has this id: {clash}. --same-tracker lets it overwrite")
        return admitted

    def _store(self, entries: list[Entry], stored: dict[int, Report]) -> None:
        for entry in entries:
            self.outcome.count(entry)
        self._stored += _store_entries(self._mirror, entries, stored)
        self._added.extend(entry.record["id"] for entry in entries if entry.record["id"] not in stored)


def add_fragments(mirror: Mirror, fragments: Iterator[Fragment], outcome: Outcome) -> None:
    while some := list(islice(fragments, _FRAGMENTS_AT_ONCE)):
        with mirror.transaction():
            for place, entry in some:
                assign_ids(mirror, [entry])
                stored = load_headers(mirror, [entry.record["id"]])
                name = entry.record.get("alias") or entry.record["id"]
                if not stored and entry.reply:
                    outcome.skipped["comment of an issue that is not in the mirror"] += 1
                elif not stored:
                    outcome.refuse_record(f"{place}: {name} has no summary, and is not in the mirror yet.")
                elif identity.compare(mirror, stored[entry.record["id"]], entry.record) == Likeness.OTHER:
                    outcome.refuse_record(f"{place}: {name} is another report here. {WAY_OUT}.")
                elif entry.reply:
                    store(mirror, [with_reply(mirror, entry.record["id"], entry.reply)])
                    outcome.replies += 1
                else:
                    _store_entries(mirror, [entry], stored)


def _store_entries(mirror: Mirror, entries: list[Entry], stored: dict[int, Report]) -> Counter[str]:
    current = []
    for entry in entries:
        old = stored.get(entry.record["id"])
        complete(mirror, entry, old)
        if not (old and is_older(entry.record, old)) or (
            not entry.lacks_zone and corrects(mirror, entry.record, old)
        ):
            current.append(entry)
    counts = store(mirror, [entry.record for entry in current], keep_newer=False)
    counts += Counter(older=len(entries) - len(current))
    if local := [entry.record for entry in current if entry.lacks_zone]:
        mark_local(mirror, local)
    linkable = [
        e
        for e in current
        if e.format.tracker == JIRA or e.duplicates is not None or e.duplicated_by is not None
    ]
    if linkable:
        apply_drawn_links(mirror, drawn_links(mirror, linkable))
    return counts


def _runs(batch: Iterable[Entry]) -> Iterator[list[Entry]]:
    """Stretches in which no report comes twice."""
    run: list[Entry] = []
    seen: set[int | str] = set()
    for entry in batch:
        names = {entry.record.get("id", ""), entry.record.get("alias", "").upper()} - {""}
        if not seen.isdisjoint(names):
            yield run
            run, seen = [], set()
        run.append(entry)
        seen |= names
    if run:
        yield run
