"""How the words of a query compare with those of each report, and of each group taken as one text."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from triage_tui.ranking.bags import title_keys
from triage_tui.ranking.overlap import Floats, ratio
from triage_tui.ranking.pool import Pool

# What a word in a reply is worth beside one in a description, and where a group's use of a word saturates.
_REPLY_WEIGHT = 0.4
_SATURATION = 1.5


class Weighted(NamedTuple):
    """For each entry of a bag: how strongly each part of the text uses the word, and how telling it is."""

    summary: Floats
    opening: Floats
    description: Floats
    whole: Floats
    idf: Floats
    # IDF scaled by how often people put the word in a summary. Template text, logs and version dumps
    # never get there, so this needs no list of them and fits any tracker.
    topical: Floats


class Words:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self.overlap = pool.overlap("words")
        self.asked, self.held = self._weighted(self.overlap.asked), self._weighted(self.overlap.held)
        self.query = self.asked.whole * self.asked.topical

    def cosine(self, asked: Floats, held: Floats) -> Floats:
        overlap = self.overlap
        products = overlap.sum_matches(asked[overlap.term] * held[overlap.places])
        return ratio(products, np.sqrt(overlap.sum_held(held * held) * (asked @ asked)))

    def share_of_report(self, held: Floats) -> Floats:
        """How much of each report's weight lies in words that the query has too."""
        return ratio(self.overlap.sum_matches(held[self.overlap.places]), self.overlap.sum_held(held))

    def share_of_query(self, asked: Floats) -> Floats:
        """How much of the query's weight each group has used, in any member or reply."""
        return ratio(self.group_use @ asked, asked.sum())

    @cached_property
    def group_use(self) -> Floats:
        """A row for each group and a column for each asked word, saturating towards 1."""
        pool, overlap, replies = self._pool, self.overlap, self._pool.overlap("replies")
        columns = len(overlap.asked)
        cells = np.concatenate(
            [
                pool.group_of_row[overlap.owner] * columns + overlap.term,
                (pool.group_of_row[replies.owner] * columns + replies.term)[self.replied],
            ]
        )
        amounts = np.full(len(cells), _REPLY_WEIGHT)
        amounts[: len(overlap.places)] = self.held.whole[overlap.places]
        use = np.bincount(cells, amounts, len(pool.heads) * columns).astype(np.float32)
        return (use / (use + np.float32(_SATURATION))).reshape(len(pool.heads), columns)

    @cached_property
    def replied(self) -> NDArray[np.bool_]:
        """Which matches with replies had been written by the query's moment."""
        replies = self._pool.overlap("replies")
        return np.less(replies.found["opening"], self._pool.states["replies"][replies.owner])

    @cached_property
    def reply_words(self) -> Floats:
        """How many distinct words each report's replies had by then."""
        replies = self._pool.overlap("replies")
        written = replies.held["opening"] < self._pool.states["replies"].repeat(replies.sizes)
        return replies.sum_held(written.astype(np.float32))

    def _weighted(self, entries: NDArray[np.void]) -> Weighted:
        index = self._pool.probe.index
        keys = np.ascontiguousarray(entries["key"])
        summary = (entries["summary"] > 0).astype(np.float32)
        opening = (entries["opening"] > 0).astype(np.float32)
        description = np.log(entries["description"] + np.float32(1))
        reports, titles = (index.frequencies(of).astype(np.float32) for of in (keys, title_keys(keys)))
        idf = index.idf_of_counts(reports)
        topical = idf * np.sqrt(np.minimum((titles + np.float32(0.2)) / (reports + 2), 1))
        whole = 2 * summary + opening / 2 + description
        return Weighted(summary, np.maximum(summary, opening), description, whole, idf, topical)
