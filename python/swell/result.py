"""A query that has been started."""

import contextlib
import json
import logging
import threading
import weakref
from collections.abc import Callable, Iterator
from operator import length_hint
from typing import Any, Self, TypeVar

from swell import _engine
from swell.batch import Batch, Batches, Convertible
from swell.errors import RAISED, Error
from swell.runs import EndedRun, Run, abandon_later, open_runs

Value = TypeVar("Value")


class Result(Convertible):
    """The rows of a query, as it gives them. Until they are read, its sources are held back.

    Iterating gives each batch once. The to_ methods take all that are left, and keep those. The
    query ends with its input, at the end of a `with`, or when this object is dropped.
    """

    def __init__(self, run: Run, raised: list[BaseException], stopped: threading.Event) -> None:
        """`raised` is given any exception of the user's functions and iterators."""
        open_runs.add(run)
        self._abandon = weakref.finalize(self, abandon_later, run)
        self._abandon.atexit = False
        self._run = run
        self._raised = raised
        self._stopped = stopped
        self._kept: Batches | None = None
        self._has_given_rows = False
        self._begun: _engine.Batch | None = None  # rows() has given its first few.
        self._begun_rows: Iterator[tuple[Any, ...]] | None = None  # All readers draw on this.
        self._reading = threading.RLock()  # So that several threads get each row once.
        self._is_aborted = False

    def __repr__(self) -> str:
        return f"<swell.Result, {'ended' if self.done else 'running'}>"

    # Reading.

    def __iter__(self) -> Iterator[Batch]:
        return map(Batch, iter(self._reader(), None))

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """A tuple of Python's own values for each row."""
        read = self._reader()
        if self._kept is not None:
            for kept in iter(read, None):
                yield from kept.rows()
            return
        while True:
            with self._reading:
                rows = self._begun_rows
                if rows is None or length_hint(rows) == 0:
                    if (batch := read()) is None:
                        return
                    self._begun = batch  # If a value cannot be converted, the batch stays whole.
                    rows = self._begun_rows = iter(batch.rows())
            yield from rows

    @property
    def columns(self) -> list[str]:
        return self._empty_batch().columns()

    def __arrow_c_schema__(self) -> object:
        return self._empty_batch().schema()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        read = self._reader()

        # Arrow's streams carry only a message.
        def next_or_message() -> _engine.Batch | str | None:
            try:
                return read()
            except BaseException as error:
                return "\n".join(
                    [f"{type(error).__name__}: {error}", *getattr(error, "__notes__", [])]
                )

        return self._empty_batch().stream(_engine.Intervals.month_day_nano, next_or_message)

    def _gather(self) -> Batches:
        with self._reading:
            if self._kept is None:
                batches = self._all_batches()
                self._kept = Batches(self._empty_batch(), batches)
            return self._kept

    def _all_batches(self) -> list[_engine.Batch]:
        batches: list[_engine.Batch] = []
        reader = self._reader()
        try:
            batches.extend(iter(reader, None))
        except BaseException:
            if batches and self.stats.get("checkpoints", {}).get("completed"):
                logging.getLogger("swell").warning(
                    "%d rows were gathered and not returned, and a checkpoint may have passed "
                    "them; with `state`, read a result a batch at a time",
                    sum(map(len, batches)),
                )
            self._close_quietly()
            raise
        return batches

    def _reader(self) -> Callable[[], _engine.Batch | None]:
        if not self._run.has_rows:
            raise Error("the query has no rows to read, since it has EXPLAIN or no bare SELECT")
        if self._kept is not None:
            rest = iter(self._kept.batches)
            return lambda: next(rest, None)
        if self._has_given_rows and isinstance(self._run, EndedRun):
            self._await(lambda run: run.next())
            raise Error("the result has been read already; to keep it, call to_arrow() first")
        return self._next

    def _rest_of_begun(self) -> _engine.Batch | None:
        begun, rows = self._begun, self._begun_rows
        self._begun = self._begun_rows = None
        if begun is None or rows is None:
            return begun
        left = len(list(rows))
        return begun.after(len(begun) - left) if left else None

    def _next(self) -> _engine.Batch | None:
        with self._reading:
            batch = self._rest_of_begun() or self._await(lambda run: run.next())
        if batch is None:
            self._let_go()
        else:
            self._has_given_rows = True
        return batch

    def _empty_batch(self) -> _engine.Batch:
        return self._await(lambda run: run.empty_batch())

    # Watching.

    @property
    def done(self) -> bool:
        """The query has ended. Some of its rows may be unread."""
        return self._run.has_ended

    @property
    def stats(self) -> dict[str, Any]:
        """What --stats writes. Until the end, these are the figures so far."""
        return dict(json.loads(self._run.stats()))

    def explain(self) -> str:
        """The plan, as `swell check` prints it."""
        return self._await(lambda run: run.explain())

    # Ending.

    def wait(self) -> Self:
        """Waits for the end, and keeps any rows."""
        if self._run.has_rows and not isinstance(self._run, EndedRun):
            self._gather()
        self._await(lambda run: run.wait())
        self._let_go()
        return self

    def stop(self) -> None:
        """Stops the sources, as Ctrl-C does to the command. The rows so far can still be read."""
        self._stopped.set()
        self._run.stop()

    def close(self) -> None:
        """Stops the query, drops its unread rows, and waits for it."""
        self._close(True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        self._close(True) if kind is None else self._close_quietly()

    def _close(self, has_dealt_with_last_batch: bool) -> None:
        run = self._run
        if self._is_aborted:
            return
        try:
            run.close(self._rest_of_begun() is None and has_dealt_with_last_batch)
        except Error as error:
            raise self._cause_of(error)  # noqa: B904
        except BaseException:  # A second Ctrl-C.
            self._is_aborted = True
            run.abort()
            raise
        finally:
            if run.has_ended:
                self._let_go(is_closed=True)

    def _close_quietly(self) -> None:
        with contextlib.suppress(Exception):
            self._close(False)

    def _let_go(self, is_closed: bool = False) -> None:
        run = self._run
        if not isinstance(run, EndedRun):
            self._run = EndedRun(run, is_closed)
            open_runs.discard(run)
            self._abandon.detach()

    def _await_start(self) -> None:
        self.explain() if isinstance(self._run, _engine.Run) else self._empty_batch()

    def _await(self, step: Callable[[Run], Value]) -> Value:
        try:
            return step(self._run)
        except Error as error:
            if self._run.has_ended:
                self._let_go()
            failure = self._cause_of(error)
        except BaseException:  # Ctrl-C.
            self._close_quietly()
            raise
        raise failure

    def _cause_of(self, error: Error) -> BaseException:
        """The user's own exception, if the query failed of that."""
        if not self._raised or f" {RAISED} " not in str(error):
            return error.with_traceback(None)
        cause = self._raised[0]
        if isinstance(cause, StopIteration):  # A loop would take it for the end of the rows.
            error.__cause__ = cause
            return error
        if (note := f"swell: {error}") not in getattr(cause, "__notes__", []):
            cause.add_note(note)
        return cause
