"""`triage push`, `triage sent` and `triage revert`"""

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from triage_tui import times
from triage_tui.cli.common import Home, Json, open_mirror, print_json, progress_bar, say
from triage_tui.errors import TriageError
from triage_tui.text.phrases import counted
from triage_tui.text.safe import one_line, printable

if TYPE_CHECKING:
    from triage_tui.mirror.database import Mirror
    from triage_tui.tracker.outbox import Outgoing

app = typer.Typer()


class Format(StrEnum):
    CSV = "csv"
    JSON = "json"


DryRun = Annotated[bool, typer.Option("--dry-run", help="Only show what would be sent.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Send without asking.")]


@app.command()
def push(
    context: typer.Context,
    dry_run: DryRun = False,
    yes: Yes = False,
    link_private: Annotated[
        bool, typer.Option("--link-private", help="Also send links between private and public reports.")
    ] = False,
    comment: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="ID TEXT", help="First replace the comment for a report."),
    ] = None,
    retry: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Stand by the decision on this report, conflict or not."),
    ] = None,
    drop: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Withdraw what is staged on this report.")
    ] = None,
    format: Annotated[Format | None, typer.Option(help="For a mirror made from files. Default: csv.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="For a mirror made from files: a new file to write.")
    ] = None,
    again: Annotated[bool, typer.Option("--again", help="Also write the decisions exported before.")] = False,
    home: Home = None,
) -> None:
    """Show the staged decisions and, once confirmed, send them to the tracker.

    For a mirror made from files, write them as CSV or JSON instead. The API key comes from
    $BUGZILLA_API_KEY. The exit status is 1 if any decision needs attention.

    Example: triage push --dry-run
    """
    from triage_tui.tracker import outbox

    if dry_run and (comment or retry or drop):
        raise typer.BadParameter(
            "--dry-run changes nothing, so it cannot go with --comment, --retry or --drop."
        )
    with open_mirror(context, home) as mirror:
        _amend(mirror, comment, retry or [], drop or [])
        if not outbox.is_live(mirror):
            as_json = format is Format.JSON or (
                not format and output is not None and output.suffix == ".json"
            )
            _export(mirror, as_json, output, again, dry_run)
        elif format or output or again:
            raise TriageError(
                "This mirror sends its decisions to its tracker. To save them: triage decisions export"
            )
        elif not (entries := outbox.waiting(mirror)):
            say("No decision is staged.")
        elif not drop and _confirmed(mirror, entries, dry_run, yes):
            _send(mirror, entries, link_private, may_ask=not yes)


@app.command()
def sent(context: typer.Context, json: Json = False, home: Home = None) -> None:
    """List the decisions that were sent or exported, the latest first.

    Example: triage sent --json
    """
    from triage_tui.tracker import export, outbox

    with open_mirror(context, home) as mirror:
        entries = outbox.sent_log(mirror)
    for entry in entries:
        decision = entry.decision
        when = times.to_iso(decision.receipt.get("sent"))
        if json:
            trail = {"stage": decision.stage, "sent": when, "tag": decision.tag, "receipt": decision.receipt}
            print_json(export.as_row(entry) | trail)
        else:
            remark = " (someone had done it already)" if decision.receipt.get("already") else ""
            print(one_line(f"{when} {decision.stage} {entry.name}: {entry.effect}{remark}"))
    if not entries:
        say("No decision has been sent.")


@app.command()
def revert(
    context: typer.Context,
    report: Annotated[
        str, typer.Argument(metavar="ID", help="The report whose last sent decision was wrong.")
    ],
    comment: Annotated[str | None, typer.Option(help="The comment to post instead of the usual one.")] = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    home: Home = None,
) -> None:
    """Take back a sent decision: reopen the bug, or put its fields back.

    Example: triage revert 8123 --comment "A different cause after all."
    """
    from triage_tui.mirror.decisions import add_decisions
    from triage_tui.mirror.names import find_id
    from triage_tui.tracker import outbox
    from triage_tui.tracker.revert import last_sent, reversal_of

    with open_mirror(context, home) as mirror:
        reversal = reversal_of(mirror, last_sent(mirror, find_id(mirror, report)), comment)
        if _confirmed(mirror, outbox.review(mirror, [reversal]), dry_run, yes):
            _send(mirror, outbox.review(mirror, add_decisions(mirror, [reversal])), False, may_ask=False)


def _amend(mirror: "Mirror", comment: tuple[str, str] | None, retry: list[str], drop: list[str]) -> None:
    from triage_tui.tracker import outbox

    if comment:
        outbox.edit_comment(mirror, outbox.unsent_on(mirror, comment[0])[-1], comment[1])
    for typed in drop:
        for decision_id in outbox.unsent_on(mirror, typed):
            outbox.withdraw(mirror, decision_id)
        say(f"Withdrew what was staged on {typed}.")
    for typed in retry:
        for decision_id in outbox.unsent_on(mirror, typed, in_conflict=True):
            outbox.restage(mirror, decision_id)


def _confirmed(mirror: "Mirror", entries: list["Outgoing"], dry_run: bool, yes: bool) -> bool:
    for entry in entries:
        _show(entry)
    if dry_run:
        return False
    from triage_tui.tracker.connection import require_key

    require_key()
    ready = sum(entry.is_ready for entry in entries)
    question = f"Send {counted(ready, 'decision')} to {mirror.meta('bugzilla_url')}?"
    if ready and not yes and not _ask(question):
        raise TriageError("Nothing was sent. Confirm at the prompt, or add --yes.")
    return True


def _show(entry: "Outgoing") -> None:
    print(one_line(f"{entry.name}: {entry.effect}"))
    for report in filter(None, (entry.report, entry.other)):
        print(f"    {report.id} {'(private) ' * report.is_private}{one_line(report.summary)}")
    for line in printable(entry.comment).splitlines():
        print(f"    > {line}".rstrip())
    for warning in entry.warnings:
        print(f"    ! {one_line(warning)}")


def _ask(question: str) -> bool:
    print(f"{printable(question)} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin is not None and sys.stdin.readline().strip().lower() in ("y", "yes")


def _send(mirror: "Mirror", entries: list["Outgoing"], link_private: bool, *, may_ask: bool) -> None:
    from triage_tui.tracker.push import Fate, push

    may_expose = [
        entry.decision.tag
        for entry in entries
        if entry.exposure
        and entry.is_ready
        and (link_private or (may_ask and _ask(f"{entry.exposure} Send it?")))
    ]
    results = []
    with progress_bar() as progress:
        for result in push(mirror, entries, may_expose, progress):
            print(one_line(str(result)), flush=True)
            results.append(result)
    if any(result.fate is Fate.CONFLICT for result in results):
        say("Look at each conflict, then stand by the decision (--retry ID) or withdraw it (--drop ID).")
    if any(result.fate is Fate.HELD and result.entry.exposure for result in results):
        say("To send a link between a private and a public report, confirm it or add --link-private.")
    if any(result.note for result in results):
        raise typer.Exit(1)


def _export(mirror: "Mirror", as_json: bool, output: Path | None, again: bool, dry_run: bool) -> None:
    from triage_tui.tracker import export, outbox

    entries = outbox.waiting(mirror, exported_too=again)
    ready = [entry for entry in entries if entry.is_ready]
    text = export.render(ready, as_json)
    if output and ready and not dry_run:
        export.write(output, text)
    elif dry_run or not output:
        print(text, end="", flush=True)
    if not ready:
        say("No decision is ready to be written. --again repeats those exported before.")
    elif not dry_run:
        export.mark_exported(mirror, ready)
        say(f"This mirror was made from files, so nothing was sent. Decisions written: {len(ready)}.")
    for entry in entries:
        for warning in entry.warnings:
            say(f"{entry.name}: {warning}")
    if len(ready) < len(entries):
        raise typer.Exit(1)
