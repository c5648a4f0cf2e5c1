"""The day on which a tracker's process changed, remembered per mirror."""

from triage_tui.mirror.database import Mirror


def remembered_activation(mirror: Mirror) -> int | None:
    activated: int | None = mirror.meta("activated")
    return activated


def remember_activation(mirror: Mirror, activated: int) -> None:
    mirror.set_meta("activated", activated)
