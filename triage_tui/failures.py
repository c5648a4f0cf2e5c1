"""Say what a failure of the disk or the database means, and the way out."""

import errno
import sqlite3

_FULL = "The disk is full. Make some room and run the command again; nothing stored was lost."
_READ_ONLY = "The mirror's folder cannot be written. Fix its permissions, or choose another with --home."
_DAMAGED = (
    "The mirror's database is damaged. Restore mirror.db from a backup, or move the folder aside and"
    " import or sync again; `triage decisions restore` brings back exported decisions."
)
_SQLITE_ADVICE = {
    sqlite3.SQLITE_FULL: _FULL,
    sqlite3.SQLITE_IOERR: "The mirror could not be read or written. Check that its disk works and has room.",
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: _READ_ONLY,
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_BUSY: "Another process keeps the mirror locked. Try again when it has finished.",
}


def explain(failure: BaseException) -> str:
    if isinstance(failure, sqlite3.Error):
        primary_code = getattr(failure, "sqlite_errorcode", 0) & 0xFF
        return f"{_SQLITE_ADVICE.get(primary_code, 'The database refused the job.')} (SQLite: {failure})"
    if isinstance(failure, OSError) and failure.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return _FULL
    if isinstance(failure, OSError) and failure.errno == errno.EROFS:
        return _READ_ONLY
    if isinstance(failure, PermissionError) and failure.filename:
        return f"{failure.filename}: permission denied. Fix its permissions, or choose another place."
    if isinstance(failure, OSError) and failure.filename:
        return f"{failure.filename}: {failure.strerror}."
    return str(failure)
