"""What the two services share: time-outs, retries, and giving up on one that cannot be reached."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import requests

from fsbench.data.limits import check_bytes
from fsbench.errors import FetchError, FsbenchError

TIMEOUT = (5.0, 30.0)  # seconds to connect, and of silence
TRIES = 2
PAUSE = 1.0
_SECONDS_GIVEN_UP = 60
_given_up: dict[str, tuple[float, str]] = {}


@contextmanager
def talking_to(service: str, address: str) -> Iterator[None]:
    """Turn faults into one line. Once a service is unreachable, the study's other datasets fail at once."""
    until, message = _given_up.get(address, (0, ""))
    if time.monotonic() < until:
        raise FetchError(message)
    try:
        yield
    except FsbenchError:
        raise
    except (requests.exceptions.ChunkedEncodingError, requests.exceptions.ContentDecodingError):
        raise FetchError(f"The download from {service} is corrupt: it was cut short. Try again.") from None
    except requests.HTTPError as error:
        raise FetchError(f"{service} answered HTTP {error.response.status_code}. Try again later.") from None
    except requests.RequestException as error:
        cause = "timed out" if isinstance(error, requests.Timeout) else "no connection"
        cause = "bad certificate" if isinstance(error, requests.exceptions.SSLError) else cause
        message = (
            f"{service} is unreachable ({cause}). Try again later, "
            "or set FSBENCH_DATA to a folder that holds the files."
        )
        _given_up[address] = time.monotonic() + _SECONDS_GIVEN_UP, message
        raise FetchError(message) from None


def download(url: str, accept: tuple[int, ...] = (), **options: Any) -> bytes:
    """The body, with one more try after a server's error or a broken connection."""
    for _ in range(TRIES - 1):
        try:
            return _get(url, accept, **options)
        except (requests.ConnectionError, requests.HTTPError, requests.exceptions.ChunkedEncodingError):
            time.sleep(PAUSE)
    return _get(url, accept, **options)


def _get(url: str, accept: tuple[int, ...], **options: Any) -> bytes:
    with requests.get(url, timeout=TIMEOUT, stream=True, **options) as response:
        if response.status_code not in accept:
            response.raise_for_status()
        check_bytes(int(response.headers.get("Content-Length", 0)))
        body = bytearray()
        for block in response.iter_content(1 << 20):
            body += block
            check_bytes(len(body))
        return bytes(body)
