import json
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.helpers import day, record, triage
from triage_tui.mirror.decisions import add_decisions
from triage_tui.mirror.reports import load_report
from triage_tui.mirror.store import store
from triage_tui.model import Change, Comment, Decision, Stage, Verdict
from triage_tui.ranking.finder import Finder
from triage_tui.ranking.query import Query
from triage_tui.ranking.rankers import RANKERS

TEXT_RANKERS = ["blend", "bm25f", "rep"]
SAVING = "Saving to an SMB share crashes"


def live(finder, report_id, ranker="blend"):
    return finder.similar(Query.live(load_report(finder.mirror, report_id)), ranker)


def as_filed(finder, report_id, ranker="blend"):
    return finder.similar(Query.as_filed(load_report(finder.mirror, report_id)), ranker)


def ids(candidates):
    return [candidate.id for candidate in candidates]


@pytest.mark.parametrize("ranker", TEXT_RANKERS)
@pytest.mark.parametrize(
    ("draft", "expected"),
    [(SAVING, 2), ("grosse umlaut", 4), ("クラッシュ", 5), ("null reference in the undo stack", 6)],
)
def test_a_draft_finds_its_report(finder, ranker, draft, expected):
    best = finder.similar(Query.draft(draft), ranker)[0]
    assert best.id == expected
    assert best.reasons


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("0x80004005", [6]),
        ("undostack", [6]),
        ("Grösse", [4]),
        ("終了", [5]),
        ("crashed share", [2]),
        ("crash paper", []),
    ],
)
def test_search_needs_every_word(finder, words, expected):
    assert finder.matching(words) == expected


def test_search_reads_comments_and_the_end_of_long_texts_but_no_markers(finder):
    replies = [
        Comment(
            1, "Seen on Solaris.\n*** Bug 9876 has been marked as a duplicate of this bug. ***", "", day(9)
        )
    ]
    store(finder.mirror, [record(8, "Log", "filler " * 9000 + "zebra", replies=replies)])
    assert [finder.matching(word) for word in ("solaris", "zebra", "9876")] == [[8], [8], []]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text() | st.sampled_from(['foo::bar( "', "crash - save", "summary:x OR *", "\ud83d", "\n\n", ""]))
def test_any_text_is_a_valid_query(finder, text):
    assert set(finder.matching(text)) <= set(range(1, 8))
    for ranker in RANKERS:
        assert set(ids(finder.similar(Query.draft(text, typing=True), ranker))) <= set(range(1, 8))


def test_a_half_typed_word_counts(finder):
    assert ids(finder.similar(Query.draft("toolb", typing=True)))[0] == 3
    assert finder.similar(Query.draft("toolb"), "rep") == []


@pytest.mark.parametrize("ranker", TEXT_RANKERS)
def test_a_group_is_listed_once_under_the_end_of_its_chain(finder, ranker):
    store(
        finder.mirror,
        [
            record(8, "SMB share crash", dupe_of=9),
            record(9, "Other", dupe_of=7),
            record(10, "SMB share crash"),
        ],
    )
    found = live(finder, 10, ranker)
    assert (found[0].id, found[0].matched, found[0].members) == (7, 8, [7, 8, 9])
    assert not {8, 9} & set(ids(found))
    assert 7 not in ids(live(finder, 8, ranker))


def test_loops_and_missing_masters_do_no_harm(finder):
    looped = [record(8, SAVING, dupe_of=9), record(9, SAVING, dupe_of=8), record(10, SAVING, dupe_of=999)]
    store(finder.mirror, looped)
    assert {c.id: c.members for c in live(finder, 2, "rep")} == {8: [8, 9], 10: [10]}


def test_decisions_count_at_once(finder):
    store(finder.mirror, [record(8, SAVING), record(9, SAVING)])
    add_decisions(
        finder.mirror, [Decision(report_id=8, other_id=2, verdict=Verdict.DUPLICATE, stage=Stage.STAGED)]
    )
    assert live(finder, 9)[0].members == [2, 8]
    add_decisions(finder.mirror, [Decision(report_id=9, other_id=8, verdict=Verdict.NOT_DUPLICATE)])
    assert 2 not in ids(live(finder, 9))


@pytest.mark.parametrize("ranker", TEXT_RANKERS)
def test_only_a_live_query_sees_later_reports(finder, ranker):
    store(finder.mirror, [record(8, SAVING), record(9, SAVING, created=day(8))])
    assert ids(live(finder, 2, ranker))[0] in (8, 9)
    assert not {8, 9} & set(ids(as_filed(finder, 2, ranker)))
    assert 9 not in ids(as_filed(finder, 8, ranker))
    assert 8 in ids(as_filed(finder, 9, ranker))


def test_an_edited_summary_is_found_only_from_its_own_time_on(finder):
    edit = Change(day(20), "someone", "summary", "It is broken", "Zebra stripes flicker")
    store(
        finder.mirror,
        [record(8, edit.added, history=[edit]), record(15, "Zebra broken"), record(25, "Zebra")],
    )
    before = {c.id: c for c in as_filed(finder, 15, "bm25f")}[8]
    assert (before.summary, before.reasons) == ("It is broken", ['shares "broken"'])
    assert 8 in ids(as_filed(finder, 25, "bm25f"))


def test_confidences_are_probabilities_that_follow_the_evidence(finder):
    store(
        finder.mirror,
        [record(8, "Crash when saving to a network share", "Choose Save As and pick a mapped SMB drive.")],
    )
    store(finder.mirror, [record(9, "Add a dark theme", "A large monitor is too bright at night.")])
    twin, stranger = live(finder, 8), live(finder, 9)
    assert sum(candidate.confidence for candidate in twin) <= 1
    assert twin[0].confidence > 3 * stranger[0].confidence
    assert {"bm25f", "rep"} <= twin[0].scores.keys()
    assert live(finder, 8, "rep")[0].confidence is None


def test_a_look_alike_that_the_reporter_knew_of_is_less_likely(finder):
    text = ("Crash when saving to an SMB share", "Choose Save As and pick a mapped drive.")
    replies = [Comment(1, "Seen here too.", "helper", day(21)), Comment(2, "And here.", "latecomer", day(40))]
    store(finder.mirror, [record(20, *text, creator="author", replies=replies)])

    def chance(creator):
        store(finder.mirror, [record(30, text[0], "It quits at once.", creator=creator)])
        return next(found.confidence for found in live(finder, 30) if found.id == 20)

    assert max(chance("author"), chance("helper")) < chance("stranger") == chance("latecomer")


def test_two_unknown_reporters_are_not_the_same(finder):
    store(finder.mirror, [record(20, SAVING), record(30, SAVING)])
    unknown = live(finder, 30)
    store(finder.mirror, [record(20, SAVING, creator="one"), record(30, SAVING, creator="another")])
    assert live(finder, 30) == unknown


def test_a_template_does_not_make_reports_alike(mirror):
    template = (
        "Steps to reproduce\nExpected result\nActual result\nUser agent Mozilla Gecko build identifier\n" * 3
    )
    reports = [record(n, f"Problem with thing{chr(96 + n)}", template, created=day(1)) for n in range(1, 25)]
    reports += [record(30, "Zoom forgets its level", "After a restart.", created=day(1))]
    store(mirror, [*reports, record(31, "Zoom level is lost", template)])
    with closing(Finder(mirror)) as finder:
        assert ids(live(finder, 31))[0] == 30


def test_reports_without_dates_or_descriptions_are_ranked(mirror):
    store(
        mirror,
        [
            {"id": 1, "summary": SAVING},
            {"id": 2, "summary": "Blurry icons"},
            {"id": 3, "summary": "SMB crash"},
        ],
    )
    with closing(Finder(mirror)) as finder:
        best = live(finder, 3)[0]
        assert best.id == ids(as_filed(finder, 3))[0] == 1
        assert not any("earlier" in reason for reason in best.reasons)


def test_shared_rare_words_are_located(finder):
    left, right = "The SMB drive crashed", "A crash on smb"
    spans = finder.shared_words(left, right)
    assert [[text[a:b] for a, b in side] for text, side in zip((left, right), spans, strict=True)] == [
        ["SMB", "crashed"],
        ["crash", "smb"],
    ]


def test_the_command_answers_in_the_order_given(finder):
    store(finder.mirror, [record(8, f"{SAVING} \x1b[2J[/b]")])
    answers = [
        json.loads(line) for line in triage("similar", "#8", 2, "--json", "--limit", 1).out.splitlines()
    ]
    assert [(answer["query"], answer["candidates"][0]["id"]) for answer in answers] == [(8, 2), (2, 8)]
    assert (
        json.loads(triage("similar", "--file", "-", "--json", stdin=SAVING.encode("utf-16")).out)["query"]
        is None
    )
    table = triage("similar", 2).out
    assert "[/b]" in table
    assert "\x1b[2J" not in table


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ([], 2, "give report ids"),
        ([2, "--ranker", "best"], 2, "blend"),
        (["--text", "x", "--as-filed"], 2, "never filed"),
        ([99], 1, "99 is not in the mirror"),
        (["--text", " "], 1, "holds no text"),
        (["--file", "absent.txt"], 1, "absent.txt"),
    ],
)
def test_the_command_names_what_is_wrong(finder, words, status, cause):
    outcome = triage("similar", *words)
    assert (outcome.status, outcome.out) == (status, "")
    assert cause in outcome.err


@pytest.mark.parametrize(
    ("text", "is_cited"),
    [
        ("See bug 12", True),
        ("like #12.", True),
        ("https://bugs.example.org/show_bug.cgi?id=12", True),
        ("Trace:\n  #12 main () at a.c:3", False),
        ("frame #12: app`main", False),
        ("in comment #12", False),
    ],
)
def test_a_report_is_named_by_its_number_but_not_by_a_frame(finder, text, is_cited):
    store(finder.mirror, [record(12, "Zebra", created=day(0))])
    found = finder.similar(Query.draft(f"Quagga\n{text}"))
    assert any("named in the report" in candidate.reasons for candidate in found) == is_cited
