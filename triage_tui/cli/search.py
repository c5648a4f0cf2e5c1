"""`triage search`"""

from typing import Annotated

import typer

from triage_tui.cli.common import Home, Json, open_mirror, print_json, progress_bar, say
from triage_tui.text.phrases import EMPTY_MIRROR, counted

app = typer.Typer()
_PAGE = 2000


# An unknown option is a search term, as in `triage search crash -is:open`.
@app.command(context_settings={"ignore_unknown_options": True})
def search(
    context: typer.Context,
    query: Annotated[list[str] | None, typer.Argument(help="Words and filters.")] = None,
    queue: Annotated[str | None, typer.Option(help="Search within this queue, such as Untriaged.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Print no more than this. Default: all.")] = None,
    as_json: Json = False,
    home: Home = None,
) -> None:
    """Search every report and comment, open or closed.

    Filters: product:, component:, status:, resolution:, version:, severity:, reporter:, keyword:,
    is:open, is:likely, has:trace, created:>=2024-03, within:14d, sort:newest and more.
    A leading minus negates, and a comma means "or". With --json, one report per line.

    Example: triage search 'crash "network share" is:open has:trace -component:Printing'
    """
    from triage_tui import times
    from triage_tui.decisions.desk import Desk
    from triage_tui.decisions.queues import search_within
    from triage_tui.mirror.names import name_of
    from triage_tui.mirror.reports import load_headers
    from triage_tui.text.safe import one_line

    if query is None and queue is None:
        raise typer.BadParameter("Give words or filters to search for, or --queue.")
    with open_mirror(context, home) as mirror:
        wanted = search_within(mirror, queue, " ".join(query or ()))
        for note in wanted.notes:
            say(note)
        with progress_bar() as progress:
            ids = Desk(mirror, progress=progress).find_all(wanted)
        shown = ids[:limit]
        for start in range(0, len(shown), _PAGE):
            page = shown[start : start + _PAGE]
            reports = load_headers(mirror, page)
            for report in filter(None, map(reports.get, page)):
                if as_json:
                    fields = ("id", "summary", "status", "resolution", "product", "component")
                    names = {"name": name_of(report), "creation_time": times.to_iso(report.created)}
                    print_json({field: getattr(report, field) for field in fields} | names)
                else:
                    state = one_line(report.resolution or report.status)
                    filed = times.to_date(report.created)
                    print(f"{name_of(report):>8}  {filed:10}  {state:12}  {one_line(report.summary)}")
        if not mirror.revision:
            say(EMPTY_MIRROR)
        total = counted(len(ids), "report")
        say(total if len(shown) == len(ids) else f"{len(shown):,} of {total}")
