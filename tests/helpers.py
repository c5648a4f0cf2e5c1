"""Builders and runners that tests share."""

import io
import os
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import pytest

from triage_tui import times
from triage_tui.cli.app import main
from triage_tui.model import Comment

START = times.from_iso("2024-01-01T00:00:00Z")
DATA = Path(os.environ.get("TRIAGE_DATA", Path(__file__).parents[2] / "shared" / "data"))
needs_data = pytest.mark.skipif(not DATA.exists(), reason="the public data sets are absent")


def day(number):
    return START + int(number * times.DAY)


def record(report_id, summary, description="", **fields):
    """An open report, filed on the day of its id unless `created` says otherwise."""
    created = fields.setdefault("created", day(report_id))
    comments = [Comment(0, description, fields.get("creator", ""), created), *fields.pop("replies", ())]
    defaults = {"status": "NEW", "resolution": "", "changed": created}
    if fields.get("dupe_of"):
        defaults |= {"status": "RESOLVED", "resolution": "DUPLICATE"}
    return {"id": report_id, "summary": summary, "comments": comments, **defaults, **fields}


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


def triage(*words, stdin=b""):
    """Run the command in this process."""
    out, err = (io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True) for _ in range(2))
    with (
        patch.object(sys, "argv", ["triage", *map(str, words)]),
        patch.object(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin)), encoding="utf-8")),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as stopped,
    ):
        main()
    return Outcome(stopped.value.code, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())
