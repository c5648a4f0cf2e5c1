"""`triage import`."""

from pathlib import Path

import typer

from triage_tui.cli.common import Home, NoTrain, open_mirror, say

app = typer.Typer()


@app.command("import")
def import_(context: typer.Context, files: list[Path], no_train: NoTrain = False, home: Home = None) -> None:
    """Add or update reports from export files.

    Example: triage import bugs.jsonl.gz
    """
    from triage_tui.tracker.importing import import_files

    with open_mirror(context, home) as mirror:
        say(str(dict(import_files(mirror, files))))
