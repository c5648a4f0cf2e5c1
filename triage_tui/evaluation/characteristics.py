"""What duplicates were like before and after a change of process (Rakha, Bezemer and Hassan)."""

import re
from collections import Counter
from collections.abc import Iterable

from triage_tui.evaluation.periods import SIDES, Sides, month_of
from triage_tui.evaluation.statistics import Comparison, compare
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.groups import all_groups
from triage_tui.mirror.reports import load_reports
from triage_tui.model import DUPLICATE, Report
from triage_tui.progress import Progress, silent
from triage_tui.text.markers import without_markers
from triage_tui.times import DAY

# Each characteristic, with what one value of it needs.
_NEEDS = {
    "duplicate_ratio": "dated report resolved as a duplicate",
    "identification_delay": "duplicate with a resolution time",
    "comments": "duplicate with a resolution time and mirrored comments",
    "textual_similarity": "duplicate that has a description and an earlier master with one",
}
# The notice's second line is the attachment's title. What its author wrote follows that.
_ATTACHMENT_NOTICE = re.compile(r"\A\s*Created (?:attachment \d+|an attachment \(id=\d+\)).*\n?.*")
_NOT_WORD_OR_SPACE = re.compile(r"[^\w\s]|_")
_BATCH = 200


def compare_characteristics(
    mirror: Mirror, sides: Sides, progress: Progress = silent
) -> dict[str, Comparison]:
    values: dict[str, dict[str, list[float]]] = {name: {side: [] for side in SIDES} for name in _NEEDS}
    filed = mirror.rows("SELECT id, created, resolution = ? FROM reports ORDER BY id", [DUPLICATE])
    duplicates = [(key, side) for key, created, marked in filed if marked and (side := sides.of(created))]
    # A mirror without a single duplicate more likely lacks the resolutions than the duplicates.
    if duplicates:
        values["duplicate_ratio"] = _monthly_ratios(filed, sides)
    masters = {member: group.members[0] for group in all_groups(mirror) for member in group.members[1:]}
    # Some exports hold descriptions alone, and their duplicates were not therefore undiscussed.
    has_replies = bool(mirror.value("SELECT 1 FROM comments WHERE count > 0 LIMIT 1"))
    for start in range(0, len(duplicates), _BATCH):
        progress("Measuring duplicates", start, len(duplicates))
        batch = dict(duplicates[start : start + _BATCH])
        reports = load_reports(mirror, {*batch, *(masters[key] for key in batch if key in masters)})
        for key, side in batch.items():
            report, master = reports[key], reports[masters[key]] if key in masters else None
            measured = {
                "identification_delay": identification_delay(report),
                "comments": human_comments(report) if has_replies else None,
                "textual_similarity": similarity(report.description, master.description) if master else None,
            }
            for name, value in measured.items():
                if value is not None:
                    values[name][side].append(value)
    return {name: compare(found["before"], found["after"], _NEEDS[name]) for name, found in values.items()}


def identified_at(duplicate: Report) -> int | None:
    """The last change is no stand-in here: it would pass off any later edit as the delay."""
    logged = [c.when for c in duplicate.history if c.field == "resolution" and c.added == DUPLICATE]
    return max(logged, default=duplicate.resolved)


def identification_delay(duplicate: Report) -> float | None:
    identified = identified_at(duplicate)
    if identified is None or duplicate.created is None or identified < duplicate.created:
        return None
    return (identified - duplicate.created) / DAY


def human_comments(duplicate: Report) -> int | None:
    """How many comments people wrote until the report was resolved as a duplicate."""
    identified = identified_at(duplicate)
    replies = [comment for comment in duplicate.comments if comment.count > 0]
    if identified is None or not duplicate.comments or any(reply.created is None for reply in replies):
        return None
    return sum(
        (reply.created or 0) <= identified
        and bool(without_markers(_ATTACHMENT_NOTICE.sub("", reply.text)).strip())
        for reply in replies
    )


def similarity(first: str, second: str) -> float | None:
    """Shared character trigrams over all trigrams. None unless both texts say something."""
    left, right = _trigrams(first), _trigrams(second)
    if not (first.strip() and second.strip() and (left or right)):
        return None
    return len(left & right) / len(left | right)


def _trigrams(text: str) -> set[str]:
    plain = " ".join(_NOT_WORD_OR_SPACE.sub("", text.lower()).split())
    return {plain[place : place + 3] for place in range(len(plain) - 2)}


def _monthly_ratios(filed: Iterable[tuple[int, int, int]], sides: Sides) -> dict[str, list[float]]:
    reports: Counter[tuple[str, int]] = Counter()
    duplicates: Counter[tuple[str, int]] = Counter()
    for _, created, is_duplicate in filed:
        if side := sides.of(created):
            month = side, month_of(created)
            reports[month] += 1
            duplicates[month] += is_duplicate
    return {
        side: [duplicates[month] / reports[month] for month in reports if month[0] == side] for side in SIDES
    }
