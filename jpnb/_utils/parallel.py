"""Running one function over a stream of jobs: here, in worker processes, or on a Dask cluster."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeVar

from jpnb.errors import JpnbError

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Job = TypeVar("Job")
Result = TypeVar("Result")

# The parent reads, merges and scores, and cannot keep more workers busy than this.
MOST_WORKERS = 8
# How many jobs repay the start of workers: a fork takes milliseconds, a new Python does not.
JOBS_TO_FORK, JOBS_TO_SPAWN = 2, 12
JOBS_AHEAD_PER_WORKER = 3


worker_function: Callable[[Any], Any]
"""In a worker process, what it does with each job."""


def map_in_order(
    work: Callable[[Job], Result],
    jobs: Iterable[Job],
    workers: int | None,
    client: Any = None,
    *,
    are_long: bool = False,
) -> Iterator[Result]:
    """Like `map`. Only a few jobs are under way at once, so memory does not grow with the input.

    A worker process gets `work` only once, so bind to it whatever the jobs share. If the jobs
    `are_long`, even two of them repay the start of a new Python.
    """
    jobs = iter(jobs)
    first = list(islice(jobs, JOBS_TO_FORK))
    if client is None and len(first) < JOBS_TO_FORK:
        return map(work, first)
    reuse_freed_memory()
    workers = workers or min(usable_cores(), MOST_WORKERS)
    if client is None:
        needed = JOBS_TO_FORK if are_long or can_fork() else JOBS_TO_SPAWN
        first += islice(jobs, needed - len(first))
        if workers == 1 or len(first) < needed or not may_have_children():
            return map(work, chain(first, jobs))
    else:
        workers = max(sum(client.nthreads().values()), 1)
    return map_with_executor(work, chain(first, jobs), workers, client)


def map_with_executor(
    work: Callable[[Job], Result], jobs: Iterator[Job], workers: int, client: Any
) -> Iterator[Result]:
    running: deque[Future[Result]] = deque()
    with open_executor(work, workers, client) as executor:
        try:
            for job in jobs:
                running.append(executor.submit(do_job if client is None else work, job))
                if len(running) >= workers * JOBS_AHEAD_PER_WORKER:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            for future in running:
                future.cancel()


@contextmanager
def open_executor(work: Callable[[Job], Result], workers: int, client: Any) -> Iterator["Executor"]:
    from concurrent.futures import BrokenExecutor

    executor: Executor
    given = work, os.getpid()
    if client is not None:
        executor = client.get_executor(pure=False)
    elif can_fork():
        from concurrent.futures import ProcessPoolExecutor
        from multiprocessing import get_context

        executor = ProcessPoolExecutor(workers, get_context("fork"), take_work, given)
    else:
        # Unlike the standard library's, these workers do not run the user's script again.
        import loky

        executor = loky.ProcessPoolExecutor(workers, initializer=take_work, initargs=given)
    try:
        with executor:
            yield executor
    except BrokenExecutor as error:
        raise JpnbError(
            "A worker process was killed, perhaps for lack of memory. Try again with fewer workers."
        ) from error


def can_fork() -> bool:
    """A fork copies other threads' locks but not the threads, and upsets macOS's libraries."""
    from multiprocessing import get_start_method

    asked_for = get_start_method(allow_none=True)
    return sys.platform == "linux" and threading.active_count() == 1 and asked_for in (None, "fork")


def may_have_children() -> bool:
    from multiprocessing import current_process

    return not current_process().daemon


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def reuse_freed_memory() -> None:
    """glibc returns big blocks to the system, only to fault them in again for the next batch.

    Freeing one block teaches it to keep blocks up to that size. This one is never touched.
    """
    bytes(30_000_000)


def take_work(work: Callable[[Job], Result], parent: int) -> None:
    global worker_function
    worker_function = work
    start_worker(parent)


def do_job(job: Any) -> Any:
    return worker_function(job)


def start_worker(parent: int) -> None:
    """Leave Ctrl-C to the parent, which stops its workers in order, and never outlive it."""
    import signal

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    reuse_freed_memory()
    if os.name == "posix":
        threading.Thread(target=exit_when_orphaned, args=(parent,), daemon=True).start()


def exit_when_orphaned(parent: int) -> None:
    from time import sleep

    while os.getppid() == parent:
        sleep(0.5)
    os._exit(1)
