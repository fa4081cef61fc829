"""Spread fits over processes."""

from __future__ import annotations

import concurrent.futures
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

MOST_JOBS = 61  # Windows can wait for no more processes.
USUAL_JOBS = 4  # A container with 1 GB may see all its host's cores, but has room for only four caches of 200 MB.


def usual_jobs() -> int:
    """Return the number of processes to use where the user names none."""
    if hasattr(os, "process_cpu_count"):  # From Python 3.13. It obeys PYTHON_CPU_COUNT.
        cores = os.process_cpu_count()
    elif hasattr(os, "sched_getaffinity"):
        cores = len(os.sched_getaffinity(0))
    else:
        cores = os.cpu_count()
    return min(cores or 1, USUAL_JOBS)


@contextmanager
def workers(jobs: int) -> Iterator[Callable[..., Iterable[Any]]]:
    """Yield a function like map that runs on `jobs` processes. They are all killed when the `with` block ends."""
    pool: Any = None
    if jobs > 1:
        with suppress(ImportError, NotImplementedError, OSError):  # AWS Lambda and Android have no semaphores.
            pool = concurrent.futures.ProcessPoolExecutor(min(jobs, MOST_JOBS), initializer=start_worker)
    if not pool:
        yield map
        return
    try:
        yield lambda work, items: (future.result() for future in [pool.submit(work, item) for item in items])
    except concurrent.futures.BrokenExecutor:
        raise ValueError("a process was killed, perhaps for want of memory; lower --jobs or --cache-size") from None
    finally:  # The pool's public shutdown would finish its jobs first, and early releases of 3.11 can hang there.
        pool._call_queue.cancel_join_thread()
        for process in list(pool._processes.values()):
            process.terminate()
        pool.shutdown()


def start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and only the parent should answer.
    threading.Thread(target=end_with, args=[multiprocessing.parent_process()], daemon=True).start()


def end_with(parent: multiprocessing.Process) -> None:
    """A parent that SIGTERM or SIGKILL has ended cannot stop its workers, so each one watches for that."""
    parent.join()
    os._exit(1)
