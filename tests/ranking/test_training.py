import random
from contextlib import closing

import numpy as np
import pytest

from tests.helpers import day, record, triage
from triage_tui.mirror.store import store
from triage_tui.ranking import training
from triage_tui.ranking.blend.features import FEATURES
from triage_tui.ranking.blend.network import TYPICAL_ROWS, Network, from_scratch
from triage_tui.ranking.examples import duplicate_cases, gather
from triage_tui.ranking.finder import Finder
from triage_tui.ranking.rankers import RANKERS
from triage_tui.ranking.upkeep import refresh
from triage_tui.ranking.weights import weights_in_use


@pytest.fixture
def tracker(mirror):
    """Words mislead here, and only the version gives a duplicate away."""
    rng = random.Random(0)
    words = [f"word{letter}" for letter in "abcdefghijklmnop"]
    reports = []
    for number in range(1, 121):
        master = number - 60 if number > 60 else None
        summary = " ".join(["crash", *rng.sample(words, 4)] if number % 10 else ["hang", *words[:8]])
        reports.append(
            record(number, summary, version=f"{(master or number)}.0", dupe_of=master, resolved=day(999))
        )
    store(mirror, reports)
    return mirror


def test_training_learns_what_matters_on_this_tracker(tracker):
    with closing(Finder(tracker)) as finder:
        results = {fitted.ranker: fitted for fitted in training.train(finder)}
    for name in ("rep", "blend"):
        assert results[name].adopted
        assert results[name].fitted_map > results[name].shipped_map
    learnt = weights_in_use(tracker, RANKERS["rep"])
    assert learnt["features"]["version"] > 1
    assert learnt["words"] != RANKERS["rep"].prior()["words"]


def test_weights_that_do_no_better_are_not_adopted(tracker):
    rep = RANKERS["rep"]
    with closing(Finder(tracker)) as finder:
        examples = list(gather(finder, rep, duplicate_cases(tracker)))
    # In the latest duplicates, the right group is whichever the shipped weights put first.
    for example in examples[-15:]:
        example.right[:] = np.arange(len(example.right)) == rep.score(example.evidence, rep.prior()).argmax()
    weights, fitted = training.fit_checked(rep, examples)
    assert (weights, fitted.adopted) == (rep.prior(), False)


@pytest.mark.parametrize(("name", "adopted"), [("bm25f", True), ("blend", False)])
def test_a_tie_on_many_duplicates_replaces_only_published_starting_values(tracker, name, adopted):
    ranker = RANKERS[name]
    with closing(Finder(tracker)) as finder:
        examples = list(gather(finder, ranker, duplicate_cases(tracker)))
    for example in examples[-20:]:
        example.right[:] = True
    assert not training.fit_checked(ranker, examples)[1].adopted
    many = examples * (training.MANY_DUPLICATES // len(examples) + 1)
    assert training.fit_checked(ranker, many)[1].adopted == adopted


def test_training_is_due_only_when_enough_is_new(tracker):
    refresh(tracker, train=False)
    assert training.is_due(tracker)
    refresh(tracker)
    store(tracker, [record(200, "crash", dupe_of=1)])
    assert not training.is_due(tracker)


def test_weights_of_another_edition_give_way_to_the_shipped_ones(mirror):
    mirror.set_meta("weights.blend", {"edition": "older", "weights": {"linear": []}})
    assert weights_in_use(mirror, RANKERS["blend"]) == RANKERS["blend"].prior()


def test_too_few_duplicates_are_no_failure(finder):
    outcome = triage("train")
    assert outcome.status == 0
    assert "needs 20 duplicates" in outcome.err


def test_the_shipped_weights_are_for_these_features():
    assert RANKERS["blend"].prior()["features"] == [declared.name for declared in FEATURES]


def test_contributions_add_up_to_the_lead_over_the_average_group():
    network = Network.of(RANKERS["blend"].prior())
    table = np.random.default_rng(0).normal(network.mean, network.spread, (30, len(FEATURES)))
    average = np.vstack([table, *[network.mean] * TYPICAL_ROWS]).mean(axis=0)
    lead = network.scores(table[:3]) - network.scores(average)
    assert network.contributions(table, [0, 1, 2]).sum(axis=1) == pytest.approx(lead, abs=1e-3)


def test_a_network_from_scratch_finds_the_telling_feature():
    tables = np.random.default_rng(0).normal(size=(200, 60, 4)).astype(np.float32)
    lessons = [(table, np.arange(60) == table[:, 2].argmax()) for table in tables]
    network = from_scratch(lessons[:150], networks=1)
    assert np.mean([right[network.scores(table).argmax()] for table, right in lessons[150:]]) > 0.85
