"""The index as queries read it: term arrays in SQLite, their frequencies, and the posting lists."""

import math
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from triage_tui.mirror.database import AMONG, Connection, json_ids
from triage_tui.mirror.groups import FOREVER
from triage_tui.model import Crash
from triage_tui.ranking.bags import FRAMES, Bags, Keys, spread
from triage_tui.ranking.index.damage import DamagedIndex, reporting_damage
from triage_tui.ranking.index.frequencies import Frequencies
from triage_tui.ranking.index.postings import Postings
from triage_tui.ranking.scales import Scale, priority_scale, version_scale
from triage_tui.traces import extract

# Raise it when terms or anything stored here changes: an index of another format is rebuilt.
FORMAT = f"6, traces {extract.VERSION}"
DATABASE, POSTINGS = "terms.db", "postings"
# In a mirror of two reports, a word that both hold is not yet a common one.
_FEWEST_REPORTS = 20

# An edition is a report under an earlier summary, seen by moments after `since`, up to `until`.
TABLES = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE reports (
    report_id INTEGER PRIMARY KEY, filed INTEGER, timeline BLOB,
    words BLOB, lines BLOB, grams BLOB, pairs BLOB, replies BLOB
);
CREATE TABLE editions (
    report_id INTEGER, since INTEGER, until INTEGER, words BLOB, lines BLOB, grams BLOB, pairs BLOB
);
CREATE INDEX editions_by_report ON editions (report_id);
CREATE TABLE stacks (
    report_id INTEGER, place INTEGER, since INTEGER, until INTEGER, stack BLOB, PRIMARY KEY (report_id, place)
);
CREATE TABLE crashes (report_id INTEGER, place INTEGER, crash BLOB, PRIMARY KEY (report_id, place));
CREATE TABLE models (head INTEGER PRIMARY KEY, fitted_to BLOB, states INTEGER, arrays BLOB);
CREATE TABLE labels (field TEXT, value TEXT, PRIMARY KEY (field, value)) WITHOUT ROWID;
"""


class Totals(msgspec.Struct, kw_only=True):
    """How the index was built, and its sums. `writing` outlives an update that was cut short."""

    format: str = FORMAT
    identity: str = ""
    revision: int = 0
    writing: bool = False
    frequencies_file: str = ""
    documents: int = 0
    reports: int = 0
    with_stacks: int = 0
    # Terms in all summaries and in all descriptions, for the words and for the word pairs.
    lengths: dict[str, list[int]] = msgspec.field(default_factory=lambda: {"words": [0, 0], "pairs": [0, 0]})


class _Terms(Connection):
    @reporting_damage()
    def rows(self, sql: str, parameters: Sequence[Any] | dict[str, Any] = ()) -> list[Any]:
        return super().rows(sql, parameters)


class Index:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # The share of duplicates in each week asked about. It holds until the mirror changes.
        self.base_rates: dict[int, float] = {}
        if not (folder / DATABASE).exists():
            raise DamagedIndex("there is none")
        with reporting_damage(), ExitStack() as on_failure:
            self.terms = on_failure.enter_context(_Terms(folder / DATABASE))
            self.totals = msgspec.convert(self.terms.meta("totals"), Totals)
            if self.totals.format != FORMAT:
                raise DamagedIndex("it has another format")
            self.frequencies = Frequencies.open(folder / self.totals.frequencies_file)
            self.postings = Postings(folder / POSTINGS)
            on_failure.pop_all()

    def close(self) -> None:
        self.terms.close()

    def idf(self, keys: Keys) -> NDArray[np.float32]:
        """log2(N / df), as in BM25F. A key that no report holds counts as if one did."""
        return self.idf_of_counts(self.frequencies(keys).astype(np.float32))

    def idf_of_counts(self, counts: NDArray[np.float32]) -> NDArray[np.float32]:
        return np.maximum(np.float32(self.highest_idf) - np.log2(np.maximum(counts, 1)), 0)

    @property
    def highest_idf(self) -> float:
        return math.log2(max(self.totals.reports, _FEWEST_REPORTS))

    def frame_frequencies(self, frames: Keys) -> NDArray[np.int32]:
        return self.frequencies(frame_keys(frames))

    def mean_lengths(self, view: str) -> NDArray[np.float64]:
        """Of a summary and of a description."""
        return np.maximum(self.totals.lengths[view], 1) / max(self.totals.reports, 1)

    @cached_property
    def scales(self) -> dict[str, Scale]:
        values = self.terms.rows("SELECT field, value FROM labels")
        return {
            field: scale(value for name, value in values if name == field)
            for field, scale in (("version", version_scale), ("priority", priority_scale))
        }

    def rows(self, ids: Iterable[int], columns: tuple[str, ...], moment: int) -> dict[int, Any]:
        """Maps each id to its filing time and then `columns`, with the summary that it had at `moment`."""
        among = json_ids(ids)
        found = self.terms.rows(
            f"SELECT report_id, {', '.join(('filed', *columns))} FROM reports WHERE report_id {AMONG}",
            [among],
        )
        if moment != FOREVER and set(columns) & set(Bags._fields):
            then = ", ".join(
                f"{'editions' if name in Bags._fields else 'reports'}.{name}" for name in columns
            )
            found += self.terms.rows(
                f"SELECT report_id, filed, {then} FROM editions JOIN reports USING (report_id)"
                f" WHERE report_id {AMONG} AND until >= ? ORDER BY since DESC, editions.rowid DESC",
                [among, moment],
            )
        return {row[0]: row[1:] for row in found}

    def stacks(self, ids: Iterable[int], moment: int = FOREVER) -> list[tuple[int, bytes]]:
        """Each report's encoded stacks that were there before `moment`, or at its filing in that second."""
        return self.terms.rows(
            f"SELECT report_id, stack FROM stacks WHERE report_id {AMONG} AND since < ? AND until >= ?"
            " AND stack != x'' ORDER BY report_id, place",
            [json_ids(ids), moment, moment],
        )

    def with_traces(self) -> list[int]:
        return [row[0] for row in self.terms.rows("SELECT DISTINCT report_id FROM crashes")]

    @reporting_damage()
    def crashes(self, report_id: int) -> list[Crash]:
        stored = self.terms.rows("SELECT crash FROM crashes WHERE report_id = ? ORDER BY place", [report_id])
        return [msgspec.msgpack.decode(crash, type=Crash) for (crash,) in stored]


def frame_keys(frames: Keys) -> Keys:
    return FRAMES.keys(spread(frames)).astype(np.uint32)
