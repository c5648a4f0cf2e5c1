"""A tracker of a dozen invented reports, and a ranking of them that no retuning can change."""

import msgspec

from tests.helpers import day, record
from triage_tui import times
from triage_tui.mirror.store import store
from triage_tui.model import Comment
from triage_tui.ranking.finder import Finder

TODAY = day(110)


def backtrace(*frames):
    return "\n".join(
        f"#{depth}  0x0000{depth}f in {frame} () at io.c:7" for depth, frame in enumerate(frames)
    )


SAVING = backtrace("flush_buffer", "write_remote", "save_document", "run_action")
RETRYING = backtrace("flush_buffer", "write_remote", "retry_io", "save_document", "run_action")
THREADS = (
    f"Thread 1 (LWP 1):\n{RETRYING}\n\nThread 2 (LWP 2):\n{backtrace('poll_socket', 'watch_files', 'spin')}"
)
SPELLING = backtrace("hash_word", "load_dictionary", "check_spelling", "run_action")


def report(report_id, summary, description, **fields):
    usual = {"product": "Writer", "component": "Files", "version": "2.0", "severity": "normal"}
    return record(report_id, summary, description, **usual | {"creator": "reporter@example.org"} | fields)


RECORDS = [
    report(1, "Save As crashes on a network share", f"Pick a mapped drive.\n{THREADS}", status="CONFIRMED"),
    report(2, "Crash while saving to a network share", f"It dies.\n{RETRYING}", dupe_of=1),
    report(
        3,
        "Landscape pages print sideways",
        "The printer rotates landscape pages.",
        component="Printing",
        status="RESOLVED",
        resolution="FIXED",
        milestone="2.1",
        resolved=day(20),
        changed=day(20),
        replies=[Comment(1, "The rotation was applied twice.", "developer@example.org", day(20))],
    ),
    report(
        4, "Toolbar icons are too small", "The toolbar is hard to hit.", status="CONFIRMED", component="Shell"
    ),
    *(
        report(
            number, f"Spell check crashes in {language}", f"Type a word.\n{SPELLING}", component="Spelling"
        )
        for number, language in ((101, "Welsh"), (102, "Dutch"), (103, "Polish"))
    ),
    report(
        104, "Spell check crashes in tables", f"Type a word.\n{backtrace('cell_at', 'walk_table', 'draw')}"
    ),
    report(105, "[iOS] Toolbar icons [/b] are \x1b[31mblurry", "The [bold]toolbar\x1b]0;title\x07 is fuzzy."),
    report(
        106, "Cannot print landscape pages", "The printer rotates them.", version="2.2", component="Printing"
    ),
    report(
        107,
        "Saving to a network share crashes",
        f"Every save to the share fails.\n{SAVING}",
        version="2.2",
        severity="critical",
        replies=[Comment(1, "Same here with Samba.", "other@example.org", day(108))],
    ),
]
_CONFIDENCES = {
    (107, 1): 0.62,
    (107, 101): 0.05,
    (106, 3): 0.45,
    (105, 4): 0.01,
    (105, 108): 0.8,
    (-1, 1): 0.5,
}


def fill(mirror, monkeypatch):
    """Groups and rejections are still the real ranker's; only order and figures are fixed."""
    store(mirror, RECORDS)
    monkeypatch.setattr(times, "now", lambda: TODAY)
    real = Finder.similar

    def similar(finder, query, ranker, limit=10):
        candidates = [
            msgspec.structs.replace(
                candidate,
                confidence=confidence,
                matched=candidate.id,
                reasons=["same product"],
                scores={"bm25f": 20 * confidence, "rep": 10 * confidence},
            )
            for candidate in real(finder, query, "bm25f", 50)
            if (confidence := _CONFIDENCES.get((query.report.id, candidate.id)))
        ]
        return sorted(candidates, key=lambda candidate: -candidate.confidence)

    monkeypatch.setattr(Finder, "similar", similar)
    return mirror
