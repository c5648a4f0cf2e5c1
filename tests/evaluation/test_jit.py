import json
from collections import Counter

import pytest

from tests.helpers import day, record, triage
from tests.sample_slice import fill_with_slice
from triage_tui.demo import ACTIVATED
from triage_tui.evaluation.characteristics import compare_characteristics, human_comments, similarity
from triage_tui.evaluation.chunks import Chunk, contrast_chunks, run_chunks
from triage_tui.evaluation.jit import jit_study
from triage_tui.evaluation.metrics import NOT_FOUND
from triage_tui.evaluation.periods import Sides, draw, whole_years
from triage_tui.evaluation.settings import JitSettings
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.store import store
from triage_tui.model import Comment, Report
from triage_tui.progress import silent
from triage_tui.ranking.examples import Case, duplicate_cases, gather, outcome
from triage_tui.ranking.finder import Finder
from triage_tui.ranking.rankers import RANKERS
from triage_tui.times import from_iso, to_date

MARKER = "*** This bug has been marked as a duplicate of bug 1 ***"
MARCH_AND_APRIL = Sides(from_iso("2024-03-01"), from_iso("2024-05-01"))


@pytest.fixture
def sample(home):
    with Mirror(fill_with_slice(home)) as mirror:
        yield mirror


def test_similarity_by_hand():
    assert similarity("A-b_c\n\t d!", "abc d") == 1
    assert similarity("abcd", "bcde") == 1 / 3
    assert similarity("Ünï 12", "ünï 12") == 1
    assert similarity(" ", "text") is None


def test_only_human_comments_up_to_the_resolution_count():
    texts = [
        "description",
        "Which version?",
        "Created attachment 7 [details]\nlog",
        "Created attachment 8\nlog\n\nIt also happens offline.",
        f"\n{MARKER}",
        f"Same.\n\n{MARKER}",
    ]
    comments = [Comment(count, text, created=day(count)) for count, text in enumerate([*texts, "Too late"])]
    assert human_comments(Report(id=2, created=day(0), resolved=day(5), comments=comments)) == 3


def test_characteristics_by_hand(mirror):
    reply = [Comment(1, "Hello", created=day(131))]
    store(
        mirror,
        [
            record(1, "January", "abcd", dupe_of=2, resolved=day(4)),  # Its master is newer: no query.
            record(2, "January", "bcde"),
            record(40, "February", "abcd", dupe_of=2, resolved=day(41)),
            record(60, "The first moment of the buffer", "abcd", dupe_of=2, resolved=day(99)),
            record(121, "The first moment after it"),
            record(130, "May", "bcde", dupe_of=2, resolved=day(140), replies=reply),
            record(131, "Its master is not mirrored", "abcd", dupe_of=999, resolved=day(151)),
            record(132, "May"),
        ],
    )
    found = compare_characteristics(mirror, MARCH_AND_APRIL)

    assert {name: (c.before.n, c.before.median, c.after.n, c.after.median) for name, c in found.items()} == {
        "duplicate_ratio": (2, 0.75, 1, 0.5),
        "identification_delay": (2, 2, 2, 15),
        "comments": (2, 0, 2, 0.5),
        "textual_similarity": (1, 1, 1, 1 / 3),
    }
    assert found["identification_delay"].cliffs_delta == 1


def test_without_any_duplicate_the_ratio_is_not_given_as_zero(mirror):
    store(mirror, [record(1, "January"), record(130, "May")])
    ratio = compare_characteristics(mirror, MARCH_AND_APRIL)["duplicate_ratio"]
    assert ratio.before.median is None
    assert "resolved as a duplicate" in ratio.missing


def test_what_the_source_lacks_is_named_while_the_rest_runs(mirror):
    store(mirror, [record(1, "Crash", "abcd"), *(record(n, "Crash", "abcd", dupe_of=1) for n in (2, 130))])
    outcome = triage("report", "jit", "--activated", "2024-03-01", "--buffer-months", 2, "--format", "json")
    study = json.loads(outcome.out)["jit"]

    assert study["characteristics"]["textual_similarity"]["after"]["median"] == 1
    for name in ("identification_delay", "comments"):
        assert "resolution time" in study["characteristics"][name]["missing"]
        assert study["characteristics"][name]["after"]["median"] is None
    assert study["performance"] == {}
    assert any("no whole year before" in note for note in study["notes"])
    for form in ("table", "markdown", "html", "csv"):
        printed = triage("report", "jit", "--buffer-months", 2, "--format", form).out
        assert "resolution time" in printed
        assert " nan" not in printed.lower()


def test_chunks_are_distinct_whole_years_on_one_side():
    sides = Sides(from_iso("2011-01-01"), from_iso("2012-01-01"))
    years = whole_years(sides, from_iso("2009-11-20"), from_iso("2013-01-05"))

    assert [to_date(start) for start, _ in years["before"]] == ["2009-11-01", "2009-12-01", "2010-01-01"]
    assert [to_date(end) for _, end in years["after"]] == ["2013-01-01", "2013-02-01"]
    assert draw(years["before"], 100, seed=0) == years["before"]
    assert len({tuple(draw(years["before"], 1, seed)) for seed in range(20)}) == 3


def test_a_chunk_tunes_on_200_queries_or_its_first_half():
    sizes = [
        Chunk("before", 0, 1, [Case(0, n) for n in range(size)]).tuning_queries for size in (3, 399, 900)
    ]
    assert sizes == [1, 199, 200]


def test_shared_pools_give_the_ranks_of_running_each_chunk_alone(sample, monkeypatch):
    cases, ranker, finder = duplicate_cases(sample), RANKERS["rep"], Finder(sample)
    chunks = [Chunk("before", 0, 0, cases[start : start + 20]) for start in (0, 5, 15)]
    expected = []
    for chunk in chunks:
        weights = ranker.fit(list(gather(finder, ranker, chunk.queries[:10])))
        examples = gather(finder, ranker, chunk.queries[10:])
        expected.append([outcome(ranker, example, weights).rank or NOT_FOUND for example in examples])

    asked, really_gather = Counter(), finder.gather
    monkeypatch.setattr(
        finder, "gather", lambda q, *rest: asked.update([q.report.id]) or really_gather(q, *rest)
    )
    run_chunks(finder, ranker, chunks, silent)

    assert [chunk.ranks["rep"] for chunk in chunks] == expected
    assert list(asked.values()) == [1] * 35


def test_relative_improvement_by_hand():
    def chunk(side, first_id, bm25f, rep):
        return Chunk(side, 0, 0, [Case(0, first_id + n) for n in range(4)], {"bm25f": bm25f, "rep": rep})

    chunks = [
        chunk("before", 0, [1, 1], [1, 1]),
        chunk("after", 10, [1, NOT_FOUND], [1, 2]),
        chunk("after", 20, [NOT_FOUND, NOT_FOUND], [1, 1]),
    ]
    performance, improvement = contrast_chunks(chunks, ["bm25f", "rep"], seed=0)

    assert performance["bm25f"]["recall@5"].chunks.after.median == 0.25
    assert performance["bm25f"]["recall@5"].change == -0.75
    gain = improvement["rep_over_bm25f"]["map"].chunks
    # There is no improvement over a baseline that found nothing, so that chunk is left out.
    assert (gain.before.median, gain.after.median, gain.after.n) == (0, 0.5, 1)


def test_the_study_is_seeded_and_carries_its_cautions(sample):
    settings = JitSettings(ACTIVATED, chunks=3)
    study = jit_study(sample, settings)

    assert study == jit_study(sample, settings)
    assert {side: use.used for side, use in study.chunks.items()} == {"before": 3, "after": 3}
    contrast = study.performance["bm25f"]["map"]
    assert contrast.interval[0] < contrast.change < contrast.interval[1]
    assert "not independent" in " ".join(study.ranker_notes)
    assert "first half" in " ".join(study.ranker_notes)
