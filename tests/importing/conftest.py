import json
from functools import cache
from itertools import count

import pytest

from triage_tui.mirror.database import Mirror
from triage_tui.mirror.names import find_id
from triage_tui.mirror.reports import load_report, load_reports
from triage_tui.sources.reading import Options
from triage_tui.tracker.importing import import_files


class Importer:
    """Writes text, bytes or JSON values to files and imports them into one mirror."""

    def __init__(self, folder):
        self.mirror = Mirror(folder / "home")
        self.refusals = []
        self._folder = folder
        self._numbers = count(1)

    def __call__(self, *contents, same_tracker=False, **options):
        self.refusals.clear()
        paths = [self.write(content) for content in contents]
        return import_files(
            self.mirror,
            paths,
            options=Options(**options),
            same_tracker=same_tracker,
            tell=self.refusals.append,
        )

    def __getitem__(self, name):
        return load_report(self.mirror, find_id(self.mirror, str(name)))

    def write(self, content):
        if not isinstance(content, str | bytes):
            content = json.dumps(content, indent=1)
        path = self._folder / f"export{next(self._numbers)}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    @property
    def ids(self):
        return [row[0] for row in self.mirror.rows("SELECT id FROM reports ORDER BY id")]

    @property
    def reports(self):
        return load_reports(self.mirror, self.ids)


@pytest.fixture
def load(tmp_path):
    importer = Importer(tmp_path)
    with importer.mirror:
        yield importer


@pytest.fixture(scope="session")
def mirror_of(tmp_path_factory):
    """The reports that some files give in a mirror of their own, with nothing refused."""

    @cache
    def read(*contents, **options):
        importer = Importer(tmp_path_factory.mktemp("import"))
        with importer.mirror:
            importer(*contents, **options)
            assert importer.refusals == []
            return importer.reports

    return read
