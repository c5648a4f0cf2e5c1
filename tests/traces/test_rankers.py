import json
import subprocess
import sys
from contextlib import closing

import pytest

from tests.helpers import day, record, triage
from triage_tui.errors import TriageError
from triage_tui.evaluation import traces as study_module
from triage_tui.evaluation.traces import SWEPT_STATES, trace_study
from triage_tui.mirror.reports import load_report
from triage_tui.mirror.store import store
from triage_tui.model import Attachment, Change, Comment
from triage_tui.ranking.crashes.models import refit_models
from triage_tui.ranking.finder import Finder
from triage_tui.ranking.query import Query
from triage_tui.ranking.upkeep import refresh

both_rankers = pytest.mark.parametrize("ranker", ["hmm", "alignment"])


def gdb(*frames):
    names = ("raise", "abort", *frames, "main")
    return "\n".join(f"#{depth}  0x00007f01 in {name} () from lib.so" for depth, name in enumerate(names))


def family(name, master, size):
    return [
        record(
            master + step,
            f"Report {master + step}",
            gdb(f"{name}_read", f"{name}_parse", f"{name}_caller{step}", f"{name}_open"),
            dupe_of=master if step else None,
        )
        for step in range(size)
    ]


@pytest.fixture
def crashes(mirror):
    loner = record(30, "Alone", gdb("vent_stuck", "vent_open"))
    store(mirror, [*family("glaze", 1, 5), *family("clay", 11, 5), loner])
    return mirror


def similar(mirror, query, ranker):
    with closing(Finder(mirror)) as finder:
        return finder.similar(query, ranker)


def refit(mirror, states=None):
    with closing(Finder(mirror)) as finder:
        return refit_models(mirror, finder.index, states=states)


GLAZE = Query.draft(gdb("glaze_read", "glaze_parse", "never_seen", "glaze_open"))


@both_rankers
def test_large_and_single_groups_are_found_and_unrelated_ones_are_not(crashes, ranker):
    refresh(crashes)
    (found,) = similar(crashes, GLAZE, ranker)
    assert (found.id, found.members, found.reasons) == (1, [1, 2, 3, 4, 5], ["top 2 frames match"])
    assert 0.5 < found.scores["trace"] < 1
    (found,) = similar(crashes, Query.draft(gdb("vent_stuck", "vent_open")), ranker)
    assert (found.id, found.reasons) == (30, ["same stack"])
    assert similar(crashes, Query.draft(gdb("other_cause")), ranker) == []
    assert similar(crashes, Query.draft("No trace at all"), ranker) == []


@both_rankers
def test_a_signature_finds_its_like_and_the_stacks_that_it_tops(crashes, ranker):
    signed = {"cf_crash_signature": "[@ vent_stuck(int) ]"}
    store(crashes, [record(31, "One", custom=signed), record(32, "Two", custom=signed)])
    found = similar(crashes, Query.live(load_report(crashes, 32)), ranker)
    assert [(one.id, *one.reasons) for one in found] == [
        (31, "same crash signature"),
        (30, "crash signature tops the stack"),
    ]
    assert {one.id for one in similar(crashes, Query.live(load_report(crashes, 30)), ranker)} == {31, 32}


@both_rankers
def test_a_trace_is_found_only_from_when_it_appeared(mirror, ranker):
    trace = gdb("vent_stuck", "vent_open")
    store(
        mirror,
        [
            record(1, "Reply", replies=[Comment(1, trace, created=day(4))]),
            record(2, "File", attachments=[Attachment("9", "bt.txt", trace, day(6))]),
            *(record(report_id, "Asks", trace) for report_id in (3, 5, 7)),
        ],
    )
    seen = [
        {one.id for one in similar(mirror, Query.as_filed(load_report(mirror, i)), ranker)} for i in (3, 5, 7)
    ]
    assert seen == [set(), {1, 3}, {1, 2, 3, 5}]


@both_rankers
def test_a_removed_signature_is_found_only_until_its_removal(mirror, ranker):
    removal = Change(day(4), "bob", "cf_crash_signature", "[@ vent_stuck]", "")
    asking = [record(i, "Asks", custom={"cf_crash_signature": "[@ vent_stuck]"}) for i in (3, 5)]
    store(mirror, [record(1, "Was signed", history=[removal]), *asking])
    third, fifth = (load_report(mirror, i) for i in (3, 5))
    queries = (Query.as_filed(third), Query.as_filed(fifth), Query.live(third))
    assert [{one.id for one in similar(mirror, query, ranker)} for query in queries] == [{1}, {3}, {5}]


def test_of_two_identical_stacks_the_nearer_in_time_is_first(mirror):
    store(mirror, [record(report_id, "Stuck", gdb("vent_stuck")) for report_id in (1, 400, 405)])
    found = similar(mirror, Query.live(load_report(mirror, 405)), "alignment")
    assert [(one.id, one.scores["trace"]) for one in found] == [(400, 1), (1, 1)]


def test_no_model_of_later_traces_serves_a_report_as_filed(crashes):
    store(crashes, [record(40, "Asks", GLAZE.report.description)])
    query = Query.as_filed(load_report(crashes, 40))
    unfitted = similar(crashes, query, "hmm")
    assert refit(crashes) == 2
    assert similar(crashes, query, "hmm") == unfitted != []


def test_only_changed_groups_are_refitted_and_stale_models_do_not_serve(crashes):
    counted = similar(crashes, GLAZE, "hmm")[0].score
    assert (refit(crashes), refit(crashes)) == (2, 0)
    assert similar(crashes, GLAZE, "hmm")[0].score != counted

    store(
        crashes,
        [record(12, "Only the summary is new", family("clay", 11, 2)[1]["comments"][0].text, dupe_of=11)],
    )
    assert refit(crashes) == 0
    store(crashes, [record(6, "More", gdb("brand_new", "way_to_fail"), dupe_of=1)])
    new = Query.draft(gdb("brand_new", "way_to_fail"))
    assert similar(crashes, new, "hmm")[0].score > 0
    assert refit(crashes) == 1


def test_a_group_that_shrinks_loses_its_model(crashes):
    refit(crashes)
    store(crashes, [{**report, "dupe_of": None, "resolution": ""} for report in family("clay", 11, 5)[3:]])
    assert refit(crashes) == 0
    with closing(Finder(crashes)) as finder:
        assert finder.index.terms.rows("SELECT head FROM models") == [(1,)]


def test_damaged_models_are_rebuilt(crashes):
    refit(crashes)
    before = similar(crashes, GLAZE, "hmm")
    with closing(Finder(crashes)) as finder, finder.index.terms.transaction():
        finder.index.terms.db.execute("UPDATE models SET arrays = substr(arrays, 1, 99)")
    assert [one.id for one in similar(crashes, GLAZE, "hmm")] == [1]
    assert refit(crashes) == 2
    assert similar(crashes, GLAZE, "hmm") == before


def test_the_number_of_states_is_set_and_remembered(crashes):
    assert "fitted 2 groups with 3 states" in triage("train", "--states", 3).out
    assert refit(crashes) == 0
    assert refit(crashes, states=5) == 2
    assert triage("train", "--states", 0).status == 2


def test_a_query_by_file_never_imports_hmmlearn(crashes, tmp_path):
    refit(crashes)
    (tmp_path / "bt.txt").write_text(gdb("clay_read", "clay_parse"))
    command = ["-X", "importtime", "-m", "triage_tui", "similar", "--ranker", "hmm", "--json", "--file"]
    done = subprocess.run([sys.executable, *command, tmp_path / "bt.txt"], capture_output=True, text=True)
    assert json.loads(done.stdout)["candidates"][0]["id"] == 11
    assert "hmmlearn" not in done.stderr


def test_the_study_is_seeded_and_tells_distinct_groups_apart(crashes, monkeypatch):
    monkeypatch.setattr(study_module, "STARTS", 2)
    steps = []
    study = trace_study(crashes, seed=4, states=3, progress=lambda *step: steps.append(step))
    assert (study.groups, study.traces, study.queries, study.seeds) == (2, 10, 4, (4, 5, 6))
    assert {name: result.map for name, result in study.rankers.items()} == dict.fromkeys(
        ("hmm", "crashgraph", "alignment"), 1
    )
    assert steps[-1] == ("Fitting HMMs", 6, 6)
    assert study == trace_study(crashes, seed=4, states=3)
    assert list(trace_study(crashes, sweep=True).sweep) == list(SWEPT_STATES)


def test_the_study_gives_no_credit_for_ties(mirror):
    store(mirror, [*family("glaze", 1, 4), *family("glaze", 11, 4)])
    for report in (*range(1, 5), *range(11, 15)):
        store(mirror, [{"id": report, "comments": [Comment(0, gdb(f"only_{report}"))]}])
    assert trace_study(mirror, states=2).rankers["crashgraph"].ranks == ((1.5, 1.5),) * 3


def test_the_study_says_what_is_missing(mirror):
    store(mirror, [*family("glaze", 1, 5), *family("clay", 11, 3)])
    with pytest.raises(TriageError, match=r"4 or more distinct stack traces.*only one"):
        trace_study(mirror)
