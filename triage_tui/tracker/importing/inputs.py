"""The files that the user's paths stand for."""

import re
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import IO

from triage_tui.tracker.importing.outcome import Outcome

STANDARD_INPUT = Path("-")

_SUFFIXES = (".json", ".jsonl", ".ndjson", ".xml", ".csv", ".tsv")


def files_in(paths: Sequence[Path], home: Path, outcome: Outcome) -> list[Path]:
    files = []
    for path in paths:
        if path == STANDARD_INPUT or not path.is_dir():
            files.append(path)
        elif found := _exports_under(path, home.resolve(), outcome):
            files += found
        else:
            outcome.refuse_file(f"{path}: the folder has no {', '.join(_SUFFIXES)} files, plain or gzipped.")
    return files


def open_file(path: Path) -> AbstractContextManager[IO[bytes]]:
    return nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb")


def label_of(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


def total_size(files: Sequence[Path]) -> int | None:
    """None where a pipe is among them."""
    if all(path != STANDARD_INPUT and path.is_file() for path in files):
        return sum(path.stat().st_size for path in files)
    return None


def _exports_under(folder: Path, home: Path, outcome: Outcome) -> list[Path]:
    """In the order that people number them: page2 before page10."""
    own = home if home != folder.resolve() and home.is_relative_to(folder.resolve()) else None
    found = []
    for path in folder.rglob("*"):
        is_hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if is_hidden or not path.is_file() or (own and path.resolve().is_relative_to(own)):
            continue
        if path.name.lower().removesuffix(".gz").endswith(_SUFFIXES):
            found.append(path)
        else:
            outcome.skipped["file of another type"] += 1
    return sorted(found, key=lambda path: re.sub("[0-9]+", lambda digits: digits[0].zfill(20), str(path)))
