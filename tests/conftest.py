import pytest
from hypothesis import settings

from triage_tui.mirror.database import Mirror

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test reaches the user's own mirror or key."""
    monkeypatch.setenv("TRIAGE_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("BUGZILLA_API_KEY", raising=False)
    return tmp_path / "home"


@pytest.fixture
def mirror(home):
    with Mirror(home) as opened:
        yield opened
