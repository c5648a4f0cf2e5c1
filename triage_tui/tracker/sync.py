"""Bring a mirror up to date with its Bugzilla."""

import hashlib
import time
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from triage_tui import times
from triage_tui.errors import TriageError
from triage_tui.mirror.database import Mirror
from triage_tui.progress import Progress, silent
from triage_tui.ranking.upkeep import refresh
from triage_tui.sources.bugzilla import metadata, sites
from triage_tui.sources.bugzilla.client import Client
from triage_tui.tracker.catch_up import CatchUp
from triage_tui.tracker.connection import adopt, api_key, connect, exclusive, find_server
from triage_tui.tracker.crash_reports import fetch_crash_reports
from triage_tui.tracker.download import leaving_no_old_text
from triage_tui.tracker.privacy import holds_private_text
from triage_tui.tracker.reconcile import TooManyGone, fetch_masters, reconcile, scope_advice
from triage_tui.tracker.scope import Scope, widened
from triage_tui.tracker.state import EVERY_ID, State, load_state, save_state

# Writes are stamped before they commit, and the database's local time repeats an hour each autumn.
OVERLAP_SECONDS = 2 * times.HOUR
LONG_PASS_SECONDS = 60
_CLOCK_SLACK_SECONDS = 30 * 60


class Options(Struct, frozen=True, kw_only=True):
    """Filters add to the stored ones, unless `replace_filter`. See `triage sync --help`."""

    products: Sequence[str] = ()
    components: Sequence[str] = ()
    also_products: Sequence[str] = ()
    since: int | None = None
    replace_filter: bool = False
    reconcile: bool = False
    prune: bool = False
    anonymous: bool = False
    moved: bool = False


class Outcome(Struct):
    url: str
    counts: Counter[str]
    notes: list[str] = []
    put_off_for: int = 0

    @property
    def summary(self) -> str:
        if self.put_off_for:
            return (
                f"{self.url} asks for a rest between polls. Try again in {times.span(self.put_off_for + 60)}."
            )
        kinds = ("added", "updated", "removed")
        changes = ", ".join(f"{self.counts[kind]:,} {kind}" for kind in kinds if self.counts[kind])
        return f"Synced {self.url}: {changes or 'nothing changed'}."


_AS_BEFORE = Options()


def sync(
    mirror: Mirror,
    url: str | None = None,
    options: Options = _AS_BEFORE,
    *,
    train: bool = True,
    progress: Progress = silent,
) -> Outcome:
    """Safe to kill at any point: each batch is stored whole, and the watermark moves last."""
    with exclusive(mirror, "sync"):
        server = find_server(mirror, url, moved=options.moved)
        rest = mirror.meta("synced", 0) + sites.poll_interval(server.url) - times.now()
        if 0 < rest <= sites.poll_interval(server.url) and options == _AS_BEFORE:
            return Outcome(server.url, Counter(), put_off_for=rest)
        outcome = Outcome(server.url, Counter())
        state = load_state(mirror)
        prune = _switch_account(mirror, state, options) or options.prune
        with leaving_no_old_text(mirror), connect(mirror, server) as client:
            _set_scope(client, state, options)
            try:
                _copy_changes(mirror, client, state, prune, outcome, progress)
            except TooManyGone:
                refresh(mirror, progress=progress, train=False)
                raise
        _keep_crash_reports(mirror, state, outcome, progress)
        refresh(mirror, progress=progress, train=train)
        return outcome


def _switch_account(mirror: Mirror, state: State, options: Options) -> bool:
    """Whether the user has agreed to lose what only the former account could see."""
    key = api_key()
    account = hashlib.sha256(key.encode(errors="replace")).hexdigest()[:16] if key else ""
    if key and options.anonymous:
        raise TriageError("--anonymous is for syncing without a key. Unset $BUGZILLA_API_KEY first.")
    if account != state.account and (key or holds_private_text(mirror)):
        if not key and not options.anonymous:
            raise TriageError(
                "This mirror holds private reports or comments, and $BUGZILLA_API_KEY is not set. Set it,"
                " or add --anonymous to drop all that is private."
            )
        state.refetch_below, state.reconciled = EVERY_ID, None
    state.account = account
    return options.anonymous


def _set_scope(client: Client, state: State, options: Options) -> None:
    start = Scope() if options.replace_filter else state.scope
    scope = widened(client, start, options.products, options.components, options.also_products, options.since)
    if scope != state.scope or options.reconcile or options.prune:
        state.scope, state.reconciled = scope, None


def _copy_changes(
    mirror: Mirror, client: Client, state: State, prune: bool, outcome: Outcome, progress: Progress
) -> None:
    started, stopwatch = metadata.clock(client), time.monotonic()
    lead = started - times.now()
    adopt(mirror, client)
    if state.watermark is None or mirror.meta("workflow") is None:
        mirror.set_meta("workflow", metadata.workflow(client))
    if state.watermark is None:
        state.watermark, state.clock_lead = started, lead
    clock_went_back = lead < state.clock_lead - _CLOCK_SLACK_SECONDS
    if clock_went_back or (state.reconciled and started - state.reconciled >= client.site.reconcile_after):
        state.reconciled = None
    save_state(mirror, state)

    is_whole = state.reconciled is None
    catch_up = CatchUp(mirror, client, state, progress)
    outcome.counts += catch_up.run({} if is_whole else _changed_since(state.watermark), state.watermark)
    if is_whole:
        progress("Reconciling", 0, None)
        outcome.counts += reconcile(mirror, client, state, catch_up.listed, prune)
        state.reconciled, state.refetch_below, state.hidden_masters = started, 0, []
    if time.monotonic() - stopwatch > LONG_PASS_SECONDS:
        outcome.counts += catch_up.run(_changed_since(started), None)
    outcome.counts += fetch_masters(mirror, client, state)
    if is_whole and (outcome.counts["added"] or outcome.counts["updated"]):
        outcome.notes += scope_advice(mirror, state.scope)
        if state.watermark != started:
            mirror.set_meta("workflow", metadata.workflow(client))
    state.watermark, state.clock_lead = started, lead
    with mirror.transaction():
        save_state(mirror, state)
        mirror.set_meta("synced", times.now())


def _changed_since(moment: int) -> dict[str, str | None]:
    return {"last_change_time": times.to_iso(moment - OVERLAP_SECONDS)}


def _keep_crash_reports(mirror: Mirror, state: State, outcome: Outcome, progress: Progress) -> None:
    """The bugs are mirrored by now, so trouble at Socorro only delays this to the next sync."""
    url, revision = sites.socorro_url(outcome.url), mirror.revision
    if not url:
        return
    try:
        stored = fetch_crash_reports(mirror, url, state.crash_revision, progress)
    except TriageError as failure:
        outcome.notes.append(f"Crash reports are left for the next sync. {failure}")
        return
    outcome.notes += [f"Crash reports kept from Socorro: {stored:,}."] if stored else []
    state.crash_revision = revision
    save_state(mirror, state)
