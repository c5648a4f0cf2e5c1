"""Notice text that only private reports, comments or attachments hold."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing

from triage_tui.mirror.database import Mirror, json_ids

Phrase = tuple[str, ...]

_PHRASE_WORDS = 5
_SHORTEST_LINE = 3
_WORD = re.compile(r"\w+(?:(?:::|[.@])\w+)*")
# A function, address or token says enough on its own.
_IDENTIFIER = re.compile(r"(?=.{10})(?=.*[^\W\d_]).*[\d_:@]")

_PRIVATE_REPORTS = "(SELECT id FROM reports WHERE is_private)"
# Each part can use a partial index, so a mirror with nothing private costs nothing.
_PRIVATE_TEXTS = f"""
SELECT * FROM (
    SELECT id AS source, summary, 1 FROM reports WHERE is_private
    UNION ALL SELECT id, whiteboard, 0 FROM reports WHERE is_private
    UNION ALL SELECT reports.id, value, 0 FROM reports, json_each(custom)
        WHERE is_private AND json_each.type = 'text'
    UNION ALL SELECT report_id, text, 0 FROM comments WHERE is_private
    UNION ALL SELECT report_id, text, 0 FROM comments WHERE report_id IN {_PRIVATE_REPORTS}
    UNION ALL SELECT report_id, text, 0 FROM attachments WHERE is_private
    UNION ALL SELECT report_id, text, 0 FROM attachments WHERE report_id IN {_PRIVATE_REPORTS}
) WHERE :all OR source IN (SELECT value FROM json_each(:ids))
"""
_PUBLIC_TEXTS_LIKE = f"""
SELECT summary || ' ' || whiteboard || ' ' || custom || ' ' || creator || ' ' || product || ' ' || component
    AS text FROM reports WHERE NOT is_private AND text LIKE :pattern
UNION ALL SELECT text FROM comments
    WHERE NOT is_private AND text LIKE :pattern AND report_id NOT IN {_PRIVATE_REPORTS}
"""


def holds_private_text(mirror: Mirror) -> bool:
    tables = ("reports", "attachments", "comments")
    return any(mirror.value(f"SELECT 1 FROM {table} WHERE is_private LIMIT 1") for table in tables)


def quoted_secrets(
    mirror: Mirror, texts: Iterable[str], among: Collection[int] | None = None
) -> dict[str, int]:
    """For each text that repeats something private, the report that it comes from.

    What also stands in a public report is no secret, so stock phrases pass. `among` narrows the sources.
    """
    phrases = {text: _all_phrases(text) for text in texts}
    wanted = set().union(*phrases.values())
    sources: dict[Phrase, int] = {}
    if wanted:
        parameters = {"all": among is None, "ids": json_ids(among or ())}
        for report_id, text, is_title in mirror.db.conn.execute(_PRIVATE_TEXTS, parameters):
            sources |= dict.fromkeys(wanted.intersection(_telling_phrases(text, is_title)), report_id)
    found = {}
    for text, own in phrases.items():
        secret = next((p for p in sorted(own & sources.keys()) if not _is_public(mirror, p)), None)
        if secret:
            found[text] = sources[secret]
    return found


def _words(text: str) -> Phrase:
    return tuple(_WORD.findall(text.casefold()))


def _runs(words: Phrase, length: int) -> Iterator[Phrase]:
    return (words[start : start + length] for start in range(len(words) - length + 1))


def _all_phrases(text: str) -> set[Phrase]:
    words = _words(text)
    return {run for length in range(1, _PHRASE_WORDS + 1) for run in _runs(words, length)}


def _telling_phrases(text: str, is_title: bool) -> Iterator[Phrase]:
    """Runs of five words, shorter lines as a whole, and identifiers."""
    words = _words(text)
    yield from _runs(words, _PHRASE_WORDS)
    yield from ((word,) for word in words if _IDENTIFIER.match(word))
    yield from (line for line in map(_words, text.splitlines()) if is_title or len(line) >= _SHORTEST_LINE)


def _is_public(mirror: Mirror, phrase: Phrase) -> bool:
    # LIKE ignores case only in ASCII, so it picks candidates by the other letters' places.
    pattern = re.sub(r"[^\x00-\x7f]", "_", f"%{'%'.join(phrase)}%")
    with closing(mirror.db.conn.execute(_PUBLIC_TEXTS_LIKE, {"pattern": pattern})) as texts:
        return any(phrase in _runs(_words(text), len(phrase)) for (text,) in texts)
