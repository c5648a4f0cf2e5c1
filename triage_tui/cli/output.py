"""What the commands that produce a document share: its formats, and where it goes."""

import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from triage_tui.cli.common import console

if TYPE_CHECKING:
    from triage_tui.documents.parts import Document


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "markdown"
    HTML = "html"


FormatOption = Annotated[
    Format, typer.Option("--format", case_sensitive=False, help="How to print the result.")
]


def print_document(document: "Document", form: Format) -> None:
    if form is Format.HTML:
        from triage_tui.documents.html import to_html

        print_file(to_html(document))
    elif form is Format.MARKDOWN:
        from triage_tui.documents.markdown import to_markdown

        print_file(to_markdown(document))
    else:
        from triage_tui.documents.terminal import to_terminal

        console().print(to_terminal(document))


def print_file(content: str) -> None:
    """In UTF-8 whatever the locale, since it is meant to be saved."""
    sys.stdout.buffer.write(content.encode())
    sys.stdout.buffer.flush()
