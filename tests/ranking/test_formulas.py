"""BM25F and REP against a plain, exhaustive version of the paper's formulas."""

import math
import random
from collections import Counter
from contextlib import closing
from itertools import pairwise

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from tests.helpers import record
from triage_tui.mirror.reports import load_report
from triage_tui.mirror.store import store
from triage_tui.ranking import bm25f
from triage_tui.ranking.finder import Finder
from triage_tui.ranking.query import Query
from triage_tui.ranking.rankers import RANKERS
from triage_tui.ranking.weights import save_weights

# Each is its own stem, and none is a stop word.
WORDS = ["crash", "print", "font", "menu", "icon", "disk", "tab", "zoom", "link", "mail", "scroll", "click"]
VERSIONS = ["1.2", "1.9", "1.10", "2.0"]
PRIORITIES = ["High", "Normal", "Low"]
TUNED = {
    "features": {
        "words": 1.1,
        "pairs": 0.4,
        "product": 1.5,
        "component": 0.8,
        "type": 0.3,
        "priority": 0.6,
        "version": 2,
    },
    "words": {"w_summary": 2.5, "w_description": 0.4, "b_summary": 0.7, "b_description": 0.9, "k3": 1.5},
    "pairs": {"w_summary": 3.5, "w_description": 0.8, "b_summary": 0.2, "b_description": 1.0, "k3": 0.3},
}


def random_reports():
    rng = random.Random(1)
    return [
        record(
            number,
            " ".join(rng.choices(WORDS, k=rng.randint(1, 4))),
            " ".join(rng.choices(WORDS, k=rng.randint(0, 9))),
            product=rng.choice(["Mail", "Editor", ""]),
            component=rng.choice(["UI", "Core", ""]),
            severity=rng.choice(["minor", "major"]),
            priority=rng.choice([*PRIORITIES, "---"]),
            version=rng.choice([*VERSIONS, "unspecified"]),
        )
        for number in range(1, 41)
    ]


def counted(report, view):
    texts = (report["summary"].split(), report["comments"][0].text.split())
    return [Counter(words if view == "words" else pairwise(words)) for words in texts]


def plain_bm25f(query, report, reports, view, p):
    everything = [counted(each, view) for each in reports]
    means = [sum(fields[f].total() for fields in everything) / len(reports) for f in (0, 1)]
    w, b = (p["w_summary"], p["w_description"]), (p["b_summary"], p["b_description"])
    q, d = counted(query, view), counted(report, view)
    score = 0
    for t in q[0] | q[1]:
        df = sum(t in fields[0] or t in fields[1] for fields in everything)
        tf_d = sum(w[f] * d[f][t] / (1 - b[f] + b[f] * d[f].total() / means[f]) for f in (0, 1) if d[f][t])
        tf_q = sum(w[f] * q[f][t] for f in (0, 1))
        score += math.log2(len(reports) / df) * tf_d / (2 + tf_d) * (p["k3"] + 1) * tf_q / (p["k3"] + tf_q)
    return score


def plain_score(query, report, reports, weights):
    def equal(field):
        return bool(query[field]) and query[field] == report[field]

    def close(field, order):
        known = query[field] in order and report[field] in order
        return known and 1 / (1 + abs(order.index(query[field]) - order.index(report[field])))

    features = {
        view: plain_bm25f(query, report, reports, view, weights[view])
        for view in weights
        if view != "features"
    }
    features |= {"product": equal("product"), "component": equal("component"), "type": equal("severity")}
    features |= {"priority": close("priority", PRIORITIES), "version": close("version", VERSIONS)}
    return sum(weight * features[name] for name, weight in weights["features"].items())


@pytest.mark.parametrize(("ranker", "weights"), [("bm25f", None), ("rep", None), ("rep", TUNED)])
def test_scores_equal_the_exhaustive_formulas(mirror, ranker, weights):
    reports = random_reports()
    store(mirror, reports)
    if weights:
        save_weights(mirror, RANKERS[ranker], weights)
    with closing(Finder(mirror)) as finder:
        for query in reports[:8]:
            found = dict(finder.rank(Query.live(load_report(mirror, query["id"])), ranker, 100))
            words = set().union(*counted(query, "words"))
            expected = {
                report["id"]: plain_score(query, report, reports, weights or RANKERS[ranker].prior())
                for report in reports
                if report is not query and words & set().union(*counted(report, "words"))
            }
            assert found == pytest.approx(expected, rel=1e-4)


def test_the_gradient_is_the_slope_of_the_scores():
    rng = np.random.default_rng(0)
    counts, asked = rng.integers(1, 4, (2, 2, 30)).astype(float)
    matches = bm25f.Matches(
        rng.integers(0, 5, 30), rng.uniform(1, 9, 30), counts, asked, rng.uniform(0.3, 2, (2, 30))
    )
    by_score, point = rng.normal(size=5), np.array([2.5, 0.6, 0.4, 0.8, 1.2])
    numeric = approx_fprime(
        point, lambda at: by_score @ bm25f.scores(matches, bm25f.Parameters(*at), 5), 1e-3
    )
    assert bm25f.gradient(matches, bm25f.Parameters(*point), by_score) == pytest.approx(
        numeric, rel=0.02, abs=0.01
    )
