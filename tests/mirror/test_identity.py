import pytest

from tests.helpers import day, record
from triage_tui.mirror.identity import check_same_tracker
from triage_tui.mirror.origins import OtherTracker, add_origin, claim_site
from triage_tui.mirror.store import store


def test_edits_pass_and_other_reports_with_the_same_ids_do_not(mirror):
    store(mirror, [record(1, "Crash", "It closes.", product="Notepad")])
    check_same_tracker(mirror, [record(1, "Null in flush", "It closes.", product="Core")], "The server")
    with pytest.raises(OtherTracker, match=r"The server .* 'Crash' here and 'Slow mail' there"):
        check_same_tracker(mirror, [record(1, "Slow mail", "Very.", created=day(90))], "The server")


@pytest.mark.parametrize("origin", [("Jira", ""), ("Bugzilla", "other.example.org")])
def test_a_server_cannot_take_over_the_mirror_of_another_tracker(mirror, origin):
    add_origin(mirror, "Bugzilla", "bugs.example.org/bugzilla")
    add_origin(mirror, "", "")
    claim_site(mirror, "https://bugs.example.org/bugzilla")
    add_origin(mirror, *origin)
    with pytest.raises(OtherTracker, match="--home"):
        claim_site(mirror, "https://bugs.example.org/bugzilla")
