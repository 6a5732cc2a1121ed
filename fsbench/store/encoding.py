"""A result as the text that the store holds.

The text starts with a checksum of the rest, by which a careless edit or a damaged byte is noticed in any
result. It is no signature: only recomputing a result can show up an edit whose checksum was renewed.
"""

import hashlib
import json

from fsbench.store.records import Result


def encoded(result: Result) -> str:
    rest = json.dumps(vars(result))[1:]
    return _start(rest) + rest


def decoded(body: str) -> tuple[Result, bool]:
    """The result, and whether it has been edited. Results of store formats 1 and 2 have no checksum."""
    fields = json.loads(body)
    if fields.pop("checksum", None) is None:
        return Result(**fields), False
    return Result(**fields), body[:_START_LENGTH] != _start(body[_START_LENGTH:])


def _start(rest: str) -> str:
    return f'{{"checksum": "{hashlib.sha256(rest.encode()).hexdigest()[:16]}", '


_START_LENGTH = len(_start(""))
