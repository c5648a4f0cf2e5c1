import re
from pathlib import Path

import typer

from tools import reference
from triage_tui.cli.app import app
from triage_tui.ranking.blend.features import Topic
from triage_tui.ranking.rankers import DEFAULT_RANKER, RANKERS

ROOT = Path(__file__).parents[1]
HELPS = dict(reference.helps(typer.main.get_command(app)))


def test_the_command_reference_is_current():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.page(), "run: python -m tools.reference"


def test_every_help_has_an_example():
    assert [name for name, text in HELPS.items() if "Example" not in text] == []


def test_help_and_docs_name_every_ranker_and_topic():
    page = (ROOT / "docs" / "ranking.md").read_text(encoding="utf-8").lower()
    assert all(name in HELPS["triage similar"] and f"`{name}`" in page for name in RANKERS)
    assert re.search(rf"default:\s+{DEFAULT_RANKER}", HELPS["triage similar"])
    assert all(f"| {topic.name.lower()} |" in page for topic in Topic)


def test_links_between_pages_lead_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    links = [
        (page, link) for page in pages for link in re.findall(r"\]\(([\w./-]+)[)#]", page.read_text("utf-8"))
    ]
    assert links
    assert [link for page, link in links if not (page.parent / link).exists()] == []
