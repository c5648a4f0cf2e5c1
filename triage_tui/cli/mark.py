"""`triage mark` and `triage decisions`"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from triage_tui.cli.common import Home, Json, open_mirror, print_json, say
from triage_tui.text.phrases import counted
from triage_tui.text.safe import one_line

if TYPE_CHECKING:
    from triage_tui.mirror.database import Mirror
    from triage_tui.model import Decision

app = typer.Typer()
decisions = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
app.add_typer(decisions, name="decisions")


@app.command()
def mark(
    context: typer.Context,
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="Numbers, keys or URLs.")],
    duplicate_of: Annotated[str | None, typer.Option(metavar="ID", help="Stage them as duplicates.")] = None,
    not_duplicate_of: Annotated[
        str | None, typer.Option(metavar="ID", help="Never offer this again.")
    ] = None,
    related_to: Annotated[str | None, typer.Option(metavar="ID", help="Related, but distinct.")] = None,
    new: Annotated[bool, typer.Option("--new", help="Each is a bug of its own.")] = False,
    snooze: Annotated[
        str | None, typer.Option(metavar="UNTIL", help="A length (3d), a date, or `activity`.")
    ] = None,
    note: Annotated[str | None, typer.Option(metavar="TEXT", help="Add a local note.")] = None,
    action: Annotated[
        str | None, typer.Option(metavar="NAME[=ANSWER]", help="Stage confirm, need_info, move=COMPONENT...")
    ] = None,
    comment: Annotated[str, typer.Option(metavar="TEXT", help="Goes with --duplicate-of.")] = "",
    home: Home = None,
) -> None:
    """Record one verdict on reports, as one step that `triage decisions undo` takes back.

    Nothing reaches the tracker until `triage push`.

    Example: triage mark 8123 8125 --duplicate-of 7710
    """
    given = (duplicate_of, not_duplicate_of, related_to, new or None, snooze, note, action)
    if sum(option is not None for option in given) != 1:
        raise typer.BadParameter("Give exactly one verdict, such as --duplicate-of ID or --new.")
    if comment and duplicate_of is None:
        raise typer.BadParameter("--comment goes with --duplicate-of. For a local note, use --note.")
    from triage_tui.decisions import actions, verdicts
    from triage_tui.decisions.settings import load_settings
    from triage_tui.mirror.reports import load_report
    from triage_tui.model import Verdict
    from triage_tui.tracker.fetch import find_or_fetch

    with open_mirror(context, home) as mirror:
        found = dict.fromkeys(find_or_fetch(mirror, typed) for typed in ids)
        reports = [load_report(mirror, report_id) for report_id in found]
        if duplicate_of is not None:
            batch = verdicts.mark_duplicates(mirror, reports, find_or_fetch(mirror, duplicate_of), comment)
        elif (other := not_duplicate_of or related_to) is not None:
            verdict = Verdict.NOT_DUPLICATE if not_duplicate_of else Verdict.RELATED
            batch = verdicts.mark(mirror, reports, verdict, other_id=find_or_fetch(mirror, other))
        elif snooze is not None:
            batch = verdicts.mark(mirror, reports, Verdict.SNOOZE, until=verdicts.snooze_end(snooze))
        elif note is not None:
            batch = verdicts.mark(mirror, reports, Verdict.NOTE, comment=note)
        elif action is not None:
            name, _, answer = action.partition("=")
            chosen = actions.find_action(load_settings(mirror.home), name)
            batch = actions.stage_action(mirror, chosen, reports, answer)
        elif new:
            batch = verdicts.mark(mirror, reports, Verdict.NEW)
        else:
            raise typer.BadParameter("The other report's ID is empty.")
        _report(mirror, batch)


@decisions.callback()
def decisions_help() -> None:
    """List, undo, export and restore your decisions.

    Example: triage decisions list
    """


@decisions.command("list")
def list_decisions(
    context: typer.Context,
    everything: Annotated[bool, typer.Option("--all", help="Include those that were undone.")] = False,
    as_json: Json = False,
    home: Home = None,
) -> None:
    """List decisions, oldest first, each with its number.

    Example: triage decisions list --json
    """
    from triage_tui import times
    from triage_tui.decisions.history import summarise
    from triage_tui.mirror.decisions import load_decisions

    with open_mirror(context, home) as mirror:
        found = load_decisions(mirror, "1" if everything else "stage != 'undone'")
        for decision in found:
            if as_json:
                print_json(decision)
            else:
                summary = one_line(summarise(mirror, [decision]))
                print(f"{decision.id:>5}  {times.to_date(decision.created)}  {summary}")
        if not found:
            say("There are no decisions yet.")


@decisions.command()
def undo(
    context: typer.Context,
    number: Annotated[int | None, typer.Argument(min=1, max=2**62, help="Default: the latest.")] = None,
    home: Home = None,
) -> None:
    """Undo a decision that has not been sent, with those made in the same step.

    Example: triage decisions undo 12
    """
    from triage_tui.decisions import history

    with open_mirror(context, home) as mirror:
        _report(mirror, history.undo(mirror, number))


@decisions.command()
def export(context: typer.Context, home: Home = None) -> None:
    """Print every decision as JSON, for a backup or another machine.

    Example: triage decisions export > decisions.json
    """
    from triage_tui.decisions.backup import export_decisions

    with open_mirror(context, home) as mirror:
        print(export_decisions(mirror), end="")


@decisions.command()
def restore(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="From `triage decisions export`; - is standard input.")],
    home: Home = None,
) -> None:
    """Add exported decisions to the mirror. Restoring twice is harmless.

    Example: triage decisions restore decisions.json
    """
    from triage_tui.decisions.backup import restore_decisions
    from triage_tui.sources.decoding import decode_text

    text = decode_text(sys.stdin.buffer.read() if str(file) == "-" else file.read_bytes())
    with open_mirror(context, home) as mirror:
        restored, known = restore_decisions(mirror, text)
    say(f"Restored {counted(restored, 'decision')}; the mirror had {known:,} already.")


def _report(mirror: "Mirror", batch: "list[Decision]") -> None:
    from triage_tui.decisions.history import cautions, summarise

    for decision in batch:
        print(one_line(summarise(mirror, [decision])))
    for caution in cautions(mirror, batch):
        say(caution)
