"""A digest as a document, and as CSV."""

from triage_tui.decisions.digest import Digest, Entry, Suggestion
from triage_tui.documents.csv import to_csv
from triage_tui.documents.parts import Block, Cell, Document, Link, Section, Table

_CSV_HEADER = [
    *("report", "summary", "url", "candidate", "candidate_summary", "candidate_url"),
    *("status", "resolution", "confidence", "possible_regression", "reasons"),
]


def digest_document(digest: Digest, *, spell_out_links: bool = False) -> Document:
    """Plain text cannot hide an address behind a name, so there the links are listed too."""
    rows = [_row(entry, candidate) for entry in digest.reports for candidate in entry.candidates]
    table = Table("", ["Chance", "Report", "Summary", "May duplicate", "Its summary", "Why"], rows)
    blocks: list[Block] = [table]
    links = {cell.text: cell.url for row in rows for cell in row if isinstance(cell, Link) and cell.is_web}
    if spell_out_links and links:
        blocks.append(Table("", ["Report", "Link"], list(links.items())))
    introduction = (
        f"New reports checked: {digest.checked:,}. Likely duplicates among them: {len(digest.reports):,}."
    )
    return Document("Triage digest", [Section("Likely duplicates", blocks)], introduction)


def digest_csv(digest: Digest) -> str:
    rows: list[list[Cell]] = [
        [
            *(entry.name, entry.summary, entry.url, other.name, other.summary, other.url),
            *(other.status, other.resolution, other.confidence, int(other.possible_regression)),
            "; ".join(other.reasons),
        ]
        for entry in digest.reports
        for other in entry.candidates
    ]
    return to_csv(_CSV_HEADER, rows)


def _row(entry: Entry, candidate: Suggestion) -> list[Cell]:
    state = (
        candidate.resolution or candidate.status
    ) + ", possible regression" * candidate.possible_regression
    return [
        f"{min(candidate.confidence, 0.99):.0%}",
        Link(entry.name, entry.url),
        entry.summary,
        Link(candidate.name, candidate.url),
        f"{candidate.summary} ({state})" if state else candidate.summary,
        "; ".join(candidate.reasons),
    ]
