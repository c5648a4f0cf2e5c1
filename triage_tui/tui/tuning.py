"""Interpreter settings for a process whose job is to answer keys."""

import gc
import os
import sys


def favour_latency() -> None:
    """Call this before Textual is imported."""
    # A result waits for the next frame. Frames are painted only when something has changed.
    os.environ.setdefault("TEXTUAL_FPS", "240")
    # By default a busy worker keeps the screen's thread waiting 5 ms at a time.
    sys.setswitchinterval(0.0005)
    # A full collection walks every imported module, which takes longer than several keys.
    gc.set_threshold(20_000, 5, 200)
