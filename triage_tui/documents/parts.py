"""What a document is made of. Strings are plain text, never markup."""

import math
from collections.abc import Sequence

from msgspec import Struct

MISSING = "n/a"


class Link(Struct, frozen=True):
    """Text that leads to a web page, where `url` is one."""

    text: str
    url: str

    def __str__(self) -> str:
        return self.text

    @property
    def is_web(self) -> bool:
        return self.url.startswith(("http://", "https://"))


Cell = str | int | float | Link | None


class Table(Struct, frozen=True):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]


class Line(Struct, frozen=True):
    """A `guide` is drawn faintly, for comparison."""

    name: str
    xs: Sequence[float]
    ys: Sequence[float]
    guide: bool = False


class LineChart(Struct, frozen=True):
    """The vertical axis is a share, from 0 to 1."""

    title: str
    x_label: str
    x_ticks: Sequence[float]
    lines: Sequence[Line]


class Box(Struct, frozen=True):
    """`marks` are the lower whisker, the three quartiles and the upper whisker."""

    name: str
    marks: Sequence[float]


class BoxChart(Struct, frozen=True):
    """`finding` says in a sentence what the boxes show."""

    title: str
    boxes: Sequence[Box]
    finding: str = ""
    logarithmic: bool = False

    @property
    def ends(self) -> tuple[float, float]:
        return min(box.marks[0] for box in self.boxes), max(box.marks[-1] for box in self.boxes)

    def place(self, value: float) -> float:
        """Where a value lies along the axis, from 0 to 1."""
        low, high, value = (math.log1p(x) if self.logarithmic else x for x in (*self.ends, value))
        return (value - low) / (high - low) if high > low else 0.5


Block = str | Table | LineChart | BoxChart


class Section(Struct, frozen=True):
    title: str
    blocks: Sequence[Block]


class Document(Struct, frozen=True):
    title: str
    sections: Sequence[Section]
    introduction: str = ""


def cell_text(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{cell:.3f}" if abs(cell) < 10 else f"{cell:,.1f}"
    return MISSING if cell is None else str(cell)
