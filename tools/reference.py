"""Write docs/commands.md from the commands' own help: `python -m tools.reference`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from triage_tui.cli.app import app

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
INTRODUCTION = """\
# Commands

Generated from the code by `python -m tools.reference`.

The mirror lives in `--home DIR`, else `$TRIAGE_HOME`, else the platform's data folder; one mirror holds one
tracker. Results go to stdout, progress and messages to stderr. The exit status is 0 on success, 1 when the
job failed or input was refused, and 2 for wrong usage. An id is a number, a key such as `HDFS-123`, `#123` or
the report's URL.
"""


def helps(command: Any, parent: Any = None, name: str = "triage") -> Iterator[tuple[str, str]]:
    """Each command's full name and its `--help`."""
    context = command.context_class(command, parent, name, terminal_width=100, max_content_width=100)
    yield context.command_path, command.get_help(context)
    for child_name, child in getattr(command, "commands", {}).items():
        yield from helps(child, context, child_name)


def page() -> str:
    sections = (f"## {name}\n\n```text\n{text}\n```\n" for name, text in helps(typer.main.get_command(app)))
    return "\n".join([INTRODUCTION, *sections])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
