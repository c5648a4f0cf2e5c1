"""What a user may choose about the studies."""

from msgspec import Struct


class RetrievalSettings(Struct, frozen=True):
    """No `rankers` means all of them."""

    rankers: tuple[str, ...] = ()
    since: int | None = None
    summary_only: bool = False
    seed: int = 0


class JitSettings(Struct, frozen=True):
    activated: int | None = None
    buffer_months: int = 12
    chunks: int = 100
    seed: int = 0


class TraceSettings(Struct, frozen=True):
    sweep: bool = False
    seed: int = 0
