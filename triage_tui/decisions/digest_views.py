"""A digest as a document, and as CSV."""

from triage_tui.decisions.digest import Digest, Entry, Suggestion
from triage_tui.documents.csv import to_csv
from triage_tui.documents.parts import Cell, Document, Link, Section, Table

_CSV_HEADER = [
    *("report", "summary", "url", "candidate", "candidate_summary", "candidate_url"),
    *("status", "resolution", "confidence", "possible_regression", "reasons"),
]


def digest_page(digest: Digest) -> Document:
    """For formats that have room and real links."""
    rows: list[list[Cell]] = [
        [
            *(_chance(other), Link(entry.name, entry.url), entry.summary),
            *(Link(other.name, other.url), _described(other), "; ".join(other.reasons)),
        ]
        for entry, other in _pairs(digest)
    ]
    header = ["Chance", "Report", "Summary", "May duplicate", "Its summary", "Why"]
    return _document(digest, [Table("", header, rows)])


def digest_text(digest: Digest) -> Document:
    """For a terminal or plain mail: few columns, and the addresses spelled out."""
    pairs = _pairs(digest)
    rows = [
        [
            _chance(other),
            f"{entry.name} {entry.summary}",
            f"{other.name} {_described(other)}",
            "; ".join(other.reasons),
        ]
        for entry, other in pairs
    ]
    tables = [Table("", ["Chance", "Report", "May duplicate", "Why"], rows)]
    links = {(e.name, e.url) for e, _ in pairs} | {(other.name, other.url) for _, other in pairs}
    if known := sorted(link for link in links if link[1]):
        tables.append(Table("", ["Report", "Link"], known))
    return _document(digest, tables)


def digest_csv(digest: Digest) -> str:
    rows: list[list[Cell]] = [
        [
            *(entry.name, entry.summary, entry.url, other.name, other.summary, other.url),
            *(other.status, other.resolution, other.confidence, int(other.possible_regression)),
            "; ".join(other.reasons),
        ]
        for entry, other in _pairs(digest)
    ]
    return to_csv(_CSV_HEADER, rows)


def _document(digest: Digest, tables: list[Table]) -> Document:
    counts = (
        f"New reports checked: {digest.checked:,}. Likely duplicates among them: {len(digest.reports):,}."
    )
    return Document("Triage digest", [Section("Likely duplicates", tables)], counts)


def _pairs(digest: Digest) -> list[tuple[Entry, Suggestion]]:
    return [(entry, candidate) for entry in digest.reports for candidate in entry.candidates]


def _chance(candidate: Suggestion) -> str:
    return f"{min(candidate.confidence, 0.99):.0%}"


def _described(candidate: Suggestion) -> str:
    state = (
        candidate.resolution or candidate.status
    ) + ", possible regression" * candidate.possible_regression
    return f"{candidate.summary} ({state})" if state else candidate.summary
