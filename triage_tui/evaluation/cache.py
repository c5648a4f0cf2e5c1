"""Keep the studies' results until the mirror or the code behind them changes."""

from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

import msgspec
from xxhash import xxh3_64

from triage_tui.evaluation.replay import own_verdicts
from triage_tui.mirror.database import Mirror

Result = TypeVar("Result")

_PACKAGES_BEHIND_RESULTS = ("text", "traces", "mirror", "ranking", "evaluation")


class Cached(Generic[Result]):
    """A file holds a checksum and one result, which names reports by id alone."""

    def __init__(self, mirror: Mirror, kind: type[Result], settings: msgspec.Struct) -> None:
        self._kind = kind
        facts = [mirror.meta(key) for key in ("identity", "embedding", "embedded")]
        self._state = _digest([*facts, mirror.revision, own_verdicts(mirror), _code_stamp()])
        self._path = mirror.home / "evaluation" / f"{self._state}-{kind.__name__}-{_digest(settings)}.msgpack"

    def read(self) -> Result | None:
        """A half-written or damaged file is simply a miss."""
        with suppress(FileNotFoundError):
            stored = self._path.read_bytes()
            checksum, content = stored[:8], stored[8:]
            if checksum == xxh3_64(content).digest():
                return msgspec.msgpack.decode(content, type=self._kind)
        return None

    def write(self, result: Result) -> None:
        self._path.parent.mkdir(exist_ok=True)
        for other in self._path.parent.glob("*.msgpack"):
            if not other.name.startswith(self._state):
                other.unlink(missing_ok=True)
        content = msgspec.msgpack.encode(result)
        self._path.write_bytes(xxh3_64(content).digest() + content)


def _digest(value: object) -> str:
    return xxh3_64(msgspec.msgpack.encode(value)).hexdigest()


def _code_stamp() -> list[int]:
    """Any upgrade counts, and so do new shipped weights."""
    root = Path(__file__).parents[1]
    files = (path for package in _PACKAGES_BEHIND_RESULTS for path in (root / package).rglob("*.*"))
    return sorted(path.stat().st_mtime_ns for path in files if path.suffix != ".pyc")
