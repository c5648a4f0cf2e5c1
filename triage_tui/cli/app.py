"""The `triage` command: gathers the subcommands, and maps failures to exit codes."""

import os
import sqlite3
import sys
from importlib import import_module
from io import TextIOWrapper
from typing import Annotated

import typer

from triage_tui.cli.common import Home, home_folder, say
from triage_tui.errors import TriageError

# Each module has a Typer `app` with its commands. The order is that of `--help`.
_COMMAND_MODULES = (
    "demo",
    "importing",
    "sync",
    "status",
    "show",
    "search",
    "similar",
    "trace",
    "mark",
    "floods",
    "push",
    "digest",
    "train",
    "embed",
    "report",
)

# Typer's own tracebacks can print local variables, and those may hold an API key.
app = typer.Typer(pretty_exceptions_enable=False, rich_markup_mode=None)
for _module in _COMMAND_MODULES:
    app.add_typer(import_module(f"triage_tui.cli.{_module}").app)


@app.callback(invoke_without_command=True)
def triage(
    context: typer.Context,
    home: Home = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Find duplicate bug reports. Without a command, open the triage screen.

    Example: triage --home ~/mirrors/firefox
    """
    context.obj = home
    if version:
        from importlib.metadata import version as installed

        print(f"triage {installed('triage-tui')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        from triage_tui.cli.screen import open_screen

        open_screen(home_folder(context, home))


def main() -> None:
    # The matrices are small: BLAS threads cost start-up time and gain nothing.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            # Writing through lets Typer meet a closed pipe, which it handles, before Python's exit does.
            stream.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        app(prog_name="triage")
    except (TriageError, OSError, sqlite3.Error) as failure:
        from triage_tui.failures import explain

        say(f"triage: {explain(failure)}")
        sys.exit(1)
