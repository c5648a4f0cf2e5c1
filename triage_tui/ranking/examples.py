"""The mirror's own reports as examples: each as filed, against the tracker as it stood then."""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from triage_tui.mirror.database import Mirror
from triage_tui.mirror.groups import all_groups
from triage_tui.mirror.reports import load_report
from triage_tui.model import Report
from triage_tui.ranking.finder import Finder
from triage_tui.ranking.query import Query
from triage_tui.ranking.ranker import Example, Ranker, Weights, best_first

_LIST_LENGTH = 100


class Case(NamedTuple):
    """A report, and the `earlier` members of its group as known today. An original has none."""

    filed: int
    report_id: int
    earlier: tuple[int, ...] = ()
    weight: float = 1.0


class Outcome(NamedTuple):
    """`rank` is None where the right group is not offered. `confidence` is the first candidate's."""

    rank: int | None
    ranked: list[int]
    scores: list[float]
    confidence: float | None


def duplicate_cases(mirror: Mirror) -> list[Case]:
    """Every report with an earlier member in its group, in filing order. The user's verdicts count."""
    return sorted(
        Case(group.filed[place], group.members[place], group.members[:place])
        for group in all_groups(mirror)
        for place in range(1, len(group.members))
    )


def original_cases(mirror: Mirror, duplicates: Sequence[Case], count: int, seed: int = 0) -> list[Case]:
    """A weighted sample of the other reports from the period of `duplicates`, which must be consecutive."""
    if not duplicates:
        return []
    first, last = duplicates[0][:2], duplicates[-1][:2]
    taken = {case.report_id for case in duplicates}
    rows = mirror.rows(
        "SELECT coalesce(created, 0) AS filed, id FROM reports WHERE filed BETWEEN ? AND ? ORDER BY 1, 2",
        [first[0], last[0]],
    )
    originals = [row for row in rows if first <= row <= last and row[1] not in taken]
    sample = sorted(random.Random(seed).sample(originals, min(count, len(originals))))
    return [Case(filed, report_id, (), len(originals) / len(sample)) for filed, report_id in sample]


def gather(
    finder: Finder,
    ranker: Ranker[Any],
    cases: Sequence[Case],
    ask: Callable[[Report], Query] = Query.as_filed,
) -> Iterator[Example]:
    for case in cases:
        pool, evidence = finder.gather(ask(load_report(finder.mirror, case.report_id)), ranker, _LIST_LENGTH)
        right = np.isin(pool.heads, case.earlier)
        for place, group in pool.linked_places():
            right[place] = not set(group.members).isdisjoint(case.earlier)
        kept = None if evidence is None else ranker.kept(evidence)
        yield Example(case.report_id, pool.heads, right, kept, bool(case.earlier), case.weight, case.filed)


def outcome(ranker: Ranker[Any], example: Example, weights: Weights) -> Outcome:
    """What a user would have been shown."""
    if example.evidence is None:
        return Outcome(None, [], [], 0.0 if ranker.has_confidence else None)
    scores = ranker.score(example.evidence, weights)
    order = best_first(scores)
    found = example.right[order].nonzero()[0]
    confidences = ranker.confidences(example.evidence, scores, weights)
    return Outcome(
        rank=int(found[0]) + 1 if len(found) else None,
        ranked=example.heads[order].tolist(),
        scores=scores[order].tolist(),
        confidence=None if confidences is None else float(confidences.max()),
    )


def summary_only(report: Report) -> Query:
    """As filed, but with nothing but the summary, like the first moments of a draft."""
    filed = Query.as_filed(report)
    return Query(Report(id=report.id, summary=filed.report.summary, created=report.created), filed.moment)
