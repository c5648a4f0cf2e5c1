"""What commands share: options, output and progress. Results go to stdout, all else to stderr.

Commands import the core inside their functions, so that each pays only for what it uses.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from triage_tui.progress import Progress
from triage_tui.text.safe import printable

if TYPE_CHECKING:
    from rich.console import Console

    from triage_tui.mirror.database import Mirror

Home = Annotated[
    Path | None,
    typer.Option(help="The mirror's folder. Default: $TRIAGE_HOME, else the platform's data folder."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
NoTrain = Annotated[bool, typer.Option("--no-train", help="Do not refit the rankers afterwards.")]


def home_folder(context: typer.Context, home: Path | None) -> Path:
    """`--home` may stand before or after the command's name."""
    from triage_tui.mirror.database import default_home

    return (home or context.find_root().obj or default_home()).expanduser()


def open_mirror(context: typer.Context, home: Path | None) -> "Mirror":
    from triage_tui.mirror.database import Mirror

    return Mirror(home_folder(context, home))


def console(*, stderr: bool = False) -> "Console":
    """Prints strings literally. Tracker text still needs `text.safe`."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def print_json(value: Any) -> None:
    """One line of ASCII, so that no control character reaches a terminal."""
    import json

    import msgspec

    print(json.dumps(msgspec.to_builtins(value), allow_nan=False))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar per stage, with rate and time left. Nothing unless stderr is a terminal."""
    if not sys.stderr.isatty():
        yield lambda stage, done, total: None
        return
    from rich import progress as bars

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(show_speed=True),
        bars.TextColumn("{task.fields[rate]}"),
        bars.TimeRemainingColumn(),
    )
    with bars.Progress(*columns, console=console(stderr=True), transient=True) as display:
        tasks: dict[str, bars.TaskID] = {}

        def show(stage: str, done: int, total: int | None) -> None:
            if stage not in tasks:
                tasks[stage] = display.add_task(printable(stage), total=total, rate="")
            speed = display.tasks[tasks[stage]].speed
            display.update(tasks[stage], completed=done, total=total, rate=f"{speed:,.0f}/s" if speed else "")

        yield show
