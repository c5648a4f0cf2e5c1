"""The day on which a tracker's process changed, remembered per mirror."""

from triage_tui.errors import TriageError
from triage_tui.mirror.database import Mirror
from triage_tui.times import from_iso


def parse_activation(typed: str) -> int:
    try:
        return from_iso(typed)
    except ValueError:
        raise TriageError(f"{typed!r} is not a date. Write it like 2011-01-01.") from None


def remembered_activation(mirror: Mirror) -> int | None:
    activated: int | None = mirror.meta("activated")
    return activated


def remember_activation(mirror: Mirror, activated: int) -> None:
    mirror.set_meta("activated", activated)
