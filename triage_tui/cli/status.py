"""`triage status`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import typer

from triage_tui import times
from triage_tui.cli.common import Home, Json, open_mirror, print_json, say
from triage_tui.text.phrases import EMPTY_MIRROR
from triage_tui.text.safe import one_line

if TYPE_CHECKING:
    from triage_tui.mirror.status import Status

app = typer.Typer()

_TIMES = ("oldest", "newest", "synced", "trained_at")


@app.command()
def status(context: typer.Context, as_json: Json = False, home: Home = None) -> None:
    """Show what the mirror holds, what is staged and what is trained.

    Example: triage status --json
    """
    from msgspec.structs import asdict

    from triage_tui.mirror.status import status_of

    with open_mirror(context, home) as mirror:
        found = status_of(mirror)
    if as_json:
        print_json(asdict(found) | {name: times.to_iso(getattr(found, name)) for name in _TIMES})
        return
    for label, value in _rows(found):
        print(f"{label:<11} {one_line(value)}")
    if not found.reports:
        say(EMPTY_MIRROR)


def _rows(found: "Status") -> Iterator[tuple[str, str]]:
    yield "Mirror", found.home
    if found.tracker:
        yield "Tracker", found.tracker
    yield "Reports", f"{found.reports:,} ({found.open:,} open)"
    if found.oldest:
        undated = f" ({found.undated:,} without a date)" if found.undated else ""
        yield "Filed", f"{times.to_date(found.oldest)} to {times.to_date(found.newest)}{undated}"
    links = f" ({found.linked:,} with a master id, {found.with_master:,} with the master in the mirror)"
    yield "Duplicates", f"{found.duplicates:,}{links if found.duplicates else ''}"
    conflicts = f", {found.conflicts:,} in conflict" if found.conflicts else ""
    yield "Decisions", f"{found.decisions:,} ({found.staged:,} staged{conflicts})"
    yield "Synced", _ago(found.synced)
    yield (
        "Trained",
        f"{', '.join(found.trained)}, {_ago(found.trained_at)}"
        if found.trained
        else "nothing: the rankers use shipped weights",
    )


def _ago(moment: int | None) -> str:
    return "never" if moment is None else f"{times.span(times.now() - moment)} ago"
