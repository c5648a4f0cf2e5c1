"""Tell a broken index from every other failure, since only that is cured by a rebuild."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

_BROKEN_DATABASE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class DamagedIndex(Exception):
    """The index is missing, broken or of another format."""


@contextmanager
def reporting_damage() -> Iterator[None]:
    """Wraps calls that do nothing but read or write the index's files. tantivy raises ValueError for all."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF in _BROKEN_DATABASE:
            raise DamagedIndex(str(error)) from error
        raise
    except (ValueError, EOFError, FileNotFoundError) as error:
        raise DamagedIndex(str(error)) from error
    except BaseException as error:
        # A panic in tantivy has no class that can be imported.
        if type(error).__name__ == "PanicException":
            raise DamagedIndex(str(error)) from error
        raise
