"""The rankers by name."""

from typing import Any

from triage_tui.errors import TriageError
from triage_tui.ranking.blend.ranker import Blend
from triage_tui.ranking.crashes.alignment import Alignment
from triage_tui.ranking.crashes.hmm import Hmm
from triage_tui.ranking.ranker import Ranker
from triage_tui.ranking.rep import Bm25f, Rep

RANKERS: dict[str, Ranker[Any]] = {
    ranker.name: ranker for ranker in (Blend(), Bm25f(), Rep(), Hmm(), Alignment())
}
DEFAULT_RANKER = "blend"


def ranker_named(name: str) -> Ranker[Any]:
    if name not in RANKERS:
        raise TriageError(f"There is no ranker named {name!r}. Choose one of: {', '.join(RANKERS)}.")
    return RANKERS[name]
