"""Say why a group scored well: the topics that raised its score most, in a triager's words."""

import numpy as np

from triage_tui.ranking.blend.comparison import Comparison
from triage_tui.ranking.blend.features import FEATURES, Topic
from triage_tui.ranking.crash_alignment import stack_reasons
from triage_tui.ranking.overlap import Floats
from triage_tui.ranking.rep import same
from triage_tui.ranking.timeline import CLOSED_AS_FIXED, FIELDS, OPEN
from triage_tui.ranking.wording import shared_words_reasons
from triage_tui.times import DAY, span

_MOST_REASONS = 4
# A topic is named if it made the group at least a third more likely.
_LEAST_EFFECT = 0.3
_SIMILAR_SUMMARY = 0.35
_SAME_SUMMARY = 0.97
_TOPICS = list(Topic)
_TOPIC_OF_FEATURE = np.array([[declared.topic is topic for topic in _TOPICS] for declared in FEATURES], float)


def reasons_for(c: Comparison, places: list[int], contributions: Floats) -> list[list[str]]:
    """`contributions` has a row for each of `places` and a column for each feature."""
    rows = c.best_rows[places].tolist()
    overlap = c.words.overlap
    by_match = c.words.query[overlap.term] * c.held_topical[overlap.places]
    quotes = shared_words_reasons(c.pool, rows, by_match)
    stacks = stack_reasons(c.probe, [c.pool.ids[row] for row in rows])
    equal = {field: c.best(same(c.pool, field)) for field in FIELDS}
    reasons = []
    for place, row, quoted, effects in zip(
        places, rows, quotes, contributions @ _TOPIC_OF_FEATURE, strict=True
    ):
        shared = {field for field in FIELDS if equal[field][place]}
        facts = _facts(c, place, row, shared) | {
            Topic.WORDS: "".join(quoted),
            Topic.STACK: stacks.get(c.pool.ids[row], ""),
        }
        if not facts[Topic.SUMMARY]:
            # Its words helped, though the summaries as wholes are not alike.
            effects[_TOPICS.index(Topic.WORDS)] += effects[_TOPICS.index(Topic.SUMMARY)]
        true = [
            (effects[i], facts[_TOPICS[i]]) for i in np.argsort(-effects).tolist() if facts.get(_TOPICS[i])
        ]
        telling = [fact for effect, fact in true if effect >= _LEAST_EFFECT][:_MOST_REASONS]
        reasons.append(telling or [fact for _, fact in true[:1]] or ["weak match"])
    return reasons


def _facts(c: Comparison, place: int, row: int, shared: set[str]) -> dict[Topic, str]:
    """What is true of the pair under each topic; "" where nothing is worth saying."""
    summary, size = c.summary_cosine[row], c.pool.group_sizes[place]
    return {
        Topic.SUMMARY: "same summary"
        if summary >= _SAME_SUMMARY
        else "similar summary" * bool(summary >= _SIMILAR_SUMMARY),
        Topic.LINES: "has identical lines" * bool(row in c.pool.overlap("lines").owner),
        Topic.REPLIES: "its comments use the same words" * bool(c.words.reply_words[row]),
        Topic.MEANING: "similar meaning" * bool(c.meaning[:, row].any()),
        Topic.CITED: "named in the report"
        * any(i in c.probe.cited for i in c.pool.ids[c.pool.rows_of(place)]),
        Topic.PLACE: next((f"same {field}" for field in ("component", "product") if field in shared), ""),
        Topic.VERSION: "same version" * ("version" in shared),
        Topic.SYSTEM: "same system" * ("op_sys" in shared),
        Topic.REPORTER: "same reporter" * ("creator" in shared),
        Topic.TIME: _time(c, place),
        Topic.STATE: _state(c, place),
        Topic.GROUP: f"already reported {size} times" * bool(size > 1),
    }


def _time(c: Comparison, place: int) -> str:
    rows = c.pool.rows_of(place)
    nearest = rows.start + int(c.age[rows].argmin())
    if not (c.probe.filed and c.pool.filed[nearest]):
        return ""
    age, idle = c.age[nearest], c.days_to(c.at_filing["since"][rows]).min()
    if idle < age / 4:
        return f"active {span(idle * DAY)} earlier"
    return f"filed {span(age * DAY)} {'later' if c.pool.filed[nearest] > c.probe.filed else 'earlier'}"


def _state(c: Comparison, place: int) -> str:
    outcome = c.head_at_filing["outcome"][place]
    if outcome == OPEN:
        return "still open" * bool(c.pool.states["outcome"][c.pool.head_rows[place]] == OPEN)
    if not c.probe.filed:
        return ""
    return f"{'fixed' if outcome == CLOSED_AS_FIXED else 'closed'} {span(c.days_closed[place] * DAY)} earlier"
