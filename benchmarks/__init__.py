"""Benchmarks. Run one as `python -m benchmarks.NAME`."""

import os

# As the `triage` command does, before numpy loads.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
