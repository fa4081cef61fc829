"""Spread fits over processes."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any

MOST_JOBS = 61  # Windows can wait for no more processes.


def cores() -> int:
    """Count the cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def spread(jobs: int, work: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
    """Do what map does, on so many processes. An error or Ctrl-C ends them all at once."""
    items = list(items)
    count = min(jobs, len(items), MOST_JOBS)
    if count < 2:
        yield from map(work, items)
        return
    import signal  # These are here so that a plain fit starts sooner.
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import active_children

    others = set(active_children())
    # Ctrl-C reaches every process of a terminal, and only this one should answer it.
    with ProcessPoolExecutor(count, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)) as pool:
        try:
            futures = [pool.submit(work, item) for item in items]
            for future in futures:
                yield future.result()
        except BrokenExecutor:
            raise ValueError("a process was killed, perhaps for want of memory; lower --jobs or --cache-size") from None
        finally:
            for process in set(active_children()) - others:
                process.terminate()
