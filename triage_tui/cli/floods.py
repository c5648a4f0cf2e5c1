"""`triage floods`"""

import shlex
from typing import Annotated

import typer

from triage_tui.cli.common import Home, Json, open_mirror, print_json, progress_bar, say
from triage_tui.text.phrases import EMPTY_MIRROR

app = typer.Typer()


@app.command(context_settings={"ignore_unknown_options": True})
def floods(
    context: typer.Context,
    query: Annotated[list[str] | None, typer.Argument(help="A search. Default: the untriaged queue.")] = None,
    as_json: Json = False,
    home: Home = None,
) -> None:
    """Group the open reports that look like one problem.

    [x] marks a strong match of the master. Each flood ends with the `triage mark` command that
    stages those; this command stores nothing. With --json, one flood per line.

    Example: triage floods has:trace within:90d
    """
    from triage_tui.decisions.desk import Desk
    from triage_tui.decisions.floods import find_floods
    from triage_tui.decisions.queues import UNTRIAGED, search_within
    from triage_tui.mirror.names import name_of
    from triage_tui.mirror.reports import load_headers
    from triage_tui.text.safe import one_line

    with open_mirror(context, home) as mirror:
        search = search_within(mirror, None if query else UNTRIAGED, " ".join(query or ()))
        for note in search.notes:
            say(note)
        with progress_bar() as progress:
            found = find_floods(Desk(mirror, progress=progress), search)
        for flood in found:
            if as_json:
                print_json(flood)
                continue
            reports = load_headers(mirror, flood.members)
            print(f"{len(flood.members):,} {'crashes' if flood.is_crash else 'reports'}")
            for report in filter(None, map(reports.get, flood.members)):
                role = (
                    "master"
                    if report.id == flood.master
                    else "[x]"
                    if report.id in flood.preselected
                    else "[ ]"
                )
                print(f"  {role:6} {name_of(report):>8}  {one_line(report.summary)}")
            if flood.preselected:
                names = [name_of(reports[member]) for member in flood.preselected]
                words = [*names, "--duplicate-of", name_of(reports[flood.master])]
                print(f"  triage mark {one_line(shlex.join(words))}")
        if not found:
            say(f"No flood among: {search.text}" if mirror.revision else EMPTY_MIRROR)
