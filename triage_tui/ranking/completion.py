"""Finish a draft's half-typed word from the summaries that fit the rest of it."""

from collections import defaultdict

from triage_tui.mirror.database import AMONG, json_ids
from triage_tui.ranking.index.postings import prefix_tag
from triage_tui.ranking.probe import Probe
from triage_tui.ranking.query import Query
from triage_tui.text.terms import plain_words

_SUMMARIES = 30
_CONTEXT_WORDS = 12


def completed(probe: Probe) -> Query:
    """The draft with its last word finished, or as it is if no summary has such a word."""
    report = probe.report
    text = f"{report.summary}\n{report.description}".rstrip()
    typed = plain_words(text[-100:].rpartition(" ")[2])[-1:]
    if not typed or not text[-2:].isalpha():
        return Query.draft(text)
    ids = probe.index.postings.tagged(prefix_tag(typed[0]), _SUMMARIES, probe.word_clauses(_CONTEXT_WORDS))
    summaries = dict(probe.mirror.rows(f"SELECT id, summary FROM reports WHERE id {AMONG}", [json_ids(ids)]))
    votes: dict[str, float] = defaultdict(float)
    for rank, report_id in enumerate(ids, 1):
        for word in dict.fromkeys(plain_words(summaries.get(report_id, ""))):
            if word.startswith(typed[0]):
                votes[word] += 1 / rank
    return Query.draft(text + max(votes, key=votes.__getitem__, default="")[len(typed[0]) :])
