"""What a query raises."""


class Error(Exception):
    """A query has failed. The message is the one that the `swell` command would print."""

    __module__ = "swell"


class QueryError(Error):
    """The query is wrong, and no row has moved."""

    __module__ = "swell"


def describe(error: BaseException) -> str:
    """For the engine's message. The exception itself stays in Python, to be raised later."""
    return f"it raised {type(error).__name__}"
