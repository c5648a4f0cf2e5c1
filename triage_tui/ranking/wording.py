"""From hashed terms back to the words that people wrote: for reasons, and for highlighting."""

import re
from functools import lru_cache

import numpy as np

from triage_tui.ranking.bags import RANKED_CHARACTERS, WORDS, ranked_terms
from triage_tui.ranking.index.store import Index
from triage_tui.ranking.overlap import Floats
from triage_tui.ranking.pool import Pool

Span = tuple[int, int]

_WORD = re.compile(r"\w+(?:\.\w+)*")
_QUOTED_WORDS = 3
_LONGEST_QUOTE = 32
# A word is rare if at most one report in 16 has it.
_RARE_IDF = 4.0
_MOST_HIGHLIGHTED = 25


@lru_cache(maxsize=1 << 15)
def _keys(word: str) -> tuple[int, ...]:
    """The first key stands for the word as a whole."""
    return tuple(WORDS.keys(ranked_terms(word)).tolist())


def shared_words_reasons(pool: Pool, rows: list[int], by_match: Floats) -> list[list[str]]:
    """For each row, a reason that quotes the query's words whose matches earned most, if it shares any."""
    report, overlap = pool.probe.report, pool.overlap("words")
    typed = dict.fromkeys(_WORD.findall(f"{report.summary} {report.description[:RANKED_CHARACTERS]}"))
    words = sorted((word for word in typed if _keys(word) and not word.isdigit()), key=len, reverse=True)
    # The shortest word that holds a key speaks for it.
    spelling = {key: word for word in words for key in _keys(word)}
    keys = overlap.found["key"]
    reasons = []
    for start, end in zip(
        overlap.owner.searchsorted(rows), overlap.owner.searchsorted(rows, "right"), strict=True
    ):
        best = keys[start:end][np.argsort(-by_match[start:end], kind="stable")[: 4 * _QUOTED_WORDS]]
        quoted = dict.fromkeys(_shortened(spelling[key]) for key in best.tolist() if key in spelling)
        listed = ", ".join(f'"{word}"' for word in list(quoted)[:_QUOTED_WORDS])
        reasons.append([f"shares {listed}"] if listed else [])
    return reasons


def shared_spans(index: Index, left: str, right: str) -> tuple[list[Span], list[Span]]:
    """Where each text has the rarest words that both have."""
    sides = [
        [
            (word.span(), keys[0])
            for word in _WORD.finditer(text, 0, RANKED_CHARACTERS)
            if (keys := _keys(word[0]))
        ]
        for text in (left, right)
    ]
    shared = np.array(sorted({key for _, key in sides[0]} & {key for _, key in sides[1]}), np.uint32)
    idf = index.idf(shared)
    rarest = np.argsort(-idf, kind="stable")[:_MOST_HIGHLIGHTED]
    # In a small mirror nothing is rarer than a word that just these two reports hold.
    is_rare = (idf[rarest] >= _RARE_IDF) | (index.frequencies(shared[rarest]) <= 2)
    marked = set(shared[rarest[is_rare]].tolist())
    left_spans, right_spans = ([span for span, key in side if key in marked] for side in sides)
    return left_spans, right_spans


def _shortened(word: str) -> str:
    return word if len(word) <= _LONGEST_QUOTE else "…" + word[1 - _LONGEST_QUOTE :]
