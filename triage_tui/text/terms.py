"""Text to terms: folded, stemmed and hashed words, with identifiers counted whole and split."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray
from Stemmer import Stemmer
from xxhash import xxh3_64_intdigest

# A term is a 62-bit hash followed by two bits for its kind.
Terms = NDArray[np.uint64]
KIND_BITS = 2
KIND_MASK = 2**KIND_BITS - 1


class Kind(IntEnum):
    WORD = 0
    WHOLE = 1  # An identifier whose parts follow as words. It stays out of word pairs.
    NOISE = 2  # Stop words, addresses and long numbers can be searched for, but never rank.


_STOP_WORDS = frozenset(
    """a about also am an and any are aren as at be because been being but by can could couldn d did didn do
    does doesn doing don for from had has hasn have haven having he hello her here hi him his how i if in into
    is isn it its just ll m me might my of on or our please re s she should so some such t than thank thanks
    that the their them then there these they this those to too us ve very was wasn we were what when where
    which while who why will with won would you your""".split()  # noqa: SIM905
)
# Scripts written without spaces: Thai, kana, Han and Hangul.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"
_RUN = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W{_UNSPACED}]|\.)+)")
_LETTERS = re.compile(r"[^\W\d_]{2,}")
_ACCENT = re.compile("[\u0300-\u036f]")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_VERSION = re.compile(r"v?([0-9]+(?:\.[0-9]+)+)")
_NOISE = re.compile(r"0x[0-9a-f]+|[0-9]{7,}|(?=[a-f]*[0-9])[0-9a-f]{8,}|.{100,}", re.IGNORECASE)
_WORD_BYTES = bytes(
    byte if byte > 127 or chr(byte).isalnum() or chr(byte) in "_." else ord(" ") for byte in range(256)
)
_CACHED_WORDS = 400_000
# Without its cache, a stemmer keeps no state between calls.
_stem = Stemmer("english", 0).stemWord


def terms_of(text: str) -> Terms:
    """Every term, in order."""
    return _packed(_raw_words(text))


def term_set(text: str) -> Terms:
    """Every term at least once, in no order. Quicker on logs, which repeat themselves."""
    return _packed(set(_raw_words(text)))


def search_terms(text: str) -> list[int]:
    """The hashes that a report must have to contain what a user typed."""
    wanted: list[tuple[str, Kind]] = []
    for unspaced, run in _RUN.findall(fold(text)):
        if unspaced:
            wanted += [(pair, Kind.WORD) for pair in _character_pairs(unspaced)]
        elif version := _VERSION.fullmatch(run.strip(".")):
            wanted.append((version[1], Kind.WORD))
        else:
            wanted += [_term(name.strip("_"), Kind.WORD) for name in run.split(".") if name.strip("_")]
    telling = [term for term, _ in wanted if term not in _STOP_WORDS]
    return [_hashed(term, Kind.WORD) >> KIND_BITS for term in telling or [term for term, _ in wanted]]


def plain_words(text: str) -> list[str]:
    """Folded runs of letters, unstemmed: what a half-typed word is the beginning of."""
    return _LETTERS.findall(fold(text).casefold())


def fold(text: str) -> str:
    """Drop accents and compatibility forms, such as full-width letters."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))


def split_terms(text: str) -> Iterator[tuple[str, Kind]]:
    for unspaced, run in _RUN.findall(fold(text)):
        if unspaced:
            yield from ((character, Kind.NOISE) for character in unspaced)
            yield from ((pair, Kind.WORD) for pair in _character_pairs(unspaced))
        else:
            yield from _dotted_terms(run.strip("."))


def _dotted_terms(run: str) -> Iterator[tuple[str, Kind]]:
    if "." not in run:
        yield from _name_terms(run)
    elif version := _VERSION.fullmatch(run):
        yield version[1], Kind.WORD
    else:
        yield _term(run, Kind.WHOLE)
        for name in run.split("."):
            yield from _name_terms(name)


def _name_terms(name: str) -> Iterator[tuple[str, Kind]]:
    name = name.strip("_")
    if not name:
        return
    whole, kind = _term(name, Kind.WORD)
    parts = _PART.findall(name) if name.isascii() else name.split("_")
    if len(parts) == 1 or kind == Kind.NOISE:
        yield whole, kind
    else:
        yield whole, Kind.WHOLE
        yield from (_term(part, Kind.WORD) for part in parts if part)


def _term(word: str, kind: Kind) -> tuple[str, Kind]:
    word = word.casefold()
    if word in _STOP_WORDS or _NOISE.fullmatch(word):
        return word, Kind.NOISE
    return _stem(word), kind


def _character_pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(max(len(run) - 1, 1))]


def _hashed(term: str, kind: Kind) -> int:
    return xxh3_64_intdigest(term.encode()) & ~KIND_MASK | kind


class _WordCache(dict[bytes, bytes]):
    """Maps a word as typed to its packed terms, so that a whole text takes one C-level loop."""

    def __missing__(self, word: bytes) -> bytes:
        if len(self) >= _CACHED_WORDS:
            self.clear()
        terms = split_terms(word.decode())
        packed = self[word] = b"".join([_hashed(term, kind).to_bytes(8, "little") for term, kind in terms])
        return packed


_cache = _WordCache()


def _raw_words(text: str) -> list[bytes]:
    return text.encode(errors="replace").translate(_WORD_BYTES).split()


def _packed(words: Iterable[bytes]) -> Terms:
    return np.frombuffer(b"".join(map(_cache.__getitem__, words)), "<u8")
