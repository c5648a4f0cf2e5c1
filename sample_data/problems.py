"""Invent problems, and put each into words in many ways."""

import random
import re
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path

_HERE = Path(__file__).parent
PHRASES = tomllib.loads((_HERE / "phrases.toml").read_text(encoding="utf-8"))
_FEATURES = tomllib.loads((_HERE / "features.toml").read_text(encoding="utf-8"))
_REPORT = PHRASES["report"]

Wordings = tuple[str, ...]


@dataclass(frozen=True)
class Feature:
    product: str
    component: str
    kind: str
    names: Wordings

    @property
    def identifier(self) -> str:
        return "".join(word.capitalize() for word in re.findall("[A-Za-z]+", self.names[0]))


@dataclass(frozen=True)
class Problem:
    feature: Feature
    nature: str
    symptom: Wordings
    circumstance: Wordings
    log_message: str
    seed: int


def _wordings(entry: str) -> Wordings:
    return tuple(entry.split(" | "))


FEATURES = [
    Feature(product, component, kind, _wordings(entry))
    for product, components in _FEATURES.items()
    for component, kinds in components.items()
    for kind, entries in kinds.items()
    for entry in entries
]


class Inventor:
    """Hands out each pairing of feature and symptom once, so that unrelated reports differ."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.unused = [
            (feature, nature, _wordings(symptom))
            for feature in FEATURES
            for nature in (feature.kind, "crash", "wish")
            for symptom in PHRASES["symptoms"][nature]
            if nature != "wish" or rng.random() < 0.2
        ]
        rng.shuffle(self.unused)

    def problem(self, *, crash: bool = False, product: str | None = None) -> Problem:
        place = next(
            place
            for place, (feature, nature, _) in enumerate(self.unused)
            if (nature == "crash") == crash and product in (None, feature.product)
        )
        feature, nature, symptom = self.unused.pop(place)
        return self._varied(Problem(feature, nature, symptom, (), "", 0))

    def look_alike(self, problem: Problem) -> Problem:
        """The same complaint with another cause."""
        return self._varied(problem)

    def _varied(self, problem: Problem) -> Problem:
        entries = PHRASES["circumstances"]["any"] + PHRASES["circumstances"][problem.feature.product] * 2
        circumstance = self.rng.choice([w for w in map(_wordings, entries) if w != problem.circumstance])
        fault = self.rng.choice(_REPORT["log_faults"])
        message = f"{problem.feature.identifier}: {fault} (LK{self.rng.randrange(1000, 10000)})"
        return replace(problem, circumstance=circumstance, log_message=message, seed=self.rng.getrandbits(32))


class Voice:
    """One reporter's words for a problem. `drift` is the chance of each departing from the first report's."""

    def __init__(self, problem: Problem, rng: random.Random, drift: float) -> None:
        self.problem, self.rng, self.drift = problem, rng, drift
        self.name = self._pick(problem.feature.names)
        self.symptom = self._pick(problem.symptom)
        self.circumstance = self._pick(problem.circumstance)
        self.knows_circumstance = problem.nature != "wish" and rng.random() > drift / 2

    def _pick(self, wordings: Wordings) -> str:
        return self.rng.choice(wordings[1:]) if self.rng.random() < self.drift else wordings[0]

    def say(self, templates: list[str], **more: str) -> str:
        needs_article = self.problem.feature.kind not in ("command", "transfer")
        slots = {"it": "the " * needs_article + self.name, "what": self.symptom, "when": self.circumstance}
        return _capitalised(self.rng.choice(templates).format(**slots | more))

    def summary(self, *, vague: bool = False) -> str:
        if vague:
            return self.say(_REPORT["vague_summaries"], it=self.name)
        shape = "summaries" if self.knows_circumstance and self.rng.random() < 0.8 else "short_summaries"
        return self.say(_REPORT[shape], it=self.name, component=self.problem.feature.component)

    def description(self, setup: str) -> str:
        rng, problem = self.rng, self.problem
        # People rarely repeat their own summary word for word.
        symptom = self.symptom if rng.random() < 0.6 else rng.choice(problem.symptom)
        if problem.nature == "wish":
            opening = [self.say(["I think {it} {what}.", "Suggestion: {it} {what}."], what=symptom)]
        else:
            shape = "statements" if self.knows_circumstance else "bare_statements"
            opening = [self.say(_REPORT[shape], what=symptom)]
        if rng.random() < 0.6:
            background = self.say(_REPORT["backgrounds"], topic=rng.choice(_REPORT["topics"]))
            opening.insert(rng.randrange(2), background)
        paragraphs = [" ".join(opening)]
        if problem.nature != "wish":
            if rng.random() < 0.45:
                paragraphs.append(self._steps(setup))
            if problem.nature != "crash" and problem.seed % 3 == 0 and rng.random() > self.drift:
                paragraphs.append(self.say(_REPORT["log_lines"], code=problem.log_message))
            paragraphs.append(" ".join(rng.sample(_REPORT["remarks"], rng.randrange(3))))
        return "\n\n".join(filter(None, paragraphs))

    def _steps(self, setup: str) -> str:
        action = self.say(PHRASES["steps"][self.problem.feature.kind], it=self.name)
        first = f"Run {setup}" + f", {self.circumstance}" * self.knows_circumstance
        return (
            f"Steps to reproduce:\n1. {first}\n2. {action}\n\nActual results:\n{self.say(['{it} {what}.'])}"
            f"\n\nExpected results:\n{self.say(_REPORT['expectations'])}"
        )


def _capitalised(sentence: str) -> str:
    return sentence[:1].upper() + sentence[1:]
