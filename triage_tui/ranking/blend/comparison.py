"""The measurements of a query against its pool that several features share. Each is made once."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from triage_tui.ranking import bm25f
from triage_tui.ranking.blend.words import Words
from triage_tui.ranking.crashes.alignment import StackScores, stack_scores
from triage_tui.ranking.overlap import Floats, ratio
from triage_tui.ranking.pool import Pool, Roles
from triage_tui.ranking.timeline import OPEN, States
from triage_tui.times import DAY

# REP's text parameters, as tuning finds them on every tracker tried.
_TEXT_PARAMETERS = {
    "words": bm25f.Parameters(3, 0.3, 0.9, 1, 1.5),
    "pairs": bm25f.Parameters(3, 0.3, 0.5, 1, 0.1),
}
# Without dates, nothing may look as if it had only just been filed.
_DAYS_WHEN_UNDATED = 365.0
_FEWEST_EMBEDDED = 20
# The summary's vector, the whole report's, and their sum.
_VIEWS = np.array([[1, 0], [0, 1], [1, 1]], np.float32)


class Comparison:
    """Arrays have a value for each report of the pool, unless they say "each group"."""

    def __init__(self, pool: Pool) -> None:
        self.pool, self.probe = pool, pool.probe
        self.words = Words(pool)

    def best(self, values: NDArray) -> Floats:
        """Each group's highest value."""
        return np.maximum.reduceat(values, self.pool.starts)

    def days_to(self, times: NDArray[np.integer]) -> Floats:
        """A backlog report is as close to a later report as to an earlier one."""
        days = np.abs(times.astype(float) - self.probe.filed) / DAY
        return np.where((times > 0) & (self.probe.filed > 0), days, _DAYS_WHEN_UNDATED)

    @cached_property
    def text_scores(self) -> dict[str, Floats]:
        """BM25F on words and on word pairs: REP's first two features."""
        pool = self.pool
        return {
            view: bm25f.scores(pool.matches(view), parameters, len(pool.ids))
            for view, parameters in _TEXT_PARAMETERS.items()
        }

    @cached_property
    def summary_cosine(self) -> Floats:
        asked, held = self.words.asked, self.words.held
        return self.words.cosine(asked.summary * asked.idf, held.summary * held.idf)

    @cached_property
    def opening_cosine(self) -> Floats:
        asked, held = self.words.asked, self.words.held
        return self.words.cosine(asked.opening * asked.topical, held.opening * held.topical)

    @cached_property
    def held_topical(self) -> Floats:
        return self.words.held.whole * self.words.held.topical

    @cached_property
    def topical_cosine(self) -> Floats:
        return self.words.cosine(self.words.query, self.held_topical)

    @cached_property
    def gram_cosine(self) -> Floats:
        grams = self.pool.overlap("grams")
        squares = grams.idf**2
        norms = np.sqrt(grams.sum_held(grams.held_idf**2) * squares.sum())
        return ratio(grams.sum_matches(squares[grams.term]), norms)

    @cached_property
    def coverage(self) -> Floats:
        """Each group's share of the query's topical words."""
        return self.words.share_of_query(self.words.query)

    @cached_property
    def likeness(self) -> Floats:
        """A rough score from 0 to 1, for choosing a group's best member and for weighing the pool's votes."""
        scores = self.text_scores["words"]
        rough = ratio(self.topical_cosine, self.topical_cosine.max()) + ratio(scores, scores.max())
        return rough / 2

    @cached_property
    def best_rows(self) -> NDArray[np.intp]:
        """Each group's member that is most like the query."""
        likeness = self.likeness + 2 * self.stacks.alignment
        return np.lexsort((-likeness, self.pool.group_of_row))[self.pool.starts]

    @cached_property
    def stacks(self) -> StackScores:
        return stack_scores(self.pool)

    @cached_property
    def age(self) -> Floats:
        return self.days_to(self.pool.filed)

    @cached_property
    def at_filing(self) -> States:
        """States when the query was filed. What befell a report since says little about that."""
        return self.pool.states_before(self.probe.filed)

    @cached_property
    def head_at_filing(self) -> States:
        """Each group's."""
        return self.at_filing[self.pool.head_rows]

    @cached_property
    def closed(self) -> NDArray[np.bool_]:
        """Each group's."""
        return np.not_equal(self.head_at_filing["outcome"], OPEN)

    @cached_property
    def days_closed(self) -> Floats:
        """Each group's; 0 while open."""
        return self.closed * self.days_to(self.head_at_filing["closed"])

    @cached_property
    def reporter_roles(self) -> Roles:
        return self.pool.roles_of(self.probe.report.creator, self.probe.filed)

    @cached_property
    def meaning(self) -> Floats:
        """A row for each of `_VIEWS`: how much closer the embeddings are than the words suggest.

        That is 0 on average, so a report without a vector is at no disadvantage.
        """
        surplus = np.zeros((len(_VIEWS), len(self.pool.ids)))
        if self.probe.embedded is None:
            return surplus
        ids, vectors = self.probe.vectors.of_reports(self.pool.ids)
        if len(ids) >= _FEWEST_EMBEDDED:
            row_of = {report_id: row for row, report_id in enumerate(self.pool.ids)}
            rows = [row_of[report_id] for report_id in ids]
            cosines = _centred_cosines(vectors, self.probe.embedded)
            by_words = np.sqrt([self.opening_cosine[rows], self.gram_cosine[rows], np.ones(len(rows))]).T
            surplus[:, rows] = (cosines - by_words @ np.linalg.lstsq(by_words, cosines)[0]).T
        return surplus


def _centred_cosines(held: Floats, asked: Floats) -> Floats:
    """Seen from the pool's mean, since what all its reports share cannot tell them apart."""
    views = _VIEWS @ (np.concatenate([held, [asked]]) - held.mean(axis=0))
    lengths = np.sqrt(np.einsum("ijk,ijk->ij", views, views))
    return ratio(np.einsum("ijk,jk->ij", views[:-1], views[-1]), lengths[:-1] * lengths[-1])
