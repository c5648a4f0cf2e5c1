"""A flood laid out for review: what sets each member apart from the master, and other possible masters."""

import re
from itertools import groupby

import numpy as np
from msgspec import Struct

from triage_tui.decisions.desk import Desk
from triage_tui.decisions.floods import Flood, profiles_of
from triage_tui.mirror.reports import load_headers, load_report
from triage_tui.model import Report

_COMPARED_FIELDS = ("product", "component", "version", "op_sys", "severity")
_OUTSIDE_MASTERS = 3
_WORD = re.compile(r"(\W*)(\w+)(\W*)")


class Member(Struct):
    """`wording` is the summary in runs, each marked True if the master's summary lacks it."""

    report: Report
    is_outside: bool
    text_likeness: float
    stack_likeness: float | None
    wording: list[tuple[str, bool]]
    other_fields: list[str]


def review(desk: Desk, flood: Flood, master_id: int) -> list[Member]:
    """The members in filing order, then reports outside the flood that could be its master, closed or not."""
    matches = desk.case(flood.master).matches
    suggested = [match.master.id for match in matches if match.master.id not in flood.members]
    profiles = profiles_of(
        desk, list(dict.fromkeys([*flood.members, *suggested[:_OUTSIDE_MASTERS], master_id]))
    )
    master, ids = load_report(desk.mirror, master_id), profiles.ids.tolist()
    likeness = profiles.against_all(np.array([ids.index(master_id)]))
    reports = load_headers(desk.mirror, ids)
    return [
        Member(
            report,
            report.id not in flood.members,
            float(text),
            None if np.isnan(stack) else float(stack),
            wording(report.summary, master.summary),
            [
                value
                for name in _COMPARED_FIELDS
                if (value := getattr(report, name)) and value != getattr(master, name)
            ],
        )
        for report, text, stack in zip(
            map(reports.get, ids), likeness.text[0], likeness.stack[0], strict=True
        )
        if report
    ]


def wording(summary: str, master_summary: str) -> list[tuple[str, bool]]:
    known = set(re.findall(r"\w+", master_summary.casefold()))
    runs = []
    for is_new, words in groupby(_WORD.findall(summary[:1000]), lambda each: each[1].casefold() not in known):
        run = "".join(map("".join, words))
        runs += [(run.rstrip(), is_new), (run[len(run.rstrip()) :], False)]
    return runs
