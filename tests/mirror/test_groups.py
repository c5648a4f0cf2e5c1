import pytest

from tests.helpers import day, record
from triage_tui.mirror.decisions import add_decisions
from triage_tui.mirror.groups import all_groups, linked_groups
from triage_tui.mirror.store import store
from triage_tui.model import Decision, Stage, Verdict


@pytest.mark.parametrize(
    ("masters", "groups"),
    [
        ({1: None, 2: 1, 3: 2, 4: None}, [(1, (1, 2, 3))]),
        ({1: 3, 2: 3, 3: None}, [(3, (1, 2, 3))]),
        ({1: 2, 2: 3, 3: 1, 4: 3}, [(1, (1, 2, 3, 4))]),
        ({1: 1, 2: 99}, []),
    ],
    ids=["chain", "newer master", "loop", "itself and missing"],
)
def test_groups_and_their_heads(mirror, masters, groups):
    store(mirror, [record(number, "Crash", dupe_of=master) for number, master in masters.items()])
    assert [(group.head, group.members) for group in all_groups(mirror)] == groups


def test_only_links_known_at_the_moment_count(mirror):
    links = [record(2, "B", dupe_of=1, resolved=day(5)), record(3, "C", dupe_of=2, resolved=day(7))]
    store(mirror, [record(1, "A"), *links])
    assert linked_groups(mirror, [1], day(5)) == {}
    assert [linked_groups(mirror, [1], day(number))[1].members for number in (6, 8)] == [(1, 2), (1, 2, 3)]


@pytest.mark.parametrize(("stage", "count"), [(Stage.STAGED, 1), (Stage.UNDONE, 0)])
def test_the_user_s_standing_verdicts_are_links(mirror, stage, count):
    store(mirror, [record(1, "A"), record(2, "B")])
    add_decisions(mirror, [Decision(report_id=2, verdict=Verdict.DUPLICATE, other_id=1, stage=stage)])
    assert len(all_groups(mirror)) == count
