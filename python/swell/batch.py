"""Rows in Arrow's layout, and their conversions."""

import abc
import importlib
from collections.abc import Iterator
from typing import Any

from swell import _engine
from swell._engine import Intervals


class Batches:
    """Rows that are all at hand. Each call of __arrow_c_stream__ gives all of them."""

    def __init__(
        self,
        columns: _engine.Batch,
        batches: list[_engine.Batch],
        intervals: Intervals = Intervals.month_day_nano,
    ) -> None:
        self.columns = columns
        self.batches = batches
        self.intervals = intervals

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        rest = iter(self.batches)
        return self.columns.stream(self.intervals, lambda: next(rest, None))

    def with_durations(self) -> "Batches":
        return Batches(self.columns, self.batches, Intervals.duration)


class Convertible(abc.ABC):
    """Each library is imported only when it is asked for, so the types here are Any."""

    @abc.abstractmethod
    def _gather(self) -> Batches: ...

    def to_arrow(self) -> Any:
        """A pyarrow Table."""
        return importlib.import_module("pyarrow").table(self._gather())

    def to_polars(self) -> Any:
        """A polars DataFrame."""
        return importlib.import_module("polars").DataFrame(self._gather().with_durations())

    def to_pandas(self) -> Any:
        """A pandas DataFrame. It needs pyarrow too."""
        pandas, pyarrow = map(importlib.import_module, ("pandas", "pyarrow"))
        table = pyarrow.table(self._gather().with_durations())
        frame = table.to_pandas(integer_object_nulls=True)
        # Left to pyarrow, integers with a null would be rounded to floats.
        nullable = {pyarrow.int64(): pandas.Int64Dtype(), pyarrow.bool_(): pandas.BooleanDtype()}
        for place, column in enumerate(table.columns):
            if column.null_count > 0 and column.type in (pyarrow.int64(), pyarrow.bool_()):
                frame.isetitem(place, column.to_pandas(types_mapper=nullable.get))
        return frame


class Batch(Convertible):
    """Some rows of a result. They last after their query has ended."""

    def __init__(self, batch: _engine.Batch) -> None:
        self._batch = batch

    def __len__(self) -> int:
        return len(self._batch)

    def __repr__(self) -> str:
        return f"<swell.Batch of {len(self)} rows: {', '.join(self.columns)}>"

    @property
    def columns(self) -> list[str]:
        return self._batch.columns()

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """A tuple of Python's own values for each row."""
        return iter(self._batch.rows())

    def __arrow_c_schema__(self) -> object:
        return self._batch.schema()

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self._batch.array()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._gather().__arrow_c_stream__()

    def _gather(self) -> Batches:
        return Batches(self._batch, [self._batch])
