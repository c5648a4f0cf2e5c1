from tests.fake_bugzilla import FakeBugzilla
from tests.tui.driving import running
from triage_tui.tracker.connection import exclusive
from triage_tui.tracker.sync import sync


async def test_a_key_syncs_and_a_failure_is_only_a_message(home, mirror):
    with FakeBugzilla() as server:
        server.tracker.file("The toolbar flickers")
        sync(mirror, server.url, train=False)
        server.tracker.file("Fonts vanish")
        async with running(home) as user:
            await user.press("Y")
            assert "1 added" in user.was_told
            await user.press("/", *"fonts", "enter")
            assert "Fonts vanish" in user.sees

            with exclusive(mirror, "sync"):
                await user.press("Y")
            assert "The sync failed" in user.was_told
