"""One self-contained HTML page, with its charts as inline SVG."""

from itertools import groupby

from jinja2 import Environment, PackageLoader, StrictUndefined

from triage_tui.documents.parts import Document, cell_text
from triage_tui.text.safe import printable


def to_html(document: Document) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "cell_text": cell_text,
        "kind": _kind,
        "runs": lambda blocks: groupby(blocks, _kind),
    }
    return printable(environment.get_template("page.html").render(document=document))


def _kind(part: object) -> str:
    return type(part).__name__
