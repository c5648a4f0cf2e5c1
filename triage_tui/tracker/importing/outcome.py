"""What an import read, what its files lacked, and what that costs."""

from collections import Counter
from collections.abc import Callable, Iterator

from triage_tui.mirror.database import Mirror
from triage_tui.model import DUPLICATE
from triage_tui.sources.entries import Entry
from triage_tui.text.phrases import counted

_COUNTS = ("added", "updated", "unchanged", "older")


class Outcome:
    """`stored` counts reports as added, updated, unchanged or older. Refusals go to `tell` at once."""

    def __init__(self, tell: Callable[[str], None]) -> None:
        self.stored: Counter[str] = Counter()
        self.formats: Counter[str] = Counter()
        self.skipped: Counter[str] = Counter()
        self.refused_records = self.refused_files = self.replies = 0
        self.notes: list[str] = []
        self._tell = tell
        self._having: Counter[str] = Counter()

    @property
    def is_complete(self) -> bool:
        return not (self.refused_records or self.refused_files)

    def refuse_record(self, message: str) -> None:
        self.refused_records += 1
        self._tell(message)

    def refuse_file(self, message: str) -> None:
        self.refused_files += 1
        self._tell(message)

    def count(self, entry: Entry) -> None:
        record, having = entry.record, self._having
        self.formats[entry.format.name] += 1
        comments = record.get("comments") or record.get("some_comments")
        if comments and comments[0].count == 0 and comments[0].text:
            having["description"] += 1
        if record.get("created"):
            having["date"] += 1
        if record.get("status") or "resolution" in record:
            having["state"] += 1
        if record.get("dupe_of") or entry.duplicates or entry.duplicated_by:
            having["link"] += 1
        elif record.get("resolution") == DUPLICATE:
            having["no link"] += 1
        if entry.lacks_zone:
            having["no zone"] += 1

    def headline(self) -> str:
        formats = f" ({', '.join(self.formats)})" if self.formats else ""
        words = {"older": "older than the mirror's and left alone"}
        parts = [f"{self.stored[name]:,} {words.get(name, name)}" for name in _COUNTS if self.stored[name]]
        line = f"Read {how_many(self.stored.total(), 'report')}{formats}" + (
            f": {', '.join(parts)}." if parts else "."
        )
        if self.replies:
            line += f" Read {how_many(self.replies, 'separate comment')}."
        if self.skipped:
            line += f" Skipped {_all_of(self.skipped)}."
        if not self.is_complete:
            line += f" Refused {_all_of(+Counter(record=self.refused_records, file=self.refused_files))}."
        return line

    def as_dict(self) -> dict[str, object]:
        return {name: self.stored[name] for name in _COUNTS} | {
            "formats": list(self.formats),
            "skipped": dict(self.skipped),
            "refused_records": self.refused_records,
            "refused_files": self.refused_files,
        }

    def remarks(self, mirror: Mirror) -> list[str]:
        """Gaps with their cost, then notes on how the files were read."""
        return [*self._gaps(mirror), *dict.fromkeys(self.notes)]

    def _gaps(self, mirror: Mirror) -> Iterator[str]:
        read, having = self.formats.total(), self._having
        if not self.stored:
            return
        kept = " Any that the mirror had are kept." if self.stored.total() > self.stored["added"] else ""
        if not having["description"]:
            yield f"No descriptions: ranking is weaker with titles alone.{kept}"
        elif having["description"] < read / 2:
            yield f"Descriptions for only {having['description']:,}: ranking is weaker without them.{kept}"
        if having["date"] < read:
            which = (
                f"{how_many(read - having['date'], 'report')} without a filing date"
                if having["date"]
                else "No filing dates"
            )
            yield f"{which}: none is invented, so these count as oldest and cannot be replayed.{kept}"
        if not having["state"]:
            yield f"No statuses or resolutions: new reports count as open.{kept}"
        if not mirror.value("SELECT EXISTS (SELECT 1 FROM links)"):
            yield "No master ids of duplicates: there is nothing to train or evaluate on."
        elif having["no link"]:
            unlinked = how_many(having["no link"], "duplicate")
            yield f"No master id for {unlinked}: training cannot use these.{kept}"
        if having["no zone"]:
            yield "Times without a zone were read as UTC. If they are local, import again with --timezone."


def how_many(count: int, noun: str) -> str:
    """The plural goes before any "that" or "of"."""
    for joint in (" that ", " of "):
        head, found, tail = noun.partition(joint)
        if found:
            return how_many(count, head) + joint + tail
    return counted(count, noun)


def _all_of(counts: Counter[str]) -> str:
    return ", ".join(how_many(count, noun) for noun, count in counts.items())
