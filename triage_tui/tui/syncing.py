"""Sync from the screen. It runs as a process of its own, so it never holds up a key."""

import asyncio
import sys
from pathlib import Path

from triage_tui.errors import TriageError


async def sync_in_background(home: Path) -> str:
    """Returns what the sync had to say. Cancelling stops it, which costs only the pages in flight."""
    # -P: the current folder must not be able to stand in for the package.
    command = (sys.executable, "-P", "-X", "utf8", "-m", "triage_tui", "--home", str(home), "sync")
    pipes = asyncio.subprocess
    process = await asyncio.create_subprocess_exec(
        *command, stdin=pipes.DEVNULL, stdout=pipes.PIPE, stderr=pipes.STDOUT
    )
    try:
        output, _ = await process.communicate()
    finally:
        if process.returncode is None:
            process.terminate()
            await process.communicate()
    said = output.decode(errors="replace").strip()[-1000:]
    if process.returncode:
        raise TriageError(f"The sync failed. {said.removeprefix('triage: ')}")
    return said or "Synced."
