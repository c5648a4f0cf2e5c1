"""Markdown. Of a chart only its finding is kept, since tables hold its figures."""

import html
import re
from urllib.parse import quote

from triage_tui.documents.parts import BoxChart, Cell, Document, Link, Table, cell_text
from triage_tui.text.safe import one_line

# Inline markup, and what turns bare text into a link.
_ACTIVE = re.compile(r"[\\`*_\[\]|~$]|:(?=//)|(?<=www)\.|@(?!\d+\b)", re.IGNORECASE)
_BLOCK_START = re.compile(r"^(\d*)([-+#=.)])")


def to_markdown(document: Document) -> str:
    pieces = [f"# {_inline(document.title)}", _paragraph(document.introduction)]
    for section in document.sections:
        pieces.append(f"## {_inline(section.title)}")
        for block in section.blocks:
            if isinstance(block, str):
                pieces.append(_paragraph(block))
            elif isinstance(block, BoxChart):
                pieces.append(_paragraph(block.finding))
            elif isinstance(block, Table):
                pieces += [block.title and f"### {_inline(block.title)}", _table(block)]
    return "\n\n".join(filter(None, pieces)) + "\n"


def _table(table: Table) -> str:
    rows = [table.header, ["---"] * len(table.header), *table.rows]
    return "\n".join(f"| {' | '.join(map(_cell, row))} |" for row in rows)


def _cell(cell: Cell) -> str:
    text = _inline(cell_text(cell))
    return f"[{text}]({quote(cell.url, safe=':/?=&%#')})" if isinstance(cell, Link) and cell.is_web else text


def _paragraph(text: str) -> str:
    return _BLOCK_START.sub(r"\1\\\2", _inline(text))


def _inline(text: str) -> str:
    return _ACTIVE.sub(r"\\\g<0>", html.escape(one_line(text), quote=False))
