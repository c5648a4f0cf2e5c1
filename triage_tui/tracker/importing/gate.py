"""Judge, entry by entry, whether one file belongs to the mirror's tracker."""

from triage_tui.mirror import identity, origins
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.identity import Evidence, Likeness
from triage_tui.model import Report
from triage_tui.sources.entries import BUGZILLA, GITHUB, Entry


class Gate:
    """`import_start` is the mirror's revision before the first file. A trusted file passes whole."""

    def __init__(self, mirror: Mirror, import_start: int, *, is_trusted: bool) -> None:
        self._mirror = mirror
        self._is_trusted = is_trusted
        self._import_start, self._file_start = import_start, mirror.revision
        self._known_trackers = origins.origins(mirror).keys()
        self._origins: set[tuple[str, str]] = set()
        self._evidence = Evidence()

    def check_origins(self, batch: list[Entry]) -> None:
        found = {(entry.format.tracker, origins.site_of(entry.record.get("url", ""))) for entry in batch}
        if not self._is_trusted:
            for tracker, site in found - self._origins:
                origins.check_origin(self._mirror, tracker, site)
        self._origins |= found

    def remember_origins(self) -> None:
        for tracker, site in sorted(self._origins):
            origins.add_origin(self._mirror, tracker, site)

    def likeness(self, entry: Entry, old: Report) -> Likeness:
        if self._is_trusted:
            return Likeness.SAME
        likeness = identity.compare(self._mirror, old, entry.record)
        is_repeat = False
        if likeness in (Likeness.DOUBTFUL, Likeness.OTHER):
            written = self._mirror.value("SELECT revision FROM revisions WHERE report_id = ?", [old.id])
            is_repeat = written > self._file_start
            if self._is_new_kind(entry) or (
                written > self._import_start and not _is_edit(entry, old, is_repeat)
            ):
                likeness = Likeness.OTHER
        # An id that the file itself repeats says nothing about its tracker.
        if not is_repeat:
            self._evidence.add(likeness, old, entry.record)
        return likeness

    def check(self, *, is_last: bool = False) -> None:
        """Raises `OtherTracker` once the entries so far speak against the file."""
        # Every repository counts from 1, so there a shared number alone means little.
        is_github = any(tracker == GITHUB for tracker, _ in self._origins)
        self._evidence.check("the file", needs_agreement=is_last and is_github)

    def _is_new_kind(self, entry: Entry) -> bool:
        # JSON that does not show its tracker has Bugzilla's shape.
        known = {tracker or BUGZILLA for tracker in self._known_trackers}
        return bool(known and entry.format.tracker) and entry.format.tracker not in known


def _is_edit(entry: Entry, old: Report, is_repeat: bool) -> bool:
    """Whether one import can rightly hold both titles: a log of JSON lines can, and a table cannot."""
    changed = entry.record.get("changed")
    is_later = bool(changed and old.changed and changed != old.changed)
    return is_later or (is_repeat and not entry.format.name.endswith("CSV"))
