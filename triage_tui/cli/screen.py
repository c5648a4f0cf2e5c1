"""Open the triage screen."""

import sys
from pathlib import Path

import typer

from triage_tui.errors import TriageError


def open_screen(home: Path) -> None:
    if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr)):
        raise TriageError(
            "The triage screen needs a terminal. In a script or a pipe, use `triage search`,"
            " `triage similar` or `triage digest`; `triage --help` lists every command."
        )
    from triage_tui.tui.tuning import favour_latency

    favour_latency()
    from triage_tui.tui.app import TriageApp

    app = TriageApp(home)
    app.run()
    if app.return_code:
        raise typer.Exit(app.return_code)
