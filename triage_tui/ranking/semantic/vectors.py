"""Stored embeddings as queries read them. Whatever is missing or broken simply has no vector."""

import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from triage_tui.errors import TriageError
from triage_tui.mirror.database import AMONG, Connection, Mirror, json_ids
from triage_tui.ranking.query import Query
from triage_tui.ranking.semantic.encoder import load_encoder, texts_of

FILE_NAME = "vectors.db"
SETTING = "embedding"
# The search for neighbours covers the reports filed nearest to the query, so its cost has a ceiling.
_SEARCHED = 12_000

# Unit vectors. The last two axes are summary or whole report, and the model's dimensions.
Embedded = NDArray[np.float32]


class _Window(NamedTuple):
    """The whole-report vectors that serve queries filed from `first` to `last`."""

    first: float
    last: float
    ids: NDArray[np.int64]
    filed: NDArray[np.int64]
    vectors: Embedded


class Vectors:
    def __init__(self, mirror: Mirror) -> None:
        self._mirror = mirror
        self._store: Connection | None = None
        self._stamp: object = None
        self._window: _Window | None = None

    def close(self) -> None:
        if self._store:
            self._store.close()
        self._store = self._window = None

    def of_query(self, query: Query) -> Embedded | None:
        setting = self._mirror.meta(SETTING)
        if not setting:
            return None
        stamp = (setting, self._mirror.meta("embedded"))
        if stamp != self._stamp:
            self.close()
            self._stamp = stamp
        report = query.report
        # A stored vector would tell of a description that this query leaves out.
        if report.comments and not query.is_draft and (stored := self.of_reports([report.id])[1]).size:
            return stored[0]
        with suppress(TriageError):  # `triage embed` says what is wrong with the model.
            return _unit(
                [load_encoder(setting["folder"]).encode(texts_of(report.summary, report.description))]
            )[0]
        return None

    def of_reports(self, ids: Sequence[int]) -> tuple[list[int], Embedded]:
        """Those of `ids` that have vectors, and their vectors."""
        rows = self._rows(
            f"SELECT report_id, vector FROM vectors WHERE report_id {AMONG}",
            [json_ids(ids)],
        )
        return [row[0] for row in rows], _unit([row[1] for row in rows])

    def nearest(self, query: Embedded, filed: int, moment: int, limit: int) -> list[int]:
        if not (self._window and self._window.first <= filed <= self._window.last):
            self._window = self._load_window(filed)
        window = self._window
        end = int(window.filed.searchsorted(moment, "right"))
        start = max(int(window.filed.searchsorted(filed, "right")) - _SEARCHED, 0)
        if end <= start:
            return []
        closeness = window.vectors[start:end] @ query[1]
        best = np.argpartition(-closeness, min(limit, len(closeness) - 1))[:limit]
        return window.ids[start + best].tolist()

    def _load_window(self, filed: int) -> _Window:
        columns = "SELECT report_id, filed, vector FROM vectors"
        rows = self._rows(
            f"{columns} WHERE filed <= ? ORDER BY filed DESC LIMIT ?", [filed, _SEARCHED * 5 // 4]
        )[::-1]
        first = rows[_SEARCHED][1] if len(rows) == _SEARCHED * 5 // 4 else -np.inf
        later = self._rows(f"{columns} WHERE filed > ? ORDER BY filed LIMIT ?", [filed, _SEARCHED // 2])
        last = later[len(later) // 2][1] if len(later) == _SEARCHED // 2 else np.inf
        rows += later
        ids, times = (np.array([row[column] for row in rows], np.int64) for column in (0, 1))
        return _Window(first, last, ids, times, np.ascontiguousarray(_unit([row[2] for row in rows])[:, 1]))

    def _rows(self, sql: str, parameters: list[Any]) -> list[Any]:
        path = self._mirror.home / FILE_NAME
        try:
            if self._store is None and path.exists():
                self._store = Connection(path)
            return self._store.rows(sql, parameters) if self._store else []
        except sqlite3.DatabaseError:
            return []


def _unit(blobs: list[bytes]) -> Embedded:
    if not blobs:
        return np.empty((0, 2, 0), np.float32)
    vectors = np.frombuffer(b"".join(blobs), np.int8).reshape(len(blobs), 2, -1).astype(np.float32)
    vectors /= np.sqrt(np.einsum("ijk,ijk->ij", vectors, vectors))[..., None]
    return vectors
