"""CSV that a spreadsheet will not run."""

import csv
import io
from collections.abc import Iterable

from triage_tui.documents.parts import Cell
from triage_tui.text.safe import printable

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def to_csv(header: Iterable[str], rows: Iterable[Iterable[Cell]]) -> str:
    """Numbers stay numbers and None is empty. Text that looks like a formula gets a leading apostrophe."""
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(map(_inert, header))
    writer.writerows(map(_inert, row) for row in rows)
    return out.getvalue()


def _inert(cell: Cell) -> Cell:
    if cell is None or isinstance(cell, int | float):
        return cell
    text = printable(str(cell))
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) or text.startswith("\t") else text
