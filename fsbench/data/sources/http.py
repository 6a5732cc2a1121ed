"""What all downloads share: time-outs, retries, and giving up on one that cannot be reached."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from urllib3.exceptions import ReadTimeoutError
from urllib3.util import Retry

from fsbench.data.limits import check_bytes
from fsbench.errors import FetchError, FsbenchError

TIMEOUT = (5.0, 30.0)  # seconds to connect, and of silence
TRIES = 3
PAUSE = 0.5  # urllib3's backoff factor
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


class _Retry(Retry):
    """A silent server is not asked again, which would multiply the wait."""

    def increment(self, *args: Any, **context: Any) -> Any:
        if isinstance(context.get("error"), ReadTimeoutError):
            raise context["error"]
        return super().increment(*args, **context)


def download(url: str, accept: tuple[int, ...] = (), **options: Any) -> bytes:
    """The body, with further tries after a server's error or a broken connection."""
    retry = _Retry(
        total=TRIES - 1,
        backoff_factor=PAUSE,
        status_forcelist=(429, 500, 502, 503, 504),
        raise_on_status=False,
        respect_retry_after_header=False,
    )
    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=retry))
        try:
            return _get(session, url, accept, **options)
        except requests.exceptions.ChunkedEncodingError:  # urllib3's tries end when the body starts
            return _get(session, url, accept, **options)


def _get(session: requests.Session, url: str, accept: tuple[int, ...], **options: Any) -> bytes:
    with session.get(url, timeout=TIMEOUT, stream=True, **options) as response:
        if response.status_code not in accept:
            response.raise_for_status()
        check_bytes(int(response.headers.get("Content-Length", 0)))
        body = bytearray()
        for block in response.iter_content(1 << 20):
            body += block
            check_bytes(len(body))
        return bytes(body)
