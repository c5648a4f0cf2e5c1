"""Stack frames as the cells of a diff."""

from rich.text import Text

from triage_tui.decisions.comparison import Thread
from triage_tui.tui.text import line


def aligned_frames(left: Thread | None, right: Thread | None) -> list[tuple[Text, str, Text]]:
    """Between each row's cells stands = for a shared frame, - for left only, or + for right only."""
    from triage_tui.traces.alignment import align

    rows = []
    left_depth = right_depth = 0
    for row in align(left.trace.frames if left else (), right.trace.frames if right else ()):
        sign = " " if not (left and right) else "=" if row.same else "+" if row.left is None else "-"
        rows.append((_cell(left_depth, row.left, sign), sign, _cell(right_depth, row.right, sign)))
        left_depth += row.left is not None
        right_depth += row.right is not None
    return rows


def thread_title(thread: Thread | None) -> Text:
    if thread is None:
        return Text("no trace", "muted")
    source = "crash signature" if thread.source == "signature" else thread.source
    return line(" · ".join(filter(None, (thread.trace.label, source))), "muted")


def keep_end(cell: Text, width: int) -> Text:
    """A long frame loses its start, because the function's own name comes last."""
    number = cell.plain.find(" ") + 1
    excess = cell.cell_len - width
    return cell if excess <= 0 else Text.assemble(cell[:number], "…", cell[number + excess + 1 :])


def _cell(depth: int, frame: str | None, sign: str) -> Text:
    if frame is None:
        return Text()
    return Text.assemble((f"#{depth} ", "muted"), line(frame, "good" if sign == "=" else ""))
