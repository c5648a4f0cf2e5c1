"""What the index keeps of one report. Pure, so that several processes can share the work."""

from typing import NamedTuple

import msgspec
import numpy as np

from triage_tui.mirror.groups import FOREVER
from triage_tui.mirror.past import changes_of
from triage_tui.model import Report
from triage_tui.ranking.bags import ENTRY, WORDS, Bag, Bags, bags_of, is_ranked, keys_of, run_starts
from triage_tui.ranking.index import postings
from triage_tui.ranking.timeline import clock, timeline_of
from triage_tui.text.markers import without_markers
from triage_tui.text.terms import KIND_BITS, Terms, plain_words, term_set
from triage_tui.traces.encoding import encode
from triage_tui.traces.extract import MAX_CRASHES, crashes_of
from triage_tui.traces.signatures import former_signatures
from triage_tui.traces.stacks import stack_of

_RANKED_REPLIES = 30
_REPLY_WORDS = 400


class Entry(NamedTuple):
    """Rows for the tables of `store.py`, and tantivy documents as JSON."""

    report: tuple[object, ...]
    editions: list[tuple[object, ...]]
    stacks: list[tuple[object, ...]]
    crashes: list[tuple[object, ...]]
    labels: set[tuple[str, str]]
    documents: list[str]


def entry_of(report: Report) -> Entry:
    filed = clock(report.created)
    tags = [postings.week_tag(filed)]
    changes = changes_of(report)
    editions: list[tuple[object, ...]] = []
    documents = []

    # Each wording of the summary can be found only from its own time on.
    since = filed - 1
    for change in changes:
        if change.field == "summary" and change.removed:
            bags = bags_of(change.removed, report.description)
            until = max(change.when, filed)
            editions.append((report.id, since, until, *_blobs(bags)))
            documents.append(postings.text_document(report.id, since, tags, bags))
            since = until

    bags = bags_of(report.summary, report.description)
    replies = [term_set(without_markers(reply.text)) for reply in report.comments if reply.count]
    own = term_set(f"{report.alias} {report.summary} {without_markers(report.description)}")
    searchable = np.sort(np.concatenate([own, *replies]) >> np.uint64(KIND_BITS))
    prefixes = list(map(postings.prefix_tags, plain_words(report.summary)))
    documents.append(
        postings.text_document(report.id, since, tags + prefixes, bags, searchable[run_starts(searchable)])
    )

    stacks: list[tuple[object, ...]] = []
    crashes: list[tuple[object, ...]] = []
    lasting = [(crash, FOREVER) for crash in crashes_of(report)]
    for place, (crash, until) in enumerate(lasting + former_signatures(report)[:MAX_CRASHES]):
        stack = encode(stack_of(crash))
        # A trace in the description belongs to the report as filed, like its first summary.
        appeared = filed - 1 if crash.appeared <= filed else crash.appeared
        stacks.append((report.id, place, appeared, until, stack.tobytes()))
        if until == FOREVER:
            crashes.append((report.id, place, msgspec.msgpack.encode(crash)))
        documents.append(postings.stack_document(report.id, appeared, tags, stack))

    ordered_fields = ("version", "priority")
    labels = {(field, getattr(report, field)) for field in ordered_fields}
    labels |= {
        (c.field, value) for c in changes if c.field in ordered_fields for value in (c.removed, c.added)
    }
    row = (report.id, filed, timeline_of(report).tobytes(), *_blobs(bags), _reply_bag(replies).tobytes())
    return Entry(row, editions, stacks, crashes, labels, documents)


def _blobs(bags: Bags) -> list[bytes]:
    return [bag.tobytes() for bag in bags]


def _reply_bag(replies: list[Terms]) -> Bag:
    """The first words of the discussion. In place of counts, each holds the reply that first used it."""
    first = replies[:_RANKED_REPLIES]
    if not first:
        return np.empty(0, np.uint64)
    places = np.repeat(np.arange(len(first), dtype=np.uint64), [len(terms) for terms in first])
    terms = np.concatenate(first)
    telling = is_ranked(terms)
    entries = np.sort(WORDS.keys(terms[telling]) << np.uint64(32) | places[telling])
    entries = entries[run_starts(keys_of(entries))]
    if len(entries) > _REPLY_WORDS:
        entries = entries[np.argsort(entries.view(ENTRY)["opening"], kind="stable")[:_REPLY_WORDS]]
    return entries
