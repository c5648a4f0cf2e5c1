"""What the benchmarks share: where the data is, timing, and the table of results."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

DATA = Path(os.environ.get("TRIAGE_DATA", Path(__file__).parents[2] / "shared" / "data"))


def data_file(name: str) -> Path:
    """Skips the benchmark where the data is absent."""
    if not (DATA / name).exists():
        print(f"Skipped: {name} is not in the data folder. Set TRIAGE_DATA; see docs/benchmarks.md.")
        sys.exit(0)
    return DATA / name


def seconds(job: Callable[..., Any], *arguments: Any) -> float:
    started = time.perf_counter()
    job(*arguments)
    return time.perf_counter() - started


def triage(home: Path, *words: object) -> str:
    """Run the whole command in a new process, and return its output."""
    command = [sys.executable, "-m", "triage_tui", "--home", str(home), *map(str, words)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def p95(values: Iterable[float]) -> float:
    ordered = sorted(values)
    return ordered[min(len(ordered) - 1, int(len(ordered) * 0.95))]


def print_table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """As Markdown, ready for the docs."""
    names = list(header)
    for cells in (names, ["---"] * len(names), *rows):
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
