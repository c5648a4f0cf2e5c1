"""Send confirmed decisions, each at most once, and never over someone else's work."""

import os
import time
from collections.abc import Collection, Iterator
from enum import StrEnum
from typing import Any, NamedTuple

import msgspec

from triage_tui import times
from triage_tui.errors import TriageError
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.decisions import load_decisions, update_decision
from triage_tui.mirror.reports import load_reports
from triage_tui.model import Decision, Report, Stage, Verdict
from triage_tui.progress import Progress, silent
from triage_tui.sources.bugzilla.bugs import read_bug
from triage_tui.sources.bugzilla.client import Client
from triage_tui.sources.bugzilla.replies import (
    BAD_KEY,
    LOGIN_NEEDED,
    Blocked,
    Refused,
    TooSlow,
    Unavailable,
    expected_shape,
)
from triage_tui.sources.bugzilla.search import Bug
from triage_tui.tracker.conflicts import Conflict, already_holds, check_master, check_unchanged, overwritten
from triage_tui.tracker.connection import connect, exclusive, require_key
from triage_tui.tracker.download import copy_reports, leaving_no_old_text
from triage_tui.tracker.outbox import Outgoing, review, tag_of

_ATTEMPTS = 3
_POLL_SECONDS = 3


class Fate(StrEnum):
    SENT = "sent"
    ALREADY = "already done"
    CONFLICT = "conflict"
    HELD = "held back"


class Result(NamedTuple):
    """A `note` is something that the user must look into."""

    entry: Outgoing
    fate: Fate
    note: str = ""

    def __str__(self) -> str:
        return f"{self.entry.name}: {self.entry.effect}: {self.fate}. {self.note}".strip()


def settle_seconds() -> float:
    """How long a write whose reply was lost may still take effect."""
    try:
        return float(os.environ.get("TRIAGE_SETTLE_SECONDS", 30))
    except ValueError:
        raise TriageError("$TRIAGE_SETTLE_SECONDS must be a number of seconds.") from None


def push(
    mirror: Mirror, confirmed: list[Outgoing], may_expose: Collection[str] = (), progress: Progress = silent
) -> Iterator[Result]:
    """Send what the user has seen in `confirmed`, and nothing else.

    `may_expose` has the tags of the decisions that were allowed to link private and public reports.
    """
    require_key()
    with exclusive(mirror, "push"), leaving_no_old_text(mirror), connect(mirror) as client:
        # What an earlier run may have written comes first, since the rest would take it for a stranger's.
        for done, entry in enumerate(sorted(confirmed, key=lambda e: e.decision.stage is not Stage.SENDING)):
            progress("Sending", done, len(confirmed))
            yield _Delivery(mirror, client, entry, entry.decision.tag in may_expose, progress).run()


class _Held(Exception):
    """The decision stays as it is, for the user to look at."""


class _Delivery:
    """One decision's way to the server. It is stored as SENDING before each write."""

    def __init__(
        self, mirror: Mirror, client: Client, entry: Outgoing, may_expose: bool, progress: Progress
    ) -> None:
        self.mirror, self.client, self.entry = mirror, client, entry
        self.may_expose, self.progress = may_expose, progress
        self.decision = entry.decision
        self.ids = [each for each in (self.decision.report_id, self.decision.other_id) if each]

    def run(self) -> Result:
        try:
            try:
                return self._deliver()
            except Conflict as conflict:
                self._move(Stage.CONFLICT, {"conflict": str(conflict), **conflict.findings})
                return Result(self.entry, Fate.CONFLICT, str(conflict))
        except _Held as held:
            return Result(self.entry, Fate.HELD, str(held))

    def _deliver(self) -> Result:
        if self.decision.stage is Stage.CONFLICT:
            return Result(self.entry, Fate.CONFLICT, self.entry.obstacle)
        failures: list[Unavailable] = []
        while True:
            bug, report = (
                self._await_earlier_write() if self.decision.stage is Stage.SENDING else self._read()
            )
            if (posted := self._posted(bug, report)) is not None:
                return self._finish(Fate.SENT, {"changed": posted} | self.decision.receipt)
            if failures and (len(failures) == _ATTEMPTS or isinstance(failures[-1], TooSlow)):
                raise TriageError(
                    f"{failures[-1]} The decision on {report.id} does not seem to have arrived."
                    " Push again later: it will check first, and never post twice."
                )
            if self._is_needless(bug):
                return self._finish(Fate.ALREADY, {"already": True})
            self._check(report)
            try:
                return self._write(bug)
            except Unavailable as failure:
                failures.append(failure)

    def _read(self) -> tuple[Bug, Report]:
        """Refreshes both reports in the mirror. The fields are read last, closest to the write."""
        report_id = self.decision.report_id
        for _ in range(_ATTEMPTS):
            copy_reports(self.mirror, self.client, self.ids)
            report = load_reports(self.mirror, [report_id]).get(report_id)
            bug = read_bug(self.client, report_id)
            if bug is None or report is None:
                raise Conflict(f"{report_id} is now private or deleted.")
            with expected_shape(self.client.url):
                if (times.from_iso(bug["last_change_time"]), bug["status"]) == (
                    report.changed,
                    report.status,
                ):
                    return bug, report
        raise _Held(f"{report_id} is being edited right now. Push again in a moment.")

    def _await_earlier_write(self) -> tuple[Bug, Report]:
        """The server may still be working on a request whose sender is gone."""
        waited = max(0.0, time.time() - self.decision.receipt.get("attempted", 0))
        deadline = time.monotonic() + settle_seconds() - waited
        while True:
            left = deadline - time.monotonic()
            bug, report = self._read()
            if left <= 0 or self._posted(bug, report) is not None:
                return bug, report
            self.progress(f"Waiting to see whether {report.id} got the last attempt", 0, None)
            time.sleep(min(left, _POLL_SECONDS))

    def _posted(self, bug: Bug, report: Report) -> int | None:
        """When an earlier attempt took effect, if one did."""
        for comment in report.comments:
            if tag_of(self.decision) in comment.text:
                return comment.created or 0
        is_untagged_attempt = self.decision.stage is Stage.SENDING and not self.entry.comment
        return report.changed if is_untagged_attempt and already_holds(self.entry.changes, bug) else None

    def _is_needless(self, bug: Bug) -> bool:
        says_more = self.decision.verdict is not Verdict.DUPLICATE and self.entry.comment
        return not says_more and already_holds(self.entry.changes, bug)

    def _check(self, report: Report) -> None:
        if self.decision.stage is Stage.SENDING:
            self._move(Stage.STAGED, {})
        check_unchanged(self.mirror, self.decision, report)
        if self.decision.verdict is Verdict.DUPLICATE and self.decision.other_id:
            check_master(self.mirror, self.client, report, self.decision.other_id)
        # A report that turned public since the review has not been checked against the whole mirror.
        was_public = self.entry.report and not self.entry.report.is_private
        [fresh] = review(self.mirror, [self.decision], self.ids if was_public else None)
        if obstacle := self.entry.obstacle or fresh.obstacle:
            raise _Held(obstacle)
        if fresh.exposure and not self.may_expose:
            raise _Held(f"{fresh.exposure} That needs its own confirmation.")

    def _write(self, bug: Bug) -> Result:
        before = {
            field: bug[field] for field in ("status", "resolution", *self.entry.changes) if field in bug
        }
        self._move(Stage.SENDING, {"attempted": time.time(), "before": before})
        try:
            reply = self.client.put(f"bug/{bug['id']}", self.entry.body)
        except Unavailable as failure:
            if failure.untouched:
                self._move(Stage.STAGED, {})
            else:
                self._move(Stage.SENDING, {"attempted": time.time(), "before": before})
            raise
        except (Refused, Blocked) as refusal:
            self._move(Stage.STAGED, {})
            if isinstance(refusal, Blocked) or refusal.code in (BAD_KEY, *LOGIN_NEEDED):
                raise
            raise Conflict(str(refusal)) from None
        with expected_shape(self.client.url):
            written = reply["bugs"][0]
            receipt = {
                "before": before,
                "changed": times.from_iso(written["last_change_time"]),
                "changes": written["changes"],
                "overwrote": overwritten(bug, written["changes"]),
            }
        # Still SENDING until the mirror shows the result, so that the next push completes a killed one.
        self._move(Stage.SENDING, receipt)
        copy_reports(self.mirror, self.client, self.ids)
        return self._finish(Fate.SENT, receipt)

    def _finish(self, fate: Fate, receipt: dict[str, Any]) -> Result:
        with self.mirror.transaction():
            self._move(Stage.SENT, receipt | {"sent": times.now()})
            for original in load_decisions(self.mirror, "tag = ?", [self.decision.seen.get("reverts")]):
                update_decision(self.mirror, msgspec.structs.replace(original, stage=Stage.REVERTED))
        lost = ", ".join(receipt.get("overwrote", ()))
        note = lost and f"Someone changed the bug in the same moment, and this replaced their {lost}."
        return Result(self.entry, fate, note)

    def _move(self, stage: Stage, receipt: dict[str, Any]) -> None:
        """Refuses if another window has edited or undone the decision since it was confirmed."""
        moved: Decision = msgspec.structs.replace(self.decision, stage=stage, receipt=receipt)
        with self.mirror.transaction():
            if load_decisions(self.mirror, "id = ?", [self.decision.id]) != [self.decision]:
                raise _Held("The decision has changed since you confirmed it. Review it again.")
            update_decision(self.mirror, moved)
        self.decision = moved
