"""`triage demo`: the triage screen on the bundled sample."""

from typing import Annotated

import typer

from triage_tui.cli.common import Home, home_folder, progress_bar

app = typer.Typer()


@app.command()
def demo(
    context: typer.Context,
    home: Home = None,
    reset: Annotated[bool, typer.Option("--reset", help="Forget what was decided in the demo.")] = False,
    path: Annotated[
        bool, typer.Option("--path", help="Print the demo's folder, for --home, instead of opening it.")
    ] = False,
) -> None:
    """Open the triage screen on a synthetic sample tracker.

    The demo keeps a mirror of its own, in the subfolder `demo`, and leaves yours alone.

    Example: triage demo
    """
    from triage_tui.demo import prepare

    folder = home_folder(context, home) / "demo"
    with progress_bar() as progress:
        prepare(folder, progress, reset=reset)
    if path:
        print(folder)
    else:
        from triage_tui.cli.screen import open_screen

        open_screen(folder)
