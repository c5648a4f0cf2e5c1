import json

import pytest

from tests.helpers import record, triage
from triage_tui import demo
from triage_tui.evaluation.activation import remembered_activation
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.decisions import add_decisions, load_decisions
from triage_tui.mirror.store import store
from triage_tui.model import Decision, Verdict


def count_reports(home):
    return json.loads(triage("status", "--json", "--home", home).out)["reports"]


def test_the_demo_has_a_mirror_of_its_own(mirror, home):
    store(mirror, [record(1001, "My own report")])
    outcome = triage("demo", "--path")

    assert outcome.out.strip() == str(home / "demo")
    assert count_reports(home) == 1
    assert count_reports(home / "demo") > 2500
    assert remembered_activation(mirror) is None
    with Mirror(home / "demo") as sample:
        assert remembered_activation(sample) == demo.ACTIVATED


def test_an_interrupted_demo_is_completed_and_then_keeps_its_decisions_until_reset(home):
    def interrupt(stage, done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        demo.prepare(home, interrupt)
    demo.prepare(home)
    assert count_reports(home) > 2500

    with Mirror(home) as sample:
        add_decisions(sample, [Decision(report_id=3842, verdict=Verdict.NEW)])
    for reset, kept in ((False, 1), (True, 0)):
        demo.prepare(home, reset=reset)
        with Mirror(home) as sample:
            assert len(load_decisions(sample)) == kept


def test_a_real_mirror_that_happens_to_be_named_demo_is_left_alone(home):
    with Mirror(home / "demo") as mine:
        store(mine, [record(1, "My own report")])
    outcome = triage("demo", "--reset", "--path")

    assert outcome.status == 1
    assert "--home" in outcome.err
    assert count_reports(home / "demo") == 1
