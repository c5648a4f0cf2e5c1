"""`triage sync`"""

from datetime import datetime
from typing import Annotated

import typer

from triage_tui import times
from triage_tui.cli.common import Home, NoTrain, open_mirror, progress_bar, say

app = typer.Typer()


def _names(option: str, help: str) -> typer.models.OptionInfo:
    found: typer.models.OptionInfo = typer.Option(option, metavar="NAME", help=f"{help} Repeatable.")
    return found


@app.command()
def sync(
    context: typer.Context,
    url: Annotated[str | None, typer.Argument(help="Any address on the Bugzilla. Needed once.")] = None,
    products: Annotated[list[str] | None, _names("--product", "Mirror and triage this product.")] = None,
    components: Annotated[list[str] | None, _names("--component", "Only this component of it.")] = None,
    also_products: Annotated[
        list[str] | None,
        _names("--also-product", "Mirror this product for its masters, without triaging it."),
    ] = None,
    since: Annotated[
        datetime | None,
        typer.Option(
            formats=["%Y-%m-%d", "%Y-%m", "%Y"], metavar="DATE", help="Only reports filed since then."
        ),
    ] = None,
    replace_filter: Annotated[
        bool, typer.Option("--replace-filter", help="Forget the stored filter instead of adding to it.")
    ] = False,
    reconcile: Annotated[
        bool, typer.Option("--reconcile", help="Look for deleted, moved and private reports now.")
    ] = False,
    prune: Annotated[bool, typer.Option("--prune", help="Remove vanished reports, however many.")] = False,
    anonymous: Annotated[
        bool, typer.Option("--anonymous", help="Go on without the key, and drop all that is private.")
    ] = False,
    moved: Annotated[bool, typer.Option("--moved", help="URL is the same tracker's new address.")] = False,
    no_train: NoTrain = False,
    home: Home = None,
) -> None:
    """Mirror a Bugzilla, newest reports first. Later runs need no arguments.

    The API key, if any, comes from $BUGZILLA_API_KEY. An interrupted sync goes on where it stopped.

    Example: triage sync https://bugzilla.example.org --product Foo
    """
    from triage_tui.tracker import sync as job

    options = job.Options(
        products=products or (),
        components=components or (),
        also_products=also_products or (),
        since=times.from_datetime(since) if since else None,
        replace_filter=replace_filter,
        reconcile=reconcile,
        prune=prune,
        anonymous=anonymous,
        moved=moved,
    )
    with open_mirror(context, home) as mirror, progress_bar() as progress:
        try:
            outcome = job.sync(mirror, url, options, train=not no_train, progress=progress)
        except KeyboardInterrupt:
            say("Stopped. What was fetched is kept, and `triage sync` goes on from there.")
            raise
    for line in (outcome.summary, *outcome.notes):
        say(line)
