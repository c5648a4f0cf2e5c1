import pytest

from tests.importing.samples import github_issue


def rest_issue(number, **fields):
    usual = {
        "id": 90_000 + number,
        "number": number,
        "title": f"Café {number}",
        "body": "It closes.",
        "state": "closed",
        "comments": 1,
        "user": {"login": "ann"},
        "created_at": "2021-04-13T15:50:07Z",
        "url": f"https://api.github.com/repos/ann/notepad/issues/{number}",
    }
    return usual | fields


def test_gh_fields(load):
    people = {"author": {"login": "ann"}, "assignees": [{"login": "bob"}], "milestone": {"title": "2.0"}}
    load([github_issue(1, "Same.", stateReason="COMPLETED", labels=[{"name": "bug"}], **people)])
    report = load["#1"]
    assert (report.creator, report.assignee, report.milestone) == ("ann", "bob", "2.0")
    assert (report.status, report.resolution, report.keywords) == ("CLOSED", "FIXED", ["bug"])
    assert [comment.text for comment in report.comments] == ["It closes.", "Same."]


def test_rest_pull_requests_are_skipped(load):
    outcome = load({"total_count": 2, "items": [rest_issue(1), rest_issue(2, pull_request={"url": ""})]})
    assert load.ids == [1]
    assert load[1].url == "https://github.com/ann/notepad/issues/1"
    assert "Skipped 1 pull request." in outcome.headline()


@pytest.mark.parametrize(
    ("comment", "master"),
    [
        ("Duplicate of #1", 1),
        ("Thanks!\nduplicate of #1.", 1),
        ("Closing as a duplicate of #1", 1),
        ("Duplicate of ann/notepad#1", 1),
        ("Duplicate of https://github.com/ann/notepad/issues/1", 1),
        ("Duplicate of bob/other#1", None),
        ("This is not a duplicate of #1", None),
        ("Possible duplicate of #1", None),
        ("Duplicate of #1?", None),
        ("> Duplicate of #1\n\nNo.", None),
    ],
)
def test_a_comment_names_the_master(load, comment, master):
    load([github_issue(2, comment, stateReason="NOT_PLANNED")])
    assert load[2].dupe_of == master


def test_the_close_reason_marks_a_duplicate(load):
    load(
        [
            github_issue(2, "Looks like a duplicate of #1", stateReason="DUPLICATE"),
            rest_issue(3, state_reason="duplicate"),
        ]
    )
    assert [(load[i].resolution, load[i].dupe_of) for i in (2, 3)] == [("DUPLICATE", 1), ("DUPLICATE", None)]


def test_reopening_ends_a_link_but_an_export_without_comments_does_not(load):
    load([github_issue(2, "Duplicate of #1")], [rest_issue(2, state_reason="completed")])
    assert (load[2].dupe_of, load[2].resolution, len(load[2].comments)) == (1, "DUPLICATE", 2)
    load([github_issue(2, "Duplicate of #1", state="OPEN")])
    assert (load[2].dupe_of, load[2].resolution, load[2].is_open) == (None, "", True)


def test_rest_comments_join_their_issues_from_a_file_of_their_own(load):
    def comment(number, text, day):
        address = f"https://api.github.com/repos/ann/notepad/issues/{number}"
        return {"id": day, "issue_url": address, "body": text, "created_at": f"2021-05-0{day}T00:00:00Z"}

    comments = [comment(2, "Duplicate of #1", 2), comment(2, "Looking.", 1), comment(9, "Lost.", 3)]
    for _ in range(2):
        assert load(comments, [rest_issue(2)]).is_complete
    assert [reply.text for reply in load[2].comments] == ["It closes.", "Looking.", "Duplicate of #1"]
    assert load[2].dupe_of == 1


@pytest.mark.parametrize(("repository", "master"), [("ann/notepad", 1), ("bob/other", None)])
def test_graphql_s_master_counts_only_in_the_same_repository(load, repository, master):
    load([github_issue(2, duplicateOf={"number": 1, "url": f"https://github.com/{repository}/issues/1"})])
    assert (load[2].resolution, load[2].dupe_of) == ("DUPLICATE", master)
