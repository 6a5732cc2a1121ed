"""Errors whose message is written for the user, and shown without a traceback."""


class FsbenchError(Exception):
    """Base of every error that fsbench raises on purpose."""


class InputError(FsbenchError, ValueError):
    """A bad option, config or file. The message gives the place and the remedy."""


class FetchError(FsbenchError):
    """A dataset could not be had, through no fault of the config."""


class WriteError(FsbenchError, OSError):
    """A file could not be written, as when the disk is full. The message names the file."""


def described(error: BaseException) -> str:
    """An error from other people's code, on one line."""
    return f"{type(error).__name__}: {' '.join(str(error).split())[:500]}"
