"""`triage import`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from triage_tui.cli.common import Home, Json, NoTrain, open_mirror, print_json, progress_bar, say
from triage_tui.errors import TriageError
from triage_tui.text.safe import printable

if TYPE_CHECKING:
    from triage_tui.sources.reading import Options

app = typer.Typer()


@app.command("import")
def import_(
    context: typer.Context,
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE",
            readable=False,
            help="Exports, plain or gzipped; folders; - for standard input.",
        ),
    ],
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FIELD=HEADER", help="The CSV column of a field, as in summary=Subject. Repeatable."
        ),
    ] = None,
    date_order: Annotated[
        Literal["dmy", "mdy"] | None,
        typer.Option(
            help="Whether 03/04/2021 has the day or the month first, where the file does not show it."
        ),
    ] = None,
    timezone: Annotated[
        str | None,
        typer.Option(
            metavar="ZONE", help="The zone of times that have none, as in Europe/Paris. Default: UTC."
        ),
    ] = None,
    encoding: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="For files that are not Unicode or Windows-1252, as in shift_jis."),
    ] = None,
    same_tracker: Annotated[
        bool,
        typer.Option(
            "--same-tracker", help="Overwrite reports even if the files look like another tracker's."
        ),
    ] = False,
    no_train: NoTrain = False,
    as_json: Json = False,
    home: Home = None,
) -> None:
    """Add or update reports from Bugzilla, Jira, GitHub or CSV exports.

    The format is told from the content. Bad records are named and the good ones kept; the exit
    status is then 1.

    Example: triage import bugs.jsonl.gz
    """
    from triage_tui.ranking.upkeep import indexing_alongside, refresh
    from triage_tui.tracker.importing import import_files

    options = _options(column or [], date_order, timezone, encoding)
    with open_mirror(context, home) as mirror:
        with progress_bar() as progress, indexing_alongside(mirror, progress):
            outcome = import_files(
                mirror, files, options=options, same_tracker=same_tracker, progress=progress, tell=say
            )
        remarks = outcome.remarks(mirror)
        if as_json:
            print_json(outcome.as_dict() | {"remarks": remarks})
        else:
            print(printable(outcome.headline()), flush=True)
            for remark in remarks:
                say(remark)
        if outcome.stored or outcome.replies:
            with progress_bar() as progress:
                refresh(mirror, progress, train=not no_train)
    if not outcome.is_complete:
        raise typer.Exit(1)


def _options(columns: list[str], order: str | None, zone: str | None, encoding: str | None) -> "Options":
    from triage_tui.sources.columns import parse_columns
    from triage_tui.sources.dates import DateOrder, zone_named
    from triage_tui.sources.decoding import encoding_named
    from triage_tui.sources.reading import Options

    try:
        return Options(
            columns=parse_columns(columns),
            date_order=DateOrder(order) if order else None,
            zone=zone_named(zone) if zone else None,
            encoding=encoding_named(encoding) if encoding else None,
        )
    except TriageError as fault:
        raise typer.BadParameter(str(fault)) from None
