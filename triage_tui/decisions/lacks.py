"""What a master lacks that its duplicate has, so that a merge loses nothing."""

from collections.abc import Sequence
from typing import NamedTuple

from triage_tui.decisions.versions import is_newer
from triage_tui.model import Crash, Report

# Each scale runs from least to most severe.
_SEVERITY_SCALES = (
    ("enhancement", "trivial", "minor", "normal", "major", "critical", "blocker"),
    ("s4", "s3", "s2", "s1"),
    ("low", "medium", "high", "urgent"),
)
_FRAMES_QUOTED = 10
_CARRIED_FIELDS = {"regressed_by": "regressing change", "see_also": "linked tickets"}


class Lack(NamedTuple):
    """`offer` is text for the duplicate's comment, or "" where privacy forbids one."""

    what: str
    offer: str


def master_lacks(
    report: Report, crashes: Sequence[Crash], master: Report, master_crashes: Sequence[Crash]
) -> list[Lack]:
    lacks = _lacking_crashes(crashes, master_crashes)
    if _is_more_severe(report.severity, master.severity):
        lacks.append(
            Lack(f"higher severity ({report.severity})", f"Reported with severity {report.severity}.")
        )
    if report.product == master.product and is_newer(report.version, master.version):
        lacks.append(Lack(f"newer version ({report.version})", f"Also seen in version {report.version}."))
    if keywords := ", ".join(sorted(set(report.keywords) - set(master.keywords))):
        lacks.append(Lack(f"keywords ({keywords})", f"Keywords: {keywords}."))
    for field, label in _CARRIED_FIELDS.items():
        if missing := _listed(report, field) - _listed(master, field):
            lacks.append(Lack(label, f"{label.capitalize()}: {', '.join(sorted(missing))}"))
    # Even "newer" or "higher" tells the public something about a private master.
    return [lack._replace(offer="") for lack in lacks] if report.is_private or master.is_private else lacks


def offered_comment(lacks: Sequence[Lack]) -> str:
    return "\n\n".join(lack.offer for lack in lacks if lack.offer)


def _lacking_crashes(crashes: Sequence[Crash], master_crashes: Sequence[Crash]) -> list[Lack]:
    lacks = []
    signed = {
        trace.frames for crash in master_crashes if crash.source == "signature" for trace in crash.traces
    }
    for crash in crashes:
        if crash.source == "signature" and any(trace.frames not in signed for trace in crash.traces):
            signatures = "\n".join(f"[@ {' | '.join(trace.frames)}]" for trace in crash.traces)
            lacks = [Lack("a crash signature", "" if crash.is_private else f"Crash signature: {signatures}")]
    traces = [crash for crash in crashes if crash.source != "signature"]
    if traces and all(crash.source == "signature" for crash in master_crashes):
        public = next((crash for crash in traces if not crash.is_private), None)
        frames = "\n    ".join(public.traces[0].frames[:_FRAMES_QUOTED]) if public else ""
        lacks.append(Lack("a trace", f"Top of the stack trace:\n    {frames}" if frames else ""))
    return lacks


def _is_more_severe(severity: str, other: str) -> bool:
    severity, other = severity.lower(), other.lower()
    return any(
        severity in scale and other in scale and scale.index(severity) > scale.index(other)
        for scale in _SEVERITY_SCALES
    )


def _listed(report: Report, field: str) -> set[str]:
    value = report.custom.get(field) or []
    return set(map(str, value if isinstance(value, list) else [value]))
