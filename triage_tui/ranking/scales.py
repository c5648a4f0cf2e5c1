"""Versions and priorities in their natural order, for REP's two distances."""

import re
from collections.abc import Iterable

from triage_tui.ranking.timeline import MISSING, label_of

# Maps a value's label to its place in the order.
Scale = dict[int, int]

_URGENCY = (
    *("immediate", "blocker", "urgent", "highest", "critical", "high", "major"),
    *("normal", "medium", "minor", "low", "lowest", "trivial"),
)
_NUMBER = re.compile(r"([0-9]{1,18})")


def version_scale(values: Iterable[str]) -> Scale:
    return _places(sorted(values, key=_natural))


def priority_scale(values: Iterable[str]) -> Scale:
    def urgency(value: str) -> int:
        words = value.casefold().split()
        return next((place for place, word in enumerate(_URGENCY) if word in words), len(_URGENCY))

    return _places(sorted(sorted(values, key=_natural), key=urgency))


def _natural(value: str) -> list[str | int]:
    """Orders 1.9 before 1.10."""
    return [int(part) if place % 2 else part for place, part in enumerate(_NUMBER.split(value.casefold()))]


def _places(ordered: list[str]) -> Scale:
    labels = dict.fromkeys(label for label in map(label_of, ordered) if label != MISSING)
    return {label: place for place, label in enumerate(labels)}
