"""Put off painting for a moment, so that a quick ranking costs one frame and no flicker."""

import asyncio
from contextlib import ExitStack

from textual.widget import Widget

_LONGEST_SECONDS = 0.04


class FrameHold:
    def __init__(self, widget: Widget) -> None:
        self._widget = widget
        self._held = ExitStack()
        self._timer: asyncio.TimerHandle | None = None

    def begin(self) -> None:
        """A hold is never prolonged, so the cursor keeps moving under a held key."""
        if self._timer is None:
            self._held.enter_context(self._widget.app.batch_update())
            self._timer = asyncio.get_running_loop().call_later(_LONGEST_SECONDS, self.release)

    def release(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
            self._held.close()
            self._widget.check_idle()
