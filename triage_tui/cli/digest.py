"""`triage digest`: likely duplicates among the new reports, for cron."""

import sys
from typing import Annotated

import typer

from triage_tui.cli.common import Home, open_mirror, print_json, progress_bar
from triage_tui.cli.output import Format, FormatOption, print_document, print_file

app = typer.Typer()


@app.command()
def digest(
    context: typer.Context,
    home: Home = None,
    since: Annotated[
        str | None,
        typer.Option(
            metavar="WHEN", help="From a date, or a time ago such as 7d. The next digest is unaffected."
        ),
    ] = None,
    form: FormatOption = Format.TABLE,
    min_confidence: Annotated[
        float | None,
        typer.Option(min=0, max=1, help="List candidates from this chance up. Default: strong ones."),
    ] = None,
    private: Annotated[bool, typer.Option("--private", help="Include the text of private reports.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Leave these reports for the next digest too.")
    ] = False,
) -> None:
    """List the likely duplicates among the reports that are new since the last digest.

    The first digest covers the tracker's last 14 days. It prints nothing when there is nothing.

    Example: triage sync && triage digest --format markdown
    """
    from triage_tui.decisions.digest import make_digest, new_reports, parse_since, save_bookmark
    from triage_tui.decisions.digest_views import digest_csv, digest_page, digest_text
    from triage_tui.ranking.confidence import STRONG

    with open_mirror(context, home) as mirror:
        ids, bookmark = new_reports(mirror, None if since is None else parse_since(since))
        with progress_bar() as progress:
            least = STRONG if min_confidence is None else min_confidence
            found = make_digest(mirror, ids, least, with_private=private, progress=progress)
        if found.reports and form is Format.JSON:
            print_json(found)
        elif found.reports and form is Format.CSV:
            print_file(digest_csv(found))
        elif found.reports:
            print_document(digest_text(found) if form is Format.TABLE else digest_page(found), form)
        sys.stdout.flush()
        if since is None and not dry_run:
            save_bookmark(mirror, bookmark)
