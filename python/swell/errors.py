"""What a query raises."""

RAISED = "it raised"  # In the engine's message, this marks an exception of the user's.


class Error(Exception):
    """A query has failed. The message is the one that the `swell` command would print."""

    __module__ = "swell"


class QueryError(Error):
    """The query is wrong, and no row has moved."""

    __module__ = "swell"


def describe(error: BaseException) -> str:
    """For the engine's message. The exception itself stays in Python, to be raised later."""
    return f"{RAISED} {type(error).__name__}"
