"""Python's functions, as functions of expressions."""

import importlib
from collections.abc import Callable, Sequence, Sized
from typing import Any, Literal, NamedTuple, TypeAlias

from swell import _engine
from swell.errors import describe
from swell.tables import ArrowArray, ArrowStream


class Function(NamedTuple):
    """A function over whole arrays, and its types as a query spells them.

    `arrays` says what it is given: pyarrow's arrays, polars' series, or objects that have only
    __arrow_c_array__. It returns an array of the same length.
    """

    call: Callable[..., Any]
    parameters: Sequence[str]
    result: str
    arrays: Literal["pyarrow", "polars", "capsules"] = "pyarrow"


# A plain tuple does as well.
Declared: TypeAlias = Function | tuple[Callable[..., Any], Sequence[str], str]
Capsules: TypeAlias = tuple[object, object]


class Argument:
    def __init__(self, capsules: Capsules) -> None:
        self.capsules = capsules

    def __arrow_c_array__(self, requested_schema: object = None) -> Capsules:
        return self.capsules


def only_arrow(values: Any) -> Any:
    if not isinstance(values, ArrowArray):
        raise TypeError(f"expected __arrow_c_array__, which {type(values).__name__} lacks")
    return values


def converter(arrays: str) -> Callable[[Any], Any]:
    """Makes that library's array of an Argument, a list or one of numpy's."""
    if arrays == "capsules":
        return only_arrow
    makers = {"pyarrow": "array", "polars": "Series"}
    if arrays not in makers:
        raise ValueError(f"found arrays={arrays!r}, expected 'pyarrow', 'polars' or 'capsules'")
    make: Callable[[Any], Any] = getattr(importlib.import_module(arrays), makers[arrays])
    return make


def exported(values: Any, convert: Callable[[Any], Any]) -> Capsules:
    if not isinstance(values, ArrowArray | ArrowStream):
        if isinstance(values, str | bytes | dict | set) or not isinstance(values, Sized):
            raise TypeError(
                f"expected an array from the function, and found {type(values).__name__}"
            )
        values = convert(values)
    for join_chunks in ("combine_chunks", "rechunk"):
        values = getattr(values, join_chunks)() if hasattr(values, join_chunks) else values
    if isinstance(values, ArrowArray):
        return values.__arrow_c_array__()
    return _engine.first_array(values.__arrow_c_stream__())


def add_function(
    query: _engine.Query, name: str, declared: Declared, raised: list[BaseException]
) -> None:
    """Adds any exception of the function's to `raised`."""
    if not isinstance(declared, tuple) or len(declared) < 3 or isinstance(declared[1], str):
        raise TypeError(
            f"the function {name!r} needs its types, as in swell.Function(f, ['string'], 'int64')"
        )
    function = Function(*declared)
    convert = converter(function.arrays)

    def call(arguments: list[Capsules]) -> Capsules | str:
        try:
            return exported(
                function.call(*(convert(Argument(each)) for each in arguments)), convert
            )
        except BaseException as error:
            raised.append(error)
            return describe(error)

    query.function(name, function.parameters, function.result, call)
