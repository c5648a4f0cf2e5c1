"""Simulate five years of a tracker: what is filed, and what its maintainers do about it."""

import json
import math
import random
from typing import Any

from sample_data.bugs import END, START, Bug, release_at
from sample_data.problems import FEATURES, PHRASES, Inventor, Problem, Voice
from sample_data.stacks import trace_of
from triage_tui.demo import ACTIVATED
from triage_tui.times import DAY, HOUR

SEED = 2011
_QUEUE_START = END - 12 * DAY
_REPLIES = PHRASES["replies"]
_SYSTEMS = {
    "Desktop": ["Windows", "Windows", "macOS", "Linux"],
    "Mobile": ["Android"],
    "Web": ["All"],
    "Server": ["Linux"],
}


class Tracker:
    def __init__(self) -> None:
        self.rng = random.Random(SEED)
        self.inventor = Inventor(self.rng)
        self.bugs: list[Bug] = []

    def simulate(self) -> list[dict[str, Any]]:
        originals = self._file_history()
        self._file_queue(originals)
        self.bugs.sort(key=lambda bug: bug.created)
        for number, bug in enumerate(self.bugs, start=1001):
            bug.id = number
        for bug in self.bugs:
            if bug.master:
                self._close_as_duplicate(bug, bug.master)
        return [bug.as_rest() for bug in self.bugs]

    def _file_history(self) -> list[Bug]:
        rng = self.rng
        originals: list[Bug] = []
        for when in sorted(rng.randrange(START, _QUEUE_START - 3 * DAY) for _ in range(2650)):
            # Once reporters are shown similar reports, only the duplicates that are hard to spot get filed.
            rate, drift = (0.25, 0.3) if when < ACTIVATED else (0.14, 0.65)
            roll = rng.random()
            if len(originals) > 10 and roll < rate:
                master = originals[-1 - int(self._spread(25, 1.3)) % len(originals)]
                self._file_duplicate(master, when, drift)
                continue
            if originals and roll > 0.96:
                problem = self.inventor.look_alike(rng.choice(originals[-300:]).voice.problem)
            else:
                problem = self.inventor.problem(crash=rng.random() < 0.07)
            originals.append(self._file(problem, when, drift=0))
            self._work_on(originals[-1])
            if problem.nature == "crash" and rng.random() < (0.25 if when < ACTIVATED else 0.05):
                for _ in range(rng.randint(4, 8)):
                    later = when + int(self._spread(15) * DAY)
                    if later < _QUEUE_START - 3 * DAY:
                        self._file_duplicate(originals[-1], later, drift)
        return originals

    def _file_queue(self, originals: list[Bug]) -> None:
        """The untriaged reports since the last release."""
        rng = self.rng
        faults = [bug for bug in originals if bug.voice.problem.nature != "wish"]
        still_open = [bug for bug in faults if not bug.resolved]
        crashes = [bug for bug in still_open if bug.voice.problem.nature == "crash"]
        fixed = [bug for bug in faults if bug.resolved and bug.edits[-1][2].get("resolution") == "FIXED"]
        shipped = [bug for bug in fixed if bug.resolved and bug.resolved < _QUEUE_START]
        flood = self.inventor.problem(crash=True, product="Desktop")
        known = [*rng.sample(still_open[-40:], 10), *crashes[-2:], *rng.sample(shipped[-40:], 3)]
        arrivals = [
            *((bug.voice.problem, 0.25) for bug in known),
            *[(flood, 0.4)] * 8,
            (self.inventor.look_alike(flood), 0.0),
            *((self.inventor.look_alike(bug.voice.problem), 0.0) for bug in rng.sample(faults[-200:], 3)),
            *((self.inventor.problem(crash=number < 2), 0.0) for number in range(33)),
        ]
        for problem, drift in arrivals:
            since = END - 3 * DAY if problem is flood else _QUEUE_START
            bug = self._file(problem, rng.randrange(since, END), drift)
            bug.fields["version"] = release_at(END)

    def _file(self, problem: Problem, when: int, drift: float) -> Bug:
        rng, feature = self.rng, problem.feature
        voice = Voice(problem, rng, drift)
        version = release_at(when, -(rng.random() < 0.2))
        system = rng.choice(_SYSTEMS[feature.product])
        description = voice.description(f"Larkspur {feature.product} {version}")
        severities = {"crash": ["critical", "critical", "major"], "wish": ["enhancement"]}
        if problem.nature == "crash" and (when >= _QUEUE_START or rng.random() < 0.9):
            description += "\n\n" + trace_of(problem, rng)
        fields = {
            "summary": voice.summary(vague=problem.nature != "wish" and rng.random() < 0.02 + drift / 8),
            "product": f"Larkspur {feature.product}",
            "component": "General" if rng.random() < 0.15 + drift / 3 else feature.component,
            "version": version,
            "target_milestone": "---",
            "priority": "--",
            "severity": rng.choice(severities.get(problem.nature, ["normal"] * 4 + ["minor", "major"])),
            "op_sys": system,
            "platform": "ARM" if system == "Android" else "All",
            "status": "UNCONFIRMED",
            "resolution": "",
            "assigned_to": "nobody@example.org",
        }
        self.bugs.append(
            Bug(voice, when, f"reporter{rng.randrange(1, 700)}@example.org", fields, description)
        )
        return self.bugs[-1]

    def _file_duplicate(self, master: Bug, when: int, drift: float) -> None:
        bug = self._file(master.voice.problem, when, drift)
        bug.master = master
        if master.resolved and master.resolved < when:
            bug.fields["version"] = release_at(master.resolved)  # This reporter lacks the fix.

    def _work_on(self, bug: Bug) -> None:
        rng, voice = self.rng, bug.voice
        maintainer = self._maintainer(bug)
        when = self._discuss(bug, bug.created, 2 * DAY, rounds=rng.random() < 0.3)
        outcome = rng.choices(["FIXED", "", "WORKSFORME", "WONTFIX", "INVALID"], [60, 22, 8, 5, 5])[0]
        if outcome in ("FIXED", ""):
            triaged = {"component": voice.problem.feature.component, "priority": f"P{rng.randint(1, 4)}"}
            if voice.symptom not in bug.fields["summary"]:
                triaged["summary"] = voice.summary()
            bug.edit(when, maintainer, status="CONFIRMED", **triaged)
            if voice.problem.nature != "wish":
                colleague = Voice(voice.problem, rng, drift=0.5)
                bug.comment(when, maintainer, colleague.say(_REPLIES["confirmations"]))
        if outcome == "FIXED":
            when += int(self._spread(30) * DAY)
            bug.edit(when, maintainer, status="IN_PROGRESS", assigned_to=maintainer)
            when += int(self._spread(3) * DAY) + 60
            milestone, commit = release_at(when, 1) if when < END else "", f"{rng.getrandbits(32):08x}"
            cause = rng.choice(_REPLIES["causes"])
            note = voice.say(_REPLIES["fixes"], cause=cause, commit=commit, milestone=milestone)
            bug.comment(when, maintainer, note)
            bug.edit(when, maintainer, status="RESOLVED", resolution="FIXED", target_milestone=milestone)
        elif outcome:
            when += int(self._spread(6) * DAY)
            bug.comment(when, maintainer, rng.choice(_REPLIES[outcome]))
            bug.edit(when, maintainer, status="RESOLVED", resolution=outcome)

    def _close_as_duplicate(self, bug: Bug, master: Bug) -> None:
        rng, maintainer = self.rng, self._maintainer(master)
        usual_days, chattiness = (1.0, 0.2) if bug.created < ACTIVATED else (4.0, 0.5)
        delay = min(int(self._spread(usual_days, 1.4) * DAY) + HOUR, END - bug.created - HOUR)
        self._discuss(bug, bug.created, delay, rounds=sum(rng.random() < chattiness for _ in range(2)))
        when = bug.created + delay
        remark = rng.choice(_REPLIES["duplicates"]) + "\n\n" if rng.random() < 0.3 else ""
        marker = f"*** This bug has been marked as a duplicate of bug {master.id} ***"
        bug.comment(when, maintainer, remark + marker)
        bug.edit(when, maintainer, status="RESOLVED", resolution="DUPLICATE")
        master.comment(when, maintainer, f"*** Bug {bug.id} has been marked as a duplicate of this bug. ***")

    def _discuss(self, bug: Bug, start: int, length: int, rounds: int) -> int:
        """Questions and answers within a stretch of time. Returns a moment after the last."""
        *moments, after = sorted(self.rng.sample(range(start + 60, start + length), 2 * rounds + 1))
        for asked, answered in zip(moments[::2], moments[1::2], strict=True):
            bug.comment(asked, self._maintainer(bug), self.rng.choice(_REPLIES["questions"]))
            bug.comment(answered, bug.creator, bug.voice.say(_REPLIES["answers"]))
        return after

    def _maintainer(self, bug: Bug) -> str:
        components = sorted({feature.component for feature in FEATURES})
        return f"maintainer{1 + components.index(bug.voice.problem.feature.component) // 2}@example.org"

    def _spread(self, median: float, sigma: float = 1.0) -> float:
        # Rounded, so that the last bits of a platform's exp() cannot change the output.
        return round(self.rng.lognormvariate(math.log(median), sigma), 3)


def json_lines() -> bytes:
    return "".join(json.dumps(bug, ensure_ascii=False) + "\n" for bug in Tracker().simulate()).encode()
