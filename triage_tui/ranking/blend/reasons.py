"""Say why a group scored well: the topics that raised its score most, in a triager's words."""

from collections.abc import Iterator

import numpy as np

from triage_tui.ranking.blend.comparison import Comparison
from triage_tui.ranking.blend.features import FEATURES, Topic
from triage_tui.ranking.crashes.alignment import stack_reasons
from triage_tui.ranking.overlap import Floats
from triage_tui.ranking.rep import same
from triage_tui.ranking.timeline import CLOSED_AS_FIXED, OPEN
from triage_tui.ranking.wording import shared_words_reasons
from triage_tui.times import DAY, span

_MOST_REASONS = 4
# A topic is named if it made the group at least a third more likely.
_LEAST_EFFECT = 0.3
_SIMILAR_SUMMARY = 0.35
_SAME_SUMMARY = 0.97
_TOPIC_OF_FEATURE = np.array([[declared.topic is topic for topic in Topic] for declared in FEATURES], float)
# Of two with one topic, the later says more.
_SHARED_FIELDS = {
    "product": (Topic.PLACE, "same product"),
    "component": (Topic.PLACE, "same component"),
    "version": (Topic.VERSION, "same version"),
}


def reasons_for(c: Comparison, places: list[int], contributions: Floats) -> list[list[str]]:
    """`contributions` has a row for each of `places` and a column for each feature."""
    rows = c.best_rows[places].tolist()
    overlap = c.words.overlap
    quotes = shared_words_reasons(c.pool, rows, c.words.query[overlap.term] * c.held_topical[overlap.places])
    stacks = stack_reasons(c.probe, [c.pool.ids[row] for row in rows])
    equal = {field: c.best(same(c.pool, field)) for field in _SHARED_FIELDS}
    by_topic = (contributions @ _TOPIC_OF_FEATURE).tolist()
    reasons = []
    for place, row, quoted, effects in zip(places, rows, quotes, by_topic, strict=True):
        facts = dict(fact for field, fact in _SHARED_FIELDS.items() if equal[field][place])
        facts |= _facts(c, place, row)
        facts |= {Topic.WORDS: "".join(quoted), Topic.STACK: stacks.get(c.pool.ids[row], "")}
        reasons.append(_most_telling(facts, dict(zip(Topic, effects, strict=True))))
    return reasons


def _most_telling(facts: dict[Topic, str], effects: dict[Topic, float]) -> list[str]:
    if Topic.SUMMARY not in facts:
        # Its words helped, though the summaries as wholes are not alike.
        effects[Topic.WORDS] += effects[Topic.SUMMARY]
    helped = sorted((t for t in facts if facts[t] and effects[t] > 0), key=effects.__getitem__, reverse=True)
    named = [topic for topic in helped if effects[topic] >= _LEAST_EFFECT] or helped[:1]
    return [facts[topic] for topic in named[:_MOST_REASONS]] or ["weak match"]


def _facts(c: Comparison, place: int, row: int) -> Iterator[tuple[Topic, str]]:
    """What is true of the query and a group, whether or not it mattered."""
    if c.summary_cosine[row] >= _SIMILAR_SUMMARY:
        yield Topic.SUMMARY, "same summary" if c.summary_cosine[row] >= _SAME_SUMMARY else "similar summary"
    if row in c.pool.overlap("lines").owner:
        yield Topic.LINES, "has identical lines"
    if c.meaning[:, row].any():
        yield Topic.MEANING, "similar meaning"
    if any(member in c.probe.cited for member in c.pool.ids[c.pool.rows_of(place)]):
        yield Topic.CITED, "named in the report"
    if c.reporter_roles.filed[c.pool.rows_of(place)].any():
        yield Topic.REPORTER, "same reporter"
    if c.pool.group_sizes[place] > 1:
        yield Topic.GROUP, f"already reported {c.pool.group_sizes[place]} times"
    yield Topic.TIME, _time(c, place)
    yield Topic.STATE, _state(c, place)


def _is_dated(c: Comparison) -> bool:
    return bool(c.probe.filed) and not c.probe.query.is_draft


def _time(c: Comparison, place: int) -> str:
    rows = c.pool.rows_of(place)
    nearest = rows.start + int(c.age[rows].argmin())
    if not (_is_dated(c) and c.pool.filed[nearest]):
        return ""
    age, idle = c.age[nearest], c.days_to(c.at_filing["since"][rows]).min()
    if idle < age / 4:
        return f"active {span(idle * DAY)} earlier"
    return f"filed {span(age * DAY)} {'later' if c.pool.filed[nearest] > c.probe.filed else 'earlier'}"


def _state(c: Comparison, place: int) -> str:
    outcome = c.head_at_filing["outcome"][place]
    if outcome == OPEN:
        return "still open" if c.pool.states["outcome"][c.pool.head_rows[place]] == OPEN else ""
    if not _is_dated(c):
        return ""
    return f"{'fixed' if outcome == CLOSED_AS_FIXED else 'closed'} {span(c.days_closed[place] * DAY)} earlier"
