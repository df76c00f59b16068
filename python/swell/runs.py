"""What runs a query, and how one is ended when nobody holds its result any more."""

import _thread
import atexit
import logging
import os
from collections.abc import Callable
from typing import TypeAlias, TypeVar

from swell import _engine
from swell.errors import Error
from swell.nodes import NodesRun
from swell.tables import await_pumps

Value = TypeVar("Value")


def remembered(call: Callable[[], Value]) -> Callable[[], Value]:
    """Gives or raises what the call does now."""
    try:
        value = call()
    except Error as error:
        kind, message = type(error), str(error)

        def fail() -> Value:
            raise kind(message)

        return fail
    return lambda: value


class EndedRun:
    """Answers for a run that has ended, so that its threads and descriptors can go."""

    has_ended = True

    def __init__(self, run: _engine.Run | NodesRun, is_closed: bool) -> None:
        self.has_rows = run.has_rows
        self.stats = remembered(run.stats)
        self.empty_batch = remembered(run.empty_batch)
        self.explain = run.explain if isinstance(run, NodesRun) else remembered(run.explain)
        self.wait: Callable[[], None] = remembered((lambda: None) if is_closed else run.wait)
        self.is_closed = is_closed

    def next(self) -> _engine.Batch | None:
        if self.is_closed:
            raise Error("the result has been closed")
        self.wait()
        return None

    def close(self, has_dealt_with_last_batch: bool) -> None: ...

    def stop(self) -> None: ...

    def abort(self) -> None: ...


Run: TypeAlias = _engine.Run | NodesRun | EndedRun

# The engine's threads call Python, so they must end before the interpreter does.
open_runs: set[Run] = set()
os.register_at_fork(after_in_child=open_runs.clear)


def abandon(run: Run) -> None:
    try:
        run.close(False)
    except Error as error:
        logging.getLogger("swell").error("a query that nobody waited for has failed: %s", error)
    open_runs.discard(run)


def abandon_later(run: Run) -> None:
    """The garbage collector may run on one of the query's own threads, so it must not wait."""
    if run in open_runs:
        _thread.start_new_thread(abandon, (run,))


@atexit.register
def abandon_all() -> None:
    for run in list(open_runs):
        abandon(run)
    await_pumps()
