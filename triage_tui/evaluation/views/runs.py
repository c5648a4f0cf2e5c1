"""The replay query by query: a table of ranks, and TREC files for other evaluation tools."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from triage_tui.documents.csv import to_csv
from triage_tui.evaluation.retrieval import RetrievalStudy
from triage_tui.times import to_iso

_NOTHING = "none"


def ranks_csv(study: RetrievalStudy) -> str:
    """A rank is empty where the right group was not offered."""
    rows = (
        [
            q.query,
            q.master,
            to_iso(q.filed),
            q.product,
            int(q.has_trace),
            *(q.placings[r].rank for r in study.rankers),
        ]
        for q in study.tested
    )
    return to_csv(["query", "master", "filed", "product", "has_trace", *study.rankers], rows)


def write_trec(study: RetrievalStudy, folder: Path) -> None:
    """`qrels.txt`, and `RANKER.run` for each ranker. A document is a group, named by its earliest report."""
    folder.mkdir(parents=True, exist_ok=True)
    qrels = "".join(f"{query.query} 0 {query.master} 1\n" for query in study.tested)
    (folder / "qrels.txt").write_text(qrels, encoding="utf-8")
    for ranker in study.rankers:
        (folder / f"{ranker}.run").write_text("".join(_run_lines(study, ranker)), encoding="utf-8")


def _run_lines(study: RetrievalStudy, ranker: str) -> Iterator[str]:
    for query in study.tested:
        # Tools drop a query that has no line, which would hide a miss.
        groups = [str(study.masters.get(key, key)) for key in query.placings[ranker].listed] or [_NOTHING]
        seen: Counter[str] = Counter()
        for rank, group in enumerate(groups, start=1):
            # Parts of a group that were not yet linked are separate candidates, and each needs a name.
            seen[group] += 1
            document = group if seen[group] == 1 else f"{group}.{seen[group]}"
            # Tools sort by score and break ties their own way, so the score restates the rank.
            yield f"{query.query} Q0 {document} {rank} {len(groups) - rank + 1} {ranker}\n"
