"""A query, analysed against the index. Each part is worked out when a ranker first asks for it."""

import re
from functools import cached_property

import msgspec
import numpy as np
from tantivy import Query as Clause

from triage_tui.mirror.database import Mirror
from triage_tui.mirror.groups import FOREVER, linked_groups
from triage_tui.model import Comment
from triage_tui.ranking.bags import ENTRY, RANKED_CHARACTERS, Bags, Keys, bags_of
from triage_tui.ranking.index.store import Index
from triage_tui.ranking.query import Query
from triage_tui.ranking.semantic.vectors import Embedded, Vectors
from triage_tui.ranking.timeline import FIELDS, clock, label_of
from triage_tui.text.markers import without_markers
from triage_tui.times import HOUR
from triage_tui.traces.encoding import encode
from triage_tui.traces.extract import crashes_of
from triage_tui.traces.stacks import stack_of

_MOST_STACKS = 3
_MOST_CITED = 10
# A number that begins a line, or follows "frame" or "comment", is no report's.
_CITATION = re.compile(
    r"(?:(?:[Bb]ug|[Ii]ssue|[Tt]icket|id=)s?[ /#:]{0,3}|(?<=[\w,.:] |.\()(?<!rame )(?<!read )(?<!ment )#)"
    r"([0-9]{2,9})\b(?!:? +(?:0x|pc ))|\b([A-Z][A-Z0-9]{1,20}-[0-9]+)"
)


class Probe:
    def __init__(self, mirror: Mirror, index: Index, vectors: Vectors, query: Query) -> None:
        self.mirror, self.index, self.vectors, self.query = mirror, index, vectors, query
        self.report, self.moment = query.report, query.moment

    @cached_property
    def bags(self) -> Bags:
        return bags_of(self.report.summary, self.report.description)

    @cached_property
    def labels(self) -> dict[str, int]:
        return {field: label_of(getattr(self.report, field)) for field in FIELDS}

    @cached_property
    def filed(self) -> int:
        """A draft counts as the next report, however old the mirror is."""
        if not self.query.is_draft:
            return clock(self.report.created)
        newest = self.mirror.value("SELECT max(created) FROM reports")
        return clock(newest and newest + HOUR)

    @cached_property
    def stacks(self) -> list[Keys]:
        report = self.report
        if self.query.is_draft:
            # A pasted trace may begin on the first line.
            whole = Comment(0, f"{report.summary}\n{report.description}")
            report = msgspec.structs.replace(report, comments=[whole])
        stacks = filter(None, map(stack_of, crashes_of(report)))
        return [encode(stack) for stack in list(stacks)[:_MOST_STACKS]]

    @cached_property
    def embedded(self) -> Embedded | None:
        return self.vectors.of_query(self.query)

    @cached_property
    def cited(self) -> list[int]:
        """The reports that the text names, as "bug 12", "#12", "HDFS-12" or by URL."""
        text = without_markers(f"{self.report.summary} {self.report.description[:RANKED_CHARACTERS]}")
        by_alias = "SELECT id FROM reports WHERE alias = ? AND alias != ''"
        named = _CITATION.findall(text)[:_MOST_CITED]
        ids = (int(number) if number else self.mirror.value(by_alias, [key]) for number, key in named)
        return [report_id for report_id in ids if report_id is not None]

    @cached_property
    def excluded(self) -> set[int]:
        """Reports whose groups are not to be offered: the query's own, and those that the user rejected."""
        report_id = self.report.id
        if self.moment != FOREVER or self.query.is_draft:
            return {report_id}
        rejections = self.mirror.rows(
            "SELECT report_id, other_id FROM decisions"
            " WHERE (report_id = :id OR other_id = :id) AND verdict = 'not-duplicate' AND stage = 'local'",
            {"id": report_id},
        )
        named = {report_id, *(other for pair in rejections for other in pair)}
        return named | linked_groups(self.mirror, named).keys()

    def word_clauses(self, most: int, field: str = "text") -> list[Clause]:
        """The heaviest words, for picking a pool. `field` is "text" or "summary"."""
        words = self.bags.words.view(ENTRY)
        if field == "summary":
            words = words[words["summary"] > 0]
        use = (
            3 * (words["summary"] > 0) + (words["opening"] > 0) + np.log1p(words["description"], dtype=float)
        )
        weights = use * self.index.idf(words["key"]) * (0.5 if field == "summary" else 1)
        # A word that only the query itself holds comes last: at best it finds an earlier summary.
        is_shared = self.index.frequencies(words["key"]) > (not self.query.is_draft)
        heaviest = np.argsort(-weights * is_shared, kind="stable")[:most]
        return self.index.postings.weighted(field, words["key"][heaviest], weights[heaviest])

    def best(self, clauses: list[Clause], limit: int, tags: tuple[str, ...] = ()) -> list[int]:
        return self.index.postings.best(clauses, limit + len(self.excluded), self.moment, tags)
