"""Run the studies that a mirror allows, and gather their results."""

from collections.abc import Callable, Iterable
from importlib.metadata import version
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from triage_tui.errors import TriageError
from triage_tui.evaluation.activation import remember_activation, remembered_activation
from triage_tui.evaluation.cache import Cached
from triage_tui.evaluation.jit import JitStudy, jit_study
from triage_tui.evaluation.retrieval import RetrievalStudy, retrieval_study
from triage_tui.evaluation.settings import JitSettings, RetrievalSettings, TraceSettings
from triage_tui.evaluation.traces import TraceStudy, trace_study
from triage_tui.mirror.database import Mirror
from triage_tui.model import DUPLICATE
from triage_tui.progress import Progress, silent
from triage_tui.text.phrases import EMPTY_MIRROR
from triage_tui.times import to_date

STUDIES = ("retrieval", "jit", "traces")


class Choices(Struct, frozen=True, kw_only=True):
    """The settings of every study. Without an activation date, the one that the mirror remembers is used."""

    retrieval: RetrievalSettings = RetrievalSettings()
    jit: JitSettings = JitSettings()
    traces: TraceSettings = TraceSettings()


class Source(Struct, frozen=True):
    """The data and the program behind the results."""

    tracker: str
    reports: int
    duplicates: int
    first_filed: str | None
    last_filed: str | None
    revision: int
    triage: str


class Evaluation(Struct):
    """`skipped` says, for each study that could not run, what is missing."""

    source: Source
    retrieval: RetrievalStudy | None = None
    jit: JitStudy | None = None
    traces: TraceStudy | None = None
    skipped: dict[str, str] = {}


def evaluate(
    mirror: Mirror, names: Iterable[str], choices: Choices, progress: Progress = silent
) -> Evaluation:
    evaluation = Evaluation(describe_source(mirror))
    for name in names:
        try:
            setattr(evaluation, name, run_study(mirror, name, choices, progress))
        except TriageError as lack:
            evaluation.skipped[name] = str(lack)
    return evaluation


def run_study(mirror: Mirror, name: str, choices: Choices, progress: Progress = silent) -> Any:
    """The study's result, computed only if the mirror has changed since the last time."""
    kind, compute = _STUDIES[name]
    settings = getattr(choices, name)
    if name == "jit" and settings.activated is None:
        settings = replace(settings, activated=remembered_activation(mirror))
    cached: Cached[Any] = Cached(mirror, kind, settings)
    result = cached.read()
    if result is None:
        result = compute(mirror, settings, progress)
        cached.write(result)
    if name == "jit" and choices.jit.activated is not None:
        remember_activation(mirror, choices.jit.activated)
    return result


def describe_source(mirror: Mirror) -> Source:
    [(reports, duplicates, first, last)] = mirror.rows(
        "SELECT count(*), sum(resolution = ?), min(created), max(created) FROM reports", [DUPLICATE]
    )
    if not reports:
        raise TriageError(EMPTY_MIRROR)
    dates = to_date(first) or None, to_date(last) or None
    return Source(_tracker_name(mirror), reports, duplicates, *dates, mirror.revision, version("triage-tui"))


def _tracker_name(mirror: Mirror) -> str:
    if mirror.meta("sample"):
        return "the synthetic sample tracker"
    rows = mirror.rows("SELECT product FROM reports WHERE product != '' GROUP BY 1 ORDER BY count(*) DESC, 1")
    products = ", ".join(row[0] for row in rows[:3]) + f" and {len(rows) - 3} more" * (len(rows) > 3)
    return mirror.meta("bugzilla_url") or products or "an imported tracker"


def _trace_study(mirror: Mirror, settings: TraceSettings, progress: Progress) -> TraceStudy:
    return trace_study(mirror, seed=settings.seed, sweep=settings.sweep, progress=progress)


_STUDIES: dict[str, tuple[type, Callable[[Mirror, Any, Progress], Any]]] = {
    "retrieval": (RetrievalStudy, retrieval_study),
    "jit": (JitStudy, jit_study),
    "traces": (TraceStudy, _trace_study),
}
