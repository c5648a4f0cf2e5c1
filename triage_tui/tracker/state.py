"""What a mirror remembers between syncs."""

import msgspec
from msgspec import Struct

from triage_tui.mirror.database import Mirror
from triage_tui.tracker.scope import Scope

EVERY_ID = 2**62


class State(Struct):
    """`watermark` and `reconciled` are on the server's clock, which was `clock_lead` ahead of ours.

    Reports with ids under `refetch_below` are fetched whatever their times say: a new mirror, or
    another account, sees things that no timestamp announces. `account` is a digest, "" if anonymous.
    """

    scope: Scope = Scope()
    account: str = ""
    watermark: int | None = None
    reconciled: int | None = None
    clock_lead: int = 0
    refetch_below: int = EVERY_ID
    hidden_masters: list[int] = []
    crash_revision: int = 0


def load_state(mirror: Mirror) -> State:
    return msgspec.convert(mirror.meta("sync", {}), State)


def save_state(mirror: Mirror, state: State) -> None:
    with mirror.transaction():
        mirror.set_meta("sync", state)
        mirror.set_meta("triage_scope", state.scope.triaged)
