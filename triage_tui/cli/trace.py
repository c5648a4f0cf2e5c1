"""`triage trace`: the stack traces found in a text."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from triage_tui.cli.common import Home, Json, print_json, say
from triage_tui.text.safe import one_line

app = typer.Typer()


@app.command()
def trace(
    file: Annotated[Path, typer.Argument(help="A text or log, which may be compressed. - is stdin.")],
    as_json: Json = False,
    home: Home = None,
) -> None:
    """Show the stack traces in a file, the one that crashed first. Needs no mirror.

    Example: triage trace backtrace.txt
    """
    from triage_tui.traces.attachments import read_text
    from triage_tui.traces.extract import find_traces

    with sys.stdin.buffer if str(file) == "-" else file.open("rb") as stream:
        traces = find_traces(read_text(stream))
    if as_json:
        print_json({"traces": traces})
        return
    if not traces:
        say("No stack trace with named frames was found.")
    for number, found in enumerate(traces, 1):
        print(one_line(f"Trace {number} of {len(traces)} ({found.dialect}) {found.label}"))
        for depth, frame in enumerate(found.frames):
            print(f"{depth:>4}  {one_line(frame)}")
