"""A report's text as sorted arrays of counted keys, one bag for each view of the text.

An entry is 64 bits: a 32-bit key, then its counts in the description (16 bits), the summary (8) and
the description's opening words (8). The top bits of a key name its view.
"""

import zlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from triage_tui.text.markers import without_markers
from triage_tui.text.terms import KIND_MASK, Kind, Terms, fold, terms_of

Keys = NDArray[np.uint32]
Bag = NDArray[np.uint64]
ENTRY = np.dtype([("opening", "u1"), ("summary", "u1"), ("description", "<u2"), ("key", "<u4")])

# Ranking reads this much of a text; search reads all of it.
RANKED_CHARACTERS = 20_000
_SUMMARY_TERMS = 255
_OPENING_TERMS = 40
_SHORTEST_LINE = 16
_IN_OPENING, _IN_SUMMARY, _IN_DESCRIPTION = 1, 1 << 8, 1 << 16
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class View(NamedTuple):
    """A range of keys. Its share of all keys is its share of the table of frequencies."""

    first_key: int
    bits: int

    def keys(self, hashes: NDArray[np.uint64]) -> NDArray[np.uint64]:
        return hashes >> np.uint64(64 - self.bits) | np.uint64(self.first_key)


WORDS = View(0x0000_0000, 30)
LINES = View(0x4000_0000, 28)
# Counts how many summaries hold a word. No bag has these keys.
TITLES = View(0x5000_0000, 28)
GRAMS = View(0x6000_0000, 28)
FRAMES = View(0x7000_0000, 28)
PAIRS = View(0x8000_0000, 31)


class Bags(NamedTuple):
    """Words, whole lines without their digits, the summary's character 4-grams, and word pairs."""

    words: Bag
    lines: Bag
    grams: Bag
    pairs: Bag


def bags_of(summary: str, description: str) -> Bags:
    description = without_markers(description[:RANKED_CHARACTERS])
    in_summary = ranked_terms(summary)[:_SUMMARY_TERMS]
    in_description = ranked_terms(description)[:RANKED_CHARACTERS]
    description_words = _entries(WORDS, in_description, _IN_DESCRIPTION)
    description_words[:_OPENING_TERMS] |= np.uint64(_IN_OPENING)
    entries = np.concatenate(
        [
            description_words,
            _entries(WORDS, in_summary, _IN_SUMMARY),
            _entries(PAIRS, _pairs(in_description), _IN_DESCRIPTION),
            _entries(PAIRS, _pairs(in_summary), _IN_SUMMARY),
            _entries(LINES, _lines(description), _IN_DESCRIPTION),
            _entries(GRAMS, _grams(summary), _IN_SUMMARY),
        ]
    )
    tallied = _tally(entries)
    lines, grams, pairs = tallied.searchsorted(_VIEW_STARTS).tolist()
    return Bags(tallied[:lines], tallied[lines:grams], tallied[grams:pairs], tallied[pairs:])


def is_ranked(terms: Terms) -> NDArray[np.bool_]:
    return np.not_equal(terms & np.uint64(KIND_MASK), np.uint64(Kind.NOISE))


def ranked_terms(text: str) -> Terms:
    terms = terms_of(text)
    return terms[is_ranked(terms)]


def keys_of(bag: Bag) -> Keys:
    return bag.view(ENTRY)["key"]


def title_keys(words: Keys) -> Keys:
    return words >> np.uint32(WORDS.bits - TITLES.bits) | np.uint32(TITLES.first_key)


def spread(hashes: Iterable[int] | NDArray[np.uint32]) -> NDArray[np.uint64]:
    """Widen 32-bit hashes, so that their top bits are all that a view needs."""
    narrow = hashes if isinstance(hashes, np.ndarray) else np.fromiter(hashes, np.uint64)
    return narrow * _MIXER


def run_starts(values: NDArray[np.integer]) -> NDArray[np.intp]:
    """Where each run of equal values begins."""
    begins = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=begins[1:])
    return begins.nonzero()[0]


_VIEW_STARTS = np.array([view.first_key << 32 for view in (LINES, GRAMS, PAIRS)], np.uint64)
_LOWER_CASE = bytes(range(256)).lower()
_GRAM_BYTES = bytes(byte if byte > 127 or chr(byte).isalnum() else ord(" ") for byte in _LOWER_CASE)


def _entries(view: View, hashes: NDArray[np.uint64], count: int) -> Bag:
    high_bits = hashes >> np.uint64(64 - view.bits) << np.uint64(32)
    return high_bits | np.uint64(view.first_key << 32 | count)


def _tally(entries: Bag) -> Bag:
    """Merge entries with one key. The three counts add up in a single sum, since none can overflow."""
    entries.sort()
    fields = entries.view("<u4")
    starts = run_starts(fields[1::2])
    tallied = entries[starts]
    tallied.view("<u4")[::2] = np.add.reduceat(fields[::2], starts)
    return tallied


def _pairs(terms: Terms) -> NDArray[np.uint64]:
    words = terms[terms & np.uint64(KIND_MASK) == np.uint64(Kind.WORD)]
    return words[:-1] * _MIXER + words[1:]


def _lines(description: str) -> NDArray[np.uint64]:
    squeezed = description.encode(errors="replace").translate(_LOWER_CASE, b"0123456789 \t\r>")
    return spread([zlib.crc32(line) for line in squeezed.split(b"\n") if len(line) >= _SHORTEST_LINE])


def _grams(summary: str) -> NDArray[np.uint64]:
    words = fold(summary).encode(errors="replace").translate(_GRAM_BYTES).split()
    padded = b" %b " % b" ".join(words)[:_SUMMARY_TERMS]
    overlapping: Keys = np.ndarray(max(len(padded) - 3, 0), "<u4", padded, strides=1)
    return spread(overlapping)
