"""Keep one tracker's reports from overwriting another's. Only the ids at hand are looked at."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from urllib.parse import urlsplit

from triage_tui.errors import TriageError
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.local_times import ZONE_SPREAD, could_be_one_moment
from triage_tui.mirror.names import name_of
from triage_tui.mirror.reports import load_headers
from triage_tui.model import Record, Report
from triage_tui.sources.entries import BUGZILLA
from triage_tui.sources.values import quoted

WAY_OUT = "One mirror holds one tracker: give this one a folder of its own with --home DIR"

_PAGE = re.compile(r"https?://(?:www\.)?(.+?)/+(?:show_bug\.cgi|browse/|issues/[0-9]+$)", re.IGNORECASE)
_WORD = re.compile(r"\w{3,}")
_MOST_SITES = 20


class OtherTracker(TriageError):
    """The records come from another tracker than the mirror's."""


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

    def check(self, origin: str) -> None:
        """One new title, with nothing else to go by, is an edit."""
        other, doubtful = self._counts[Likeness.OTHER], self._counts[Likeness.DOUBTFUL]
        if (other or doubtful > 1) and other + doubtful >= self._counts[Likeness.SAME]:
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


def claim_site(mirror: Mirror, url: str) -> None:
    """Raises `OtherTracker` if exports of a tracker other than this Bugzilla filled the mirror."""
    for tracker, sites in origins(mirror).items():
        if tracker and not all(_is_at(url, tracker, site) for site in sites):
            raise OtherTracker(
                f"This mirror holds reports from {_origin_text(tracker, sites[0])}. {WAY_OUT}."
            )


def check_origin(mirror: Mirror, tracker: str, site: str) -> None:
    """A synced mirror takes nothing foreign at all, since `push` would send its ids to the wrong server."""
    url = mirror.meta("bugzilla_url")
    if url and not _is_at(url, tracker, site):
        raise OtherTracker(
            f"The file comes from {_origin_text(tracker, site)}, and this mirror follows {url}. {WAY_OUT}"
        )


def origins(mirror: Mirror) -> dict[str, list[str]]:
    """The kinds of tracker, and their sites, that imports came from. "" stands for an unknown one."""
    return mirror.meta("origins", {})


def mixture(mirror: Mirror) -> list[str]:
    """The trackers or sites that imports came from, if there are several."""
    known = origins(mirror)
    trackers = sorted(filter(None, known))
    sites = sorted({site for sites in known.values() for site in sites if site})
    return trackers if len(trackers) > 1 else sites if len(sites) > 1 else []


def add_origin(mirror: Mirror, tracker: str, site: str) -> None:
    known = origins(mirror)
    sites = known.setdefault(tracker, [])
    if site not in sites and len(sites) < _MOST_SITES:
        sites.append(site)
        mirror.set_meta("origins", known)


def site_of(url: str) -> str:
    """The tracker in a report's address: a host with its path, or a GitHub repository."""
    page = _PAGE.match(url)
    return page[1].lower() if page else ""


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
    if has_same_key or (_share_words(summary, stored.summary) and not has_other_product):
        return Likeness.SAME
    return Likeness.OTHER if has_other_product or gap is not None else Likeness.DOUBTFUL


def _is_at(url: str, tracker: str, site: str) -> bool:
    """Only hosts are compared, since a proxy may change the port or the path."""
    host = (urlsplit(url).hostname or "").removeprefix("www.")
    return tracker in ("", BUGZILLA) and (not site or re.split("[:/]", site)[0] == host)


def _origin_text(tracker: str, site: str) -> str:
    return f"{tracker} at {site}" if tracker and site else tracker or site


def _differ(one: str, other: str) -> bool:
    return bool(one and other) and one.casefold() != other.casefold()


def _descriptions(mirror: Mirror, record: Record) -> tuple[str, str]:
    comments = record.get("comments") or record.get("some_comments") or []
    stored = mirror.value("SELECT text FROM comments WHERE report_id = ? AND count = 0", [record["id"]])
    return next((comment.text.strip() for comment in comments if not comment.count), ""), (
        stored or ""
    ).strip()


def _share_words(one: str, other: str) -> bool:
    words, others = (set(_WORD.findall(text.casefold())) for text in (one, other))
    return 2 * len(words & others) >= max(1, min(len(words), len(others)))
