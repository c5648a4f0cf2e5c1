from contextlib import closing

import pytest

from tests.helpers import day, record
from triage_tui.mirror.store import store
from triage_tui.ranking.finder import Finder

REPORTS = [
    (1, "Printing cuts off the last line", "The final row of each page is missing on paper."),
    (2, "Crash when saving to a network share", "Choose Save As and pick a mapped SMB drive."),
    (3, "Toolbar icons are blurry", "On a high resolution monitor every icon looks soft."),
    (4, "Spell checker ignores German", "Umlauts such as in Größe are underlined."),
    (5, "保存時にクラッシュする", "ファイルを保存するとアプリが終了します"),
    (6, "NullReferenceException in UndoStack.Push", "Error 0x80004005 appears after pressing undo twice."),
    (7, "Slow start with a large inbox", "Launching takes a minute with many messages."),
]


@pytest.fixture
def finder(mirror):
    store(mirror, [record(*report, created=day(report[0])) for report in REPORTS])
    with closing(Finder(mirror)) as opened:
        yield opened
