import gzip
from pathlib import Path

from sample_data.tracker import json_lines

Path(__file__).with_name("tracker.jsonl.gz").write_bytes(gzip.compress(json_lines(), mtime=0))
