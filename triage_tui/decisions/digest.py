"""The nightly run of Rakha et al.: likely duplicates among the reports that are new since the last one."""

from contextlib import closing

from msgspec import Struct, convert

from triage_tui import times
from triage_tui.decisions.cases import Match, report_case
from triage_tui.decisions.desk import select
from triage_tui.decisions.filters import parse_span
from triage_tui.decisions.search import parse_search
from triage_tui.errors import TriageError
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.names import link_to, name_of
from triage_tui.mirror.reports import load_reports
from triage_tui.model import Report
from triage_tui.progress import Progress, silent
from triage_tui.ranking.finder import Finder
from triage_tui.ranking.rankers import DEFAULT_RANKER
from triage_tui.text.phrases import EMPTY_MIRROR

# A report can reach the mirror later than newer ones do, so every digest looks back this far for unseen ones.
_LOOK_BACK = 14 * times.DAY
_WAITING = "is:open is:in-scope -is:decided,snoozed"
# Some exports give only the last change.
_FILED = "coalesce(created, changed)"
_MOST_CANDIDATES = 3
_WITHHELD = "(private)"


class Bookmark(Struct, frozen=True):
    """Digests have covered everything filed before `since`, and the `seen` reports filed from then on."""

    since: int
    seen: list[int] = []


class Suggestion(Struct, frozen=True):
    id: int
    name: str
    url: str
    summary: str
    status: str
    resolution: str
    confidence: float
    possible_regression: bool
    reasons: list[str]


class Entry(Struct, frozen=True):
    id: int
    name: str
    url: str
    summary: str
    candidates: list[Suggestion]


class Digest(Struct, frozen=True):
    """`checked` counts the new reports that still wait for a decision. `reports` come surest first."""

    checked: int
    reports: list[Entry]


def parse_since(typed: str) -> int:
    if (length := parse_span(typed)) is not None:
        return times.now() - length
    try:
        return times.from_iso(typed)
    except ValueError:
        raise TriageError(
            f"{typed!r} is not a time. Give a date like 2024-03-01, or a length like 36h or 7d."
        ) from None


def new_reports(mirror: Mirror, since: int | None = None) -> tuple[list[int], Bookmark]:
    """Those filed since a time, or else those that no digest has covered; and the bookmark after them."""
    if not mirror.revision:
        raise TriageError(EMPTY_MIRROR)
    newest = mirror.value(f"SELECT max({_FILED}) FROM reports WHERE {_FILED} <= ?", [times.now() + times.DAY])
    if newest is None:
        raise TriageError("No report has a date, so none can be called new. Import an export that has dates.")
    horizon = newest - _LOOK_BACK
    last = convert(mirror.meta("digest", {"since": horizon}), Bookmark) if since is None else Bookmark(since)
    filed = dict(mirror.rows(f"SELECT id, {_FILED} FROM reports WHERE {_FILED} >= ?", [last.since]))
    start = max(last.since, horizon)
    return sorted(filed.keys() - last.seen), Bookmark(start, [key for key in filed if filed[key] >= start])


def save_bookmark(mirror: Mirror, bookmark: Bookmark) -> None:
    """Call it once the digest is out, so that a failed run loses nothing."""
    mirror.set_meta("digest", bookmark)


def make_digest(
    mirror: Mirror,
    ids: list[int],
    least_confidence: float,
    *,
    with_private: bool,
    progress: Progress = silent,
) -> Digest:
    waiting = select(mirror, parse_search(_WAITING), ids)
    entries: list[Entry] = []
    if not waiting:
        return Digest(0, entries)
    suggested: set[tuple[int, int]] = set()
    with closing(Finder(mirror, progress, wait=True)) as finder:
        # Newest first, so that of two new reports that suggest each other only the later is listed.
        for done, report_id in enumerate(waiting):
            progress("Ranking", done, len(waiting))
            case = report_case(mirror, finder, report_id, DEFAULT_RANKER)
            likely = [
                match
                for match in case.matches[:_MOST_CANDIDATES]
                if (match.candidate.confidence or 0) >= least_confidence
                and not match.is_related
                and (match.master.id, report_id) not in suggested
            ]
            suggested.update((report_id, match.master.id) for match in likely)
            if likely:
                entries.append(_entry(mirror, case.report, likely, with_private))
    return Digest(len(waiting), sorted(entries, key=lambda entry: -entry.candidates[0].confidence))


def _entry(mirror: Mirror, report: Report, matches: list[Match], with_private: bool) -> Entry:
    """A digest gets mailed and pasted, so private text stays out of it unless asked for."""

    def heading(shown: Report) -> tuple[int, str, str, str]:
        summary = _WITHHELD if shown.is_private and not with_private else shown.summary
        return shown.id, name_of(shown), link_to(mirror, shown), summary

    def reasons(match: Match) -> list[str]:
        quotes_private = _has_private_text(mirror, [report.id, *match.candidate.members])
        return [_WITHHELD] if quotes_private and not with_private else match.candidate.reasons

    suggestions = [
        Suggestion(
            *heading(match.master),
            match.master.status,
            match.master.resolution,
            match.candidate.confidence or 0.0,
            match.is_regression,
            reasons(match),
        )
        for match in matches
    ]
    return Entry(*heading(report), suggestions)


def _has_private_text(mirror: Mirror, ids: list[int]) -> bool:
    return any(
        report.is_private
        or any(comment.is_private for comment in report.comments)
        or any(attachment.is_private for attachment in report.attachments)
        for report in load_reports(mirror, ids).values()
    )
