"""`triage show`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from triage_tui import times
from triage_tui.cli.common import Home, Json, console, open_mirror, print_json, say
from triage_tui.errors import UnknownReport
from triage_tui.text.safe import one_line, printable

if TYPE_CHECKING:
    from triage_tui.mirror.database import Mirror
    from triage_tui.model import Report

app = typer.Typer()

_FIELDS = ("product", "component", "version", "milestone", "type", "priority", "severity", "platform")


@app.command()
def show(
    context: typer.Context,
    ids: Annotated[list[str], typer.Argument(metavar="ID", help="Numbers, keys such as HDFS-123, or URLs.")],
    history: Annotated[bool, typer.Option("--history", help="Also list the edits of each report.")] = False,
    as_json: Json = False,
    home: Home = None,
) -> None:
    """Print reports with their comments. With --json, one line each, which `import` reads back.

    Example: triage show 812 HDFS-123
    """
    from triage_tui.mirror.reports import load_report
    from triage_tui.sources.dump import to_bug
    from triage_tui.tracker.fetch import find_or_fetch

    shown = 0
    with open_mirror(context, home) as mirror:
        for typed in ids:
            try:
                report = load_report(mirror, find_or_fetch(mirror, typed))
            except UnknownReport as unknown:
                say(f"triage: {unknown}")
                continue
            if as_json:
                print_json(to_bug(report))
            else:
                _print_report(mirror, report, history, is_first=not shown)
            shown += 1
    if shown < len(ids):
        raise typer.Exit(1)


def _print_report(mirror: "Mirror", report: "Report", history: bool, *, is_first: bool) -> None:
    from triage_tui.mirror.names import name_of

    out = console()

    def heading(text: str) -> None:
        out.print(one_line(text), style="bold", soft_wrap=True)

    if not is_first:
        print()
    heading(f"{name_of(report)}: {report.summary}")
    for label, value in _facts(mirror, report):
        if value:
            print(f"  {one_line(label):<13} {one_line(value)}")
    for comment in report.comments:
        print()
        title = f"Comment {comment.count}" if comment.count else "Description"
        heading(_joined(title, comment.creator, _minute(comment.created), "private" * comment.is_private))
        print(printable(comment.text) or "(empty)")
    if history and report.history:
        print()
        heading("History")
        for change in report.history:
            edit = f"{change.field}: {change.removed or '(none)'} -> {change.added or '(none)'}"
            print(one_line(_joined(_minute(change.when), change.who, edit)))


def _facts(mirror: "Mirror", report: "Report") -> Iterator[tuple[str, str]]:
    from triage_tui.mirror.groups import linked_groups
    from triage_tui.mirror.names import link_to, names_of

    group = linked_groups(mirror, [report.id]).get(report.id)
    others = [member for member in group.members if member != report.id] if group else []
    yield "Status", _joined(f"{report.status} {report.resolution}".strip(), "private" * report.is_private)
    yield "Duplicate of", _joined(*names_of(mirror, [report.dupe_of] if report.dupe_of else []))
    yield "Grouped with", _joined(*names_of(mirror, others))
    yield from ((name.capitalize(), getattr(report, name)) for name in _FIELDS)
    yield "System", report.op_sys
    yield "Filed", _joined(_minute(report.created), report.creator)
    yield "Changed", _minute(report.changed)
    yield "Resolved", _minute(report.resolved)
    yield "Assignee", report.assignee
    yield "Keywords", _joined(*report.keywords)
    yield "Flags", _joined(*report.flags)
    yield "Whiteboard", report.whiteboard
    yield "Attachments", _joined(*(attachment.name for attachment in report.attachments))
    yield "Link", link_to(mirror, report)
    for name, value in report.custom.items():
        yield name, _joined(*map(str, value)) if isinstance(value, list) else str(value)


def _minute(moment: int | None) -> str:
    return f"{iso[:10]} {iso[11:16]} UTC" if (iso := times.to_iso(moment)) else ""


def _joined(*parts: str) -> str:
    return ", ".join(filter(None, parts))
