"""How slow work in the core tells a front end where it is."""

from collections.abc import Callable

# Stage, work done, work in all (None if unknown). Raising from it cancels the job.
Progress = Callable[[str, int, int | None], None]


def silent(stage: str, done: int, total: int | None) -> None:
    """The progress of a job that nobody watches."""
