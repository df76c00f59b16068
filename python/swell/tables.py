"""Gives Python's tables to the engine, each from a thread of its own.

The engine never waits in an iterator of the user's, so a query can end while one of those is quiet.
"""

import logging
import threading
import time
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sized
from typing import Any, Protocol, TypeAlias, runtime_checkable

from swell import _engine
from swell.errors import describe


@runtime_checkable
class ArrowStream(Protocol):
    def __arrow_c_stream__(self) -> object: ...


@runtime_checkable
class ArrowArray(Protocol):
    def __arrow_c_array__(self) -> tuple[object, object]: ...


Table: TypeAlias = ArrowStream | ArrowArray | Iterable[ArrowStream | ArrowArray]


pumps: "weakref.WeakSet[threading.Thread]" = weakref.WeakSet()


def await_pumps() -> None:
    """At the exit. A thread that is within pyarrow when Python ends it would abort the process."""
    deadline = time.monotonic() + 1
    for thread in list(pumps):
        thread.join(max(deadline - time.monotonic(), 0))


def with_index_as_columns(part: Any) -> Any:
    """Only the named levels. What pandas exports of an index depends on how its values run."""
    if not (hasattr(part, "iloc") and hasattr(part, "columns")):
        return part
    frame = part.reset_index(drop=True)
    for level, name in enumerate(part.index.names):
        if name is not None and name not in frame.columns:
            frame[name] = part.index.get_level_values(level)
    return frame


def refuse_shared_streams(tables: Mapping[str, Table]) -> None:
    """What has no length can be read only once, so its names would split its rows between them."""
    names: dict[int, str] = {}
    for name, table in tables.items():
        if (first := names.setdefault(id(table), name)) != name and not isinstance(table, Sized):
            raise ValueError(
                f"the tables {first!r} and {name!r} are one stream, which can be read only once; "
                "give it one name, which the query may use many times"
            )


def refusal(name: str, value: object) -> TypeError:
    return TypeError(
        f"the table {name!r}: found {type(value).__name__}, expected something with "
        "__arrow_c_stream__, such as a pyarrow Table or a DataFrame, or an iterator of those"
    )


class GivenTable:
    def __init__(self, query: _engine.Query, name: str, table: Table) -> None:
        is_arrow = isinstance(table, ArrowStream | ArrowArray)
        if not is_arrow and (
            isinstance(table, str | bytes | dict) or not isinstance(table, Iterable)
        ):
            raise refusal(name, table)
        self.name = name
        self.table = (
            tuple(table) if isinstance(table, list) else table
        )  # Its owner may clear a list.
        self.feed = query.feed(name, not is_arrow and not isinstance(self.table, tuple))

    def start(self, raised: list[BaseException], stopped: threading.Event) -> None:
        """Adds any exception of the table's to `raised`."""
        if not self.feed.is_read:
            return
        # A DataFrame is converted now, before its owner can change it.
        if isinstance(self.table, ArrowStream | ArrowArray):
            parts: Iterator[object] = iter([self.exported(self.table)])
        else:
            parts = map(self.exported, self.table)
        arguments = (parts, raised, stopped)
        thread = threading.Thread(target=self.pump, args=arguments, name="swell table", daemon=True)
        thread.start()
        pumps.add(thread)

    def exported(self, part: object) -> object:
        if isinstance(part, ArrowStream):
            return with_index_as_columns(part).__arrow_c_stream__()
        if isinstance(part, ArrowArray):
            return part.__arrow_c_array__()
        raise refusal(self.name, part)

    def pump(
        self, parts: Iterator[object], raised: list[BaseException], stopped: threading.Event
    ) -> None:
        feed = self.feed
        try:
            for part in parts:
                if feed.push_array(part) if isinstance(part, tuple) else feed.push_stream(part):
                    continue
                if stopped.is_set():
                    message = (
                        "the table %r gave a batch after the stop, and the query did not take it"
                    )
                    logging.getLogger("swell").warning(message, self.name)
                break
            feed.end()
        except BaseException as error:
            raised.append(error)
            feed.fail(describe(error))
