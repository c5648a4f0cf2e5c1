"""One-key actions: field changes and a canned comment, staged and pushed like duplicates."""

from collections.abc import Sequence
from string import Template
from typing import Any

import msgspec
from msgspec import Struct

from triage_tui.decisions import workflow
from triage_tui.decisions.filters import FIELDS
from triage_tui.decisions.settings import Settings
from triage_tui.decisions.verdicts import record
from triage_tui.errors import TriageError
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.names import name_of
from triage_tui.model import Decision, Report, Stage, Verdict
from triage_tui.tracker.outbox import RESERVED_FIELDS

_CONFIRMED = ("confirmed", "accepted", "triaged", "new")
_NEEDS_INFO = (
    "needinfo",
    "needsinfo",
    "needmoreinfo",
    "needsmoreinfo",
    "waitingforinfo",
    "feedback",
    "waiting",
)


class TrackerAction(Struct, kw_only=True):
    """`ask` names a field whose value the user picks. $answer, $id and $reporter are filled in."""

    name: str
    title: str
    key: str = ""
    changes: dict[str, Any] = {}
    comment: str = ""
    ask: str = ""


_SHIPPED = (
    TrackerAction(name="confirm", title="Confirm", key="y", comment="Thank you for the report. Confirmed."),
    TrackerAction(
        name="need_info",
        title="Need info",
        key="I",
        comment="Thank you for the report. Could you add the exact version, the steps to reproduce the"
        " problem, and any log or stack trace?",
    ),
    TrackerAction(
        name="move",
        title="Move to a component",
        key="m",
        ask="component",
        changes={"component": "$answer"},
        comment="Moving to $answer.",
    ),
)


def load_actions(settings: Settings) -> dict[str, TrackerAction]:
    actions = {action.name: action for action in _SHIPPED}
    for name, own in settings.actions.items():
        given = {field: value for field, value in msgspec.structs.asdict(own).items() if value is not None}
        action = msgspec.structs.replace(actions.get(name, TrackerAction(name=name, title=name)), **given)
        if action.ask and action.ask not in FIELDS:
            settings.refuse(("actions", name, "ask"), f"`ask` must be one of {', '.join(FIELDS)}.")
        for field in set(action.changes).intersection(RESERVED_FIELDS):
            settings.refuse(("actions", name, "changes", field), f"an action cannot set `{field}`.")
        if name not in actions and not (action.changes or action.comment):
            settings.refuse(("actions", name), f"the action `{name}` needs `changes` or a `comment`.")
        actions[name] = action
    return actions


def find_action(settings: Settings, name: str) -> TrackerAction:
    actions = load_actions(settings)
    if name not in actions:
        raise TriageError(f"There is no action named {name}. The actions are: {', '.join(actions)}.")
    return actions[name]


def choices_for(mirror: Mirror, action: TrackerAction, report: Report) -> list[str]:
    field = FIELDS[action.ask]
    return [
        value
        for value in workflow.known_values(mirror, field, report.product)
        if value != getattr(report, field)
    ]


def stage_action(
    mirror: Mirror, action: TrackerAction, reports: Sequence[Report], answer: str = ""
) -> list[Decision]:
    if action.ask and not answer:
        raise TriageError(f"The action `{action.name}` needs a {action.ask}.")
    return record(mirror, [(report, _decision(mirror, action, report, answer)) for report in reports])


def _decision(mirror: Mirror, action: TrackerAction, report: Report, answer: str) -> Decision:
    values = {"answer": answer, "id": name_of(report), "reporter": report.creator}
    changes = _filled(action.changes or _fitted_changes(mirror, action.name, report), values)
    if not (changes or action.comment):
        raise TriageError(
            f"{action.title} would change nothing here. Give [actions.{action.name}] its `changes`."
        )
    status = changes.get("status", report.status)
    if status != report.status and not workflow.can_change(mirror, report.status, status):
        raise TriageError(
            f"The tracker does not allow {report.status} to become {status}."
            f" Change [actions.{action.name}] in the settings."
        )
    return Decision(
        report_id=report.id,
        verdict=Verdict.ACTION,
        stage=Stage.STAGED,
        label=action.title,
        changes=changes,
        comment=_filled(action.comment, values),
    )


def _fitted_changes(mirror: Mirror, name: str, report: Report) -> dict[str, Any]:
    """The shipped actions in this tracker's own terms. Where it has none, the comment goes alone."""
    statuses = {
        "".join(filter(str.isalpha, status.lower())): status for status in workflow.open_statuses(mirror)
    }
    for usual in {"confirm": _CONFIRMED, "need_info": _NEEDS_INFO}.get(name, ()):
        if usual in statuses:
            return {"status": statuses[usual]} if statuses[usual] != report.status else {}
    if name == "need_info" and report.creator and workflow.uses_needinfo_flag(mirror):
        return {"flags": [{"name": "needinfo", "status": "?", "requestee": "$reporter", "new": True}]}
    return {}


def _filled(value: Any, values: dict[str, str]) -> Any:
    if isinstance(value, str):
        return Template(value).safe_substitute(values)
    if isinstance(value, dict):
        return {key: _filled(item, values) for key, item in value.items()}
    return [_filled(item, values) for item in value] if isinstance(value, list) else value
