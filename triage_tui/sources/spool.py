"""Set values aside on disk, so that waiting for a later record costs no memory."""

import pickle
import tempfile
from collections.abc import Iterator
from typing import IO, Generic, TypeVar

_Value = TypeVar("_Value")


class Spool(Generic[_Value]):
    """A queue in an unnamed temporary file, which only this process ever reads."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def append(self, value: _Value) -> None:
        self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
        pickle.dump(value, self._file)
        self._count += 1

    def drain(self) -> Iterator[_Value]:
        file, count = self._file, self._count
        self._file, self._count = None, 0
        if file:
            with file:
                file.seek(0)
                for _ in range(count):
                    yield pickle.load(file)

    def close(self) -> None:
        if self._file:
            self._file.close()
        self._file, self._count = None, 0
