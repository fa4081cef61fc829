"""Spread fits over processes."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any

MOST_JOBS = 61  # Windows can wait for no more processes.
USUAL_JOBS = 4  # A container often sees all its host's cores. Four full caches still fit in its gigabyte.


def usual_jobs() -> int:
    """Return the number of processes to use where the user names none."""
    if hasattr(os, "process_cpu_count"):  # From Python 3.13. It obeys PYTHON_CPU_COUNT.
        cores = os.process_cpu_count()
    elif hasattr(os, "sched_getaffinity"):
        cores = len(os.sched_getaffinity(0))
    else:
        cores = os.cpu_count()
    return min(cores or 1, USUAL_JOBS)


class Workers:
    """Processes that start when `map` first needs them, and all end at once when the `with` block does.

    The imports are inside the functions, so that a plain fit starts sooner.
    """

    def __init__(self, jobs: int) -> None:
        self.jobs = min(jobs, MOST_JOBS)
        self.pool: Any = None

    def __enter__(self) -> Workers:
        return self

    def map(self, work: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        if self.jobs > 1 and not self.pool:
            self.pool = new_pool(self.jobs)
        if not self.pool:
            yield from map(work, items)
            return
        from concurrent.futures import BrokenExecutor

        try:
            for future in [self.pool.submit(work, item) for item in items]:
                yield future.result()
        except BrokenExecutor:
            raise ValueError("a process was killed, perhaps for want of memory; lower --jobs or --cache-size") from None

    def __exit__(self, *_: object) -> None:
        if self.pool:
            # Early releases of Python 3.11 would wait for ever to send the jobs that no process is left to take.
            self.pool._call_queue.cancel_join_thread()
            for process in list(self.pool._processes.values()):  # The pool has no public way before Python 3.14.
                process.terminate()
            self.pool.shutdown()


def new_pool(jobs: int) -> Any:
    """Return a pool of processes, or None on a system without semaphores, such as AWS Lambda or Android."""
    try:
        from concurrent.futures import ProcessPoolExecutor

        return ProcessPoolExecutor(jobs, initializer=start_worker)
    except (ImportError, NotImplementedError, OSError):
        return None


def start_worker() -> None:
    import signal
    import threading

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and only the first should answer.
    threading.Thread(target=end_with_parent, daemon=True).start()


def end_with_parent() -> None:
    """A parent that SIGTERM or SIGKILL has ended cannot stop its workers, so each one watches for that."""
    from multiprocessing import parent_process

    parent: Any = parent_process()
    parent.join()
    os._exit(1)
