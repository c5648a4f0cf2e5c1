"""Share a long job among processes, which end with their parent however it ends."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from typing import TypeVar

Part = TypeVar("Part")
Result = TypeVar("Result")

# With fewer reports, starting the processes costs more than they save.
FEWEST_REPORTS = 4000
_MOST_PROCESSES = 4


def may_start_processes() -> bool:
    """A screen works in threads, and child processes cannot start while it owns the terminal."""
    return threading.current_thread() is threading.main_thread()


def mapped(job: Callable[[Part], Result], parts: Iterable[Part], *, shared: bool) -> Generator[Result]:
    """Like `map`. If the job is `shared`, it and its parts must be picklable."""
    processes = min(os.cpu_count() or 1, _MOST_PROCESSES)
    if not shared or processes == 1:
        yield from map(job, parts)
        return
    from concurrent.futures import Future, ProcessPoolExecutor
    from multiprocessing import get_context

    with ProcessPoolExecutor(processes, get_context("spawn"), initializer=_follow_parent) as workers:
        # A short queue keeps memory flat when the caller is the slower side.
        running: deque[Future[Result]] = deque()
        for part in parts:
            running.append(workers.submit(job, part))
            if len(running) > 4 * processes:
                yield running.popleft().result()
        yield from (future.result() for future in running)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    from multiprocessing import parent_process

    def wait() -> None:
        parent = parent_process()
        assert parent
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()
