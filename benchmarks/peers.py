"""bm25s and SQLite FTS5 on the same reports and queries. Each runs in a process of its own."""

import gzip
import re
import sqlite3

import bm25s
import msgspec
import Stemmer

from benchmarks.common import seconds

TOP = 100
STEMMER = Stemmer.Stemmer("english")


def read_texts(dump, *, with_comments):
    with gzip.open(dump) as lines:
        return [
            " ".join([bug["summary"], *(c["text"] for c in bug["comments"][: None if with_comments else 1])])
            for bug in map(msgspec.json.decode, lines)
        ]


def _tokenised(texts, **options):
    return bm25s.tokenize(texts, stopwords="en", stemmer=STEMMER, show_progress=False, **options)


def _built(texts):
    retriever = bm25s.BM25()
    retriever.index(_tokenised(texts), show_progress=False)
    return retriever


def bm25s_build_seconds(dump):
    """Comments included. Reading the file is not counted."""
    return seconds(_built, read_texts(dump, with_comments=True))


def query_seconds(dump, queries, slow_queries):
    """Seconds for each query, over summaries and descriptions. FTS5 gets only the first few."""
    texts = read_texts(dump, with_comments=False)
    retriever = _built(texts)

    def ask_bm25s(query):
        retriever.retrieve(_tokenised([query], return_ids=False), k=TOP, show_progress=False)

    database = sqlite3.connect(":memory:")
    database.execute(
        "CREATE VIRTUAL TABLE reports USING fts5(text, tokenize = 'porter unicode61', content = '')"
    )
    database.executemany("INSERT INTO reports (text) VALUES (?)", ((text,) for text in texts))

    def ask_fts5(query):
        words = set(re.findall(r"\w\w+", query.lower())) - set(bm25s.stopwords.STOPWORDS_EN)
        match = " OR ".join(f'"{word}"' for word in words) or '""'
        database.execute("SELECT rowid FROM reports(?) ORDER BY rank LIMIT ?", [match, TOP]).fetchall()

    return {
        "bm25s": [seconds(ask_bm25s, query) for query in queries],
        "FTS5": [seconds(ask_fts5, query) for query in queries[:slow_queries]],
    }
