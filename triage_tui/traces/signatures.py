"""Crash signatures: the top frames of a crash, as a crash server summed them up."""

import re

from triage_tui.model import Crash, Report, Trace
from triage_tui.traces.names import native_name

SIGNATURE = "signature"
FIELDS = ("cf_crash_signature", "cf_crashreport")

_MAX_FIELD = 20_000
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)+)"')
_CODE = re.compile(r"::|[(<]")
# Socorro's words for a crash of which it knows nothing.
_EMPTY = re.compile(r"EMPTY: |\W*$")


def _bracketed(text: str) -> list[str]:
    """Mozilla's `[@ one] [@ two]`, whose entries may hold brackets themselves."""
    entries = (entry.partition("\n")[0] for entry in text.split("[@")[1:])
    return [_up_to_closing_bracket(entry).strip() for entry in entries]


def _trace(signature: str) -> Trace:
    """Parts that name no function, such as "OOM" or "libxul.so@0x1c3f0", stay as they are."""
    parts = (part.strip() for part in signature.split(" | "))
    frames = ((native_name(part) or part) if _CODE.search(part) else part for part in parts if part)
    return Trace(tuple(frames), SIGNATURE, signature)


def signature_crashes(report: Report) -> list[Crash]:
    """One crash per signature in the crash fields or the summary, dated by the history."""
    values = {field: report.custom[field] for field in FIELDS if report.custom.get(field)}
    if "[@" in report.summary:
        values["summary"] = report.summary
    appeared: dict[str, int] = {}
    for field, value in values.items():
        for signature in _entries(value):
            when = _first_seen(report, field, signature)
            appeared[signature] = min(when, appeared.get(signature, when))
    return [
        Crash((_trace(signature),), SIGNATURE, when)
        for signature, when in appeared.items()
        if not _EMPTY.match(signature)
    ]


def former_signatures(report: Report) -> list[tuple[Crash, int]]:
    """The signatures that the report no longer has, each with the time of its last removal."""
    current = {crash.traces[0].label for crash in signature_crashes(report)}
    removals = {
        signature: change
        for change in sorted(report.history, key=lambda change: change.when)
        if change.field in FIELDS or (change.field == "summary" and "[@" in change.removed)
        for signature in _entries(change.removed)
        if signature not in current and not _EMPTY.match(signature)
    }
    return [
        (Crash((_trace(signature),), SIGNATURE, _first_seen(report, change.field, signature)), change.when)
        for signature, change in removals.items()
    ]


def _entries(value: object) -> list[str]:
    """LibreOffice writes `["one", "two"]`, and people also paste a signature bare."""
    text = ("\n".join(map(str, value)) if isinstance(value, list) else str(value))[:_MAX_FIELD].strip()
    if "[@" in text:
        return _bracketed(text)
    return _QUOTED.findall(text) if text.startswith('["') else [line.strip() for line in text.splitlines()]


def _up_to_closing_bracket(entry: str) -> str:
    depth = 1
    for bracket in re.finditer(r"[\[\]]", entry):
        depth += 1 if bracket[0] == "[" else -1
        if depth == 0:
            return entry[: bracket.start()]
    return entry


def _first_seen(report: Report, field: str, signature: str) -> int:
    changes = sorted((change for change in report.history if change.field == field), key=lambda c: c.when)
    if not changes or signature in _entries(changes[0].removed):
        return report.created or 0
    return next((change.when for change in changes if signature in _entries(change.added)), changes[-1].when)
