import pytest

from tests.importing.samples import JIRA_CSV, JIRA_XML, jira_issue
from triage_tui.mirror.decisions import add_decisions, load_decisions
from triage_tui.mirror.groups import all_groups
from triage_tui.mirror.names import name_of
from triage_tui.model import Comment, Decision, Verdict
from triage_tui.times import from_iso

KEYS_ONLY = "Issue key,Summary,Resolution,Outward issue link (Duplicate)\n"


def test_csv_with_repeated_columns(load):
    load(JIRA_CSV)
    report = load["pad-2"]
    assert (report.id, name_of(report), report.dupe_of) == (1002, "PAD-2", 1001)
    assert (report.component, report.keywords, report.custom) == ("io, ui", ["crash"], {"team": "Core"})
    assert report.comments == [
        Comment(0, "Open, then\nsave.", "", from_iso("2021-04-13T15:50")),
        Comment(1, "Same; here", "bob", from_iso("2021-04-14T00:05")),
        Comment(2, "Thanks", "ann", from_iso("2021-04-15T12:05")),
    ]
    assert (load["PAD-1"].resolution, load["PAD-1"].is_open) == ("", True)


def test_xml(load):
    load(JIRA_XML)
    report = load["https://jira.example.org/browse/PAD-2"]
    assert (report.summary, report.product, report.component) == ("Café crashes", "Notepad", "io, ui")
    assert (report.dupe_of, report.assignee, report.milestone) == (1001, "", "2.0")
    assert report.created == from_iso("2021-04-13T15:50:07Z")
    assert report.description == "Open\nthen save a List<T>.\n\nError\n\tat a.B.<init>(B.java:1)"
    assert report.comments[1].text == "Same."
    assert load["PAD-1"].is_open


def test_cloud_json_with_rich_text_and_a_changelog(load):
    def node(kind, *content, **attributes):
        return {"type": kind, "content": list(content), "attrs": attributes}

    def text(words):
        return {"type": "text", "text": words}

    description = node(
        "doc",
        node("paragraph", text("Ask "), node("mention", text="@Bob"), node("hardBreak"), text("now")),
        node(
            "bulletList", node("listItem", node("paragraph", node("inlineCard", url="https://example.org")))
        ),
        node("codeBlock", text("Error\n\tat a.B.c(B.java:1)")),
        node("notInventedYet", node("paragraph", text("kept"))),
    )
    reply = {"body": node("doc", node("paragraph", text("Same."))), "author": {"displayName": "Bob"}}
    issue = jira_issue("PAD-1", 1, "Done", description=description, comment={"comments": [reply], "total": 1})
    edit = {"created": "2021-05-01T00:00:00.000+0000", "items": [{"field": "resolution", "toString": "Done"}]}
    load({"issues": [issue | {"changelog": {"histories": [edit], "total": 1}}], "isLast": True})
    report = load["PAD-1"]
    assert report.description == "Ask @Bob\nnow\n- https://example.org\nError\n\tat a.B.c(B.java:1)\nkept"
    assert report.comments[1] == Comment(1, "Same.", "Bob")
    assert (report.resolution, report.history[0].added) == ("FIXED", "FIXED")


def test_one_page_of_comments_erases_none(load):
    def issue(*texts):
        page = {"comments": [{"body": text} for text in texts], "total": 3}
        return [jira_issue("PAD-1", 1, description="Hi", comment=page)]

    load(issue("a", "b", "c"), issue("c"))
    assert [comment.text for comment in load["PAD-1"].comments] == ["Hi", "a", "b", "c"]


def test_the_numbers_of_two_projects_do_not_collide(load):
    load(KEYS_ONLY + "PAD-1,Save crashes,,\nMAIL-1,Mail is slow,,\nPAD-2,Crash,Duplicate,PAD-1\n")
    assert [load[key].summary for key in ("PAD-1", "MAIL-1")] == ["Save crashes", "Mail is slow"]
    assert load["PAD-2"].dupe_of == load["PAD-1"].id == load["PAD-2"].id - 1


@pytest.mark.parametrize("master", [KEYS_ONLY + "PAD-1,Café PAD-1,,\n", [jira_issue("PAD-1", 1001)]])
def test_a_master_may_come_in_a_later_import(load, master):
    load(KEYS_ONLY + "PAD-2,Crash,Duplicate,PAD-1\n")
    load(master)
    assert load["PAD-2"].dupe_of == load["PAD-1"].id
    assert [group.head for group in all_groups(load.mirror)] == [load["PAD-1"].id]


def test_an_issue_known_by_its_key_takes_its_real_id_with_its_decisions(load):
    load("Issue key,Summary,Description\nPAD-1,Café PAD-1,Long text\nPAD-2,Café PAD-2,\n")
    decision = Decision(report_id=load["PAD-2"].id, verdict=Verdict.RELATED, other_id=load["PAD-1"].id)
    add_decisions(load.mirror, [decision])
    load([jira_issue("PAD-1", 1001), jira_issue("PAD-2", 1002)])
    load("Issue key,Summary,Priority\nPAD-1,Café PAD-1,High\n")
    assert load.ids == [1001, 1002]
    assert (load[1001].description, load[1001].priority) == ("Long text", "High")
    assert [(d.report_id, d.other_id) for d in load_decisions(load.mirror)] == [(1002, 1001)]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("master", "duplicate"),
    [
        ({"duplicated_by": [("PAD-2", 2)]}, {}),
        ({"duplicates": [("PAD-2", 2)]}, {}),
        ({}, {"duplicated_by": [("PAD-1", 1)]}),
        ({"duplicates": [("PAD-2", 2)]}, {"duplicated_by": [("PAD-1", 1)]}),
    ],
)
def test_a_link_counts_from_either_end_and_drawn_backwards(load, master, duplicate, order):
    issues = [[jira_issue("PAD-1", 1, "Fixed", **master)], [jira_issue("PAD-2", 2, "Duplicate", **duplicate)]]
    load(*issues[::order])
    assert (load[1].dupe_of, load[2].dupe_of) == (None, 1)


def test_a_duplicate_is_not_made_the_master_of_its_own_master(load):
    load([jira_issue("PAD-2", 2, "Duplicate", duplicated_by=[("PAD-3", 3)])])
    load([jira_issue("PAD-3", 3, "Duplicate", duplicates=[("PAD-2", 2)])])
    assert (load[2].dupe_of, load[3].dupe_of) == (None, 2)


def test_a_link_that_was_removed_goes_although_the_master_still_lists_it(load):
    load([jira_issue("PAD-1", 1, duplicated_by=[("PAD-2", 2)])])
    load([jira_issue("PAD-2", 2, "Duplicate", duplicates=[("PAD-1", 1)])])
    load("Issue key,Summary,Resolution\nPAD-2,Café PAD-2,Duplicate\n")
    assert load[2].dupe_of == 1
    load([jira_issue("PAD-2", 2, "Duplicate")])
    assert load[2].dupe_of is None


def test_an_open_issue_with_a_link_is_no_duplicate_yet(load):
    load([jira_issue("PAD-1", 1), jira_issue("PAD-2", 2, duplicates=[("PAD-1", 1)])])
    assert all_groups(load.mirror) == []


@pytest.mark.parametrize("export", [JIRA_CSV, JIRA_XML])
def test_importing_again_changes_nothing(load, export):
    load(export)
    revision = load.mirror.revision
    assert load(export).stored.keys() == {"unchanged"}
    assert load.mirror.revision == revision
