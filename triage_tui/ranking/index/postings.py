"""The tantivy index, which picks the few hundred reports worth scoring.

It holds hashes, never words, and queries are built from terms: no text is ever parsed as syntax.
"""

import math
import zlib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import tantivy
from numpy.typing import NDArray
from tantivy import FieldType, Occur, Query

from triage_tui.mirror.groups import FOREVER
from triage_tui.ranking.bags import ENTRY, Bags, Keys
from triage_tui.ranking.index.damage import reporting_damage
from triage_tui.times import DAY

WEEK = 7 * DAY
_EVERY_DOCUMENT = "any"
_SUMMARY_WEIGHT = 3
# BM25 has all but saturated by then.
_MOST_REPEATS = 12
_PREFIX_LENGTHS = (2, 3, 4, 6)
_WRITER_BYTES = 200_000_000


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_integer_field("id", indexed=True, fast=True)
    builder.add_integer_field("since", fast=True)
    for field in ("text", "summary", "frames"):
        builder.add_text_field(field, tokenizer_name="whitespace", index_option="freq")
    for field in ("tags", "search"):
        builder.add_text_field(field, tokenizer_name="whitespace", index_option="basic")
    return builder.build()


_SCHEMA = _schema()


def week_tag(time: int) -> str:
    return f"w{time // WEEK}"


def prefix_tag(word: str) -> str:
    """Shared by the summaries that have a word which begins like this one."""
    length = max(length for length in _PREFIX_LENGTHS if length <= max(len(word), _PREFIX_LENGTHS[0]))
    return f"p{zlib.crc32(word[:length].encode()):x}"


@lru_cache(maxsize=1 << 16)
def prefix_tags(word: str) -> str:
    return " ".join({prefix_tag(word[:length]) for length in _PREFIX_LENGTHS})


def text_document(
    report_id: int, since: int, tags: list[str], bags: Bags, searchable: NDArray[np.uint64] | None = None
) -> str:
    """`since` is the last second at which the text did not yet exist."""
    words = bags.words.view(ENTRY)
    keys, in_summary = words["key"], words["summary"]
    repeats = np.minimum(words["description"] + np.uint16(_SUMMARY_WEIGHT) * in_summary, _MOST_REPEATS)
    fields = {"text": _tokens(keys.repeat(repeats)), "summary": _tokens(keys[in_summary > 0])}
    if searchable is not None:
        fields["search"] = _tokens(searchable)
    return _document(report_id, since, tags, fields)


def stack_document(report_id: int, since: int, tags: list[str], stack: Keys) -> str:
    return _document(report_id, since, tags, {"frames": _tokens(stack)})


def with_ids(ids: list[int]) -> Query:
    return Query.term_set_query(_SCHEMA, "id", ids)


def _document(report_id: int, since: int, tags: list[str], fields: dict[str, str]) -> str:
    texts = "".join(f', "{field}": "{tokens}"' for field, tokens in fields.items())
    return f'{{"id": {report_id}, "since": {since}, "tags": "{_EVERY_DOCUMENT} {" ".join(tags)}"{texts}}}'


def _tokens(hashes: NDArray[np.unsignedinteger]) -> str:
    return hashes.tobytes().hex(" ", hashes.itemsize)


def _term(field: str, token: str) -> Query:
    return Query.term_query(_SCHEMA, field, token, index_option="freq")


def _before(moment: int) -> Query:
    return Query.range_query(_SCHEMA, "since", FieldType.Integer, upper_bound=moment - 1)


def _any_of(queries: Iterable[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])


class Postings:
    def __init__(self, folder: Path) -> None:
        self._index = tantivy.Index(_SCHEMA, str(folder))
        self._index.config_reader("manual")
        self.reload()

    @reporting_damage()
    def reload(self) -> None:
        self._index.reload()
        self._searcher = self._index.searcher()
        self._with_deleted = self._searcher.doc_freq("tags", _EVERY_DOCUMENT)

    @property
    def documents(self) -> int:
        return self._searcher.num_docs

    @reporting_damage()
    def writer(self) -> tantivy.IndexWriter:
        return self._index.writer(_WRITER_BYTES, num_threads=1)

    @reporting_damage()
    def weighted(self, field: str, keys: Keys, weights: NDArray[np.floating]) -> list[Query]:
        """A clause per key, with its weight in place of tantivy's IDF, which counts deleted documents."""
        clauses = []
        for token, weight in zip(_tokens(keys).split(), weights.tolist(), strict=True):
            if frequency := self._searcher.doc_freq(field, token):
                idf = math.log1p((self._with_deleted - frequency + 0.5) / (frequency + 0.5))
                clauses.append(Query.boost_query(_term(field, token), weight / idf))
        return clauses

    def best(self, clauses: list[Query], limit: int, moment: int, tags: Sequence[str] = ()) -> list[int]:
        """The reports that score best with what they held before `moment`, among those with one of `tags`."""
        filters = [_any_of(_term("tags", tag) for tag in tags)] if tags else []
        if moment != FOREVER:
            filters.append(_before(moment))
        query = _any_of(clauses)
        if filters:
            query = query.and_must_match(*(Query.const_score_query(clause, 0) for clause in filters))
        return self._ids(query, limit)

    def tagged(self, tag: str, limit: int, order: list[Query]) -> list[int]:
        """Reports with `tag`, best by `order` first."""
        required = Query.const_score_query(_term("tags", tag), 0)
        return self._ids(Query.boolean_query([(Occur.Must, required), (Occur.Should, _any_of(order))]), limit)

    @reporting_damage()
    def containing(self, terms: list[int], order: list[Query]) -> list[int]:
        """Every report with all the terms, best by `order` first."""
        tokens = _tokens(np.array(terms, np.uint64)).split()
        clauses = [(Occur.Must, Query.const_score_query(_term("search", token), 0)) for token in tokens]
        query = Query.boolean_query([*clauses, *((Occur.Should, clause) for clause in order)])
        return self._ids(query, self._searcher.search(query, 1).count)  # type: ignore[attr-defined]

    @reporting_damage()
    def _ids(self, query: Query, limit: int) -> list[int]:
        hits = self._searcher.search(query, max(limit, 1), count=False).hits
        ids: list[int] = self._searcher.fast_field_values("id", [address for _, address in hits])  # type: ignore[assignment]
        return ids
