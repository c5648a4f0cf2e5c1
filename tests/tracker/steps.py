"""Steps that the tests of sync and push share."""

from triage_tui.mirror.decisions import add_decisions, load_decisions, state_of
from triage_tui.mirror.reports import load_report
from triage_tui.model import Decision, Stage, Verdict
from triage_tui.tracker import outbox
from triage_tui.tracker.push import push
from triage_tui.tracker.sync import Options, sync


def synced(mirror, server, **options):
    server.requests.clear()
    return sync(mirror, server.url, Options(**options), train=False)


def ids_in(mirror):
    return [row[0] for row in mirror.rows("SELECT id FROM reports ORDER BY id")]


def fetched(server):
    """The bugs whose comments were asked for since the last sync began."""
    asked = [request for request in server.requests if request.path.endswith("/comment")]
    return sorted(int(each) for r in asked for each in (r.path.split("/")[-2], *r.query.get("ids", ())))


def files_hold(home, text):
    return any(text.encode() in path.read_bytes() for path in home.rglob("*") if path.is_file())


def stage(mirror, report_id, master_id=None, comment="", **changes):
    decision = Decision(
        report_id=report_id,
        verdict=Verdict.DUPLICATE if master_id else Verdict.ACTION,
        stage=Stage.STAGED,
        other_id=master_id,
        comment=comment,
        changes=changes,
        seen=state_of(load_report(mirror, report_id)),
    )
    return add_decisions(mirror, [decision])[0]


def pushed(mirror, may_expose=()):
    return list(push(mirror, outbox.waiting(mirror), may_expose))


def stages(mirror):
    return [decision.stage.value for decision in load_decisions(mirror)]


def times_posted(server, decision):
    return sum(decision.tag in comment["text"] for comment in server.tracker.comments[decision.report_id])
