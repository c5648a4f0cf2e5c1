"""Keep one tracker's reports from overwriting another's. Only the ids at hand are looked at."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto

from triage_tui.mirror.database import Mirror
from triage_tui.mirror.local_times import ZONE_SPREAD, could_be_one_moment
from triage_tui.mirror.names import name_of
from triage_tui.mirror.origins import WAY_OUT, OtherTracker, site_of
from triage_tui.mirror.reports import load_headers
from triage_tui.model import Record, Report
from triage_tui.sources.values import quoted

_WORD = re.compile(r"\w{3,}")


class Likeness(Enum):
    """Whether a record and the stored report with its id are the same report."""

    SAME = auto()
    UNKNOWN = auto()
    DOUBTFUL = auto()
    OTHER = auto()


class Evidence:
    """What the ids that a source shares with the mirror say about where it comes from."""

    def __init__(self) -> None:
        self._counts: Counter[Likeness] = Counter()
        self._example = ""

    def add(self, likeness: Likeness, stored: Report, record: Record) -> None:
        self._counts[likeness] += 1
        if likeness in (Likeness.DOUBTFUL, Likeness.OTHER) and not self._example:
            self._example = clash(stored, record)

    def check(self, origin: str, *, needs_agreement: bool = False) -> None:
        """One new title, with nothing else to go by, is an edit: with `needs_agreement`, beside a match."""
        other, doubtful = self._counts[Likeness.OTHER], self._counts[Likeness.DOUBTFUL]
        same = self._counts[Likeness.SAME]
        allowed_edits = 0 if needs_agreement and not same else 1
        if (other or doubtful > allowed_edits) and other + doubtful >= same:
            raise OtherTracker(
                f"{origin} seems to come from another tracker, and would overwrite this mirror's reports:"
                f" {self._example}. {WAY_OUT}"
            )


def check_same_tracker(mirror: Mirror, records: Sequence[Record], origin: str) -> None:
    """Raises `OtherTracker` if storing the records would overwrite reports that are not theirs."""
    stored = load_headers(mirror, [record["id"] for record in records])
    evidence = Evidence()
    for record in records:
        if old := stored.get(record["id"]):
            evidence.add(compare(mirror, old, record), old, record)
    evidence.check(origin)


def clash(stored: Report, record: Record) -> str:
    incoming = record.get("summary") or record.get("url", "")
    return f"{name_of(stored)} is {quoted(stored.summary)} here and {quoted(incoming)} there"


def compare(mirror: Mirror, stored: Report, record: Record) -> Likeness:
    """Titles, products and keys get edited. Sites, filing times and descriptions hardly ever do."""
    summary, created = record.get("summary", ""), record.get("created")
    gap = abs(created - stored.created) if created and stored.created else None
    is_far = gap is not None and gap > ZONE_SPREAD
    has_moved = _differ(site_of(record.get("url", "")), site_of(stored.url))
    if not summary:
        return Likeness.OTHER if has_moved else Likeness.UNKNOWN
    if summary == stored.summary:
        return Likeness.OTHER if has_moved and is_far else Likeness.SAME
    description, old_description = _descriptions(mirror, record)
    if description and description == old_description and (gap == 0 or not (has_moved or is_far)):
        return Likeness.SAME
    if has_moved or is_far:
        return Likeness.OTHER
    has_other_product = _differ(record.get("product", ""), stored.product)
    if gap is not None and could_be_one_moment(created or 0, stored.created or 0):
        is_unlike = has_other_product and _differ(description, old_description)
        return Likeness.DOUBTFUL if is_unlike else Likeness.SAME
    has_same_key = bool(stored.alias) and record.get("alias", "").upper() == stored.alias.upper()
    has_same_page = bool(stored.url) and record.get("url") == stored.url
    if has_same_key or has_same_page or (_share_words(summary, stored.summary) and not has_other_product):
        return Likeness.SAME
    return Likeness.OTHER if has_other_product or gap is not None else Likeness.DOUBTFUL


def _differ(one: str, other: str) -> bool:
    return bool(one and other) and one.casefold() != other.casefold()


def _descriptions(mirror: Mirror, record: Record) -> tuple[str, str]:
    comments = record.get("comments") or record.get("some_comments") or []
    stored = mirror.value("SELECT text FROM comments WHERE report_id = ? AND count = 0", [record["id"]])
    return next((comment.text.strip() for comment in comments if not comment.count), ""), (
        stored or ""
    ).strip()


def _share_words(one: str, other: str) -> bool:
    """Half of the shorter title, and more than one word: many titles have "crash" in common."""
    words, others = (set(_WORD.findall(text.casefold())) for text in (one, other))
    shared, shorter = len(words & others), min(len(words), len(others))
    return shared > 1 and 2 * shared >= shorter
