"""Keep the Socorro crash reports that mirrored bugs link to, since Socorro lets them expire."""

from triage_tui.mirror.database import Mirror
from triage_tui.mirror.reports import load_reports
from triage_tui.mirror.store import store
from triage_tui.progress import Progress
from triage_tui.sources.bugzilla import socorro
from triage_tui.sources.bugzilla.search import chunks
from triage_tui.sources.bugzilla.transport import Transport

MAX_CRASH_REPORTS = 10

_MAY_LINK = """
SELECT DISTINCT report_id FROM revisions JOIN comments USING (report_id)
WHERE revision > ? AND (instr(text, 'bp-') OR instr(text, '/report/index/')) ORDER BY report_id DESC
"""


def fetch_crash_reports(mirror: Mirror, url: str, after_revision: int, progress: Progress) -> int:
    """For the reports written since a revision, newest first. Returns how many were stored."""
    missing = _missing(mirror, after_revision)
    stored = 0
    # A session of its own, which never holds Bugzilla's key.
    with Transport(url) as server:
        for done, (report_id, key) in enumerate(missing):
            progress("Crash reports", done, len(missing))
            if text := socorro.read_crash(server, key):
                stored += _attach(mirror, report_id, key, text)
    return stored


def _missing(mirror: Mirror, after_revision: int) -> list[tuple[int, str]]:
    missing = []
    for ids in chunks((row[0] for row in mirror.rows(_MAY_LINK, [after_revision])), 200):
        for report in load_reports(mirror, ids).values():
            alive = [key for key in socorro.linked_crashes(report.comments) if not socorro.has_expired(key)]
            kept = {file.key for file in report.attachments}
            missing += [(report.id, key) for key in alive[:MAX_CRASH_REPORTS] if key not in kept]
    return sorted(missing, reverse=True)


def _attach(mirror: Mirror, report_id: int, key: str, text: str) -> bool:
    """Reads the report again, since a push may have refreshed or removed it meanwhile."""
    with mirror.transaction():
        report = load_reports(mirror, [report_id]).get(report_id)
        link = socorro.linked_crashes(report.comments).get(key) if report else None
        if report is None or link is None:
            return False
        attachments = [*report.attachments, socorro.as_attachment(key, link, text)]
        store(mirror, [{"id": report_id, "attachments": attachments}])
        return True
