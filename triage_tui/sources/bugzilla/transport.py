"""Polite HTTP to one server, from any number of threads."""

import logging
import ssl
import threading
import time
from importlib.metadata import version
from typing import Any, Self

import httpx
import tenacity

from triage_tui import times
from triage_tui.errors import TriageError
from triage_tui.sources.bugzilla.address import is_loopback
from triage_tui.sources.bugzilla.replies import Blocked, TooSlow, Unavailable, answer_of

ATTEMPTS = 6
FIRST_BACKOFF_SECONDS = 0.5
TIMEOUT_SECONDS = 120.0
LONGEST_PAUSE_SECONDS = 600


class Transport:
    """Redirects are never followed, so nothing sent through here reaches another host."""

    def __init__(self, url: str) -> None:
        self.url = url
        self.secret = ""
        # These log whole URLs, and a stock Bugzilla takes the key only there.
        for library in ("httpx", "httpcore"):
            logging.getLogger(library).setLevel(logging.WARNING)
        agent = f"triage/{version('triage-tui')} (duplicate bug report finder)"
        try:
            self._http = httpx.Client(
                headers={"Accept": "application/json", "User-Agent": agent},
                timeout=httpx.Timeout(TIMEOUT_SECONDS, connect=20),
                # Loading the authorities' certificates is slow, and plain HTTP needs none.
                verify=url.startswith("https://") or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
                # A proxy would carry loopback's plain HTTP off the machine.
                trust_env=not is_loopback(url),
            )
        except (ValueError, ImportError, httpx.InvalidURL):
            raise TriageError("The proxy in the environment cannot be used. Name an HTTP proxy.") from None
        self._lock = threading.Lock()
        self._paused_until = 0.0
        self._next_turn = 0.0
        self._stopped = threading.Event()
        self._block: Blocked | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._stopped.set()
        self._http.close()

    def read(
        self, path: str, *, spacing: float = 0, attempts: int = ATTEMPTS, **request: Any
    ) -> dict[str, Any]:
        """A GET, tried again with backoff while the failure may pass."""

        def has_tried_enough(state: tenacity.RetryCallState) -> bool:
            timed_out = state.outcome and isinstance(state.outcome.exception(), TooSlow)
            return state.attempt_number >= (2 if timed_out else attempts)

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(Unavailable),
            stop=has_tried_enough,
            wait=tenacity.wait_exponential(FIRST_BACKOFF_SECONDS),
            sleep=self._sleep,
            reraise=True,
        )
        try:
            return retrying(self.send, "GET", path, spacing=spacing, **request)
        except Unavailable as failure:
            raise type(failure)(f"{failure} Run the command again later; nothing stored is lost.") from None

    def send(self, method: str, path: str, *, spacing: float = 0, **request: Any) -> dict[str, Any]:
        """One attempt, at least `spacing` seconds after the last that asked for spacing."""
        self._wait_for_turn(spacing)
        try:
            return answer_of(self._request(method, path, request), self.url, self.secret)
        except Blocked as block:
            self._block = block
            self._stopped.set()
            raise
        except Unavailable as failure:
            self._paused_until = max(self._paused_until, time.monotonic() + failure.retry_after)
            raise

    def _request(self, method: str, path: str, request: dict[str, Any]) -> httpx.Response:
        # httpx's errors hold the request, and with it the key, so none is chained.
        try:
            return self._http.request(method, f"{self.url}/{path}", **request)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as fault:
            message = f"Could not connect to {self.url} ({fault}). Check the address and the network."
            raise Unavailable(message, untouched=True) from None
        except httpx.TimeoutException:
            raise TooSlow(f"{self.url} took too long to answer.") from None
        except (httpx.HTTPError, httpx.InvalidURL) as fault:
            raise Unavailable(f"The connection to {self.url} broke ({type(fault).__name__}).") from None

    def _wait_for_turn(self, spacing: float) -> None:
        """One thread's Retry-After holds back all of them."""
        pause = self._paused_until - time.monotonic()
        if pause > LONGEST_PAUSE_SECONDS:
            raise TriageError(f"{self.url} asks for a pause of {times.span(pause)}. Try again after that.")
        self._sleep(pause)
        if spacing:
            with self._lock:
                self._sleep(self._next_turn - time.monotonic())
                self._next_turn = time.monotonic() + spacing

    def _sleep(self, seconds: float) -> None:
        if self._stopped.wait(max(0, seconds)):
            raise self._block or TriageError("The job was stopped.")
