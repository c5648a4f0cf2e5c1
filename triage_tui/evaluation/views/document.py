"""A whole evaluation, for people to read."""

from triage_tui.documents.parts import Document, Section
from triage_tui.evaluation.studies import Evaluation, Source
from triage_tui.evaluation.views.jit import characteristics_section, performance_section
from triage_tui.evaluation.views.retrieval import confidence_section, misses_section, retrieval_section
from triage_tui.evaluation.views.traces import traces_section
from triage_tui.mirror.database import Mirror


def to_document(mirror: Mirror, evaluation: Evaluation) -> Document:
    sections = []
    if retrieval := evaluation.retrieval:
        sections.append(retrieval_section(retrieval))
        sections += [confidence_section(ranker, found) for ranker, found in retrieval.calibration.items()]
        sections.append(misses_section(mirror, retrieval))
    if jit := evaluation.jit:
        sections.append(characteristics_section(jit))
        if jit.settings.chunks:
            sections.append(performance_section(jit))
    if evaluation.traces:
        sections.append(traces_section(evaluation.traces))
    if evaluation.skipped:
        sections.append(Section("Not run", [f"{name}: {lack}" for name, lack in evaluation.skipped.items()]))
    return Document("Duplicate report evaluation", sections, source_sentence(evaluation.source))


def source_sentence(source: Source) -> str:
    period = f", filed {source.first_filed} to {source.last_filed}" if source.first_filed else ""
    return (
        f"Data: {source.reports:,} reports of {source.tracker}{period};"
        f" {source.duplicates:,} resolved as duplicates. Computed by triage {source.triage}."
    )
