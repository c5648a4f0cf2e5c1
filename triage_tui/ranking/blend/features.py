"""The blend's features, each declared once with the topic under which its effect is explained.

A feature gives a value for each group, or one value for the whole query.
"""

from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from triage_tui.ranking.blend.comparison import Comparison
from triage_tui.ranking.overlap import Floats
from triage_tui.ranking.rep import closeness, same
from triage_tui.ranking.timeline import CLOSED_AS_FIXED, MISSING

Measure = Callable[[Comparison], NDArray | float]


class Topic(Enum):
    WORDS = auto()
    SUMMARY = auto()
    LINES = auto()
    MEANING = auto()
    STACK = auto()
    CITED = auto()
    PLACE = auto()
    VERSION = auto()
    REPORTER = auto()
    TIME = auto()
    STATE = auto()
    GROUP = auto()
    QUERY = auto()


class Feature(NamedTuple):
    name: str
    topic: Topic
    measure: Measure


FEATURES: list[Feature] = []


def feature(topic: Topic) -> Callable[[Measure], Measure]:
    def declare(measure: Measure) -> Measure:
        FEATURES.append(Feature(measure.__name__, topic, measure))
        return measure

    return declare


def feature_table(c: Comparison) -> NDArray[np.float32]:
    """A row for each group and a column for each feature."""
    table = np.empty((len(FEATURES), len(c.pool.heads)), np.float32)
    for column, declared in zip(table, FEATURES, strict=True):
        column[:] = declared.measure(c)
    return table.T


def _standing(values: Floats) -> Floats:
    """Minus the log of the rank in the pool, which means the same for any query. Ties rank last."""
    return -np.log(len(values) - np.sort(values).searchsorted(values))


def _rarity(c: Comparison, field: str) -> Floats:
    """Sharing a value says more where few in the pool do."""
    equal = same(c.pool, field)
    return c.best(equal) * np.log((len(equal) + 1) / (equal.sum() + 1))


@feature(Topic.WORDS)
def bm25f(c: Comparison) -> Floats:
    return np.log1p(c.best(c.text_scores["words"]))


@feature(Topic.WORDS)
def bm25f_standing(c: Comparison) -> Floats:
    return _standing(c.best(c.text_scores["words"]))


@feature(Topic.WORDS)
def pairs_against_best(c: Comparison) -> Floats:
    scores = c.best(c.text_scores["pairs"])
    return scores / (scores.max() + 2)


@feature(Topic.WORDS)
def plain_cosine(c: Comparison) -> Floats:
    asked, held = c.words.asked, c.words.held
    return c.best(c.words.cosine(asked.whole * asked.idf, held.whole * held.idf))


@feature(Topic.WORDS)
def topical_standing(c: Comparison) -> Floats:
    return _standing(c.best(c.topical_cosine))


@feature(Topic.WORDS)
def description_cosine(c: Comparison) -> Floats:
    asked, held = c.words.asked, c.words.held
    return c.best(c.words.cosine(asked.description * asked.topical, held.description * held.topical))


@feature(Topic.WORDS)
def opening_cosine(c: Comparison) -> Floats:
    return c.best(c.opening_cosine)


@feature(Topic.WORDS)
def opening_against_best(c: Comparison) -> Floats:
    cosines = c.best(c.opening_cosine)
    return cosines / (cosines.max() + 0.01)


@feature(Topic.WORDS)
def report_covered(c: Comparison) -> Floats:
    return c.best(c.words.share_of_report(c.held_topical))


@feature(Topic.WORDS)
def query_covered(c: Comparison) -> Floats:
    return c.coverage


@feature(Topic.WORDS)
def query_covered_standing(c: Comparison) -> Floats:
    return _standing(c.coverage)


@feature(Topic.WORDS)
def covered_weight(c: Comparison) -> Floats:
    return np.log1p(c.coverage * c.words.query.sum())


@feature(Topic.WORDS)
def opening_covered(c: Comparison) -> Floats:
    return c.words.share_of_query(c.words.asked.opening * c.words.asked.idf)


@feature(Topic.WORDS)
def distinctive_covered(c: Comparison) -> Floats:
    """Among look-alikes, only the words that few of them share can tell one from another."""
    overlap = c.words.overlap
    holders = np.bincount(overlap.term, minlength=len(overlap.asked))
    return c.words.share_of_query(
        c.words.query * np.log((overlap.size + 1) / (holders + 1), dtype=np.float32)
    )


@feature(Topic.WORDS)
def rarest_shared_word(c: Comparison) -> Floats:
    overlap = c.words.overlap
    return c.best(overlap.max_matches(overlap.idf[overlap.term])) / c.probe.index.highest_idf


@feature(Topic.WORDS)
def description_length(c: Comparison) -> Floats:
    return np.log1p(c.best(c.words.overlap.lengths[1]))


@feature(Topic.WORDS)
def group_vocabulary(c: Comparison) -> Floats:
    """A group with many words covers any query by chance."""
    return np.log1p(np.add.reduceat(c.words.overlap.sizes + 0.3 * c.words.reply_words, c.pool.starts))


@feature(Topic.SUMMARY)
def summary_cosine(c: Comparison) -> Floats:
    return c.best(c.summary_cosine)


@feature(Topic.SUMMARY)
def summary_standing(c: Comparison) -> Floats:
    return _standing(c.best(c.summary_cosine))


@feature(Topic.SUMMARY)
def spelling_standing(c: Comparison) -> Floats:
    return _standing(c.best(c.gram_cosine))


@feature(Topic.SUMMARY)
def summary_covered(c: Comparison) -> Floats:
    return c.words.share_of_query(c.words.asked.summary * c.words.asked.idf)


@feature(Topic.SUMMARY)
def their_summary_covered(c: Comparison) -> Floats:
    return c.best(c.words.share_of_report(c.words.held.summary * c.words.held.idf))


@feature(Topic.SUMMARY)
def summary_length(c: Comparison) -> Floats:
    return np.log1p(c.best(c.words.overlap.lengths[0]))


@feature(Topic.LINES)
def rarest_shared_line(c: Comparison) -> Floats:
    lines = c.pool.overlap("lines")
    return c.best(lines.max_matches(lines.idf[lines.term])) / c.probe.index.highest_idf


@feature(Topic.MEANING)
def summary_meaning(c: Comparison) -> Floats:
    return c.meaning[0, c.best_rows]


@feature(Topic.MEANING)
def report_meaning(c: Comparison) -> Floats:
    return c.meaning[1, c.best_rows]


@feature(Topic.MEANING)
def closest_meaning(c: Comparison) -> Floats:
    return c.best(c.meaning[2])


@feature(Topic.STACK)
def stack_alignment(c: Comparison) -> Floats:
    return c.best(c.stacks.alignment)


@feature(Topic.STACK)
def stack_against_best(c: Comparison) -> Floats:
    scores = c.best(c.stacks.alignment)
    return scores / (scores.max() + 0.05)


@feature(Topic.STACK)
def stack_cosine(c: Comparison) -> Floats:
    return c.best(c.stacks.cosine)


@feature(Topic.CITED)
def cited(c: Comparison) -> NDArray | float:
    return c.best(np.isin(c.pool.ids, c.probe.cited)) if c.probe.cited else 0


@feature(Topic.PLACE)
def same_product(c: Comparison) -> Floats:
    return c.best(same(c.pool, "product"))


@feature(Topic.PLACE)
def same_component(c: Comparison) -> Floats:
    return _rarity(c, "component")


@feature(Topic.PLACE)
def component_vote(c: Comparison) -> Floats:
    """Reporters often pick the wrong component; the other good matches show the right one."""
    components = c.pool.states["component"]
    _, which = np.unique(components, return_inverse=True)
    votes = np.exp(8 * (c.likeness - 1))
    return c.best((np.bincount(which, votes)[which] - votes) / votes.sum() * (components != MISSING))


@feature(Topic.VERSION)
def same_version(c: Comparison) -> Floats:
    return _rarity(c, "version")


@feature(Topic.VERSION)
def version_closeness(c: Comparison) -> Floats:
    return c.best(closeness(c.pool, "version"))


@feature(Topic.REPORTER)
def same_reporter(c: Comparison) -> Floats:
    """People seldom repeat a report that they know of, however alike the two look."""
    return c.best(c.reporter_roles.filed)


@feature(Topic.REPORTER)
def reporter_took_part(c: Comparison) -> Floats:
    return c.best(c.reporter_roles.took_part)


@feature(Topic.REPORTER)
def sent_twice(c: Comparison) -> Floats:
    """Fades within half an hour."""
    return c.best(c.reporter_roles.filed * np.exp(-c.age * 48))


@feature(Topic.TIME)
def nearness(c: Comparison) -> Floats:
    return c.best(-np.log(c.age + 0.003))


@feature(Topic.TIME)
def activity(c: Comparison) -> Floats:
    return c.best(-np.log1p(c.days_to(c.at_filing["since"])))


@feature(Topic.STATE)
def closed(c: Comparison) -> NDArray:
    return c.closed


@feature(Topic.STATE)
def time_closed(c: Comparison) -> Floats:
    return np.log1p(c.days_closed)


@feature(Topic.STATE)
def just_closed(c: Comparison) -> NDArray:
    return c.closed * np.exp(-c.days_closed / 7)


@feature(Topic.STATE)
def time_fixed(c: Comparison) -> Floats:
    return (c.head_at_filing["outcome"] == CLOSED_AS_FIXED) * np.log1p(c.days_closed)


@feature(Topic.STATE)
def fix_not_yet_out(c: Comparison) -> Floats:
    return (c.head_at_filing["outcome"] == CLOSED_AS_FIXED) * np.exp(-c.days_closed / 60)


@feature(Topic.GROUP)
def group_size(c: Comparison) -> Floats:
    return np.log(c.pool.group_sizes)


@feature(Topic.QUERY)
def query_summary_length(c: Comparison) -> float:
    return float(np.log1p(c.words.overlap.asked["summary"].sum()))


@feature(Topic.QUERY)
def query_description_length(c: Comparison) -> float:
    return float(np.log1p(c.words.overlap.asked["description"].sum()))


@feature(Topic.QUERY)
def query_has_stack(c: Comparison) -> float:
    return bool(c.probe.stacks)


@feature(Topic.QUERY)
def query_has_product(c: Comparison) -> float:
    return c.probe.labels["product"] != MISSING


@feature(Topic.QUERY)
def best_cosine(c: Comparison) -> float:
    return float(c.topical_cosine.max())
