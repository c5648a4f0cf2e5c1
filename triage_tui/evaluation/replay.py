"""What the studies that replay a tracker share: its queries, and what must be said about its data."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from triage_tui.errors import TriageError
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.groups import OWN_LINKS
from triage_tui.progress import Progress
from triage_tui.ranking.examples import Case, duplicate_cases

Item = TypeVar("Item")


def queries_of(mirror: Mirror) -> list[Case]:
    """Every report with an earlier member in its group, in filing order."""
    queries = duplicate_cases(mirror)
    if not queries:
        raise TriageError(
            "The mirror has no duplicates that are linked to a mirrored master."
            " Import or sync closed reports too, from a source that names each duplicate's master."
        )
    return queries


def with_progress(items: Sequence[Item], stage: str, progress: Progress) -> Iterator[Item]:
    for done, item in enumerate(items):
        progress(stage, done, len(items))
        yield item
    progress(stage, len(items), len(items))


def data_cautions(mirror: Mirror) -> Iterator[str]:
    if not mirror.value("SELECT 1 FROM history LIMIT 1"):
        yield "This source has no history, so the replay uses final field values, which flatters the result."
    if undated := mirror.value("SELECT count(*) FROM reports WHERE created IS NULL"):
        yield f"{undated:,} reports have no filing date. They are replayed first, ordered by id."
    if verdicts := own_verdicts(mirror):
        yield f"The links include {len(verdicts):,} of your own verdicts, which a ranker may have suggested."


def own_verdicts(mirror: Mirror) -> list[tuple[int, int]]:
    """The duplicate links that count in ranking, though the tracker does not have them yet."""
    return mirror.rows(f"SELECT report_id, other_id FROM decisions WHERE {OWN_LINKS} ORDER BY id")
