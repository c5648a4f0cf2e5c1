"""Text to terms: folded, stemmed and hashed words, with identifiers counted whole and split."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from Stemmer import Stemmer
from xxhash import xxh3_64_intdigest

# A term is a 62-bit hash followed by two bits for its kind.
Terms = NDArray[np.uint64]
KIND_BITS = 2
KIND_MASK = 2**KIND_BITS - 1


class Kind:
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
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]")
_RUN = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W{_UNSPACED}]|\.)+)")
_LETTERS = re.compile(r"[^\W\d_]{2,}")
_ACCENT = re.compile("[\u0300-\u036f]")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_VERSION = re.compile(r"v?([0-9]+(?:\.[0-9]+)+)")
_NOISE = re.compile(r"0x[0-9a-f]+|[0-9]{7,}|(?=[a-f]*[0-9])[0-9a-f]{8,}|.{100,}")
_WORD_BYTES = bytes(
    byte if byte > 127 or chr(byte).isalnum() or chr(byte) in "_." else ord(" ") for byte in range(256)
)
_CACHED_WORDS = 300_000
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
    wanted: list[str] = []
    for unspaced, run in _RUN.findall(fold(text)):
        if unspaced:
            wanted += _character_pairs(unspaced)
        else:
            wanted += [run] if _VERSION.fullmatch(run.strip("._")) else run.split(".")
    wanted = [name for name in wanted if name.strip("_")]
    telling = [name for name in wanted if name.casefold() not in _STOP_WORDS]
    # A name's first term stands for all of it; a pair of characters follows the characters themselves.
    return [
        int(terms_of(name)[-1 if _UNSPACED_RUN.match(name) else 0]) >> KIND_BITS for name in telling or wanted
    ]


def plain_words(text: str) -> list[str]:
    """Folded runs of letters, unstemmed: what a half-typed word is the beginning of."""
    return _LETTERS.findall(fold(text).casefold())


def fold(text: str) -> str:
    """Drop accents and compatibility forms, such as full-width letters."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))


class _WordCache(dict[bytes, bytes]):
    """Maps a word as typed to its packed terms, so that a whole text takes one C-level loop.

    The pieces of a new word are looked up here too, since most have been seen before.
    """

    def __missing__(self, word: bytes) -> bytes:
        if len(self) >= _CACHED_WORDS:
            self.clear()
        text = word.decode()
        packed = self[word] = self._run(text) if word.isascii() else self._runs(text)
        return packed

    def _runs(self, text: str) -> bytes:
        terms = []
        for unspaced, run in _RUN.findall(fold(text)):
            terms += [_term(character, Kind.NOISE) for character in unspaced]
            terms += (
                [_term(pair, Kind.WORD) for pair in _character_pairs(unspaced)]
                if unspaced
                else [self._run(run)]
            )
        return b"".join(terms)

    def _run(self, run: str) -> bytes:
        name = run.strip("._")
        folded = name.casefold()
        if "." in name:
            if version := _VERSION.fullmatch(folded):
                return _term(version[1], Kind.WORD)
            return _term(folded, Kind.WHOLE) + self._pieces(name.split("."))
        if not name:
            return b""
        if folded in _STOP_WORDS or _NOISE.fullmatch(folded):
            return _term(folded, Kind.NOISE)
        parts = _PART.findall(name) if name.isascii() else name.split("_")
        if len(parts) == 1:
            return _term(_stem(folded), Kind.WORD)
        return _term(_stem(folded), Kind.WHOLE) + self._pieces(parts)

    def _pieces(self, pieces: list[str]) -> bytes:
        return b"".join(map(self.__getitem__, map(str.encode, pieces)))


_cache = _WordCache()


def _term(text: str, kind: int) -> bytes:
    return (xxh3_64_intdigest(text.encode()) & ~KIND_MASK | kind).to_bytes(8, "little")


def _character_pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(max(len(run) - 1, 1))]


def _raw_words(text: str) -> list[bytes]:
    return text.encode(errors="replace").translate(_WORD_BYTES).split()


def _packed(words: Iterable[bytes]) -> Terms:
    return np.frombuffer(b"".join(map(_cache.__getitem__, words)), "<u8")
