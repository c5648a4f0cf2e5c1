"""Data flows one way, and a command loads only what it uses."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import triage_tui
from tests.helpers import record
from triage_tui.mirror.store import store

PACKAGE = Path(triage_tui.__file__).parent
# Each may import only those before it.
LAYERS = [
    *("errors", "failures", "progress", "times", "model", "text", "documents", "sources", "traces", "mirror"),
    *("ranking", "tracker", "decisions", "evaluation", "demo", "tui", "cli", "__main__"),
]
FRONT_END_LIBRARIES = {"textual": {"tui"}, "textual_plotext": {"tui"}, "typer": {"cli"}}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_no_package_imports_from_a_later_one():
    wrong = []
    for path in set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"}:
        layer = Path(path.relative_to(PACKAGE).parts[0]).stem
        for library, *inside in imports(path):
            is_later = library == "triage_tui" and LAYERS.index(inside[0]) > LAYERS.index(layer)
            if is_later or layer not in FRONT_END_LIBRARIES.get(library, {layer}):
                wrong.append(f"{path.relative_to(PACKAGE)} imports {library}.{'.'.join(inside)}")
    assert wrong == []


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [
        (["--help"], {"numpy", "tantivy", "textual", "sqlite_utils"}),
        (["similar", "1"], {"scipy", "hmmlearn", "httpx", "textual", "onnxruntime"}),
        (["similar", "1", "--ranker", "hmm"], {"scipy", "hmmlearn"}),
    ],
)
def test_start_up_is_lazy(mirror, words, unwanted):
    trace = "java.lang.Error\n\tat a.B.c(B.java:1)\n\tat a.B.d(B.java:2)"
    store(mirror, [record(1, "Crash", trace), record(2, "Crash", trace)])
    command = [sys.executable, "-X", "importtime", "-m", "triage_tui", *words]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in loaded
    assert not loaded & unwanted
